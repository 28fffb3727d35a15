//! Measures a gap from its own silence, so that it is found to the frame however soon the next one comes.

use std::ops::Range;

use super::matcher::Matcher;
use super::signal::{energy, level, moved};

/// Silence in the capture, after which the plan goes on from where it was.
#[derive(Clone, Copy)]
pub struct Gap {
    /// The frame of the plan before which it comes.
    pub at: i64,
    pub length: i64,
}

impl Gap {
    /// The first gap in some frames of the plan. The music before them is at `lag`.
    pub fn find(matcher: &Matcher, frames: &Range<i64>, lag: i64) -> Option<Gap> {
        let (capture, floor) = (matcher.capture, matcher.floor());
        let is_silent = |frame: &i64| level(&capture.at(frame + lag)) <= floor;
        let is_loud = |frame: &i64| matcher.gain.abs() * level(&matcher.plan.at(*frame)) > 3.0 * floor;
        let missing = frames.clone().find(|frame| is_silent(frame) && is_loud(frame))?;
        // The window before may have had too little of the gap to notice.
        let silent = (missing - matcher.window..=missing).rev().take_while(is_silent);
        let at = silent.filter(is_loud).last()?;
        let resumes = (missing..capture.frames() - lag).find(|frame| !is_silent(frame))?;

        let next_silence = |frame: &i64| (*frame..frame + 8).all(|frame| is_silent(&frame));
        let length = (resumes..resumes + matcher.window).take_while(|frame| !next_silence(frame)).count() as i64;
        let after = resumes..resumes + length;
        // After a dropout the music is in phase, and a click may look just like the one that was lost.
        if matcher.fits(&after, lag) {
            return None;
        }
        // Quiet frames at either edge blur the length.
        let (rough, blur) = (resumes - at, matcher.window / 16);
        let error = |length: i64| energy(&matcher.difference(&moved(&after, -length), lag + length));
        let length = ((rough - blur).max(1)..=rough + blur).map(|length| (length, error(length)));
        let (length, _) = length.min_by(|a, b| a.1.total_cmp(&b.1))?;
        matcher.fits(&moved(&after, -length), lag + length).then_some(Gap { at, length })
    }
}
