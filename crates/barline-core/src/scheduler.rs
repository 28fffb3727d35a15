//! Scheduling without a score: clips, named clocks and gains, each at a frame or on a clock's grid.
//!
//! Everything here is in output frames. A clip that has started follows no pause and no speed.

mod actions;
mod desk;
mod named_clock;

use std::ops::Range;

use arrayvec::ArrayVec;

pub(crate) use desk::Desk;
pub(crate) use named_clock::NamedClock;

use crate::arrangement::{Arrangement, Capacity};
use crate::mix::{Kernel, Mixer, Owner, Ramp, Voice};
use crate::model::event::{Event, EventKind, Mark, Reason, Subject};
use crate::model::request::{Clock, Request, Ticket, When};
use crate::model::score::{ClockId, Id, Table};
use crate::plan::{Appointment, Boundary, LeadIn};
use crate::sequencer::{Booking, Io, Sequencer};
use crate::supply::Need;
use crate::time::{CountFrom, Exact, Frame, Grid};

const MOST_BOOKED: usize = 1024;

/// A request that waits for its time.
#[derive(Clone, Copy)]
struct Booked {
    ticket: Ticket,
    request: Request,
    /// Whose time `boundary` is in; `None` is the output's.
    clock: Option<Clock>,
    appointment: Appointment,
    boundary: Boundary,
    booking: Booking,
    /// Whether its ticket has had its outcome: it is a repeat of a clip, or its ramp has started.
    is_answered: bool,
    is_done: bool,
    /// For a repeat that starts while its clip is being stopped, the ramp of that stop.
    stop: Option<Ramp>,
}

pub(crate) struct Scheduler {
    pub clocks: Table<ClockId, NamedClock>,
    pub desk: Desk,
    pub version: u64,
    mixer: Mixer,
    booked: Vec<Booked>,
    /// Subscriptions to named clocks, each with the clock time of its next tick.
    ticks: ArrayVec<(ClockId, Grid, Exact), 32>,
    now: Frame,
    due: Frame,
    /// The sequencer's version when things on its clock were last placed.
    followed: u64,
}

impl Scheduler {
    pub fn new(sequencer: &mut Sequencer, capacity: &Capacity, kernel: Kernel) -> Scheduler {
        let mut scheduler = Scheduler {
            clocks: Table::with_capacity(capacity.clocks),
            desk: Desk::default(),
            version: 0,
            mixer: Mixer::new(capacity.voices, sequencer.arrangement.ramp, kernel),
            booked: Vec::with_capacity(MOST_BOOKED),
            ticks: ArrayVec::new(),
            now: Frame(0),
            due: Frame::NEVER,
            followed: 0,
        };
        scheduler.take_score(sequencer, 0);
        scheduler
    }

    /// Takes the clocks and gains of a score that is new or reloaded.
    pub fn take_score(&mut self, sequencer: &mut Sequencer, smoothing: i64) {
        for clock in sequencer.arrangement.score.clocks.values().skip(self.clocks.len()) {
            self.clocks.push(NamedClock::new(clock, self.now));
        }
        self.desk.take_score(&sequencer.arrangement.score, self.now, smoothing);
        self.apply_desk(sequencer, smoothing);
        self.version += 1;
    }

    /// Whether a request is one of the scheduler's, and when it is for.
    pub fn when_of(request: &Request) -> Option<When> {
        match *request {
            Request::Tempo(clock @ Clock::Named(_), _, grid, _) => Some(When::on(clock, grid)),
            Request::Gain(_, _, when, _)
            | Request::Play(_, when, _)
            | Request::StopClip(_, when)
            | Request::StopVoice(_, when)
            | Request::StartClock(_, when)
            | Request::StopClock(_, when)
            | Request::ResetClock(_, when) => Some(when),
            Request::Mute(..) | Request::Solo(..) | Request::Subscribe(Clock::Named(_), ..) => Some(When::Now),
            _ => None,
        }
    }

    pub fn book(&mut self, ticket: Ticket, request: Request, when: When, sequencer: &mut Sequencer, io: &mut Io<'_>) {
        match self.place(ticket, request, when, sequencer) {
            Ok(booked) if self.booked.len() < MOST_BOOKED => {
                self.booked.push(booked);
                if when != When::Now {
                    self.report(self.booked.len() - 1, sequencer, io);
                }
                self.due = self.now;
                self.carry_out_what_is_due(sequencer, io);
            }
            refused => self.tell(io, EventKind::Dropped(refused.err().unwrap_or(Reason::NoRoom)), &request, ticket),
        }
    }

    /// Gives a request another time. If that cannot be met, it keeps the old one (CLOCK-2).
    pub fn reschedule(
        &mut self,
        moved: Ticket,
        when: When,
        sequencer: &Sequencer,
        io: &mut Io<'_>,
    ) -> Result<(), Reason> {
        let place = self.place_of(moved).ok_or(Reason::TooLate)?;
        let old = self.booked[place];
        self.booked[place] = Booked { booking: old.booking, ..self.place(moved, old.request, when, sequencer)? };
        self.report(place, sequencer, io);
        self.due = self.now;
        Ok(())
    }

    pub fn withdraw(&mut self, ticket: Ticket, io: &mut Io<'_>) -> bool {
        let Some(booked) = self.place_of(ticket).map(|place| self.booked.remove(place)) else { return false };
        self.tell(io, EventKind::Cancelled(Reason::Withdrawn), &booked.request, ticket);
        true
    }

    fn place_of(&self, ticket: Ticket) -> Option<usize> {
        self.booked.iter().position(|booked| booked.ticket == ticket && !booked.is_answered && !booked.is_done)
    }

    fn place(&self, ticket: Ticket, request: Request, when: When, sequencer: &Sequencer) -> Result<Booked, Reason> {
        let is_stop = matches!(request, Request::StopClip(..) | Request::StopVoice(..));
        let lead_in = LeadIn::new(0, if is_stop { sequencer.arrangement.ramp } else { 0 });
        let stamp = sequencer.course.transport.stamp(self.now);
        let mut appointment = Appointment { grid: Grid::Now, count_from: CountFrom::Start, stamp, lead_in };
        let at = |frame: Frame| Boundary {
            time: frame.into(),
            bar_beat: None,
            end_of: None,
            grid: Grid::Now,
            lead: 0,
            lead_in,
            skipped: None,
        };
        let (clock, boundary) = match when {
            When::Now => (None, at(self.now + lead_in.commit)),
            When::Frame(frame) if frame < self.now + lead_in.commit => return Err(Reason::TooLate),
            When::Frame(frame) => (None, at(frame.min(Frame::NEVER))),
            When::Grid(clock, grid, count_from) => {
                appointment = Appointment { grid, count_from, ..appointment };
                let boundary = match clock {
                    Clock::Score => sequencer.planner().place(&appointment),
                    Clock::Named(id) => self.clocks[id].place(&sequencer.arrangement, id, &appointment, self.now),
                };
                (Some(clock), boundary.ok_or(Reason::OutOfRange)?)
            }
        };
        Ok(Booked {
            ticket,
            request,
            clock,
            appointment,
            boundary,
            booking: Booking::default(),
            is_answered: false,
            is_done: false,
            stop: None,
        })
    }

    /// The output time of a time on a clock, unless that clock is held before it.
    fn output_at(&self, clock: Option<Clock>, time: Exact, sequencer: &Sequencer) -> Option<Exact> {
        let transport = &sequencer.course.transport;
        match clock {
            None => Some(time),
            Some(Clock::Score) => (!transport.is_held(time)).then(|| transport.output_at(time, self.now).into()),
            Some(Clock::Named(id)) => self.clocks[id].output_at(time),
        }
    }

    fn due_of(&self, booked: &Booked, sequencer: &Sequencer) -> Frame {
        let early = if booked.is_done { 0 } else { booked.boundary.lead_in.commit };
        self.output_at(booked.clock, booked.boundary.time, sequencer)
            .map_or(Frame::NEVER, |time| time.nearest() - early)
    }

    fn report(&mut self, place: usize, sequencer: &Sequencer, io: &mut Io<'_>) {
        let mut booked = self.booked[place];
        let frame = |time| self.output_at(booked.clock, time, sequencer).map(Exact::nearest);
        let kind = match frame(booked.boundary.time) {
            _ if booked.is_answered => None,
            Some(_) => booked
                .booking
                .update(booked.boundary.landing(booked.appointment.stamp, |time| frame(time).unwrap_or(self.now))),
            None => (booked.appointment.stamp.output == self.now).then_some(EventKind::Waiting(Reason::ClockStopped)),
        };
        if let Some(kind) = kind {
            self.tell(io, kind, &booked.request, booked.ticket);
        }
        self.booked[place] = booked;
    }

    fn tell(&self, io: &mut Io<'_>, kind: EventKind, request: &Request, ticket: Ticket) {
        (io.tell)(Event { frame: self.now, kind, subject: request.subject(), ticket: Some(ticket) });
    }

    pub fn stand_at(&mut self, now: Frame) {
        self.now = now;
    }

    /// Does what is due on the present frame, and gives the next frame on which anything is.
    pub fn advance(&mut self, sequencer: &mut Sequencer, io: &mut Io<'_>) -> Frame {
        self.carry_out_what_is_due(sequencer, io);
        // The block is cut at the edges of voices too, so that their events keep their order among the score's.
        self.due.min(self.mixer.edge_after(self.now, io.supply, tell_of_voice(io.tell)))
    }

    fn carry_out_what_is_due(&mut self, sequencer: &mut Sequencer, io: &mut Io<'_>) {
        if self.followed != sequencer.version && !self.booked.is_empty() {
            self.follow_score(sequencer, io);
        }
        if self.now >= self.due {
            while let Some(place) = self.booked.iter().position(|booked| self.due_of(booked, sequencer) <= self.now) {
                self.carry_out(place, sequencer, io);
                self.version += 1;
            }
            let ticks = self.tick(&sequencer.arrangement, io);
            self.due = self.booked.iter().map(|booked| self.due_of(booked, sequencer)).fold(ticks, Frame::min);
        }
    }

    fn follow_score(&mut self, sequencer: &Sequencer, io: &mut Io<'_>) {
        self.followed = sequencer.version;
        for place in 0..self.booked.len() {
            let booked = &mut self.booked[place];
            if booked.clock == Some(Clock::Score) && !booked.is_done {
                booked.boundary = sequencer.planner().place_again(&booked.appointment, booked.boundary);
                self.report(place, sequencer, io);
                self.due = self.now;
            }
        }
    }

    /// Sends the ticks that are due, and gives the frame of the next.
    fn tick(&mut self, arrangement: &Arrangement, io: &mut Io<'_>) -> Frame {
        let mut next = Frame::NEVER;
        for (id, grid, from) in &mut self.ticks {
            let (clock, timeline) = (&self.clocks[*id], &arrangement.clocks[*id]);
            while let Some((time, frame)) = clock.next_step(timeline, *grid, *from) {
                if frame > self.now {
                    next = next.min(frame);
                    break;
                }
                let mark = Mark::Tick(*grid, timeline.bar_beat(time - clock.origin));
                (io.tell)(Event::new(frame, EventKind::Mark(mark), Subject::Clock(Clock::from(*id))));
                *from = time + Exact::INSTANT;
            }
        }
        next
    }

    pub fn render(&mut self, outputs: &mut [&mut [f32]], range: Range<usize>, io: &mut Io<'_>) {
        self.mixer.render(self.now, outputs, range, io.supply, tell_of_voice(io.tell));
    }

    pub fn take_news(&mut self) {
        self.mixer.wake();
    }

    pub fn list_voices(&self, each: impl FnMut(crate::survey::Sounding)) {
        self.mixer.voices().iter().map(|voice| self.mixer.sounding(voice)).for_each(each);
    }

    pub fn list_needs(&self, sequencer: &Sequencer, mut each: impl FnMut(Need)) {
        self.mixer.voices().iter().for_each(|voice| each(voice.need(self.now)));
        for booked in &self.booked {
            if let Request::Play(clip, ..) = booked.request {
                let wait = (self.due_of(booked, sequencer) - self.now).max(0);
                each(Need { sound: sequencer.arrangement.clips[clip], position: 0, wait });
            }
        }
    }

    fn apply_desk(&mut self, sequencer: &mut Sequencer, frames: i64) {
        for (bus, gain) in self.desk.bus_gains().enumerate() {
            self.mixer.set_bus(Id::from_index(bus), gain, self.now, frames);
            sequencer.set_bus(Id::from_index(bus), gain, self.now, frames);
        }
    }
}

fn tell_of_voice(tell: &mut dyn FnMut(Event)) -> impl FnMut(Frame, EventKind, &Voice) {
    |frame, kind, voice| {
        let ticket = if let Owner::Clip(_, ticket) = voice.owner { Some(ticket) } else { None };
        tell(Event { frame, kind, subject: voice.subject(), ticket });
    }
}
