//! What the reference encoders and ffmpeg's write comes back whole and in place.

use super::*;

fn ffmpeg(options: &str) -> String {
    format!("ffmpeg -v error -i in.wav {options}")
}

fn assert_lossless(command: &str) {
    let source = music(50_001, 44_100);
    let Some(bytes) = encode(command, &wav(&source, 2, 44_100, &[])) else { return };
    assert!(decode(&bytes).unwrap() == source, "{command}");
    assert_any_order_gives_the_same_bits(&bytes, Fit::Free, 44_100, command);
}

/// The length is exact, and the audio fits the source better where it is than a frame to either side.
fn assert_gapless(command: &str, frames: usize, rate: u32) {
    let source = music(frames, rate);
    let Some(bytes) = encode(command, &wav(&source, 2, rate, &[])) else { return };
    let decoded = decode(&bytes).unwrap_or_else(|error| panic!("{command}: {error}"));
    assert_eq!(decoded.len() / 2, frames, "{command}");
    let error = |decoded: &[f32], source: &[f32]| decoded.iter().zip(source).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let in_place = error(&decoded, &source);
    assert!(in_place < error(&decoded[2..], &source).min(error(&decoded, &source[2..])), "{command}: shifted");
    assert!(in_place < 0.02 * error(&vec![0.0; source.len()], &source), "{command}: wrong audio");
    assert_any_order_gives_the_same_bits(&bytes, Fit::Free, rate, command);
}

#[test]
fn sound_1_every_kind_of_wav_is_bit_for_bit() {
    for codec in ["s16le", "s24le", "s32le", "s64le", "f32le", "f64le"] {
        assert_lossless(&ffmpeg(&format!("-c:a pcm_{codec} -f wav out")));
    }
    for options in ["-rf64 always -f wav out", "-write_bext 1 -f wav out", "-f wav -", "-rf64 always -f wav -"] {
        assert_lossless(&ffmpeg(options));
    }
}

#[test]
fn sound_1_every_kind_of_aiff_is_bit_for_bit() {
    for codec in ["s16be", "s16le", "s24be", "s32be", "f32be", "f64be"] {
        assert_lossless(&ffmpeg(&format!("-c:a pcm_{codec} -f aiff out")));
    }
    assert_lossless(&ffmpeg("-f aiff -"));
    assert_lossless("sox in.wav -t aifc out");
}

#[test]
fn sound_1_flac_is_bit_for_bit() {
    assert_lossless("flac -s in.wav -o out");
    assert_lossless("flac -s -b 192 --no-seektable in.wav -o out");
    for options in ["-f flac out", "-sample_fmt s32 -f flac out", "-f flac -"] {
        assert_lossless(&ffmpeg(options));
    }
}

#[test]
fn eight_bits_are_centred_in_wav_and_aiff() {
    let source = [0.0, 0.5, -1.0, -0.25];
    for options in ["-c:a pcm_u8 -f wav out", "-c:a pcm_s8 -f aiff out", "-c:a pcm_u8 -f aiff out"] {
        let Some(bytes) = encode(&ffmpeg(options), &wav(&source, 2, 8_000, &[])) else { return };
        assert_eq!(decode(&bytes).unwrap(), source, "{options}");
    }
}

#[test]
fn scenario_18_an_mp3_has_its_441_000_frames_with_no_shift() {
    assert_gapless("lame --quiet in.wav out", 441_000, 44_100);
    assert_gapless(&ffmpeg("-c:a libmp3lame -f mp3 out"), 441_000, 44_100);
}

#[test]
fn mp3_is_gapless_at_any_bit_rate_and_version() {
    assert_gapless("lame --quiet -V 2 in.wav out", 100_000, 48_000);
    assert_gapless("lame --quiet -p -b 320 in.wav out", 1152 * 40, 32_000);
    assert_gapless("lame --quiet -V 5 --resample 24 in.wav out", 120_000, 24_000);
    assert_gapless("lame --quiet -V 2 --resample 11.025 in.wav out", 70_000, 11_025);
    assert_gapless(&ffmpeg("-c:a libmp3lame -q:a 4 -f mp3 out"), 1152 * 50 - 1105, 44_100);
    assert_gapless(&ffmpeg("-c:a libmp3lame -f mp3 out"), 700, 44_100);
}

#[test]
fn an_mp3_that_does_not_state_its_padding_says_so() {
    let Some(bytes) = encode("lame --quiet -t in.wav out", &wav(&music(44_100, 44_100), 2, 44_100, &[])) else {
        return;
    };
    let info = info(&bytes).unwrap();
    assert_eq!((info.gapless, info.frames), (false, 40 * 1152));
    assert_any_order_gives_the_same_bits(&bytes, Fit::Free, 44_100, "no header");
}

#[test]
fn vorbis_is_gapless() {
    for frames in [200_001, 700] {
        assert_gapless("oggenc -Q in.wav -o out", frames, 44_100);
        assert_gapless(&ffmpeg("-c:a libvorbis -f ogg out"), frames, 44_100);
    }
    assert_gapless("oggenc -Q -q -1 in.wav -o out", 100_000, 48_000);
    assert_gapless(&ffmpeg("-c:a libvorbis -q:a 10 -page_duration 1 -f ogg out"), 60_000, 48_000);
}

/// That encoder pads to 64 frames without saying so, and mangles the right channel, so the source is no reference.
#[test]
fn vorbis_from_ffmpegs_own_encoder_matches_the_reference_decoder() {
    let source = wav(&music(64 * 1_501, 44_100), 2, 44_100, &[]);
    let Some(bytes) = encode(&ffmpeg("-c:a vorbis -strict -2 -f ogg out"), &source) else { return };
    let Some(reference) = encode("oggdec -Q in.wav -o out", &bytes) else { return };
    let decoded: Vec<f32> = decode(&bytes).unwrap().iter().map(|sample| sample.clamp(-1.0, 1.0)).collect();
    assert_eq!(decoded.len(), 2 * 64 * 1_501);
    assert!(largest_difference(&decoded, &decode(&reference).unwrap()) < 1e-4);
    assert_any_order_gives_the_same_bits(&bytes, Fit::Free, 44_100, "ffmpeg's own");
}

#[test]
fn opus_is_gapless() {
    assert_gapless("opusenc --quiet in.wav out", 300_001, 48_000);
    assert_gapless("opusenc --quiet --framesize 60 --bitrate 40 in.wav out", 140_000, 48_000);
    assert_gapless("opusenc --quiet --framesize 2.5 --bitrate 200 in.wav out", 140_000, 48_000);
    assert_gapless(&ffmpeg("-c:a libopus -f ogg out"), 100_001, 48_000);
    assert_gapless(&ffmpeg("-c:a libopus -f ogg out"), 700, 48_000);
    assert_gapless(&ffmpeg("-c:a opus -strict -2 -b:a 192k -f ogg out"), 48_001, 48_000);
}

#[test]
fn opus_matches_one_unbroken_run_of_the_reference_decoder() {
    let Some(bytes) = encode("opusenc --quiet in.wav out", &wav(&music(400_000, 48_000), 2, 48_000, &[])) else {
        return;
    };
    let Some(reference) = encode("opusdec --quiet --float --force-wav in.wav out", &bytes) else { return };
    let difference = largest_difference(&decode(&bytes).unwrap(), &decode(&reference).unwrap());
    assert!(difference < 1e-5, "{difference}");
}

#[test]
fn time_stamps_that_a_remux_rounded_move_no_audio() {
    let Some(direct) = encode(&ffmpeg("-c:a libvorbis -f ogg out"), &wav(&music(300_000, 44_100), 2, 44_100, &[]))
    else {
        return;
    };
    let rounded = encode(&ffmpeg("-c:a copy -f webm out"), &direct).unwrap();
    let remuxed = encode(&ffmpeg("-c:a copy -f ogg out"), &rounded).unwrap();
    assert_any_order_gives_the_same_bits(&remuxed, Fit::Free, 44_100, "remuxed");
}

#[test]
fn five_point_one_is_mixed_down_by_the_standard_coefficients() {
    const HALF_POWER: f32 = std::f32::consts::FRAC_1_SQRT_2;
    const TURN: usize = 9_600;
    let gains = [[1.0, 0.0], [0.0, 1.0], [HALF_POWER; 2], [0.0; 2], [HALF_POWER, 0.0], [0.0, HALF_POWER]];
    let tone = |frame: usize| sine(100.0, 48_000, frame as f64);
    let source: Vec<f32> = (0..36 * TURN).map(|i| if i / 6 / TURN == i % 6 { tone(i / 6) } else { 0.0 }).collect();
    let commands = [
        ffmpeg("-f wav out"),
        ffmpeg("-f aiff out"),
        ffmpeg("-f flac out"),
        "oggenc -Q -q 8 in.wav -o out".into(),
        "opusenc --quiet --bitrate 600 in.wav out".into(),
    ];
    for command in commands {
        let Some(bytes) = encode(&command, &wav(&source, 6, 48_000, &[])) else { continue };
        let mixed = decode(&bytes).unwrap();
        for (speaker, gains) in gains.iter().enumerate() {
            let frame = speaker * TURN + TURN / 2 + 120;
            let difference = largest_difference(&mixed[2 * frame..][..2], &gains.map(|gain| gain * tone(frame)));
            assert!(difference < 0.02, "{command}: speaker {speaker} is off by {difference}");
        }
    }
}

#[test]
fn sound_1_a_lossy_loop_is_resampled_with_its_true_other_end() {
    let source: Vec<f32> = (0..2 * 288_000).map(|index| sine(441.0, 48_000, (index / 2) as f64)).collect();
    for command in
        ["oggenc -Q -q 10 in.wav -o out", "opusenc --quiet --bitrate 400 in.wav out", "lame --quiet in.wav out"]
    {
        let Some(bytes) = encode(command, &wav(&source, 2, 48_000, &[])) else { continue };
        let fit = edges::pass(0, 264_600, true);
        let expected = read(&float_wav(&decode(&bytes).unwrap(), 2, 48_000), fit, 44_100).unwrap();
        assert!(largest_difference(&read(&bytes, fit, 44_100).unwrap(), &expected) < 1e-5, "{command}");
        assert_any_order_gives_the_same_bits(&bytes, fit, 44_100, command);
    }
}
