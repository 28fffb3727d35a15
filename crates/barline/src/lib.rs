//! Interactive game music that lands on the right sample of the right bar.
//!
//! A [`Score`] says what music there is. [`start`] gives the game a [`Conductor`], which asks for changes and hears
//! what becomes of them, and gives the audio thread a [`Renderer`], which plans and mixes them. The renderer never
//! allocates, locks or waits, and the conductor never waits for it. A full queue is an error that the caller sees.
//!
//! ```
//! use barline::{Audio, Score, Settings, build::Segment};
//!
//! let bar = |level| Audio::new(vec![level; 96_000], 1, 48_000);
//! let score = Score::builder()
//!     .tempo(120)
//!     .audio("calm", bar(0.25))
//!     .audio("storm", bar(0.5))
//!     .segment("explore", Segment::new().bars(1).file("calm"))
//!     .segment("combat", Segment::new().bars(1).file("storm"))
//!     .start("explore")
//!     .build()?;
//! let (mut music, mut renderer) = barline::start(&score, Settings::new(48_000))?;
//! let combat = score.segment("combat")?;
//! # music.wait_until_loaded(combat)?;
//! music.go(combat)?;
//!
//! // In the audio callback:
//! let mut block = vec![[0.0; 2]; 100_000];
//! renderer.render(block.as_flattened_mut());
//! assert_eq!(block.iter().position(|frame| frame[0] == 0.5), Some(96_000)); // The next bar.
//! # Ok::<(), barline::Error>(())
//! ```
//!
//! With the feature `device`, `Output` is that callback. [`Offline`] renders a [`Script`] with no threads. Names such
//! as ASK-2 are rules of the contract, which is `docs/contract.md` in the repository.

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
pub use barline_core::score::{BusId, ClipId, ClockId, CueId, Enter, FileId, GroupId, Id};
#[doc(hidden)]
pub use barline_core::score::{ChoiceId, Draws};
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

/// The manual's examples are compiled as tests.
#[cfg(all(doctest, feature = "device"))]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/tutorial.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
