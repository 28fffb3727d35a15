//! When each time on the score's clock is heard, by a plain reading of STATE-1 and STATE-2.

use super::written::nearest;

/// The changes of speed and the pauses so far.
#[derive(Default)]
pub struct ClockMap {
    /// The clock time of each change, the time that it takes to play up to it, and the new speed.
    changes: Vec<(f64, f64, f64)>,
    /// The frames spent in pauses that have ended. The map is wrong for times before the last of them.
    pub paused: i64,
}

impl ClockMap {
    /// Whether the speed has never been changed.
    pub fn is_as_written(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn change_speed(&mut self, clock: f64, speed: f64) {
        self.changes.push((clock, self.played(clock), speed));
    }

    /// The frame on which a boundary is heard. Audio is placed on whole clock frames before its speed changes.
    pub fn frame(&self, clock: f64) -> i64 {
        nearest(self.played(nearest(clock) as f64)) + self.paused
    }

    fn played(&self, clock: f64) -> f64 {
        let last = self.changes[..self.changes.partition_point(|change| change.0 <= clock)].last();
        last.map_or(clock, |(from, played, speed)| played + (clock - from) / speed)
    }
}
