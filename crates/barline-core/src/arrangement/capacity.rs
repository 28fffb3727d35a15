//! How much room a renderer sets aside, since it cannot allocate once it runs.

use super::Arrangement;
use crate::model::score::MOST_BUSES;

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
            clocks: score.clocks.len() + 4,
            voices: 8 * most_layers(arrangement) + 256,
            requests,
        }
    }

    /// Whether a renderer with this capacity can play a score.
    pub fn holds(&self, arrangement: &Arrangement) -> bool {
        let score = &arrangement.score;
        score.segments.len() <= self.segments
            && score.choices.len() <= self.choices
            && score.parameters.len() <= self.parameters
            && score.clocks.len() <= self.clocks
            && score.buses.len() <= MOST_BUSES
            && most_layers(arrangement) <= self.layers
    }
}

fn most_layers(arrangement: &Arrangement) -> usize {
    arrangement.segments.values().map(|layout| layout.layers.len()).max().unwrap_or(0)
}
