//! Signal processing that shifts nothing in time.
//!
//! Audio here is interleaved stereo. Nothing allocates after `new`, and the output depends only on frame numbers and
//! the input, so it has the same bits at every block size and on every platform (TIME-5).

mod resampler;
mod sinc;
#[cfg(test)]
mod testing;

pub use resampler::Resampler;
