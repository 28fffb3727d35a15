//! The one transition that is planned but not committed, and what happens if its audio is late (LOAD-1, LOAD-2).
//!
//! What holds here: the topmost claim either has the music that plays, or its wish is pending. Nothing but a jump
//! enters any other way than by `commit` or as the score is written, and both ways look at the audio first.

use super::turn;
use crate::agenda::{Answer, Booking, Change};
use crate::model::event::{EventKind, Merge, Reason, Subject};
use crate::model::request::Ticket;
use crate::model::score::{Late, Target};
use crate::plan::{Appointment, Arrival, Boundary, Claim, ClaimId, Pass, Plan, Planner, Standing, Wish};
use crate::scene::{Scene, readiness};
use crate::supply::{Need, Readiness};
use crate::time::{ClockFrame, ClockTime, Grid, Stamp};

/// What is pending. Its plan is in the course, and its ticket on the agenda.
#[derive(Clone, Copy)]
struct Intent {
    claim: ClaimId,
    wish: Wish,
    stamp: Stamp,
    /// The plan whose time has come, if it waits only for audio.
    stalled: Option<Plan>,
}

/// How far the game has had a say in what plays.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Say {
    #[default]
    None,
    Interrupted,
    Chose,
}

#[derive(Default)]
pub(super) struct Transition {
    intent: Option<Intent>,
    /// The frame on which to look at the audio that a return will bring in.
    look: Option<ClockFrame>,
    /// The last such return whose audio was there.
    cleared: Option<ClockTime>,
    say: Say,
    /// Whether the last request was `select`'s, and came to nothing for want of audio.
    is_unserved: bool,
}

pub(super) fn booking_of(claim: ClaimId, scene: &Scene<'_>) -> Option<usize> {
    scene.agenda.find_open(|booking| booking.change == Change::Music(claim))
}

/// Books a claim's transition, as yet with no boundary.
pub(super) fn book(claim: ClaimId, target: Target, ticket: Option<Ticket>, scene: &mut Scene<'_>) -> Option<usize> {
    let appointment = Appointment::new(Grid::Now, scene.present.stamp);
    scene.book(Booking::new(ticket, Subject::Music(target), Change::Music(claim), appointment))
}

/// The outcome of a request for what is playing, which may be yet to enter.
pub(super) fn merged_with_playing(scene: &Scene<'_>) -> EventKind {
    let run = scene.course.run();
    let entry = scene
        .agenda
        .all()
        .iter()
        .rfind(|booking| matches!(booking.answer, Some(Answer::OnEntry(id, _)) if id == run.id));
    let landing = entry.filter(|_| !run.has_begun).and_then(|entry| entry.landing(scene.planner()));
    EventKind::Merged(Merge { into: entry.and_then(|entry| entry.ticket), landing })
}

impl Transition {
    pub fn note_go(&mut self, is_selected: bool) {
        self.is_unserved = false;
        self.say = if is_selected { self.say } else { Say::Chose };
    }

    pub fn note_push(&mut self) {
        self.say = self.say.max(Say::Interrupted);
    }

    pub fn note_failure(&mut self, is_selected: bool) {
        self.is_unserved |= is_selected;
    }

    pub fn is_unserved(&self) -> bool {
        self.is_unserved
    }

    /// Whether the game has asked for no music.
    pub fn is_untouched(&self) -> bool {
        self.say == Say::None
    }

    /// Whether the game has at most interrupted the score's own start.
    pub fn keeps_start(&self) -> bool {
        self.say != Say::Chose
    }

    pub fn next_due(&self) -> ClockFrame {
        self.look.unwrap_or(ClockFrame::NEVER)
    }

    /// Ends a claim's booking with an outcome, and with it the transition if that is the one pending.
    pub fn close(&mut self, claim: ClaimId, outcome: EventKind, scene: &mut Scene<'_>) {
        if self.intent.is_some_and(|intent| intent.claim == claim) {
            self.clear(scene);
        }
        booking_of(claim, scene).map(|index| scene.close(index, outcome));
    }

    /// What a claim wishes for comes to nothing. It goes back to its own music, or keeps what is playing.
    pub fn refuse(&mut self, id: ClaimId, outcome: EventKind, scene: &mut Scene<'_>) {
        let Some(&claim) = scene.course.memory.claims.get(id) else { return };
        let is_pending = self.intent.is_some_and(|intent| intent.claim == id);
        self.close(id, outcome, scene);
        let claims = &mut scene.course.edit().memory.claims;
        match claim.ask.filter(|_| claim.is_asking()) {
            Some(ask) => {
                self.note_failure(ask.is_selected && matches!(outcome, EventKind::Failed(_) | EventKind::Dropped(_)));
                claims.drop_ask(id);
            }
            None if is_pending => claims.edit(id, |claim| claim.standing = Standing::Playing),
            None => {}
        }
        self.follow_top(scene);
    }

    /// Withdraws what is pending, if anything is. The music that is playing goes on.
    pub fn cancel(&mut self, scene: &mut Scene<'_>) -> bool {
        let Some(Intent { claim, .. }) = self.intent else { return false };
        scene.course.edit().memory.claims.edit(claim, |claim| {
            if claim.is_asking() && matches!(claim.standing, Standing::Left(_)) {
                claim.standing = Standing::Playing;
            }
        });
        self.refuse(claim, EventKind::Cancelled(Reason::Withdrawn), scene);
        true
    }

    /// Makes the topmost claim the one that is playing or pending.
    pub fn follow_top(&mut self, scene: &mut Scene<'_>) {
        let top = *scene.course.memory.claims.top();
        if let Some(intent) = self.intent.filter(|intent| (intent.claim, Some(intent.wish)) != (top.id, top.wish())) {
            self.clear(scene);
            if let Some(index) = booking_of(intent.claim, scene).filter(|_| intent.claim != top.id) {
                scene.agenda.all()[index].tell(EventKind::Waiting(Reason::Outranked), &mut scene.out);
                if scene.agenda.all()[index].ticket.is_none() {
                    scene.agenda.take(index);
                }
            }
        }
        match top.wish().filter(|wish| !scene.course.is_playing(wish.go)) {
            Some(_) if self.intent.is_some() => {}
            Some(wish) => self.intend(top.id, wish, scene),
            None => self.adopt(top, scene),
        }
    }

    fn intend(&mut self, claim: ClaimId, wish: Wish, scene: &mut Scene<'_>) {
        let Some(index) = booking_of(claim, scene).or_else(|| book(claim, wish.go.target, None, scene)) else { return };
        let (stamp, booking) = (scene.present.stamp, scene.agenda.edit(index));
        (booking.subject, booking.appointment.stamp) = (Subject::Music(wish.go.target), stamp);
        *booking = booking.untold();
        self.intent = Some(Intent { claim, wish, stamp, stalled: None });
        self.plan_again(scene);
    }

    /// Lets the music that is playing count as the topmost claim's.
    fn adopt(&mut self, top: Claim, scene: &mut Scene<'_>) {
        let (playing, merged) = (*scene.course.playing(), merged_with_playing(scene));
        self.close(top.id, merged, scene);
        if top.wish().is_none() && top.id == playing.route.claim {
            return;
        }
        let course = scene.course.edit();
        let heard = course.memory.claims.get(playing.route.claim).map_or((playing.start, 0), |owner| owner.heard);
        course.memory.claims.edit(top.id, |claim| {
            claim.enter(playing.start, top.is_asking());
            claim.heard = if top.standing == Standing::Playing { top.heard } else { heard };
        });
        course.playing_mut().route.claim = top.id;
        top.wish().inspect(|wish| course.playing_mut().route.join_group_of(wish.go.target));
    }

    /// Keeps the plan true to the course, whatever has changed there.
    pub fn follow_course(&mut self, scene: &mut Scene<'_>) {
        self.follow_top(scene);
        if let Some(intent) = self.intent.filter(|intent| intent.stalled.is_none()) {
            let holds = scene.course.change().is_some_and(|plan| scene.planner().is_ahead(plan));
            let plan = if holds { scene.course.plan } else { intent.plan(None, scene.planner()) };
            if plan != scene.course.plan {
                self.take_plan(plan, scene);
            }
        }
        self.look = self.coming_return(scene.planner()).map(|(frame, _)| frame);
    }

    /// After a change of speed, keeps the transition in its musical position if it can be met there (STATE-3).
    pub fn keep_in_place(&mut self, scene: &mut Scene<'_>) {
        if let Some((intent, old)) = self.intent.zip(scene.course.change()) {
            self.set_plan(scene.planner().keep(&intent.wish, intent.stamp, old), scene);
        }
    }

    /// Plans from the first stamp again, as after a jump.
    pub fn plan_again(&mut self, scene: &mut Scene<'_>) {
        if let Some(intent) = self.intent {
            self.take_plan(intent.plan(None, scene.planner()), scene);
        }
    }

    /// A new score has taken over. What was asked for and is gone fails; the rest is planned again, if the
    /// new score would do it any differently.
    pub fn reload(&mut self, scene: &mut Scene<'_>) {
        let is_gone = |claim: &&Claim, scene: &Scene<'_>| {
            claim.is_asking() && claim.ask.is_some_and(|ask| scene.course.arrangement.lacks(ask.wish.go.target))
        };
        while let Some(id) =
            scene.course.memory.claims.all().iter().find(|claim| is_gone(claim, scene)).map(|claim| claim.id)
        {
            self.refuse(id, EventKind::Failed(Reason::Unknown), scene);
        }
        if let Some((intent, wish)) = self.intent.as_mut().zip(scene.course.memory.claims.top().wish()) {
            intent.wish = wish;
            let holds = match (intent.stalled, scene.course.change()) {
                (Some(stalled), _) => !scene.course.arrangement.lacks(stalled.entering.route.target()),
                (None, plan) => plan.is_some_and(|plan| scene.planner().keep(&wish, intent.stamp, plan) == Some(*plan)),
            };
            if !holds {
                self.plan_again(scene);
            }
        }
    }

    /// A request is spent when its target starts, by whatever route (ASK-4). Gives it, if this is the pass.
    pub fn spend(&mut self, before: &Pass, pass: &Pass, scene: &mut Scene<'_>) -> Option<(ClaimId, Wish)> {
        let Intent { claim, wish, .. } = self.intent?;
        scene.planner().arrives(&wish, claim, before, pass).then(|| {
            let is_as_planned = scene.course.plan.is_some_and(|plan| plan.boundary.time.is_at(pass.start));
            if !is_as_planned {
                self.clear(scene);
            }
            (self.intent, scene.course.edit().plan) = (None, None);
            (claim, wish)
        })
    }

    fn clear(&mut self, scene: &mut Scene<'_>) {
        self.set_plan(None, scene);
        self.intent = None;
    }

    fn set_plan(&mut self, plan: Option<Plan>, scene: &mut Scene<'_>) {
        if scene.course.plan != plan {
            scene.course.edit().plan = plan;
        }
        if let Some(index) = self.booking(scene) {
            let booking = scene.agenda.edit(index);
            *booking = booking.on(plan.map(|plan| plan.boundary));
        }
    }

    fn booking(&self, scene: &Scene<'_>) -> Option<usize> {
        booking_of(self.intent?.claim, scene)
    }

    fn take_plan(&mut self, plan: Option<Plan>, scene: &mut Scene<'_>) {
        self.stall(None);
        self.set_plan(plan, scene);
        match plan.map(|plan| entry_readiness(&plan, scene)) {
            Some(Readiness::Failed) => self.give_up(EventKind::Failed(Reason::LoadFailed), scene),
            Some(Readiness::Ready | Readiness::Late) | None => {
                self.booking(scene).into_iter().for_each(|index| scene.report(index))
            }
        }
    }

    fn stall(&mut self, plan: Option<Plan>) {
        self.intent.iter_mut().for_each(|intent| intent.stalled = plan);
    }

    fn give_up(&mut self, outcome: EventKind, scene: &mut Scene<'_>) {
        self.intent.into_iter().for_each(|intent| self.refuse(intent.claim, outcome, scene));
    }

    /// Commits the plan if its audio is there (ASK-6).
    pub fn commit(&mut self, scene: &mut Scene<'_>) {
        let Some(plan) = scene.course.plan.filter(|plan| self.is_ready(plan, scene)) else { return };
        let booking = self.booking(scene);
        (self.intent, scene.course.edit().plan) = (None, None);
        turn::change_over(&plan, booking, scene);
    }

    /// Whether a plan can go ahead. If not, it is put off or given up, as its rule says.
    fn is_ready(&mut self, plan: &Plan, scene: &mut Scene<'_>) -> bool {
        let layout = plan.leaving.layout(&scene.course.arrangement);
        let has_next_boundary = layout.is_some_and(|layout| !layout.is_continuous(plan.boundary.grid));
        match (entry_readiness(plan, scene), plan.rule.late) {
            (Readiness::Ready, _) => return true,
            (Readiness::Failed, _) => self.give_up(EventKind::Failed(Reason::LoadFailed), scene),
            (Readiness::Late, Late::Keep) => self.give_up(EventKind::Dropped(Reason::NotReady), scene),
            (Readiness::Late, late) => {
                let defers = late == Late::Defer && has_next_boundary;
                let later = self
                    .intent
                    .filter(|_| defers)
                    .and_then(|intent| intent.plan(Some(&plan.boundary), scene.planner()));
                self.stall((!defers).then_some(*plan));
                self.set_plan(later, scene);
                if let Some(index) = self.booking(scene) {
                    let booking = scene.agenda.edit(index);
                    let landing = booking.note_landing(Planner::new(scene.course, *scene.present));
                    booking.tell(EventKind::Deferred(landing), &mut scene.out);
                }
            }
        }
        false
    }

    /// The pass that a `next = "return"` is about to start for a claim's request, unless its audio is known to be there;
    /// and the last frame on which other music could take its place without a click.
    fn coming_return(&self, planner: Planner<'_>) -> Option<(ClockFrame, Pass)> {
        let (arrangement, course) = (planner.arrangement, planner.course);
        let next = course.sounding(course.run()).nth(1).filter(|next| next.arrival == Arrival::Return)?;
        let (claim, _) = course.memory.claims.under(course.playing().route.claim)?;
        let last = next.first_frame(arrangement).min(next.start.nearest() - arrangement.ramp);
        (claim.is_asking_on_return() && self.cleared != Some(next.start)).then_some((last, next))
    }

    /// Looks at the audio of such a pass, if it is time to. Gives whether it did.
    pub fn look_ahead(&mut self, scene: &mut Scene<'_>) -> bool {
        let due = self.look.take_if(|frame| *frame <= scene.present.clock);
        let Some((_, pass)) = due.and_then(|_| self.coming_return(scene.planner())) else { return false };
        match readiness(Planner::new(scene.course, *scene.present).first_reads(pass), scene.supply) {
            Readiness::Ready => self.cleared = Some(pass.start),
            Readiness::Failed => self.refuse(pass.route.claim, EventKind::Failed(Reason::LoadFailed), scene),
            Readiness::Late => scene.course.edit().memory.claims.edit(pass.route.claim, |claim| {
                claim.ask.iter_mut().for_each(|ask| ask.is_late = true);
            }),
        }
        true
    }

    /// Some audio has arrived or failed.
    pub fn take_news(&mut self, scene: &mut Scene<'_>) {
        let Some(intent) = self.intent else { return };
        let plan = match intent.stalled {
            None => scene.course.plan,
            Some(old) if old.rule.late == Late::Join => scene.planner().join_late(&old),
            Some(_) => intent.plan(None, scene.planner()),
        };
        let Some(plan) = plan else { return self.plan_again(scene) };
        match (entry_readiness(&plan, scene), intent.stalled) {
            (Readiness::Failed, _) => self.give_up(EventKind::Failed(Reason::LoadFailed), scene),
            (Readiness::Ready, Some(_)) => self.take_plan(Some(plan), scene),
            (Readiness::Late, Some(_)) => self.stall(Some(plan)),
            (Readiness::Ready | Readiness::Late, None) => {}
        }
    }

    /// What is pending will be read, and so may what the claim underneath wishes for.
    pub fn list_needs(&self, planner: Planner<'_>, each: &mut dyn FnMut(Need)) {
        let plan = planner.course.plan.or(self.intent.and_then(|intent| intent.stalled));
        plan.iter().flat_map(|plan| planner.entry_reads(plan)).for_each(|read| each(read.need));
        if let [.., under, _] = planner.course.memory.claims.all() {
            under.wish().iter().flat_map(|wish| planner.wish_reads(wish)).for_each(|read| each(read.need));
        }
    }
}

impl Intent {
    fn plan(&self, missed: Option<&Boundary>, planner: Planner<'_>) -> Option<Plan> {
        planner.plan(&self.wish, self.claim, self.stamp, missed)
    }
}

/// Whether what enters is buffered and, if that is a bridge, whether what it leads to is.
fn entry_readiness(plan: &Plan, scene: &mut Scene<'_>) -> Readiness {
    readiness(Planner::new(scene.course, *scene.present).entry_reads(plan), scene.supply)
}

#[cfg(test)]
mod tests;
