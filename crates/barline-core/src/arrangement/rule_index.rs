//! Finds a rule by its two sides, in a time that does not depend on how many other rules there are.

use rustc_hash::FxHashMap;

use crate::model::score::{RuleId, Scope, Score};

/// For each pair of sides: its rules with a `when`, in order, and then the first with none (ASK-11).
#[derive(Debug)]
pub(super) struct RuleIndex(FxHashMap<(Scope, Scope), (Vec<RuleId>, Option<RuleId>)>);

impl RuleIndex {
    pub(super) fn new(score: &Score) -> RuleIndex {
        let mut index = RuleIndex(FxHashMap::default());
        for (id, rule) in score.rules.iter() {
            let (conditional, plain) = index.0.entry((rule.from, rule.to)).or_default();
            match score.condition(id) {
                Some(_) => conditional.push(id),
                None => *plain = plain.or(Some(id)),
            }
        }
        index
    }

    /// The rule of the first pair that has one that applies, trying every `to` for each `from`.
    pub(super) fn first(
        &self,
        mut from: impl Iterator<Item = Scope>,
        to: impl Iterator<Item = Scope> + Clone,
        holds: &dyn Fn(RuleId) -> bool,
    ) -> Option<RuleId> {
        let of_pair = |pair| {
            let (conditional, plain) = self.0.get(&pair)?;
            conditional.iter().copied().find(|&id| holds(id)).or(*plain)
        };
        from.find_map(|from| to.clone().find_map(|to| of_pair((from, to))))
    }
}
