//! Swaps in a new version of the score on a bar, in position (RELOAD-1).
//!
//! Inside a pass it is a cut to the same position. The two ramps of a cut add up to 1, so audio that has not changed
//! goes on unbroken.

use std::sync::Arc;

use super::run::Run;
use super::{Io, Sequencer};
use crate::arrangement::Arrangement;
use crate::mix::{Ramp, Slot};
use crate::model::event::{EventKind, Subject};
use crate::model::score::{Layer, SegmentId};
use crate::plan::{Appointment, Arrival, Boundary, LeadIn, Pass};
use crate::supply::{Need, Readiness};
use crate::time::{Exact, Frame, Grid};

pub(super) struct Reload {
    arrangement: Arc<Arrangement>,
    appointment: Appointment,
    boundary: Option<Boundary>,
}

impl Sequencer {
    /// The caller keeps a clone of every arrangement until it is the last, so that none is freed here.
    pub fn book_reload(&mut self, arrangement: Arc<Arrangement>) {
        let appointment =
            Appointment { lead_in: LeadIn::new(0, arrangement.ramp), ..Appointment::new(Grid::BAR, self.stamp) };
        self.reload = Some(Reload { arrangement, appointment, boundary: self.planner().place(&appointment) });
        self.version += 1;
        self.wake();
    }

    pub(super) fn place_reload(&mut self) {
        if let Some(reload) = self.reload.take() {
            let boundary = match reload.boundary {
                Some(old) => Some(self.planner().place_again(&reload.appointment, old)),
                None => self.planner().place(&reload.appointment),
            };
            self.reload = Some(Reload { boundary, ..reload });
        }
    }

    pub(super) fn reload_due(&self) -> Frame {
        self.reload.as_ref().and_then(|reload| reload.boundary).map_or(Frame::NEVER, |boundary| boundary.commit())
    }

    /// The playing pass as the new score has it, entered on the reload's boundary. `None` if it need not be replaced.
    fn reloaded_pass(&self) -> Option<Pass> {
        let reload = self.reload.as_ref()?;
        let time = reload.boundary?.time;
        let old = self.planner().forecast(self.course.playing).find(|pass| time < pass.end + Exact::INSTANT)?;
        let segment = old.route.segment.filter(|&segment| !reload.arrangement.score.segments[segment].retired)?;
        let layout = &reload.arrangement.segments[segment];
        let position = layout.wrap(layout.same_position(&self.arrangement.segments[segment], time - old.origin));
        (!time.is_at(old.end)).then(|| Pass::new(&reload.arrangement, old.route, Arrival::Asked, time, position))
    }

    pub(super) fn each_reloaded_read(&self, each: impl FnMut(SegmentId, Need)) {
        let Some(reload) = &self.reload else { return };
        match (self.reloaded_pass(), reload.boundary) {
            (Some(pass), _) => self.each_read(&reload.arrangement, &pass, self.reload_due(), each),
            (None, Some(boundary)) => {
                let Some(next) = self.planner().pass_at(boundary.time) else { return };
                self.each_read(
                    &reload.arrangement,
                    &next,
                    next.start.nearest() - next.pickup(&reload.arrangement),
                    each,
                );
            }
            (None, None) => {}
        }
    }

    pub(super) fn commit_reload(&mut self, io: &mut Io<'_>) {
        if self.reload_due() > self.now {
            return;
        }
        let mut is_late = false;
        self.each_reloaded_read(|segment, need| {
            is_late |= io.supply.readiness(segment, need.sound, need.position) == Readiness::Late;
        });
        let pass = self.reloaded_pass();
        let Some(Reload { arrangement, boundary: Some(boundary), .. }) = self.reload.take() else { return };
        let run = self.playing();
        let is_in_this_pass = run.has_begun && boundary.time < run.pass.end + Exact::INSTANT;
        if is_late || !is_in_this_pass || self.runs.len() > 1 || self.is_fading_in() {
            // A transition is under way, and it is made of the old score's layers.
            return self.book_reload(arrangement);
        }
        self.with_placer(0, |run, placer| run.follow_with(None, placer));
        let before = std::mem::replace(&mut self.arrangement, arrangement);
        self.parameters.add_new(&self.arrangement.score);
        self.replace_pass(&before, pass, boundary.frame());
        self.announce(boundary.time, EventKind::Reloaded, Subject::None, None, io);
        self.moved();
        self.plan_again(io);
        self.review_layers();
        self.selector.line = None;
        self.review_selection(io);
    }

    /// Whether the playing pass is still coming in, under a transition's fade or under an overlap.
    fn is_fading_in(&self) -> bool {
        let run = self.playing();
        let own = self.mixer.voices().iter().filter(|voice| run.owns(voice, &run.pass));
        run.fade_in.is_some_and(|fade| fade.end > self.now)
            || own.map(|voice| voice.ramp(Slot::PassIn)).any(|ramp| ramp.end > self.now + self.arrangement.ramp)
    }

    /// A layer that keeps its name keeps its voices' tails, and the fade, glide or change that it is part-way through.
    fn replace_pass(&mut self, before: &Arrangement, pass: Option<Pass>, boundary: Frame) {
        let (old, cut) = (self.playing().pass, Ramp::linear(self.now, boundary, 1.0, 0.0));
        for voice in self.mixer.voices_mut() {
            if pass.is_some() && self.runs[0].owns(voice, &old) {
                voice.end_with(Slot::PassOut, cut);
            }
            let Some(tag) = voice.layer() else { continue };
            let was = before.score.segments[tag.segment].layers.get(tag.layer as usize);
            let layers = &self.arrangement.score.segments[tag.segment].layers;
            voice.move_to_layer(was.and_then(|was| layers.iter().position(|layer| layer.name == was.name)));
        }
        self.with_placer(0, |run: &mut Run, placer| {
            // The next pass has been withdrawn, so its list is free to hold the old states.
            std::mem::swap(&mut run.layers, &mut run.next_layers);
            placer.open_layers(&old, &mut run.layers);
            let keeps_time = pass.is_none_or(|pass| pass.origin.is_at(old.origin) && pass.end.is_at(old.end));
            for (state, layer) in run.layers.iter_mut().zip(layers_of(placer.arrangement, &old)) {
                state.next_repeat = i64::from(i32::MAX);
                let mut earlier = run.next_layers.iter().zip(layers_of(before, &old));
                let Some((kept, was)) = earlier.find(|(_, was)| was.name == layer.name) else { continue };
                if was.when == layer.when {
                    state.gate = if keeps_time { kept.gate } else { kept.gate.unplanned() };
                }
                if was.follow == layer.follow {
                    state.level = kept.level;
                }
            }
            if let Some(pass) = pass {
                (run.pass, run.fade_in) = (pass, None);
                run.place_first_pass(placer);
            }
        });
    }
}

fn layers_of<'a>(arrangement: &'a Arrangement, pass: &Pass) -> &'a [Layer] {
    pass.route.segment.map_or(&[], |segment| &arrangement.score.segments[segment].layers)
}
