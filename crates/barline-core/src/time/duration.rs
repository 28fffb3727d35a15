//! Lengths and places as a score writes them.

use super::{Exact, Ratio};

/// A length of time. A musical one has no length in frames until it is measured at a place in a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Duration {
    /// `"1.5s"` or `"100ms"`.
    Seconds(Ratio),
    /// `"4800f"`: frames at the output's rate.
    Frames(u64),
    /// `"1 beat"`.
    Beats(Ratio),
    /// `"2 bars"`.
    Bars(Ratio),
    /// `"1/8"`: a fraction of a whole note.
    Note(Ratio),
}

impl Duration {
    /// No time at all.
    pub const ZERO: Duration = Duration::Frames(0);

    /// So many seconds, to the microsecond.
    pub fn seconds(seconds: f64) -> Duration {
        Duration::Seconds(Ratio::from_f64(seconds))
    }

    /// So many milliseconds.
    pub fn millis(millis: u32) -> Duration {
        Duration::Seconds(Ratio::new(millis.into(), 1000))
    }

    /// So many beats.
    pub fn beats(beats: f64) -> Duration {
        Duration::Beats(Ratio::from_f64(beats))
    }

    /// So many bars.
    pub fn bars(bars: f64) -> Duration {
        Duration::Bars(Ratio::from_f64(bars))
    }

    /// The length in frames, to the nearest one. A musical duration has none.
    pub fn frames(self, rate: u32) -> Option<i64> {
        self.absolute(rate).map(|length| length.nearest())
    }

    pub(crate) fn absolute(self, rate: u32) -> Option<Exact> {
        match self {
            Duration::Seconds(seconds) => Some(Exact::frames(rate.into()).scaled(seconds)),
            Duration::Frames(frames) => Some(Exact::frames(frames.min(1 << 56) as i64)),
            Duration::Beats(_) | Duration::Bars(_) | Duration::Note(_) => None,
        }
    }
}

/// A place in a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// `"3:2.5"`: a bar and a beat in it, both counted from 1.
    Bar(u32, Ratio),
    /// `"20s"`: this long after the start of bar 1.
    After(Duration),
    /// `"-1 beat"`: this long before bar 1. Only a region or an envelope has such a place.
    #[doc(hidden)]
    Before(Duration),
}

impl Position {
    /// The start of a bar, counted from 1.
    pub fn bar(bar: u32) -> Position {
        Position::Bar(bar, Ratio::ONE)
    }

    /// So many seconds after the start of bar 1.
    pub fn seconds(seconds: f64) -> Position {
        Position::After(Duration::seconds(seconds))
    }
}

/// A distance from a boundary (FORM-12).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    /// `"-1s"`: before it.
    Early(Duration),
    /// `"1s"`: after it.
    Late(Duration),
}
