//! Which line of `select` is in force (SELECT-1, SELECT-2).

use super::claims::{Asker, BASE};
use super::*;

#[derive(Clone, Default, PartialEq)]
pub struct Selector {
    pub flags: [bool; FLAGS.len()],
    pub line: Option<usize>,
    /// When the line's condition stopped holding.
    failed: Option<i64>,
    /// When its music entered.
    pub entered: Option<i64>,
    /// For how long it has been interrupted since.
    away: i64,
    /// Whether the game has asked for other music since the line did.
    pub is_overruled: bool,
    /// Whether its request was refused for want of audio.
    pub is_owed: bool,
}

impl World<'_> {
    fn holds(&self, line: usize) -> bool {
        self.case.select[line].when.is_none_or(|flag| self.selector.flags[flag])
    }

    fn first_that_holds(&self) -> Option<usize> {
        (0..self.case.select.len()).find(|&line| self.holds(line))
    }

    /// Chooses a line by the parameters as they are on frame 0. Gives what it plays, if no start is written.
    pub(super) fn first_selection(&mut self) -> Option<Target> {
        for step in self.steps.iter().take_while(|step| step.frame == 0) {
            match step.request {
                Request::Set(flag, value) => self.selector.flags[flag] = value,
                Request::Go(_) | Request::Want(_) | Request::Push(..) | Request::Cancel
                    if !self.case.select.is_empty() =>
                {
                    self.ways.open("does a request on frame 0 come before the first selection?");
                }
                _ => {}
            }
        }
        self.selector.line = self.first_that_holds();
        self.selector.line.filter(|_| self.case.start.is_none()).map(|line| self.case.select[line].play)
    }

    pub(super) fn wait_for_the_start(&mut self) {
        if let Some(line) = self.selector.line {
            self.ask_for(line, Asker::Opening);
        }
    }

    /// Whether the written start is playing, and the first selection is waiting for it.
    pub(super) fn is_opening(&self) -> bool {
        self.claims.owner == BASE
            && self.claims.all[BASE].asked.as_ref().is_some_and(|asked| asked.by == Asker::Opening)
    }

    fn ask_for(&mut self, line: usize, by: Asker) {
        (self.selector.away, self.selector.is_overruled, self.selector.is_owed) = (0, false, false);
        self.go(BASE, Go::to(self.case.select[line].play), by);
        let is_playing = self.claims.all[BASE].asked.is_none() && self.case.select[line].min_time.is_some();
        self.selector.entered =
            is_playing.then(|| self.ways.reading("when did music enter that a line finds playing?", self.entries));
    }

    /// The request `select`.
    pub(super) fn select_again(&mut self) {
        let Some(line) = self.selector.line else { return };
        if self.frame == 0 || self.is_opening() || self.case.select[line].min_time.is_some() {
            self.ways.open("what does `select` do to the start, or to a `min_time`?");
        }
        self.claims.wanted = [None; 2];
        self.ask_for(line, Asker::Select);
    }

    /// Counts a frame of playing time.
    pub(super) fn time_the_line(&mut self) {
        self.selector.away += i64::from(self.claims.owner != BASE && self.selector.entered.is_some());
    }

    /// The line's request has been committed, and enters after a bridge of so many frames.
    pub(super) fn note_entry(&mut self, bridge: i64) {
        let answers = [self.boundary() + bridge, self.boundary()];
        let has_min_time = self.selector.line.is_some_and(|line| self.case.select[line].min_time.is_some());
        let entered = if has_min_time { self.ways.reading("does a bridge count for `min_time`?", answers) } else { 0 };
        self.selector.entered = Some(entered);
    }

    pub(super) fn select(&mut self) {
        // The first selection has seen all that is set on frame 0.
        if self.case.select.is_empty() || self.frame == 0 {
            return;
        }
        let (wanted, line) = (self.first_that_holds(), self.selector.line);
        let has_failed = line.is_some_and(|line| !self.holds(line));
        self.selector.failed = self.selector.failed.or(Some(self.clock)).filter(|_| has_failed);
        if wanted != line && line.is_none_or(|line| self.gives_way(line, wanted)) {
            (self.selector.line, self.selector.failed, self.selector.is_owed) = (wanted, None, false);
            if let Some(line) = wanted {
                self.mind_the_join();
                self.ask_for(line, Asker::Select);
            }
        } else if let Some(line) = line.filter(|_| self.selector.is_owed) {
            let first = self.first_of(self.case.select[line].play);
            if first.is_none_or(|segment| self.is_ready(segment)) {
                self.ask_for(line, Asker::Select);
            }
        }
    }

    fn gives_way(&mut self, id: usize, wanted: Option<usize>) -> bool {
        let line = &self.case.select[id];
        let is_outranked = wanted.is_some_and(|wanted| wanted < id);
        let is_held = self.selector.failed.is_some_and(|failed| self.clock < failed + line.hold.unwrap_or(0));
        if is_held && !is_outranked {
            return false;
        }
        let Some(least) = line.min_time else { return true };
        if wanted.is_none() && self.ways.whether("does a line lapse before its `min_time` if no other holds?") {
            return true;
        }
        if self.selector.is_overruled {
            self.ways.open("does `min_time` still bind after a `go`?");
        }
        let Some(entered) = self.selector.entered else { return true };
        // An interruption counts from its commitment, and the music is heard for a ramp more.
        self.clock - entered - self.selector.away + if self.claims.owner == BASE { 0 } else { RAMP } >= least
    }
}
