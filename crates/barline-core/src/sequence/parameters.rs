//! The game's parameters and their glides (MIX-1, SELECT-3). Each holds a value that its kind allows.

use arrayvec::ArrayVec;

use crate::arrangement::Capacity;
use crate::model::score::{ParameterId, ParameterKind, Score, Table};
use crate::plan::Planner;
use crate::ramp::Ramp;
use crate::time::{ClockFrame, Duration};

#[derive(Clone, Copy)]
struct Glide {
    parameter: ParameterId,
    ramp: Ramp<ClockFrame>,
    /// A glide moves in steps as long as the smoothing of a gain, so that gains follow it in an unbroken line.
    next_step: ClockFrame,
}

/// A parameter has a new value, which conditions see at once. Gains head for that of `heading`, over so many frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Step {
    pub parameter: ParameterId,
    pub heading: f32,
    pub frames: i64,
}

pub(super) struct Parameters {
    values: Table<ParameterId, f32>,
    glides: ArrayVec<Glide, 64>,
    changes: u64,
}

impl Parameters {
    pub fn new(score: &Score, capacity: &Capacity) -> Parameters {
        let mut values = Table::with_capacity(capacity.parameters);
        for parameter in score.parameters.values() {
            values.push(parameter.initial);
        }
        Parameters { values, glides: ArrayVec::new(), changes: 0 }
    }

    pub fn values(&self) -> &Table<ParameterId, f32> {
        &self.values
    }

    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn next_due(&self) -> ClockFrame {
        self.glides.iter().map(|glide| glide.next_step).min().unwrap_or(ClockFrame::NEVER)
    }

    /// Keeps each value, and a state by its name. One that is new, or of another kind now, starts afresh. Gives
    /// whether any value has changed.
    pub fn reload(&mut self, before: &Score, after: &Score) -> bool {
        let mut has_changed = false;
        for (id, parameter) in after.parameters.iter() {
            let Some(old) = before.parameters.get(id) else {
                self.values.push(parameter.initial);
                continue;
            };
            let kept = match (&old.kind, &parameter.kind) {
                (ParameterKind::State(old), ParameterKind::State(new)) => {
                    let name = old.get(self.values[id] as usize);
                    new.iter().position(|other| Some(other) == name).map(|index| index as f32)
                }
                (old, new) => (old == new).then_some(self.values[id]),
            };
            has_changed |=
                std::mem::replace(&mut self.values[id], kept.unwrap_or(parameter.initial)) != self.values[id];
            self.glides.retain(|glide| glide.parameter != id || kept.is_some());
        }
        has_changed
    }

    /// Gives the step, unless the parameter glides there or has that value already.
    pub fn set(&mut self, id: ParameterId, value: f32, glide: Option<Duration>, planner: Planner<'_>) -> Option<Step> {
        let (parameter, now) = (&planner.arrangement.score.parameters[id], planner.now);
        let gliding = self.glides.iter().position(|glide| glide.parameter == id);
        let (has_own_time, glide) = (glide.is_some(), glide.unwrap_or(parameter.glide));
        let glides = parameter.kind == ParameterKind::Number && glide != Duration::ZERO;
        let frames = if glides { planner.frames(glide) } else { 0 };
        // Setting it again on every frame changes nothing, unless that would get there sooner.
        let is_repeat = |ramp: Ramp<ClockFrame>| ramp.to == value && (!has_own_time || ramp.end <= now + frames);
        if gliding.map_or(self.values[id] == value, |place| is_repeat(self.glides[place].ramp)) {
            return None;
        }
        let old = gliding.map_or(Ramp::steady(self.values[id]), |place| self.glides.remove(place).ramp);
        let glide = Glide { parameter: id, ramp: old.towards(value, now, frames), next_step: now };
        let jumps = frames == 0 || self.glides.try_push(glide).is_err();
        jumps.then(|| self.take(id, value, value, planner.arrangement.smoothing()))
    }

    /// The next step of a glide that is due.
    pub fn glide(&mut self, planner: Planner<'_>) -> Option<Step> {
        let (now, place) = (planner.now, self.glides.iter().position(|glide| glide.next_step <= planner.now)?);
        let Glide { parameter, ramp, .. } = self.glides[place];
        let next = ramp.end.min(now + planner.arrangement.smoothing());
        self.glides[place].next_step = next;
        if now >= ramp.end {
            self.glides.remove(place);
        }
        Some(self.take(parameter, ramp.value_at(now), ramp.value_at(next), (next - now).max(planner.arrangement.ramp)))
    }

    fn take(&mut self, parameter: ParameterId, value: f32, heading: f32, frames: i64) -> Step {
        (self.values[parameter], self.changes) = (value, self.changes + 1);
        Step { parameter, heading, frames }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::score::Parameter;
    use crate::plan::testing::{arranged, course, present, score};

    fn with(kind: ParameterKind, initial: f32) -> Score {
        let mut score = score(&[4]);
        score.parameters.push(Parameter { name: "x".into(), retired: false, kind, initial, glide: Duration::ZERO });
        score
    }

    #[test]
    fn select_3_a_glide_is_seen_every_10_ms() {
        let (id, score) = (ParameterId::default(), with(ParameterKind::Number, 0.0));
        let (mut parameters, course) = (Parameters::new(&score, &arranged(score.clone()).1), course(score));
        assert_eq!(parameters.set(id, 1.0, Some(Duration::millis(20)), Planner::new(&course, present(0))), None);
        let mut seen = Vec::new();
        while parameters.next_due() < ClockFrame::NEVER {
            let now = parameters.next_due().0;
            let step = parameters.glide(Planner::new(&course, present(now))).unwrap();
            seen.push((now, parameters.values[id], step.heading));
        }
        assert_eq!(seen, [(0, 0.0, 0.5), (480, 0.5, 1.0), (960, 1.0, 1.0)]);
    }

    #[test]
    fn reload_1_a_value_stays_only_where_it_still_means_the_same() {
        let states = |names: &str| ParameterKind::State(names.split(' ').map(String::from).collect());
        let reloaded = |kind, value, new| {
            let (before, after) = (with(kind, value), with(new, 0.0));
            let mut parameters = Parameters::new(&before, &arranged(before.clone()).1);
            parameters.reload(&before, &after);
            parameters.values[ParameterId::default()]
        };
        assert_eq!(reloaded(ParameterKind::Number, 0.7, ParameterKind::Number), 0.7);
        assert_eq!(reloaded(ParameterKind::Number, 0.7, ParameterKind::Boolean), 0.0);
        assert_eq!(reloaded(states("wood cave"), 1.0, states("sea wood cave")), 2.0);
        assert_eq!(reloaded(states("wood cave"), 1.0, states("wood")), 0.0);
    }
}
