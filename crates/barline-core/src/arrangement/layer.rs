//! A layer at one rate. Whatever a score writes, it comes down to regions: sounds with places in the pass.

use super::Sounds;
use crate::model::score::{Layer, SoundId};
use crate::supply::Fit;
use crate::time::Exact;

/// A layer at one rate.
#[derive(Clone, Debug, PartialEq)]
pub struct LayerLayout {
    /// The layer as the score has it.
    pub written: Layer,
    /// A sound for each of its files.
    pub sounds: Vec<SoundId>,
    /// The period at which it repeats, if that is not the pass.
    pub period: Option<Exact>,
    /// How much audio comes before bar 1.
    pickup: Exact,
    /// The length of its segment.
    pass: Exact,
}

/// One sounding of a layer's audio. Times are from bar 1 of the pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The time that is put on a frame: that of the audio's own bar 1.
    pub at: Exact,
    /// The frames of audio before that.
    pub pickup: i64,
    /// Where its place ends. A seamless sound stops there, and any other rings on.
    pub end: Exact,
}

/// What a layer needs to know of its segment.
#[derive(Clone, Copy)]
pub(super) struct PassShape {
    pub pickup: Exact,
    pub loop_start: Option<Exact>,
    pub length: Exact,
    pub loops: bool,
}

impl LayerLayout {
    pub(super) fn new(layer: &Layer, period: Option<Exact>, pass: PassShape, sounds: &mut Sounds<'_>) -> LayerLayout {
        let PassShape { pickup, loop_start, length, loops } = pass;
        let period = period.filter(|period| !period.is_at(length));
        let fit = match (period, loop_start) {
            (Some(period), _) => Fit::Pass { start: pickup, end: pickup + period, loops: true },
            (None, Some(start)) => Fit::LoopPoints { start: pickup + start, end: pickup + length },
            (None, None) => Fit::Pass { start: pickup, end: pickup + length, loops },
        };
        let sounds = sounds.of_each(&layer.files, fit);
        LayerLayout { written: layer.clone(), sounds, period, pickup, pass: length }
    }

    /// In order, the region that holds the frame at a position, and every later one in the pass.
    pub fn regions(&self, from: Exact) -> impl Iterator<Item = Region> {
        let (period, pickup) = (self.period.unwrap_or(self.pass), self.pickup.nearest());
        let first = self.period.map_or(0, |period| from.end_of_frame().count(period).max(0));
        let starts = (first..).map(move |repeat| period.repeated(repeat));
        starts.take_while(|at| at.is_before(self.pass)).map(move |at| Region { at, pickup, end: at + period })
    }
}
