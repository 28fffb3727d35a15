//! Who has a claim on the music (STACK-1). A change is pending whenever the highest claim is not what is playing.

use super::*;

/// The `go` is the claim under them all.
pub const BASE: usize = 0;

#[derive(Clone, PartialEq)]
pub struct Claim {
    pub id: usize,
    /// The target that was pushed, by which `pop` knows it.
    pub name: Option<Target>,
    pub priority: Option<u8>,
    /// What it has asked for that has not yet entered.
    pub asked: Option<Asked>,
    /// Where it was interrupted, if it ever was.
    pub held: Option<Music>,
    /// Whether a push took over its music as that was playing.
    pub is_shared: bool,
}

#[derive(Clone, PartialEq)]
pub struct Asked {
    pub go: Go,
    pub id: usize,
    pub by: Asker,
    pub stamp: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    /// The step with this label.
    Game(usize),
    Select,
    /// The first selection, which waits for the end of the written start's pass (SELECT-1).
    Opening,
}

#[derive(Clone, PartialEq)]
pub struct Claims {
    /// The oldest first.
    pub all: Vec<Claim>,
    /// The claim whose music is playing. It may have been popped.
    pub owner: usize,
    /// The claim and the request that were last seen to be pending, and since when.
    seen: Option<(usize, Option<usize>)>,
    pub since: i64,
    /// With `late = "join"`: the boundary that the pending change missed, and where it would have entered.
    pub missed: Option<(i64, i64)>,
    /// The parameters as they were then (ASK-11).
    pub flags: [bool; FLAGS.len()],
    /// What the last `go` named (ASK-12), and what the one before the pending one did.
    pub wanted: [Option<Target>; 2],
    ids: usize,
}

impl Claims {
    pub fn new() -> Claims {
        let base = Claim { id: BASE, name: None, priority: None, asked: None, held: None, is_shared: false };
        Claims {
            all: vec![base],
            owner: BASE,
            seen: None,
            since: 0,
            missed: None,
            flags: Default::default(),
            wanted: [None; 2],
            ids: BASE,
        }
    }

    pub fn new_id(&mut self) -> usize {
        self.ids += 1;
        self.ids
    }

    pub fn get(&mut self, id: usize) -> Option<&mut Claim> {
        self.all.iter_mut().find(|claim| claim.id == id)
    }

    /// The highest, and of equals the latest.
    pub fn top(&self) -> &Claim {
        self.all.iter().max_by_key(|claim| claim.priority).unwrap()
    }

    pub fn pending(&self) -> Option<&Claim> {
        Some(self.top()).filter(|top| top.asked.is_some() || top.id != self.owner)
    }

    pub fn end(&mut self, id: usize) {
        self.all.retain(|claim| claim.id != id);
    }

    /// Takes back what a claim has asked for. A push that never played leaves no claim.
    pub fn withdraw(&mut self, id: usize) {
        let is_owner = self.owner == id;
        let Some(claim) = self.get(id) else { return };
        claim.asked = None;
        if id != BASE && !is_owner && claim.held.is_none() {
            self.end(id);
        }
    }

    /// The same for a request that is refused, and so is not what the game last wanted.
    pub fn refuse(&mut self, id: usize) {
        if id == BASE && self.has_a_go() {
            self.wanted[0] = self.wanted[1];
        }
        self.withdraw(id);
    }

    /// Whether the game's own request under all others has yet to enter.
    pub fn has_a_go(&self) -> bool {
        self.all[BASE].asked.as_ref().is_some_and(|asked| matches!(asked.by, Asker::Game(_)))
    }

    /// Starts the count of `lead` afresh if something else is pending than before (ASK-5).
    pub fn note(&mut self, clock: i64, flags: [bool; FLAGS.len()]) {
        let pending = self.pending().map(|claim| (claim.id, claim.asked.as_ref().map(|asked| asked.id)));
        if pending != self.seen {
            (self.seen, self.since, self.missed, self.flags) = (pending, clock, None, flags);
        }
    }
}
