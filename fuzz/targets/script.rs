//! Scripts and saved states. What is read is written and read again, and played.
#![no_main]

use std::sync::LazyLock;

use barline::{Score, Script};
use barline_fuzz::{AnyFile, RATE, engine, render, show};
use barline_runtime::conductor::parse_state;

static SCORE: LazyLock<Score> =
    LazyLock::new(|| Score::parse(include_str!("script.toml"), AnyFile).expect("the score is valid"));

libfuzzer_sys::fuzz_target!(|text: &str| {
    script(text);
    state(text);
});

fn script(text: &str) {
    let Ok(script) = Script::parse(text, &SCORE).inspect_err(show) else { return };
    let written = script.to_text(&SCORE);
    assert_eq!(Script::parse(&written, &SCORE).as_ref(), Ok(&script), "written as {written}");
    if !script.lines().is_empty() {
        let mut offline = engine(&SCORE, &script);
        render(&mut offline, 12);
        let saved = offline.conductor().save();
        assert_eq!(parse_state(&saved, &SCORE, RATE).err(), None, "saved as {saved}");
    }
}

fn state(text: &str) {
    if parse_state(text, &SCORE, RATE).inspect_err(show).is_ok() {
        let mut offline = engine(&SCORE, &Script::default());
        if offline.conductor().restore(text).inspect_err(show).is_ok() {
            render(&mut offline, 6);
        }
    }
}
