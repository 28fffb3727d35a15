//! How the sequencer tells the game things.

use std::collections::VecDeque;

use super::Sequencer;
use crate::model::event::{Event, EventKind, Landing, Subject};
use crate::model::request::Ticket;
use crate::plan::Boundary;
use crate::supply::Supply;
use crate::time::{Exact, Frame};

const MOST_ANNOUNCEMENTS: usize = 1024;

/// The world outside a clock: where its audio comes from and where its events go.
pub(crate) struct Io<'a> {
    pub supply: &'a mut Supply,
    pub tell: &'a mut dyn FnMut(Event),
}

/// The landing that the game was last told for something pending.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Booking(Option<Landing>);

impl From<Landing> for Booking {
    fn from(told: Landing) -> Booking {
        Booking(Some(told))
    }
}

impl Booking {
    /// The event that brings the game up to date, if it needs one.
    pub fn update(&mut self, landing: Landing) -> Option<EventKind> {
        match self.0.replace(landing) {
            None => Some(EventKind::Scheduled(landing)),
            Some(told) => (told.frame != landing.frame).then_some(EventKind::Rescheduled(landing)),
        }
    }
}

/// A request that can no longer be withdrawn, but whose frame a pause or a change of speed can still move.
#[derive(Clone, Copy)]
pub(super) struct Committed {
    pub ticket: Ticket,
    subject: Subject,
    time: Exact,
    /// When it is first heard.
    audible: Exact,
    booking: Booking,
}

/// Events that wait, in order, for their clock time to reach the output. Only then is their frame certain, since a
/// pause may come first.
pub(super) struct Announcements(VecDeque<(Exact, Event)>);

impl Announcements {
    pub fn new() -> Announcements {
        Announcements(VecDeque::with_capacity(MOST_ANNOUNCEMENTS))
    }

    /// Gives whether there was room.
    pub fn try_add(&mut self, time: Exact, event: Event) -> bool {
        let has_room = self.0.len() < MOST_ANNOUNCEMENTS;
        if has_room {
            self.0.insert(self.0.partition_point(|(other, _)| *other < time + Exact::INSTANT), (time, event));
        }
        has_room
    }

    pub fn first_frame(&self) -> Frame {
        self.0.front().map_or(Frame::NEVER, |first| first.0.nearest())
    }
}

impl Sequencer {
    /// Tells the game of something that happens on the present stamp.
    pub(super) fn tell(&self, io: &mut Io<'_>, kind: EventKind, subject: Subject, ticket: Option<Ticket>) {
        (io.tell)(Event { frame: self.stamp.output, kind, subject, ticket });
    }

    pub(super) fn note_committed(&mut self, ticket: Option<Ticket>, subject: Subject, on: &Boundary, booking: Booking) {
        self.forget_what_has_landed();
        if let Some(ticket) = ticket {
            let audible = on.time - Exact::frames(on.lead_in.audible);
            let _has_room = self.committed.try_push(Committed { ticket, subject, time: on.time, audible, booking });
        }
    }

    fn forget_what_has_landed(&mut self) {
        let (transport, now) = (&self.course.transport, self.stamp.output);
        self.committed.retain(|known| transport.output_at(known.time, now) > now);
    }

    pub(super) fn report_committed(&mut self, io: &mut Io<'_>) {
        self.forget_what_has_landed();
        for place in 0..self.committed.len() {
            let Committed { ticket, subject, time, audible, booking: Booking(Some(told)) } = self.committed[place]
            else {
                continue;
            };
            let frame = self.planner().output_at(time);
            let lead_in = frame - self.planner().output_at(audible);
            let landing = Landing { frame, lead_in, wait: told.wait + (frame - told.frame), ..told };
            if let Some(kind) = self.committed[place].booking.update(landing) {
                self.tell(io, kind, subject, Some(ticket));
            }
        }
    }

    /// Tells the game of something when its clock time is rendered.
    pub(super) fn announce(
        &mut self,
        time: Exact,
        kind: EventKind,
        subject: Subject,
        ticket: Option<Ticket>,
        io: &mut Io<'_>,
    ) {
        while !self.announcements.try_add(time, Event { frame: Frame::NEVER, kind, subject, ticket }) {
            self.release_first(io);
        }
    }

    /// Sends the announcements from before a played frame.
    pub fn release_announcements(&mut self, before: Frame, io: &mut Io<'_>) {
        while let Some(&(time, _)) = self.announcements.0.front()
            && self.course.transport.speed.frame_of(time) < before
        {
            self.release_first(io);
        }
    }

    fn release_first(&mut self, io: &mut Io<'_>) {
        if let Some((time, event)) = self.announcements.0.pop_front() {
            (io.tell)(Event { frame: self.planner().output_at(time), ..event });
        }
    }
}
