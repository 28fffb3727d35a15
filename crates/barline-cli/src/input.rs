//! The score, the script and the length that `render` and `play` are given.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use barline::{Duration, Folder, Score, Script};
use barline_core::time::Exact;
use barline_runtime::text::parse_duration;

use crate::terminal;

/// The longest render, in hours. At 48 kHz it is 33 GB.
const MOST_HOURS: i64 = 24;
/// The most seconds that a run with no stated length goes on after its script's last line.
const LONGEST_RUN_OUT: i64 = 120;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The score, or a pack
    pub score: PathBuf,
    /// The requests that a game would make, one a line
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// How long to go on, such as 16s, 2:30 or 48000f [default: to the script's `end`, or else two passes after its
    /// last line, or for `play` in a terminal until you quit]
    #[arg(long, value_name = "TIME", value_parser = length, allow_hyphen_values = true)]
    pub length: Option<Duration>,
    /// Frames a second [default: the script's `rate`, or else the device's for `play` and 48000 for `render`]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(8_000..=384_000))]
    pub rate: Option<u32>,
}

/// A score whose files can be played, and what to do with it.
pub struct Inputs {
    pub score: Score,
    pub script: Script,
    /// The rate that was asked for, if one was.
    pub rate: Option<u32>,
    length: Option<Duration>,
}

impl Args {
    /// Reads everything, and refuses `outputs` that would overwrite any of it or one another.
    pub fn open(&self, outputs: &[Option<&Path>]) -> Result<Inputs> {
        self.open_beside(None, outputs)
    }

    /// The same, for a command that reads one more file.
    pub fn open_beside(&self, also_read: Option<&Path>, outputs: &[Option<&Path>]) -> Result<Inputs> {
        let score = Score::open(score_path(&self.score))?;
        score.warnings().iter().for_each(|warning| terminal::warn(warning.to_string()));
        let script = self.script.as_ref().map(|path| Script::open(path, &score)).transpose()?.unwrap_or_default();
        let score = script.first_score(&score).clone();
        score.check_files()?;
        self.protect(&score, also_read, outputs)?;
        Ok(Inputs { rate: self.rate.or(script.rate()), length: self.length, score, script })
    }

    /// Refuses `outputs` that would overwrite what is read, or one another.
    pub fn protect(&self, score: &Score, also_read: Option<&Path>, outputs: &[Option<&Path>]) -> Result<()> {
        let path = score_path(&self.score);
        let folder = Folder::new(path.with_file_name(""));
        let named = score.named_files().iter().filter_map(|file| folder.locate(&file.path).ok());
        let inputs = named.chain(self.script.clone()).chain(also_read.map(PathBuf::from)).chain([path]);
        let mut taken: Vec<(PathBuf, &str)> = inputs.map(|path| (identity(&path), "an input")).collect();
        for &output in outputs.iter().flatten().filter(|output| output.is_file() || !output.exists()) {
            let place = identity(output);
            if let Some((_, role)) = taken.iter().find(|(path, _)| *path == place) {
                bail!("{} is also {role}, and would be overwritten; name another file", output.display());
            }
            taken.push((place, "another output"));
        }
        Ok(())
    }
}

impl Inputs {
    /// A score and a script that are already read.
    pub fn new(score: Score, script: Script) -> Inputs {
        Inputs { score, script, rate: None, length: None }
    }

    /// The frames that `--length` or the script's `end` asks for.
    pub fn stated_frames(&self, rate: u32) -> Option<i64> {
        self.length.and_then(|length| length.frames(rate)).or(self.script.end(rate).map(|end| end.0))
    }

    /// The stated frames, or else enough for the script's last request to land and for its music to loop once.
    pub fn frames(&self, rate: u32) -> Result<i64> {
        let frames = self.stated_frames(rate).unwrap_or_else(|| {
            let segments =
                [&self.score].into_iter().chain(self.script.scores()).flat_map(|score| score.model().segments.values());
            let passes = segments.map(|segment| segment.timeline(rate).measure(segment.length, Exact::ZERO));
            let run_out = passes.max().map_or(4 * i64::from(rate), |longest| (longest + longest).nearest());
            let last = self.script.stamped(rate).last().map_or(0, |last| last.frame.0);
            last + run_out.min(LONGEST_RUN_OUT * i64::from(rate))
        });
        ensure!(
            frames <= MOST_HOURS * 3600 * i64::from(rate),
            "the length is over the limit of {MOST_HOURS} hours; give a shorter --length"
        );
        Ok(frames)
    }
}

/// Opens a score for a command that plays nothing, and refuses an `output` that would overwrite any of it.
pub fn open_score(given: &Path, output: Option<&Path>) -> Result<Score> {
    let score = Score::open(score_path(given))?;
    score.warnings().iter().for_each(|warning| terminal::warn(warning.to_string()));
    Args { score: given.into(), script: None, length: None, rate: None }.protect(&score, None, &[output])?;
    Ok(score)
}

/// A folder stands for the score that `init` writes in it.
pub fn score_path(given: &Path) -> PathBuf {
    if given.is_dir() { given.join("score.toml") } else { given.into() }
}

/// One path for all the ways to name a file, whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(fs::canonicalize(Path::new(".").join(path).parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(path).ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

pub fn length(text: &str) -> Result<Duration, String> {
    let help = "write a time such as `16s`, `2:30` or `48000f`";
    match parse_duration(text) {
        Ok(length @ (Duration::Seconds(_) | Duration::Frames(_))) => Ok(length),
        Ok(_) => Err(format!("a musical length depends on what plays; {help}")),
        Err(error) => Err(terminal::printable(&format!("{}; {help}", error.message()))),
    }
}
