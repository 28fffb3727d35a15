//! The whole cost, on every thread, of streaming Vorbis from 44.1 to 48 kHz, and the error that it buys.

use std::f64::consts::TAU;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use barline::Audio;
use cpu_time::ProcessTime;
use vorbis_rs::VorbisEncoderBuilder;

use crate::engine::{ENGINES, Engine, Player};
use crate::table;
use crate::workload::RATE;

/// The argument with which this program runs itself for one engine.
pub const CHILD: &str = "--stream";

const SOURCE_RATE: u32 = 44_100;
const STEMS: usize = 8;
const BLOCK: usize = 512;
const SECONDS: u32 = 20;
const TONES: [f64; 2] = [1_000.0, 10_000.0];

pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let stems = vorbis_stems(folder.path(), SECONDS)?;
    let costs = costs(folder.path())?;
    let columns = ["Engine", "Share of one core", "Error at 1 kHz", "Error at 10 kHz", "First sound"];
    table::start("Streaming 8 Vorbis stems from 44.1 to 48 kHz", &columns);
    for (engine, cost) in ENGINES.iter().zip(costs) {
        let Some(cost) = cost else { continue };
        let mut cells = vec![engine.name().to_owned(), format!("{:.2}%", 100.0 * cost)];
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
    let paths = stems_in(folder);
    paths.iter().try_for_each(|path| fs::write(path, &bytes))?;
    Ok(paths)
}

fn stems_in(folder: &Path) -> Vec<PathBuf> {
    (0..STEMS).map(|index| folder.join(format!("stem{index}.ogg"))).collect()
}

/// Waits for the threads of an engine that was dropped, so that their last work is not counted for the next.
pub fn let_threads_end() {
    thread::sleep(Duration::from_millis(100));
}

/// Renders at the pace of a device, since a decoding thread costs by how often it wakes, too.
fn play_in_real_time(mut player: Player, frames: u32, mut hear: impl FnMut(&[f32])) {
    let (began, mut block) = (Instant::now(), [0.0; 2 * BLOCK]);
    for end in (BLOCK as u32..=frames).step_by(BLOCK) {
        thread::sleep((Duration::from_secs(end.into()) / RATE).saturating_sub(began.elapsed()));
        player(&mut block);
        hear(&block);
    }
}

/// Each engine's share of one core. They play at the same time, each in a process of its own.
fn costs(folder: &Path) -> Result<Vec<Option<f64>>> {
    let program = env::current_exe()?;
    let start = |name| Command::new(&program).args([CHILD, name]).arg(folder).stdout(Stdio::piped()).spawn();
    let outputs = ENGINES.map(|engine| start(engine.name())).map(|child| child?.wait_with_output());
    let cost = |output: std::io::Result<std::process::Output>| {
        let output = output?;
        ensure!(output.status.success(), "an engine could not stream");
        Ok(String::from_utf8(output.stdout)?.trim().parse().ok())
    };
    outputs.into_iter().map(cost).collect()
}

/// Prints an engine's share of one core, from opening the files to their end, so that it decodes them exactly once.
pub fn child(name: &str, folder: &Path) -> Result<()> {
    let engine = ENGINES.iter().find(|engine| engine.name() == name).context("no such engine")?;
    let (began, mut gaps) = (ProcessTime::now(), 0);
    let Some(player) = engine.stream(&stems_in(folder), BLOCK)? else { return Ok(()) };
    play_in_real_time(player, SECONDS * RATE, |block| gaps += usize::from(block.iter().all(|x| x.abs() < 1e-3)));
    ensure!(gaps < 20, "{name} streamed {gaps} silent blocks");
    println!("{}", began.elapsed().as_secs_f64() / f64::from(SECONDS));
    Ok(())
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
    let tone: Vec<f32> = (0..2 * 5 * SOURCE_RATE).map(sample).collect();
    fs::write(&path, Audio::new(tone, 2, SOURCE_RATE).as_bytes())?;

    let (player, mut audio) = (engine.stream(&[path], BLOCK)?.context("it cannot stream")?, Vec::new());
    play_in_real_time(player, RATE / 2, |block| audio.extend_from_slice(block));
    // A tenth of a second holds whole cycles, so the sine and cosine are orthogonal over it.
    let left: Vec<f64> = audio.iter().rev().step_by(2).take(RATE as usize / 10).map(|&sample| sample.into()).collect();
    let basis = |frame: usize| (TAU * hertz * frame as f64 / f64::from(RATE)).sin_cos();
    let mean = |term: &dyn Fn(usize) -> f64| (0..left.len()).map(term).sum::<f64>() / left.len() as f64;
    let (sine, cosine) = (2.0 * mean(&|at| left[at] * basis(at).0), 2.0 * mean(&|at| left[at] * basis(at).1));
    let residue = mean(&|at| (left[at] - sine * basis(at).0 - cosine * basis(at).1).powi(2));
    Ok(10.0 * (residue / ((sine * sine + cosine * cosine) / 2.0)).log10())
}
