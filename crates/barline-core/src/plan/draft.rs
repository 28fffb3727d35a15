//! A rule applied to one pass and one target: what enters, how the old music leaves, and how early that begins.

use super::search::Why;
use super::{Arrival, Bookmark, Boundary, ClaimId, Crossing, LeadIn, Pass, Plan, Planner, Route, Search, Window, Wish};
use crate::model::event::RuleQuote;
use crate::model::score::{Align, Rule, Scope, SegmentId};
use crate::ramp::Ramp;
use crate::time::{ClockFrame, ClockTime, Duration, Exact, Grid, Stamp};

/// How the old music leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Departure {
    /// It ends as written, with no ramp (SOUND-2).
    Butt,
    /// It is cut at the end of its pass: tails ring on, and the rest ramps out (SOUND-4).
    RingOut,
    /// It is cut inside a pass, tails and all (SOUND-4).
    Cut(Ramp<ClockFrame>),
    /// It plays on and loops under a fade (SOUND-5).
    Fade(Ramp<ClockFrame>),
    /// It fades over what is left of its pass (FORM-7).
    Overlap(Ramp<ClockFrame>),
}

impl Departure {
    pub fn ramp(self) -> Option<Ramp<ClockFrame>> {
        match self {
            Departure::Butt | Departure::RingOut => None,
            Departure::Cut(ramp) | Departure::Fade(ramp) | Departure::Overlap(ramp) => Some(ramp),
        }
    }

    /// Whether a pass of the old music still plays, given that it leaves on `boundary`.
    pub fn spares(self, pass: &Pass, boundary: ClockTime) -> bool {
        let loops_under = |fade: Ramp<ClockFrame>| pass.arrival == Arrival::Loop && pass.start.nearest() < fade.end;
        pass.start.is_before(boundary) || matches!(self, Departure::Fade(fade) if loops_under(fade))
    }
}

/// A transition of which only the boundary is still open.
pub(super) struct Draft<'a> {
    join: Join<'a>,
    wish: &'a Wish,
    claim: ClaimId,
    music: Bookmark,
    why: Why,
}

impl<'a> Draft<'a> {
    /// `music` is what the wish starts, given all that will have been drawn by then.
    pub fn new(
        planner: Planner<'a>,
        wish: &'a Wish,
        music: Bookmark,
        claim: ClaimId,
        leaving: Pass,
        hurried: Option<Grid>,
    ) -> Self {
        let (arrangement, go, from) = (planner.arrangement, wish.go, leaving.route.segment);

        let (mut rule_id, mut rule) = arrangement.rule(from, music.segment);
        if let Some((left, _)) = leaving.route.crossing.and_then(|crossing| crossing.from)
            && rule.from == Scope::Any
        {
            (rule_id, rule) = arrangement.rule(Some(left), music.segment);
        }
        let transition = rule_id.and_then(|id| arrangement.score.transitions.get(id));

        let quote = transition.map(|&transition| RuleQuote { transition, from: rule.from, to: rule.to, at: rule.at });
        let enter = go.enter.unwrap_or(rule.enter);
        let rule = match go.fade {
            // A bridge plays to its end, and the request changes only where it leads (FORM-3).
            _ if leaving.route.is_bridge() => Rule { at: Grid::End, enter, late: rule.late, ..Rule::DEFAULT },
            None => Rule { at: hurried.or(go.at).unwrap_or(rule.at), enter, ..*rule },
            fade => Rule {
                at: hurried.or(go.at).unwrap_or(rule.at),
                enter,
                fade_in: fade,
                fade_out: fade,
                fade_in_is_shared: true,
                overlap: Duration::ZERO,
                ..*rule
            },
        };
        let is_apart = |bridge| Some(bridge) != from && Some(bridge) != music.segment;
        let via = rule.via.filter(|&bridge| !go.direct && from.is_some() && is_apart(bridge));
        let why = match leaving.route.is_bridge() {
            true => Why::default(),
            false => Why { rule: rule_id, quote, via, is_hurried: hurried.is_some(), is_written: false },
        };
        Draft { join: Join::new(planner, leaving, rule), wish, claim, music, why }
    }

    /// The score's `lead`, or a longer one of the target's or the bridge's own.
    fn lead(&self) -> i64 {
        let arrangement = self.join.planner.arrangement;
        let own = [self.music.segment, self.why.via].into_iter().flatten();
        own.map(|segment| arrangement.segments[segment].lead).fold(arrangement.lead, i64::max)
    }

    pub fn plan(&self, search: &mut Search, stamp: Stamp) -> Option<Plan> {
        let Join { planner, leaving, rule, overlap } = self.join;
        search.window = Window { from: search.window.from, ..planner.window(stamp, self.lead()) };
        let layout = leaving.layout(planner.arrangement);
        let early = layout.filter(|_| rule.at == Grid::End).map_or(Exact::ZERO, |own| overlap - own.overlap);
        let searched = Pass { end: leaving.end - early, ..leaving };
        let boundary = search.within(&searched, layout, rule.at, |time| self.join.shape(&self.entering(time)).2)?;
        Some(self.join.complete(Boundary { why: self.why, ..boundary }, self.entering(boundary.time)))
    }

    fn entering(&self, time: ClockTime) -> Pass {
        let Join { planner: Planner { arrangement, course, .. }, leaving, rule, .. } = self.join;
        let here: Option<(SegmentId, Exact)> = leaving.route.segment.map(|segment| (segment, time - leaving.origin));
        let from = leaving.route.crossing.and_then(|crossing| crossing.from).or(here);
        let onward = course.forecast(leaving).entry(self.wish, self.music, rule.enter, from);
        let (route, position) = match self.why.via {
            None => (onward.route(self.claim, arrangement), onward.position),
            segment => {
                let crossing = Some(Crossing { from, onward });
                (Route { segment, crossing, claim: self.claim, ..Route::default() }, Exact::ZERO)
            }
        };
        Pass::new(arrangement, route, Arrival::Asked, time, position)
    }
}

/// The sound of leaving one pass under one rule, whatever enters.
#[derive(Clone, Copy)]
pub(super) struct Join<'a> {
    planner: Planner<'a>,
    leaving: Pass,
    rule: Rule,
    /// How long before the end of its last bar the pass is left, under `at = "end"`.
    overlap: Exact,
}

impl<'a> Join<'a> {
    pub fn new(planner: Planner<'a>, leaving: Pass, rule: Rule) -> Self {
        let layout = leaving.layout(planner.arrangement).filter(|_| rule.at == Grid::End);
        let overlap = layout.map_or(Exact::ZERO, |layout| {
            let asked = layout.timeline.measure_back(rule.overlap, layout.length).min(layout.length - Exact::frames(1));
            asked.max(layout.overlap)
        });
        Join { planner, leaving, rule, overlap }
    }

    pub fn complete(&self, boundary: Boundary, entering: Pass) -> Plan {
        let (departure, fade_in, lead_in) = self.shape(&entering);
        let Join { leaving, rule, .. } = *self;
        Plan { boundary: Boundary { lead_in, ..boundary }, leaving, departure, entering, fade_in, rule }
    }

    /// The frames that a fade covers, unless it has none.
    fn span(&self, fade: Option<Duration>, measured_in: &Pass, time: ClockTime) -> Option<(ClockFrame, ClockFrame)> {
        let (start, end) = match self.rule.align {
            _ if self.overlap > Exact::ZERO => (time, time + self.overlap),
            Align::Start => (time, time + self.planner.measure(fade?, measured_in, time)),
            Align::End => (time - self.planner.measure_back(fade?, measured_in, time), time),
        };
        Some((start.nearest(), end.nearest())).filter(|(start, end)| start < end)
    }

    /// How the old music leaves and the new one fades in, for one boundary, and how early that begins.
    fn shape(&self, entering: &Pass) -> (Departure, Option<Ramp<ClockFrame>>, LeadIn) {
        let Planner { arrangement, course, .. } = self.planner;
        let (time, frame) = (entering.start, entering.start.nearest());
        // A short bridge can be heard after the pickup of what it leads to.
        let with_onward = course.forecast(*entering).take(1 + usize::from(entering.route.is_bridge()));
        let pickup = with_onward.map(|pass| pass.start.nearest() - pass.pickup(arrangement)).fold(frame, Ord::min);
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
                course.forecast(self.leaving).nth(1).is_none_or(|next| next.arrival != Arrival::Loop)
            }
            Departure::Butt | Departure::Fade(_) | Departure::Overlap(_) => false,
        };
        let ramps = ramps || entering.is_part_way() && fade_in.is_none();
        (departure, fade_in, LeadIn::new(frame - audible, if ramps { arrangement.ramp } else { 0 }))
    }

    fn departure(&self, entering: &Pass) -> Departure {
        let (arrangement, time) = (self.planner.arrangement, entering.start);
        let Some(layout) = self.leaving.layout(arrangement) else { return Departure::Butt };
        let fade = self.span(self.rule.fade_out, &self.leaving, time);
        let is_written = self.rule.at == Grid::End
            && (entering.route.segment.is_some() || self.leaving.route.is_bridge())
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
