//! Scores: what they can say, what they refuse, and what a reload keeps.

mod conditions;
mod files;
mod form;
mod format;
mod limits;
mod refusals;
mod reload;

use std::io::{self, Cursor};

use barline::{Error, Files, ReadSeek, Result, Score};

/// A score that sets every key that needs no file to be read.
const EVERYTHING: &str = include_str!("score/everything.toml");

/// Every path is there, and none is audio.
struct Placeholders;

impl Files for Placeholders {
    fn open(&self, _: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        Ok(Box::new(Cursor::new(b"not audio")))
    }
}

fn parse(text: &str) -> Result<Score> {
    Score::parse(text, Placeholders)
}

/// The error says `cause`, and is on the line that ends in `#!`.
#[track_caller]
fn assert_points_at(error: &Error, text: &str, cause: &str) {
    assert!(format!("{error:#}").contains(cause), "expected `{cause}` in: {error}");
    assert_eq!(error.line(), text.lines().position(|line| line.ends_with("#!")).map(|index| index + 1), "{error}");
}
