//! One change on the agenda: what it is, where it lands, and what the game has been told of it.

use super::Outbox;
use crate::mix::RunId;
use crate::model::event::{EventKind, Landing, Merge, Reason, Subject};
use crate::model::operation::{Action, Pace};
use crate::model::request::{Clock, Ticket};
use crate::model::score::StingerId;
use crate::plan::{Appointment, Boundary, ClaimId, Planner};
use crate::time::{ClockFrame, ClockTime, Duration, Frame, Grid, OutputTime};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    /// The transition that a claim wishes for.
    Music(ClaimId),
    /// A cut that is committed as soon as it is booked.
    Jump,
    Speed(Pace, Duration),
    Stinger(StingerId),
    Reload,
    /// Something that is done on the output's clock, whichever clock says when.
    Direct(Action),
}

impl Change {
    /// Whether its appointment is all that places it. A transition has rules, and a speed changes its own `lead`.
    pub(super) fn follows_the_grid(self) -> bool {
        matches!(self, Change::Stinger(_) | Change::Reload | Change::Direct(_))
    }
}

/// Where a change lands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box")]
pub(crate) enum Place {
    On(Clock, Boundary),
    Output(OutputTime),
}

/// How a committed change gets its outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    /// This one, when the output reaches its boundary.
    OnBoundary(Result<(), Reason>),
    /// `entered`, from the first pass of this run from this time on that is not a bridge.
    OnEntry(RunId, ClockTime),
    /// It has been announced.
    Given,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Booking {
    /// What the score does by itself has none.
    pub ticket: Option<Ticket>,
    pub subject: Subject,
    pub change: Change,
    pub appointment: Appointment,
    /// `None` while it is outranked, waits for audio, or lies beyond the planner's horizon.
    pub place: Option<Place>,
    /// `None` until it is committed.
    pub answer: Option<Answer>,
    /// The frame that the game was last told, and the clock time that it stood for.
    told: Option<(Frame, Option<ClockTime>)>,
    /// Whether it has been told since then that its clock is stopped.
    is_waiting: bool,
}

impl Booking {
    pub fn new(ticket: Option<Ticket>, subject: Subject, change: Change, appointment: Appointment) -> Booking {
        Booking { ticket, subject, change, appointment, place: None, answer: None, told: None, is_waiting: false }
    }

    /// The same on a boundary of the score's clock.
    pub fn on(self, boundary: Option<Boundary>) -> Booking {
        Booking { place: boundary.map(|boundary| Place::On(Clock::Score, boundary)), ..self }
    }

    /// The same as one of which the game has been told nothing.
    pub fn untold(self) -> Booking {
        Booking { told: None, is_waiting: false, ..self }
    }

    /// Has its next report tell the game, even of the same frame.
    pub fn retell(&mut self) {
        self.told = self.told.map(|_| (Frame::NEVER, None));
    }

    /// Tells the game that it has no frame while its clock is stopped, unless that was the last word.
    pub fn wait(&mut self, out: &mut Outbox<'_>) {
        if !std::mem::replace(&mut self.is_waiting, true) {
            self.tell(EventKind::Waiting(Reason::ClockStopped), out);
        }
    }

    pub fn is_open(&self) -> bool {
        self.answer.is_none()
    }

    pub fn boundary(&self) -> Option<&Boundary> {
        if let Some(Place::On(_, boundary)) = &self.place { Some(boundary) } else { None }
    }

    pub fn tell(&self, kind: EventKind, out: &mut Outbox<'_>) {
        // A speed that follows a parameter changes all the time, and no one is waiting to hear of it.
        if self.ticket.is_some() || !matches!(self.change, Change::Speed(..)) {
            out.tell(kind, self.subject, self.ticket);
        }
    }

    /// The outcome of a later request for the same thing.
    pub fn merge(&self, planner: Planner<'_>) -> EventKind {
        EventKind::Merged(Merge { into: self.ticket, landing: self.landing(planner) })
    }

    /// When it lands, unless its clock is held before then.
    pub fn output_time(&self, planner: Planner<'_>) -> Option<OutputTime> {
        match self.place.as_ref()? {
            Place::Output(time) => Some(*time),
            Place::On(Clock::Named(id), boundary) => planner.course.clocks[*id].output_at(boundary.time),
            Place::On(Clock::Score, boundary) => {
                (!planner.transport.is_held(boundary.time)).then(|| planner.output_at(boundary.time).into())
            }
        }
    }

    /// In a pause, a change to the score has the landing that a resume now would give. A direct one has none.
    pub fn landing(&self, planner: Planner<'_>) -> Option<Landing> {
        let stamp = self.appointment.stamp;
        let frame = || self.output_time(planner).map(OutputTime::nearest);
        match self.place.as_ref()? {
            Place::On(Clock::Score, boundary) if !matches!(self.change, Change::Direct(_)) || frame().is_some() => {
                Some(planner.landing(boundary, stamp))
            }
            Place::On(Clock::Score, _) => None,
            Place::On(Clock::Named(_), boundary) => frame().map(|frame| boundary.landing(stamp, |_| frame)),
            Place::Output(time) => Some(Boundary::at(ClockTime::ZERO, Grid::Now).landing(stamp, |_| time.nearest())),
        }
    }

    /// Notes its landing as told, and gives it.
    pub fn note_landing(&mut self, planner: Planner<'_>) -> Option<Landing> {
        let landing = self.landing(planner)?;
        self.is_waiting = false;
        self.told = Some((landing.frame, self.boundary().map(|boundary| boundary.time)));
        Some(landing)
    }

    /// Tells the game its frame, if that is news.
    pub fn report(&mut self, planner: Planner<'_>, out: &mut Outbox<'_>) {
        let is_of_interest = self.ticket.is_some() || self.is_open() && matches!(self.change, Change::Music(_));
        let frame = self.output_time(planner).map(OutputTime::nearest);
        let is_news = match (self.told, frame) {
            (None, _) => self.is_open(),
            (Some((told, _)), Some(frame)) => told != frame && (self.is_open() || frame > planner.output),
            // While its clock is held, its frame moves all the time. Only another boundary is news.
            (Some((_, time)), None) => time != self.boundary().map(|boundary| boundary.time),
        };
        let kind = if self.told.is_none() { EventKind::Scheduled } else { EventKind::Rescheduled };
        if is_of_interest
            && is_news
            && let Some(landing) = self.note_landing(planner)
        {
            self.tell(kind(landing), out);
        }
    }

    /// The frame of the score's clock on which it is to be committed, if that is its clock.
    pub(super) fn score_commit(&self) -> Option<ClockFrame> {
        let is_due_to_be = self.is_open() && !matches!(self.change, Change::Direct(_));
        self.boundary().filter(|boundary| is_due_to_be && !boundary.why.is_written).map(Boundary::commit)
    }

    /// The output frame on which it is to be committed, if that is its clock; or on which it lands.
    pub fn output_due(&self, planner: Planner<'_>) -> Frame {
        let early = match (self.answer, self.change) {
            (None, Change::Direct(_)) => self.appointment.lead_in.commit,
            (Some(Answer::OnBoundary(_) | Answer::Given), _) => 0,
            (None | Some(Answer::OnEntry(..)), _) => return Frame::NEVER,
        };
        self.output_time(planner).map_or(Frame::NEVER, |time| time.nearest() - early)
    }
}
