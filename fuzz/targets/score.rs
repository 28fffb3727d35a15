//! Text encodings, values, conditions and whole scores. A score that loads is played, and takes its own place.
#![no_main]

use std::fmt::Debug;

use barline::{CueId, Result, Score, Script, SegmentId};
use barline_fuzz::{AnyFile, engine, render, show};
use barline_runtime::text::*;

libfuzzer_sys::fuzz_target!(
    init: with_condition("boss").expect("the score around a condition is valid"),
    |bytes: &[u8]| {
        let Ok(text) = decode(bytes).inspect_err(show) else { return };
        if !text.contains('\n') {
            values(&text);
            drop(with_condition(&text).inspect_err(show));
        }
        score(&text);
    }
);

/// Whatever is read must come back the same from its own text.
fn values(text: &str) {
    fn round_trip<T: Copy + Debug + PartialEq>(text: &str, parse: fn(&str) -> Result<T>, format: fn(T) -> String) {
        match parse(text) {
            Ok(value) => assert_eq!(parse(&format(value)), Ok(value), "{text:?} as {:?}", format(value)),
            Err(error) => show(&error.at(text, 0..text.len())),
        }
    }
    round_trip(text, parse_duration, format_duration);
    round_trip(text, parse_position, format_position);
    round_trip(text, parse_gain, format_gain);
    round_trip(text, parse_number, format_number);
    round_trip(text, parse_tempo, format_tempo);
    round_trip(text, parse_meter, format_meter);
    round_trip(text, parse_float, |number| number.to_string());
    round_trip(text, |text| parse_grid(text, |_| Ok(CueId::default())), |grid| format_grid(grid, |_| "lift".into()));
    round_trip(text, |text| parse_enter(text, |_| Ok(CueId::default())), |at| format_enter(at, |_| "lift".into()));
}

fn with_condition(condition: &str) -> Result<Score> {
    let parameters = "parameters = { intensity = 0, boss = false, area = ['cave', 'town'] }";
    let layer = format!("layers.x = {{ file = 'x.wav', when = '''{condition}''' }}");
    Score::parse(&format!("{parameters}\n[segments.a]\nlength = '1s'\n{layer}"), AnyFile)
}

fn score(text: &str) {
    let Ok(score) = Score::parse(text, AnyFile).inspect_err(show) else { return };
    score.warnings().iter().for_each(show);
    let mut offline = engine(&score, &Script::default());
    for (segment, _) in score.names::<SegmentId>().take(3) {
        render(&mut offline, 2);
        drop(offline.conductor().go(segment).inspect_err(show));
    }
    drop(offline.conductor().reload(&score).inspect_err(show));
    render(&mut offline, 2);
}
