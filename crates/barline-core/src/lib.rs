//! The planner, mixer and renderer of Barline. It uses no files, threads or wall clock.
//!
//! Games use the `barline` crate, which re-exports what is stable here. The rest may change in any release.

pub mod arrangement;
pub mod dsp;
pub mod mix;
pub mod model;
pub mod outlook;
mod plan;
mod renderer;
mod scheduler;
mod sequencer;
pub mod supply;
pub mod survey;
pub mod time;

pub use renderer::Renderer;
