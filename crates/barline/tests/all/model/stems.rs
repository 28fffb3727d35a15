//! The audio of a case, and the way back from a frame of a render to the segment and position that it holds.

use std::fmt::{self, Display};

use fastrand::Rng;

use super::case::*;
use super::text::segment_name;

/// No simple blend of two of these is a third, so a crossfade is not mistaken for a segment.
const LEVELS: [f32; 12] =
    [0.1414, 0.1732, 0.2236, 0.2646, 0.3317, 0.3606, 0.4123, 0.4359, 0.4796, 0.5385, 0.5568, 0.6083];
const POSITIONS: f32 = 32_768.0;

/// What one frame of a render holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sound {
    Silence,
    Music {
        segment: usize,
        position: i64,
    },
    /// A ramp, or more than one thing at once.
    Blend,
}

impl Sound {
    pub fn of([left, right]: [f32; 2]) -> Sound {
        let position = right * POSITIONS;
        match LEVELS.iter().position(|level| (level - left).abs() < 1e-6) {
            _ if [left, right] == [0.0; 2] => Sound::Silence,
            Some(segment) if (position - position.round()).abs() < 0.01 => {
                Sound::Music { segment, position: position.round() as i64 }
            }
            _ => Sound::Blend,
        }
    }

    /// Whether this is what comes after a sound if nothing happens.
    pub fn follows(self, before: Sound) -> bool {
        match before {
            Sound::Music { segment, position } => self == Sound::Music { segment, position: position + 1 },
            _ => self == before,
        }
    }
}

impl Display for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Sound::Silence => f.write_str("silence"),
            Sound::Music { segment, position } => write!(f, "{}+{position}", segment_name(segment)),
            Sound::Blend => f.write_str("a blend"),
        }
    }
}

/// Each frame on which the music jumps, and where to, as in `0: a+0, 4000: b+0`. Ramps are left out.
pub fn story(audio: &[[f32; 2]]) -> String {
    let sounds: Vec<Sound> = audio.iter().copied().map(Sound::of).collect();
    let jumps = (0..sounds.len()).filter(|&frame| {
        let is_new = frame == 0 || !sounds[frame].follows(sounds[frame - 1]);
        let lasts = if sounds[frame] == Sound::Blend { 3 * RAMP as usize } else { 2 };
        is_new && sounds[frame..].windows(2).take(lasts).all(|pair| pair[1].follows(pair[0]))
    });
    jumps.map(|frame| format!("{frame}: {}", sounds[frame])).collect::<Vec<_>>().join(", ")
}

/// The name and the frames of each file that a score's text names.
pub fn files(case: &Case, score: &str) -> Vec<(String, Vec<[f32; 2]>)> {
    let stems = case.segments.iter().enumerate().map(|(id, segment)| {
        (format!("{}.wav", segment_name(id)), Some(id), -segment.pickup..segment.length + segment.tail)
    });
    let others = [("long.wav".into(), None, 0..14_000), ("short.wav".into(), None, 0..1_500)];
    let named = (0..).zip(stems.chain(others)).filter(|(_, (name, ..))| score.contains(&format!("'{name}'")));
    let file = |(seed, (name, id, positions)): (u64, (String, Option<usize>, std::ops::Range<i64>))| {
        let mut rng = Rng::with_seed(seed);
        let frame = |position| match (case.stems, id) {
            (Stems::Noise, _) => [(); 2].map(|()| 0.4 * (rng.f32() - 0.5)),
            (Stems::Story, Some(id)) if (0..case.segments[id].length).contains(&position) => {
                [LEVELS[id], position as f32 / POSITIONS]
            }
            (Stems::Story, _) => [0.0; 2],
        };
        (name, positions.map(frame).collect())
    };
    named.map(file).collect()
}
