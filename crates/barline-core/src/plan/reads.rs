//! The audio that a pass reads first, for the loader and for deciding whether it is ready (LOAD-1).

use super::{Arrival, ClaimId, Pass, Plan, Planner, Wish};
use crate::arrangement::Arrangement;
use crate::model::score::SegmentId;
use crate::supply::Need;
use crate::time::ClockFrame;

/// What one layer reads first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Read {
    pub segment: SegmentId,
    pub layer: usize,
    /// The frame of its sound's first frame.
    pub origin: ClockFrame,
    pub need: Need,
}

impl<'a> Planner<'a> {
    /// What each layer of a pass reads first, if it sounds from a frame on. The pass may be of a score that is yet to
    /// take over.
    pub fn reads(self, arrangement: &'a Arrangement, pass: Pass, from: ClockFrame) -> impl Iterator<Item = Read> + 'a {
        let (segment, layout) = (pass.route.segment, pass.layout(arrangement));
        let (memory, now) = (&self.course.memory, self.now);
        layout.map_or(&[][..], |layout| &layout.layers).iter().enumerate().filter_map(move |(index, layer)| {
            let origin = pass.placements(layout?, layer, from).next()?.origin;
            let sound = *layer.sounds.get(memory.peek(&arrangement.score, &layer.written.files).0)?;
            let need = Need { sound, position: (from - origin).max(0), wait: (from.max(origin) - now).max(0) };
            Some(Read { segment: segment?, layer: index, origin, need })
        })
    }

    /// The same from where the pass is first heard.
    pub fn first_reads(self, pass: Pass) -> impl Iterator<Item = Read> + 'a {
        self.reads(self.arrangement, pass, pass.first_frame(self.arrangement))
    }

    /// The same for a wish that has no boundary yet, as if it entered in a second.
    pub fn wish_reads(self, wish: &Wish) -> impl Iterator<Item = Read> + use<'a> {
        let place = self.course.forecast(*self.course.playing()).entry_at_end(wish);
        let (route, soon) =
            (place.route(ClaimId::NOBODY, self.arrangement), self.now + i64::from(self.arrangement.rate));
        self.first_reads(Pass::new(self.arrangement, route, Arrival::Return, soon.into(), place.position))
    }

    /// The same for what a plan brings in, and for what its bridge leads to.
    pub fn entry_reads(self, plan: &Plan) -> impl Iterator<Item = Read> + use<'a> {
        let onward = plan.entering.route.crossing.and_then(|_| self.course.forecast(plan.entering).nth(1));
        let entering = self.reads(self.arrangement, plan.entering, plan.boundary.commit());
        entering.chain(self.first_reads(onward.unwrap_or_default()))
    }
}
