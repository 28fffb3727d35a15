//! Everything that sounds is a voice: a sound, the frame on which it starts, and ramps whose product is its gain.

use arrayvec::ArrayVec;

use super::feed::{Fed, Feed};
use super::{Ramp, Source, Stem};
use crate::model::event::{EventKind, Subject};
use crate::model::request::Ticket;
use crate::model::score::{BusId, ClipId, SegmentId, SoundId, StingerId};
use crate::supply::{Need, Supply};
use crate::survey::Sounding;
use crate::time::Frame;

/// The reasons for which a voice's gain moves. Each has its own ramp, so that none disturbs another.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    /// The fade of a transition into its segment.
    FadeIn,
    /// The fade or cut of a transition out of it.
    FadeOut,
    /// The ramp or overlap at the start of its own pass.
    PassIn,
    /// The ramp or overlap at the end of its own pass.
    PassOut,
    /// Its layer's joining and leaving.
    Gate,
    /// A gain that follows a parameter or a request.
    Level,
    /// A tool's mute or solo of its layer.
    Hush,
}

const SLOTS: usize = Slot::Hush as usize + 1;

/// What a voice sounds for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Owner {
    Layer(LayerTag),
    Stinger(StingerId),
    Clip(ClipId, Ticket),
}

/// Finds the voices of a run, a segment, a layer or a pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerTag {
    pub run: u64,
    pub segment: SegmentId,
    pub layer: u32,
    /// The frame on which its pass is entered.
    pub pass: Frame,
}

/// How far a stinger lowers the music, and over how many frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ducking {
    pub gain: f32,
    pub attack: i64,
    pub release: i64,
}

pub(crate) struct Voice {
    pub owner: Owner,
    pub bus: BusId,
    pub gain: f32,
    /// The first frame on which it sounds.
    pub from: Frame,
    /// Where its pass ends. A seamless sound stops there, and any other rings on.
    pub pass_end: Frame,
    /// Whether it ramps out at the end of its pass, if it has no tail (SOUND-4).
    pub ends_ramped: bool,
    pub ducking: Option<Ducking>,
    pub feed: Feed,
    ramps: [Ramp; SLOTS],
    /// The next frame on which it must be settled again.
    pub(super) edge: Frame,
    /// The next frame on which a ramp or its end needs that, and not just its feed.
    gain_edge: Frame,
    /// Until the edge: the product of the ramps that stand still. It is 0 if the voice is silent.
    pub(super) steady: f32,
    /// Until the edge: the ramps that move.
    moving: ArrayVec<Ramp, { SLOTS + 4 }>,
}

impl Voice {
    /// A voice that plays a whole sound, whose first frame is on `origin`.
    pub fn new(owner: Owner, sound: SoundId, origin: Frame, gain: f32, bus: BusId) -> Voice {
        let segment = if let Owner::Layer(tag) = owner { Some(tag.segment) } else { None };
        Voice {
            owner,
            bus,
            gain,
            from: origin,
            pass_end: Frame::NEVER,
            ends_ramped: false,
            ducking: None,
            feed: Feed::new(sound, segment, origin),
            ramps: [Ramp::steady(1.0); SLOTS],
            edge: Frame::LONG_AGO,
            gain_edge: Frame::LONG_AGO,
            steady: 0.0,
            moving: ArrayVec::new(),
        }
    }

    pub fn layer(&self) -> Option<LayerTag> {
        if let Owner::Layer(tag) = self.owner { Some(tag) } else { None }
    }

    /// Takes it out of its pass, so that a pass placed at the same time is not mistaken for it.
    pub fn leave_pass(&mut self) {
        if let Owner::Layer(tag) = &mut self.owner {
            tag.pass = Frame::LONG_AGO;
        }
    }

    /// Gives it the place that its layer has after a reload, or none if the layer is gone.
    pub fn move_to_layer(&mut self, place: Option<usize>) {
        if let Owner::Layer(tag) = &mut self.owner {
            tag.layer = place.map_or(u32::MAX, |place| place as u32);
        }
    }

    pub fn subject(&self) -> Subject {
        match self.owner {
            Owner::Layer(tag) if tag.layer == u32::MAX => Subject::Music(tag.segment.into()),
            Owner::Layer(tag) => Subject::Layer(tag.segment, tag.layer),
            Owner::Stinger(stinger) => Subject::Stinger(stinger),
            Owner::Clip(clip, _) => Subject::Clip(clip),
        }
    }

    pub fn ramp(&self, slot: Slot) -> Ramp {
        self.ramps[slot as usize]
    }

    pub fn set(&mut self, slot: Slot, ramp: Ramp) {
        self.ramps[slot as usize] = ramp;
    }

    /// Gives it a ramp that ends it, unless it has one that ends it sooner or is already running.
    pub fn end_with(&mut self, slot: Slot, ramp: Ramp) {
        let old = self.ramp(slot);
        if old.to != 0.0 || ramp.start <= old.start && ramp.end < old.end {
            self.set(slot, ramp);
        }
    }

    /// Whether a ramp is taking it out for good.
    pub fn is_leaving(&self) -> bool {
        self.faded_at() < Frame::NEVER
    }

    fn faded_at(&self) -> Frame {
        let endings = [Slot::FadeOut, Slot::PassOut].map(|slot| self.ramp(slot));
        endings.iter().filter(|ramp| ramp.to == 0.0).map(|ramp| ramp.end).min().unwrap_or(Frame::NEVER)
    }

    /// The frame after its last. Until its sound's length is known, that is taken to be the end of its pass.
    pub fn until(&self) -> Frame {
        let natural = match self.feed.extent() {
            Some(extent) if extent.seamless => self.pass_end.min(self.feed.origin + extent.frames),
            Some(extent) => self.feed.origin + extent.frames,
            None => self.pass_end,
        };
        natural.min(self.faded_at()).min(self.feed.gave_up)
    }

    /// What a tool sees of it. The first ramps are in the order of their slots; `shared` come last.
    pub(super) fn sounding(&self, shared: [Ramp; 2]) -> Sounding {
        let own = self.ramps[..Slot::Hush as usize].iter().copied();
        Sounding {
            subject: self.subject(),
            sound: self.feed.sound,
            origin: self.feed.origin,
            from: self.from,
            until: self.until(),
            bus: self.bus,
            gain: self.gain,
            ramps: own.chain([self.feed.ramp]).chain(shared).collect(),
        }
    }

    pub fn need(&self, now: Frame) -> Need {
        let from = self.from.max(now);
        Need { sound: self.feed.sound, position: from - self.feed.origin, wait: from - now }
    }

    /// Works out its gain and its audio from `now` to its next edge. `shared` are the ramps of its bus and the duck.
    pub(super) fn settle(
        &mut self,
        now: Frame,
        shared: [Ramp; 2],
        ramp: i64,
        supply: &mut Supply,
    ) -> Option<EventKind> {
        (self.steady, self.gain_edge) = (0.0, Frame::LONG_AGO);
        if now < self.from {
            self.edge = self.from.min(self.faded_at());
            return None;
        }
        let is_silent = |ramp: &Ramp| !ramp.is_moving_at(now) && ramp.value_at(now) == 0.0;
        let is_wanted = self.gain != 0.0 && !self.ramps.iter().chain(&shared).any(is_silent);
        self.feed.look_up_extent(now, self.pass_end, supply);
        let until = self.until();
        let Fed { is_fed, edge, report } = self.feed.advance(now, until, is_wanted, ramp, supply);
        let has_no_tail = self.feed.extent().is_some_and(|extent| extent.seamless || until <= self.pass_end);
        let ending = match self.ends_ramped && has_no_tail {
            true => Ramp::linear(self.pass_end - ramp, self.pass_end, 1.0, 0.0),
            false => Ramp::steady(1.0),
        };
        let mut steady = self.gain;
        self.gain_edge = until;
        self.moving.clear();
        for ramp in self.ramps.into_iter().chain(shared).chain([self.feed.ramp, ending]) {
            self.gain_edge = self.gain_edge.min(ramp.edge_after(now));
            if ramp.is_moving_at(now) {
                self.moving.push(ramp);
            } else {
                steady *= ramp.value_at(now);
            }
        }
        if is_fed {
            self.steady = steady;
        }
        self.edge = edge.min(self.gain_edge);
        report
    }

    /// The same as settling a voice that nothing has touched, but quicker where it only moves on to its next chunk.
    pub(super) fn go_on(&mut self, now: Frame, shared: [Ramp; 2], ramp: i64, supply: &mut Supply) -> Option<EventKind> {
        if now >= self.gain_edge || self.steady == 0.0 || self.feed.extent().is_none() {
            return self.settle(now, shared, ramp, supply);
        }
        let Fed { is_fed, edge, report } = self.feed.advance(now, self.until(), true, ramp, supply);
        self.edge = edge.min(self.gain_edge);
        if is_fed && report.is_none() { None } else { self.settle(now, shared, ramp, supply).or(report) }
    }

    /// Its part in a span that lies before its edge.
    pub(super) fn stem(&self, first: Frame, frames: usize) -> Option<Stem<'_>> {
        let source: Source<'_> = self.feed.source(first, frames)?;
        Some(Stem { source, gain: self.steady, ramps: &self.moving })
    }
}
