//! Interactive game music that lands on the right sample of the right bar.

mod audio;
#[cfg(feature = "check")]
mod check;
mod error;
mod files;
#[doc(hidden)]
pub mod internal;
mod loader;
mod report;
mod score;
pub mod script;
mod text;

pub use audio::Audio;
pub use error::{Error, ErrorKind, Result};
pub use files::{Files, Folder, MemoryFiles, ReadSeek};
pub use score::{Handle, Score, build};
pub use script::Script;
