//! A stream at one rate, played at another.

use super::history::History;
use super::{Resampler, Signals};
use crate::model::score::StripId;

/// Output frames that are converted at a time.
const BATCH: usize = 1024;

/// Resamples the renderer's output for a device that was reopened at another rate. Its first frame is the source's
/// first frame, so nothing moves in time.
#[derive(Debug)]
pub struct RateConverter {
    resampler: Resampler,
    history: History,
    next: i64,
}

impl RateConverter {
    /// A converter between two rates in hertz. It allocates, so make it off the audio thread.
    pub fn new(from_rate: u32, to_rate: u32) -> RateConverter {
        let resampler = Resampler::new(from_rate, to_rate);
        let span = resampler.input_range(0, BATCH + 1);
        RateConverter { history: History::new(1, (span.end - span.start) as usize + 1), resampler, next: 0 }
    }

    /// How many frames it has written.
    pub fn written(&self) -> i64 {
        self.next
    }

    /// Overwrites `out` with the next frames. `source` adds its next frames into a zeroed slice, and is asked for
    /// exactly those that the output so far depends on.
    pub fn render(&mut self, out: &mut [f32], source: &mut dyn FnMut(&mut [f32])) {
        for batch in out.chunks_mut(2 * BATCH) {
            let frames = batch.len() / 2;
            let needed = self.resampler.input_range(self.next, frames);
            if needed.end > self.history.end() {
                let pull = &mut |signals: &mut dyn Signals, _| signals.of(StripId::MASTER).map_or((), &mut *source);
                self.history.pull((needed.end - self.history.end()) as usize, pull);
            }
            let input = self.history.read(0, needed.start, (needed.end - needed.start) as usize);
            self.resampler.process(self.next, input, &mut batch[..2 * frames]);
            self.next += frames as i64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::testing::{noise, stereo, stream};

    #[test]
    fn time_5_any_block_size_gives_what_the_resampler_gives_at_once() {
        for (from, to) in [(48_000, 44_100), (44_100, 96_000), (384_000, 8_000), (8_000, 48_001), (48_000, 48_000)] {
            let resampler = Resampler::new(from, to);
            let input = stereo(resampler.input_range(0, 6_000), |frame| if frame < 0 { 0.0 } else { noise(frame) });
            let mut expected = vec![0.0; 12_000];
            resampler.process(0, &input, &mut expected);
            for block in [1, 100, 5_000] {
                let (mut converter, mut source) = (RateConverter::new(from, to), stream(noise));
                let mut out = vec![1.0; 12_000];
                out.chunks_mut(2 * block).for_each(|out| converter.render(out, &mut source));
                assert!(out == expected, "{from} to {to} in blocks of {block}");
            }
        }
    }
}
