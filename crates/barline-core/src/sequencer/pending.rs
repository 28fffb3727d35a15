//! The one transition that is planned but not committed, and what happens if its audio is late (LOAD-1, LOAD-2).

use super::{Booking, Io, Sequencer};
use crate::model::event::{EventKind, Landing, Reason, Subject};
use crate::model::score::Late;
use crate::plan::{Boundary, ClaimId, Plan, Planner, Way};
use crate::supply::Readiness;
use crate::time::{Frame, Stamp};

pub(super) struct Pending {
    pub claim: ClaimId,
    pub stamp: Stamp,
    /// `None` while its boundary is beyond the planner's horizon.
    pub plan: Option<Plan>,
    /// Whether its time has come and it waits only for audio.
    is_stalled: bool,
    booking: Booking,
}

impl Pending {
    /// The plan, if its boundary is expected to hold.
    pub fn firm_plan(&self) -> Option<&Plan> {
        self.plan.as_ref().filter(|_| !self.is_stalled)
    }

    pub fn landing(&self, planner: Planner<'_>) -> Option<Landing> {
        self.firm_plan().map(|plan| planner.landing_of(plan, self.stamp))
    }

    pub fn next_due(&self) -> Frame {
        self.firm_plan().filter(|plan| plan.way == Way::Change).map_or(Frame::NEVER, |plan| plan.boundary.commit())
    }
}

impl Sequencer {
    pub(super) fn make_pending(&mut self, claim: ClaimId, io: &mut Io<'_>) {
        self.pending =
            Some(Pending { claim, stamp: self.stamp, plan: None, is_stalled: false, booking: Booking::default() });
        self.plan_again(io);
    }

    pub(super) fn plan_if_unplanned(&mut self, io: &mut Io<'_>) {
        let is_lost = |plan: &Plan| plan.way == Way::Arrive && plan.boundary.frame() < self.now;
        if self.pending.as_ref().is_some_and(|pending| pending.plan.as_ref().is_none_or(is_lost))
            && let Some(plan) = self.fresh_plan(None)
        {
            self.take_plan(Some(plan), io);
        }
    }

    pub(super) fn plan_again(&mut self, io: &mut Io<'_>) {
        let plan = self.fresh_plan(None);
        self.take_plan(plan, io);
    }

    fn fresh_plan(&self, missed: Option<&Boundary>) -> Option<Plan> {
        let pending = self.pending.as_ref()?;
        self.planner().plan(&self.course.memory.top().go, pending.claim, pending.stamp, missed)
    }

    /// Keeps the pending transition in its musical position after a change of speed, if it can be met (STATE-3).
    pub(super) fn keep_pending_in_place(&mut self) {
        let Some((pending, old)) = self.pending.as_ref().and_then(|pending| Some((pending, *pending.firm_plan()?)))
        else {
            return;
        };
        let plan = self.planner().keep(&self.course.memory.top().go, pending.stamp, &old);
        if plan != Some(old) {
            self.set_plan(plan, false);
        }
    }

    fn set_plan(&mut self, plan: Option<Plan>, is_stalled: bool) {
        if let Some(pending) = &mut self.pending {
            (pending.plan, pending.is_stalled) = (plan, is_stalled);
        }
        self.moved();
    }

    fn take_plan(&mut self, plan: Option<Plan>, io: &mut Io<'_>) {
        self.set_plan(plan, false);
        let Some(plan) = plan else { return };
        if self.readiness(&plan, io) == Readiness::Failed {
            return self.give_up(EventKind::Failed(Reason::LoadFailed), io);
        }
        self.report_pending(io);
        if plan.way == Way::Redirect {
            self.redirect_bridge(&plan.boundary, io);
        }
    }

    pub(super) fn report_pending(&mut self, io: &mut Io<'_>) {
        let landing = self.pending.as_ref().and_then(|pending| pending.landing(self.planner()));
        if let Some(kind) =
            self.pending.as_mut().zip(landing).and_then(|(pending, landing)| pending.booking.update(landing))
        {
            self.tell_of_pending(kind, io);
        }
    }

    fn tell_of_pending(&self, kind: EventKind, io: &mut Io<'_>) {
        let top = self.course.memory.top();
        self.tell(io, kind, Subject::Music(top.go.target), top.ticket);
    }

    /// While a bridge plays, a request changes where it leads (FORM-3).
    fn redirect_bridge(&mut self, end: &Boundary, io: &mut Io<'_>) {
        let booking = self.pending.take().map(|pending| pending.booking).unwrap_or_default();
        let top = self.course.memory.top_mut();
        let (go, claim, ticket) = (top.go, top.id, top.ticket.take());
        let run = self.playing_mut();
        let (old, old_ticket) = (run.pass.route.leads_to.replace(go), std::mem::replace(&mut run.ticket, ticket));
        run.pass.route.claim = claim;
        self.committed.retain(|known| Some(known.ticket) != old_ticket);
        self.note_committed(ticket, Subject::Music(go.target), end, booking);
        self.tell(
            io,
            EventKind::Replaced(ticket),
            old.map_or(Subject::None, |old| Subject::Music(old.target)),
            old_ticket,
        );
        self.moved();
    }

    /// Whether what enters is buffered and, if that is a bridge, whether what it leads to is.
    fn readiness(&self, plan: &Plan, io: &mut Io<'_>) -> Readiness {
        let mut worst = Readiness::Ready;
        self.each_entry_of(plan, |segment, need| {
            io.supply.expect(segment);
            worst = worst.max(io.supply.readiness(segment, need.sound, need.position));
        });
        worst
    }

    pub(super) fn commit_pending(&mut self, io: &mut Io<'_>) {
        let due = self.pending.as_ref().filter(|pending| pending.next_due() <= self.now);
        let Some(plan) = due.and_then(|pending| pending.plan) else { return };
        let is_continuous =
            plan.leaving.layout(&self.arrangement).is_none_or(|layout| layout.is_continuous(plan.boundary.grid));
        match (self.readiness(&plan, io), plan.rule.late) {
            (Readiness::Ready, _) => self.commit(&plan, io),
            (Readiness::Failed, _) => self.give_up(EventKind::Failed(Reason::LoadFailed), io),
            (Readiness::Late, Late::Keep) => self.give_up(EventKind::Dropped(Reason::NotReady), io),
            (Readiness::Late, Late::Defer) if !is_continuous => {
                self.set_plan(self.fresh_plan(Some(&plan.boundary)), false);
                let landing = self.pending.as_ref().and_then(|pending| pending.landing(self.planner()));
                self.pending.as_mut().zip(landing).map(|(pending, landing)| pending.booking.update(landing));
                self.tell_of_pending(EventKind::Deferred(landing), io);
            }
            (Readiness::Late, _) => {
                self.set_plan(Some(plan), true);
                self.tell_of_pending(EventKind::Deferred(None), io);
            }
        }
        self.choose_successors();
    }

    fn commit(&mut self, plan: &Plan, io: &mut Io<'_>) {
        if let Some(pending) = self.pending.take() {
            let ticket = self.course.memory.top_mut().ticket.take();
            self.note_committed(
                ticket,
                Subject::Music(self.course.memory.top().go.target),
                &plan.boundary,
                pending.booking,
            );
            self.change_over(plan, pending.stamp, ticket, io);
        }
    }

    /// Some audio has arrived or failed.
    pub(super) fn retry_pending(&mut self, io: &mut Io<'_>) {
        let Some((old, is_stalled)) =
            self.pending.as_ref().and_then(|pending| Some((pending.plan?, pending.is_stalled)))
        else {
            return;
        };
        let plan = match old.rule.late {
            _ if !is_stalled => Some(old),
            Late::Join => self.planner().join_late(&old),
            _ => self.fresh_plan(None),
        };
        let Some(plan) = plan else { return self.plan_again(io) };
        match self.readiness(&plan, io) {
            Readiness::Failed => self.give_up(EventKind::Failed(Reason::LoadFailed), io),
            Readiness::Ready if is_stalled => self.take_plan(Some(plan), io),
            Readiness::Late if is_stalled => self.set_plan(Some(plan), true),
            _ => {}
        }
    }
}
