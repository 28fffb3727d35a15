//! Signal processing that shifts nothing in time.
//!
//! Audio here is interleaved stereo. Nothing allocates after `new`, and the output depends only on frame numbers and
//! the input, so it has the same bits at every block size and on every platform (TIME-5). A stage that must see ahead
//! does not delay its output: it pulls its input early, from a `source` that adds the next frames into zeroed slices.

mod fft;
mod history;
mod limiter;
mod rate_converter;
mod resampler;
mod sinc;
mod speed;
#[cfg(test)]
mod testing;

pub use fft::{Complexes, Fft};

pub use limiter::Limiter;
pub use rate_converter::RateConverter;
pub use resampler::Resampler;
pub use speed::SpeedStage;

use crate::model::score::StripId;

/// A signal for each strip over some frames, to add to. Each starts as zeros, and costs nothing until it is asked for.
pub trait Signals {
    /// A strip's signal, unless nothing that is added to it could be heard.
    fn of(&mut self, strip: StripId) -> Option<&mut [f32]>;
}
