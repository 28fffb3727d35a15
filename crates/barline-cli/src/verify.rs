//! `barline verify`: holds a recording against the plan that a score and a script make.

mod audit;
mod comparison;
mod matcher;
mod placement;
mod report;
mod signal;
#[cfg(test)]
mod tests;
mod verdict;
mod written;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use barline::{Duration, Folder};
use barline_core::supply::Fit;
use barline_runtime::audio::{SoundReader, probe};

pub use self::report::{findings, late_or_early};
pub use self::signal::{Signal, Stereo};
pub use self::verdict::{Capture, Verdict};
use crate::output_file::OutputFile;
use crate::plot::Plot;
use crate::{input, terminal};

/// The capture and its plan are both held in memory. This many frames of each take 2 GB: 93 minutes at 48 kHz.
pub const MOST_FRAMES: i64 = 1 << 28;

#[derive(clap::Args)]
pub struct Args {
    /// The recording, at any gain and with any silence before it
    #[arg(value_name = "CAPTURE.wav")]
    capture: PathBuf,
    /// The score that was played
    #[arg(long, value_name = "FILE")]
    score: PathBuf,
    /// The requests that were made, such as `play --record` writes
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// How long the music was played [default: to the script's `end`, or to the capture's last sound]
    #[arg(long, value_name = "TIME", value_parser = input::length, allow_hyphen_values = true)]
    length: Option<Duration>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Where to draw the capture, its requests and its faults
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let input = input::Args { score: args.score, script: args.script, length: args.length, rate: None };
    let input = input.open_beside(Some(&args.capture), &[args.plot.as_deref()])?;
    let picture = args.plot.as_deref().map(OutputFile::create).transpose()?;
    let capture = read(&args.capture)?;
    let verdict = Verdict::reach(&input.score, &input.script, input.stated_frames(capture.rate), &capture)?;

    if let Some(file) = picture {
        let frames = verdict.frames.end.max(1);
        let mut plot = Plot::new(&input.score, capture.rate, frames);
        plot.add_audio(capture.signal.span(verdict.latency..verdict.latency + frames).as_flattened());
        verdict.events.iter().for_each(|event| plot.add_event(event));
        findings(&verdict, &input.score).into_iter().for_each(|(frames, words)| plot.add_fault(frames, words));
        plot.write(&format!("{}: {}", args.capture.display(), report::conclusion(&verdict)), file)?.commit()?;
    }
    terminal::say(if args.json { report::json(&verdict, &input.score) } else { report::text(&verdict, &input.score) })?;
    Ok(if verdict.is_in_place() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read(path: &Path) -> Result<Capture> {
    let folder = Folder::new(path.parent().unwrap_or(Path::new(".")));
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let info = probe(&folder, &name)?;
    ensure!(info.frames <= MOST_FRAMES as u64, "{} has over {MOST_FRAMES} frames; verify its start", path.display());
    let mut signal = Signal::read(&mut SoundReader::open(&folder, &name, Fit::Free, info.rate)?, MOST_FRAMES)?;
    // A sample that is not a number would pass every comparison, so it counts as the loudest click.
    signal.0.as_flattened_mut().iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 1.0);
    Ok(Capture { signal, rate: info.rate, is_mono: info.channels == 1 })
}
