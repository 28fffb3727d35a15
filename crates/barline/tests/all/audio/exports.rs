//! Files as audio editors really write them.

use std::ops::Range;

use super::*;

fn check(name: &str, frames: u64, loop_points: Option<Range<u64>>) -> Option<AudioInfo> {
    let bytes = export(name)?;
    let info = info(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
    assert_eq!((info.frames, &info.loop_points), (frames, &loop_points), "{name}");
    assert_any_order_gives_the_same_bits(&bytes, Fit::Free, info.rate, name);
    let decoded = decode(&bytes).unwrap();
    assert_eq!(decoded.len() as u64, 2 * frames, "{name}");
    let decoder = if info.format == "Opus" { " -c:a libopus" } else { "" };
    if let Some(reference) = encode(&format!("ffmpeg -v error{decoder} -i in.wav -c:a pcm_f32le -f wav out"), &bytes) {
        // ffmpeg's lengths differ for some files, so only its samples are a reference. It reads libopus in 16 bits.
        let reference = decode(&reference).unwrap();
        let common = reference.len().min(decoded.len());
        let clipped = |samples: &[f32]| samples[..common].iter().map(|x| x.clamp(-1.0, 1.0)).collect::<Vec<_>>();
        let difference = largest_difference(&clipped(&decoded), &clipped(&reference));
        assert!(difference < 1e-4, "{name}: {difference} from ffmpeg");
    }
    Some(info)
}

fn cue_frames(info: &AudioInfo) -> Vec<u64> {
    info.cues.iter().map(|cue| cue.frame).collect()
}

#[test]
fn plain_files_have_their_lengths() {
    check("umid.wav", 44_100, None);
    check("wavinfo Test Project - Audio - 5.1.wav", 48_000, None);
    check("bwf.wav", 7_287, None);
    check("8bit.wav", 88_200, None);
    check("padded24b.wav", 3_713, None);
    check("sowt.aif", 4_064, None);
    check("loop_mika.flac", 352_800, None);
    check("music.mp3", 1_512_000, None);
    check("48000-stereo.opus", 1_691_341, None);
}

#[test]
fn loops_are_read() {
    check("looped_flute.wav", 186_582, Some(77_554..186_582));
    check("wavetable_with_loop_at_endings.wav", 4_096, Some(0..4_096));
    check("carrousel.ogg", 2_233_452, Some(14_227..2_233_451));
}

#[test]
fn cues_and_tempos_are_read() {
    if let Some(reaper) = check("1khz_sine_48k_mono_region_marker.wav", 480, Some(0..480)) {
        assert_eq!(cue_frames(&reaper), [0, 240, 360]);
        assert!(reaper.cues.iter().all(|cue| !cue.label.is_empty()));
    }
    if let Some(izotope) = check("izotoperx_cues_test.wav", 48_000, None) {
        assert_eq!(cue_frames(&izotope), [1_000, 5_000, 10_000]);
    }
    if let Some(fl_studio) = check("flloop.wav", 108_281, Some(0..108_000)) {
        assert_eq!(fl_studio.cues.len(), 16);
    }
    if let Some(apple_loop) = check("ring.aif", 88_064, None) {
        assert_eq!(apple_loop.tempo.map(|tempo| tempo.to_f64()), Some(90.14));
    }
}

#[test]
fn abletons_codec_is_refused_by_name() {
    let Some(bytes) = export("ableton.aif") else { return };
    assert!(info(&bytes).unwrap_err().message().contains("Ableton"));
}
