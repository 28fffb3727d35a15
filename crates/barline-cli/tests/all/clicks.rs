//! Finds clicks at joins, in music.
//!
//! A step has energy at every frequency, and music has little at the very top. So a join clicks if the top twentieth
//! of the band is louder there than anywhere in the half second on either side, and is not too faint to hear.

use std::f32::consts::TAU;

use serde_json::Value;

use crate::takes::of_kind;

const TAPS: usize = 63;
/// A join takes in the 4 ms ramp before it.
const JOIN: usize = 400;
const SURROUNDINGS: usize = 24_000;
/// -66 dB.
const FAINT: f32 = 0.0005;

/// The peak of what a Blackman window, moved up to half the rate, lets through.
fn treble(frames: &[[f32; 2]]) -> f32 {
    let filter: [f32; TAPS] = std::array::from_fn(|tap| {
        let turn = TAU * tap as f32 / (TAPS - 1) as f32;
        (0.42 - 0.5 * turn.cos() + 0.08 * (2.0 * turn).cos()) / (0.42 * TAPS as f32) * [1.0, -1.0][tap % 2]
    });
    let passed = |frames: &[[f32; 2]], side: usize| -> f32 {
        frames.iter().zip(filter).map(|(frame, weight)| frame[side] * weight).sum()
    };
    frames.windows(TAPS).map(|frames| passed(frames, 0).abs().max(passed(frames, 1).abs())).fold(0.0, f32::max)
}

/// Checks every entry, loop and change of layers, and gives their number.
#[track_caller]
pub fn assert_none(frames: &[[f32; 2]], events: &[Value]) -> usize {
    let joins = ["entered", "loop", "joined", "left"].iter().flat_map(|kind| of_kind(events, kind));
    let joins: Vec<_> = joins.filter(|join| (SURROUNDINGS..frames.len() - SURROUNDINGS).contains(&join.0)).collect();
    let mut splices_found = 0;
    for &(join, name) in &joins {
        let around = [&frames[join - SURROUNDINGS..join - JOIN], &frames[join + JOIN..join + SURROUNDINGS]];
        let limit = around.map(treble).into_iter().fold(FAINT, f32::max);
        let level = treble(&frames[join - JOIN..join + JOIN]);
        assert!(level <= limit, "{name} clicks on frame {join}: {level} against {limit}");
        let splice = [&frames[join - JOIN..join], &frames[join + 777..][..JOIN]].concat();
        splices_found += usize::from(treble(&splice) > limit);
    }
    // A splice can happen to match, or hide under a drum, so not every one is a click.
    assert!(2 * splices_found >= joins.len(), "the measure is deaf: it finds {splices_found} splices in {joins:?}");
    joins.len()
}
