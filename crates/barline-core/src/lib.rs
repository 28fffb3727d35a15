//! The planner, mixer and renderer of Barline. It uses no files, threads or wall clock.
//!
//! Games use the `barline` crate, which re-exports what is stable here. The rest may change in any release.

pub mod arrangement;
pub mod dsp;
pub mod event;
pub mod mix;
pub mod request;
pub mod score;
pub mod supply;
pub mod time;
