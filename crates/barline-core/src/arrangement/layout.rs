//! One segment, in frames.

use super::Sounds;
use crate::model::score::{CueId, GroupId, Segment, SegmentId, SoundId, Target};
use crate::supply::Fit;
use crate::time::{BarBeat, Exact, Grid, Timeline};

/// A segment at one rate. Times are from bar 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Its tempos and meters.
    pub timeline: Timeline,
    /// Whether it has bars and beats.
    pub has_grid: bool,
    /// Where its last bar ends; at least one frame.
    pub length: Exact,
    /// How long before that the next pass starts.
    pub overlap: Exact,
    /// How much audio comes before bar 1.
    pub pickup: Exact,
    /// Where a loop goes back to.
    pub loop_start: Exact,
    /// Its own `lead`, in frames.
    pub lead: i64,
    /// Its cues, in order.
    pub cues: Vec<(Exact, CueId)>,
    /// The groups that it is a member of.
    pub groups: Vec<GroupId>,
    /// Its layers.
    pub layers: Vec<LayerLayout>,
}

/// A layer at one rate.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerLayout {
    /// A sound for each of its files.
    pub sounds: Vec<SoundId>,
    /// The period at which it repeats, if that is not the pass.
    pub period: Option<Exact>,
}

impl LayerLayout {
    /// Which repeat of the layer is playing at a time, counted from 0.
    pub fn repeat_at(&self, time: Exact) -> i64 {
        self.period.map_or(0, |period| (time + Exact::HALF - Exact::INSTANT).count(period).max(0))
    }
}

impl Layout {
    pub(super) fn new(id: SegmentId, segment: &Segment, rate: u32, sounds: &mut Sounds<'_>) -> Layout {
        let timeline = segment.timeline(rate);
        let one_frame = Exact::frames(1);
        let measure = |duration| timeline.measure(duration, Exact::ZERO).max(one_frame);
        let length = measure(segment.length);
        let pickup = timeline.measure_back(segment.pickup, Exact::ZERO);
        let overlap = timeline.measure_back(segment.overlap, length).min(length - one_frame);
        let loop_start = segment.loop_start.map(|start| timeline.locate(start).min(length - overlap - one_frame));
        let loops = segment.plays > 1 || segment.next.is_none_or(|next| next == Target::Segment(id));
        let layers = segment.layers.iter().map(|layer| {
            let period = layer.length.map(measure).filter(|period| !period.is_at(length));
            let fit = match (period, loop_start) {
                (Some(period), _) => Fit::Pass { start: pickup, end: pickup + period, loops: true },
                (None, Some(start)) => Fit::LoopPoints { start: pickup + start, end: pickup + length },
                (None, None) => Fit::Pass { start: pickup, end: pickup + length, loops },
            };
            LayerLayout { sounds: sounds.of_each(&layer.files, fit), period }
        });
        let mut cues: Vec<_> = segment.cues.iter().map(|&(cue, at)| (timeline.locate(at), cue)).collect();
        cues.sort_unstable();
        Layout {
            has_grid: segment.tempo.is_some(),
            loop_start: loop_start.unwrap_or_default(),
            lead: segment.lead.frames(rate).unwrap_or(0),
            groups: Vec::new(),
            layers: layers.collect(),
            timeline,
            length,
            overlap,
            pickup,
            cues,
        }
    }

    /// Where a pass hands over to the next: its length, less any overlap.
    pub fn end(&self) -> Exact {
        self.length - self.overlap
    }

    /// The first point of a grid that is not before `from`, with steps counted from `origin`. It may be past the end.
    pub fn next_on_grid(&self, grid: Grid, origin: Exact, from: Exact) -> Option<Exact> {
        match grid {
            Grid::End => None,
            Grid::AnyCue => self.cues_from(from).next().map(|cue| cue.0),
            Grid::Cue(name) => self.cues_from(from).find(|cue| cue.1 == name).map(|cue| cue.0),
            _ => self.timeline.next_step(grid, origin, from),
        }
    }

    /// The cues that are not before a time.
    pub fn cues_from(&self, from: Exact) -> impl Iterator<Item = (Exact, CueId)> {
        self.cues[self.cues.partition_point(|cue| cue.0 + Exact::TOLERANCE < from)..].iter().copied()
    }

    /// The time here that has the bar and beat of a time in another segment. With no bars, it is the same time.
    pub fn same_position(&self, other: &Layout, time: Exact) -> Exact {
        if !self.has_grid || !other.has_grid || self.timeline.is_plainly(&other.timeline) {
            return time;
        }
        self.timeline.locate(other.timeline.position_at(time))
    }

    /// Whether every frame is on a grid here, as it is for beats and bars in music that has none.
    pub fn is_continuous(&self, grid: Grid) -> bool {
        grid == Grid::Now || !self.has_grid && matches!(grid, Grid::Beats(_) | Grid::Bars(_) | Grid::Note(_))
    }

    /// The bar and beat at a time, if the segment has them.
    pub fn bar_beat(&self, time: Exact) -> Option<BarBeat> {
        self.has_grid.then(|| self.timeline.bar_beat(time))
    }

    /// A position brought into the segment, as if the segment had looped to get there.
    pub fn wrap(&self, position: Exact) -> Exact {
        if position + Exact::INSTANT < self.end() {
            return position.max(Exact::ZERO).wrapped(self.end());
        }
        self.loop_start + (position - self.loop_start).wrapped(self.end() - self.loop_start)
    }
}
