//! Sums the voices of one clock, in the order of their creation. It knows nothing of music.
//!
//! Between two *edges* no voice starts, stops, changes chunk or changes slope, so a span between them is one call to
//! the kernel. Edges are frames, not blocks, which is why the block size cannot change a bit of the output (TIME-5).

use std::ops::Range;

use arrayvec::ArrayVec;

use super::listening::{self, Hushed};
use super::{Kernel, Owner, Ramp, Scratch, Slot, Stem, Voice};
use crate::dsp::MOST_BUSES;
use crate::model::event::EventKind;
use crate::model::score::{BusId, Id};
use crate::supply::Supply;
use crate::survey::Sounding;
use crate::time::Frame;

/// How many stems go to the kernel at once.
const BATCH: usize = 32;

pub(crate) struct Mixer {
    voices: Vec<Voice>,
    /// The places of the voices that sound until the next edge. Silent ones cost nothing.
    audible: Vec<usize>,
    next_edge: Frame,
    /// Whether something has touched the voices since they were settled.
    is_stale: bool,
    buses: [Ramp; MOST_BUSES],
    duck: Ramp,
    duck_release: i64,
    /// The frames in the ramp of a cut.
    ramp: i64,
    kernel: Kernel,
    scratch: Scratch,
    stolen: Option<Voice>,
    pub(super) hushed: Hushed,
}

impl Mixer {
    pub fn new(capacity: usize, ramp: i64, kernel: Kernel) -> Mixer {
        Mixer {
            voices: Vec::with_capacity(capacity.max(1)),
            audible: Vec::with_capacity(capacity.max(1)),
            next_edge: Frame::NEVER,
            is_stale: false,
            buses: [Ramp::steady(1.0); MOST_BUSES],
            duck: Ramp::steady(1.0),
            duck_release: 0,
            ramp,
            kernel,
            scratch: Scratch::default(),
            stolen: None,
            hushed: Hushed::new(),
        }
    }

    /// Adds a voice. If there is no room, the oldest fading voice gives way, or else the oldest of all.
    pub fn add(&mut self, mut voice: Voice) {
        voice.set(Slot::Hush, Ramp::steady(listening::gain(&self.hushed, &voice)));
        if self.voices.len() == self.voices.capacity() {
            let oldest = self.voices.iter().position(Voice::is_leaving).unwrap_or(0);
            self.stolen = Some(self.voices.remove(oldest));
        }
        self.voices.push(voice);
        self.next_edge = Frame::LONG_AGO;
    }

    pub fn voices(&self) -> &[Voice] {
        &self.voices
    }

    pub fn sounding(&self, voice: &Voice) -> Sounding {
        let duck = if voice.layer().is_some() { self.duck } else { Ramp::steady(1.0) };
        voice.sounding([self.buses[voice.bus.index().min(MOST_BUSES - 1)], duck])
    }

    pub fn voices_mut(&mut self) -> &mut [Voice] {
        self.wake();
        &mut self.voices
    }

    /// Settles every voice again before the next frame.
    pub fn wake(&mut self) {
        (self.is_stale, self.next_edge) = (true, Frame::LONG_AGO);
    }

    /// Moves a bus's gain from where it is now.
    pub fn set_bus(&mut self, bus: BusId, gain: f32, now: Frame, frames: i64) {
        if let Some(ramp) = self.buses.get_mut(bus.index()).filter(|ramp| ramp.to != gain) {
            *ramp = ramp.towards(gain, now, frames);
            self.wake();
        }
    }

    /// Adds a range of frames, the first of which is `first`, to each output. Buses past the last output go to it.
    pub fn render(
        &mut self,
        first: Frame,
        outputs: &mut [&mut [f32]],
        range: Range<usize>,
        supply: &mut Supply,
        mut report: impl FnMut(Frame, EventKind, &Voice),
    ) {
        let (mut now, mut at) = (first, range.start);
        while at < range.end {
            let frames = (self.edge_after(now, supply, &mut report) - now).clamp(1, (range.end - at) as i64) as usize;
            if !self.audible.is_empty() {
                let last = outputs.len().saturating_sub(1);
                for (index, output) in outputs.iter_mut().enumerate() {
                    self.sum(now, &mut output[2 * at..2 * (at + frames)], |bus| bus.index().min(last) == index);
                }
            }
            (now, at) = (now + frames as i64, at + frames);
        }
    }

    /// Settles the voices on a frame if that is needed, and gives the next frame on which it will be.
    pub fn edge_after(
        &mut self,
        now: Frame,
        supply: &mut Supply,
        mut report: impl FnMut(Frame, EventKind, &Voice),
    ) -> Frame {
        if now >= self.next_edge {
            self.settle(now, supply, &mut report);
        }
        self.next_edge
    }

    fn sum(&mut self, first: Frame, out: &mut [f32], takes: impl Fn(BusId) -> bool) {
        for batch in self.audible.chunks(BATCH) {
            let voices = batch.iter().map(|&place| &self.voices[place]).filter(|voice| takes(voice.bus));
            // Filled in place, since `collect` would copy all of it.
            let mut stems = ArrayVec::<Stem<'_>, BATCH>::new();
            stems.extend(voices.filter_map(|voice| voice.stem(first, out.len() / 2)));
            self.kernel.mix(out, first, &stems, &mut self.scratch);
        }
    }

    fn settle(&mut self, now: Frame, supply: &mut Supply, report: &mut impl FnMut(Frame, EventKind, &Voice)) {
        if let Some(stolen) = self.stolen.take() {
            report(now, EventKind::Stolen, &stolen);
        }
        self.follow_ducking(now);
        let Mixer { voices, buses, duck, ramp, is_stale, .. } = self;
        voices.retain_mut(|voice| {
            if *is_stale || now >= voice.edge {
                let duck = if voice.layer().is_some() { *duck } else { Ramp::steady(1.0) };
                let bus = buses[voice.bus.index().min(MOST_BUSES - 1)];
                let settle = if *is_stale { Voice::settle } else { Voice::go_on };
                if let Some(kind) = settle(voice, now, [bus, duck], *ramp, supply) {
                    report(now, kind, voice);
                }
            }
            let has_ended = now >= voice.until();
            if has_ended && !matches!(voice.owner, Owner::Layer(_)) {
                report(now, EventKind::Finished, voice);
            }
            !has_ended
        });
        self.is_stale = false;
        self.next_edge = self.voices.iter().map(|voice| voice.edge).min().unwrap_or(Frame::NEVER);
        self.audible.clear();
        self.audible.extend((0..self.voices.len()).filter(|&place| self.voices[place].steady != 0.0));
    }

    /// The music goes as low as the deepest duck that is sounding, and comes back when that ends (MIX-3).
    fn follow_ducking(&mut self, now: Frame) {
        let sounding =
            self.voices.iter().filter(|voice| voice.ducking.is_some() && voice.from <= now && now < voice.until());
        let deepest = sounding.filter_map(|voice| voice.ducking).min_by(|a, b| a.gain.total_cmp(&b.gain));
        let gain = deepest.map_or(1.0, |ducking| ducking.gain);
        if gain != self.duck.to {
            let going_down = deepest.filter(|_| gain < self.duck.to);
            let frames = going_down.map_or(self.duck_release, |ducking| ducking.attack);
            self.duck = self.duck.towards(gain, now, frames.max(self.ramp));
            self.duck_release = deepest.map_or(0, |ducking| ducking.release);
            self.is_stale = true;
        }
    }
}
