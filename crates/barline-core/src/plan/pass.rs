//! One run through a segment, placed in time.

use super::Route;
use crate::arrangement::{Arrangement, LayerLayout, Layout};
use crate::model::score::SegmentId;
use crate::time::{BarBeat, ClockFrame, ClockTime, Exact};

/// How a pass came to play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// By a transition, or as the score's start.
    #[default]
    Asked,
    /// After a pass of the same segment.
    Loop,
    /// After a pass of another segment.
    Next,
    /// After a pass whose `next` is `return`.
    Return,
}

/// One run through a segment (TIME-4).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pass {
    /// What it plays.
    pub route: Route,
    pub(crate) arrival: Arrival,
    /// The time of bar 1, even if the pass is entered later.
    pub origin: ClockTime,
    /// The boundary on which it is entered.
    pub start: ClockTime,
    /// The boundary on which the next pass is entered.
    pub end: ClockTime,
}

/// A region of a pass, on the frames of the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The frame of its sound's first frame.
    pub origin: ClockFrame,
    /// The frame of its own bar 1.
    pub at: ClockFrame,
    /// Where its place ends.
    pub end: ClockFrame,
    /// The end of the last bar, if that falls inside it. What is left of it then is no tail (FORM-8).
    pub cut_at: Option<ClockFrame>,
    /// Whether its repeat starts a frame sooner or later than its length alone would say (TIME-3).
    pub misfits: bool,
}

impl Pass {
    /// The pass that is at `position` on the boundary `start`.
    pub(crate) fn new(
        arrangement: &Arrangement,
        route: Route,
        arrival: Arrival,
        start: ClockTime,
        position: Exact,
    ) -> Pass {
        let layout = route.segment.map(|segment| &arrangement.segments[segment]);
        let origin = start - layout.map_or(Exact::ZERO, |_| position);
        Pass { route, arrival, origin, start, end: layout.map_or(ClockTime::NEVER, |layout| origin + layout.end()) }
    }

    /// Its segment in frames, unless it is silence.
    pub fn layout<'a>(&self, arrangement: &'a Arrangement) -> Option<&'a Layout> {
        self.route.segment.map(|segment| &arrangement.segments[segment])
    }

    /// Whether it is entered after bar 1.
    pub fn is_part_way(&self) -> bool {
        !self.start.is_at(self.origin)
    }

    /// Whether it joins in the middle of its audio, which takes a ramp. A loop's start follows on from its end.
    pub(crate) fn cuts_in(&self) -> bool {
        self.is_part_way() && self.arrival != Arrival::Loop
    }

    /// The frames of pickup that sound before its boundary (SOUND-3).
    pub fn pickup(&self, arrangement: &Arrangement) -> i64 {
        self.layout(arrangement).filter(|_| !self.is_part_way()).map_or(0, |layout| layout.pickup.nearest())
    }

    /// The first frame on which it is heard, unless a fade brings it in.
    pub(crate) fn first_frame(&self, arrangement: &Arrangement) -> ClockFrame {
        self.start.nearest() - if self.cuts_in() { arrangement.ramp } else { self.pickup(arrangement) }
    }

    /// Its segment, if a time is the end of its last bar.
    pub(crate) fn ending_at(&self, layout: Option<&Layout>, time: ClockTime) -> Option<SegmentId> {
        self.route.segment.filter(|_| layout.is_some_and(|layout| time.is_at(self.origin + layout.length)))
    }

    /// The bar and beat at a time, if it has them.
    pub fn bar_beat(&self, arrangement: &Arrangement, time: ClockTime) -> Option<BarBeat> {
        self.layout(arrangement)?.bar_beat(time - self.origin)
    }

    /// The region of a layer that holds a frame, and every later one. The mixer, the loader and the studio all learn
    /// from this what a pass sounds.
    pub(crate) fn placements(
        self,
        layout: &Layout,
        layer: &LayerLayout,
        from: ClockFrame,
    ) -> impl Iterator<Item = Placement> {
        let (last, period) =
            ((self.origin + layout.length).nearest(), layer.period.unwrap_or(layout.length - layout.loop_start));
        layer.regions(ClockTime::from(from) - self.origin).map(move |region| {
            let (at, end) = ((self.origin + region.at).nearest(), (self.origin + region.end).nearest());
            let misfits = (self.origin + region.at).misfits(period);
            Placement { origin: at - region.pickup, at, end, cut_at: (end > last).then_some(last), misfits }
        })
    }
}
