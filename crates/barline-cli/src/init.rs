//! `barline init`: a first score for a folder of exported audio.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use barline_core::time::{Meter, Tempo};
use barline_runtime::text::{parse_meter, parse_tempo};
use barline_tools::init::{SCHEMA_FILE, scan};

use crate::output_file;
use crate::terminal::{say, warn};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of audio files; those in its subfolders are taken too
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Quarter notes a minute [default: from the files' tags or names, or else proposed]
    #[arg(long, value_name = "BPM", value_parser = parse_tempo)]
    tempo: Option<Tempo>,
    /// The time signature, such as 3/4 [default: from the files' tags, or else 4/4]
    #[arg(long, value_parser = parse_meter)]
    meter: Option<Meter>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (folder, path) = (&args.folder, args.folder.join("score.toml"));
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    output_file::ensure_new(&path, "move it away to start again")?;
    let found = scan(folder)?;
    found.skipped.iter().for_each(warn);
    let score = found.score(args.tempo, args.meter)?;
    output_file::write_new(&path, &score.text)?;
    if folder.join(SCHEMA_FILE).symlink_metadata().is_err() {
        output_file::write_new(&folder.join(SCHEMA_FILE), barline_runtime::score::json_schema())?;
    }

    say(format!("Wrote {}.\n", path.display()))?;
    score.contents.iter().try_for_each(|line| say(format!("  {line}")))?;
    say("")?;
    score.guesses.iter().try_for_each(say)?;
    say(format!("\nHear it with `barline play {0}`, and look for faults with `barline check {0}`.", path.display()))?;
    Ok(ExitCode::SUCCESS)
}
