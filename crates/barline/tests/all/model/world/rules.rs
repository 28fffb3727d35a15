//! The terms on which the pending change would be made from the segment that is playing (ASK-7, ASK-8).

use std::cmp::Reverse;

use super::claims::Asker;
use super::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    /// The segment that would enter.
    pub segment: Option<usize>,
    pub grid: Grid,
    /// `None` for a return, which goes to where its claim was interrupted.
    pub enter: Option<Enter>,
    pub via: Option<usize>,
    pub late: Late,
    /// The place that a group goes on from, if it resumes.
    pub resumed: Music,
    pub arrive: Option<i64>,
}

impl<'a> World<'a> {
    /// `None` if nothing is pending.
    pub(super) fn terms(&mut self, from: Option<usize>) -> Option<Terms> {
        let claim = self.claims.pending()?;
        let held = claim.held.flatten();
        // The first selection cannot enter until the start is back.
        let asked = claim.asked.as_ref().filter(|asked| asked.by != Asker::Opening || claim.id == self.claims.owner);
        let Some((go, by)) = asked.map(|asked| (asked.go.clone(), asked.by)) else {
            let segment = held.map(|place| place.segment);
            return Some(Terms { enter: None, ..self.terms_of_rule(from, segment) });
        };
        let terms = self.terms_of_resuming(from, &go).unwrap_or_else(|| {
            let segment = self.first_of(go.target);
            self.terms_of_rule(from, segment)
        });
        Some(Terms {
            grid: if by == Asker::Opening { Grid::End } else { go.at.unwrap_or(terms.grid) },
            enter: go.enter.or(terms.enter),
            via: terms.via.filter(|_| !go.direct),
            arrive: go.arrive,
            ..terms
        })
    }

    /// VARY-4: a group that was left goes on from there, if the way to that member says `resume`.
    fn terms_of_resuming(&mut self, from: Option<usize>, go: &Go) -> Option<Terms> {
        let Target::Group(group) = go.target else { return None };
        let may_resume =
            go.enter.map_or(self.case.rules.iter().any(|rule| rule.enter == Some(Enter::Resume)), |enter| {
                enter == Enter::Resume
            });
        let Some(place) = self.draws[group].left.filter(|_| may_resume)? else {
            self.ways.open("where does a group resume that was left between members, or not as a group?");
            return None;
        };
        let terms = Terms { resumed: Some(place), ..self.terms_of_rule(from, Some(place.segment)) };
        (go.enter.or(terms.enter) == Some(Enter::Resume)).then_some(terms)
    }

    fn terms_of_rule(&mut self, from: Option<usize>, segment: Option<usize>) -> Terms {
        let rule = self.rule(from, segment);
        let via = rule.and_then(|rule| rule.via);
        Terms {
            segment,
            grid: rule.and_then(|rule| rule.at).unwrap_or(Grid::Bars(1)),
            enter: Some(rule.and_then(|rule| rule.enter).unwrap_or(Enter::Start)),
            via: via.filter(|_| from.is_some() || rule.is_some_and(|rule| rule.from == Some(Target::Stop))),
            late: rule.and_then(|rule| rule.late).unwrap_or(Late::Defer),
            resumed: None,
            arrive: None,
        }
    }

    /// How closely one side of a rule names a segment, or silence, if it does.
    fn closeness(&self, side: Option<Target>, segment: Option<usize>) -> Option<u8> {
        match (side, segment) {
            (None, _) => Some(0),
            (Some(Target::Group(id)), Some(segment)) if self.case.groups[id].members.contains(&segment) => Some(1),
            (Some(Target::Segment(id)), Some(segment)) if id == segment => Some(2),
            (Some(Target::Stop), None) => Some(2),
            _ => None,
        }
    }

    fn rule(&mut self, from: Option<usize>, to: Option<usize>) -> Option<&'a Rule> {
        let best = |rank: fn(u8, u8) -> (u8, u8)| {
            let matches = self.case.rules.iter().enumerate().filter_map(|(id, rule)| {
                let (from, to) = (self.closeness(rule.from, from)?, self.closeness(rule.to, to)?);
                let holds = rule.when.is_none_or(|flag| self.claims.flags[flag]);
                holds.then_some(((from > 0, to > 0, rank(from, to), rule.when.is_some()), Reverse(id)))
            });
            matches.max().map(|(_, Reverse(id))| id)
        };
        let answers = [best(|from, to| (from, to)), best(|from, to| (to, from))];
        let id = self.ways.reading("is segment to group more specific than group to segment?", answers);
        id.map(|id| &self.case.rules[id])
    }

    /// ASK-3: the end of a pass is on every grid, and so is any frame of silence.
    pub(super) fn is_on(&self, grid: Grid) -> bool {
        let Some(place) = self.music else { return true };
        self.is_at_end()
            || match grid {
                Grid::Now => true,
                Grid::Beats(count) => place.position % (count * BEAT) == 0,
                Grid::Bars(count) => place.position % (count * BAR) == 0,
                Grid::Swung => [0, BEAT * 3 / 2].contains(&(place.position % (2 * BEAT))),
                Grid::End => false,
            }
    }

    /// ASK-2.
    pub(super) fn leaves_lead(&mut self, terms: Terms) -> bool {
        let lead = |segment: Option<usize>| segment.and_then(|id| self.case.segments[id].lead).unwrap_or(LEAD);
        let is_first = self.is_opening() && self.claims.top().id == self.claims.owner;
        let stamps = [self.claims.since, if is_first { 0 } else { self.claims.since }];
        let waited = self.boundary() - self.ways.reading("is the first selection stamped anew after a push?", stamps);
        let bridge = terms.via.map_or(0, |id| self.case.segments[id].length);
        let answers = [waited >= lead(terms.segment), waited + bridge >= lead(terms.segment)];
        waited >= lead(terms.via) && self.ways.reading("does a bridge count towards its target's `lead`?", answers)
    }
}
