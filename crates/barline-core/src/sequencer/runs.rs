//! Starts runs, moves them from pass to pass, and lets them go.

use arrayvec::ArrayVec;

use super::place::Placer;
use super::run::{Exit, Run};
use super::{Io, Sequencer};
use crate::mix::Ramp;
use crate::model::event::{EventKind, Reason, Subject};
use crate::model::request::{Go, Ticket};
use crate::model::score::{Enter, Target};
use crate::plan::{Arrival, Departure, Pass, Plan, Way};
use crate::supply::{CHUNK_FRAMES, Fetch};
use crate::time::{Exact, Stamp};

impl Sequencer {
    pub(super) fn playing(&self) -> &Run {
        &self.runs[self.runs.len() - 1]
    }

    pub(super) fn playing_mut(&mut self) -> &mut Run {
        let last = self.runs.len() - 1;
        &mut self.runs[last]
    }

    pub(super) fn with_placer<T>(&mut self, run: usize, act: impl FnOnce(&mut Run, &mut Placer<'_>) -> T) -> T {
        let mut placer = Placer {
            arrangement: &self.arrangement,
            memory: &mut self.course.memory,
            values: &self.parameters.values,
            mixer: &mut self.mixer,
            now: self.now,
        };
        act(&mut self.runs[run], &mut placer)
    }

    /// Makes a target the music that begins on frame 0, with its pickup (TIME-4).
    pub(super) fn open_with(&mut self, go: Go) {
        self.spare_runs.extend(self.runs.drain(..));
        let route = self.planner().forecast(Pass::default()).route(&go, self.course.memory.claims[0].id);
        let pickup = route.segment.map_or(Exact::ZERO, |segment| self.arrangement.segments[segment].pickup);
        self.course.memory.claims[0].go = go;
        self.add_run(Pass::new(&self.arrangement, route, Arrival::Asked, pickup, Exact::ZERO));
        self.playing_mut().has_begun = route.segment.is_none();
        self.heard = [self.playing().pass; 2];
        self.moved();
    }

    fn add_run(&mut self, pass: Pass) {
        let id = self.next_serial();
        self.runs.extend(self.spare_runs.pop().map(|spare| spare.reused(id, pass)));
    }

    /// Commits a transition (ASK-6): the playing run gets its exit, and a new one counts as playing.
    pub(super) fn change_over(&mut self, plan: &Plan, stamp: Stamp, ticket: Option<Ticket>, io: &mut Io<'_>) {
        if !self.has_started {
            self.advance_runs(io);
        }
        if self.runs.is_full() {
            self.drop_oldest_run(io);
        }
        self.remember_leaving(plan);
        let now = self.now;
        let from_now = |ramp: Ramp| Ramp { start: ramp.start.max(now), ..ramp };
        let departure = match plan.departure {
            Departure::Fade(fade) => Departure::Fade(from_now(fade)),
            Departure::Overlap(fade) => Departure::Overlap(from_now(fade)),
            other => other,
        };
        let exit = Exit { boundary: plan.boundary.time, departure, segment: plan.leaving.route.segment };
        self.with_placer(self.runs.len() - 1, |run, placer| run.depart(exit, placer));
        self.add_run(plan.entering);
        let run = self.playing_mut();
        (run.ticket, run.entry, run.fade_in) = (ticket, Some((plan.boundary, stamp)), plan.fade_in);
        self.course.memory.remember(plan.entering.route.draw);
        self.with_placer(self.runs.len() - 1, Run::place_what_is_due);
        self.moved();
        self.choose_successors();
    }

    fn drop_oldest_run(&mut self, io: &mut Io<'_>) {
        let (oldest, cut) = (self.runs.remove(0), Ramp::linear(self.now, self.now + self.arrangement.ramp, 1.0, 0.0));
        let voices =
            self.mixer.voices_mut().iter_mut().filter(|voice| voice.layer().is_some_and(|tag| tag.run == oldest.id));
        voices.for_each(|voice| voice.end_with(crate::mix::Slot::PassOut, cut));
        if oldest.ticket.is_some() {
            self.committed.retain(|known| Some(known.ticket) != oldest.ticket);
            self.tell(
                io,
                EventKind::Dropped(Reason::NoRoom),
                Subject::Music(oldest.pass.route.target()),
                oldest.ticket,
            );
        }
        self.spare_runs.push(oldest);
    }

    /// Notes where the music is left, for `resume` and for the end of an interruption.
    fn remember_leaving(&mut self, plan: &Plan) {
        let (leaving, time) = (plan.leaving, plan.boundary.time);
        let next = self
            .planner()
            .forecast(leaving)
            .nth(1)
            .filter(|next| time.is_at(leaving.end) && next.arrival == Arrival::Next);
        let way_back = next.map_or(leaving.route.way_back(), |next| next.route.way_back().enter(Enter::Start));
        let memory = &mut self.course.memory;
        if let Some(segment) = leaving.route.segment {
            memory.leave(segment, Some(self.arrangement.segments[segment].wrap(time - leaving.origin)));
        }
        if leaving.route.claim == plan.entering.route.claim {
            return;
        }
        if let Some(place) = memory.place_of(leaving.route.claim) {
            memory.claims[place].interrupt(way_back);
        }
        let next = leaving.route.segment.and_then(|segment| self.arrangement.score.segments[segment].next);
        if next != Some(Target::Return) {
            memory.previous = Some(way_back);
        }
    }

    /// Decides which pass follows in each run, leaving out any that a change pre-empts.
    pub(super) fn choose_successors(&mut self) {
        let plan = self.pending.as_ref().and_then(|pending| pending.firm_plan()).filter(|plan| plan.way == Way::Change);
        let pending = plan.map(|plan| (plan.departure, plan.boundary.time));
        for index in 0..self.runs.len() {
            let run = &self.runs[index];
            let end = run.exit.map(|exit| (exit.departure, exit.boundary)).or(pending);
            let next = self.planner().forecast(run.pass).nth(1);
            let next = next.filter(|next| end.is_none_or(|(departure, boundary)| departure.spares(next, boundary)));
            self.with_placer(index, |run, placer| run.follow_with(next, placer));
        }
    }

    pub(super) fn advance_runs(&mut self, io: &mut Io<'_>) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.course.memory.remember(self.playing().pass.route.draw);
            self.with_placer(0, Run::place_what_is_due);
            self.moved();
            self.choose_successors();
            self.review_selection(io);
        }
        for index in 0..self.runs.len() {
            self.commit_gates(index, io);
            self.look_past_the_join(index, io);
            self.with_placer(index, Run::place_what_is_due);
            let run = &mut self.runs[index];
            if !run.has_begun && run.pass.start.nearest() <= self.now {
                run.has_begun = true;
                self.begin_pass(index, None, io);
            } else if let Some(ended) = self.with_placer(index, Run::turn) {
                self.begin_pass(index, Some(ended), io);
            }
        }
        while let Some(index) = self.runs.iter().position(|run| run.is_over(self.now)) {
            let over = self.runs.remove(index);
            self.spare_runs.push(over);
            self.moved();
        }
    }

    /// A layer whose next pass has no audio yet ramps out, and does not stop dead at the join (LOAD-3).
    fn look_past_the_join(&mut self, index: usize, io: &mut Io<'_>) {
        let run = &mut self.runs[index];
        let Some(next) = run.next.filter(|_| run.next_look(&self.arrangement) <= self.now) else { return };
        run.has_looked = true;
        let (mut layer, mut starved) = (0, ArrayVec::<u32, 256>::new());
        self.each_read(&self.arrangement, &next, next.start.nearest(), |segment, need| {
            let fetch = io.supply.fetch(Some(segment), need.sound, (need.position / CHUNK_FRAMES) as u32);
            if matches!(fetch, Fetch::Late | Fetch::Failed) {
                let _has_room = starved.try_push(layer);
            }
            layer += 1;
        });
        if !starved.is_empty() {
            let is_starved = |layer| next.arrival != Arrival::Loop || starved.contains(&layer);
            self.with_placer(index, |run, placer| run.ramp_out_at_end(placer, is_starved));
        }
    }

    /// Does what follows from the start of a pass. `ended` is the one before it in its run.
    fn begin_pass(&mut self, index: usize, ended: Option<Pass>, io: &mut Io<'_>) {
        let Run { pass, exit, .. } = self.runs[index];
        let is_under_fade = exit.is_some_and(|exit| exit.boundary < pass.start + Exact::INSTANT);
        let mut tickets = [self.runs[index].ticket.take_if(|_| pass.route.leads_to.is_none()), None, None];
        match ended {
            Some(ended) if !is_under_fade => {
                self.course.memory.remember(pass.route.draw);
                if let Some(segment) = ended.route.segment.filter(|_| pass.arrival != Arrival::Loop && exit.is_none()) {
                    self.course.memory.leave(segment, None);
                }
                if exit.is_none() {
                    tickets[1] = self.end_interruption(&ended, &pass);
                    tickets[2] = self.spend_pending(&pass);
                }
            }
            _ => {}
        }
        if !is_under_fade {
            self.heard = [self.heard[1], pass];
            self.report_entry(&pass, tickets, io);
        }
        self.moved();
        if exit.is_none() {
            self.review_layers();
        }
    }

    fn report_entry(&mut self, pass: &Pass, tickets: [Option<Ticket>; 3], io: &mut Io<'_>) {
        let (subject, mut tickets) = (Subject::Music(pass.route.target()), tickets.into_iter().flatten());
        let first = tickets.next();
        if pass.arrival != Arrival::Loop || first.is_some() {
            self.announce(pass.start, EventKind::Entered, subject, first, io);
        }
        for other in tickets {
            let merged = EventKind::Merged(crate::model::event::Merge { into: first, landing: None });
            self.announce(pass.start, merged, subject, Some(other), io);
        }
        let is_seek =
            pass.arrival == Arrival::Asked && self.heard[0] != *pass && self.heard[0].route.claim == pass.route.claim;
        if !is_seek && (pass.arrival == Arrival::Asked || first.is_some()) {
            self.selector.music_since = self.course.transport.speed.frame_of(pass.start);
        }
        if let Some(next) = self.planner().forecast(*pass).nth(1).and_then(|next| next.route.segment) {
            io.supply.expect(next);
        }
    }
}
