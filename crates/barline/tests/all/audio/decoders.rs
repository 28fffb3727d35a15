//! The less usual corners of each codec match a reference decoder, or are refused. None is noise.

use super::broken::assert_refused;
use super::*;

/// Noise that differs in each channel, with bursts at different times, which force short blocks.
fn noise(frames: usize, channels: usize) -> Vec<f32> {
    let mut state = 1u32;
    let sample = |index: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let is_burst = (index / channels + 2_500 * (index % channels)) % 9_000 < 200;
        f32::from((state >> 16) as i16) / 32_768.0 * if is_burst { 0.4 } else { 0.04 }
    };
    (0..frames * channels).map(sample).collect()
}

#[test]
fn vorbis_of_one_to_eight_channels_matches_ffmpeg() {
    for channels in 1..=8 {
        let source = wav(&noise(20_000, channels.into()), channels, 44_100, &[]);
        for options in ["-q 0", "-q 3", "-q 6", "--advanced-encode-option disable_coupling"] {
            let Some(bytes) = encode(&format!("oggenc -Q {options} in.wav -o out"), &source) else { return };
            // `oggdec` would write more than four channels in the wrong order.
            let Some(reference) = encode("ffmpeg -v error -i in.wav -c:a pcm_f32le -f wav out", &bytes) else { return };
            let difference =
                largest_difference(&decode(&bytes).unwrap()[..38_000], &decode(&reference).unwrap()[..38_000]);
            assert!(difference < 1e-5, "{channels} channels, {options}: {difference}");
        }
    }
}

#[test]
fn joint_stereo_may_switch_blocks_in_one_channel() {
    let source = wav(&noise(40_000, 2), 2, 48_000, &[]);
    let Some(dual) = encode("lame --quiet -t -m d -b 192 in.wav out", &source) else { return };
    let mut joint = dual.clone();
    joint.chunks_mut(576).for_each(|frame| frame[3] = frame[3] & 0x0f | 0x40);
    assert!(decode(&joint).unwrap() == decode(&dual).unwrap());
}

#[test]
fn flac_of_32_bits_is_right_or_is_refused_with_a_fix() {
    let source: Vec<f32> = noise(20_000, 1).iter().flat_map(|&sample| [sample, 0.9 * sample]).collect();
    let Some(wide) = encode("sox in.wav -b 32 -e signed -t wav out", &float_wav(&source, 2, 44_100)) else { return };
    let Some(apart) = encode("flac -s --no-mid-side in.wav -o out", &wide) else { return };
    assert!(decode(&apart).unwrap() == decode(&wide).unwrap());
    let joint = encode("flac -s in.wav -o out", &wide).unwrap();
    assert_refused(info(&joint), "32-bit FLAC");
    assert_refused(read(&joint, Fit::Free, 44_100), "32-bit FLAC");
}

#[test]
fn a_flac_whose_format_changes_is_refused_by_name() {
    let piped = |rate| encode("ffmpeg -v error -i in.wav -f flac -", &wav(&noise(20_000, 2), 2, rate, &[]));
    let Some((first, second)) = piped(44_100).zip(piped(48_000)) else { return };
    let audio = second.windows(2).position(|window| window == b"\xff\xf8").unwrap();
    assert_refused(info(&[&first, &second[audio..]].concat()), "change part-way");
}

#[test]
fn adpcm_matches_sox_bit_for_bit_and_has_no_padding() {
    for channels in [1, 2] {
        let source = wav(&noise(30_001, channels.into()), channels, 44_100, &[]);
        let sox = ["ima", "ms"].map(|kind| format!("sox in.wav -e {kind}-adpcm -t wav out"));
        let ffmpeg = ["ima_wav", "ms"].map(|kind| format!("ffmpeg -v error -i in.wav -c:a adpcm_{kind} -f wav out"));
        for command in sox.iter().chain(&ffmpeg) {
            let Some(bytes) = encode(command, &source) else { continue };
            let Some(reference) = encode("sox in.wav -b 16 -e signed -t wav out", &bytes) else { return };
            let decoded = decode(&bytes).unwrap();
            assert!(decoded.len() >= 2 * 30_001 && decode(&reference).unwrap().starts_with(&decoded), "{command}");
            assert!(decoded.len() == 2 * 30_001 || command.starts_with("ffmpeg"), "{command}");
            assert_any_order_gives_the_same_bits(&bytes, Fit::Free, 44_100, command);
            assert_refused(info(&bytes[..bytes.len() / 2]), "truncated");
        }
    }
}

#[test]
fn a_lossy_file_far_past_full_scale_is_refused_and_a_float_wav_is_not() {
    let loud = |gain: f32| float_wav(&Vec::from_iter(music(20_000, 48_000).iter().map(|x| x * gain)), 2, 48_000);
    assert!(decode(&loud(100.0)).is_ok());
    let Some(hot) = encode("oggenc -Q in.wav -o out", &loud(3.0)) else { return };
    assert!(decode(&hot).unwrap().iter().any(|&sample| sample > 1.4));
    assert_refused(decode(&encode("oggenc -Q in.wav -o out", &loud(20.0)).unwrap()), "has a sample of");
}
