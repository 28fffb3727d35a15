//! Interactive game music that lands on the right sample of the right bar.

mod audio;
#[cfg(feature = "check")]
mod check;
mod clocks;
mod conductor;
mod engine;
mod error;
mod files;
#[doc(hidden)]
pub mod internal;
mod loader;
#[cfg(feature = "studio")]
mod monitor;
mod offline;
#[cfg(feature = "device")]
mod output;
mod renderer;
mod report;
mod score;
pub mod script;
mod settings;
mod sort;
#[cfg(feature = "studio")]
mod studio;
mod text;
mod watcher;
mod wav;

pub use audio::Audio;
pub use barline_core::event::{Event, EventKind, Landing, Mark, Merge, Outage, Reason, Skipped, Subject};
pub use barline_core::outlook::{LayerStatus, Pending, Playhead};
pub use barline_core::request::{Clock, Fader, Go, Request, Ticket, When};
pub use barline_core::score::{BusId, ChoiceId, ClipId, ClockId, CueId, Draws, Enter, FileId, GroupId, Id};
pub use barline_core::score::{ParameterId, RuleId, SegmentId, StingerId, Target};
pub use barline_core::time::{BarBeat, CountFrom, Duration, Frame, Grid, Meter, Position, Ratio, Tempo};
pub use clocks::{AudibleTime, RenderedTime, SmoothedTime};
pub use conductor::Conductor;
pub use engine::start;
pub use error::{Error, ErrorKind, Result};
pub use files::{Files, Folder, MemoryFiles, ReadSeek};
pub use offline::{Offline, ScriptPlayer};
#[cfg(feature = "device")]
pub use output::{Device, Output, OutputOptions, OutputStatus};
pub use renderer::Renderer;
pub use score::{Handle, Score, build};
pub use script::Script;
pub use settings::Settings;
#[cfg(feature = "studio")]
pub use studio::Studio;
pub use watcher::Watcher;
