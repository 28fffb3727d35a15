//! Files with all their audio, but with a size or an end mark missing or wrong, play and say so.

use barline_runtime::audio::Flaw;

use super::broken::assert_refused;
use super::*;

const RATE: u32 = 44_100;

fn source(frames: usize) -> Vec<u8> {
    wav(&music(frames, RATE), 2, RATE, &[])
}

#[track_caller]
fn assert_plays(bytes: &[u8], expected: &[f32], flaw: Flaw) {
    assert_eq!(info(bytes).unwrap().flaw, Some(flaw));
    assert_eq!(largest_difference(&decode(bytes).unwrap(), expected), 0.0);
    assert_any_order_gives_the_same_bits(bytes, Fit::Free, RATE, flaw.describe());
}

fn patched(mut bytes: Vec<u8>, id: &[u8], after: usize, value: [u8; 4]) -> Vec<u8> {
    let at = bytes.windows(4).position(|window| window == id).unwrap() + after;
    bytes[at..at + 4].copy_from_slice(&value);
    bytes
}

fn id3v1() -> Vec<u8> {
    [&b"TAG"[..], &[b' '; 125]].concat()
}

fn ape_tag() -> Vec<u8> {
    let edge = |flags| [b"APETAGEX".into(), words(&[2000, 32, 0, flags, 0, 0])].concat();
    [edge(0xa000_0000), edge(0x8000_0000)].concat()
}

#[test]
fn a_wav_with_a_stand_in_for_its_size_plays_to_the_end() {
    for size in [0, 0x7fff_0000, 0x7fff_f000, 0x7fff_ffd3, 0x7fff_ffff, 0x8000_0000, u32::MAX] {
        assert_plays(&patched(source(9_000), b"data", 4, size.to_le_bytes()), &music(9_000, RATE), Flaw::NoLength);
    }
    assert_eq!(info(&source(9_000)).unwrap().flaw, None);
    assert_refused(info(&wav(&[], 2, RATE, &[riff_chunk(b"LIST", b"INFO")])), "no audio");
}

#[test]
fn what_encoders_write_to_a_pipe_plays_to_the_end() {
    let ffmpeg = ["wav", "wav -rf64 always", "aiff", "flac"].map(|to| format!("ffmpeg -v error -i in.wav -f {to} -"));
    let sox = ["wav", "aiff", "aifc"].map(|to| format!("sox -V1 --ignore-length in.wav -t {to} -"));
    for bytes in ffmpeg.iter().chain(&sox).filter_map(|command| encode(command, &source(9_000))) {
        assert_plays(&bytes, &music(9_000, RATE), Flaw::NoLength);
    }
}

/// The offset of an Ogg's last page, and the file with that page not marked as the last.
fn unmarked(mut bytes: Vec<u8>) -> (usize, Vec<u8>) {
    let page = bytes.windows(5).rposition(|window| window == b"OggS\0").unwrap();
    bytes[page + 5] &= !4;
    bytes[page + 22..page + 26].fill(0);
    let shift = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7);
    let sum = bytes[page..].iter().fold(0, |sum, &byte| (0..8).fold(sum ^ (u32::from(byte) << 24), shift));
    bytes[page + 22..page + 26].copy_from_slice(&sum.to_le_bytes());
    (page, bytes)
}

#[test]
fn an_ogg_with_no_end_mark_plays_unless_it_stops_inside_a_page() {
    for (command, frames) in [("oggenc -Q in.wav -o out", 150_000), ("oggenc -Q in.wav -o out", 700)]
        .into_iter()
        .chain([("opusenc --quiet in.wav out", 150_000)])
    {
        let Some(whole) = encode(command, &source(frames)) else { continue };
        let (page, bytes) = unmarked(whole.clone());
        assert_plays(&bytes, &decode(&whole).unwrap(), Flaw::NoEndMark);
        assert_refused(info(&bytes[..page + 40]), "truncated");
    }
}

#[test]
fn an_mp3_whose_last_frame_is_short_plays() {
    let Some(whole) = encode("lame --quiet -t -b 192 in.wav out", &source(88_200)) else { return };
    let expected = decode(&whole).unwrap();
    for tag in [Vec::new(), id3v1(), [ape_tag(), id3v1()].concat()] {
        // The frame's audio ends before its bytes do.
        assert_plays(&[&whole[..whole.len() - 1], &tag].concat(), &expected, Flaw::ShortFrame);
        let without_last = &expected[..expected.len() - 2 * 1152];
        assert_plays(&[&whole[..whole.len() - 610], &tag].concat(), without_last, Flaw::ShortFrame);
    }
}

#[test]
fn an_mp3_that_states_its_length_must_hold_all_that_audio() {
    let Some(whole) = encode("lame --quiet -b 192 in.wav out", &source(88_200)) else { return };
    assert_plays(&whole[..whole.len() - 1], &decode(&whole).unwrap(), Flaw::ShortFrame);
    assert_refused(info(&whole[..whole.len() - 1_000]), "truncated");
}

#[test]
fn mp3s_joined_end_to_end_all_play_without_their_padding() {
    let commands =
        ["lame --quiet in.wav out", "lame --quiet -V 3 --add-id3v2 --tt a in.wav out", "lame --quiet -t in.wav out"];
    let encoded = commands.iter().zip([30_000, 50_001, 20_000]).map(|(command, n)| encode(command, &source(n)));
    let Some(parts) = encoded.collect::<Option<Vec<_>>>() else { return };
    for order in [&[0, 0][..], &[0, 1], &[1, 0, 1], &[0, 2], &[2, 0]] {
        for tag in [Vec::new(), ape_tag()] {
            let bytes: Vec<u8> = order.iter().flat_map(|&index| [&parts[index][..], &tag].concat()).collect();
            let expected: Vec<f32> = order.iter().flat_map(|&index| decode(&parts[index]).unwrap()).collect();
            assert_eq!(info(&bytes).unwrap().flaw, Some(Flaw::Joined), "{order:?}");
            assert!(largest_difference(&decode(&bytes).unwrap(), &expected) < 1e-3, "{order:?}");
            assert_any_order_gives_the_same_bits(&bytes, Fit::Free, RATE, "joined");
        }
    }
    let mono = encode("lame --quiet -m m in.wav out", &source(30_000)).unwrap();
    assert_refused(info(&[&parts[0][..], &mono].concat()), "change part-way");
}

#[test]
fn a_flac_that_was_cut_without_encoding_plays_what_it_holds() {
    let Some(whole) = encode("flac -s -b 4410 in.wav -o out", &source(132_300)) else { return };
    let all = music(132_300, RATE);
    for (options, kept) in [("-ss 1", 44_100..132_300), ("-t 2", 0..88_200), ("-ss 1 -t 1", 44_100..88_200)] {
        let Some(bytes) = encode(&format!("ffmpeg -v error -i in.wav {options} -c copy -f flac out"), &whole) else {
            return;
        };
        assert_plays(&bytes, &all[2 * kept.start..2 * kept.end], Flaw::OtherLength);
        assert_refused(info(&bytes[..bytes.len() - 9]), "truncated");
    }
}

#[test]
fn tags_after_a_flac_are_no_flaw() {
    let Some(bytes) = encode("flac -s in.wav -o out", &source(9_000)) else { return };
    let bytes = [bytes, ape_tag(), id3v1()].concat();
    assert_eq!((info(&bytes).unwrap().flaw, decode(&bytes).unwrap()), (None, music(9_000, RATE)));
}

#[cfg(feature = "check")]
#[test]
fn check_notes_a_flaw_once() {
    use barline_tools::check::{Code, Severity, check};

    let bytes = patched(source(44_100), b"data", 4, [0; 4]);
    let segment = |name| format!("segments.{name} = {{ file = '{NAME}', length = 'file' }}\n");
    let score = barline::Score::parse(&(segment("a") + &segment("b")), files(&bytes)).unwrap();
    let mut findings = check(&score, RATE, |_, _| {}).findings;
    findings.retain(|finding| finding.code == Code::FlawedFile);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!((finding.severity, finding.file.as_deref()), (Severity::Note, Some(NAME)));
    assert!(finding.message.contains("pipe") && finding.message.contains("1.00 s"), "{}", finding.message);
}
