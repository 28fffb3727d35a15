//! Everything that sounds is a voice: a sound, the frame on which it starts, and ramps whose product is its gain.

use arrayvec::ArrayVec;

use super::Stem;
use super::feed::{Fed, Feed};
use crate::model::event::{EventKind, Subject};
use crate::model::request::Ticket;
use crate::model::score::{ClipId, Inlet, LayerId, SegmentId, SoundId, StingerId, StripId};
use crate::ramp::Ramp;
use crate::supply::{Need, Supply};
use crate::time::{ClockFrame, Count};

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
    /// The fade at the start of its region.
    RegionIn,
    /// The fade at the end of its region.
    RegionOut,
    /// Its layer's gain over the pass.
    Envelope,
    /// Its layer's joining and leaving.
    Gate,
    /// A gain that follows a parameter or a request.
    Level,
    /// The game's gain for its layer.
    Fader,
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

impl Owner {
    pub fn subject(self) -> Subject {
        match self {
            Owner::Layer(LayerTag { segment, layer: Some(layer), .. }) => Subject::Layer(segment, layer),
            Owner::Layer(tag) => Subject::Music(tag.segment.into()),
            Owner::Stinger(stinger) => Subject::Stinger(stinger),
            Owner::Clip(clip, _) => Subject::Clip(clip),
        }
    }
}

/// Tells the runs of passes apart. A later run has a higher one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunId(pub u64);

/// Tells the stays in segments apart: the passes of one that follow one another as a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StayId(pub u64);

/// Finds the voices of a run, a stay, a layer or a pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerTag {
    pub run: RunId,
    pub stay: StayId,
    pub segment: SegmentId,
    /// The layer's place in its segment, unless a reload has taken it away.
    pub layer: Option<u32>,
    /// The frame on which its pass is entered, unless that pass was withdrawn.
    pub pass: Option<ClockFrame>,
}

/// A voice as a tool sees it. Frames are on the score's clock, or for a clip on the output's.
#[derive(Clone, Debug, PartialEq)]
pub struct Sounding {
    /// Its layer, stinger or clip; or its segment, if a reload has taken its layer away.
    pub subject: Subject,
    /// What it plays.
    pub sound: SoundId,
    /// The frame of its sound's first frame.
    pub origin: i64,
    /// Its first frame.
    pub from: i64,
    /// The frame after its last, unless its sound ends sooner.
    pub until: i64,
    /// The strip that it feeds.
    pub strip: StripId,
    /// Its gain is this, times each of `ramps`.
    pub gain: f32,
    /// Its ramps, with those that a pending change would give it.
    pub ramps: ArrayVec<Ramp<i64>, 14>,
}

impl Sounding {
    /// Its gain on a frame.
    pub fn gain_at(&self, frame: i64) -> f32 {
        self.ramps.iter().fold(self.gain, |gain, ramp| gain * ramp.value_at(frame))
    }
}

/// How far a stinger lowers the music, and over how many frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ducking {
    pub gain: f32,
    pub attack: i64,
    pub release: i64,
}

pub(crate) struct Voice<F> {
    pub owner: Owner,
    pub strip: StripId,
    pub gain: f32,
    /// Its layer's name, unless it is no layer's or that layer has a strip, which then has the fader and the meter.
    pub name: Option<LayerId>,
    /// The first frame on which it sounds.
    pub from: F,
    /// Where its pass ends. A seamless sound stops there, and any other rings on.
    pub pass_end: F,
    /// The frame after its last, if it plays only a part of its sound.
    pub last: F,
    /// Whether it ramps out at the end of its pass, if it has no tail (SOUND-4).
    pub ends_ramped: bool,
    pub ducking: Option<Ducking>,
    pub feed: Feed<F>,
    ramps: [Ramp<F>; SLOTS],
    /// The next frame on which it must be settled again.
    pub(super) edge: F,
    /// The next frame on which a ramp or its end needs that, and not just its feed.
    pub(super) gain_edge: F,
    /// Until the edge: the product of the ramps that stand still. It is 0 if the voice is silent.
    pub(super) steady: f32,
    /// Until the edge: the ramps that move.
    moving: ArrayVec<Ramp<i64>, { SLOTS + 3 }>,
}

impl<F: Count> Voice<F> {
    /// A voice that plays a whole sound, whose first frame is on `origin`.
    pub fn new(owner: Owner, sound: SoundId, origin: F, Inlet { strip, gain }: Inlet) -> Self {
        let segment = if let Owner::Layer(tag) = owner { Some(tag.segment) } else { None };
        Voice {
            owner,
            strip,
            gain,
            name: None,
            from: origin,
            pass_end: F::NEVER,
            last: F::NEVER,
            ends_ramped: false,
            ducking: None,
            feed: Feed::new(sound, segment, origin),
            ramps: [Ramp::steady(1.0); SLOTS],
            edge: F::LONG_AGO,
            gain_edge: F::LONG_AGO,
            steady: 0.0,
            moving: ArrayVec::new(),
        }
    }

    pub fn layer(&self) -> Option<LayerTag> {
        if let Owner::Layer(tag) = self.owner { Some(tag) } else { None }
    }

    pub fn layer_mut(&mut self) -> Option<&mut LayerTag> {
        if let Owner::Layer(tag) = &mut self.owner { Some(tag) } else { None }
    }

    pub fn ramp(&self, slot: Slot) -> Ramp<F> {
        self.ramps[slot as usize]
    }

    pub fn set(&mut self, slot: Slot, ramp: Ramp<F>) {
        self.ramps[slot as usize] = ramp;
    }

    /// Gives it a ramp that ends it, unless it has one that ends it sooner or is already running.
    pub fn end_with(&mut self, slot: Slot, ramp: Ramp<F>) {
        let old = self.ramp(slot);
        if old.to != 0.0 || ramp.start <= old.start && ramp.end <= old.end {
            self.set(slot, ramp);
        }
    }

    /// Ends it with a ramp from the gain that it has, whatever other ramps it is under.
    pub fn silence(&mut self, now: F, frames: i64) {
        if self.faded_at() > now + frames {
            self.set(Slot::RegionOut, self.ramp(Slot::RegionOut).towards(0.0, now, frames));
        }
        self.last = self.last.min(now + frames);
    }

    /// Whether a ramp is taking it out for good.
    pub fn is_leaving(&self) -> bool {
        self.faded_at() < F::NEVER
    }

    fn faded_at(&self) -> F {
        let endings = [Slot::FadeOut, Slot::PassOut].map(|slot| self.ramp(slot));
        endings.iter().filter(|ramp| ramp.to == 0.0).map(|ramp| ramp.end).min().unwrap_or(F::NEVER)
    }

    /// The frame after its last. Until its sound's length is known, that is taken to be the end of its pass.
    pub fn until(&self) -> F {
        let natural = match self.feed.extent() {
            Some(extent) if extent.seamless => self.pass_end.min(self.feed.origin + extent.frames),
            Some(extent) => self.feed.origin + extent.frames,
            None if self.last < F::NEVER => self.last,
            None => self.pass_end,
        };
        natural.min(self.last).min(self.faded_at()).min(self.feed.gave_up)
    }

    /// What a tool sees of it. The first ramps are in the order of their slots.
    pub(super) fn sounding(&self, duck: Ramp<F>) -> Sounding {
        let own = self.ramps[..Slot::Hush as usize].iter().copied();
        Sounding {
            subject: self.owner.subject(),
            sound: self.feed.sound,
            origin: self.feed.origin.number(),
            from: self.from.number(),
            until: self.until().number(),
            strip: self.strip,
            gain: self.gain,
            ramps: own.chain([self.feed.ramp, self.under(duck)]).map(|ramp| ramp.numbered()).collect(),
        }
    }

    /// Only layers are ducked.
    fn under(&self, duck: Ramp<F>) -> Ramp<F> {
        if self.layer().is_some() { duck } else { Ramp::steady(1.0) }
    }

    pub fn need(&self, now: F) -> Need {
        let from = self.from.max(now);
        Need { sound: self.feed.sound, position: from - self.feed.origin, wait: from - now }
    }

    /// Works out its gain and its audio from `now` to its next edge.
    pub(super) fn settle(&mut self, now: F, duck: Ramp<F>, ramp: i64, supply: &mut Supply) -> Option<EventKind> {
        (self.steady, self.gain_edge) = (0.0, F::LONG_AGO);
        if now < self.from {
            self.edge = self.from.min(self.faded_at());
            return None;
        }
        let is_silent = |ramp: &Ramp<F>| !ramp.is_moving_at(now) && ramp.value_at(now) == 0.0;
        let is_wanted = self.gain != 0.0 && !self.ramps.iter().chain([&self.under(duck)]).any(is_silent);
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
        for ramp in self.ramps.into_iter().chain([self.under(duck), self.feed.ramp, ending]) {
            self.gain_edge = self.gain_edge.min(ramp.edge_after(now));
            if ramp.is_moving_at(now) {
                self.moving.push(ramp.numbered());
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
    pub(super) fn go_on(&mut self, now: F, duck: Ramp<F>, ramp: i64, supply: &mut Supply) -> Option<EventKind> {
        if now >= self.gain_edge || self.steady == 0.0 || self.feed.extent().is_none() {
            return self.settle(now, duck, ramp, supply);
        }
        let Fed { is_fed, edge, report } = self.feed.advance(now, self.until(), true, ramp, supply);
        self.edge = edge.min(self.gain_edge);
        if is_fed && report.is_none() { None } else { self.settle(now, duck, ramp, supply).or(report) }
    }

    /// Its part in a span that lies before its edge.
    #[inline(always)]
    pub(super) fn stem(&self, first: F, frames: usize) -> Option<Stem<'_>> {
        let source = self.feed.source(first, frames)?;
        Some(Stem { source, gain: self.steady, ramps: &self.moving })
    }
}
