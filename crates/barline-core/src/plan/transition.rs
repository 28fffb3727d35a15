//! The plan for a change of segment: its boundary, what enters there, and how the old music leaves.

use super::search::PassedOver;
use super::{Arrival, Boundary, ClaimId, LeadIn, Pass, Planner, Route, Search, Window};
use crate::mix::Ramp;
use crate::model::event::{Landing, RuleQuote};
use crate::model::request::Go;
use crate::model::score::{Align, Enter, Rule, RuleId};
use crate::time::{Duration, Exact, Frame, Grid, Stamp};

/// How the old music leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Departure {
    /// It ends as written, with no ramp (SOUND-2).
    Butt,
    /// It is cut at the end of its pass: tails ring on, and the rest ramps out (SOUND-4).
    RingOut,
    /// It is cut inside a pass, tails and all (SOUND-4).
    Cut(Ramp),
    /// It plays on and loops under a fade (SOUND-5).
    Fade(Ramp),
    /// It fades over what is left of its pass (FORM-7).
    Overlap(Ramp),
}

impl Departure {
    pub fn ramp(self) -> Option<Ramp> {
        match self {
            Departure::Butt | Departure::RingOut => None,
            Departure::Cut(ramp) | Departure::Fade(ramp) | Departure::Overlap(ramp) => Some(ramp),
        }
    }

    /// Whether a pass of the old music still plays, given that it leaves on `boundary`.
    pub fn spares(self, pass: &Pass, boundary: Exact) -> bool {
        let loops_under = |fade: Ramp| pass.arrival == Arrival::Loop && pass.start.nearest() < fade.end;
        pass.start + Exact::INSTANT < boundary || matches!(self, Departure::Fade(fade) if loops_under(fade))
    }
}

/// How the target is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    /// By a transition.
    Change,
    /// The music gets there by itself before any boundary can be met (ASK-4).
    Arrive,
    /// By sending the bridge that is playing there (FORM-3).
    Redirect,
}

/// A transition that is ready to be committed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    pub way: Way,
    pub boundary: Boundary,
    /// The pass in which the boundary falls, or that ends on it.
    pub leaving: Pass,
    pub departure: Departure,
    pub entering: Pass,
    pub fade_in: Option<Ramp>,
    /// The rule, with the request's overrides.
    pub rule: Rule,
    pub rule_id: Option<RuleId>,
    pub is_hurried: bool,
}

/// A rule applied to one pass and one target. Only the boundary is still open.
struct Draft<'a> {
    planner: Planner<'a>,
    leaving: Pass,
    route: Route,
    rule: Rule,
    rule_id: Option<RuleId>,
    /// How long before the end of its last bar the pass is left, under `at = "end"`.
    overlap: Exact,
}

impl<'a> Planner<'a> {
    /// Plans a request. `missed` is a boundary for which its audio came too late.
    pub fn plan(self, go: &Go, claim: ClaimId, stamp: Stamp, missed: Option<&Boundary>) -> Option<Plan> {
        let route = self.forecast(self.course.playing).route(go, claim);
        let own_lead = route.segment.map_or(0, |segment| self.arrangement.segments[segment].lead);
        let mut search = Search::new(self.window(stamp, self.arrangement.lead.max(own_lead)));
        if let Some(missed) = missed {
            search.window.from = missed.time + Exact::INSTANT;
            search.skipped = Some(missed.missed());
        }
        let mut plan = self.search(go, route, search, None)?;
        let Some(max_wait) = plan.rule.max_wait.filter(|_| plan.way == Way::Change) else { return Some(plan) };
        let speed = &self.course.transport.speed;
        let latest = match max_wait.absolute(self.arrangement.rate) {
            Some(wait) => speed.clock_at(Exact::from(stamp.played) + wait),
            None => search.window.from + self.measure(max_wait, &self.course.playing, search.window.from),
        };
        for finer in [Grid::BAR, Grid::BEAT] {
            if plan.boundary.frame() > latest.nearest() {
                let sooner = self.search(go, route, search, Some(finer));
                let sooner = sooner.filter(|sooner| sooner.boundary.frame() < plan.boundary.frame());
                plan = sooner.map_or(plan, |sooner| Plan { is_hurried: true, ..sooner });
            }
        }
        Some(plan)
    }

    /// The same plan at another speed: on its boundary if that can still be met, or else on the next (STATE-3).
    pub fn keep(self, go: &Go, stamp: Stamp, old: &Plan) -> Option<Plan> {
        if old.way != Way::Change {
            return Some(*old);
        }
        let window = Window { from: old.boundary.time, ..self.window(stamp, old.boundary.lead) };
        let search = Search { skipped: old.boundary.skipped, ..Search::new(window) };
        let route = self.forecast(self.course.playing).route(go, old.entering.route.claim);
        let plan = self.search(go, route, search, old.is_hurried.then_some(old.boundary.grid))?;
        Some(Plan { is_hurried: old.is_hurried, ..plan })
    }

    /// Runs through the passes ahead, each with its own grid and its own rule (ASK-3).
    fn search(self, go: &Go, route: Route, mut search: Search, grid: Option<Grid>) -> Option<Plan> {
        let mut before: Option<Pass> = None;
        for pass in self.forecast(self.course.playing) {
            if let Some(leaving) = before.filter(|_| !go.restart && pass.route.is(go.target, self.arrangement)) {
                return Some(self.written_join(Way::Arrive, leaving, pass, &search));
            }
            let plan = if pass.route.leads_to.is_some() {
                self.redirect(go, route, pass, &search)
            } else {
                Draft::new(self, go, route, pass, grid).plan(&mut search)
            };
            if plan.is_some() {
                return plan;
            }
            before = Some(pass);
        }
        None
    }

    fn redirect(self, go: &Go, route: Route, bridge: Pass, search: &Search) -> Option<Plan> {
        let position = self.forecast(bridge).position(&route, go.enter.unwrap_or_default(), &bridge, bridge.end);
        let entering = Pass::new(self.arrangement, route, Arrival::Next, bridge.end, position);
        let plan = self.written_join(Way::Redirect, bridge, entering, search);
        (plan.boundary.commit() >= search.window.audible.max(self.now)).then_some(plan)
    }

    fn written_join(self, way: Way, leaving: Pass, entering: Pass, search: &Search) -> Plan {
        let boundary = Boundary {
            time: entering.start,
            bar_beat: leaving.bar_beat(self.arrangement, entering.start),
            end_of: leaving.ending_at(leaving.layout(self.arrangement), entering.start),
            grid: Grid::End,
            lead: search.window.lead,
            lead_in: LeadIn::new(entering.pickup(self.arrangement), 0),
            skipped: search.skipped,
        };
        let (departure, rule) = (Departure::Butt, Rule::DEFAULT);
        Plan { way, boundary, leaving, departure, entering, fade_in: None, rule, rule_id: None, is_hurried: false }
    }

    /// The same plan, joined from now at the position that it would have reached (LOAD-1).
    pub fn join_late(self, plan: &Plan) -> Option<Plan> {
        let time = Exact::from(self.now + self.arrangement.ramp);
        if time <= plan.boundary.time {
            return Some(*plan);
        }
        let leaving = self.forecast(self.course.playing).find(|pass| time <= pass.end)?;
        let position = plan.entering.layout(self.arrangement)?.wrap(time - plan.entering.origin);
        let rule = Rule { at: Grid::Now, align: Align::Start, ..plan.rule };
        let (route, rule_id) = (plan.entering.route, plan.rule_id);
        let draft = Draft { planner: self, leaving, route, rule, rule_id, overlap: Exact::ZERO };
        let skipped: Option<PassedOver> = Some(plan.boundary.missed());
        let bar_beat = leaving.bar_beat(self.arrangement, time);
        let boundary = Boundary { time, bar_beat, end_of: None, grid: Grid::Now, skipped, ..plan.boundary };
        Some(draft.complete(boundary, Pass::new(self.arrangement, route, Arrival::Asked, time, position)))
    }

    pub fn landing_of(self, plan: &Plan, stamp: Stamp) -> Landing {
        let via = plan.entering.route.leads_to.and(plan.entering.route.segment);
        let is_written = plan.way == Way::Arrive;
        let quote = |id| {
            let Rule { from, to, at, .. } = *self.arrangement.score.rules.get(id)?;
            Some(RuleQuote { transition: *self.arrangement.score.transitions.get(id)?, from, to, at })
        };
        Landing {
            is_hurried: plan.is_hurried,
            is_written,
            rule: plan.rule_id,
            quote: plan.rule_id.and_then(quote),
            via,
            ..self.landing(&plan.boundary, stamp)
        }
    }
}

impl<'a> Draft<'a> {
    fn new(planner: Planner<'a>, go: &Go, target: Route, leaving: Pass, grid: Option<Grid>) -> Draft<'a> {
        let arrangement = planner.arrangement;
        let (rule_id, &written) = arrangement.rule(leaving.route.segment, target.segment);
        let mut rule =
            Rule { at: grid.or(go.at).unwrap_or(written.at), enter: go.enter.unwrap_or(written.enter), ..written };
        if let Some(fade) = go.fade {
            let fade = Some(fade);
            rule = Rule { fade_in: fade, fade_out: fade, fade_in_is_shared: true, overlap: Duration::ZERO, ..rule };
        }
        let mut route = target;
        let is_apart = |bridge| Some(bridge) != leaving.route.segment && Some(bridge) != target.segment;
        if let Some(bridge) =
            rule.via.filter(|&bridge| !go.direct && leaving.route.segment.is_some() && is_apart(bridge))
        {
            let enter = Some(rule.enter).filter(|&enter| enter != Enter::SamePosition);
            route = Route {
                segment: Some(bridge),
                leads_to: Some(Go { enter, ..*go }),
                claim: target.claim,
                ..Route::default()
            };
            rule.enter = Enter::Start;
        }
        let overlap = leaving.layout(arrangement).filter(|_| rule.at == Grid::End).map_or(Exact::ZERO, |layout| {
            let asked = layout.timeline.measure_back(rule.overlap, layout.length).min(layout.length - Exact::frames(1));
            asked.max(layout.overlap)
        });
        Draft { planner, leaving, route, rule, rule_id, overlap }
    }

    fn plan(&self, search: &mut Search) -> Option<Plan> {
        let layout = self.leaving.layout(self.planner.arrangement);
        let early = layout.filter(|_| self.rule.at == Grid::End).map_or(Exact::ZERO, |own| self.overlap - own.overlap);
        let searched = Pass { end: self.leaving.end - early, ..self.leaving };
        let boundary = search.within(&searched, layout, self.rule.at, |time| self.shape(&self.entering(time)).2)?;
        Some(self.complete(boundary, self.entering(boundary.time)))
    }

    fn entering(&self, time: Exact) -> Pass {
        let position = self.planner.forecast(self.leaving).position(&self.route, self.rule.enter, &self.leaving, time);
        Pass::new(self.planner.arrangement, self.route, Arrival::Asked, time, position)
    }

    fn complete(&self, boundary: Boundary, entering: Pass) -> Plan {
        let (departure, fade_in, lead_in) = self.shape(&entering);
        let Draft { leaving, rule, rule_id, .. } = *self;
        let boundary = Boundary { lead_in, ..boundary };
        Plan { way: Way::Change, boundary, leaving, departure, entering, fade_in, rule, rule_id, is_hurried: false }
    }

    /// The frames that a fade covers, unless it has none.
    fn span(&self, fade: Option<Duration>, measured_in: &Pass, time: Exact) -> Option<(Frame, Frame)> {
        let (start, end) = match self.rule.align {
            _ if self.overlap > Exact::ZERO => (time, time + self.overlap),
            Align::Start => (time, time + self.planner.measure(fade?, measured_in, time)),
            Align::End => (time - self.planner.measure_back(fade?, measured_in, time), time),
        };
        Some((start.nearest(), end.nearest())).filter(|(start, end)| start < end)
    }

    /// How the old music leaves and the new one fades in, for one boundary, and how early that begins.
    fn shape(&self, entering: &Pass) -> (Departure, Option<Ramp>, LeadIn) {
        let (arrangement, time, frame) = (self.planner.arrangement, entering.start, entering.start.nearest());
        let pickup = frame - entering.pickup(arrangement);
        let from_music = self.leaving.route.segment.is_some();
        let measured_in = if self.rule.fade_in_is_shared && from_music { &self.leaving } else { entering };
        let fade_in =
            entering.route.segment.and(self.span(self.rule.fade_in, measured_in, time)).map(|(start, end)| {
                // A fade-in that would hide a pickup begins with it (SOUND-5).
                let early = (start - pickup).max(0);
                let end =
                    if self.rule.align == Align::Start && self.overlap == Exact::ZERO { end - early } else { end };
                Ramp::new(start - early, end, 0.0, 1.0, self.rule.curve)
            });
        let departure = self.departure(entering);
        let fade_out = departure.ramp().filter(|_| !matches!(departure, Departure::Cut(_)));
        let audible = [fade_in, fade_out].into_iter().flatten().fold(pickup, |first, fade| first.min(fade.start));
        let ramps = match departure {
            Departure::Cut(_) | Departure::RingOut => true,
            // A pass that nothing follows ramps out at its end, even under a fade.
            Departure::Fade(_) if self.leaving.end.nearest() < frame + arrangement.ramp => {
                self.planner.forecast(self.leaving).nth(1).is_none_or(|next| next.arrival != Arrival::Loop)
            }
            _ => false,
        };
        let ramps = ramps || entering.is_part_way() && fade_in.is_none();
        (departure, fade_in, LeadIn::new(frame - audible, if ramps { arrangement.ramp } else { 0 }))
    }

    fn departure(&self, entering: &Pass) -> Departure {
        let (arrangement, time) = (self.planner.arrangement, entering.start);
        let Some(layout) = self.leaving.layout(arrangement) else { return Departure::Butt };
        let fade = self.span(self.rule.fade_out, &self.leaving, time);
        let is_written = self.rule.at == Grid::End
            && entering.route.segment.is_some()
            && !entering.is_part_way()
            && self.span(self.rule.fade_in, entering, time).is_none();
        match fade.map(|(start, end)| Ramp::new(start, end, 1.0, 0.0, self.rule.curve)) {
            Some(fade) if self.overlap > Exact::ZERO => Departure::Overlap(fade),
            Some(fade) => Departure::Fade(fade),
            None if !time.is_at(self.leaving.origin + layout.length) => {
                Departure::Cut(Ramp::linear(time.nearest() - arrangement.ramp, time.nearest(), 1.0, 0.0))
            }
            None if is_written => Departure::Butt,
            None => Departure::RingOut,
        }
    }
}
