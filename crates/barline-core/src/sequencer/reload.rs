//! Swaps in a new version of the score on a bar, in position (RELOAD-1).
//!
//! Inside a pass it is a cut to the same position. The two ramps of a cut add up to 1, so audio that has not changed
//! goes on unbroken.

use std::sync::Arc;

use super::run::Run;
use super::{Io, Sequencer};
use crate::arrangement::Arrangement;
use crate::event::{EventKind, Subject};
use crate::mix::{Ramp, Slot};
use crate::plan::{Appointment, Arrival, Boundary, LeadIn, Pass};
use crate::score::SegmentId;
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
        if is_late || !is_in_this_pass || self.runs.len() > 1 {
            // A transition is under way, and it is made of the old score's layers.
            return self.book_reload(arrangement);
        }
        self.with_placer(0, |run, placer| run.follow_with(None, placer));
        self.arrangement = arrangement;
        self.parameters.add_new(&self.arrangement.score);
        self.replace_pass(pass, boundary.frame());
        self.announce(boundary.time, EventKind::Reloaded, Subject::None, None, io);
        self.moved();
        self.plan_again(io);
        self.selector.line = None;
        self.review_selection(io);
    }

    fn replace_pass(&mut self, pass: Option<Pass>, boundary: Frame) {
        let (old, cut) = (self.playing().pass, Ramp::linear(self.now, boundary, 1.0, 0.0));
        for voice in self.mixer.voices_mut() {
            if pass.is_some() && self.runs[0].owns(voice, &old) {
                voice.end_with(Slot::PassOut, cut);
            }
            voice.leave_layer();
        }
        self.with_placer(0, |run: &mut Run, placer| {
            placer.open_layers(&old, &mut run.layers);
            run.layers.iter_mut().for_each(|layer| layer.next_repeat = i64::from(i32::MAX));
            if let Some(pass) = pass {
                (run.pass, run.is_placed) = (pass, false);
                run.fade_in = run.fade_in.filter(|fade| fade.end > placer.now).map(|fade| Ramp {
                    start: placer.now,
                    from: fade.value_at(placer.now),
                    ..fade
                });
            }
        });
    }
}
