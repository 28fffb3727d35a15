//! Changes of the score's speed (STATE-2).
//!
//! A pending change is written into the transport at once, so that every frame reported from then on allows for it.

use super::{Booking, Io, Sequencer};
use crate::model::event::{EventKind, Merge, Reason, Subject};
use crate::model::request::{Clock, Ticket};
use crate::plan::{Appointment, Boundary, LeadIn};
use crate::time::{Duration, Exact, Frame, Grid, Ratio, SpeedMap, Tempo};

const SCORE_CLOCK: Subject = Subject::Clock(Clock::Score);

/// A speed as it was asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    Tempo(Tempo),
    Speed(Ratio),
}

impl From<Tempo> for Pace {
    fn from(tempo: Tempo) -> Pace {
        Pace::Tempo(tempo)
    }
}

impl From<Ratio> for Pace {
    fn from(speed: Ratio) -> Pace {
        Pace::Speed(speed)
    }
}

#[derive(Clone, Copy)]
struct Change {
    ticket: Ticket,
    pace: Pace,
    over: Duration,
    appointment: Appointment,
    boundary: Boundary,
    booking: Booking,
}

#[derive(Default)]
pub(super) struct Speed {
    /// Whether the score's audio goes through the speed stage. It does from the first change on.
    pub is_engaged: bool,
    /// The map without the pending change.
    committed: SpeedMap,
    pending: Option<Change>,
}

impl Speed {
    pub fn next_due(&self) -> Frame {
        self.pending.map_or(Frame::NEVER, |change| change.boundary.commit())
    }
}

impl Sequencer {
    pub fn is_at_another_speed(&self) -> bool {
        self.speed.is_engaged
    }

    pub(super) fn book_speed(&mut self, pace: Pace, grid: Grid, over: Duration, ticket: Ticket, io: &mut Io<'_>) {
        if let Some(old) =
            self.speed.pending.filter(|old| (old.pace, old.over, old.appointment.grid) == (pace, over, grid))
        {
            let landing = Some(self.planner().landing(&old.boundary, old.appointment.stamp));
            return self.tell(
                io,
                EventKind::Merged(Merge { into: Some(old.ticket), landing }),
                SCORE_CLOCK,
                Some(ticket),
            );
        }
        let appointment =
            Appointment { lead_in: LeadIn::new(0, self.arrangement.ramp), ..Appointment::new(grid, self.stamp) };
        self.course.transport.speed.clone_from(&self.speed.committed);
        let placed = self.planner().place(&appointment).ok_or(Reason::NoRoom);
        match placed.and_then(|boundary| self.speed_of(pace, boundary.time).map(|_| boundary)) {
            Ok(boundary) => {
                let change = Change { ticket, pace, over, appointment, boundary, booking: Booking::default() };
                if let Some(old) = self.speed.pending.replace(change) {
                    self.tell(io, EventKind::Replaced(Some(ticket)), SCORE_CLOCK, Some(old.ticket));
                }
            }
            Err(reason) => self.tell(io, EventKind::Failed(reason), SCORE_CLOCK, Some(ticket)),
        }
        self.write_speed(io);
        self.moved();
    }

    /// The speed that a pace means on a boundary: the new tempo over the one written just after it.
    fn speed_of(&self, pace: Pace, time: Exact) -> Result<Ratio, Reason> {
        let speed = match pace {
            Pace::Speed(speed) => speed,
            Pace::Tempo(tempo) => {
                let pass = self.planner().pass_at(time).ok_or(Reason::NothingPlaying)?;
                let layout =
                    pass.layout(&self.arrangement).filter(|layout| layout.has_grid).ok_or(Reason::NothingPlaying)?;
                tempo.ratio().times(layout.timeline.tempo_at(time - pass.origin).ratio().inverse())
            }
        };
        (Ratio::new(1, 2)..=Ratio::whole(2)).contains(&speed).then_some(speed).ok_or(Reason::OutOfRange)
    }

    /// Makes the transport's map the committed one with the pending change, and reports what that moves.
    fn write_speed(&mut self, io: &mut Io<'_>) {
        self.course.transport.speed.clone_from(&self.speed.committed);
        if let Some(Change { pace, over, boundary: Boundary { time, .. }, ticket, .. }) = self.speed.pending {
            match self.speed_of(pace, time) {
                Ok(speed) => {
                    let pass = self.planner().pass_at(time).unwrap_or(self.course.playing);
                    let length = self.ramp_length(over, &pass, time, speed);
                    self.speed.is_engaged |= speed != Ratio::ONE;
                    self.course.transport.speed.change(time, speed, length);
                }
                Err(reason) => {
                    self.speed.pending = None;
                    self.tell(io, EventKind::Failed(reason), SCORE_CLOCK, Some(ticket));
                }
            }
        }
        self.keep_pending_in_place();
        self.report_frames(io);
    }

    /// The clock length of a ramp of speed. One in seconds is measured at the mean of the two speeds.
    fn ramp_length(&self, over: Duration, pass: &crate::plan::Pass, time: Exact, to: Ratio) -> Exact {
        let mean = self.course.transport.speed.speed_at(time).towards(to, 1, 2);
        over.absolute(self.arrangement.rate)
            .map_or_else(|| self.planner().measure(over, pass, time), |length| length.scaled(mean))
    }

    pub(super) fn place_speed(&mut self, io: &mut Io<'_>) {
        if let Some(change) = self.speed.pending {
            self.course.transport.speed.clone_from(&self.speed.committed);
            let boundary = self.planner().place_again(&change.appointment, change.boundary);
            self.speed.pending = Some(Change { boundary, ..change });
            self.write_speed(io);
        }
    }

    pub(super) fn report_speed(&mut self, io: &mut Io<'_>) {
        let Some(mut change) = self.speed.pending else { return };
        if let Some(kind) = change.booking.update(self.planner().landing(&change.boundary, change.appointment.stamp)) {
            self.tell(io, kind, SCORE_CLOCK, Some(change.ticket));
        }
        self.speed.pending = Some(change);
    }

    pub(super) fn withdraw_speed(&mut self, ticket: Ticket, io: &mut Io<'_>) -> bool {
        let was_pending = self.speed.pending.take_if(|change| change.ticket == ticket).is_some();
        if was_pending {
            self.tell(io, EventKind::Cancelled(Reason::Withdrawn), SCORE_CLOCK, Some(ticket));
            self.write_speed(io);
            self.moved();
        }
        was_pending
    }

    pub(super) fn commit_speed(&mut self, io: &mut Io<'_>) {
        if let Some(change) = self.speed.pending.take_if(|change| change.boundary.commit() <= self.now) {
            self.speed.committed.clone_from(&self.course.transport.speed);
            self.note_committed(Some(change.ticket), SCORE_CLOCK, &change.boundary, change.booking);
            self.announce(change.boundary.time, EventKind::Applied, SCORE_CLOCK, Some(change.ticket), io);
        }
    }
}
