//! Layers that join and leave (SOUND-6).

use super::place::Placer;
use super::run::Run;
use super::{Io, Sequencer};
use crate::mix::{Ramp, Slot};
use crate::model::event::{EventKind, Subject};
use crate::model::score::Layer;
use crate::plan::{Arrival, LeadIn, Pass, Planner, Search};
use crate::time::{Exact, Frame, Stamp};

#[derive(Clone, Copy, Debug)]
struct Change {
    boundary: Exact,
    /// From 0 to 1 or back. The change is committed when it starts.
    ramp: Ramp,
    /// The first pass that it touches. Earlier ones keep their gain, so a tail is never opened, and may ring on.
    first_pass: Frame,
    /// Whether it is a cut at the end of a pass.
    rings_out: bool,
    is_cut: bool,
}

/// Whether one layer sounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gate {
    /// Where it is heading is whether the layer is in.
    pub ramp: Ramp,
    /// Whether its condition holds.
    is_wanted: bool,
    /// When its condition changed, if the layer has yet to follow.
    since: Option<Stamp>,
    change: Option<Change>,
}

impl Gate {
    pub fn new(is_in: bool) -> Gate {
        Gate { ramp: Ramp::steady(f32::from(is_in)), is_wanted: is_in, since: None, change: None }
    }

    /// The same gate with its change, if it has one, yet to be planned.
    pub fn unplanned(self) -> Gate {
        Gate { change: None, ..self }
    }

    pub fn is_in(&self) -> bool {
        self.ramp.to != 0.0
    }

    pub fn next_due(&self) -> Frame {
        self.change.map_or(Frame::NEVER, |change| change.ramp.start)
    }

    /// The boundary on which the layer will join or leave.
    pub fn changes_at(&self) -> Option<Exact> {
        self.change.map(|change| change.boundary)
    }

    /// The ramp that a pending change would give to the voices of the pass that is entered on a frame.
    pub fn coming(&self, pass: Frame) -> Option<Ramp> {
        self.change.filter(|change| pass >= change.first_pass).map(|change| change.ramp)
    }

    /// Whether the layer will have been cut by a time, so that a pickup to that time should be left out.
    pub fn is_cut_by(&self, time: Exact) -> bool {
        self.is_in() && self.change.is_some_and(|change| change.is_cut && change.boundary < time + Exact::INSTANT)
    }

    /// Drops a change that would not be heard, since the music ends first.
    pub fn forget_from(&mut self, frame: Frame) {
        self.change = self.change.filter(|change| change.boundary.nearest() < frame);
    }
}

/// The ramp of a change on a boundary of a pass, and how early it begins.
fn shape(planner: Planner<'_>, layer: &Layer, joins: bool, pass: &Pass, time: Exact) -> (Change, LeadIn) {
    let (frame, ramp) = (time.nearest(), planner.arrangement.ramp);
    let layout = pass.layout(planner.arrangement);
    let is_at_start = time.is_at(pass.end) && layout.is_some_and(|layout| layout.loop_start == Exact::ZERO);
    let pickup = layout.filter(|_| joins && is_at_start).map_or(0, |layout| layout.pickup.nearest().0);
    let fade = if joins { layer.fade_in } else { layer.fade_out };
    let fade = fade.map_or(0, |fade| (time + planner.measure(fade, pass, time)).nearest() - frame);
    let is_cut = fade == 0;
    let (start, end) =
        if is_cut && !(joins && is_at_start) { (frame - ramp, frame) } else { (frame - pickup, frame - pickup + fade) };
    let rings_out = !joins && is_cut && is_at_start;
    let first_pass = match joins {
        true if is_at_start => frame,
        true => pass.start.nearest(),
        false if rings_out => frame,
        false => Frame::LONG_AGO,
    };
    let curve = if is_cut { crate::model::score::Curve::Linear } else { layer.curve };
    let ramp = Ramp::new(start, end, f32::from(!joins), f32::from(joins), curve);
    (Change { boundary: time, ramp, first_pass, rings_out, is_cut }, LeadIn { audible: pickup, commit: frame - start })
}

/// The first boundary of the layer's own grid, for as long as its segment goes on.
fn plan(planner: Planner<'_>, layer: &Layer, joins: bool, stamp: Stamp) -> Option<Change> {
    let mut search = Search::new(planner.window(stamp, planner.arrangement.lead));
    let mut passes = planner.forecast(planner.course.playing).peekable();
    while let Some(pass) = passes.next() {
        let loops = passes.peek().is_some_and(|next| next.arrival == Arrival::Loop);
        let lead_in = |time| shape(planner, layer, joins, &pass, time).1;
        match search.within(&pass, pass.layout(planner.arrangement), layer.at, lead_in) {
            Some(boundary) if loops || !boundary.time.is_at(pass.end) => {
                return Some(shape(planner, layer, joins, &pass, boundary.time).0);
            }
            None if loops => {}
            _ => break,
        }
    }
    None
}

impl Sequencer {
    /// Holds each layer of the playing segment against its condition.
    pub(super) fn review_layers(&mut self) {
        let planner =
            Planner { arrangement: &self.arrangement, course: &self.course, now: self.now, output: self.stamp.output };
        let Some((run, segment)) = self.runs.last_mut().zip(self.course.playing.route.segment) else { return };
        let mut has_changed = false;
        for (state, layer) in run.layers.iter_mut().zip(&self.arrangement.score.segments[segment].layers) {
            let (Some(when), gate) = (&layer.when, &mut state.gate) else { continue };
            gate.is_wanted = when.holds(&self.parameters.values, if gate.is_wanted { layer.hysteresis } else { 0.0 });
            if gate.is_wanted == gate.is_in() {
                has_changed |= gate.change.is_some();
                (gate.since, gate.change) = (None, None);
            } else if gate.change.is_none() {
                gate.change = plan(planner, layer, gate.is_wanted, *gate.since.get_or_insert(self.stamp));
                has_changed = true;
            }
        }
        if has_changed {
            self.version += 1;
            self.with_placer(self.runs.len() - 1, Run::match_pickups_to_gates);
            self.wake();
        }
    }

    /// Commits the changes of one run that are due.
    pub(super) fn commit_gates(&mut self, run: usize, io: &mut Io<'_>) {
        let Some(segment) = self.runs[run].pass.route.segment else { return };
        for layer in 0..self.runs[run].layers.len() {
            let now = self.now;
            if let Some(change) = self.runs[run].layers[layer].gate.change.take_if(|change| change.ramp.start <= now) {
                self.with_placer(run, |run, placer| run.commit_gate(layer, change, placer));
                let kind = if change.ramp.to == 0.0 { EventKind::Left } else { EventKind::Joined };
                self.announce(change.boundary, kind, Subject::Layer(segment, layer as u32), None, io);
                self.version += 1;
            }
        }
    }
}

impl Run {
    fn commit_gate(&mut self, layer: usize, change: Change, placer: &mut Placer<'_>) {
        let from_here = |old: Ramp| Ramp { from: old.value_at(placer.now), ..change.ramp };
        let gate = &mut self.layers[layer].gate;
        (gate.ramp, gate.since) = (from_here(gate.ramp), None);
        for voice in placer.mixer.voices_mut() {
            let Some(tag) = voice.layer() else { continue };
            if (tag.run, Some(tag.segment), tag.layer) != (self.id, self.pass.route.segment, layer as u32) {
                continue;
            }
            if tag.pass >= change.first_pass {
                voice.set(Slot::Gate, from_here(voice.ramp(Slot::Gate)));
            } else if change.rings_out && voice.pass_end == change.first_pass {
                voice.ends_ramped = true;
            }
        }
    }

    /// Takes out the sounding pickup of a layer that will have left, and puts it back if the layer stays after all.
    fn match_pickups_to_gates(&mut self, placer: &mut Placer<'_>) {
        let Some(next) = self.next.filter(|next| self.next_is_placed && next.arrival == Arrival::Loop) else { return };
        let frames = placer.arrangement.ramp.min(next.start.nearest() - placer.now);
        for voice in placer.mixer.voices_mut().iter_mut().filter(|voice| self.owns(voice, &next)) {
            let Some(state) = voice.layer().and_then(|tag| self.layers.get(tag.layer as usize)) else { continue };
            let wanted = f32::from(state.gate.is_in() && !state.gate.is_cut_by(next.start));
            if voice.ramp(Slot::Gate).to != wanted {
                voice.set(Slot::Gate, voice.ramp(Slot::Gate).towards(wanted, placer.now, frames));
            }
        }
    }
}
