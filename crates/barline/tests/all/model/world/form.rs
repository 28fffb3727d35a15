//! Where the music is, and where the score leads by itself: loops, `plays`, `next` and groups.

use super::*;

/// All of where the music is. `None` is silence.
pub type Music = Option<Place>;

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub segment: usize,
    pub position: i64,
    /// The passes still to play after this one.
    pub repeats: u32,
    pub round: Option<Round>,
    /// Whether its group has been asked for while it played by itself.
    pub is_adopted: bool,
}

/// A group that is playing.
#[derive(Clone, Copy, PartialEq)]
pub struct Round {
    pub group: usize,
    /// How many draws the group had made when this member began.
    pub count: usize,
}

/// What a group has drawn, as places in its list of members.
#[derive(Clone, Default, PartialEq)]
pub struct Draws {
    pub count: usize,
    /// Whether the last was drawn for an interrupted claim, which has yet to play it.
    pub is_lent: bool,
    this_round: Vec<usize>,
    last: Option<usize>,
    /// The `plays` of the last that have not begun.
    owed: u32,
    /// A draw stands until it is used (VARY-2).
    next: Option<usize>,
    /// Where the group was left, if it was and has not ended since. That place is `None` if it is not plain.
    pub left: Option<Music>,
}

/// What the end of a pass leads to.
pub enum Sequel {
    Music(Music),
    Return,
}

impl World<'_> {
    /// ASK-5, VARY-1.
    pub(super) fn is_part_of(&mut self, music: Music, target: Target) -> bool {
        match (target, music) {
            (_, Some(place)) => target.holds(self.case, place.segment),
            (_, None) => target == self.resting.map_or(Target::Stop, |resting| Target::Group(resting.group)),
        }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.music.is_some_and(|place| place.position == self.case.segments[place.segment].length)
    }

    /// The segment with which a target would begin.
    pub(super) fn first_of(&mut self, target: Target) -> Option<usize> {
        match target {
            Target::Segment(id) => Some(id),
            Target::Group(id) => {
                let member = self.unfinished(id).unwrap_or_else(|| self.next_draw(id, true));
                Some(self.case.groups[id].members[member])
            }
            Target::Stop | Target::Return => None,
        }
    }

    /// The start of a target. For a group, this uses up a draw.
    pub(super) fn enter(&mut self, target: Target) -> Music {
        match target {
            Target::Segment(segment) => {
                let repeats = self.case.segments[segment].plays.unwrap_or(1) - 1;
                Some(Place { segment, position: 0, repeats, round: None, is_adopted: false })
            }
            Target::Group(group) => Some(match self.unfinished(group) {
                Some(member) => self.begin_member(group, member, self.draws[group].owed),
                None => self.draw_member(group, true),
            }),
            Target::Stop | Target::Return => None,
        }
    }

    pub(super) fn sequel(&mut self, place: Place) -> Sequel {
        if place.is_adopted {
            self.ways.open("does a group go on from a member that was playing by itself?");
        }
        if place.round.is_some_and(|round| round.count != self.draws[round.group].count) {
            self.ways.open("how does a group go on that has played elsewhere since it was left?");
        }
        let (own, group) = (self.case.segments[place.segment].next, place.round.map(|round| round.group));
        let next = match (own, group) {
            _ if place.repeats > 0 => {
                group.into_iter().for_each(|id| self.draws[id].owed = self.draws[id].owed.saturating_sub(1));
                return Sequel::Music(Some(Place { position: 0, repeats: place.repeats - 1, ..place }));
            }
            (None, None) => return Sequel::Music(Some(Place { position: 0, ..place })),
            (Some(next), _) => next,
            (None, Some(id)) if self.begins_to_rest(id, place) => return Sequel::Music(None),
            (None, Some(id)) => match self.case.groups[id].next {
                Some(next) if self.draws[id].this_round.len() == self.case.groups[id].members.len() => next,
                _ => return Sequel::Music(Some(self.draw_member(id, false))),
            },
        };
        if own.and(group).is_some_and(|id| self.leads_into(id, next)) {
            self.ways.open("does a group go on after a member's own `next` has led back into it?");
        }
        group.into_iter().for_each(|id| self.draws[id].left = None);
        if next == Target::Return { Sequel::Return } else { Sequel::Music(self.enter(next)) }
    }

    fn leads_into(&self, group: usize, next: Target) -> bool {
        let is_member = |id| self.case.groups[group].members.contains(&id);
        next == Target::Group(group) || matches!(next, Target::Segment(id) if is_member(id))
    }

    /// The member with which a group is entered again, if it was left before that had had all its `plays`.
    fn unfinished(&mut self, id: usize) -> Option<usize> {
        if self.draws[id].is_lent {
            self.ways.open("has a group that was interrupted between members drawn the next?");
        }
        let is_owed = self.draws[id].owed > 0 && self.case.groups[id].next.is_none();
        self.draws[id].last.filter(|_| is_owed && self.ways.whether("are a member's `plays` kept for the next entry?"))
    }

    fn draw_member(&mut self, id: usize, is_entry: bool) -> Place {
        let member = self.next_draw(id, is_entry);
        let this_round = [self.round_so_far(id, is_entry), &[member]].concat();
        self.draws[id] = Draws { this_round, last: Some(member), next: None, ..self.draws[id] };
        self.begin_member(id, member, self.case.groups[id].plays.as_ref().map_or(1, |plays| plays[member]))
    }

    fn begin_member(&mut self, group: usize, member: usize, plays: u32) -> Place {
        let segment = self.case.groups[group].members[member];
        self.draws[group].count += 1;
        self.draws[group].owed = plays - 1;
        let own = self.case.segments[segment].next.map(|_| self.case.segments[segment].plays.unwrap_or(1));
        let passes = own.map_or(plays, |own| {
            self.ways.reading("whose `plays` has a member with its own `next`?", [own, plays.max(own), plays * own])
        });
        if passes >= plays && plays > 1 && own.is_some_and(|own| own > 1) {
            self.ways.open("how do a member's own `plays` use up those of its group?");
        }
        Place {
            segment,
            position: 0,
            repeats: passes - 1,
            round: Some(Round { group, count: self.draws[group].count }),
            is_adopted: false,
        }
    }

    /// A group with a `next` plays a whole round from each entry. Any other goes on from its last draw (VARY-2).
    fn round_so_far(&self, id: usize, is_entry: bool) -> &[usize] {
        let (group, drawn) = (&self.case.groups[id], &self.draws[id].this_round);
        if drawn.len() == group.members.len() || is_entry && group.next.is_some() { &[] } else { drawn }
    }

    /// VARY-1: any member that the group's order allows.
    fn next_draw(&mut self, id: usize, is_entry: bool) -> usize {
        let (group, draws, so_far) = (&self.case.groups[id], &self.draws[id], self.round_so_far(id, is_entry));
        let avoids_repeats = group.avoid_repeats.unwrap_or(group.order == Order::Shuffle);
        let is_allowed = |member: &usize| match group.order {
            Order::Sequence => *member == so_far.len(),
            _ if avoids_repeats && draws.last == Some(*member) => false,
            Order::Shuffle => !so_far.contains(member),
            Order::Random => true,
        };
        if let Some(member) = draws.next.filter(is_allowed) {
            return member;
        }
        let allowed: Vec<usize> = (0..group.members.len()).filter(is_allowed).collect();
        *self.draws[id].next.insert(self.ways.draw(&allowed))
    }
}
