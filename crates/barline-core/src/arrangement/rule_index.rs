//! Finds a rule by its two sides, in a time that does not depend on how many rules there are.

use rustc_hash::FxHashMap;

use crate::model::score::{RuleId, Scope, Score};

#[derive(Debug)]
pub(super) struct RuleIndex(FxHashMap<(Scope, Scope), RuleId>);

impl RuleIndex {
    pub(super) fn new(score: &Score) -> RuleIndex {
        let mut index = FxHashMap::default();
        for (id, rule) in score.rules.iter() {
            index.entry((rule.from, rule.to)).or_insert(id);
        }
        RuleIndex(index)
    }

    /// The rule of the first pair that has one, trying every `to` for each `from`.
    pub(super) fn first(
        &self,
        mut from: impl Iterator<Item = Scope>,
        to: impl Iterator<Item = Scope> + Clone,
    ) -> Option<RuleId> {
        from.find_map(|from| to.clone().find_map(|to| self.0.get(&(from, to)).copied()))
    }
}
