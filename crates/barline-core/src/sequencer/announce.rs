//! How the sequencer tells the game things.

use std::collections::VecDeque;

use super::Sequencer;
use crate::event::{Event, EventKind, Landing, Subject};
use crate::request::Ticket;
use crate::supply::Supply;
use crate::time::{Exact, Frame};

const MOST_ANNOUNCEMENTS: usize = 1024;

/// The world outside a clock: where its audio comes from and where its events go.
pub(crate) struct Io<'a> {
    pub supply: &'a mut Supply,
    pub tell: &'a mut dyn FnMut(Event),
}

/// The frame that the game was last told for something pending.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Booking(Option<Frame>);

impl Booking {
    /// The event that brings the game up to date, if it needs one.
    pub fn update(&mut self, landing: Landing) -> Option<EventKind> {
        match self.0.replace(landing.frame) {
            None => Some(EventKind::Scheduled(landing)),
            Some(told) => (told != landing.frame).then_some(EventKind::Rescheduled(landing)),
        }
    }
}

/// Events that wait, in order, for their clock time to reach the output. Only then is their frame certain, since a
/// pause may come first.
pub(super) struct Announcements(VecDeque<(Exact, Event)>);

impl Announcements {
    pub fn new() -> Announcements {
        Announcements(VecDeque::with_capacity(MOST_ANNOUNCEMENTS))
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

    /// Tells the game of something when its clock time is rendered.
    pub(super) fn announce(
        &mut self,
        time: Exact,
        kind: EventKind,
        subject: Subject,
        ticket: Option<Ticket>,
        io: &mut Io<'_>,
    ) {
        if self.announcements.0.len() == MOST_ANNOUNCEMENTS {
            self.release_first(io);
        }
        let waiting = &mut self.announcements.0;
        let place = waiting.partition_point(|(other, _)| *other < time + Exact::INSTANT);
        waiting.insert(place, (time, Event { frame: Frame::NEVER, kind, subject, ticket }));
    }

    /// Sends the announcements from before a played frame.
    pub fn release_announcements(&mut self, before: Frame, io: &mut Io<'_>) {
        while let Some(&(time, _)) = self.announcements.0.front()
            && self.course.transport.speed.played_at(time).nearest() < before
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
