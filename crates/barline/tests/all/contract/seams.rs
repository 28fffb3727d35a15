//! SOUND-1: a resampled file joins with no tick, though its passes are not a whole number of frames.

use std::f64::consts::TAU;

use barline::{Offline, Script, Settings};

use super::rig::*;

const OWN_RATE: u32 = 44_100;
/// 96,079.46 frames at 48 kHz.
const LOOP: usize = 88_273;

/// The frames in so many beats at 127 BPM. A bar is 90,708.66 frames at 48 kHz.
fn beats(count: f64) -> usize {
    (count * 60.0 / 127.0 * f64::from(OWN_RATE)).round() as usize
}

/// Plays files that are each one tone, with a whole number of cycles in `period` frames, and checks that it stays pure.
#[track_caller]
fn assert_no_tick(text: &str, script: &str, period: usize, frames: usize, level: impl Fn(usize) -> f64) {
    let cycles = (period / 100) as f64;
    let tone = |frame: usize| (0.5 * level(frame) * (TAU * cycles * frame as f64 / period as f64).sin()) as f32;
    let score = Rig::new(text).file("a", mono(frames, OWN_RATE, tone)).score();
    let script = Script::parse(script, &score).unwrap();
    let [whole, streamed] = [1 << 28, 0].map(|budget| {
        let mut offline = Offline::new(&score, &script, Settings::new(48_000).memory_budget(budget)).unwrap();
        Take::of(&mut offline, 8 * BAR, 500).left
    });
    assert!(whole == streamed);

    // Any three frames of a pure tone have this relation.
    let step = 2.0 * (TAU * cycles / period as f64 * f64::from(OWN_RATE) / 48_000.0).cos() as f32;
    for (frame, three) in whole.windows(3).enumerate().skip(BAR / 2) {
        let jump = (three[0] + three[2] - step * three[1]).abs();
        assert!(jump < 5e-5, "the tone jumps by {jump} on frame {frame}");
    }
    assert!(whole[7 * BAR..].iter().any(|&sample| sample > 0.49));
}

#[test]
fn a_whole_file_that_loops() {
    assert_no_tick("start = 'a'\nsegments.a = { file = 'a', length = 'file' }", "", LOOP, LOOP, |_| 1.0);
}

#[test]
fn loop_points() {
    for start in [44_100, 50_000] {
        let seconds = |frame: usize| format!("'{:.7}s'", frame as f64 / f64::from(OWN_RATE));
        let points = format!("{{ start = {}, end = {} }}", seconds(start), seconds(start + LOOP));
        let text = format!("start = 'a'\nsegments.a = {{ file = 'a', loop = {points} }}");
        assert_no_tick(&text, "", LOOP, start + LOOP + 500, |_| 1.0);
    }
}

#[test]
fn a_file_that_is_a_little_off_its_bars() {
    for (tempo, frames) in [(127, beats(4.0)), (120, 88_199), (120, 88_201)] {
        let text = format!("tempo = {tempo}\nstart = 'a'\nsegments.a = {{ file = 'a', bars = 1 }}");
        assert_no_tick(&text, "", frames, frames, |_| 1.0);
    }
}

#[test]
fn a_loop_with_a_pickup() {
    let (pickup, bar) = (beats(1.0), beats(4.0));
    let text = "tempo = 127\nstart = 'a'\nsegments.a = { file = 'a', bars = 1, pickup = '1 beat' }";
    assert_no_tick(text, "", bar, pickup + bar, |frame| f64::from(frame >= pickup));
}

#[test]
fn a_layer_that_repeats_within_its_pass() {
    let text = "tempo = 127\nstart = 'a'\nsegments.a = { bars = 3, layers.short = { file = 'a', bars = 1 } }";
    assert_no_tick(text, "", beats(4.0), beats(4.0), |_| 1.0);
}

#[test]
fn one_segment_after_another() {
    let text = "tempo = 127\nstart = 'a'\nsegments.a = { file = 'a', bars = 1, next = 'b' }
                segments.b = { file = 'a', bars = 1, next = 'a' }";
    assert_no_tick(text, "", beats(4.0), beats(4.0), |_| 1.0);
}

#[test]
fn a_clip_that_repeats() {
    assert_no_tick("clips.a = { file = 'a', repeat = 'file' }", "0.1s play a", LOOP, LOOP, |_| 1.0);
}
