//! Loops, cues and tempos in each format's own terms.

use barline_core::time::{Meter, Tempo};
use barline_runtime::audio::Cue;

use super::*;

fn marked_wav() -> Vec<u8> {
    let labels =
        [b"adtl".into(), riff_chunk(b"labl", b"\x02\0\0\0caf\xe9\0"), riff_chunk(b"labl", b"\x01\0\0\0lift\0")];
    let chunks = [
        riff_chunk(b"junk", b"odd"),
        riff_chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 100, 899, 0, 0])),
        riff_chunk(b"cue ", &words(&[3, 1, 0, 0, 0, 0, 700, 2, 0, 0, 0, 0, 20, 3, 0, 0, 0, 0, 5_000])),
        riff_chunk(b"LIST", &labels.concat()),
        riff_chunk(b"acid", &words(&[0, 0, 0, 6, 4 | 3 << 16, 133.7f32.to_bits()])),
    ];
    wav(&[0.0; 1_000], 1, 44_100, &chunks)
}

fn cue(frame: u64, label: &str) -> Cue {
    Cue { frame, label: label.into() }
}

#[test]
fn wav_chunks_are_read_and_flac_keeps_them() {
    let in_flac = encode("flac -s --keep-foreign-metadata in.wav -o out", &marked_wav());
    for bytes in in_flac.into_iter().chain([marked_wav()]) {
        let info = info(&bytes).unwrap();
        assert_eq!(info.loop_points, Some(100..900));
        assert_eq!(info.cues, [cue(20, "café"), cue(700, "lift")]);
        assert_eq!((info.tempo, info.meter), (Tempo::new(133.7), Meter::new(3, 4)));
    }
}

#[test]
fn an_odd_chunk_with_no_padding_hides_nothing_after_it() {
    let cues = riff_chunk(b"cue ", &words(&[1, 1, 0, 0, 0, 0, 7]));
    let bytes = wav(&[0.0; 10], 1, 44_100, &[b"junk\x03\0\0\0odd".into(), cues]);
    assert_eq!(info(&bytes).unwrap().cues, [cue(7, "")]);
}

#[test]
fn aiff_markers_give_a_loop_and_cues() {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_be_bytes(), body].concat();
    let chunks = [
        b"AIFF".into(),
        chunk(b"COMM", b"\0\x01\0\0\0\x64\0\x08\x40\x0e\xac\x44\0\0\0\0\0\0"),
        chunk(b"MARK", b"\0\x03\0\x01\0\0\0\x0a\0\0\0\x02\0\0\0\x50\x01e\0\x03\0\0\0\x20\x04lift\0"),
        chunk(b"INST", b"\x3c\0\0\x7f\x01\x7f\0\0\0\x01\0\x01\0\x02\0\0\0\0\0\0"),
        chunk(b"SSND", &[0; 108]),
    ];
    let info = info(&chunk(b"FORM", &chunks.concat())).unwrap();
    assert_eq!(
        (info.rate, info.frames, info.loop_points, info.cues),
        (44_100, 100, Some(10..80), vec![cue(32, "lift")])
    );
}

#[test]
fn an_apple_loop_counts_beats_in_its_meters_note() {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_be_bytes(), body].concat();
    // One bar, which lasts a second.
    for (beats, note, tempo) in [(3, 4, 180.0), (6, 8, 180.0), (7, 8, 210.0), (1, 2, 120.0)] {
        let chunks = [
            b"AIFF".into(),
            chunk(b"COMM", b"\0\x01\0\0\xac\x44\0\x08\x40\x0e\xac\x44\0\0\0\0\0\0"),
            chunk(b"basc", &[0, 0, 0, 1, 0, 0, 0, beats, 0, 60, 0, 3, 0, beats, 0, note, 0, 1]),
            chunk(b"SSND", &[0; 44_108]),
        ];
        let info = info(&chunk(b"FORM", &chunks.concat())).unwrap();
        assert_eq!((info.tempo, info.meter), (Tempo::new(tempo), Meter::new(beats.into(), note.into())));
    }
}

#[test]
fn loop_tags_are_read_in_each_spelling() {
    let source = wav(&[0.0; 48_000], 1, 48_000, &[]);
    let spellings = [
        ("LOOPSTART=100 -c LOOPLENGTH=800", Some(100..900)),
        ("LoopStart=100 -c LoopEnd=900", Some(100..900)),
        ("LOOP_START=0:00.25 -c LOOP_END=0.5", Some(12_000..24_000)),
        ("loop-start=100", Some(100..48_000)),
        ("LOOPSTART=100 -c LOOPLENGTH=18446744073709551615", Some(100..48_000)),
        ("LOOPSTART=50000", None),
        ("LOOPSTART=soon", None),
    ];
    for (tags, expected) in spellings {
        let Some(bytes) = encode(&format!("oggenc -Q in.wav -o out -c {tags}"), &source) else { return };
        assert_eq!(info(&bytes).unwrap().loop_points, expected, "{tags}");
    }
}

#[test]
fn tags_are_read_in_each_format() {
    let source = wav(&[0.0; 48_000], 1, 48_000, &[]);
    let tags = "-metadata LOOPSTART=100 -metadata LOOPLENGTH=800 -metadata TBPM=92.5";
    let formats = ["flac", "ogg", "opus", "mp3", "mp3 -id3v2_version 3", "aiff -write_id3v2 1"];
    let ffmpeg = formats.map(|format| format!("ffmpeg -v error -i in.wav {tags} -f {format} out"));
    let utf16 = "lame --quiet --id3v2-utf16 --tv TBPM=92.5 --tv TXXX=LOOPSTART=100 --tv TXXX=LOOPEND=900 in.wav out";
    for command in ffmpeg.iter().map(String::as_str).chain([utf16]) {
        let Some(bytes) = encode(command, &source) else { continue };
        let info = info(&bytes).unwrap();
        assert_eq!(
            (info.frames, info.loop_points, info.tempo),
            (48_000, Some(100..900), Tempo::new(92.5)),
            "{command}"
        );
    }
}

#[test]
fn chapters_are_cues() {
    let command = "oggenc -Q in.wav -o out -c CHAPTER001=00:00:00.500 -c CHAPTER001NAME=lift";
    let Some(bytes) = encode(command, &wav(&[0.0; 48_000], 1, 48_000, &[])) else { return };
    assert_eq!(info(&bytes).unwrap().cues, [cue(24_000, "lift")]);
}
