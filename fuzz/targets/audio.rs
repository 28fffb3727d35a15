//! Audio and MIDI files: headers, tags, decoding, seeking and the edges of a sound.
#![no_main]

use barline::MemoryFiles;
use barline_core::supply::{CHUNK_FRAMES, Fit, Samples};
use barline_core::time::{Exact, Position, Timeline};
use barline_runtime::audio::midi::tempo_map;
use barline_runtime::audio::{SoundReader, probe};

const NAME: &str = "audio";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    midi(bytes);
    audio(bytes);
});

fn midi(bytes: &[u8]) {
    let Ok(map) = tempo_map(bytes) else { return };
    assert!(map.meters.is_sorted_by(|one, next| one.0 < next.0));
    let timeline = Timeline::new(48_000, map.tempo, map.meter, &map.meters, &map.tempos);
    let places = map.markers.iter().map(|marker| marker.1).chain([Position::bar(map.bars + 1)]);
    assert!(places.map(|place| timeline.locate(place).nearest()).is_sorted());
}

/// The input's length chooses how a score uses the file. Resampling is slow, so few lengths ask for it.
fn audio(bytes: &[u8]) {
    let (files, choice) = (MemoryFiles::new().with(NAME, with_ogg_checksums(bytes)), bytes.len());
    let Ok(info) = probe(&files, NAME) else { return };
    assert!(info.loop_points.is_none_or(|points| points.start < points.end && points.end <= info.frames));
    assert!(info.cues.is_sorted_by_key(|cue| cue.frame) && info.cues.iter().all(|cue| cue.frame <= info.frames));

    let rate = if choice.is_multiple_of(17) { 2 * info.rate } else { info.rate };
    let end = Exact::frames((info.frames * u64::from(rate / info.rate)) as i64);
    let start = Exact::frames(end.floor() * (choice % 3) as i64 / 3);
    let fit = match choice / 3 % 4 {
        0 => Fit::Free,
        1 => Fit::LoopPoints { start, end },
        other => Fit::Pass { start, end, loops: other == 2 },
    };
    let Ok(mut reader) = SoundReader::open(&files, NAME, fit, rate) else { return };
    let last = ((reader.extent().frames - 1) / CHUNK_FRAMES) as u32;
    for index in (last > 0).then_some(last).into_iter().chain([0]) {
        if let Ok(Samples::F32(samples)) = reader.chunk(index).map(|chunk| chunk.samples) {
            assert!(samples.iter().all(|sample| sample.is_finite()));
        }
    }
}

/// The bytes with the checksum of each Ogg page put right, so that mutations reach what lies behind it.
fn with_ogg_checksums(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let mut rest = &mut bytes[..];
    while let Some(length) = ogg_page_length(rest) {
        let page;
        (page, rest) = rest.split_at_mut(length);
        page[22..26].fill(0);
        let shift = |sum: u32, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7);
        let sum = page.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ (u32::from(byte) << 24), shift));
        page[22..26].copy_from_slice(&sum.to_le_bytes());
    }
    bytes
}

fn ogg_page_length(bytes: &[u8]) -> Option<usize> {
    let segments = bytes.get(27..27 + usize::from(*bytes.get(26)?))?;
    let length = 27 + segments.len() + segments.iter().copied().map(usize::from).sum::<usize>();
    (bytes.starts_with(b"OggS") && length <= bytes.len()).then_some(length)
}
