//! A saved state, and the way back to it (STATE-4).

use super::claims::Asker;
use super::form::Place;
use super::*;

#[derive(Clone, PartialEq)]
pub struct Saved {
    music: Music,
    claims: Claims,
    draws: Vec<Draws>,
    left: Vec<i64>,
    previous: Option<Music>,
    selector: Selector,
    is_paused: bool,
    /// Why it cannot be said what a restore of it does.
    doubt: Option<&'static str>,
}

impl World<'_> {
    pub(super) fn save(&mut self) {
        let is_steady = (1..self.ahead.len()).all(|frame| self.ahead[frame].follows(self.ahead[frame - 1]));
        let is_steady = is_steady && self.music.is_none_or(|place| place.position > RAMP);
        let names_a_frame =
            self.claims.all.iter().flat_map(|claim| &claim.asked).any(|asked| asked.go.arrive.is_some());
        let is_under_way =
            !is_steady || names_a_frame || self.resting.is_some() || self.bridge.is_some() || !self.jumps.is_empty();
        self.saved = Some(Saved {
            // What is heard is a ramp behind what is decided.
            music: self.music.map(|place| Place { position: place.position - RAMP, ..place }),
            claims: self.claims.clone(),
            draws: self.draws.clone(),
            left: self.left.clone(),
            previous: self.previous,
            selector: self.selector.clone(),
            is_paused: self.holds.back().map_or(self.is_paused, |hold| hold.1),
            doubt: is_under_way.then_some("what is saved during a bridge, or as a change is being made?"),
        });
    }

    pub(super) fn restore(&mut self) {
        let Some(saved) = self.saved.clone() else { return };
        if let Some(doubt) = saved.doubt {
            return self.ways.open(doubt);
        }
        if self.case.select.iter().any(|line| line.hold.or(line.min_time).is_some()) {
            self.ways.open("are the times of `hold` and `min_time` saved?");
        }
        (self.claims, self.draws, self.left, self.previous) = (saved.claims, saved.draws, saved.left, saved.previous);
        (self.claims.since, self.claims.missed, self.claims.flags) = (self.clock, None, saved.selector.flags);
        self.claims.wanted[1] = None;
        // What was pending is asked for anew, so its label no longer reaches it.
        for asked in self.claims.all.iter_mut().filter_map(|claim| claim.asked.as_mut()) {
            if let Asker::Game(label) = &mut asked.by {
                *label = usize::MAX;
            }
        }
        self.selector = saved.selector;
        self.hold(saved.is_paused);
        self.jump(saved.music);
    }
}
