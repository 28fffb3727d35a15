//! Turns a pass into voices (TIME-4). Loops, pickups, tails and overlaps are only ways of placing them.

use super::gate::Gate;
use super::run::{LayerState, Run};
use crate::arrangement::Arrangement;
use crate::mix::{LayerTag, Mixer, Owner, Ramp, Slot, Voice};
use crate::model::score::{FileId, ParameterId, Pick, Table};
use crate::plan::{Arrival, Memory, Pass};
use crate::time::{Exact, Frame};

/// What it takes to make a voice.
pub(super) struct Placer<'a> {
    pub arrangement: &'a Arrangement,
    pub memory: &'a mut Memory,
    pub values: &'a Table<ParameterId, f32>,
    pub mixer: &'a mut Mixer,
    pub now: Frame,
}

/// The option of a layer's `files` that a run is already playing from an origin. A voice that takes over from that
/// one, as after a reload, draws nothing (VARY-3).
pub(super) fn sounding_option(
    mixer: &Mixer,
    playing: &Arrangement,
    run: &Run,
    files: &Pick<FileId>,
    origin: Frame,
    now: Frame,
) -> Option<usize> {
    let choice = files.choice?;
    let is_its_layer = |tag: LayerTag| {
        let layer = playing.score.segments[tag.segment].layers.get(tag.layer as usize);
        tag.run == run.id && layer.is_some_and(|layer| layer.files.choice == Some(choice))
    };
    let mut same = mixer.voices().iter().filter(|voice| voice.feed.origin == origin && voice.until() > now);
    let voice = same.rfind(|voice| voice.layer().is_some_and(is_its_layer))?;
    files.values.iter().position(|&file| file == playing.sounds[voice.feed.sound].file)
}

impl Placer<'_> {
    /// A segment enters with the layers whose conditions hold now (SOUND-6).
    pub fn open_layers(&self, pass: &Pass, states: &mut Vec<LayerState>) {
        let layers = pass.route.segment.map_or(&[][..], |segment| &self.arrangement.score.segments[segment].layers);
        states.clear();
        states.extend(layers.iter().map(|layer| LayerState {
            gate: Gate::new(layer.when.as_ref().is_none_or(|when| when.holds(self.values, 0.0))),
            level: Ramp::steady(layer.follow.as_ref().map_or(1.0, |curve| curve.gain_at(self.values[curve.parameter]))),
            next_repeat: 1,
        }));
    }

    /// The rising half of the crossfade over the end of a pass, if it has one (FORM-7).
    pub fn overlap(&self, pass: &Pass) -> Option<Ramp> {
        let segment = pass.route.segment?;
        let (start, end) = (pass.end.nearest(), (pass.end + self.arrangement.segments[segment].overlap).nearest());
        (start < end).then(|| Ramp::new(start, end, 0.0, 1.0, self.arrangement.score.segments[segment].curve))
    }

    /// The first frame of a run's pass, or of its next one, that may sound, and the ramp with which it does.
    pub fn opening(&self, run: &Run, is_next: bool) -> (Frame, Ramp) {
        let pass = run.next.filter(|_| is_next).unwrap_or(run.pass);
        let (start, whole) = (pass.start.nearest(), Ramp::steady(1.0));
        let first = start - pass.pickup(self.arrangement);
        match (self.overlap(&run.pass).filter(|_| is_next), run.fade_in.filter(|_| !is_next)) {
            (Some(overlap), _) => (first, Ramp { start: first, ..overlap }),
            _ if !pass.is_part_way() || pass.arrival == Arrival::Loop => (first, whole),
            (_, Some(fade)) => (fade.start, whole),
            _ => (start - self.arrangement.ramp, Ramp::linear(start - self.arrangement.ramp, start, 0.0, 1.0)),
        }
    }

    pub fn place_pass(&mut self, run: &Run, is_next: bool) {
        let pass = run.next.filter(|_| is_next).unwrap_or(run.pass);
        let Some(layout) = pass.layout(self.arrangement) else { return };
        let states = if is_next && pass.arrival != Arrival::Loop { &run.next_layers } else { &run.layers };
        let (from, ramp) = self.opening(run, is_next);
        for (index, (state, layer)) in states.iter().zip(&layout.layers).enumerate() {
            let repeat = layer.repeat_at(Exact::from(from) - pass.origin);
            let Some(mut voice) = self.voice(run, &pass, index, state, repeat) else { continue };
            voice.from = voice.from.max(from);
            voice.set(Slot::PassIn, ramp);
            if is_next && state.gate.is_cut_by(pass.start) {
                voice.set(Slot::Gate, Ramp::steady(0.0));
            }
            // Under an overlap the last pass is still sounding, so a late voice need not be whole by bar 1.
            self.add(voice, pass.start.nearest().max(ramp.end));
        }
    }

    pub fn place_repeat(&mut self, run: &Run, layer: usize) {
        let state = &run.layers[layer];
        if let Some(voice) = self.voice(run, &run.pass, layer, state, state.next_repeat) {
            self.add(voice, Frame::LONG_AGO);
        }
    }

    fn voice(&mut self, run: &Run, pass: &Pass, index: usize, state: &LayerState, repeat: i64) -> Option<Voice> {
        let (score, segment) = (&self.arrangement.score, pass.route.segment?);
        let layout = &self.arrangement.segments[segment];
        let (layer, placed) = (score.segments[segment].layers.get(index)?, layout.layers.get(index)?);
        let period = placed.period.unwrap_or(layout.length);
        let bar_one = pass.origin + period.repeated(repeat);
        let tag = LayerTag { run: run.id, segment, layer: index as u32, pass: pass.start.nearest() };
        let origin = bar_one.nearest() - layout.pickup.nearest().0;
        let kept = sounding_option(self.mixer, self.arrangement, run, &layer.files, origin, self.now);
        let sound = *placed.sounds.get(kept.unwrap_or_else(|| self.memory.draw(score, &layer.files)))?;
        let mut voice = Voice::new(Owner::Layer(tag), sound, origin, layer.gain, layer.bus);
        voice.pass_end = (bar_one + period).nearest();
        voice.feed.choose_ending(bar_one, placed.period.unwrap_or(layout.length - layout.loop_start));
        let last = (pass.origin + layout.length).nearest();
        if voice.pass_end > last {
            // The end of the pass falls inside this repeat, so what is left of it is no tail.
            voice.set(Slot::PassOut, Ramp::linear(last - self.arrangement.ramp, last, 1.0, 0.0));
        }
        voice.set(Slot::Gate, state.gate.ramp);
        voice.set(Slot::Level, state.level);
        voice.set(Slot::FadeIn, run.fade_in.unwrap_or(Ramp::steady(1.0)));
        run.exit.inspect(|exit| exit.apply(run.id, &mut voice));
        Some(voice)
    }

    /// Adds a voice. One that should have started already ramps in where it would be, by its boundary if it can.
    fn add(&mut self, mut voice: Voice, boundary: Frame) {
        if voice.from < self.now {
            let ramped = self.now + self.arrangement.ramp;
            voice.from = self.now;
            voice.feed.ramp =
                Ramp::linear(self.now, if boundary < self.now { ramped } else { ramped.min(boundary) }, 0.0, 1.0);
        }
        self.mixer.add(voice);
    }

    /// Ramps out the voices of a pass that will not play after all, before its bar 1 can sound.
    pub fn withdraw(&mut self, run: &Run, pass: &Pass) {
        let end = (self.now + self.arrangement.ramp).min(pass.start.nearest()).max(self.now);
        for voice in self.mixer.voices_mut().iter_mut().filter(|voice| run.owns(voice, pass)) {
            voice.set(Slot::PassOut, Ramp::linear(self.now, end, 1.0, 0.0));
            voice.leave_pass();
        }
    }
}
