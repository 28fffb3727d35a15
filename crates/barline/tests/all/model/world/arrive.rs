//! A request that names the frame of its entry, with no bend (ASK-13).

use super::rules::Terms;
use super::*;

impl World<'_> {
    /// Whether a request leaves less than `lead`, and so changes nothing.
    pub(super) fn is_too_late(&mut self, go: &Go) -> bool {
        let Some(frame) = go.arrive else { return false };
        let segments = self.case.segments.iter();
        let bridges = self.case.rules.iter().filter_map(|rule| rule.via).filter(|_| !go.direct);
        let most = segments.filter_map(|segment| segment.lead).fold(LEAD, i64::max)
            + bridges.map(|bridge| self.case.segments[bridge].length).max().unwrap_or(0);
        let is_steady = !self.is_paused && self.holds.is_empty() && self.jumps.is_empty();
        if !is_steady || (LEAD..most).contains(&(frame - self.frame)) {
            self.ways.open("the model does not work out whether a frame can just be met");
        }
        frame < self.frame + LEAD
    }

    pub(super) fn is_due_to_arrive(&mut self, frame: i64, terms: Terms) -> bool {
        let left = frame - self.frame - RAMP - terms.via.map_or(0, |bridge| self.case.segments[bridge].length);
        let is_ready = [terms.via, terms.segment].into_iter().flatten().all(|segment| self.is_ready(segment));
        if left < 0 || left == 0 && !(is_ready && self.leaves_lead(terms)) {
            self.ways.open("the model does not follow a request that misses its frame");
        }
        left == 0
    }

    /// The model takes no boundary during a bridge or a jump, and none in a pause.
    pub(super) fn mind_the_frame(&mut self) {
        let frame = self.claims.pending().and_then(|claim| claim.asked.as_ref()?.go.arrive);
        let is_held = self.is_paused || !self.holds.is_empty() || !self.jumps.is_empty();
        let is_bridged = self.case.rules.iter().any(|rule| rule.via.is_some());
        if frame.is_some() && self.claims.get(self.claims.owner).is_none() {
            self.ways.open("the model does not go back to a claim's music before its request arrives");
        }
        if frame.is_some_and(|frame| self.bridge.is_some() || is_held && (is_bridged || frame < self.frame + 6 * BEAT))
        {
            self.ways.open("the model does not follow a request that may miss its frame");
        }
    }
}
