//! Three answers to "where is the music?". Each has its own type, since mixing them up is the usual cause of bad sync.

use crate::Frame;

/// The first frame not yet rendered. Schedule from this: it is the earliest stamp that a request can get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RenderedTime(pub(crate) Frame);

/// The frame that was being heard when the last block was rendered. It moves in steps of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AudibleTime(pub(crate) Frame);

/// The frame that is being heard now, moving evenly with the wall clock and never backward. Draw from this.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct SmoothedTime(pub(crate) f64);

impl RenderedTime {
    /// The frame.
    pub fn frame(self) -> Frame {
        self.0
    }
}

impl AudibleTime {
    /// The frame. It is negative until the first one has been heard.
    pub fn frame(self) -> Frame {
        self.0
    }
}

impl SmoothedTime {
    /// The frame that it falls in.
    pub fn frame(self) -> Frame {
        Frame(self.0.floor() as i64)
    }

    /// The time in frames, with its fraction.
    pub fn frames(self) -> f64 {
        self.0
    }
}

/// The wall clock. It decides nothing that is heard (TIME-1); a browser's audio thread does not even have one.
pub(crate) struct Wall(Option<std::time::Instant>);

impl Default for Wall {
    fn default() -> Wall {
        Wall((!cfg!(target_family = "wasm")).then(std::time::Instant::now))
    }
}

impl Wall {
    pub fn frames(&self, rate: u32) -> f64 {
        self.0.map_or(0.0, |start| start.elapsed().as_secs_f64() * f64::from(rate))
    }
}

/// Turns the uneven times of callbacks into an even clock, by following their offset from the wall clock slowly.
#[derive(Default)]
pub(crate) struct Smoother {
    /// The wall clock at the last reading, the offset then, and what was read.
    last: Option<(f64, f64, f64)>,
}

impl Smoother {
    /// The seconds in which an error shrinks by a factor of e. Longer hides more jitter, but follows drift later.
    const SETTLING: f64 = 0.5;
    /// An error of more than this many seconds is a break in the audio, and is not smoothed over.
    const BREAK: f64 = 0.25;

    /// The time at `wall`, given a recent callback's offset. It stops at `limit`, so a lost device holds it still.
    pub fn read(&mut self, wall: f64, seen_offset: f64, limit: f64, rate: u32) -> f64 {
        let rate = f64::from(rate);
        let (offset, floor) = match self.last {
            Some((then, offset, read)) if (seen_offset - offset).abs() < Smoother::BREAK * rate => {
                let share = ((wall - then) / (Smoother::SETTLING * rate)).clamp(0.0, 1.0);
                (offset + (seen_offset - offset) * share, read)
            }
            last => (seen_offset, last.map_or(f64::MIN, |last| last.2)),
        };
        let read = (wall + offset).min(limit).max(floor);
        self.last = Some((wall, offset, read));
        read
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scenario_14_the_smoothed_clock_always_rises_and_stays_within_48_frames() {
        let (mut smoother, mut random, mut before) = (Smoother::default(), fastrand::Rng::with_seed(14), -1.0);
        // Callbacks come up to a millisecond late, from a device whose clock is 100 ppm fast.
        let lateness: Vec<f64> = (0..3000).map(|_| random.f64() * 48.0).collect();
        let called = |block: usize| block as f64 * 1024.0 / 1.0001 + lateness[block];
        for poll in 1..144 * 60 {
            let wall = f64::from(poll) * 48_000.0 / 144.0;
            let block = (0..3000).rfind(|&block| called(block) <= wall).unwrap();
            let first = block as f64 * 1024.0;
            let read = smoother.read(wall, first - called(block), first + 4096.0, 48_000);
            assert!(read > before && (read - wall * 1.0001).abs() < 48.0, "{read} at {wall}");
            before = read;
        }
    }

    #[test]
    fn event_3_the_smoothed_clock_holds_while_the_device_is_lost_and_never_goes_back() {
        let mut smoother = Smoother::default();
        assert_eq!(smoother.read(1000.0, 0.0, 4000.0, 48_000), 1000.0);
        assert_eq!(smoother.read(96_000.0, 0.0, 4000.0, 48_000), 4000.0);
        assert_eq!(smoother.read(97_000.0, -95_000.0, 6000.0, 48_000), 4000.0);
        assert_eq!(smoother.read(100_000.0, -95_000.0, 9000.0, 48_000), 5000.0);
    }
}
