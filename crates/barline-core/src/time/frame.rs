//! A point on the audio clock.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

/// A count of frames since the first one rendered (TIME-1). The difference of two is a plain number of frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame(pub i64);

impl Frame {
    /// Later than anything that will be rendered, with room to add to it.
    pub const NEVER: Frame = Frame(1 << 60);
    /// Earlier than anything that was rendered, with room to subtract from it.
    #[doc(hidden)]
    pub const LONG_AGO: Frame = Frame(-(1 << 60));

    /// The frame nearest to a time in seconds.
    pub fn from_seconds(seconds: f64, rate: u32) -> Frame {
        Frame((seconds * f64::from(rate) + 0.5).floor() as i64).clamp(Frame::LONG_AGO, Frame::NEVER)
    }

    /// This frame's time in seconds.
    pub fn seconds(self, rate: u32) -> f64 {
        self.0 as f64 / f64::from(rate)
    }
}

impl Add<i64> for Frame {
    type Output = Frame;
    fn add(self, frames: i64) -> Frame {
        Frame(self.0 + frames)
    }
}

impl AddAssign<i64> for Frame {
    fn add_assign(&mut self, frames: i64) {
        self.0 += frames;
    }
}

impl Sub<i64> for Frame {
    type Output = Frame;
    fn sub(self, frames: i64) -> Frame {
        Frame(self.0 - frames)
    }
}

impl Sub for Frame {
    type Output = i64;
    fn sub(self, earlier: Frame) -> i64 {
        self.0 - earlier.0
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
