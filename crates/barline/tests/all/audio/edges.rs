//! SOUND-1 and SOUND-2: a sound's length, and what a resampler finds past its edges.

use barline_core::supply::Extent;
use barline_core::time::Exact;

use super::*;

pub(super) fn pass(start: i64, end: i64, loops: bool) -> Fit {
    Fit::Pass { start: Exact::frames(start), end: Exact::frames(end), loops }
}

/// A chord with a whole number of cycles in a tenth of a second.
fn chord(rate: u32, frame: i64) -> f32 {
    [440.0, 1_230.0, 15_000.0].map(|hertz| sine(hertz, rate, frame as f64 + f64::from(rate) / 7.0) / 2.0).iter().sum()
}

fn chord_over(frames: std::ops::Range<i64>, rate: u32) -> Vec<f32> {
    frames.map(|frame| chord(rate, frame)).collect()
}

/// One channel of a 44.1 kHz file at 48 kHz.
fn resampled(source: &[f32], fit: Fit) -> Vec<f32> {
    let bytes = float_wav(source, 1, 44_100);
    assert_any_order_gives_the_same_bits(&bytes, fit, 48_000, "resampled");
    read(&bytes, fit, 48_000).unwrap().into_iter().step_by(2).collect()
}

fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    let difference = largest_difference(actual, expected);
    assert!(difference < tolerance, "off by {difference}");
}

#[test]
fn sound_1_sixteen_bits_stay_sixteen_bits_and_mono_goes_to_both_sides() {
    let source: Vec<f32> = (i16::MIN..=i16::MAX).map(|value| f32::from(value) / 32_768.0).collect();
    let mut reader = reader(&wav(&source, 1, 48_000, &[]), Fit::Free, 48_000).unwrap();
    let narrow = |index| match reader.chunk(index).unwrap().samples {
        Samples::I16(samples) => samples.to_vec(),
        Samples::F32(_) => panic!("16 bits were widened"),
    };
    assert!((0..5).flat_map(narrow).eq((i16::MIN..=i16::MAX).flat_map(|value| [value; 2])));
}

#[test]
fn sound_2_a_file_within_one_of_its_own_frames_is_seamless() {
    let extent = |frames, own_rate| reader(&float_wav(&vec![0.0; frames], 1, own_rate), pass(0, 960, true), 48_000);
    let seamless = |frames, own_rate| extent(frames, own_rate).unwrap().extent().seamless;
    assert_eq!([958, 959, 960, 961, 962].map(|frames| seamless(frames, 48_000)), [false, true, true, true, false]);
    assert_eq!([158, 159, 161, 162].map(|frames| seamless(frames, 8_000)), [false, true, true, false]);
    assert_eq!(extent(1_000, 44_100).unwrap().extent(), Extent { frames: 1_089, seamless: false, fork: None });
}

#[test]
fn sound_2_the_last_frame_is_held() {
    let held = read(&float_wav(&[0.1, 0.2, 0.3], 1, 48_000), pass(0, 4, true), 48_000).unwrap();
    assert_eq!(held, [0.1, 0.2, 0.3, 0.3, 0.3, 0.3].map(|sample| [sample; 2]).as_flattened());
}

#[test]
fn sound_1_a_resampled_loop_is_as_clean_at_its_seam() {
    assert_close(
        &resampled(&chord_over(0..44_100, 44_100), pass(0, 48_000, true)),
        &chord_over(0..48_002, 48_000),
        1e-4,
    );
}

#[test]
fn sound_1_a_loop_shorter_than_the_filter_is_still_a_loop() {
    let source: Vec<f32> = (0..7).map(|frame| sine(6_000.0, 42_000, frame.into())).collect();
    let expected: Vec<f32> = (0..10).flat_map(|frame| [sine(6_000.0, 48_000, frame.into()); 2]).collect();
    assert_close(&read(&float_wav(&source, 1, 42_000), pass(0, 8, true), 48_000).unwrap(), &expected, 1e-4);
}

#[test]
fn sound_1_loop_points_make_a_clean_seam_whatever_lies_outside_them() {
    let source = [vec![0.3; 4_410], chord_over(0..22_050, 44_100), vec![-0.9; 500]].concat();
    let sound = resampled(&source, Fit::LoopPoints { start: Exact::frames(4_800), end: Exact::frames(28_800) });
    assert_close(&sound[4_800..], &chord_over(0..24_002, 48_000), 1e-4);
    assert_close(&sound[200..4_600], &[0.3; 4_400], 1e-4);
}

#[test]
fn sound_3_a_pickup_and_the_end_of_the_pass_before_add_up_to_a_clean_loop() {
    // From a silent pickup to one that takes over the whole of the music just before bar 1.
    for share in [0.0, 0.4, 1.0] {
        let part = |frame: i64| share * (frame as f32 / 2_000.0).min(1.0).powi(3) * chord(44_100, frame);
        let body =
            (0..22_050).map(|frame| chord(44_100, frame) - if frame < 17_640 { 0.0 } else { part(frame - 17_640) });
        let sound = resampled(&(0..4_410).map(part).chain(body).collect::<Vec<_>>(), pass(4_800, 28_800, true));
        let mut steady = sound[4_800..28_800].to_vec();
        steady[19_200..].iter_mut().zip(&sound).for_each(|(end, pickup)| *end += pickup);
        assert_close(&steady, &chord_over(0..24_000, 48_000), 1e-4);
    }
}

#[test]
fn sound_2_resampled_pieces_of_one_recording_join_with_no_click() {
    let piece = |frames| resampled(&chord_over(frames, 44_100), pass(0, 16_160, false))[..16_160].to_vec();
    let joined = [piece(0..14_847), piece(14_847..29_694)].concat();
    assert_close(&joined, &chord_over(0..32_320, 48_000), 1e-3);
}

#[test]
fn sound_1_any_other_file_has_silence_around_it_and_no_shift() {
    let mut source = vec![0.0; 30_000];
    (source[147], source[29_999]) = (1.0, 1.0);
    let sound = resampled(&source, Fit::Free);
    assert!(sound[160] > 0.85 && (sound[159] - sound[161]).abs() < 1e-6);
    assert_eq!(sound[..20], [0.0; 20]);
}

#[test]
fn sound_1_a_bent_ending_has_the_same_bits_in_any_order_and_two_forms_from_its_fork_on() {
    // From loops of a few frames to endings that straddle two chunks, each with a file that is a little off.
    let lengths = (1..12).chain([2_000, 15_053, 16_000, 30_106]);
    for (own_rate, frames) in lengths.flat_map(|frames| [8_000, 44_100, 96_000].map(|rate| (rate, frames))) {
        let bytes = float_wav(&vec![0.5; frames], 1, own_rate);
        for tenths in [-9, 0, 9] {
            let end = Exact::quotient((10 * frames as i128 + tenths) * 4_800, own_rate.into()).max(Exact::frames(1));
            let fit = Fit::Pass { start: Exact::ZERO, end, loops: true };
            assert_any_order_gives_the_same_bits(&bytes, fit, 48_000, "a bent ending");
            let mut reader = reader(&bytes, fit, 48_000).unwrap();
            for index in 0..chunk_count(&reader) {
                let is_forked = reader.extent().fork.is_some_and(|fork| fork / CHUNK_FRAMES <= index.into());
                let other = reader.chunk(index).unwrap().other_ending;
                assert_eq!(other.is_some(), is_forked);
                other.inspect(|other| assert_close(other, &vec![0.5; other.len()], 1e-3));
            }
        }
    }
}

#[test]
fn the_most_distant_rates_work() {
    for (own_rate, rate) in [(768_000, 8_000), (1_000, 192_000)] {
        let bytes = float_wav(&vec![0.5; own_rate as usize / 4], 1, own_rate);
        let sound = read(&bytes, pass(0, i64::from(rate) / 4, true), rate).unwrap();
        assert_close(&sound, &vec![0.5; sound.len()], 1e-3);
    }
}
