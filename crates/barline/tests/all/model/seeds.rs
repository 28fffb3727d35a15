//! Runs a check on the case of each seed, and reports those that fail in a form that can be run by hand.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::case::*;
use super::{render, shrink::shrink, stems, text};

/// What is wrong, in words.
pub type Checked = Result<(), String>;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

pub fn hold(name: &str, count: u64, draw: impl Fn(u64) -> Case, check: impl FnMut(&Case) -> Checked) {
    run(name, count, draw, check).unwrap();
}

/// Tries so many seeds, or those that the environment asks for.
pub fn run(name: &str, count: u64, draw: impl Fn(u64) -> Case, mut check: impl FnMut(&Case) -> Checked) -> Checked {
    let mut check = |case: &Case| catch_unwind(AssertUnwindSafe(|| check(case))).unwrap_or(Err("it panicked".into()));
    let seeds = setting("BARLINE_FIRST_SEED", 0)..setting("BARLINE_SEEDS", count);
    let failed: Vec<u64> = seeds.clone().filter(|&seed| check(&draw(seed)).is_err()).collect();
    for &seed in failed.iter().take(setting("BARLINE_SHRINKS", 2) as usize) {
        let case = shrink(draw(seed), |case| render::refusal(case).is_none() && check(case).is_err());
        println!("--- seed {seed}: {}", check(&case).err().unwrap_or("it fails only at times".into()));
        show(&case, &Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("model/{name}-{seed}")));
    }
    let first = &failed[..failed.len().min(40)];
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("{} of {} seeds failed, first {first:?}", failed.len(), seeds.count()))
    }
}

/// Prints a case, and writes it to a folder with its audio.
fn show(case: &Case, folder: &Path) {
    let saved = catch_unwind(|| render::render(case).saved).ok().flatten();
    let (score, script) = (text::score(case), text::script(case, saved.as_deref()));
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("score.toml"), &score).unwrap();
    std::fs::write(folder.join("script.txt"), &script).unwrap();
    for (name, frames) in stems::files(case, &score) {
        std::fs::write(folder.join(name), wav(frames.as_flattened())).unwrap();
    }
    println!("{score}\n{script}");
    println!("cd {} && barline render score.toml --script script.txt -o out.wav\n", folder.display());
}

/// Stereo, in 32-bit floats.
fn wav(samples: &[f32]) -> Vec<u8> {
    let (bytes, word) = (4 * samples.len() as u32, u32::to_le_bytes);
    let (float_stereo, frame_of_32_bits) = ([3, 0, 2, 0], [8, 0, 32, 0]);
    let format = [*b"fmt ", word(16), float_stereo, word(RATE), word(8 * RATE), frame_of_32_bits];
    let head = [*b"RIFF", word(36 + bytes), *b"WAVE"].into_iter().chain(format).chain([*b"data", word(bytes)]);
    head.chain(samples.iter().map(|sample| sample.to_le_bytes())).flatten().collect()
}
