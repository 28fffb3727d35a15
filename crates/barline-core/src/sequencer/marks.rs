//! Beats, bars, cues and loops as events: once each and in order, and ahead of time on request (EVENT-2).

use arrayvec::ArrayVec;

use super::{Io, Sequencer};
use crate::model::event::{Event, EventKind, Mark, Reason, Subject};
use crate::plan::Pass;
use crate::time::{Duration, Exact, Frame, Grid};

/// A place in the stream of marks.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// Marks before this time have been told.
    from: Exact,
    next: Option<(Exact, Pass)>,
    /// How many clock frames before its time a mark is told.
    ahead: i64,
}

impl Cursor {
    fn next_due(&self) -> Frame {
        self.next.map_or(Frame::NEVER, |(time, _)| time.nearest() - self.ahead)
    }
}

#[derive(Default)]
pub(super) struct Marks {
    ticks: ArrayVec<Grid, 8>,
    on_time: Cursor,
    upcoming: Option<(Duration, Cursor)>,
}

impl Marks {
    pub fn next_due(&self) -> Frame {
        self.on_time.next_due().min(self.upcoming.as_ref().map_or(Frame::NEVER, |(_, cursor)| cursor.next_due()))
    }
}

impl Sequencer {
    pub(super) fn subscribe(&mut self, grid: Grid, is_on: bool) -> Result<(), Reason> {
        self.marks.ticks.retain(|known| *known != grid);
        self.moved();
        if is_on { self.marks.ticks.try_push(grid).map_err(|_| Reason::NoRoom) } else { Ok(()) }
    }

    pub(super) fn foresee(&mut self, ahead: Duration) {
        let cursor = self.marks.upcoming.map_or(self.marks.on_time, |(_, cursor)| cursor);
        self.marks.upcoming = (self.planner().frames(ahead) > 0).then_some((ahead, cursor));
        self.moved();
    }

    pub(super) fn find_marks(&mut self) {
        self.marks.on_time = self.moved_to(self.marks.on_time.from, 0);
        if let Some((ahead, cursor)) = self.marks.upcoming {
            self.marks.upcoming = Some((ahead, self.moved_to(cursor.from, self.planner().frames(ahead))));
        }
    }

    fn moved_to(&self, from: Exact, ahead: i64) -> Cursor {
        let from = from.max(Exact::from(self.now) - Exact::HALF);
        Cursor { from, next: self.planner().next_mark(from, &self.marks.ticks), ahead }
    }

    /// The marks that a cursor stands on, if they are due, and the cursor after them.
    fn take_marks(&self, cursor: Cursor) -> Option<(Exact, Subject, ArrayVec<Mark, 32>, Cursor)> {
        let (time, pass) = cursor.next.filter(|_| cursor.next_due() <= self.now)?;
        let mut marks = ArrayVec::new();
        self.planner().marks_at(time, &pass, &self.marks.ticks, |mark| marks.try_push(mark).unwrap_or(()));
        Some((time, Subject::Music(pass.route.target()), marks, self.moved_to(time + Exact::INSTANT, cursor.ahead)))
    }

    pub(super) fn pass_marks(&mut self, io: &mut Io<'_>) {
        if let Some((ahead, cursor)) = self.marks.upcoming
            && let Some((time, subject, marks, cursor)) = self.take_marks(cursor)
        {
            let frame = self.planner().output_at(time);
            marks.into_iter().for_each(|mark| (io.tell)(Event::new(frame, EventKind::Upcoming(mark), subject)));
            self.marks.upcoming = Some((ahead, cursor));
        }
        if let Some((time, subject, marks, cursor)) = self.take_marks(self.marks.on_time) {
            marks.into_iter().for_each(|mark| self.announce(time, EventKind::Mark(mark), subject, None, io));
            self.marks.on_time = cursor;
        }
    }
}
