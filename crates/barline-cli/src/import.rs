//! `barline import`: a score from one of Godot's interactive, synchronized or playlist streams.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use barline::Score;
use barline_tools::import::GodotFile;

use crate::output_file;
use crate::terminal::{say, warn};

#[derive(clap::Args)]
pub struct Args {
    /// A Godot 4 resource (.tres) or scene (.tscn)
    source: PathBuf,
    /// The score to write, which must not exist [default: the source's name with .toml]
    #[arg(short, long, value_name = "SCORE")]
    output: Option<PathBuf>,
    /// The node whose stream to take, in a scene that has several [default: the first]
    #[arg(long, value_name = "NODE")]
    stream: Option<String>,
    /// The folder that res:// stands for [default: found from the source]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let source = GodotFile::open(&args.source)?;
    let output = args.output.unwrap_or_else(|| args.source.with_extension("toml"));
    output_file::ensure_new(&output, "name another with -o")?;
    let score = source.import(args.stream.as_deref(), args.project.as_deref(), &output)?;
    output_file::write_new(&output, &score.text)?;

    say(format!("Wrote {}.", output.display()))?;
    score.losses.iter().try_for_each(say)?;
    score.absent.iter().for_each(|path| warn(format!("cannot read {}; the score needs it to play", path.display())));
    if let (true, Err(error)) = (score.absent.is_empty(), Score::open(&output)) {
        warn(format!("the score needs an edit before it loads: {error}"));
    }
    Ok(ExitCode::SUCCESS)
}
