//! Which boundary, and why. Everything here is a pure function that does bounded work and touches no audio.
//!
//! A [`Forecast`] lists the passes that will play if nothing is asked. A search walks one pass's grid until a
//! boundary leaves room for `lead`. A [`Plan`] for a transition and an [`Appointment`] for anything else are both
//! that search, run along that forecast.

mod appointment;
mod forecast;
mod marks;
mod memory;
mod pass;
mod search;
mod transition;

use arrayvec::ArrayVec;

pub(crate) use appointment::Appointment;
pub(crate) use forecast::Forecast;
pub use memory::{Claim, ClaimId, Memory};
pub use pass::{Arrival, Pass, Route};
pub(crate) use search::{Boundary, LeadIn, Search, Window};
pub(crate) use transition::{Departure, Plan, Way};

use crate::arrangement::Arrangement;
use crate::model::event::Landing;
use crate::time::{Duration, Exact, Frame, Stamp, Transport};

/// The most chains of passes that can sound at once: the one that is playing, and those fading out under it.
pub(crate) const MOST_RUNS: usize = 16;

/// A pass and those that follow it by themselves, up to a change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leg {
    pub first: Pass,
    pub until: Exact,
}

/// All that the planner knows of the music's past and future.
#[derive(Debug)]
pub(crate) struct Course {
    pub memory: Memory,
    pub transport: Transport,
    /// The pass that counts as playing (ASK-6). It may not have begun.
    pub playing: Pass,
    /// The way ahead through every committed change and the pending one.
    pub legs: ArrayVec<Leg, { MOST_RUNS + 1 }>,
}

impl Course {
    pub fn copy_from(&mut self, other: &Course) {
        self.memory.copy_from(&other.memory);
        self.transport.clone_from(&other.transport);
        self.playing = other.playing;
        self.legs.clone_from(&other.legs);
    }
}

/// The planner's view at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub arrangement: &'a Arrangement,
    pub course: &'a Course,
    /// The first clock frame not yet mixed.
    pub now: Frame,
    /// The first output frame not yet rendered.
    pub output: Frame,
}

impl<'a> Planner<'a> {
    pub fn forecast(self, first: Pass) -> Forecast<'a> {
        Forecast::new(self.arrangement, &self.course.memory, first)
    }

    /// Every pass to come, each cut short where a change ends it.
    pub fn passes(self) -> impl Iterator<Item = Pass> + 'a {
        self.course.legs.iter().flat_map(move |leg| {
            let heard = self.forecast(leg.first).take_while(|pass| pass.start + Exact::INSTANT < leg.until);
            heard.map(|pass| Pass { end: pass.end.min(leg.until), ..pass })
        })
    }

    /// The pass that is heard at a clock time.
    pub fn pass_at(self, time: Exact) -> Option<Pass> {
        self.passes().find(|pass| time + Exact::INSTANT < pass.end)
    }

    /// What a request with this stamp and this `lead` may touch (ASK-2).
    pub fn window(self, stamp: Stamp, lead: i64) -> Window {
        let speed = &self.course.transport.speed;
        let (from, audible) = (speed.clock_at(stamp.played.into()), speed.first_heard_from(stamp.played + lead));
        Window { from, audible, now: self.now, lead }
    }

    /// The clock length of a duration from a time. One in seconds or frames ignores the speed (STATE-2).
    pub fn measure(self, duration: Duration, pass: &Pass, from: Exact) -> Exact {
        match (duration.absolute(self.arrangement.rate), pass.layout(self.arrangement)) {
            (Some(length), _) => length.scaled(self.course.transport.speed.speed_at(from)),
            (None, Some(layout)) => layout.timeline.measure(duration, from - pass.origin),
            (None, None) => Exact::ZERO,
        }
    }

    /// The same for a duration that ends at a time.
    pub fn measure_back(self, duration: Duration, pass: &Pass, until: Exact) -> Exact {
        match (duration.absolute(self.arrangement.rate), pass.layout(self.arrangement)) {
            (None, Some(layout)) => layout.timeline.measure_back(duration, until - pass.origin),
            _ => self.measure(duration, pass, until - Exact::HALF),
        }
    }

    /// The clock frames in a duration that starts now, in whatever is heard now.
    pub fn frames(self, duration: Duration) -> i64 {
        let pass = self.pass_at(self.now.into()).unwrap_or(self.course.playing);
        self.measure(duration, &pass, self.now.into()).nearest().0
    }

    /// The playing time in a duration that starts now.
    pub fn played_frames(self, duration: Duration) -> i64 {
        let speed = self.course.transport.speed.speed_at(self.now.into());
        duration.frames(self.arrangement.rate).unwrap_or_else(|| speed.inverse().of(self.frames(duration)))
    }

    pub fn output_at(self, time: Exact) -> Frame {
        self.course.transport.output_at(time, self.output)
    }

    pub fn landing(self, boundary: &Boundary, stamp: Stamp) -> Landing {
        boundary.landing(stamp, |time| self.output_at(time))
    }
}
