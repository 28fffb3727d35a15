//! A gain that moves from one value to another.
//!
//! Its value is a function of the frame number alone, so every block size gives the same bits.

mod shape;
#[cfg(test)]
mod tests;

pub(super) use shape::Lanes;

use crate::model::score::Curve;
use crate::time::Frame;

/// A gain that is `from` up to `start`, follows a curve, and is `to` from `end` on.
///
/// A falling ramp is a rising one played backwards, so an equal-power fade out is a cosine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    /// The last frame at `from`, unless it is also `end`.
    pub start: Frame,
    /// The first frame at `to`.
    pub end: Frame,
    /// The gain before.
    pub from: f32,
    /// The gain after.
    pub to: f32,
    /// The way between them.
    pub curve: Curve,
}

impl Ramp {
    /// A gain that never moves.
    pub const fn steady(gain: f32) -> Ramp {
        Ramp::new(Frame::LONG_AGO, Frame::LONG_AGO, gain, gain, Curve::Linear)
    }

    /// A ramp of any length. If `end` is not after `start`, it is a step on `end`.
    pub const fn new(start: Frame, end: Frame, from: f32, to: f32, curve: Curve) -> Ramp {
        Ramp { start, end, from, to, curve }
    }

    /// A straight line.
    pub const fn linear(start: Frame, end: Frame, from: f32, to: f32) -> Ramp {
        Ramp::new(start, end, from, to, Curve::Linear)
    }

    /// A straight line from wherever this ramp is on a frame to another gain, so many frames later.
    pub fn towards(&self, gain: f32, now: Frame, frames: i64) -> Ramp {
        Ramp::linear(now, now + frames, self.value_at(now), gain)
    }

    /// Whether the gain changes from this frame to the next, other than by a step.
    pub fn is_moving_at(&self, frame: Frame) -> bool {
        self.start <= frame && frame < self.end && self.from != self.to
    }

    /// The next frame on which it starts or stops moving.
    pub fn edge_after(&self, frame: Frame) -> Frame {
        match frame {
            _ if frame >= self.end || self.from == self.to => Frame::NEVER,
            _ if frame < self.start => self.start.min(self.end),
            _ => self.end,
        }
    }

    /// The gain on one frame.
    pub fn value_at(&self, frame: Frame) -> f32 {
        if frame >= self.end {
            self.to
        } else if frame <= self.start {
            self.from
        } else {
            let slope = Slope::new(self, frame);
            slope.gain(slope.distance as f32)
        }
    }
}

/// A ramp between its ends, seen from one frame, with the division done.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slope {
    /// Frames from the ramp's quieter end.
    pub distance: i64,
    /// What the next frame adds to `distance`: 1 or -1.
    pub direction: i32,
    per_frame: f32,
    low: f32,
    height: f32,
    curve: Curve,
}

impl Slope {
    #[inline]
    pub fn new(ramp: &Ramp, frame: Frame) -> Slope {
        let (distance, direction, low, high) = if ramp.to >= ramp.from {
            (frame - ramp.start, 1, ramp.from, ramp.to)
        } else {
            (ramp.end - frame, -1, ramp.to, ramp.from)
        };
        let per_frame = 1.0 / (ramp.end - ramp.start) as f32;
        Slope { distance, direction, per_frame, low, height: high - low, curve: ramp.curve }
    }

    /// The gain at a distance from the quieter end, for one frame or a vector of them.
    #[inline(always)]
    pub fn gain<T: Lanes>(&self, distance: T) -> T {
        shape::rise(self.curve, distance * self.per_frame) * self.height + self.low
    }
}
