//! The silence after a group's member (VARY-4).

use super::form::Place;
use super::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Resting {
    pub group: usize,
    /// The member that it follows, at its end.
    after: Place,
    /// On the clock.
    until: i64,
}

impl World<'_> {
    /// Starts a group's rest after a member, if it has one and this is not its end.
    pub(super) fn begins_to_rest(&mut self, group: usize, after: Place) -> bool {
        let Some((fewest, most)) = self.case.groups[group].rest.filter(|_| self.resting.take().is_none()) else {
            return false;
        };
        let beats = self.ways.draw(&(fewest..=most).collect::<Vec<_>>());
        self.resting = Some(Resting { group, after, until: self.boundary() + beats * BEAT });
        true
    }

    /// Puts the music back at the end of the member when the rest is over, so that it goes on as it would have.
    pub(super) fn end_rest(&mut self) {
        if let Some(resting) = self.resting.filter(|resting| resting.until == self.boundary()) {
            self.music = Some(resting.after);
        }
    }

    pub(super) fn leave_rest(&mut self, is_interrupted: bool) {
        if let Some(resting) = self.resting.take() {
            self.draws[resting.group].left = Some(None);
            if is_interrupted {
                self.ways.open("the model does not keep a rest that is interrupted");
            }
        }
    }

    pub(super) fn mind_the_rest(&mut self, step: &Step) {
        let is_held = self.claims.all.iter().any(|claim| claim.held == Some(None));
        if self.resting.is_some() && (is_held || matches!(step.request, Request::Restore)) {
            self.ways.open("the model does not tell a rest from another claim's silence");
        }
    }
}
