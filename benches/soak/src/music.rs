//! Scores of many segments, each of eight stems of Ogg Vorbis.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use barline::{Audio, Score};

use crate::RATE;

pub const STEMS: usize = 8;
pub const SEGMENT_SECONDS: usize = 120;
/// Two hours.
pub const SEGMENTS: usize = 60;

/// Writes a score of two hours and one of twenty, each in a folder of its own.
///
/// Every segment's stems are links to the same eight, since encoding them all would take hours. The loader goes by
/// their paths, and so opens and decodes each.
pub fn write(folder: &Path) -> Result<()> {
    eprintln!("Encoding {STEMS} stems...");
    for stem in 0..STEMS {
        let (wav, ogg) = (folder.join("stem.wav"), folder.join(format!("{stem}.ogg")));
        fs::write(&wav, synthesise(stem).as_bytes())?;
        let status = Command::new("oggenc").args(["--quiet", "-q", "5", "-o"]).args([&ogg, &wav]).status();
        ensure!(status.context("cannot run `oggenc`; install vorbis-tools")?.success(), "`oggenc` failed");
    }
    for segments in [SEGMENTS, 10 * SEGMENTS] {
        let own = folder.join(segments.to_string());
        fs::create_dir(&own)?;
        let mut text = String::from("tempo = 120\nstart = 's0'\n");
        for segment in 0..segments {
            let (bars, next) = (SEGMENT_SECONDS / 2, (segment + 1) % segments);
            writeln!(text, "[segments.s{segment}]\nbars = {bars}\nnext = 's{next}'")?;
            for stem in 0..STEMS {
                fs::hard_link(folder.join(format!("{stem}.ogg")), own.join(format!("{segment}-{stem}.ogg")))?;
                writeln!(text, "layers.l{stem} = '{segment}-{stem}.ogg'")?;
            }
        }
        fs::write(own.join("score.toml"), text)?;
    }
    Ok(())
}

pub fn open(folder: &Path, segments: usize) -> Result<Score> {
    Ok(Score::open(folder.join(format!("{segments}/score.toml")))?)
}

/// A note on each beat over some noise, which gives the decoder a full spectrum to work on.
fn synthesise(stem: usize) -> Audio {
    let (mut random, beat) = (fastrand::Rng::with_seed(stem as u64), RATE as usize / 2);
    let samples = (0..SEGMENT_SECONDS * RATE as usize).flat_map(|frame| {
        let seconds = (frame % beat) as f64 / f64::from(RATE);
        let pitch = 55.0 * (stem + 1) as f64 * (4 + frame / beat % 5) as f64 / 4.0;
        let note = (0.08 * (TAU * pitch * seconds).cos() * (-5.0 * seconds).exp()) as f32;
        [(); 2].map(|()| note + 0.01 * (random.f32() - 0.5))
    });
    Audio::new(samples.collect::<Vec<f32>>(), 2, RATE)
}
