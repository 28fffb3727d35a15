//! What a score takes from its files, and how it finds them.

use barline::{Audio, ErrorKind, MemoryFiles, Score};
use barline_core::arrangement::Arrangement;
use barline_core::model::score::{ClipId, SegmentId};
use barline_core::time::{Duration, Exact, Position, Tempo};

use super::assert_points_at;

fn silence(rate: u32, frames: usize) -> Audio {
    Audio::new(vec![0.0; frames], 1, rate)
}

/// A WAV that loops from 2 s to its last second, has a marker `lift` at 1 s, and is tagged 90 BPM in 3/4.
pub fn tagged(rate: u32, frames: u32) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let chunk = |name: &[u8], body: &[u8]| [name, &words(&[body.len() as u32]), body].concat();
    let audio = silence(rate, frames as usize);
    let body = [
        &audio.as_bytes()[8..],
        &chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 9, 0, 2 * rate, frames - rate - 1, 0, 0])),
        &chunk(b"cue ", &words(&[1, 1, rate, u32::from_le_bytes(*b"data"), 0, 0, rate])),
        &chunk(b"LIST", &[b"adtl", &chunk(b"labl", b"\x01\0\0\0lift\0\0")[..]].concat()),
        &chunk(b"acid", &words(&[0, 0, 0, 0, 3 << 16 | 4, 90f32.to_bits()])),
    ];
    chunk(b"RIFF", &body.concat())
}

fn files() -> MemoryFiles {
    let track = b"\0\xFF\x58\x04\x03\x02\x18\x08\x03\xFF\x51\x03\x0F\x42\x40\x01\xFF\x06\x02go\0\xFF\x2F\0";
    MemoryFiles::new()
        .with("tagged.wav", tagged(44_100, 485_100))
        .with("short.wav", silence(44_100, 30_011))
        .with("long.wav", silence(48_000, 100_001))
        .with("map.mid", [&b"MThd\0\0\0\x06\0\0\0\x01\0\x01MTrk\0\0\0"[..], &[track.len() as u8], track].concat())
        .with("notes.wav", *b"this is not audio")
}

fn segment(keys: &str) -> Score {
    Score::parse(&format!("[segments.a]\n{keys}"), files()).unwrap()
}

fn at_rate(score: &Score, rate: u32) -> barline_core::arrangement::Layout {
    Arrangement::new(score.model().clone(), rate, None).segments[SegmentId::default()].clone()
}

#[test]
fn form_8_a_length_is_the_longest_file_less_the_pickup() {
    let length = |keys| at_rate(&segment(&format!("length = 'file'\n{keys}")), 48_000).length;
    assert!(length("layers = { a = 'short.wav', b = 'long.wav' }").is_at(Exact::frames(100_001)));
    assert!(length("file = 'short.wav'").is_at(Exact::quotient(30_011 * 48_000, 44_100)));
    let pickup = Exact::quotient(48_000 * 60, 133);
    assert!(length("file = 'long.wav'\ntempo = 133\npickup = '1 beat'").is_at(Exact::frames(100_001) - pickup));
}

#[test]
fn form_8_a_layer_and_a_clip_repeat_at_their_files_lengths() {
    let layers =
        "layers = { a = { file = 'short.wav', length = 'file' }, b = { file = 'tagged.wav', length = 'file' } }";
    let score = segment(&format!("length = 'file'\n{layers}\n[clips.c]\nfile = 'long.wav'\nrepeat = 'file'"));
    let layout = at_rate(&score, 44_100);
    assert_eq!((layout.length, layout.layers[0].period), (Exact::frames(485_100), Some(Exact::frames(30_011))));
    assert_eq!(score.model().clips[ClipId::default()].repeat.unwrap().frames(48_000), Some(100_001));
}

#[test]
fn scenario_8_loop_points_cues_and_tempo_come_from_the_file() {
    let score = segment("layers = { a = 'short.wav', b = 'tagged.wav' }\nloop = 'file'\ncues = 'file'\ntempo = 'file'");
    let layout = at_rate(&score, 44_100);
    assert_eq!((layout.loop_start, layout.length), (Exact::frames(88_200), Exact::frames(441_000)));
    assert_eq!(layout.cues, [(Exact::frames(44_100), score.cue("lift").unwrap())]);
    assert_eq!(layout.timeline.tempo_at(Exact::ZERO), Tempo::new(90.0).unwrap());
    assert_eq!(layout.timeline.meter_at(Exact::ZERO).beats(), 3);
}

#[test]
fn a_loop_can_end_inside_a_bar_after_a_change_of_meter() {
    let score = segment("tempo = 120\nchanges = { bar = 2, meter = '3/4' }\nloop = { start = '2:1', end = '4:2.5' }");
    assert_eq!(score.model().segments[SegmentId::default()].length, Duration::beats(11.5));
}

#[test]
fn form_1_a_midi_file_gives_tempos_meters_and_cues() {
    let score = segment("midi = 'map.mid'\nbars = 2\ncues.top = '1:1'");
    let layout = at_rate(&score, 48_000);
    assert_eq!(
        (layout.timeline.locate(Position::bar(2)), layout.length),
        (Exact::frames(72_000), Exact::frames(216_000))
    );
    assert_eq!(layout.cues[1], (Exact::frames(120_000), score.cue("go").unwrap()));
    assert!(segment("midi = 'map.mid'\nbars = 1").warnings()[0].message().contains("`go` is past the end"));
}

#[test]
fn a_file_that_lacks_what_is_asked_of_it_is_refused_with_the_line() {
    for (keys, cause) in [
        ("length = '1s'\nfile = 'gone.wav' #!", "`gone.wav`"),
        ("length = 'file'\nfile = 'notes.wav' #!", "`notes.wav`"),
        ("length = 'file' #!", "no file"),
        ("file = 'short.wav'\npickup = '1s'\nlength = 'file' #!", "pickup is longer"),
        ("file = 'short.wav'\nloop = 'file' #!", "loop points"),
        ("file = 'short.wav'\nlength = '1s'\ncues = 'file' #!", "markers"),
        ("file = 'short.wav'\nbars = 1\ntempo = 'file' #!", "tagged with a tempo"),
        ("bars = 1\nmidi = 'short.wav' #!", "MIDI"),
        ("bars = 1\nmidi = 'map.mid'\ntempo = 90 #!", "cannot both"),
    ] {
        let text = format!("[segments.a]\n{keys}");
        assert_points_at(&Score::parse(&text, files()).expect_err(keys), &text, cause);
    }
}

#[test]
fn load_2_opening_reads_no_audio_but_check_files_does() {
    let error = segment("length = '1s'\nlayers.a = 'short.wav'\nlayers.b = 'notes.wav'").check_files().unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Audio, Some(4)));
    assert_eq!(segment("length = '1s'\nfile = 'short.wav'").check_files(), Ok(()));
}

#[test]
fn a_score_as_people_type_it_equals_the_clean_one() {
    let files = MemoryFiles::new().with("game/new/thé 1.wav", silence(48_000, 1));
    let open = |bytes: &[u8]| Score::open_in(files.clone().with("game/score.toml", bytes), "game\\score.toml").unwrap();
    let clean =
        "tempo = 120\nlead = '100ms'\nstart = 'é'\n[segments.'é']\nbars = 4\nnext = 'stop'\nfile = 'new/thé 1.wav'";
    let typed = "\u{feff}Tempo\t= '120 BPM'\r\n\r\nLEAD = '0,1 S'\r\nstart = 'é'\r\n[Segments.'e\u{301}']\r\n\tbars = 4.0\r\nnext = 'STOP'\r\n";
    for path in ["\"new\\the\u{301} 1.wav\"", "'new\\thé 1.wav'", "\"new\\\\th\\u00e9 1.wav\""] {
        let bytes: Vec<u8> = format!("{typed}file = {path}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let score = open(&bytes);
        assert_eq!((score.model(), score.warnings()), (open(clean.as_bytes()).model(), &[][..]));
        assert_eq!(score.reopened().unwrap().segment("e\u{301}"), score.segment("é"));
    }
    let score = open(clean.replace("new/", "NEW/").as_bytes());
    assert_eq!((score.warnings()[0].line(), score.check_files()), (Some(7), Ok(())));
}

#[test]
fn an_empty_file_is_a_failed_save() {
    let error = Score::open_in(MemoryFiles::new().with("score.toml", *b"\r\n"), "score.toml").unwrap_err();
    assert_eq!(format!("{error:#}"), "score.toml: the score is empty; `barline init FOLDER` writes one");
}
