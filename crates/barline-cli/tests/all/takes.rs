//! A small score for the tests to play, and readers for what comes out.

use std::fs;

use serde_json::Value;

use crate::workshop::Workshop;

pub type Frames = Vec<[f32; 2]>;

const SCORE: &str = r#"
tempo = 240
start = "calm"
parameters = { heat = 0 }
segments.calm = { bars = 1, file = "calm.wav" }
segments.fight = { bars = 1, layers.low = "fight.wav", layers.high = { file = "high.wav", when = "heat >= 0.2" } }
stingers.hit = "hit.wav"
"#;

/// A workshop with `score.toml`, whose bars last a second. Each file has impulses of its own height and place.
pub fn clicks() -> Workshop {
    let shop = Workshop::new();
    let impulses = |frames: usize, first: usize, height: f32| -> Vec<f32> {
        (0..frames).map(|frame| if frame % 12_000 == first { height } else { 0.0 }).collect()
    };
    shop.audio("calm.wav", &impulses(48_000, 0, 0.25)).audio("fight.wav", &impulses(48_000, 0, 0.5));
    shop.audio("high.wav", &impulses(48_000, 6000, 0.125)).audio("hit.wav", &impulses(4800, 1000, 0.75));
    shop.write("score.toml", SCORE);
    shop
}

/// The frame and the height of each impulse.
pub fn onsets(frames: &[[f32; 2]]) -> Vec<(usize, f32)> {
    frames.iter().map(|frame| frame[0]).enumerate().filter(|(_, sample)| *sample != 0.0).collect()
}

pub fn raw_frames(bytes: &[u8]) -> Frames {
    let samples: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    samples.as_chunks().0.to_vec()
}

/// The rate and the frames of a file, which must be stereo float WAV with true sizes.
pub fn read_wav(shop: &Workshop, name: &str) -> (u32, Frames) {
    let bytes = fs::read(shop.path(name)).unwrap();
    let number = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let data = bytes.windows(4).position(|tag| tag == b"data").unwrap() + 8;
    assert_eq!((&bytes[..4], &bytes[8..16], &bytes[20..24]), (&b"RIFF"[..], &b"WAVEfmt "[..], &[3, 0, 2, 0][..]));
    assert_eq!([number(4) as usize, number(data - 4) as usize], [bytes.len() - 8, bytes.len() - data]);
    (number(24), raw_frames(&bytes[data..]))
}

pub fn read_events(shop: &Workshop, name: &str) -> Vec<Value> {
    shop.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The frame and the subject of each event of a kind.
pub fn of_kind<'a>(events: &'a [Value], kind: &str) -> Vec<(usize, &'a str)> {
    let subject = |event: &'a Value| event["to"].as_str().or(event["name"].as_str()).unwrap_or_default();
    let events = events.iter().filter(|event| event["event"] == kind);
    events.map(|event| (event["frame"].as_u64().unwrap() as usize, subject(event))).collect()
}

/// The arguments in a command line that has no quotes.
pub fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The names in the workshop, in order.
pub fn listing(shop: &Workshop) -> Vec<String> {
    let entries = fs::read_dir(shop.path("")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
