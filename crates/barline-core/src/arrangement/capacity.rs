//! How much room a renderer sets aside, since it cannot allocate once it runs.

use super::{Arrangement, Score, Table};
use crate::model::score::{MOST_BUSES, ParameterId, Role, StripId};

/// The sizes of a renderer's tables. They have room to spare, so that a reloaded score can be larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// Segments.
    pub segments: usize,
    /// Choices.
    pub choices: usize,
    /// Parameters.
    pub parameters: usize,
    /// Layers in one segment.
    pub layers: usize,
    /// Names of layers.
    pub layer_names: usize,
    /// Strips that the score's voices feed at once.
    pub lanes: usize,
    /// Named clocks.
    pub clocks: usize,
    /// Voices of the score, and as many again of clips.
    pub voices: usize,
    /// Requests that wait for a later stamp.
    pub requests: usize,
}

impl Capacity {
    /// Room for a score and for edits to it.
    pub fn for_score(arrangement: &Arrangement, requests: usize) -> Capacity {
        let (score, spare) = (&arrangement.score, |count: usize| 2 * count + 32);
        Capacity {
            segments: spare(score.segments.len()),
            choices: spare(score.choices.len()),
            parameters: spare(score.parameters.len()),
            layers: spare(most_layers(arrangement)),
            layer_names: spare(score.layers.len()),
            lanes: lanes(arrangement, 4) + 15,
            clocks: score.clocks.len() + 4,
            voices: 8 * most_voices(arrangement) + 256,
            requests,
        }
    }

    /// The first value of each parameter, with room for more.
    pub(crate) fn first_values(&self, score: &Score) -> Table<ParameterId, f32> {
        let mut values = Table::with_capacity(self.parameters);
        for parameter in score.parameters.values() {
            values.push(parameter.initial);
        }
        values
    }

    /// Whether a renderer with this capacity can play a score.
    pub fn holds(&self, arrangement: &Arrangement) -> bool {
        let score = &arrangement.score;
        score.segments.len() <= self.segments
            && score.choices.len() <= self.choices
            && score.parameters.len() <= self.parameters
            && score.clocks.len() <= self.clocks
            && score.buses.len() <= MOST_BUSES
            && score.layers.len() <= self.layer_names
            && lanes(arrangement, 1) <= self.lanes
            && most_layers(arrangement) <= self.layers
    }
}

fn most_layers(arrangement: &Arrangement) -> usize {
    arrangement.segments.values().map(|layout| layout.layers.len()).max().unwrap_or(0)
}

fn most_voices(arrangement: &Arrangement) -> usize {
    let voices = |layout: &super::Layout| layout.layers.iter().map(|layer| layer.depth()).sum();
    arrangement.segments.values().map(voices).max().unwrap_or(0)
}

/// The strips that voices feed while so many segments sound together, with a stinger each.
fn lanes(arrangement: &Arrangement, segments: usize) -> usize {
    let score = &arrangement.score;
    let is_own = |strip: &StripId| !matches!(score.strips[*strip].role, Role::Bus(_));
    let own =
        |layout: &super::Layout| layout.layers.iter().map(|layer| layer.written.inlet.strip).filter(is_own).count();
    let has_stingers = score.stingers.values().any(|stinger| is_own(&stinger.inlet.strip));
    score.buses.len()
        + segments * (arrangement.segments.values().map(own).max().unwrap_or(0) + usize::from(has_stingers))
}
