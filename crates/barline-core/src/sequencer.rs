//! Carries out plans on the score's clock: it keeps what is pending, and places voices when their time comes.
//!
//! It works only on frames on which something is due. Between them the mixer runs alone.

mod agenda;
mod announce;
mod claims;
mod demand;
mod gate;
mod marks;
mod parameters;
mod pending;
mod place;
mod reload;
mod run;
mod runs;
mod select;
mod stingers;
mod survey;
mod tempo;

use std::sync::Arc;

use arrayvec::ArrayVec;

use announce::{Announcements, Committed};
pub(crate) use announce::{Booking, Io};
use marks::Marks;
use parameters::Parameters;
use pending::Pending;
use reload::Reload;
use run::Run;
use select::Selector;
use stingers::Stingers;
use tempo::Speed;

use crate::arrangement::{Arrangement, Capacity};
use crate::mix::{Kernel, Mixer};
use crate::model::event::{EventKind, Reason, Subject};
use crate::model::request::{Clock, Go, Request, Ticket};
use crate::model::score::{BusId, Target};
use crate::plan::{Course, MOST_RUNS, Memory, Pass, Planner};
use crate::supply::Trouble;
use crate::time::{Frame, Stamp, Transport};

pub(crate) struct Sequencer {
    pub arrangement: Arc<Arrangement>,
    pub course: Course,
    mixer: Mixer,
    /// Counts changes to anything that the game or the loader can see.
    pub version: u64,
    /// The first clock frame not yet mixed. Under a change of speed it runs ahead of the output.
    now: Frame,
    /// The stamp of whatever is being done.
    stamp: Stamp,
    /// The next clock frame on which there is something to do.
    due: Frame,
    /// Whether the course has changed since the things that depend on it were placed.
    has_moved: bool,
    has_started: bool,
    /// The oldest first. The last is the one that is playing, and is always there.
    runs: ArrayVec<Run, MOST_RUNS>,
    /// Runs that have ended, kept for their memory.
    spare_runs: ArrayVec<Run, MOST_RUNS>,
    /// The last number given to a run or a claim.
    serial: u64,
    /// The last two passes to begin.
    heard: [Pass; 2],
    pending: Option<Pending>,
    parameters: Parameters,
    selector: Selector,
    stingers: Stingers,
    speed: Speed,
    marks: Marks,
    announcements: Announcements,
    committed: ArrayVec<Committed, 64>,
    reload: Option<Reload>,
}

impl Sequencer {
    pub fn new(arrangement: Arc<Arrangement>, capacity: &Capacity, kernel: Kernel) -> Sequencer {
        let course = Course {
            memory: Memory::new(capacity),
            transport: Transport::default(),
            playing: Pass::default(),
            legs: ArrayVec::new(),
        };
        let mut sequencer = Sequencer {
            course,
            mixer: Mixer::new(capacity.voices, arrangement.ramp, kernel),
            version: 1,
            now: Frame(0),
            stamp: Stamp::default(),
            due: Frame(0),
            has_moved: true,
            has_started: false,
            runs: ArrayVec::new(),
            spare_runs: (0..MOST_RUNS).map(|_| Run::with_room(capacity.layers)).collect(),
            serial: 0,
            heard: [Pass::default(); 2],
            pending: None,
            parameters: Parameters::new(&arrangement.score, capacity),
            selector: Selector::default(),
            stingers: Stingers::new(),
            speed: Speed::default(),
            marks: Marks::default(),
            announcements: Announcements::new(),
            committed: ArrayVec::new(),
            reload: None,
            arrangement,
        };
        sequencer.open_with(Go::to(sequencer.opening()));
        sequencer
    }

    pub fn planner(&self) -> Planner<'_> {
        Planner { arrangement: &self.arrangement, course: &self.course, now: self.now, output: self.stamp.output }
    }

    /// Moves to the output frame on which requests are about to be applied.
    pub fn stand_at(&mut self, output: Frame) {
        self.stamp = self.course.transport.stamp(output);
    }

    /// Applies a request for the score. Its ids have been checked.
    pub fn apply(&mut self, ticket: Ticket, request: Request, io: &mut Io<'_>) {
        self.version += 1;
        let rate = self.arrangement.rate;
        let done = match request {
            Request::Go(go) if go.target == Target::Return => return self.go_back(go, ticket, io),
            Request::Go(go) => return self.go(go, Some(ticket), io),
            Request::Push(go, priority) => return self.push(go, priority, go.target, ticket, io),
            Request::PushNamed(go, priority, name) => return self.push(go, priority, name, ticket, io),
            Request::Pop(name) => return self.pop(name, ticket, io),
            Request::Seek(position) => return self.seek(position, ticket, io),
            Request::Jump(go) => return self.jump(go, ticket, io),
            Request::Stinger(stinger, grid) => return self.book_stinger(stinger, grid, ticket, io),
            Request::Tempo(_, tempo, grid, over) => return self.book_speed(tempo.into(), grid, over, ticket, io),
            Request::Speed(speed, grid, over) => return self.book_speed(speed.into(), grid, over, ticket, io),
            Request::Set(parameter, value, glide) => self.set(parameter, value, glide, io),
            Request::Subscribe(Clock::Score, grid, is_on) => self.subscribe(grid, is_on),
            Request::Cold(segment, delay) => {
                let frames = delay.frames(rate).unwrap_or_else(|| self.planner().frames(delay));
                io.supply.rehearse(segment, Some(Trouble::Cold(frames)))
            }
            Request::Missing(segment) => io.supply.rehearse(segment, Some(Trouble::Missing)),
            Request::Retry(segment) => io.supply.rehearse(segment, None),
            other => {
                self.apply_at_once(other, io);
                Ok(())
            }
        };
        self.tell(io, done.map_or_else(EventKind::Dropped, |()| EventKind::Applied), Subject::None, Some(ticket));
    }

    fn apply_at_once(&mut self, request: Request, io: &mut Io<'_>) {
        match request {
            Request::Cancel => self.give_up(EventKind::Cancelled(Reason::Withdrawn), io),
            Request::Pause => self.course.transport.pause(self.stamp.output, self.arrangement.pause_ramp()),
            Request::Resume if self.course.transport.is_paused() => {
                self.course.transport.resume(self.stamp.output);
                self.report_frames(io);
            }
            Request::Foresee(ahead) => self.foresee(ahead),
            Request::Forget => self.forget(io),
            Request::LeftAt(segment, position) => {
                let time = self.arrangement.segments[segment].timeline.locate(position);
                self.course.memory.leave(segment, Some(time));
            }
            Request::Previous(go) => {
                self.course.memory.previous = Some(go);
                self.moved();
            }
            Request::Drawn(choice, draws) => {
                self.course.memory.remember(Some((choice, draws)));
                self.moved();
            }
            _ => {}
        }
    }

    /// Withdraws a request that is not yet committed. Gives whether it was found.
    pub fn withdraw(&mut self, ticket: Ticket, io: &mut Io<'_>) -> bool {
        self.version += 1;
        self.withdraw_claim(ticket, io) || self.withdraw_stinger(ticket, io) || self.withdraw_speed(ticket, io)
    }

    /// Moves a bus's gain from the next frame that is mixed, to get there after so much playing time.
    pub fn set_bus(&mut self, bus: BusId, gain: f32, output: Frame, frames: i64) {
        let transport = &self.course.transport;
        let end = transport.speed.clock_at((transport.played_at(output) + frames).into()).nearest();
        let frames = if self.speed.is_engaged { (end - self.now).max(2 * self.arrangement.ramp) } else { frames };
        self.mixer.set_bus(bus, gain, self.now, frames);
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Has the agenda looked at before the next frame is mixed.
    fn wake(&mut self) {
        self.due = self.now;
    }
}
