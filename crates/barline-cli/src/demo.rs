//! `barline demo`: a piece that the program synthesises, with a score and a script that show what Barline does.

mod notation;
mod piece;
mod reverb;
mod stem;
mod synth;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::{Context, Result, bail};

use crate::output_file;
use crate::terminal::say;

const SCORE: (&str, &str) = ("score.toml", include_str!("demo/score.toml"));
const SCRIPT: (&str, &str) = ("script.txt", include_str!("demo/script.txt"));

#[derive(clap::Args)]
pub struct Args {
    /// Write the piece's score, stems and script to a folder, and play nothing
    #[arg(long, value_name = "DIR")]
    save: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    save(&args.save)
}

/// The name and the bytes of each of the piece's files.
fn files() -> Vec<(&'static str, Vec<u8>)> {
    let stems = piece::stems();
    let texts = [SCORE, SCRIPT].map(|(name, text)| (name, text.into()));
    thread::scope(|scope| {
        let jobs: Vec<_> = stems.iter().map(|stem| scope.spawn(|| (stem.file, stem.wav()))).collect();
        jobs.into_iter().map(|job| job.join().expect("the piece is well formed")).chain(texts).collect()
    })
}

fn save(folder: &Path) -> Result<ExitCode> {
    let files: Vec<_> = files().into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
    let (there, absent): (Vec<_>, Vec<_>) = files.into_iter().partition(|(path, _)| path.exists());
    if let Some((path, _)) = there.iter().find(|(path, bytes)| fs::read(path).ok().as_ref() != Some(bytes)) {
        bail!("{} is already there, and is not the demo's; save to another folder", path.display());
    }
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    absent.iter().try_for_each(|(path, bytes)| output_file::write_new(path, bytes))?;
    say(format!("Saved the score, its stems and a script in {}. From there, try:", folder.display()))?;
    say("  barline play score.toml")?;
    say("  barline render score.toml --script script.txt -o demo.wav")?;
    Ok(ExitCode::SUCCESS)
}
