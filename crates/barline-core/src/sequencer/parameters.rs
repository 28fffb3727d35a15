//! The game's parameters, their glides, and the gains that follow them (MIX-1, SELECT-3).

use arrayvec::ArrayVec;

use super::{Io, Sequencer};
use crate::arrangement::Capacity;
use crate::mix::{Ramp, Slot};
use crate::model::event::Reason;
use crate::model::score::{ParameterId, ParameterKind, Score, Table};
use crate::plan::Arrival;
use crate::time::{Duration, Frame};

#[derive(Clone, Copy)]
struct Glide {
    parameter: ParameterId,
    ramp: Ramp,
    /// A glide moves in steps as long as the smoothing of a gain, so that gains follow it in an unbroken line.
    next_step: Frame,
}

pub(super) struct Parameters {
    pub values: Table<ParameterId, f32>,
    glides: ArrayVec<Glide, 64>,
}

impl Parameters {
    pub fn new(score: &Score, capacity: &Capacity) -> Parameters {
        let mut parameters = Parameters { values: Table::with_capacity(capacity.parameters), glides: ArrayVec::new() };
        parameters.add_new(score);
        parameters
    }

    /// Gives their first values to the parameters that it does not have yet.
    pub fn add_new(&mut self, score: &Score) {
        for parameter in score.parameters.values().skip(self.values.len()) {
            self.values.push(parameter.initial);
        }
    }

    pub fn next_due(&self) -> Frame {
        self.glides.iter().map(|glide| glide.next_step).min().unwrap_or(Frame::NEVER)
    }
}

impl Sequencer {
    pub(super) fn set(
        &mut self,
        id: ParameterId,
        value: f32,
        glide: Option<Duration>,
        io: &mut Io<'_>,
    ) -> Result<(), Reason> {
        let parameter = &self.arrangement.score.parameters[id];
        let gliding = self.parameters.glides.iter().position(|glide| glide.parameter == id);
        let (has_own_time, glide) = (glide.is_some(), glide.unwrap_or(parameter.glide));
        let glides = parameter.kind == ParameterKind::Number && glide != Duration::ZERO;
        let frames = if glides { self.planner().frames(glide) } else { 0 };
        // Setting it again on every frame changes nothing, unless that would get there sooner.
        let is_repeat = |ramp: Ramp| ramp.to == value && (!has_own_time || ramp.end <= self.now + frames);
        if gliding.map_or(self.parameters.values[id] == value, |place| is_repeat(self.parameters.glides[place].ramp)) {
            return Ok(());
        }
        let old =
            gliding.map_or(Ramp::steady(self.parameters.values[id]), |place| self.parameters.glides.remove(place).ramp);
        let glide = Glide { parameter: id, ramp: old.towards(value, self.now, frames), next_step: self.now };
        if frames > 0 && self.parameters.glides.try_push(glide).is_ok() {
            self.wake();
        } else {
            self.take_value(id, value, value, self.arrangement.smoothing(), io);
        }
        Ok(())
    }

    pub(super) fn step_glides(&mut self, io: &mut Io<'_>) {
        let now = self.now;
        while let Some(place) = self.parameters.glides.iter().position(|glide| glide.next_step <= now) {
            let Glide { parameter, ramp, .. } = self.parameters.glides[place];
            let next = ramp.end.min(now + self.arrangement.smoothing());
            self.parameters.glides[place].next_step = next;
            if now >= ramp.end {
                self.parameters.glides.remove(place);
            }
            self.take_value(
                parameter,
                ramp.value_at(now),
                ramp.value_at(next),
                (next - now).max(self.arrangement.ramp),
                io,
            );
        }
    }

    /// Conditions see `value` at once. Gains head for that of `heading`, over so many frames.
    fn take_value(&mut self, id: ParameterId, value: f32, heading: f32, frames: i64, io: &mut Io<'_>) {
        self.parameters.values[id] = value;
        self.version += 1;
        for run in &mut self.runs {
            let next = run.next.filter(|next| run.next_is_placed && next.arrival != Arrival::Loop);
            for (pass, states) in [(Some(run.pass), &mut run.layers), (next, &mut run.next_layers)] {
                let Some(segment) = pass.and_then(|pass| pass.route.segment) else { continue };
                let layers = states.iter_mut().zip(&self.arrangement.score.segments[segment].layers);
                for (index, (state, layer)) in layers.enumerate() {
                    let curve = layer.follow.as_ref().filter(|curve| curve.parameter == id);
                    let Some(gain) = curve.map(|curve| curve.gain_at(heading)).filter(|&gain| gain != state.level.to)
                    else {
                        continue;
                    };
                    state.level = state.level.towards(gain, self.now, frames);
                    let own = (run.id, segment, index as u32);
                    for voice in self.mixer.voices_mut() {
                        if voice.layer().is_some_and(|tag| (tag.run, tag.segment, tag.layer) == own) {
                            voice.set(Slot::Level, voice.ramp(Slot::Level).towards(gain, self.now, frames));
                        }
                    }
                }
            }
        }
        self.review_layers();
        self.review_selection(io);
    }
}
