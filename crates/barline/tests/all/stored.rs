//! What users stored with the first release still opens, and still sounds as it did.

use std::fs;
use std::path::PathBuf;

use barline::{Audio, MemoryFiles, Offline, Score, Script, Settings};
use serde_json::{Map, Value};

const RATE: usize = 16_000;

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../promises/format-1").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// Each file is a tone of its own that swells, so a level tells which plays and from where.
fn score(name: &str) -> Score {
    let mut files = MemoryFiles::new();
    let names = "a.wav b.wav c.wav hit.wav engine.wav calm.ogg f1.ogg f2.ogg wind.ogg".split(' ');
    for (number, name) in (1..).zip(names) {
        let frames = if name == "hit.wav" { RATE / 4 } else { 4 * RATE };
        let sample = |at: usize| (0.1 * (number * at) as f64).sin() * (0.05 * number as f64 + 2e-6 * at as f64);
        files.insert(name, Audio::new((0..frames).map(|at| sample(at) as f32).collect::<Vec<_>>(), 1, RATE as u32));
    }
    Score::parse(&read(name), files).unwrap()
}

#[track_caller]
fn assert_levels(offline: &mut Offline, name: &str) {
    let mut block = vec![0.0f32; 2 * RATE / 8];
    for (eighth, stored) in read(name).split_whitespace().enumerate() {
        offline.render(&mut block).unwrap();
        let level = (block.iter().map(|sample| sample * sample).sum::<f32>() / block.len() as f32).sqrt();
        assert!((level - stored.parse::<f32>().unwrap()).abs() < 1e-3, "eighth {eighth} is at {level}, not {stored}");
    }
}

#[test]
fn a_stored_score_and_script_give_the_same_audio_and_events() {
    let score = score("score.toml");
    let script = Script::open(path("script.txt"), &score).unwrap();
    let mut offline = Offline::new(&score, &script, Settings::new(RATE as u32)).unwrap();
    assert_levels(&mut offline, "script.levels");

    // Later releases may add events and keys.
    let parse = |line: &str| serde_json::from_str::<Map<String, Value>>(line).unwrap();
    let mut events = offline.events().map(|event| parse(&score.event_json(&event, RATE as u32)));
    for line in read("events.jsonl").lines() {
        let stored = parse(line);
        assert!(events.any(|event| stored.iter().all(|(key, value)| event.get(key) == Some(value))), "{line}");
    }
}

#[test]
fn a_stored_state_goes_on_with_the_same_audio() {
    let mut offline = Offline::new(&score("score.toml"), &Script::default(), Settings::new(RATE as u32)).unwrap();
    offline.conductor().restore(&read("state.txt")).unwrap();
    assert_levels(&mut offline, "state.levels");
}

#[test]
fn every_stored_key_is_still_read() {
    let score = score("keys.toml");
    assert_eq!(score.states(score.parameter("area").unwrap()), ["forest", "cave"]);
}

#[test]
fn a_stored_pack_plays_each_of_its_codecs() {
    let score = Score::open(path("tones.barline")).unwrap();
    let mut samples = vec![0.0f32; 2 * 4 * 1600];
    Offline::new(&score, &Script::default(), Settings::new(8_000)).unwrap().render(&mut samples).unwrap();
    // Vorbis, Opus, FLAC and a WAV that is kept: two passes each, at 100 to 400 Hz.
    for (frame, sample) in samples.iter().step_by(2).enumerate().take(4 * 1600 - 32) {
        let tone = 0.25 * (std::f64::consts::TAU * (frame / 1600 + 1) as f64 * frame as f64 / 80.0).sin();
        assert!((f64::from(*sample) - tone).abs() < 0.02, "frame {frame} is {sample}, not {tone}");
    }
}
