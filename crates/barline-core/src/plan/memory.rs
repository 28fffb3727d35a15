//! What the music remembers: who has asked for it, where each segment was left, and what has been drawn.

use super::{Claims, Standing, Wish};
use crate::arrangement::{Arrangement, Capacity};
use crate::model::score::{ChoiceId, Draws, Id, Pick, Round, Score, SegmentId, Table};
use crate::time::Exact;

/// Everything that outlasts a pass.
#[derive(Debug)]
pub(crate) struct Memory {
    pub claims: Claims,
    /// The way back to the music that the last transition left.
    pub previous: Option<Wish>,
    left_at: Table<SegmentId, Option<Exact>>,
    draws: Table<ChoiceId, Draws>,
    /// Counts changes to the two tables, which can be long, so that copies can skip them.
    version: u64,
}

impl Memory {
    pub fn new(capacity: &Capacity) -> Memory {
        Memory {
            claims: Claims::default(),
            previous: None,
            left_at: (0..capacity.segments).map(|_| None).collect(),
            draws: (0..capacity.choices).map(|_| Draws::default()).collect(),
            version: 0,
        }
    }

    pub fn copy_from(&mut self, other: &Memory) {
        self.claims.copy_from(&other.claims);
        self.previous = other.previous;
        if self.version != other.version {
            self.left_at.copy_from(&other.left_at);
            self.draws.copy_from(&other.draws);
            self.version = other.version;
        }
    }

    /// Where a segment was last left, unless it has not played or played to its end (FORM-4).
    pub fn left_at(&self, segment: SegmentId) -> Option<Exact> {
        self.left_at[segment]
    }

    pub fn leave(&mut self, segment: SegmentId, position: Option<Exact>) {
        self.left_at[segment] = position;
        self.version += 1;
    }

    /// What a choice has drawn so far.
    pub fn draws(&self, choice: ChoiceId) -> Draws {
        self.draws[choice]
    }

    pub fn remember(&mut self, draw: Option<(ChoiceId, Draws)>) {
        if let Some((choice, draws)) = draw {
            self.draws[choice] = draws;
            self.version += 1;
        }
    }

    /// A member of a group plays, so its draw is used up (VARY-2).
    pub fn remember_round(&mut self, round: Option<Round>, score: &Score) {
        self.remember(round.and_then(|round| score.groups[round.group].members.choice.zip(round.draws)));
    }

    /// The option that a pick would give next, and the draw to remember if it is used.
    pub fn peek<T>(&self, score: &Score, pick: &Pick<T>) -> (usize, Option<(ChoiceId, Draws)>) {
        let draw = pick.choice.map(|choice| (choice, score.choices[choice].draw(score.seed, self.draws[choice])));
        (draw.map_or(0, |(_, draws)| draws.last as usize), draw)
    }

    /// Forgets where segments were left, and what has been drawn.
    pub fn forget(&mut self) {
        self.left_at.values_mut().for_each(|position| *position = None);
        self.draws.values_mut().for_each(|draws| *draws = Draws::default());
        self.version += 1;
    }

    /// Keeps every place on its bar and beat through a reload.
    pub fn carry_over(&mut self, before: &Arrangement, after: &Arrangement) {
        let asks = self.claims.all_mut().iter_mut().flat_map(|claim| {
            let left = if let Standing::Left(bookmark) = &mut claim.standing { Some(bookmark) } else { None };
            [left, claim.ask.as_mut().and_then(|ask| ask.wish.bookmark.as_mut())]
        });
        let previous = self.previous.as_mut().and_then(|wish| wish.bookmark.as_mut());
        asks.chain([previous]).flatten().for_each(|bookmark| bookmark.carry_over(before, after));
        for (index, left_at) in self.left_at.values_mut().enumerate().take(before.segments.len()) {
            let segment = SegmentId::from_index(index);
            *left_at = left_at.map(|position| after.segments[segment].carried(&before.segments[segment], position));
        }
        self.version += 1;
    }
}
