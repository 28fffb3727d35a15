//! Tempo maps from MIDI files.

use barline_core::time::{Meter, Position, Ratio, Tempo, Timeline};
use barline_runtime::audio::midi::{TempoMap, tempo_map};

use super::export;

/// One track at 48 ticks a quarter note, of meta events: the ticks since the last, the type and the data.
fn midi(events: &[(u8, u8, &[u8])]) -> Vec<u8> {
    let event = |&(delta, kind, data): &(u8, u8, &[u8])| {
        [&[0x80 | delta >> 7, delta & 0x7f, 0xff, kind, data.len() as u8], data].concat()
    };
    let track: Vec<u8> = events.iter().flat_map(event).collect();
    [b"MThd\0\0\0\x06\0\0\0\x01\0\x30MTrk", &(track.len() as u32).to_be_bytes()[..], &track].concat()
}

const TEMPO: u8 = 0x51;
const METER: u8 = 0x58;
const MARKER: u8 = 0x06;
const END: u8 = 0x2f;

fn timeline(map: &TempoMap) -> Timeline {
    Timeline::new(48_000, map.tempo, map.meter, &map.meters, &map.tempos)
}

fn meter(beats: u32, note: u32) -> Meter {
    Meter::new(beats, note).unwrap()
}

#[test]
fn form_1_tempos_meters_and_markers_land_on_their_frames() {
    let events: [(u8, u8, &[u8]); 4] =
        [(192, METER, &[6, 3, 24, 8]), (48, TEMPO, &[0x0f, 0x42, 0x40]), (24, MARKER, b"lift"), (73, END, &[])];
    let map = tempo_map(&midi(&events)).unwrap();
    assert_eq!(
        (map.tempo, map.meter, &map.meters[..], map.bars),
        (Tempo::default(), meter(4, 4), &[(2, meter(6, 8))][..], 3)
    );
    let frame = |position| timeline(&map).locate(position).nearest();
    assert_eq!((&*map.markers[0].0, frame(map.markers[0].1)), ("lift", 96_000 + 24_000 + 24_000));
    assert_eq!(frame(Position::bar(3)), 96_000 + 24_000 + 96_000);
}

#[test]
fn time_2_a_tempo_is_the_decimal_that_was_typed() {
    let tempo = |micros: u32| tempo_map(&midi(&[(0, TEMPO, &micros.to_be_bytes()[1..])])).unwrap().tempo.ratio();
    assert_eq!([428_571, 428_572, 448_766].map(tempo), [Ratio::whole(140), Ratio::whole(140), Ratio::new(1337, 10)]);
    assert_eq!(tempo(500_020), Ratio::new(60_000_000, 500_020));
}

#[test]
fn a_meter_that_changes_inside_a_bar_starts_a_new_one() {
    let map = tempo_map(&midi(&[(72, METER, &[3, 2, 24, 8]), (144, END, &[])])).unwrap();
    assert_eq!((map.meter, &map.meters[..], map.bars), (meter(3, 8), &[(2, meter(3, 4))][..], 2));
}

#[test]
fn running_status_carries_over_meta_and_system_events() {
    let track = b"\0\x90\x3c\x40\0\xff\x06\x01a\x30\x3c\0\0\xf0\x01\xf7\x30\x3e\x40\0\xff\x06\x01b";
    let map = tempo_map(&[&midi(&[])[..21], &[track.len() as u8], track].concat()).unwrap();
    assert_eq!((&*map.markers[1].0, timeline(&map).locate(map.markers[1].1).nearest()), ("b", 48_000));
}

#[test]
fn what_cannot_be_a_tempo_map_is_refused() {
    let cause = |bytes: &[u8]| tempo_map(bytes).unwrap_err().message().to_owned();
    let mut bytes = midi(&[(0, MARKER, b"lift"), (0, END, &[])]);
    assert!(cause(&bytes[..bytes.len() - 6]).contains("not a whole MIDI file"));
    assert!(cause(&midi(&[(0, TEMPO, &[0, 0, 0])])).contains("tempo"));
    assert!(cause(&midi(&[(0, METER, &[0, 200, 24, 8])])).contains("meter"));
    bytes[12] = 0xe7;
    assert!(cause(&bytes).contains("does not count in beats"));
}

#[test]
fn sequencers_exports_give_their_maps() {
    let summary = |bytes: Vec<u8>| {
        let map = tempo_map(&bytes).unwrap();
        let (timeline, [change]) = (timeline(&map), &map.tempos[..]) else { panic!("{map:?}") };
        let place = timeline.position_at(timeline.locate(change.at));
        (map.tempo.to_f64(), place, change.tempo.to_f64(), map.meter, map.meters)
    };
    if let Some(joke) = export("JJoke 1.mid").map(summary) {
        let meters = vec![(4, meter(6, 4)), (5, meter(4, 4))];
        assert_eq!(joke, (199.0, Position::Bar(2, Ratio::new(7, 2)), 174.0, meter(4, 4), meters));
    }
    // It has 3/4 and 6/8 on one tick.
    if let Some(fanfare) = export("JFanfare 6.mid").map(summary) {
        assert_eq!(fanfare, (120.0, Position::Bar(1, Ratio::new(17, 4)), 100.0, meter(4, 4), vec![(2, meter(6, 8))]));
    }
}
