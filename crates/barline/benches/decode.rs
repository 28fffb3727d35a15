//! What it costs to read audio files: `cargo bench -p barline --bench decode -- FILE...`.

use std::hint::black_box;
use std::time::Instant;

use barline::{Folder, Result};
use barline_core::supply::{CHUNK_FRAMES, Fit};
use barline_core::time::Exact;
use barline_runtime::audio::{SoundReader, probe};

const RATE: u32 = 48_000;

/// The seconds of the quickest of several rounds, which is the one least disturbed by other programs.
fn quickest(mut round: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..15).try_fold(f64::MAX, |best, _| {
        let began = Instant::now();
        round().map(|()| best.min(began.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<()> {
    let files = Folder::new("");
    println!(
        "| Format | Rate | Open, ms | First chunk of a loop, ms | Chunk at the middle, ms | In order, ns a frame |"
    );
    println!("|---|---|---|---|---|---|");
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let info = probe(&files, &path)?;
        let end = Exact::quotient(i128::from(info.frames) * i128::from(RATE), info.rate.into());
        let open = || SoundReader::open(&files, &path, Fit::Pass { start: Exact::ZERO, end, loops: true }, RATE);
        let read = |chunks: std::ops::Range<u32>| {
            let mut reader = open()?;
            chunks.into_iter().try_for_each(|index| reader.chunk(index).map(|chunk| drop(black_box(chunk))))
        };
        let middle = (end.floor() / CHUNK_FRAMES / 2) as u32;
        let [opening, first, sought] = [0..0, 0..1, middle..middle + 1].map(|chunks| quickest(|| read(chunks.clone())));
        let (opening, first, sought) = (1e3 * opening?, 1e3 * first?, 1e3 * sought?);
        let count = middle.clamp(1, 64);
        let in_order = 1e9 * quickest(|| read(0..count))? / (f64::from(count) * CHUNK_FRAMES as f64);
        println!("| {} | {} | {opening:.2} | {first:.2} | {sought:.2} | {in_order:.1} |", info.format, info.rate);
    }
    Ok(())
}
