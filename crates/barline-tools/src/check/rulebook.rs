//! The rules that apply while one condition holds and no other does (ASK-11).

use barline_core::arrangement::Arrangement;
use barline_core::model::score::{Condition, Rule, RuleId, SegmentId};

/// A score's rules, as a request finds them.
#[derive(Clone, Copy)]
pub struct Rulebook<'a> {
    /// The score.
    pub arrangement: &'a Arrangement,
    /// What holds. With `None`, no rule with a `when` applies.
    pub when: Option<&'a Condition>,
}

impl<'a> Rulebook<'a> {
    /// The rules with no `when`.
    pub fn plain(arrangement: &'a Arrangement) -> Rulebook<'a> {
        Rulebook { arrangement, when: None }
    }

    /// The rules while the `when` of one of them holds.
    pub fn around(arrangement: &'a Arrangement, rule: Option<RuleId>) -> Rulebook<'a> {
        Rulebook { arrangement, when: rule.and_then(|rule| arrangement.score.condition(rule)) }
    }

    /// The rule between two segments, where `None` is silence.
    pub fn between(self, from: Option<SegmentId>, to: Option<SegmentId>) -> (Option<RuleId>, &'a Rule) {
        self.arrangement.rule(from, to, &|id| self.arrangement.score.condition(id) == self.when)
    }
}
