//! What the music remembers: who has asked for it, where each segment was left, and what has been drawn.

use arrayvec::ArrayVec;

use crate::arrangement::Capacity;
use crate::model::request::{Go, Ticket};
use crate::model::score::{ChoiceId, Draws, Pick, Score, SegmentId, Table, Target};
use crate::time::Exact;

/// The game's own request, and fifteen interruptions on top of it.
const MOST_CLAIMS: usize = 16;

/// Tells one claim from every other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClaimId(pub(crate) u64);

/// A standing request for music. The topmost claim is the one that plays (STACK-1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    /// Its identity.
    pub id: ClaimId,
    /// The target that was asked for, by which a `pop` names it.
    pub name: Target,
    /// What to do when it comes to the top. Once it has been interrupted, that is the way back.
    pub go: Go,
    /// Its priority.
    pub priority: i32,
    /// The request, until its change is committed.
    pub ticket: Option<Ticket>,
    /// Whether it has played, and other music has taken over.
    pub was_interrupted: bool,
}

impl Claim {
    pub(crate) fn new(id: ClaimId, go: Go, priority: i32, ticket: Option<Ticket>) -> Claim {
        Claim { id, name: go.target, go, priority, ticket, was_interrupted: false }
    }

    pub(crate) fn interrupt(&mut self, way_back: Go) {
        (self.go, self.was_interrupted) = (way_back, true);
    }
}

/// Everything that outlasts a pass.
#[derive(Debug)]
pub struct Memory {
    /// By rising priority. The first is the last `go`, and is always there.
    pub claims: ArrayVec<Claim, MOST_CLAIMS>,
    /// The way back to the music that the last transition left.
    pub previous: Option<Go>,
    left_at: Table<SegmentId, Option<Exact>>,
    draws: Table<ChoiceId, Draws>,
    /// Counts changes to the two tables, which can be long, so that copies can skip them.
    version: u64,
}

impl Memory {
    pub(crate) fn new(capacity: &Capacity) -> Memory {
        let first = Claim::new(ClaimId::default(), Go::to(Target::Stop), i32::MIN, None);
        Memory {
            claims: [first].into_iter().collect(),
            previous: None,
            left_at: (0..capacity.segments).map(|_| None).collect(),
            draws: (0..capacity.choices).map(|_| Draws::default()).collect(),
            version: 0,
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Memory) {
        self.claims.clone_from(&other.claims);
        self.previous = other.previous;
        if self.version != other.version {
            self.left_at.copy_from(&other.left_at);
            self.draws.copy_from(&other.draws);
            self.version = other.version;
        }
    }

    /// The claim that plays, or is about to.
    pub fn top(&self) -> &Claim {
        &self.claims[self.claims.len() - 1]
    }

    pub(crate) fn top_mut(&mut self) -> &mut Claim {
        let top = self.claims.len() - 1;
        &mut self.claims[top]
    }

    pub(crate) fn place_of(&self, id: ClaimId) -> Option<usize> {
        self.claims.iter().position(|claim| claim.id == id)
    }

    /// Where a segment was last left, unless it has not played or played to its end (FORM-4).
    pub fn left_at(&self, segment: SegmentId) -> Option<Exact> {
        self.left_at[segment]
    }

    pub(crate) fn leave(&mut self, segment: SegmentId, position: Option<Exact>) {
        self.left_at[segment] = position;
        self.version += 1;
    }

    /// What a choice has drawn so far.
    pub fn draws(&self, choice: ChoiceId) -> Draws {
        self.draws[choice]
    }

    pub(crate) fn remember(&mut self, draw: Option<(ChoiceId, Draws)>) {
        if let Some((choice, draws)) = draw {
            self.draws[choice] = draws;
            self.version += 1;
        }
    }

    /// The option that a pick would give next, and the draw to remember if it is used.
    pub(crate) fn peek<T>(&self, score: &Score, pick: &Pick<T>) -> (usize, Option<(ChoiceId, Draws)>) {
        let draw = pick.choice.map(|choice| (choice, score.choices[choice].draw(score.seed, self.draws[choice])));
        (draw.map_or(0, |(_, draws)| draws.last as usize), draw)
    }

    pub(crate) fn draw<T>(&mut self, score: &Score, pick: &Pick<T>) -> usize {
        let (option, draw) = self.peek(score, pick);
        self.remember(draw);
        option
    }

    pub(crate) fn forget(&mut self) {
        self.previous = None;
        self.left_at.values_mut().for_each(|position| *position = None);
        self.draws.values_mut().for_each(|draws| *draws = Draws::default());
        self.version += 1;
    }
}
