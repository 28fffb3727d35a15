//! What Barline's own crates share. Nothing here is promised, and any release may change it.

pub use barline_core as core;

pub use crate::conductor::{parse_state, state_entry};
pub use crate::engine::{Loading, arrange, assemble};
pub use crate::error::Escaped;
pub use crate::files::read_whole;
#[cfg(feature = "schema")]
pub use crate::score::json_schema as schema;
pub use crate::score::{Item, Span};

/// Audio and MIDI files.
pub mod audio {
    pub use crate::audio::*;
}

/// The stores that give a renderer its audio.
pub mod loader {
    pub use crate::loader::*;
}

/// The faults in a score and its audio.
#[cfg(feature = "check")]
pub mod check {
    pub use crate::check::*;
}

/// What an event says, for hosts that flatten it.
pub mod report {
    pub use crate::report::{Members, reason_of, subject};
}

/// Text encodings, and the syntax of values.
pub mod text {
    pub use crate::text::*;
}

/// Writes WAV files.
pub mod wav {
    pub use crate::wav::*;
}
