//! One run through a segment, placed in time.

use super::ClaimId;
use crate::arrangement::{Arrangement, Layout};
use crate::model::request::Go;
use crate::model::score::{ChoiceId, Draws, Enter, GroupId, SegmentId, Target};
use crate::time::{BarBeat, Exact};

/// What a pass plays, and what decides the pass after it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Route {
    /// The segment; `None` is silence, which is a pass with no end.
    pub segment: Option<SegmentId>,
    /// The passes that it has left to play, this one included.
    pub plays: u32,
    /// The group that it was drawn from.
    pub group: Option<GroupId>,
    /// How many members that group has drawn since it was entered.
    pub drawn: u32,
    /// If it is a bridge, where it leads (FORM-3).
    pub leads_to: Option<Go>,
    /// On whose behalf it plays.
    pub claim: ClaimId,
    /// The draw that chose it, to be remembered if it does play.
    pub draw: Option<(ChoiceId, Draws)>,
}

impl Route {
    /// Whether asking for a target would ask for this.
    pub fn is(&self, target: Target, arrangement: &Arrangement) -> bool {
        match (target, self.segment) {
            (Target::Segment(asked), Some(segment)) => asked == segment,
            (Target::Group(group), Some(segment)) => arrangement.segments[segment].groups.contains(&group),
            (target, segment) => target == Target::Stop && segment.is_none(),
        }
    }

    /// Whether it is a target or, as a bridge, leads there.
    pub fn is_bound_for(&self, target: Target, arrangement: &Arrangement) -> bool {
        self.leads_to.map_or_else(|| self.is(target, arrangement), |go| go.target == target)
    }

    /// Its segment, or a stop.
    pub fn target(&self) -> Target {
        self.segment.map_or(Target::Stop, Target::Segment)
    }

    /// The request that would bring the music back to it. A bridge gives way to where it leads.
    pub fn way_back(&self) -> Go {
        let back = Go { within: self.group, plays: Some(self.plays), ..Go::to(self.target()).enter(Enter::Resume) };
        self.leads_to.unwrap_or(back)
    }
}

/// How a pass came to play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arrival {
    /// By a transition, or as the score's start.
    #[default]
    Asked,
    /// After a pass of the same segment.
    Loop,
    /// After a pass of another segment.
    Next,
    /// After an interruption that ran to its end.
    Return,
}

/// One run through a segment (TIME-4). Times are on the score's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pass {
    /// What it plays.
    pub route: Route,
    /// How it came to play.
    pub arrival: Arrival,
    /// The time of bar 1, even if the pass is entered later.
    pub origin: Exact,
    /// The boundary on which it is entered.
    pub start: Exact,
    /// The boundary on which the next pass is entered.
    pub end: Exact,
}

impl Pass {
    /// The pass that is at `position` on the boundary `start`.
    pub(crate) fn new(
        arrangement: &Arrangement,
        route: Route,
        arrival: Arrival,
        start: Exact,
        position: Exact,
    ) -> Pass {
        let origin = start - position;
        let end = route.segment.map_or(Exact::NEVER, |segment| origin + arrangement.segments[segment].end());
        Pass { route, arrival, origin, start, end }
    }

    /// Its segment in frames, unless it is silence.
    pub fn layout<'a>(&self, arrangement: &'a Arrangement) -> Option<&'a Layout> {
        self.route.segment.map(|segment| &arrangement.segments[segment])
    }

    /// Whether it is entered after bar 1.
    pub fn is_part_way(&self) -> bool {
        !self.start.is_at(self.origin)
    }

    /// The frames of pickup that sound before its boundary (SOUND-3).
    pub fn pickup(&self, arrangement: &Arrangement) -> i64 {
        self.layout(arrangement).filter(|_| !self.is_part_way()).map_or(0, |layout| layout.pickup.nearest().0)
    }

    /// Its segment, if a time is the end of its last bar.
    pub fn ending_at(&self, layout: Option<&Layout>, time: Exact) -> Option<SegmentId> {
        self.route.segment.filter(|_| layout.is_some_and(|layout| time.is_at(self.origin + layout.length)))
    }

    /// The bar and beat at a time, if it has them.
    pub fn bar_beat(&self, arrangement: &Arrangement, time: Exact) -> Option<BarBeat> {
        self.layout(arrangement)?.bar_beat(time - self.origin)
    }
}
