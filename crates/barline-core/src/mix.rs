//! Turns placed audio into output: gain ramps, and the kernels that sum stems.

pub mod kernel;
pub mod ramp;

pub use kernel::{Kernel, Scratch, Source, Stem};
pub use ramp::Ramp;
