//! The pairs of segments that each rule applies to, without trying every pair.
//!
//! `any` stands for a thousand segments, but most of them share their timing. So segments are sorted into kinds that
//! wait alike, and one pair of each two kinds stands for the rest.

use std::collections::{HashMap, HashSet};

use barline_core::arrangement::Arrangement;
use barline_core::score::{Rule, RuleId, Scope, SegmentId};

use super::joins::named;
use super::waits::follower;

/// A pair of segments under one rule. `None` is silence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub from: SegmentId,
    pub to: Option<SegmentId>,
    /// How many segments its `from` stands for.
    pub weight: usize,
}

type Kinds = Vec<Vec<SegmentId>>;

pub(super) struct Routes<'a> {
    arrangement: &'a Arrangement,
    /// The segments that a rule from `any` can leave, since they have no rule for every target.
    sources: Kinds,
    targets: Kinds,
}

impl<'a> Routes<'a> {
    /// The routes among the segments that a game asks for.
    pub(super) fn new(arrangement: &'a Arrangement, askable: &[SegmentId]) -> Routes<'a> {
        let score = &arrangement.score;
        let closed: HashSet<Scope> =
            score.rules.values().filter(|rule| rule.to == Scope::Any).map(|rule| rule.from).collect();
        let open = askable.iter().filter(|&&id| !arrangement.scopes(Some(id)).any(|scope| closed.contains(&scope)));
        let timing = |id: SegmentId| {
            let (segment, layout) = (&score.segments[id], &arrangement.segments[id]);
            let tempos = (segment.tempo, segment.meter, &segment.tempos, &segment.meters);
            format!(
                "{:?}",
                (tempos, layout.end(), layout.loop_start, &layout.cues, arrangement.rule(Some(id), None).1.at)
            )
        };
        let sources = kinds(open, |id| (timing(id), follower(arrangement, id).map(timing)));
        let targets = kinds(askable.iter(), |id| (arrangement.segments[id].pickup, arrangement.segments[id].lead));
        Routes { arrangement, sources, targets }
    }

    /// Each segment that a rule from `any` can leave.
    pub(super) fn open(&self) -> Vec<SegmentId> {
        let mut open = self.sources.concat();
        open.sort_unstable();
        open
    }

    /// The routes of a rule; `id` is `None` for the default. There are none if it never applies to a segment.
    pub(super) fn of(&self, id: Option<RuleId>, rule: &Rule) -> Vec<Route> {
        let own = singly(named(&self.arrangement.score, &rule.from));
        let sources = if rule.from == Scope::Any { &self.sources } else { &own };
        sources.iter().flat_map(|kind| self.leaving(id, rule, kind)).collect()
    }

    /// The routes of a rule from one kind of segment.
    pub(super) fn leaving(&self, id: Option<RuleId>, rule: &Rule, sources: &[SegmentId]) -> Vec<Route> {
        let arrangement = self.arrangement;
        let own = singly(named(&arrangement.score, &rule.to));
        let targets = if rule.to == Scope::Any { &self.targets } else { &own };
        // Only a rule that names it on both sides is for restarting a segment.
        let restarts = matches!(rule.from, Scope::Segment(_)) && rule.from == rule.to;
        let route = |from: SegmentId, to: Option<SegmentId>| {
            let applies = (restarts || to != Some(from)) && arrangement.rule(Some(from), to).0 == id;
            applies.then_some(Route { from, to, weight: sources.len() })
        };
        let first_into = |kind: &Vec<SegmentId>| {
            let pairs = || sources.iter().flat_map(|&from| kind.iter().filter_map(move |&to| route(from, Some(to))));
            // A target that follows anyway is met sooner than the others of its kind.
            pairs().find(|route| follower(arrangement, route.from) != route.to).or_else(|| pairs().next())
        };
        let mut routes: Vec<Route> = targets.iter().filter_map(first_into).collect();
        if routes.is_empty() && matches!(rule.to, Scope::Any | Scope::Stop) {
            routes.extend(sources.iter().find_map(|&from| route(from, None)));
        }
        routes
    }
}

fn singly(segments: &[SegmentId]) -> Kinds {
    segments.iter().map(|&segment| vec![segment]).collect()
}

fn kinds<'s, Key: Eq + std::hash::Hash>(
    segments: impl Iterator<Item = &'s SegmentId>,
    key: impl Fn(SegmentId) -> Key,
) -> Kinds {
    let (mut kinds, mut places) = (Kinds::new(), HashMap::new());
    for &segment in segments {
        let place = *places.entry(key(segment)).or_insert(kinds.len());
        kinds.resize(kinds.len().max(place + 1), Vec::new());
        kinds[place].push(segment);
    }
    kinds
}
