//! A rule applied to one pass and one wish: which rule, what enters and where, and on which boundaries it may.

use super::join::Join;
use super::search::Why;
use super::{
    Arrival, Bookmark, Boundary, ClaimId, Crossing, Forecast, Pass, Plan, Planner, Route, Search, Window, Wish,
};
use crate::model::event::RuleQuote;
use crate::model::request::Go;
use crate::model::score::{Enter, Fade, Rule, RuleId, Scope, SegmentId};
use crate::time::{ClockTime, Duration, Exact, Grid, Stamp};

/// A transition of which only the boundary is still open.
pub(super) struct Draft<'a> {
    join: Join<'a>,
    claim: ClaimId,
    music: Bookmark,
    /// Where that music enters, unless it has a place of its own.
    enter: Option<Enter>,
    bridge: Option<Route>,
    why: Why,
}

/// The rule for leaving a pass for a segment. In a bridge that has none of its own, it is that of what was left for it.
fn rule_for<'a>(planner: Planner<'a>, leaving: &Pass, to: Option<SegmentId>) -> (Option<RuleId>, &'a Rule) {
    let holds = |id| planner.arrangement.score.condition(id).is_none_or(|when| when.holds(planner.values, 0.0));
    let own = planner.arrangement.rule(leaving.route.segment, to, &holds);
    match leaving.route.crossing.as_ref().and_then(|crossing| crossing.from) {
        Some((left, _)) if own.1.from == Scope::Any => planner.arrangement.rule(Some(left), to, &holds),
        _ => own,
    }
}

/// A rule with what a request overrides in it (ASK-8).
fn overridden(rule: &Rule, go: &Go, at: Option<Grid>) -> Rule {
    let rule = Rule { at: at.or(go.at).unwrap_or(rule.at), enter: go.enter.unwrap_or(rule.enter), ..*rule };
    match go.fade.map(Fade::from) {
        None => rule,
        fade => Rule { fade_in: fade, fade_out: fade, fade_in_is_shared: true, overlap: Duration::ZERO, ..rule },
    }
}

impl<'a> Draft<'a> {
    /// `forecast` has all that will have been drawn by then. `at` is a grid in place of the rule's.
    pub fn new(
        planner: Planner<'a>,
        forecast: &Forecast<'_>,
        wish: &Wish,
        claim: ClaimId,
        leaving: Pass,
        at: Option<Grid>,
    ) -> Self {
        let (arrangement, go, from) = (planner.arrangement, &wish.go, leaving.route.segment);
        let with_rule = |music: Bookmark| (rule_for(planner, &leaving, music.segment), music);
        let resumed = forecast.resumed(wish).map(with_rule);
        let resumed = resumed.filter(|((_, rule), _)| go.enter.unwrap_or(rule.enter) == Enter::Resume);
        let has_its_place = resumed.is_some() || wish.bookmark.is_some();
        let ((rule_id, written), music) = resumed.unwrap_or_else(|| with_rule(forecast.music(wish)));
        let named = written.member.filter(|_| !has_its_place).and_then(|member| forecast.music_at(wish, member));
        let music = named.unwrap_or(music);

        let mut rule = overridden(written, go, at);
        if leaving.route.is_bridge() {
            // A bridge plays to its end, and the request changes only where it leads (FORM-3).
            rule = Rule { at: Grid::End, enter: rule.enter, late: rule.late, pickup: rule.pickup, ..Rule::DEFAULT };
        }
        let bridge = rule
            .via
            .filter(|_| !go.direct && (from.is_some() || rule.from == Scope::Stop))
            .map(|via| forecast.music(&Go::to(via).into()));
        let bridge = bridge.filter(|bridge| ![None, from, music.segment].contains(&bridge.segment));
        let bridge = bridge.map(|bridge| Route { plays: 0, ..bridge.route(claim, arrangement) });

        let rule_id = rule_id.filter(|_| !leaving.route.is_bridge());
        let transition = rule_id.and_then(|id| arrangement.score.transitions.get(id));
        let quote =
            transition.map(|&transition| RuleQuote { transition, from: written.from, to: written.to, at: written.at });
        let (via, is_hurried) = (bridge.and_then(|bridge| bridge.segment), at.is_some() && !leaving.route.is_bridge());
        let why = Why { rule: rule_id, quote, via, is_hurried, ..Why::default() };
        Draft {
            enter: (!has_its_place).then_some(rule.enter),
            join: Join::new(planner, leaving, rule),
            claim,
            music,
            bridge,
            why,
        }
    }

    /// The same with nothing added by its rule or left out, as for a seek.
    pub fn plain(mut self) -> Self {
        self.join.rule = Rule { stinger: None, pickup: true, tail: true, ..self.join.rule };
        self
    }

    /// The score's `lead`, or a longer one of the target's or the bridge's own.
    fn lead(&self) -> i64 {
        let arrangement = self.join.planner.arrangement;
        let own = [self.music.segment, self.why.via].into_iter().flatten();
        own.map(|segment| arrangement.segments[segment].lead).fold(arrangement.lead, i64::max)
    }

    /// The time from the boundary to the target's entry: that of the bridge.
    pub fn crossing(&self) -> Exact {
        self.why.via.map_or(Exact::ZERO, |bridge| self.join.planner.arrangement.segments[bridge].end())
    }

    /// The last boundary of the pass, which an overlap can bring forward.
    fn end(&self) -> ClockTime {
        let Join { planner, leaving, rule, overlap } = &self.join;
        let layout = leaving.layout(planner.arrangement).filter(|_| rule.at == Grid::End);
        leaving.end - layout.map_or(Exact::ZERO, |own| *overlap - own.overlap)
    }

    /// The last boundary of the pass that is not after a time, unless every frame is one.
    pub fn last_boundary(&self, until: ClockTime) -> Option<ClockTime> {
        let Join { planner, leaving, rule, .. } = &self.join;
        let layout = leaving.layout(planner.arrangement).filter(|layout| !layout.is_continuous(rule.at))?;
        let step = || Some(leaving.origin + layout.last_on_grid(rule.at, until - leaving.origin)?);
        if until.reaches(self.end()) { Some(self.end()) } else { step() }
    }

    pub fn plan(&self, search: &mut Search, stamp: Stamp) -> Option<Plan> {
        let Join { planner, leaving, rule, .. } = &self.join;
        search.window = Window { from: search.window.from, ..planner.window(stamp, self.lead()) };
        let (searched, layout) = (Pass { end: self.end(), ..*leaving }, leaving.layout(planner.arrangement));
        let boundary = search.within(&searched, layout, rule.at, |time| self.join.shape(&self.entering(time)).2)?;
        Some(self.join.complete(Boundary { why: self.why, ..boundary }, self.entering(boundary.time)))
    }

    fn entering(&self, time: ClockTime) -> Pass {
        let Join { planner: Planner { arrangement, course, .. }, leaving, rule, .. } = &self.join;
        let here: Option<(SegmentId, Exact)> = leaving.route.segment.map(|segment| (segment, time - leaving.origin));
        let from = leaving.route.crossing.as_ref().and_then(|crossing| crossing.from).or(here);
        let onward = course.memory.entry(&self.music, self.enter, from, arrangement);
        if let Some(bridge) = self.bridge {
            let crossing = Some(Crossing { from, onward, has_pickup: rule.pickup });
            return Pass::new(arrangement, Route { crossing, ..bridge }, Arrival::Asked, time, Exact::ZERO);
        }
        let pass = Pass::new(arrangement, onward.route(self.claim, arrangement), Arrival::Asked, time, onward.position);
        if rule.pickup { pass } else { pass.without_pickup(arrangement) }
    }
}
