//! The ways in which a file can fail, in words.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, ErrorKind, Result};

/// Runs work on a file and names the file in any error. A decoder's panic becomes an error too.
pub(super) fn guarded<T>(path: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("its decoder gave up")));
    result.map_err(|error| error.context(format_args!("cannot read `{path}`")))
}

pub(super) fn unfit(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Audio, cause)
}

pub(super) fn damaged(cause: impl Display) -> Error {
    unfit(format!("it is damaged: {cause}")).with_help("export it again")
}

pub(super) fn truncated() -> Error {
    unfit("it is truncated: the file ends before its audio does").with_help("export or copy it again")
}

pub(super) fn refused(codec: impl Display) -> Error {
    unfit(format!("it is {codec}, which Barline does not decode")).with_help(FORMATS)
}

pub(super) fn unknown() -> Error {
    unfit("it is in no known audio format").with_help(FORMATS)
}

pub(super) fn left_out(format: &str, feature: &str) -> Error {
    unfit(format!("it is {format}, which this build leaves out"))
        .with_help(format!("turn on the `{feature}` feature of the `barline` crate"))
}

pub(super) fn io(cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::UnexpectedEof {
        truncated()
    } else {
        Error::new(ErrorKind::Io, cause.to_string())
    }
}

const FORMATS: &str = "export it as uncompressed WAV or AIFF, or as FLAC, Ogg Vorbis, Opus or MP3";
