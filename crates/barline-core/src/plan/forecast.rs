//! The passes that follow one another if nothing is asked.

use arrayvec::ArrayVec;

use super::{Arrival, ClaimId, Memory, Pass, Route};
use crate::arrangement::Arrangement;
use crate::model::request::Go;
use crate::model::score::{ChoiceId, Draws, Enter, GroupId, SegmentId, Target};
use crate::time::Exact;

/// How many passes ahead the planner looks. What lies beyond is planned when the music gets nearer.
const HORIZON: usize = 64;

/// An iterator over a pass and its successors. It remembers nothing: its draws are its own until a pass plays.
pub(crate) struct Forecast<'a> {
    arrangement: &'a Arrangement,
    memory: &'a Memory,
    draws: ArrayVec<(ChoiceId, Draws), HORIZON>,
    pass: Pass,
    count: usize,
}

impl<'a> Forecast<'a> {
    pub fn new(arrangement: &'a Arrangement, memory: &'a Memory, pass: Pass) -> Forecast<'a> {
        Forecast { arrangement, memory, draws: ArrayVec::new(), pass, count: 0 }
    }

    /// The route that a request starts. What a reload has removed is silence.
    pub fn route(&self, go: &Go, claim: ClaimId) -> Route {
        let route = match go.target {
            Target::Segment(segment) => Route { group: go.within, drawn: 1, ..self.segment(segment) },
            Target::Group(group) => self.member(group, 0),
            Target::Stop | Target::Return => Route::default(),
        };
        Route { claim, plays: go.plays.unwrap_or(route.plays), ..route }
    }

    /// Where a route is entered, given the pass that it interrupts and the boundary.
    pub fn position(&self, route: &Route, enter: Enter, from: &Pass, boundary: Exact) -> Exact {
        let Some(segment) = route.segment else { return Exact::ZERO };
        let layout = &self.arrangement.segments[segment];
        layout.wrap(match enter {
            Enter::Start => Exact::ZERO,
            Enter::Resume => self.memory.left_at(segment).unwrap_or_default(),
            Enter::Cue(name) => layout.cues.iter().find(|cue| cue.1 == name).map_or(Exact::ZERO, |cue| cue.0),
            Enter::At(position) => layout.timeline.locate(position),
            Enter::SamePosition => {
                let position = |left| layout.same_position(left, boundary - from.origin);
                from.layout(self.arrangement).map_or(Exact::ZERO, position)
            }
        })
    }

    fn segment(&self, id: SegmentId) -> Route {
        let segment = &self.arrangement.score.segments[id];
        Route { segment: (!segment.retired).then_some(id), plays: segment.plays, ..Route::default() }
    }

    fn draws(&self, choice: ChoiceId) -> Draws {
        self.draws.iter().rfind(|draw| draw.0 == choice).map_or(self.memory.draws(choice), |draw| draw.1)
    }

    fn member(&self, id: GroupId, drawn: u32) -> Route {
        let (score, group) = (&self.arrangement.score, &self.arrangement.score.groups[id]);
        let mut is_fresh = true;
        let draw = group.members.choice.map(|choice| {
            let mut before = self.draws(choice);
            if drawn == 0 && group.next.is_some() {
                // A group that ends starts a whole round each time that it is entered.
                before = Draws { used: 0, repeats: 0, ..before };
            }
            is_fresh = before.repeats == 0;
            (choice, score.choices[choice].draw(score.seed, before))
        });
        match group.members.values.get(draw.map_or(0, |draw| draw.1.last as usize)) {
            Some(&member) => {
                Route { group: Some(id), drawn: drawn + u32::from(is_fresh), draw, ..self.segment(member) }
            }
            None => Route::default(),
        }
    }

    /// What follows a group's member that has no `next` of its own, if that is not another member.
    fn after_round(&self, id: GroupId, drawn: u32) -> Option<Target> {
        let group = &self.arrangement.score.groups[id];
        let repeats = group.members.choice.map_or(0, |choice| self.draws(choice).repeats);
        group.next.filter(|_| drawn as usize >= group.members.values.len() && repeats == 0)
    }

    fn successor(&self) -> Option<Pass> {
        let (score, route) = (&self.arrangement.score, self.pass.route);
        let segment = &score.segments[route.segment?];
        let written = if segment.retired { Some(score.start) } else { segment.next };
        let written = written.or_else(|| self.after_round(route.group?, route.drawn));
        Some(match (route.leads_to, written, route.group) {
            (Some(go), ..) => self.entered(&go, route.claim, Arrival::Next),
            _ if route.plays > 1 && !segment.retired => {
                self.joined(Route { plays: route.plays - 1, draw: None, ..route })
            }
            (_, Some(Target::Return), _) => self.returned(),
            (_, Some(target), _) => self.joined(self.written(target)),
            (_, None, Some(group)) => self.joined(Route { claim: route.claim, ..self.member(group, route.drawn) }),
            (_, None, None) => self.joined(Route { draw: None, ..route }),
        })
    }

    /// The route of a `next`. A group goes on through a `next` that stays among its members.
    fn written(&self, target: Target) -> Route {
        let (from, next) = (self.pass.route, self.route(&Go::to(target), self.pass.route.claim));
        let stays = next.group.is_none() && from.group.is_some_and(|id| next.is(id.into(), self.arrangement));
        if stays { Route { group: from.group, drawn: from.drawn, ..next } } else { next }
    }

    fn joined(&self, route: Route) -> Pass {
        let looped = self.pass.layout(self.arrangement).filter(|_| route.segment == self.pass.route.segment);
        let (arrival, position) = looped.map_or((Arrival::Next, Exact::ZERO), |same| (Arrival::Loop, same.loop_start));
        Pass::new(self.arrangement, route, arrival, self.pass.end, position)
    }

    /// Back to the claim underneath or, with none, to whatever the last transition left (STACK-3).
    fn returned(&self) -> Pass {
        let claim = self.pass.route.claim;
        match self.memory.place_of(claim).and_then(|place| self.memory.claims.get(place.checked_sub(1)?)) {
            Some(under) => self.entered(&under.go, under.id, Arrival::Return),
            None => self.entered(&self.memory.previous.unwrap_or(Go::to(Target::Stop)), claim, Arrival::Return),
        }
    }

    fn entered(&self, go: &Go, claim: ClaimId, arrival: Arrival) -> Pass {
        let route = self.route(go, claim);
        let position = self.position(&route, go.enter.unwrap_or_default(), &self.pass, self.pass.end);
        Pass::new(self.arrangement, route, arrival, self.pass.end, position)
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
        if self.count > 1 {
            self.draws.extend(self.pass.route.draw);
        }
        Some(self.pass)
    }
}
