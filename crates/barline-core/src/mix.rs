//! Turns placed audio into output. It knows nothing of music.
//!
//! A [`Mixer`] sums the voices of one clock into a signal for each bus. The [`Graph`] takes those signals, on the
//! output's clock, to the host's buffers. Both add through the same [`Kernel`].

mod desk;
mod feed;
mod graph;
pub mod kernel;
mod mixer;
mod voice;

pub(crate) use desk::Desk;
pub(crate) use graph::{Buses, Graph};
pub use kernel::{Kernel, Pcm, Scratch, Stem};
pub use mixer::Hushed;
pub(crate) use mixer::Mixer;
pub use voice::Sounding;
pub(crate) use voice::{Ducking, LayerTag, Owner, RunId, Slot, StayId, Voice};
