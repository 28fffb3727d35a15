//! Stamps requests and hands each to the part that carries it out.

use std::sync::Arc;

use super::{Engine, Renderer};
use crate::model::event::{Event, EventKind, Reason, Subject};
use crate::model::request::{Request, Ticket};
use crate::scheduler::Scheduler;
use crate::sequencer::Io;
use crate::time::Frame;

impl Renderer {
    /// Takes a request. It is stamped with `stamp`, or with [`Renderer::now`] if that is later (ASK-1).
    pub fn ask(&mut self, stamp: Frame, ticket: Ticket, request: Request, tell: &mut dyn FnMut(Event)) {
        let engine = &mut self.engine;
        if stamp <= engine.now {
            engine.arrive(tell);
            engine.apply(ticket, request, tell);
        } else if !engine.queue.push(stamp, ticket, request) {
            tell(engine.answer(EventKind::Dropped(Reason::NoRoom), request.subject(), ticket));
        }
    }
}

impl Engine {
    /// Does what comes before the present frame: audio that has arrived, then requests that were waiting for it.
    pub(super) fn arrive(&mut self, tell: &mut dyn FnMut(Event)) {
        if self.supplied.0 != self.now {
            self.supplied = (self.now, self.supply.update(self.now));
            self.sequencer.stand_at(self.now);
            self.scheduler.stand_at(self.now);
        }
        if !Arc::ptr_eq(&self.arrangement, &self.sequencer.arrangement) {
            self.arrangement = Arc::clone(&self.sequencer.arrangement);
            self.scheduler.take_score(&mut self.sequencer, self.arrangement.smoothing());
        }
        self.take_news(tell);
        while let Some((ticket, request)) = self.queue.pop_due(self.now) {
            self.apply(ticket, request, tell);
        }
    }

    fn take_news(&mut self, tell: &mut dyn FnMut(Event)) {
        if self.supply.take_news() {
            self.sequencer.take_news(&mut Io { supply: &mut self.supply, tell });
            self.scheduler.take_news();
        }
    }

    fn answer(&self, kind: EventKind, subject: Subject, ticket: Ticket) -> Event {
        Event { frame: self.now, kind, subject, ticket: Some(ticket) }
    }

    fn apply(&mut self, ticket: Ticket, request: Request, tell: &mut dyn FnMut(Event)) {
        if let Err(reason) = request.check(&self.arrangement.score) {
            return tell(self.answer(EventKind::Failed(reason), Subject::None, ticket));
        }
        tell(self.answer(EventKind::Asked(request), request.subject(), ticket));
        let io = &mut Io { supply: &mut self.supply, tell };
        let done = match (request, Scheduler::when_of(&request)) {
            (_, Some(when)) => return self.scheduler.book(ticket, request, when, &mut self.sequencer, io),
            (Request::Move(moved, when), _) => self.scheduler.reschedule(moved, when, &self.sequencer, io),
            (Request::Withdraw(other), _) => self.withdraw(other, tell),
            _ => {
                self.sequencer.apply(ticket, request, io);
                return self.take_news(tell);
            }
        };
        tell(self.answer(done.map_or_else(EventKind::Dropped, |()| EventKind::Applied), Subject::None, ticket));
    }

    fn withdraw(&mut self, ticket: Ticket, tell: &mut dyn FnMut(Event)) -> Result<(), Reason> {
        if let Some(request) = self.queue.remove(ticket) {
            tell(self.answer(EventKind::Cancelled(Reason::Withdrawn), request.subject(), ticket));
            return Ok(());
        }
        let io = &mut Io { supply: &mut self.supply, tell };
        let was_found = self.sequencer.withdraw(ticket, io) || self.scheduler.withdraw(ticket, io);
        if was_found { Ok(()) } else { Err(Reason::TooLate) }
    }
}
