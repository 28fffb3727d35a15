//! Holds a render against the model.
//!
//! The model cannot know a random draw, and the contract can sometimes be read in two ways. So there are several worlds
//! at a time, one for each way, and the audio strikes out those that it contradicts. A render is wrong if none is left.

use super::case::*;
use super::stems::{Sound, story};
use super::world::{Expected, World};

/// Worlds are copied and compared once in so many frames.
const STRETCH: usize = 1_000;
const MOST_WORLDS: usize = 100;
/// How far from a jump in the music its ramp can reach: a cut's comes before it, and a resume's after.
const REACH: i64 = RAMP + 2;

/// A frame on which the audio is not what a world has.
#[derive(Clone, Copy, PartialEq)]
struct Miss {
    frame: i64,
    expected: Sound,
}

/// A world, and how it has fared against the audio.
#[derive(Clone, PartialEq)]
struct Trial<'a> {
    world: World<'a>,
    last: Sound,
    last_jump: i64,
    /// It is forgiven if it turns out to be the ramp of a jump.
    miss: Option<Miss>,
}

impl Trial<'_> {
    fn play(&mut self, audio: &[[f32; 2]]) -> Result<(), Miss> {
        for &heard in audio {
            let (frame, Expected { sound: expected, may_starve }) = (self.world.frame, self.world.next_frame());
            let heard = Sound::of(heard);
            if self.world.ways.is_open() {
                break;
            }
            if !expected.follows(self.last) || may_starve && matches!(heard, Sound::Silence | Sound::Blend) {
                (self.last_jump, self.miss) = (frame, None);
            }
            self.last = expected;
            if frame > self.last_jump + REACH && heard != expected {
                self.miss.get_or_insert(Miss { frame, expected });
            }
            if let Some(miss) = self.miss.filter(|miss| frame >= miss.frame + REACH) {
                return Err(miss);
            }
        }
        Ok(())
    }
}

/// How far a render agrees with the model: to its end, or to a point on which the contract is silent.
pub struct Agreement {
    pub frames: i64,
    pub open_question: Option<&'static str>,
}

pub fn judge(case: &Case, audio: &[[f32; 2]]) -> Result<Agreement, String> {
    let mut trials = vec![Trial { world: World::new(case), last: Sound::Silence, last_jump: 0, miss: None }];
    for stretch in audio.chunks(STRETCH) {
        let (mut survivors, mut misses) = (Vec::new(), Vec::new());
        while let Some(before) = trials.pop() {
            let mut trial = before.clone();
            let played = trial.play(stretch);
            for ways in trial.world.ways.others(&before.world.ways) {
                trials.push(before.clone());
                trials.last_mut().unwrap().world.ways = ways;
            }
            match (played, trial.world.ways.open_question()) {
                (Err(miss), _) => misses.push(miss),
                (Ok(()), None) if survivors.contains(&trial) => {}
                (Ok(()), None) => survivors.push(trial),
                (Ok(()), open_question) => return Ok(Agreement { frames: trial.world.frame, open_question }),
            }
        }
        if let Some(miss) = misses.iter().max_by_key(|miss| miss.frame).filter(|_| survivors.is_empty()) {
            return Err(words(*miss, audio));
        }
        if survivors.len() > MOST_WORLDS {
            return Ok(Agreement {
                frames: survivors[0].world.frame,
                open_question: Some("too many draws have gone unheard"),
            });
        }
        trials = survivors;
    }
    Ok(Agreement { frames: case.frames, open_question: None })
}

fn words(Miss { frame, expected }: Miss, audio: &[[f32; 2]]) -> String {
    // Past any ramp, so that both sounds can be named.
    let heard = Sound::of(audio[(frame + REACH) as usize]);
    let expected = match expected {
        Sound::Music { segment, position } => Sound::Music { segment, position: position + REACH },
        other => other,
    };
    format!("on frame {} the model has {expected}, and the engine {heard}\nheard {}", frame + REACH, story(audio))
}
