//! The whole cost, on every thread, of streaming Vorbis from 44.1 to 48 kHz, and the error that it buys.

use std::f64::consts::TAU;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use barline::Audio;
use cpu_time::ProcessTime;
use vorbis_rs::VorbisEncoderBuilder;

use crate::engine::{ENGINES, Engine, Player};
use crate::table;
use crate::workload::RATE;

const SOURCE_RATE: u32 = 44_100;
const STEMS: usize = 8;
const BLOCK: usize = 512;
const SECONDS: u32 = 5;
const ROUNDS: usize = 2;
const TONES: [f64; 2] = [1_000.0, 10_000.0];

pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let stems = vorbis_stems(folder.path(), SECONDS)?;
    let mut costs = vec![Vec::new(); ENGINES.len()];
    for _ in 0..ROUNDS {
        for (engine, costs) in ENGINES.iter().zip(&mut costs) {
            costs.extend(cost(*engine, &stems)?);
        }
    }
    let columns = ["Engine", "Share of one core", "Error at 1 kHz", "Error at 10 kHz", "First sound"];
    table::start("Streaming 8 Vorbis stems from 44.1 to 48 kHz", &columns);
    for (engine, costs) in ENGINES.iter().zip(costs).filter(|(_, costs)| !costs.is_empty()) {
        let mut cells = vec![engine.name().to_owned(), format!("{:.2}%", 100.0 * table::quantile(&costs, 0.0))];
        for tone in TONES {
            cells.push(format!("{:.0} dB", resampling_error(*engine, folder.path(), tone)?));
        }
        let waits: Vec<f64> = (0..5).map(|_| first_sound(*engine, &stems)).collect::<Result<_>>()?;
        cells.push(format!("{:.1} ms", 1e3 * table::quantile(&waits, 0.5)));
        table::row(&cells);
    }
    Ok(())
}

/// Eight copies of plucked notes over a little noise, at the encoder's default quality.
pub fn vorbis_stems(folder: &Path, seconds: u32) -> Result<Vec<PathBuf>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let channels = [220.0, 277.0].map(|root| -> Vec<f32> {
        let sample = |frame| {
            let eighths = 4.0 * f64::from(frame) / f64::from(SOURCE_RATE);
            let phase = eighths / 4.0 * root * (1.0 + eighths.floor() % 5.0 / 4.0);
            (phase.fract() - 0.5) as f32 * 0.2 * (-4.0 * eighths.fract() as f32).exp() + (rng.f32() - 0.5) * 0.01
        };
        (0..seconds * SOURCE_RATE).map(sample).collect()
    });
    let (rate, stereo) = (NonZeroU32::try_from(SOURCE_RATE)?, NonZeroU8::try_from(2)?);
    let mut encoder = VorbisEncoderBuilder::new_with_serial(rate, stereo, Vec::new(), 1).build()?;
    for (left, right) in channels[0].chunks(1024).zip(channels[1].chunks(1024)) {
        encoder.encode_audio_block([left, right])?;
    }
    let bytes = encoder.finish()?;
    let paths: Vec<PathBuf> = (0..STEMS).map(|index| folder.join(format!("stem{index}.ogg"))).collect();
    paths.iter().try_for_each(|path| fs::write(path, &bytes))?;
    Ok(paths)
}

/// Waits for the threads of an engine that was dropped, so that their last work is not counted for the next.
pub fn let_threads_end() {
    thread::sleep(Duration::from_millis(100));
}

/// Renders at the pace of a device, since a decoding thread costs by how often it wakes, too.
fn play_in_real_time(player: &mut Player, out: &mut [f32]) {
    let began = Instant::now();
    for (index, block) in out.chunks_mut(2 * BLOCK).enumerate() {
        let due = Duration::from_secs_f64(((index + 1) * BLOCK) as f64 / f64::from(RATE));
        thread::sleep(due.saturating_sub(began.elapsed()));
        player(block);
    }
}

/// The share of one core, from opening the files to their end, so that each engine decodes them exactly once.
fn cost(engine: &dyn Engine, stems: &[PathBuf]) -> Result<Option<f64>> {
    let mut audio = vec![f32::NAN; (2 * SECONDS * RATE) as usize];
    let_threads_end();
    let began = ProcessTime::now();
    let Some(mut player) = engine.stream(stems, BLOCK)? else { return Ok(None) };
    play_in_real_time(&mut player, &mut audio);
    let spent = began.elapsed();
    let gaps = audio.chunks(2 * BLOCK).filter(|block| !block.iter().any(|sample| sample.abs() > 1e-3)).count();
    ensure!(gaps < 10, "{} streamed {gaps} silent blocks", engine.name());
    Ok(Some(spent.as_secs_f64() / f64::from(SECONDS)))
}

/// Seconds from opening the files to a block that sounds.
fn first_sound(engine: &dyn Engine, stems: &[PathBuf]) -> Result<f64> {
    let_threads_end();
    let (began, mut block) = (Instant::now(), [0.0; 2 * BLOCK]);
    let mut player = engine.stream(stems, BLOCK)?.context("it cannot stream")?;
    while began.elapsed() < Duration::from_secs(10) {
        player(&mut block);
        if block.iter().any(|&sample| sample != 0.0) {
            return Ok(began.elapsed().as_secs_f64());
        }
        thread::sleep(Duration::from_micros(100));
    }
    bail!("{} never sounded", engine.name())
}

/// All that is not the tone, relative to the tone, when a float WAV of it is streamed.
fn resampling_error(engine: &dyn Engine, folder: &Path, hertz: f64) -> Result<f64> {
    let path = folder.join(format!("tone{hertz}.wav"));
    let sample = |index: u32| (TAU * hertz * f64::from(index / 2) / f64::from(SOURCE_RATE)).sin() as f32;
    let tone: Vec<f32> = (0..2 * SECONDS * SOURCE_RATE).map(sample).collect();
    fs::write(&path, Audio::new(tone, 2, SOURCE_RATE).as_bytes())?;

    let mut audio = vec![0.0; RATE as usize];
    play_in_real_time(&mut engine.stream(&[path], BLOCK)?.context("it cannot stream")?, &mut audio);
    // A tenth of a second holds whole cycles, so the sine and cosine are orthogonal over it.
    let left: Vec<f64> = audio.iter().rev().step_by(2).take(RATE as usize / 10).map(|&sample| sample.into()).collect();
    let basis = |frame: usize| (TAU * hertz * frame as f64 / f64::from(RATE)).sin_cos();
    let mean = |term: &dyn Fn(usize) -> f64| (0..left.len()).map(term).sum::<f64>() / left.len() as f64;
    let (sine, cosine) = (2.0 * mean(&|at| left[at] * basis(at).0), 2.0 * mean(&|at| left[at] * basis(at).1));
    let residue = mean(&|at| (left[at] - sine * basis(at).0 - cosine * basis(at).1).powi(2));
    Ok(10.0 * (residue / ((sine * sine + cosine * cosine) / 2.0)).log10())
}
