//! The order in which things are done on a frame, and the next frame on which there are any.

use std::ops::Range;

use super::{Io, Sequencer};
use crate::model::event::Event;
use crate::plan::{Leg, Way};
use crate::time::{Exact, Frame};

/// One thing can make another due on the same frame. This many rounds are more than any score needs.
const MOST_ROUNDS: usize = 16;

impl Sequencer {
    /// Adds the next clock frames to a range of each output.
    pub fn render(&mut self, outputs: &mut [&mut [f32]], range: Range<usize>, io: &mut Io<'_>) {
        let mut at = range.start;
        while at < range.end {
            let frames = (self.advance(io) - self.now).min((range.end - at) as i64);
            let (transport, output) = (&self.course.transport, self.stamp.output);
            self.mixer.render(self.now, outputs, at..at + frames as usize, io.supply, |frame, kind, voice| {
                let event = Event::new(transport.output_at(frame.into(), output), kind, voice.subject());
                // Under a change of speed the mixer runs ahead, so its events must wait their turn.
                if !(self.speed.is_engaged && self.announcements.try_add(frame.into(), event)) {
                    (io.tell)(event);
                }
            });
            self.now += frames;
            at += frames as usize;
        }
    }

    /// Does what is due on the present clock frame, and gives the next one on which anything is.
    pub fn advance(&mut self, io: &mut Io<'_>) -> Frame {
        if self.now >= self.due {
            self.do_what_is_due(io);
        }
        self.due
    }

    fn do_what_is_due(&mut self, io: &mut Io<'_>) {
        self.stamp.played = self.course.transport.speed.played_at(self.now.into()).nearest();
        for _ in 0..MOST_ROUNDS {
            // What acts as a request comes first, since requests apply before their frame (ASK-1).
            self.step_glides(io);
            self.wake_selector(io);
            if std::mem::take(&mut self.has_moved) {
                self.follow_course(io);
            }
            self.commit_pending(io);
            self.commit_speed(io);
            self.commit_stingers(io);
            self.commit_reload(io);
            self.advance_runs(io);
            if !self.has_moved {
                self.pass_marks(io);
                self.due = self.next_due();
                if self.due > self.now {
                    break;
                }
            }
        }
        self.due = self.due.max(self.now + 1);
        if !self.speed.is_engaged {
            self.release_announcements(self.now + 1, io);
            self.due = self.due.min(self.announcements.first_frame());
        }
    }

    fn next_due(&self) -> Frame {
        let runs = self.runs.iter().map(|run| run.next_due(&self.arrangement));
        let others = [
            self.parameters.next_due(),
            self.selector.next_due(&self.course.transport),
            self.pending.as_ref().map_or(Frame::NEVER, |pending| pending.next_due()),
            self.speed.next_due(),
            self.stingers_due(),
            self.reload_due(),
            self.marks.next_due(),
        ];
        runs.chain(others).min().unwrap_or(Frame::NEVER)
    }

    /// Notes that the way ahead has changed.
    pub(super) fn moved(&mut self) {
        let plan = self.pending.as_ref().and_then(|pending| pending.firm_plan()).filter(|plan| plan.way == Way::Change);
        let open_until = plan.map_or(Exact::NEVER, |plan| plan.boundary.time);
        let until = |exit: Option<super::run::Exit>| exit.map_or(open_until, |exit| exit.boundary);
        self.course.legs.clear();
        self.course.legs.extend(self.runs.iter().map(|run| Leg { first: run.pass, until: until(run.exit) }));
        self.course.legs.extend(plan.map(|plan| Leg { first: plan.entering, until: Exact::NEVER }));
        self.course.playing = self.playing().pass;
        self.has_moved = true;
        self.version += 1;
        self.wake();
    }

    /// Places again whatever depends on the way ahead.
    fn follow_course(&mut self, io: &mut Io<'_>) {
        self.plan_if_unplanned(io);
        self.place_speed(io);
        self.place_stingers(io);
        self.place_reload();
        self.choose_successors();
        self.find_marks();
    }

    /// Reports each pending thing whose frame is no longer the one that the game was told (STATE-3).
    pub(super) fn report_frames(&mut self, io: &mut Io<'_>) {
        self.report_pending(io);
        self.report_speed(io);
        self.report_stingers(io);
        self.report_committed(io);
    }

    /// Looks again at whatever was waiting for audio.
    pub fn take_news(&mut self, io: &mut Io<'_>) {
        self.mixer.wake();
        self.retry_selection(io);
        self.retry_pending(io);
    }
}
