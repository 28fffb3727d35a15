//! `barline verify`: holds a recording against the plan that a score and a script make.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use barline::Duration;
use barline_tools::verify::{Capture, verify};

use crate::output_file::OutputFile;
use crate::{input, terminal};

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
    let capture = Capture::open(&args.capture)?;
    let verdict = verify(&input.score, &input.script, input.stated_frames(capture.rate), &capture)?;

    if let Some(file) = picture {
        let title = format!("{}: {}", args.capture.display(), verdict.conclusion());
        file.filled(verdict.plot(&input.score, &capture).svg(&title))?.commit()?;
    }
    terminal::say(if args.json { verdict.json(&input.score) } else { verdict.text(&input.score) })?;
    Ok(if verdict.is_in_place() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
