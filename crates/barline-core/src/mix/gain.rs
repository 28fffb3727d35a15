//! A product of ramps over one span, in the form that the kernel mixes fast.

use arrayvec::ArrayVec;

use super::{Pcm, Stem};
use crate::ramp::Ramp;
use crate::time::Frame;

/// No ramp of it may start or stop within the span.
#[derive(Clone, Debug, Default)]
pub(super) struct Gain {
    steady: f32,
    moving: ArrayVec<Ramp<i64>, 4>,
}

impl Gain {
    #[inline]
    pub fn of<'a>(ramps: impl IntoIterator<Item = &'a Ramp<Frame>>, first: Frame) -> Gain {
        let mut gain = Gain::default();
        gain.set(ramps, first);
        gain
    }

    #[inline(always)]
    pub fn set<'a>(&mut self, ramps: impl IntoIterator<Item = &'a Ramp<Frame>>, first: Frame) {
        self.steady = 1.0;
        self.moving.clear();
        for ramp in ramps {
            match ramp.is_moving_at(first) {
                true => self.moving.push(ramp.numbered()),
                false => self.steady *= ramp.to,
            }
        }
    }

    pub fn is_silent(&self) -> bool {
        self.steady == 0.0
    }

    #[inline]
    pub fn stem<'a>(&'a self, signal: &'a [f32]) -> Stem<'a> {
        Stem { source: Pcm::F32(signal), gain: self.steady, ramps: &self.moving }
    }
}
