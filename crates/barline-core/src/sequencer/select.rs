//! The game says what is happening, and the score decides what plays (SELECT-1, SELECT-2).

use super::{Io, Sequencer};
use crate::model::event::EventKind;
use crate::model::request::{Go, Ticket};
use crate::model::score::{Selection, Target};
use crate::time::{Frame, Grid, Transport};

/// Which line of the score's selections is in force. Frames are played frames, so a pause stops its timers.
#[derive(Default)]
pub(super) struct Selector {
    /// When the music last changed.
    pub music_since: Frame,
    pub line: Option<usize>,
    /// When that line's condition stopped holding.
    lapsed: Option<Frame>,
    /// When another line may take over.
    wake: Option<Frame>,
    /// Whether the last `go` was its own.
    has_asked: bool,
    /// Whether that came to nothing for want of audio.
    is_unserved: bool,
}

impl Selector {
    pub fn note_request(&mut self, ticket: Option<Ticket>) {
        (self.has_asked, self.is_unserved) = (ticket.is_none(), false);
    }

    pub fn note_outcome(&mut self, outcome: EventKind) {
        self.is_unserved = self.has_asked && matches!(outcome, EventKind::Failed(_) | EventKind::Dropped(_));
    }

    pub fn next_due(&self, transport: &Transport) -> Frame {
        self.wake.map_or(Frame::NEVER, |wake| transport.speed.clock_at(wake.into()).ceil())
    }
}

impl Sequencer {
    fn holds(&self, line: usize, selection: &Selection) -> bool {
        let slack = if self.selector.line == Some(line) { selection.hysteresis } else { 0.0 };
        selection.when.as_ref().is_none_or(|when| when.holds(&self.parameters.values, slack))
    }

    fn first_that_holds(&self) -> Option<(usize, Target)> {
        let mut lines = self.arrangement.score.selections.iter().enumerate();
        lines.find(|(line, selection)| self.holds(*line, selection)).map(|(line, selection)| (line, selection.play))
    }

    /// What plays from frame 0: the score's `start`, or else what it selects.
    pub(super) fn opening(&self) -> Target {
        match self.arrangement.score.start {
            Target::Stop => self.first_that_holds().map_or(Target::Stop, |(_, target)| target),
            start => start,
        }
    }

    /// A game that only sets parameters cannot ask again, so the line in force does when there is news of audio.
    pub(super) fn retry_selection(&mut self, io: &mut Io<'_>) {
        let line = self.selector.line.filter(|_| self.selector.is_unserved);
        if let Some(selection) = line.and_then(|line| self.arrangement.score.selections.get(line)) {
            self.go(Go::to(selection.play), None, io);
        }
    }

    pub(super) fn wake_selector(&mut self, io: &mut Io<'_>) {
        if self.selector.next_due(&self.course.transport) <= self.now {
            self.stamp.played = self.stamp.played.max(self.selector.wake.unwrap_or_default());
            self.review_selection(io);
        }
    }

    pub(super) fn review_selection(&mut self, io: &mut Io<'_>) {
        if self.arrangement.score.selections.is_empty() {
            return;
        }
        let is_untouched = self.course.memory.claims.len() == 1 && self.course.memory.top().id == Default::default();
        if !self.has_started && is_untouched {
            return self.open_with(Go::to(self.opening()));
        }
        let (wanted, now) = (self.first_that_holds(), self.stamp.played);
        let in_force = self.selector.line.and_then(|line| Some((line, self.arrangement.score.selections.get(line)?)));
        let mut free_at = now;
        if let Some((line, selection)) = in_force {
            let lapsed = (!self.holds(line, selection)).then(|| self.selector.lapsed.unwrap_or(now));
            let is_outranked = wanted.is_some_and(|(other, _)| other < line);
            if let Some(lapsed) = lapsed.filter(|_| !is_outranked) {
                free_at = free_at.max(lapsed + self.planner().played_frames(selection.hold));
            }
            if self.course.playing.route.is_bound_for(selection.play, &self.arrangement) {
                let run = self.playing();
                let start = self.course.transport.speed.frame_of(run.pass.start);
                let since = if run.has_begun { self.selector.music_since } else { start };
                let least = self.planner().played_frames(selection.min_time);
                free_at = if least > 0 { free_at.max(since + least) } else { free_at };
            }
            self.selector.lapsed = lapsed;
        }
        let wake = self.selector.wake.take();
        if wanted.map(|(line, _)| line) == self.selector.line {
            return;
        }
        if free_at > now {
            self.selector.wake = Some(free_at);
            return if wake != Some(free_at) {
                self.wake()
            };
        }
        // A written `start` is an introduction: the first selection waits for its end.
        let is_first = self.selector.line.is_none() && self.stamp.output == Frame(0);
        (self.selector.line, self.selector.lapsed) = (wanted.map(|(line, _)| line), None);
        if let Some((_, target)) = wanted.filter(|_| !is_first || is_untouched) {
            self.go(Go { at: is_first.then_some(Grid::End), ..Go::to(target) }, None, io);
        }
    }
}
