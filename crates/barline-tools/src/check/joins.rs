//! The joins that a score writes out, at which one pass follows another with no fade (SOUND-2).

use barline_core::arrangement::Arrangement;
use barline_core::model::score::{Enter, Order, Scope, Score, SegmentId, Table, Target};
use barline_core::time::{Exact, Grid};

/// The most joins that are judged for one segment, and made for one side of a rule. It keeps the work linear.
const MOST_JOINS: usize = 64;

/// What follows a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sequel {
    pub to: SegmentId,
    /// Where it enters.
    pub entry: Exact,
}

/// The segments that one side of a rule names. `any` and `stop` name none.
pub(super) fn named<'a>(score: &'a Score, scope: &'a Scope) -> &'a [SegmentId] {
    match scope {
        Scope::Segment(segment) => std::slice::from_ref(segment),
        Scope::Group(group) => &score.groups[*group].members.values,
        Scope::Stop | Scope::Any => &[],
    }
}

/// The segments that a target can play.
pub(super) fn played<'a>(score: &'a Score, target: &'a Target) -> &'a [SegmentId] {
    match target {
        Target::Segment(segment) => std::slice::from_ref(segment),
        Target::Group(group) => &score.groups[*group].members.values,
        _ => &[],
    }
}

/// For each segment: its loop, its `next`, its group's next members, a bridge's targets, and rules with `at = "end"`.
pub(super) fn written(arrangement: &Arrangement) -> Table<SegmentId, Vec<Sequel>> {
    let score = &*arrangement.score;
    let mut joins: Table<SegmentId, Vec<Sequel>> = score.segments.values().map(|_| Vec::new()).collect();
    let mut add = |from: SegmentId, to: SegmentId| {
        let join = Sequel { to, entry: if from == to { arrangement.segments[to].loop_start } else { Exact::ZERO } };
        let is_butt = arrangement.segments[from].overlap == Exact::ZERO;
        if is_butt && joins[from].len() < MOST_JOINS && !joins[from].contains(&join) {
            joins[from].push(join);
        }
    };
    let mut is_bridge: Table<SegmentId, bool> = score.segments.values().map(|_| false).collect();
    for rule in score.rules.values() {
        let targets = named(score, &rule.to).iter().filter(|_| rule.enter == Enter::Start);
        if let Some(bridge) = rule.via {
            is_bridge[bridge] = true;
            targets.for_each(|&to| add(bridge, to));
        } else if rule.at == Grid::End && (rule.fade_in, rule.fade_out) == (None, None) {
            let overlaps = |from: SegmentId| arrangement.segments[from].timeline.measure(rule.overlap, Exact::ZERO);
            for &from in named(score, &rule.from).iter().filter(|&&from| overlaps(from) == Exact::ZERO) {
                targets.clone().filter(|&&to| to != from).for_each(|&to| add(from, to));
            }
        }
    }
    for group in score.groups.values() {
        let members = &group.members.values;
        let in_order = group.members.choice.is_none_or(|choice| score.choices[choice].order == Order::Sequence);
        let after_a_round = group.next.as_ref().map_or(&members[..members.len().min(1)], |next| played(score, next));
        for (place, &from) in members.iter().enumerate().filter(|&(_, &from)| score.segments[from].next.is_none()) {
            if in_order {
                members.get(place + 1).or(after_a_round.first()).into_iter().for_each(|&to| add(from, to));
            } else {
                members.iter().filter(|&&to| to != from).for_each(|&to| add(from, to));
            }
        }
    }
    for (id, segment) in score.segments.iter() {
        let loops = segment.next.is_none() && !is_bridge[id] && arrangement.segments[id].groups.is_empty();
        if loops || segment.plays > 1 {
            add(id, id);
        }
        segment.next.iter().flat_map(|next| played(score, next)).for_each(|&to| add(id, to));
    }
    joins
}
