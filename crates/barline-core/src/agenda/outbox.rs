//! Where events go. Each is told when the output reaches its frame, so all are in order, at any block size (EVENT-1).

use std::collections::VecDeque;

use crate::model::event::{Event, EventKind, Subject};
use crate::model::request::Ticket;
use crate::time::{ClockTime, Frame, Transport};

/// Events of the score's clock that wait, in order, for the output. Only then is their frame certain, since a pause may
/// come first.
pub(crate) struct Announcements(VecDeque<(ClockTime, Event)>);

impl Announcements {
    pub fn new(capacity: usize) -> Announcements {
        Announcements(VecDeque::with_capacity(capacity))
    }
}

pub(crate) struct Outbox<'a> {
    /// The first output frame not yet rendered.
    pub now: Frame,
    pub waiting: &'a mut Announcements,
    pub send: &'a mut dyn FnMut(Event),
}

impl Outbox<'_> {
    /// Tells the game of something that happens now.
    pub fn tell(&mut self, kind: EventKind, subject: Subject, ticket: Option<Ticket>) {
        (self.send)(Event { frame: self.now, kind, subject, ticket });
    }

    /// Tells the game of something when a time on the score's clock is rendered. With no room, the first is told early.
    pub fn announce(&mut self, time: ClockTime, kind: EventKind, subject: Subject, ticket: Option<Ticket>) {
        if self.waiting.0.len() == self.waiting.0.capacity() {
            self.send_first();
        }
        let place = self.waiting.0.partition_point(|(other, _)| !time.is_before(*other));
        self.waiting.0.insert(place, (time, Event { frame: Frame::NEVER, kind, subject, ticket }));
    }

    /// Tells what the output has reached, and gives the frame of what is next.
    pub fn release(&mut self, transport: &Transport) -> Frame {
        while let Some(&(time, _)) = self.waiting.0.front().filter(|first| !transport.is_held(first.0)) {
            let frame = transport.output_at(time, self.now);
            if frame > self.now {
                return frame;
            }
            self.send_first();
        }
        Frame::NEVER
    }

    fn send_first(&mut self) {
        if let Some((_, event)) = self.waiting.0.pop_front() {
            (self.send)(Event { frame: self.now, ..event });
        }
    }
}
