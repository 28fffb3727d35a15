//! Requests for music. Each is a claim; the topmost one is playing or pending (ASK-4, ASK-5, STACK-1).

use super::{Io, Sequencer};
use crate::model::event::{EventKind, Merge, Reason, Subject};
use crate::model::request::{Go, Ticket};
use crate::model::score::{Enter, Target};
use crate::plan::{Arrival, Claim, ClaimId, Pass, Way};
use crate::time::{Duration, Grid, Position};

impl Sequencer {
    /// Whether a request asks for what is playing, or for where the bridge that is playing leads.
    fn is_playing(&self, go: &Go) -> bool {
        !go.restart && self.course.playing.route.is_bound_for(go.target, &self.arrangement)
    }

    fn new_claim(&mut self, go: Go, priority: i32, ticket: Option<Ticket>) -> Claim {
        Claim::new(ClaimId(self.next_serial()), go, priority, ticket)
    }

    pub(super) fn go(&mut self, go: Go, ticket: Option<Ticket>, io: &mut Io<'_>) {
        self.selector.note_request(ticket);
        let base = self.course.memory.claims[0];
        let is_repeat = if base.id == self.course.playing.route.claim {
            self.is_playing(&go)
        } else {
            let is_same = base.go.target == go.target || base.go.within.map(Target::Group) == Some(go.target);
            is_same && (!go.restart || base.go.restart && base.go.enter == go.enter)
        };
        if is_repeat {
            return self.merge(&base, go.target, ticket, io);
        }
        let is_on_top = self.course.memory.claims.len() == 1;
        let withdraws = is_on_top && self.is_playing(&go);
        self.end_claim(
            &base,
            if withdraws { EventKind::Cancelled(Reason::AlreadyPlaying) } else { EventKind::Replaced(ticket) },
            io,
        );
        self.course.memory.claims[0] = self.new_claim(go, i32::MIN, ticket);
        if !is_on_top {
            self.tell(io, EventKind::Waiting(Reason::Outranked), Subject::Music(go.target), ticket);
        }
        self.follow_top(io);
    }

    pub(super) fn push(&mut self, go: Go, priority: i32, name: Target, ticket: Ticket, io: &mut Io<'_>) {
        let claims = &self.course.memory.claims;
        if let Some(place) = claims.iter().rposition(|claim| claim.name == name).filter(|&place| place > 0) {
            let same = claims[place];
            self.merge(&same, go.target, Some(ticket), io);
            return self.rank_again(place, priority, io);
        }
        let (place, subject) = (claims.partition_point(|claim| claim.priority <= priority), Subject::Music(go.target));
        if claims.is_full() {
            return self.tell(io, EventKind::Dropped(Reason::NoRoom), subject, Some(ticket));
        }
        if place < claims.len() {
            self.tell(io, EventKind::Waiting(Reason::Outranked), subject, Some(ticket));
        }
        let claim = Claim { name, ..self.new_claim(go, priority, Some(ticket)) };
        self.course.memory.claims.insert(place, claim);
        self.follow_top(io);
    }

    fn rank_again(&mut self, place: usize, priority: i32, io: &mut Io<'_>) {
        let claims = &mut self.course.memory.claims;
        if claims[place].priority != priority {
            let claim = Claim { priority, ..claims.remove(place) };
            claims.insert(claims.partition_point(|other| other.priority <= priority), claim);
            self.follow_top(io);
        }
    }

    pub(super) fn pop(&mut self, name: Option<Target>, ticket: Ticket, io: &mut Io<'_>) {
        let claims = &self.course.memory.claims;
        let named = claims.iter().rposition(|claim| name.is_none_or(|name| claim.name == name));
        let Some(place) = named.filter(|&place| place > 0) else {
            return self.tell(
                io,
                EventKind::Failed(Reason::NothingPlaying),
                Subject::Music(Target::Return),
                Some(ticket),
            );
        };
        self.remove_claim(place, io);
        let is_return = place == self.course.memory.claims.len() && self.course.memory.top().ticket.is_none();
        if is_return {
            self.course.memory.top_mut().ticket = Some(ticket);
        } else {
            self.tell(io, EventKind::Applied, Subject::None, Some(ticket));
        }
        self.follow_top(io);
    }

    /// `go return`: ends the interruption or, with none, goes back to what the last transition left.
    pub(super) fn go_back(&mut self, go: Go, ticket: Ticket, io: &mut Io<'_>) {
        match self.course.memory.previous.filter(|_| self.course.memory.claims.len() == 1) {
            Some(back) => self.go(Go { at: go.at, fade: go.fade, ..back }, Some(ticket), io),
            None => {
                if let [.., under, _] = &mut self.course.memory.claims[..] {
                    under.go = Go { at: go.at.or(under.go.at), fade: go.fade.or(under.go.fade), ..under.go };
                }
                self.pop(None, ticket, io);
            }
        }
    }

    pub(super) fn seek(&mut self, position: Position, ticket: Ticket, io: &mut Io<'_>) {
        let route = self.course.playing.route;
        if route.segment.is_none() || route.leads_to.is_some() {
            return self.tell(
                io,
                EventKind::Failed(Reason::NothingPlaying),
                Subject::Music(route.target()),
                Some(ticket),
            );
        }
        let go = route.way_back().enter(Enter::At(position)).at(Grid::Now).fade(Duration::ZERO);
        self.jump(go, ticket, io);
    }

    /// Commits a change at once, so that the pending transition survives it (STATE-4).
    pub(super) fn jump(&mut self, go: Go, ticket: Ticket, io: &mut Io<'_>) {
        if !self.has_started {
            self.open_with(Go::to(Target::Stop));
        }
        let plan = self.planner().plan(&go.restart().direct(), self.course.playing.route.claim, self.stamp, None);
        let subject = Subject::Music(go.target);
        let Some(plan) = plan.filter(|plan| plan.way == Way::Change) else {
            return self.tell(io, EventKind::Dropped(Reason::TooLate), subject, Some(ticket));
        };
        let landing = self.planner().landing_of(&plan, self.stamp);
        self.tell(io, EventKind::Scheduled(landing), subject, Some(ticket));
        self.note_committed(Some(ticket), subject, &plan.boundary, landing.into());
        self.change_over(&plan, self.stamp, Some(ticket), io);
        self.plan_again(io);
    }

    pub(super) fn forget(&mut self, io: &mut Io<'_>) {
        while self.course.memory.claims.len() > 1 {
            self.remove_claim(1, io);
        }
        let base = self.course.memory.claims[0];
        self.end_claim(&base, EventKind::Cancelled(Reason::Withdrawn), io);
        self.course.memory.forget();
        self.stay();
    }

    pub(super) fn withdraw_claim(&mut self, ticket: Ticket, io: &mut Io<'_>) -> bool {
        let claims = &self.course.memory.claims;
        let Some(place) = claims.iter().position(|claim| claim.ticket == Some(ticket)) else { return false };
        if place == claims.len() - 1 {
            self.give_up(EventKind::Cancelled(Reason::Withdrawn), io);
        } else if place > 0 {
            self.remove_claim(place, io);
            self.moved();
        } else {
            let base = claims[0];
            self.end_claim(&base, EventKind::Cancelled(Reason::Withdrawn), io);
            let back = self.course.memory.previous.unwrap_or(self.course.playing.route.way_back());
            self.course.memory.claims[0] = self.new_claim(back, i32::MIN, None);
            self.moved();
        }
        true
    }

    /// Ends the pending transition with an outcome. The current music goes on.
    pub(super) fn give_up(&mut self, outcome: EventKind, io: &mut Io<'_>) {
        if self.pending.is_none() {
            return;
        }
        let top = *self.course.memory.top();
        self.end_claim(&top, outcome, io);
        let is_new_interruption = self.course.memory.claims.len() > 1 && !top.was_interrupted;
        if is_new_interruption {
            self.course.memory.claims.pop();
            self.follow_top(io);
        } else {
            self.selector.note_outcome(outcome);
            self.stay();
        }
    }

    fn remove_claim(&mut self, place: usize, io: &mut Io<'_>) {
        let claim = self.course.memory.claims.remove(place);
        self.end_claim(&claim, EventKind::Cancelled(Reason::Withdrawn), io);
    }

    /// Reports the end of a claim that was pending or waiting.
    fn end_claim(&mut self, claim: &Claim, outcome: EventKind, io: &mut Io<'_>) {
        let was_pending = self.pending.take_if(|pending| pending.claim == claim.id).is_some();
        if was_pending || claim.ticket.is_some() {
            self.tell(io, outcome, Subject::Music(claim.go.target), claim.ticket);
        }
    }

    fn merge(&self, claim: &Claim, target: Target, ticket: Option<Ticket>, io: &mut Io<'_>) {
        let (run, planner) = (self.playing(), self.planner());
        let merge = if claim.id == run.pass.route.claim {
            let entry = run.entry.filter(|_| !run.has_begun);
            Merge { into: run.ticket, landing: entry.map(|(boundary, stamp)| planner.landing(&boundary, stamp)) }
        } else {
            let pending = self.pending.as_ref().filter(|pending| pending.claim == claim.id);
            Merge { into: claim.ticket, landing: pending.and_then(|pending| pending.landing(planner)) }
        };
        if ticket.is_some() {
            self.tell(io, EventKind::Merged(merge), Subject::Music(target), ticket);
        }
    }

    /// Makes the topmost claim the one that is playing or pending.
    fn follow_top(&mut self, io: &mut Io<'_>) {
        let top = *self.course.memory.top();
        if let Some(outranked) = self.pending.take_if(|pending| pending.claim != top.id)
            && let Some(claim) = self.course.memory.claims.iter().find(|claim| claim.id == outranked.claim)
        {
            self.tell(io, EventKind::Waiting(Reason::Outranked), Subject::Music(claim.go.target), claim.ticket);
        }
        if self.pending.is_some() {
            self.moved();
        } else if top.id == self.course.playing.route.claim || self.is_playing(&top.go) {
            self.adopt(top.go.target);
            let ticket = self.course.memory.top_mut().ticket.take();
            self.merge(&top, top.go.target, ticket, io);
        } else {
            self.make_pending(top.id, io);
        }
    }

    /// Lets the music that is playing count as the topmost claim's.
    fn stay(&mut self) {
        let go = self.course.playing.route.way_back();
        let top = self.course.memory.top_mut();
        (top.go, top.ticket) = (go, None);
        self.adopt(go.target);
    }

    fn adopt(&mut self, target: Target) {
        let route = self.playing().pass.route;
        if let Some(place) = self.course.memory.place_of(route.claim) {
            self.course.memory.claims[place].interrupt(route.way_back());
        }
        let claim = self.course.memory.top().id;
        let route = &mut self.playing_mut().pass.route;
        route.claim = claim;
        if let Target::Group(group) = target {
            route.group = Some(group);
        }
        self.moved();
    }

    /// Drops the claim of an interruption that has run to its end, and gives the ticket of the claim under it.
    pub(super) fn end_interruption(&mut self, ended: &Pass, pass: &Pass) -> Option<Ticket> {
        let memory = &mut self.course.memory;
        let place = memory.place_of(ended.route.claim).filter(|&place| place > 0 && pass.arrival == Arrival::Return)?;
        memory.claims.remove(place);
        memory.claims[place - 1].ticket.take()
    }

    /// A request is spent when its target starts, by whatever route (ASK-4).
    pub(super) fn spend_pending(&mut self, pass: &Pass) -> Option<Ticket> {
        let go = self.course.memory.top().go;
        self.pending.take_if(|_| !go.restart && pass.route.is(go.target, &self.arrangement))?;
        self.playing_mut().pass.route.group = go.within;
        self.adopt(go.target);
        self.course.memory.top_mut().ticket.take()
    }
}
