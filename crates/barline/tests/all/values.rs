//! The syntax of values, as people type them, and its exact inverse.

use std::fmt::Debug;

use barline::{Error, Result};
use barline_core::model::score::{CueId, Curve, Enter, Id};
use barline_core::time::{Duration, Grid, Meter, Position, Ratio, Tempo};
use barline_runtime::text::*;

fn lift(name: &str) -> Result<CueId> {
    if name == "Big lift" { Ok(CueId::from_index(3)) } else { Err(Error::invalid("no such cue")) }
}

fn grid(text: &str) -> Result<Grid> {
    parse_grid(text, lift)
}

#[track_caller]
fn reads<T: Debug + PartialEq>(parse: fn(&str) -> Result<T>, spellings: &[&str], value: T) {
    for text in spellings {
        assert_eq!(parse(text).as_ref(), Ok(&value), "{text}");
    }
}

#[track_caller]
fn refuses<T: Debug>(parse: fn(&str) -> Result<T>, cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        let error = parse(text).expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_duration_has_many_spellings() {
    let spellings = ["2.3s", "2300 ms", "2,3s", "0:02.3", "0:00:02,3", " 2.30 S ", "23/10 seconds", "2.3\u{a0}s"];
    reads(parse_duration, &spellings, Duration::millis(2300));
    reads(parse_duration, &["0.1 s", ".1s", "0,100s", "100MS"], Duration::millis(100));
    reads(parse_duration, &["1:30", "1.5 min"], Duration::millis(90_000));
    reads(parse_duration, &["4800f", "4800 Frames"], Duration::Frames(4800));
    reads(parse_duration, &["1/3 beat"], Duration::Beats(Ratio::new(1, 3)));
    reads(parse_duration, &["2 bars", "2BAR"], Duration::bars(2.0));
    reads(parse_duration, &["1/8.", "1/8 Dotted", "3/16"], Duration::Note(Ratio::new(3, 16)));
    reads(parse_duration, &["0"], Duration::ZERO);
    reads(parse_number, &["0.0", ".000000000000000040"], Ratio::ZERO);
}

#[test]
fn what_is_ambiguous_or_wrong_names_its_cause() {
    let units =
        [("100", "no unit"), ("2m", "minutes"), ("2b", "beats or bars"), ("2 weeks", "weeks"), ("soon", "soon")];
    refuses(parse_duration, &units);
    refuses(
        parse_duration,
        &[("1,500ms", "`1500` or `1.500`"), ("1,000,000f", "`1000000`"), ("3:1", "a bar and a beat")],
    );
    refuses(
        parse_duration,
        &[("-1s", "negative"), ("1.5f", "whole"), ("1/0", "by 0"), ("99999999999999999999s", "large")],
    );
    refuses(parse_position, &[("0:02.3", "minutes"), ("1:05", "minutes"), ("0:1", "from 1"), ("2:0.5", "from 1")]);
    refuses(
        parse_gain,
        &[("-3", "decibels or a factor"), ("61 dB", "+60"), ("-1x", "negative"), ("NaN dB", "not a number")],
    );
    refuses(parse_tempo, &[("0", "tempo"), ("2001", "2000"), ("fast", "fast")]);
    refuses(parse_meter, &[("4/3", "meter"), ("0/4", "meter"), ("65/4", "64"), ("4", "meter")]);
    refuses(
        grid,
        &[("baar", "`bar`"), ("0 bars", "from 1"), ("0.5 beat", "whole"), ("0/4", "finest"), ("100ms", "not a grid")],
    );
    refuses(grid, &[("1000000 x 1000000 bars", "too wide")]);
    refuses(Curve::parse, &[("liner", "`linear`")]);
}

#[test]
fn ask_3_grids_have_many_spellings() {
    reads(grid, &["bar", "BAR", "1 bar"], Grid::BAR);
    reads(grid, &["2 beats", "2 x beat", "2×beat"], Grid::Beats(2));
    reads(grid, &["1/8.", "1/8 dotted"], Grid::dotted(8));
    reads(grid, &["1/8t", "1/8T", "1/8 Triplet"], Grid::triplet(8));
    reads(grid, &["3 x 1/8", "3X1/8", "3/8"], Grid::note(8).times(3));
    reads(grid, &["Cue  Big lift"], Grid::Cue(CueId::from_index(3)));
    reads(|text| parse_enter(text, lift), &["Same Position", "same_position"], Enter::SamePosition);
}

#[test]
fn time_2_a_tempo_is_exact_and_each_group_is_a_beat() {
    reads(parse_tempo, &["133.7", "133,7", "133.700 BPM", "133.7bpm"], Tempo::exact(Ratio::new(1337, 10)).unwrap());
    reads(parse_meter, &["2+2+3/8", "(2 + 2 + 3) / 8"], Meter::grouped(&[2, 2, 3], 8).unwrap());
}

#[test]
fn sound_1_no_decibels_is_exactly_one() {
    reads(parse_gain, &["0 dB", "-0dB", "+0 DB", "1x", "100%"], 1.0);
    reads(parse_gain, &["-6 dB", "−6,0 dB"], 0.501_187_2);
    reads(parse_gain, &["off", "-inf dB", "-0x"], 0.0);
    assert_eq!([1.0, 0.501_187_2, 0.5, 0.0].map(format_gain), ["0 dB", "-6 dB", "0.5x", "off"]);
}

#[test]
fn every_value_survives_being_written_and_read() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut term = || random.u64(..) >> random.u32(16..64);
        let ratio = Ratio::new(term(), if term() % 2 == 0 { term() } else { 10u64.pow(term() as u32 % 10) });
        let count = random.u32(1..=64);
        let kinds = [Duration::Seconds, Duration::Beats, Duration::Bars, Duration::Note];
        for duration in kinds.map(|kind| kind(ratio)).into_iter().chain([Duration::Frames(ratio.numerator())]) {
            reads(parse_duration, &[&format_duration(duration)], duration);
            reads(parse_position, &[&format_position(Position::After(duration))], Position::After(duration));
        }
        let enter = Enter::At(Position::Bar(count, ratio.max(Ratio::ONE)));
        reads(|text| parse_enter(text, lift), &[&format_enter(enter, |_| String::new())], enter);
        let words = [Grid::Now, Grid::End, Grid::AnyCue, Grid::Cue(CueId::from_index(3))];
        for each in
            [Grid::Beats(count), Grid::Bars(count), Grid::dotted(count), Grid::triplet(count)].into_iter().chain(words)
        {
            reads(grid, &[&format_grid(each, |_| "Big lift".into())], each);
        }
        if let Some(tempo) = Tempo::exact(ratio) {
            reads(parse_tempo, &[&format_tempo(tempo)], tempo);
        }
        let groups: Vec<u32> = (0..random.u32(1..6)).map(|_| random.u32(1..4)).collect();
        let meter = Meter::grouped(&groups, 1 << random.u32(0..7)).unwrap();
        reads(parse_meter, &[&format_meter(meter)], meter);
        let gain = f32::from_bits(random.u32(..=barline_core::model::score::LOUDEST_GAIN.to_bits()));
        reads(parse_gain, &[&format_gain(gain)], gain);
    }
}

#[test]
fn text_is_the_same_however_it_was_saved() {
    for saved in ["a = 'é'\r\n\r\nb", "\u{feff}a = 'é'\n\nb", "\u{feff}a = 'é'\r\rb"] {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [saved.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(decode(&bytes).unwrap(), "a = 'é'\n\nb");
        }
    }
    let error = decode(b"a = 1\nb = 'caf\xE9'").unwrap_err();
    assert_eq!((error.line(), error.help()), (Some(2), Some("save it as plain text in UTF-8")));
    assert!(decode(b"\xFF\xFEa\0b").is_err());
}
