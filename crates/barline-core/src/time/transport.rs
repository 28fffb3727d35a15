//! The score clock's one map to output frames: its speed, then its pauses.
//!
//! *Clock* frames are the music as written. *Played* frames are those after the change of speed. *Output* frames are
//! those with the pauses put in.

use arrayvec::ArrayVec;

use super::{Exact, Frame, SpeedMap};

/// A request's stamp, both as an output frame and as playing time, which is what `lead` counts (STATE-1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// The output frame.
    pub output: Frame,
    /// The played frame.
    pub played: Frame,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Pause {
    stamp: Frame,
    /// The played frame at the stamp, from which the music ramps down.
    from: Frame,
    /// The played frame before which the music waits.
    at: Frame,
    /// `None` until the resume.
    length: Option<i64>,
}

/// Where the score's clock stands at each output frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transport {
    /// Clock time to played time.
    pub speed: SpeedMap,
    /// The latest pauses, in order.
    pauses: ArrayVec<Pause, 8>,
    /// The length of all earlier ones.
    earlier: i64,
}

impl Transport {
    /// Whether the last pause has had no resume.
    pub fn is_paused(&self) -> bool {
        self.pauses.last().is_some_and(|pause| pause.length.is_none())
    }

    /// Holds the music `run_on` frames after a stamp.
    pub(crate) fn pause(&mut self, stamp: Frame, run_on: i64) {
        if self.is_paused() {
            return;
        }
        let at = stamp + run_on - self.earlier - self.pauses.iter().filter_map(|pause| pause.length).sum::<i64>();
        let from = self.played_at(stamp);
        let is_crowded = self.pauses.is_full() && self.pauses[0].at >= from;
        match self.pauses.last_mut() {
            // The music has not moved since the last pause, or not by enough to hear: that pause goes on.
            Some(last) if last.at == at || is_crowded => last.length = None,
            _ => {
                if self.pauses.is_full() {
                    self.earlier += self.pauses.remove(0).length.unwrap_or(0);
                }
                self.pauses.push(Pause { stamp, from, at, length: None });
            }
        }
    }

    /// Lets the music go on, later by exactly the time since the pause's stamp.
    pub(crate) fn resume(&mut self, stamp: Frame) {
        match self.pauses.last_mut() {
            Some(last) if last.length.is_none() && last.stamp == stamp => self.pauses.truncate(self.pauses.len() - 1),
            Some(last) if last.length.is_none() => last.length = Some(stamp - last.stamp),
            _ => {}
        }
    }

    /// The next played frame at an output frame, whether the music runs there, and until which output frame.
    pub(crate) fn stretch_at(&self, output: Frame) -> (Frame, bool, Frame) {
        let mut delay = self.earlier;
        for pause in &self.pauses {
            if output < pause.at + delay {
                return (output - delay, true, pause.at + delay);
            }
            let Some(length) = pause.length else { return (pause.at, false, Frame::NEVER) };
            delay += length;
            if output < pause.at + delay {
                return (pause.at, false, pause.at + delay);
            }
        }
        (output - delay, true, Frame::NEVER)
    }

    /// For each pause, the played frames on which the music starts to ramp down and on which it waits.
    pub(crate) fn holds(&self) -> impl Iterator<Item = (Frame, Frame)> {
        self.pauses.iter().map(|pause| (pause.from, pause.at))
    }

    /// The next played frame at an output frame.
    pub fn played_at(&self, output: Frame) -> Frame {
        self.stretch_at(output).0
    }

    /// The stamp of a request at an output frame.
    pub fn stamp(&self, output: Frame) -> Stamp {
        Stamp { output, played: self.played_at(output) }
    }

    /// The clock time at an output frame.
    pub fn clock_at(&self, output: Frame) -> Exact {
        self.speed.clock_at(self.played_at(output).into())
    }

    /// The output frame of a clock time. A pause with no resume yet counts as ending `now`.
    pub fn output_at(&self, clock: Exact, now: Frame) -> Frame {
        let played = self.speed.frame_of(clock);
        let passed = self.pauses.iter().take_while(|pause| pause.at <= played);
        played + self.earlier + passed.map(|pause| pause.length.unwrap_or(now - pause.stamp).max(0)).sum::<i64>()
    }

    /// Whether a clock time waits for a resume.
    pub(crate) fn is_held(&self, clock: Exact) -> bool {
        let is_after = |pause: &Pause| pause.at <= self.speed.frame_of(clock);
        self.pauses.last().is_some_and(|pause| pause.length.is_none() && is_after(pause))
    }
}
