//! Beats, bars, cues and loops as events: once each and in order, and ahead of time on request (EVENT-2).

use arrayvec::ArrayVec;

use crate::agenda::Outbox;
use crate::model::event::{Event, EventKind, Mark, Reason, Subject};
use crate::plan::{Pass, Planner};
use crate::time::{ClockFrame, ClockTime, Duration, Grid};

/// A place in the stream of marks.
#[derive(Clone, Copy, Default)]
struct Cursor {
    /// Marks before this time have been told.
    from: ClockTime,
    next: Option<(ClockTime, Pass)>,
    /// How many clock frames before its time a mark is told.
    ahead: i64,
}

impl Cursor {
    fn next_due(&self) -> ClockFrame {
        self.next.as_ref().map_or(ClockFrame::NEVER, |(time, _)| time.nearest() - self.ahead)
    }

    fn find(&mut self, ticks: &[Grid], planner: Planner<'_>) {
        self.from = self.from.max(ClockTime::first_on(planner.now));
        self.next = planner.next_mark(self.from, ticks);
    }

    /// Gives the marks that it stands on, if they are due, and moves past them.
    fn step(&mut self, ticks: &[Grid], planner: Planner<'_>, mut each: impl FnMut(ClockTime, Mark, Subject)) {
        if self.next_due() <= planner.now
            && let Some((time, pass)) = self.next
        {
            planner.marks_at(time, &pass, ticks, |mark| each(time, mark, Subject::Music(pass.route.target())));
            self.from = time.just_after();
            self.find(ticks, planner);
        }
    }
}

#[derive(Default)]
pub(super) struct Marks {
    /// The grids to which the game has subscribed.
    ticks: ArrayVec<Grid, 8>,
    on_time: Cursor,
    upcoming: Option<(Duration, Cursor)>,
}

impl Marks {
    pub fn next_due(&self) -> ClockFrame {
        self.on_time.next_due().min(self.upcoming.as_ref().map_or(ClockFrame::NEVER, |(_, cursor)| cursor.next_due()))
    }

    pub fn subscribe(&mut self, grid: Grid, is_on: bool, planner: Planner<'_>) -> Result<(), Reason> {
        self.ticks.retain(|known| *known != grid);
        let done = if is_on { self.ticks.try_push(grid).map_err(|_| Reason::NoRoom) } else { Ok(()) };
        self.follow_course(planner);
        done
    }

    pub fn foresee(&mut self, ahead: Duration, planner: Planner<'_>) {
        let cursor = self.upcoming.map_or(self.on_time, |(_, cursor)| cursor);
        self.upcoming = (planner.frames(ahead) > 0).then_some((ahead, cursor));
        self.follow_course(planner);
    }

    pub fn follow_course(&mut self, planner: Planner<'_>) {
        self.on_time.find(&self.ticks, planner);
        if let Some((ahead, cursor)) = &mut self.upcoming {
            cursor.ahead = planner.frames(*ahead);
            cursor.find(&self.ticks, planner);
        }
    }

    /// Tells the marks of one time that is due, for each cursor.
    pub fn tell(&mut self, planner: Planner<'_>, out: &mut Outbox<'_>) {
        if let Some((_, cursor)) = &mut self.upcoming {
            cursor.step(&self.ticks, planner, |time, mark, subject| {
                (out.send)(Event::new(planner.output_at(time), EventKind::Upcoming(mark), subject));
            });
        }
        self.on_time
            .step(&self.ticks, planner, |time, mark, subject| out.announce(time, EventKind::Mark(mark), subject, None));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::testing::{BAR, course, present, score, segment};
    use crate::time::Position;

    #[test]
    fn event_2_a_loop_whose_markers_miss_the_beat_has_each_downbeat_once() {
        let mut score = score(&[2]);
        let just_after = |bars: u64| Duration::Seconds(crate::time::Ratio::new(10 * bars * BAR as u64 + 4, 480_000));
        let looping = &mut score.segments[segment(0)];
        (looping.loop_start, looping.length) = (Some(Position::After(just_after(1))), just_after(2));
        let (course, mut cursor, mut bars) = (course(score), Cursor::default(), Vec::new());
        cursor.find(&[], Planner::new(&course, present(0)));
        while cursor.next_due().0 < 4 * BAR {
            cursor.step(&[], Planner::new(&course, present(cursor.next_due().0)), |time, mark, _| {
                bars.extend(if let Mark::Bar(place) = mark { Some((time.nearest().0 / BAR, place.bar)) } else { None });
            });
        }
        assert_eq!(bars, [(0, 1), (1, 2), (2, 2), (3, 2)]);
    }
}
