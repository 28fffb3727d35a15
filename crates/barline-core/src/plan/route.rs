//! Where the music is, apart from when. A [`Bookmark`] says all of it, so whatever holds one can go on from there.

use super::ClaimId;
use crate::arrangement::Arrangement;
use crate::model::request::SavedPlace;
use crate::model::score::{Round, SegmentId, Target};
use crate::time::{Duration, Exact, Position, Ratio};

/// A place in the music, with all that decides what follows it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bookmark {
    /// `None` is silence.
    pub segment: Option<SegmentId>,
    /// From bar 1.
    pub position: Exact,
    /// The passes that the segment has left to play, this one included.
    pub plays: u32,
    pub round: Option<Round>,
}

/// What a bridge joins (FORM-3).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    /// The segment that was left for it, and where.
    pub from: Option<(SegmentId, Exact)>,
    pub onward: Bookmark,
}

/// What a pass plays, and what decides the pass after it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Route {
    /// The segment; `None` is silence, which is a pass with no end.
    pub segment: Option<SegmentId>,
    /// The passes that it has left to play, this one included.
    pub(crate) plays: u32,
    pub(crate) round: Option<Round>,
    /// Where it leads, if it is a bridge.
    pub(crate) crossing: Option<Crossing>,
    /// On whose behalf it plays.
    pub(crate) claim: ClaimId,
}

impl Bookmark {
    pub fn target(&self) -> Target {
        self.segment.map_or(Target::Stop, Target::Segment)
    }

    /// Whether asking for a target would ask for this music.
    pub fn is(&self, target: Target, arrangement: &Arrangement) -> bool {
        match (target, self.segment) {
            (Target::Segment(asked), Some(segment)) => asked == segment,
            (Target::Group(group), Some(segment)) => arrangement.segments[segment].groups.contains(&group),
            (target, segment) => target == Target::Stop && segment.is_none(),
        }
    }

    /// The route that goes on from here. What a reload has removed is silence.
    pub fn route(&self, claim: ClaimId, arrangement: &Arrangement) -> Route {
        let segment = self.segment.filter(|&segment| !arrangement.score.segments[segment].retired);
        Route { segment, plays: self.plays, round: self.round, crossing: None, claim }
    }

    /// Keeps its bar and beat through a reload.
    pub fn carry_over(&mut self, before: &Arrangement, after: &Arrangement) {
        if let Some(segment) = self.segment {
            self.position = after.segments[segment].carried(&before.segments[segment], self.position);
        }
        self.round = self.round.filter(|round| !after.score.groups[round.group].retired);
    }

    pub fn saved(&self, arrangement: &Arrangement) -> SavedPlace {
        let segment = self.route(ClaimId::BASE, arrangement).segment;
        let position = segment.map_or(Position::bar(1), |segment| position_in(segment, self.position, arrangement));
        SavedPlace { segment, position, plays: self.plays, round: self.round }
    }

    pub fn restored(place: SavedPlace, arrangement: &Arrangement) -> Bookmark {
        let layout = place.segment.map(|segment| &arrangement.segments[segment]);
        let position = layout.map_or(Exact::ZERO, |layout| layout.wrap(layout.timeline.locate(place.position)));
        Bookmark { segment: place.segment, position, plays: place.plays, round: place.round }
    }
}

/// A position as it holds at any rate: a bar and a beat or, with no bars, seconds.
fn position_in(segment: SegmentId, position: Exact, arrangement: &Arrangement) -> Position {
    let layout = &arrangement.segments[segment];
    let seconds = Ratio::new(position.nearest().max(0) as u64, arrangement.rate.into());
    if layout.has_grid { layout.timeline.position_at(position) } else { Position::After(Duration::Seconds(seconds)) }
}

impl Route {
    /// Its segment, or a stop.
    pub fn target(&self) -> Target {
        self.at(Exact::ZERO).target()
    }

    /// Whether it is a bridge.
    pub fn is_bridge(&self) -> bool {
        self.crossing.is_some()
    }

    pub(crate) fn at(&self, position: Exact) -> Bookmark {
        Bookmark { segment: self.segment, position, plays: self.plays, round: self.round }
    }

    /// The music that it stands for: its own or, as a bridge, that to which it leads.
    pub(crate) fn destination(&self) -> Bookmark {
        self.crossing.map_or(self.at(Exact::ZERO), |crossing| crossing.onward)
    }

    /// Has a group that holds its destination go on from there, unless that group is playing it already (VARY-1).
    pub(crate) fn join_group_of(&mut self, target: Target) {
        let round = self.crossing.as_mut().map_or(&mut self.round, |crossing| &mut crossing.onward.round);
        if let Target::Group(group) = target
            && round.is_none_or(|round| round.group != group)
        {
            *round = Some(Round { group, drawn: 1, draws: None });
        }
    }
}
