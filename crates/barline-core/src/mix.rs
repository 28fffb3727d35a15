//! Turns placed audio into output: voices, their gain ramps, and the kernels that sum them.

mod feed;
pub mod kernel;
mod listening;
mod mixer;
pub mod ramp;
mod voice;

pub use kernel::{Kernel, Scratch, Source, Stem};
pub(crate) use mixer::Mixer;
pub use ramp::Ramp;
pub(crate) use voice::{Ducking, LayerTag, Owner, Slot, Voice};
