//! Packs: the version, the index, the sheets, and reading audio through them.
#![no_main]

use barline::Score;
use barline_core::supply::{CHUNK_FRAMES, Fit, Samples};
use barline_core::time::Exact;
use barline_fuzz::show;
use barline_runtime::audio::{SoundReader, probe};
use barline_runtime::files::pack::checksum;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Score::from_pack(bytes.to_vec()).inspect_err(show));
    let mut mended = bytes.to_vec();
    if mend(&mut mended).is_some() {
        // The last byte of the zip's first time stamp is read by nothing else.
        play(bytes.get(11).map_or(0, |&choice| choice.into()), mended);
    }
});

/// Reads the ends of one file. Resampling is slow, so few choices ask for it.
fn play(choice: usize, bytes: Vec<u8>) {
    let Ok(score) = Score::from_pack(bytes).inspect_err(show) else { return };
    let (files, named) = (&**score.files(), score.named_files());
    let Some(file) = named.get(choice % named.len().max(1)) else { return };
    let Ok(info) = probe(files, &file.path).inspect_err(show) else { return };
    let rate = if choice.is_multiple_of(7) { 2 * info.rate } else { info.rate };
    let end = Exact::frames((info.frames * u64::from(rate / info.rate)) as i64);
    let fit = if choice < 128 { Fit::Free } else { Fit::Pass { start: Exact::ZERO, end, loops: true } };
    let Ok(mut reader) = SoundReader::open(files, &file.path, fit, rate) else { return };
    let last = ((reader.extent().frames - 1) / CHUNK_FRAMES) as u32;
    for index in (last > 0).then_some(last).into_iter().chain([0]) {
        if let Ok(Samples::F32(samples)) = reader.chunk(index).map(|chunk| chunk.samples) {
            assert!(samples.iter().all(|sample| sample.is_finite()));
        }
    }
}

/// Puts right the checksums of the index and of its blocks, so that mutations reach what lies behind them.
fn mend(bytes: &mut [u8]) -> Option<()> {
    let trailer = bytes.len().checked_sub(48)?;
    let number = |at: usize| usize::from_str_radix(str::from_utf8(&bytes[trailer + at..][..16]).ok()?, 16).ok();
    let index = number(0)?..number(0)?.checked_add(number(16)?).filter(|&end| end <= trailer)?;
    mend_blocks(&mut bytes[..index.end], index.start);
    let sum = format!("{:016x}", checksum(&bytes[index]));
    bytes[trailer + 32..].copy_from_slice(sum.as_bytes());
    Some(())
}

fn mend_blocks(bytes: &mut [u8], mut at: usize) -> Option<()> {
    let field = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    loop {
        at += 4 + field(bytes, at)? + 4;
        for _ in 0..field(bytes, at - 4)? {
            let sum = checksum(bytes.get(field(bytes, at)?..)?.get(..field(bytes, at + 8)?)?);
            bytes.get_mut(at + 12..at + 16)?.copy_from_slice(&sum.to_le_bytes());
            at += 16;
        }
    }
}
