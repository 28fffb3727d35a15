//! Turns placed audio into output. It knows nothing of music.
//!
//! A [`Mixer`] sums the voices of one clock into a signal for each strip. The [`Graph`] takes those signals, on the
//! output's clock, through effects and gains to the host's buffers. Both add through the same [`Kernel`].

mod controls;
mod desk;
mod effect;
mod faders;
mod feed;
mod gain;
mod graph;
pub mod kernel;
mod meters;
mod mixer;
mod node;
mod parcel;
mod pulse;
mod rack;
mod voice;

pub(crate) use desk::Desk;
pub use effect::HostEffect;
pub(crate) use faders::{Faders, LayerFaders};
pub use graph::Outputs;
pub(crate) use graph::{Graph, Span};
pub use kernel::{Kernel, Pcm, Scratch, Stem};
pub(crate) use meters::Meters;
pub use meters::{Level, Levels};
pub use mixer::Hushed;
pub(crate) use mixer::Mixer;
pub use parcel::Parcel;
pub(crate) use pulse::Pulse;
pub use rack::Rack;
pub use voice::Sounding;
pub(crate) use voice::{Ducking, LayerTag, Owner, RunId, Slot, StayId, Voice};

use crate::time::Frame;

/// The mix takes stock on every multiple of this many frames, and no signal of its own is longer.
///
/// Controls are followed, tempo is read and silent effects are put to rest on that grid of absolute frames, so none of
/// it depends on where a block ends (TIME-5).
const STEP: usize = 512;

/// The first frame of that grid after a frame.
fn next_step(frame: Frame) -> Frame {
    Frame((frame.0 | (STEP as i64 - 1)) + 1)
}

/// Room for a step of interleaved stereo, on whole cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Buffer([f32; 2 * STEP]);

impl Buffer {
    const SILENT: Buffer = Buffer([0.0; 2 * STEP]);

    /// So many frames of silence.
    fn cleared(&mut self, frames: usize) -> &mut [f32] {
        let samples = &mut self.0[..2 * frames];
        samples.fill(0.0);
        samples
    }
}
