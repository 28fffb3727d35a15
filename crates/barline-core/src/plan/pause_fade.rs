//! The gain of the score's music as it fades out for a pause, and in after one (STATE-7).

use crate::ramp::Ramp;
use crate::time::PlayedFrame;

/// Two ramps, since a resume may be stamped before the music has come to rest. The later takes over on its start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PauseFade([Ramp<PlayedFrame>; 2]);

impl Default for PauseFade {
    fn default() -> PauseFade {
        PauseFade([Ramp::steady(1.0); 2])
    }
}

impl PauseFade {
    fn ramp_at(&self, frame: PlayedFrame) -> Ramp<PlayedFrame> {
        self.0[usize::from(frame >= self.0[1].start)]
    }

    /// The ramp from a frame on, unless the music is at its full level.
    #[inline]
    pub fn from(&self, frame: PlayedFrame) -> Option<Ramp<PlayedFrame>> {
        Some(self.ramp_at(frame)).filter(|ramp| ramp.to != 1.0 || frame < ramp.end)
    }

    /// Heads for a gain from wherever it is now.
    pub fn turn(&mut self, gain: f32, now: PlayedFrame, frames: i64) {
        self.0[1] = self.ramp_at(now).towards(gain, now, frames);
    }

    /// Rises from silence on the frame on which the music is held.
    pub fn rise(&mut self, now: PlayedFrame, held: PlayedFrame, frames: i64) {
        self.0 = [self.ramp_at(now), Ramp::linear(held, held + frames, 0.0, 1.0)];
    }
}
