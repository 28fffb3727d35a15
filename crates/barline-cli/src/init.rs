//! `barline init`: a first score for a folder of exported audio.

mod grouping;
mod names;
mod scan;
mod score_text;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use barline::{Folder, Score};
use barline_core::time::{Meter, Tempo};
use barline_runtime::text::{parse_meter, parse_tempo};

use crate::terminal::{say, warn};
use crate::{draft, output_file};

/// The schema that a new score links to, beside it. An editor then needs no network, and matches this release.
const SCHEMA_FILE: &str = "score.schema.json";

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
    draft::ensure_new(&path, "move it away to start again")?;
    let found = scan::scan(folder)?;
    found.skipped.iter().for_each(warn);
    ensure!(!found.files.is_empty(), "{} has no audio that Barline can read", folder.display());

    let (mut segments, stingers) = score_text::arrange(&found.files);
    let mut guesses = timing::settle(&mut segments, &found.files, args.tempo, args.meter);
    guesses.extend(found.skipped.iter().map(|reason| format!("Left out: {reason}")));
    let text = format!("#:schema ./{SCHEMA_FILE}\n{}", score_text::write(&segments, &stingers, &found.files, &guesses));
    Score::parse(&text, Folder::new(folder)).context("these files make no score that loads, so none was written")?;
    output_file::write_new(&path, &text)?;
    if folder.join(SCHEMA_FILE).symlink_metadata().is_err() {
        output_file::write_new(&folder.join(SCHEMA_FILE), barline_runtime::score::json_schema())?;
    }

    say(format!("Wrote {}.\n", path.display()))?;
    for segment in &segments {
        say(format!("  {}: {}", segment.name, segment.summary()))?;
        segment.remarks.iter().try_for_each(|remark| say(format!("    {remark}")))?;
    }
    stingers.iter().try_for_each(|stinger| say(format!("  {}: a stinger", stinger.name)))?;
    say("")?;
    guesses.iter().try_for_each(say)?;
    say(format!("\nHear it with `barline play {0}`, and look for faults with `barline check {0}`.", path.display()))?;
    Ok(ExitCode::SUCCESS)
}
