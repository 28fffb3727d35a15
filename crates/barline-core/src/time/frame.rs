//! Whole frames, with a type for each domain. The difference of two is a plain number of frames.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

/// A count of frames since the first one rendered (TIME-1). The difference of two is a plain number of frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame(pub i64);

/// A frame of a clock: of the music as written, before any change of speed or pause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClockFrame(pub i64);

/// A frame of playing time: after the change of speed, but with no pauses. `lead` counts these (STATE-1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayedFrame(pub i64);

/// The frames of any one domain, for code that works alike in each. A plain `i64` is those of an unnamed one.
pub trait Count:
    Copy + Ord + fmt::Debug + Add<i64, Output = Self> + Sub<i64, Output = Self> + Sub<Self, Output = i64>
{
    /// Later than anything that will be rendered, with room to add to it.
    const NEVER: Self;
    /// Earlier than anything that was rendered, with room to subtract from it.
    const LONG_AGO: Self;

    /// The frame with this number.
    fn numbered(number: i64) -> Self;

    /// This frame's number.
    fn number(self) -> i64;
}

impl Count for i64 {
    const NEVER: i64 = 1 << 60;
    const LONG_AGO: i64 = -(1 << 60);

    fn numbered(number: i64) -> i64 {
        number
    }

    fn number(self) -> i64 {
        self
    }
}

macro_rules! frames {
    ($($name:ident),*) => {$(
        impl Count for $name {
            const NEVER: $name = $name(i64::NEVER);
            const LONG_AGO: $name = $name(i64::LONG_AGO);

            fn numbered(number: i64) -> $name {
                $name(number)
            }

            fn number(self) -> i64 {
                self.0
            }
        }

        impl $name {
            /// Later than anything that will be rendered, with room to add to it.
            pub const NEVER: $name = $name(i64::NEVER);
            /// Earlier than anything that was rendered, with room to subtract from it.
            #[doc(hidden)]
            pub const LONG_AGO: $name = $name(i64::LONG_AGO);
        }

        impl Add<i64> for $name {
            type Output = $name;

            fn add(self, frames: i64) -> $name {
                $name(self.0 + frames)
            }
        }

        impl AddAssign<i64> for $name {
            fn add_assign(&mut self, frames: i64) {
                self.0 += frames;
            }
        }

        impl Sub<i64> for $name {
            type Output = $name;

            fn sub(self, frames: i64) -> $name {
                $name(self.0 - frames)
            }
        }

        impl Sub for $name {
            type Output = i64;

            fn sub(self, earlier: $name) -> i64 {
                self.0 - earlier.0
            }
        }
    )*};
}

frames!(Frame, ClockFrame, PlayedFrame);

impl Frame {
    /// The frame nearest to a time in seconds.
    pub fn from_seconds(seconds: f64, rate: u32) -> Frame {
        Frame((seconds * f64::from(rate) + 0.5).floor() as i64).clamp(Frame::LONG_AGO, Frame::NEVER)
    }

    /// This frame's time in seconds.
    pub fn seconds(self, rate: u32) -> f64 {
        self.0 as f64 / f64::from(rate)
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
