//! The last moments of a resampled, seamless sound, bent in time so that they meet what follows (SOUND-1).
//!
//! Passes start on whole frames, but a resampled file rarely ends on one, so a plain join would skip or repeat part of
//! a frame, and tick. The ending is instead delayed by that part, little by little. A pass whose exact length is not
//! whole lasts the frames below it or those above (TIME-3), so such a sound has two endings, and the voice picks one.

use std::ops::Range;

use barline_core::dsp::Resampler;
use barline_core::supply::Fit;
use barline_core::time::Exact;

/// A frame of delay, spread over this many, moves the pitch by 1.3 cents at most.
pub(super) const BENT_FRAMES: i64 = 2048;

/// How the end of one sound is bent. Frames and delays are the output's.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    /// The first frame that is bent.
    pub(super) from: i64,
    /// The frame by which the whole delay is reached.
    until: i64,
    /// The delay for a pass that lasts its nearest number of frames.
    pub(super) delay: f64,
    /// The delay for one that rounds the other way, if any does.
    pub(super) other_delay: Option<f64>,
}

impl Ending {
    /// The ending of a pass from `start` to `end`, in which the file's audio lasts for `filled`. `None` if it fits as
    /// is.
    pub(super) fn new(start: Exact, end: Exact, filled: Exact) -> Option<Ending> {
        let (length, Range { start: from, end: until }) = (end - start, bent(start, end)?);
        let other = [length.floor(), length.ceil()].into_iter().find(|&frames| frames != length.nearest());
        let delay = |frames| (Exact::frames(frames) - filled).to_f64();
        let is_needed = other.is_some() || !filled.is_at(length);
        is_needed.then(|| Ending { from, until, delay: delay(length.nearest()), other_delay: other.map(delay) })
    }

    /// The frames of the file from which `count` bent frames are made.
    pub(super) fn input_range(&self, resampler: &Resampler, from: i64, count: usize) -> Range<i64> {
        let margin = self.delay.abs().ceil() as usize + 2;
        resampler.input_range(from - margin as i64, count + 2 * margin)
    }

    /// How much of its delay a frame has: a step with no corner at either end.
    pub(super) fn share(&self, frame: i64) -> f64 {
        let x = ((frame - self.from) as f64 / (self.until - self.from) as f64).min(1.0);
        x * x * (3.0 - 2.0 * x)
    }
}

/// The frame from which a resampled, seamless sound has two endings, if it does.
pub(super) fn fork(fit: Fit) -> Option<i64> {
    let (Fit::Pass { start, end, .. } | Fit::LoopPoints { start, end }) = fit else { return None };
    let length = end - start;
    bent(start, end).filter(|_| length.floor() != length.ceil()).map(|frames| frames.start)
}

/// The frames over which the delay grows. They end before the shortest pass does.
fn bent(start: Exact, end: Exact) -> Option<Range<i64>> {
    let until = end.floor() - 1;
    Some((until - BENT_FRAMES).max(start.ceil())..until).filter(|frames| !frames.is_empty())
}
