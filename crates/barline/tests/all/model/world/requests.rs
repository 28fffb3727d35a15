//! What each request does to the claims. None makes a sound (ASK-1).

use super::claims::{Asked, Asker, BASE, Claim};
use super::form::Place;
use super::*;

pub const LAST_RAMP: &str = "the model does not cover the last 4 ms before a join with no ramp";
const SHARED: &str = "where is a claim that was interrupted by a push of its own music?";

impl World<'_> {
    pub(super) fn ask(&mut self, step: &Step) {
        self.mind_the_rest(step);
        if !matches!(step.request, Request::Set(..) | Request::Resume) {
            self.mind_the_join();
        }
        match step.request {
            Request::Want(ref go) if self.claims.wanted[0] == Some(go.target) => {}
            Request::Go(ref go) | Request::Want(ref go) => self.choose(go, step.label),
            Request::PopAll => self.claims.all.truncate(1),
            Request::Select => self.select_again(),
            Request::Push(ref go, priority) => self.push(go, priority, step.label),
            Request::Pop(name) => self.pop(name),
            Request::Cancel => self.cancel(),
            Request::Withdraw(label) => self.withdraw(label),
            Request::Set(flag, value) => self.selector.flags[flag] = value,
            Request::Seek(position) => self.seek(position),
            Request::Pause => self.hold(true),
            Request::Resume => self.hold(false),
            Request::Outage(..) | Request::Cold(..) | Request::Missing(_) | Request::Retry(_) => self.trouble(step),
            Request::Save => self.save(),
            Request::Restore => self.restore(),
            Request::Reload | Request::Swap | Request::Other(_) => unreachable!("the model does not know {step:?}"),
        }
    }

    /// A join with no ramp is not committed until its boundary (ASK-6), but the model has made it by then.
    pub(super) fn mind_the_join(&mut self) {
        if self.joined.is_some_and(|joined| joined >= self.clock) {
            self.ways.open(LAST_RAMP);
        }
    }

    /// The game's own `go`.
    fn choose(&mut self, go: &Go, label: usize) {
        if self.is_too_late(go) {
            return;
        }
        let may_fail = (0..self.case.segments.len())
            .any(|segment| self.is_missing(segment) && go.target.holds(self.case, segment));
        if may_fail && self.case.steps.iter().any(|step| matches!(step.request, Request::Want(_))) {
            self.ways.open("is a request for missing audio what is wanted, if it merges or is outranked?");
        }
        let before = self.claims.wanted[usize::from(self.claims.has_a_go())];
        (self.claims.wanted, self.selector.is_overruled) = ([Some(go.target), before], true);
        self.go(BASE, Go { restart: go.restart || go.arrive.is_some(), ..go.clone() }, Asker::Game(label));
    }

    /// ASK-4, ASK-5. A claim that is interrupted is held to be playing what it will return to.
    pub(super) fn go(&mut self, id: usize, go: Go, by: Asker) {
        let claim = self.claims.get(id).unwrap().clone();
        if claim.is_shared {
            return self.ways.open(SHARED);
        }
        let music = if id == self.claims.owner { Some(self.playing()) } else { claim.held };
        let is_playing = !go.restart && music.is_some_and(|music| self.is_part_of(music, go.target));
        let is_other = claim.asked.is_some() || matches!(go.target, Target::Group(_));
        let is_changed_back = is_playing && is_other && [self.claims.owner, self.claims.top().id] != [id; 2];
        let is_playing =
            is_playing && !(is_changed_back && self.ways.whether("does a `go` forget an interrupted position?"));
        let is_repeat = claim.asked.is_some_and(|asked| {
            asked.go.target == go.target && (!go.restart || (asked.go.enter, asked.go.arrive) == (go.enter, go.arrive))
        });
        if is_playing && !(is_repeat && self.ways.whether("does a plain request merge into a `restart`?")) {
            self.selector.is_owed &= id != BASE;
            self.claims.withdraw(id);
            self.adopt(id, go.target);
        } else if !is_repeat && self.fails_at_once(id, go.target) {
            self.selector.is_owed |= !matches!(by, Asker::Game(_));
        } else if !is_repeat {
            self.selector.is_owed &= id != BASE;
            // Even a request that is outranked has its audio loaded.
            self.need(if let Target::Segment(id) = go.target { Some(id) } else { None });
            let asked = Asked { go, id: self.claims.new_id(), by, stamp: self.clock };
            self.claims.get(id).unwrap().asked = Some(asked);
        }
    }

    /// LOAD-2: a request that fails takes the place of no other.
    fn fails_at_once(&mut self, id: usize, target: Target) -> bool {
        let replaces = self.claims.get(id).unwrap().asked.is_some();
        replaces
            && self.first_of(target).is_some_and(|segment| self.is_missing(segment))
            && (id == BASE || self.ways.whether("does a `restart` that fails leave the pending one?"))
    }

    fn playing(&self) -> Music {
        self.jumps.back().map_or(self.music, |jump| jump.to)
    }

    /// Notes that a claim has asked for what it is playing, in case that is a group and it plays only a member.
    fn adopt(&mut self, id: usize, target: Target) {
        if matches!(target, Target::Group(_)) && self.music.is_some_and(|it| it.round.is_none() && it.position <= RAMP)
        {
            self.ways.open(LAST_RAMP);
        }
        let places: Vec<&mut Place> = if id == self.claims.owner {
            self.music.iter_mut().chain(self.jumps.iter_mut().filter_map(|jump| jump.to.as_mut())).collect()
        } else {
            self.claims.get(id).into_iter().flat_map(|claim| claim.held.iter_mut().flatten()).collect()
        };
        for place in places {
            place.is_adopted |= matches!(target, Target::Group(_)) && place.round.is_none();
        }
    }

    fn push(&mut self, go: &Go, priority: u8, label: usize) {
        let (name, priority) = (Some(go.target), Some(priority));
        let Some(place) = self.claims.all.iter().position(|claim| claim.name == name) else {
            let id = self.claims.new_id();
            self.claims.all.push(Claim { id, name, priority, asked: None, held: None, is_shared: false });
            return self.go(id, go.clone(), Asker::Game(label));
        };
        let id = self.claims.all[place].id;
        let question = if std::mem::replace(&mut self.claims.all[place].priority, priority) == priority {
            "is a claim that is pushed again the latest?"
        } else {
            "is a claim with a new priority the latest?"
        };
        if place + 1 < self.claims.all.len() && self.ways.whether(question) {
            self.claims.all[place..].rotate_left(1);
        }
        let is_restarting = self.claims.get(id).unwrap().asked.as_ref().is_some_and(|asked| asked.go.restart);
        if go.restart || is_restarting {
            self.go(id, go.clone(), Asker::Game(label));
        }
    }

    fn pop(&mut self, name: Option<Target>) {
        let top = Some(self.claims.top()).filter(|top| top.id != BASE);
        let claim = if name.is_some() { self.claims.all.iter().find(|claim| claim.name == name) } else { top };
        if let Some(id) = claim.map(|claim| claim.id) {
            self.claims.end(id);
        }
    }

    fn cancel(&mut self) {
        match self.claims.pending() {
            Some(claim) if claim.asked.is_some() && self.claims.all.iter().any(|it| it.id == self.claims.owner) => {
                self.claims.refuse(claim.id)
            }
            Some(_) => self.ways.open("what does `cancel` do to a return?"),
            None => {}
        }
    }

    fn withdraw(&mut self, label: usize) {
        let is_named = |claim: &&Claim| claim.asked.as_ref().is_some_and(|asked| asked.by == Asker::Game(label));
        if let Some(claim) = self.claims.all.iter().find(is_named) {
            self.claims.refuse(claim.id);
        } else if self.claims.pending().is_some_and(|claim| claim.id == BASE && claim.asked.is_none()) {
            self.ways.open("what does `cancel` do to a return?");
        }
    }

    /// STATE-4.
    fn seek(&mut self, position: i64) {
        let Some(place) = self.playing() else { return };
        let segment = &self.case.segments[place.segment];
        if self.bridge.is_some() {
            self.ways.open("which segment does a seek move during a bridge?");
        } else if position >= segment.length && (segment.next.is_some() || place.round.is_some()) {
            self.ways.open("where does a seek go, past the end of a segment that does not loop?");
        }
        self.jump(Some(Place { position: position % segment.length, ..place }));
    }

    pub(super) fn jump(&mut self, to: Music) {
        if to.is_some_and(|place| !self.will_be_ready(place.segment)) {
            self.ways.open("does a seek or a restore wait for its audio?");
        }
        if self.frame == 0 {
            self.music = None;
            self.ahead.iter_mut().for_each(|sound| *sound = Sound::Silence);
        }
        let own = to.and_then(|place| self.case.segments[place.segment].lead).unwrap_or(LEAD);
        let mut boundary = self.clock + self.ways.reading("does a seek take its segment's `lead`?", [LEAD, own]);
        if let Some(last) = self.jumps.back().map(|jump| jump.boundary).filter(|&last| last >= boundary) {
            boundary = self.ways.reading("does a seek come after another, or in its place?", [last + 1, last]);
        }
        self.jumps.push_back(Jump { boundary, to });
    }

    /// Deals with a pending change that needs no boundary: its target cannot be loaded, or is playing already.
    pub(super) fn settle(&mut self) {
        self.claims.note(self.clock, self.selector.flags);
        while let Some(terms) = self.terms(self.playing().map(|place| place.segment)) {
            let claim = self.claims.top();
            if claim.is_shared {
                return self.ways.open(SHARED);
            }
            let (id, target) = (claim.id, claim.asked.as_ref().filter(|it| !it.go.restart).map(|it| it.go.target));
            let via = terms.via.filter(|_| self.bridge.is_none());
            let is_playing =
                target.is_some_and(|target| self.is_part_of(self.playing(), target)) && terms.enter.is_some();
            let is_silent = terms.segment.is_none() && self.playing().is_none();
            let has_min_time = self.selector.line.is_some_and(|line| self.case.select[line].min_time.is_some());
            if id == BASE && has_min_time && (is_playing || is_silent) {
                self.ways.open("when did music enter that a line takes over from an interruption?");
            }
            if is_playing && !target.is_some_and(|target| self.would_lead_astray(id, target)) {
                self.take_over(id);
            } else if [via, terms.segment].into_iter().flatten().any(|segment| self.is_missing(segment)) {
                self.refuse();
            } else {
                if is_playing {
                    self.claims.get(id).unwrap().asked.as_mut().unwrap().go.at.get_or_insert(Grid::End);
                }
                self.need(terms.segment);
                break;
            }
            if self.ways.is_open() {
                break;
            }
        }
        self.claims.note(self.clock, self.selector.flags);
        self.mind_the_frame();
    }

    /// STACK-1: whether a claim would take another's music into a group.
    fn would_lead_astray(&mut self, id: usize, target: Target) -> bool {
        let Target::Group(group) = target else { return false };
        let Some(place) = self.playing() else {
            self.ways.open("the model does not share a rest between claims");
            return false;
        };
        if place.position <= RAMP {
            self.ways.open(LAST_RAMP);
        }
        if place.is_adopted {
            self.ways.open("does a group go on from a member that was playing by itself?");
        }
        if place.round.is_none() && self.case.groups[group].next == Some(Target::Segment(place.segment)) {
            self.ways.open("is a member to which its group's `next` has led still playing for that group?");
        }
        let has_owner = id != self.claims.owner && self.claims.get(self.claims.owner).is_some();
        has_owner && place.round.is_none_or(|round| round.group != group)
    }

    /// Gives a claim the music that is playing, which is what it asked for.
    pub(super) fn take_over(&mut self, id: usize) {
        let owner = std::mem::replace(&mut self.claims.owner, id);
        let claim = self.claims.get(id).unwrap();
        let target = claim.asked.take().unwrap().go.target;
        claim.held = None;
        self.adopt(id, target);
        if let Some(under) = self.claims.get(owner).filter(|_| owner != id) {
            under.is_shared = true;
        }
    }

    /// LOAD-1, LOAD-2: the pending change is given up, and the music goes on.
    pub(super) fn refuse(&mut self) {
        let claim = self.claims.top().clone();
        match claim.asked.filter(|asked| asked.by != Asker::Opening || claim.id == self.claims.owner) {
            Some(asked) => {
                self.selector.is_owed |= !matches!(asked.by, Asker::Game(_));
                self.claims.refuse(claim.id);
            }
            None => self.ways.open("what becomes of a return that is dropped, or that fails?"),
        }
    }
}
