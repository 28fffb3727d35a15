//! A first score for a folder of exported audio: [`scan`] the folder, then ask for its [`Found::score`].

mod grouping;
mod names;
mod scan;
mod score_text;
mod timing;

use anyhow::{Context, Result, ensure};
use barline_core::time::{Meter, Tempo};
use barline_runtime::{Folder, Score};

pub use self::scan::{Found, scan};

/// The schema that a new score links to, beside it. An editor then needs no network, and matches this release.
pub const SCHEMA_FILE: &str = "score.schema.json";

/// A score that loads, to be saved in the folder that was scanned.
pub struct FirstScore {
    /// The score.
    pub text: String,
    /// Lines that list its segments and stingers.
    pub contents: Vec<String>,
    /// Lines that say what was guessed, and what was left out.
    pub guesses: Vec<String>,
}

impl Found {
    /// Arranges the files as a score. A tempo or a meter that is not given is taken from the files, or guessed.
    pub fn score(&self, tempo: Option<Tempo>, meter: Option<Meter>) -> Result<FirstScore> {
        ensure!(!self.files.is_empty(), "{} has no audio that Barline can read", self.folder.display());
        let (mut segments, stingers) = score_text::arrange(&self.files);
        let mut guesses = timing::settle(&mut segments, &self.files, tempo, meter);
        guesses.extend(self.skipped.iter().map(|reason| format!("Left out: {reason}")));
        let text =
            format!("#:schema ./{SCHEMA_FILE}\n{}", score_text::write(&segments, &stingers, &self.files, &guesses));
        Score::parse(&text, Folder::new(&self.folder))
            .context("these files make no score that loads, so none was written")?;

        let mut contents = Vec::new();
        for segment in &segments {
            contents.push(format!("{}: {}", segment.name, segment.summary()));
            contents.extend(segment.remarks.iter().map(|remark| format!("  {remark}")));
        }
        contents.extend(stingers.iter().map(|stinger| format!("{}: a stinger", stinger.name)));
        Ok(FirstScore { text, contents, guesses })
    }
}
