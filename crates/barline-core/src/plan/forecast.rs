//! The passes that follow one another if nothing is asked. What follows what is decided here and nowhere else.

use arrayvec::ArrayVec;

use super::{Arrival, Bookmark, ClaimId, Memory, Pass, Wish};
use crate::arrangement::Arrangement;
use crate::model::request::Go;
use crate::model::score::{ChoiceId, Draws, Enter, GroupId, Round, SegmentId, Target};
use crate::time::{ClockTime, Exact};

/// How many passes ahead the planner looks. What lies beyond is planned when the music gets nearer.
const HORIZON: usize = 64;
/// How many groups' draws a forecast keeps: the latest.
const MOST_GROUPS: usize = 8;

/// An iterator over a pass and its successors. It remembers nothing: its draws are its own until a pass plays.
pub(crate) struct Forecast<'a> {
    arrangement: &'a Arrangement,
    memory: &'a Memory,
    draws: ArrayVec<(ChoiceId, Draws), MOST_GROUPS>,
    pass: Pass,
    count: usize,
}

impl<'a> Forecast<'a> {
    pub fn new(arrangement: &'a Arrangement, memory: &'a Memory, pass: Pass) -> Forecast<'a> {
        Forecast { arrangement, memory, draws: ArrayVec::new(), pass, count: 0 }
    }

    /// The music that a wish starts. Unless the wish has a bookmark, that is from its top.
    pub fn music(&self, wish: &Wish) -> Bookmark {
        let music = wish.bookmark.unwrap_or_else(|| match wish.go.target {
            Target::Segment(segment) => {
                let round = wish.go.within.map(|group| Round { group, drawn: 1, draws: None });
                Bookmark { round, ..self.top_of(segment) }
            }
            Target::Group(group) => self.member(group, None),
            Target::Stop | Target::Return => Bookmark::default(),
        });
        let segment = music.route(ClaimId::BASE, self.arrangement).segment;
        Bookmark { segment, plays: wish.go.plays.unwrap_or(music.plays), ..music }
    }

    /// The same music at the place where it is entered, given the segment that is left for it and where.
    pub fn entry(&self, wish: &Wish, music: Bookmark, enter: Enter, left: Option<(SegmentId, Exact)>) -> Bookmark {
        let Some(segment) = music.segment else { return music };
        let layout = &self.arrangement.segments[segment];
        let position = match enter {
            _ if wish.bookmark.is_some() => music.position,
            Enter::Start => Exact::ZERO,
            Enter::Resume => self.memory.left_at(segment).unwrap_or_default(),
            Enter::Cue(name) => layout.cues.iter().find(|cue| cue.1 == name).map_or(Exact::ZERO, |cue| cue.0),
            Enter::At(position) => layout.timeline.locate(position),
            Enter::SamePosition => {
                left.map_or(Exact::ZERO, |(left, at)| layout.same_position(&self.arrangement.segments[left], at))
            }
        };
        Bookmark { position: layout.wrap(position), ..music }
    }

    /// The place that a wish enters with no transition, as by a `return` at the end of this pass.
    pub fn entry_at_end(&self, wish: &Wish) -> Bookmark {
        let left = self.pass.route.segment.map(|segment| (segment, self.pass.end - self.pass.origin));
        self.entry(wish, self.music(wish), wish.go.enter.unwrap_or_default(), left)
    }

    /// Where the last transition left the music, or silence.
    pub fn previous(&self) -> Bookmark {
        self.memory.previous.map_or_else(Bookmark::default, |previous| self.entry_at_end(&previous))
    }

    /// The place from which the music goes on if this pass is left at a time; `None` if it has returned by then.
    pub fn bookmark(mut self, time: ClockTime) -> Option<Bookmark> {
        let pass = self.pass;
        if !pass.route.is_bridge() && time.is_before(pass.end) {
            return Some(pass.route.at(time.max(pass.start) - pass.origin));
        }
        let next = self.nth(1).filter(|next| next.arrival != Arrival::Return)?;
        Some(next.route.at(next.start - next.origin))
    }

    fn top_of(&self, segment: SegmentId) -> Bookmark {
        Bookmark {
            segment: Some(segment),
            plays: self.arrangement.score.segments[segment].plays,
            ..Bookmark::default()
        }
    }

    fn draws(&self, choice: ChoiceId) -> Draws {
        self.draws.iter().find(|draw| draw.0 == choice).map_or(self.memory.draws(choice), |draw| draw.1)
    }

    /// The round of the pass, with its draws even if its member was asked for by name.
    fn round(&self) -> Option<Round> {
        let (score, round) = (&self.arrangement.score, self.pass.route.round?);
        let group = &score.groups[round.group];
        let as_if_drawn = |choice| {
            let (before, members) = (self.draws(choice), &group.members.values);
            let is_it = |option: &usize| members.get(*option) == self.pass.route.segment.as_ref();
            let option = [before.last as usize].into_iter().chain(0..members.len()).find(is_it);
            option.map_or(before, |option| score.choices[choice].as_if_drawn(option as u32, before))
        };
        (!group.retired)
            .then(|| Round { draws: round.draws.or_else(|| group.members.choice.map(as_if_drawn)), ..round })
    }

    /// The next member of a group in a round, or the first.
    fn member(&self, id: GroupId, round: Option<Round>) -> Bookmark {
        let (score, group) = (&self.arrangement.score, &self.arrangement.score.groups[id]);
        let before = group.members.choice.map(|choice| match round.and_then(|round| round.draws) {
            Some(own) => own,
            // A group that ends starts a whole round each time that it is entered.
            None if group.next.is_some() => Draws { used: 0, repeats: 0, ..self.draws(choice) },
            None => self.draws(choice),
        });
        let draws =
            group.members.choice.zip(before).map(|(choice, before)| score.choices[choice].draw(score.seed, before));
        let drawn =
            round.map_or(0, |round| round.drawn).saturating_add(before.is_none_or(|before| before.repeats == 0).into());
        let member = group.members.values.get(draws.map_or(0, |draws| draws.last as usize));
        let round = Some(Round { group: id, drawn, draws });
        member.map_or_else(Bookmark::default, |&member| Bookmark { round, ..self.top_of(member) })
    }

    /// What follows a group's member that has no `next` of its own, if that is not another member.
    fn after_round(&self, round: Round) -> Option<Target> {
        let group = &self.arrangement.score.groups[round.group];
        let repeats = round.draws.map_or(0, |draws| draws.repeats);
        group.next.filter(|_| round.drawn as usize >= group.members.values.len() && repeats == 0)
    }

    fn successor(&self) -> Option<Pass> {
        let (score, route, round) = (&self.arrangement.score, self.pass.route, self.round());
        let segment = &score.segments[route.segment?];
        let written = if segment.retired { Some(score.start) } else { segment.next };
        let same = Bookmark { round, ..route.at(Exact::ZERO) };
        Some(match (route.crossing, written.or_else(|| self.after_round(round?)), round) {
            (Some(crossing), ..) => self.at_end(crossing.onward, route.claim, Arrival::Next),
            _ if route.plays > 1 && !segment.retired => self.joined(Bookmark { plays: route.plays - 1, ..same }),
            (_, Some(Target::Return), _) => self.returned(),
            (_, Some(target), _) => self.joined(self.written(target, round)),
            (_, None, Some(round)) => self.joined(self.member(round.group, Some(round))),
            (_, None, None) => self.joined(same),
        })
    }

    /// The music of a `next`. A group goes on through a `next` that stays among its members.
    fn written(&self, target: Target, round: Option<Round>) -> Bookmark {
        let next = self.music(&Go::to(target).into());
        let round = round.filter(|round| next.is(round.group.into(), self.arrangement));
        Bookmark { round: next.round.or(round), ..next }
    }

    fn joined(&self, next: Bookmark) -> Pass {
        let looped = self.pass.layout(self.arrangement).filter(|_| next.segment == self.pass.route.segment);
        let (arrival, position) = looped.map_or((Arrival::Next, Exact::ZERO), |same| (Arrival::Loop, same.loop_start));
        self.at_end(Bookmark { position, ..next }, self.pass.route.claim, arrival)
    }

    /// Back to the claim underneath or, with none, to whatever the last transition left (STACK-3).
    fn returned(&self) -> Pass {
        match self.memory.claims.under(self.pass.route.claim) {
            Some((claim, wish)) => self.at_end(self.entry_at_end(&wish), claim.id, Arrival::Return),
            None => self.at_end(self.previous(), ClaimId::BASE, Arrival::Return),
        }
    }

    fn at_end(&self, next: Bookmark, claim: ClaimId, arrival: Arrival) -> Pass {
        Pass::new(self.arrangement, next.route(claim, self.arrangement), arrival, self.pass.end, next.position)
    }
}

impl Iterator for Forecast<'_> {
    type Item = Pass;

    fn next(&mut self) -> Option<Pass> {
        if self.count == HORIZON {
            return None;
        }
        if self.count > 0 {
            self.pass = self.successor()?;
        }
        self.count += 1;
        let choice = |round: Round| self.arrangement.score.groups[round.group].members.choice;
        if let Some(draw) = self.pass.route.round.and_then(|round| choice(round).zip(round.draws)) {
            self.draws.retain(|old| old.0 != draw.0);
            if self.draws.is_full() {
                self.draws.remove(0);
            }
            self.draws.push(draw);
        }
        Some(self.pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::testing::{BAR, at, course, group_of, score, segment};

    fn order(passes: impl Iterator<Item = Pass>) -> Vec<Option<SegmentId>> {
        passes.take(5).map(|pass| pass.route.segment).collect()
    }

    #[test]
    fn vary_1_a_round_goes_on_from_a_bookmark_to_its_next() {
        let mut score = score(&[1, 1, 1]);
        score.start = group_of(&mut score, &[0, 1, 2], Some(Target::Stop)).into();
        let course = course(score);
        let second = course.forecast(*course.playing()).nth(1).unwrap();
        let [inside, at_end] = [BAR + 1, 2 * BAR].map(|time| course.forecast(second).bookmark(at(time)).unwrap());
        let from = |place: Bookmark| {
            let route = place.route(ClaimId::BASE, &course.arrangement);
            order(course.forecast(Pass::new(&course.arrangement, route, Arrival::Asked, at(0), place.position)))
        };
        assert_eq!(from(inside), [Some(segment(1)), Some(segment(2)), None]);
        assert_eq!(from(at_end), [Some(segment(2)), None]);
    }

    #[test]
    fn a_member_that_is_asked_for_within_its_sequence_is_followed_by_the_next() {
        let mut score = score(&[1, 1, 1]);
        let within = Some(group_of(&mut score, &[0, 1, 2], None));
        let course = course(score);
        let music = course.forecast(*course.playing()).music(&Go { within, ..Go::to(segment(1)) }.into());
        let route = music.route(ClaimId::BASE, &course.arrangement);
        let pass = Pass::new(&course.arrangement, route, Arrival::Asked, at(0), Exact::ZERO);
        assert_eq!(order(course.forecast(pass)), [1, 2, 0, 1, 2].map(|index| Some(segment(index))));
    }

    #[test]
    fn stack_3_a_pass_that_returns_has_no_bookmark_at_its_end() {
        let mut score = score(&[2]);
        score.segments[segment(0)].next = Some(Target::Return);
        let course = course(score);
        let bookmark = |time| course.forecast(*course.playing()).bookmark(at(time)).map(|place| place.position);
        assert_eq!([bookmark(BAR), bookmark(2 * BAR)], [Some(Exact::frames(BAR)), None]);
    }
}
