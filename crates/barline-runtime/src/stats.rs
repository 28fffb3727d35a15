//! Figures that a game can log, and how the audio thread takes them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

/// How the engine is doing, from [`Conductor::stats`](crate::Conductor::stats).
///
/// A browser's audio thread has no wall clock, so there the loads and the late callbacks are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The time spent rendering, as a share of the time that the audio lasts, over the last second or two.
    pub load: f32,
    /// The same for the slowest callback among them. Of callbacks under 256 frames, only some are timed.
    pub peak_load: f32,
    /// The voices taken by the score and by clips, with those that are silent or about to start.
    pub voices: usize,
    /// The claims on the music: one for `go`, and one for each interruption.
    pub claims: usize,
    /// The bytes of decoded audio in memory.
    pub memory: usize,
    /// How many times a stem, stinger or clip has run out of audio, since the start.
    pub starved: u64,
    /// How many callbacks have come later than the output's latency allows, since the start.
    pub late_callbacks: u64,
}

/// What the audio thread publishes. Each number stands alone.
#[derive(Default)]
pub(crate) struct Tally {
    load: AtomicU32,
    peak_load: AtomicU32,
    pub voices: AtomicUsize,
    pub claims: AtomicUsize,
    pub starved: AtomicU64,
    late_callbacks: AtomicU64,
    is_excused: AtomicBool,
}

impl Tally {
    /// Says that the next callback is not late, since none was expected.
    pub fn excuse_the_gap(&self) {
        self.is_excused.store(true, Relaxed);
    }

    pub fn read(&self, memory: usize) -> Stats {
        Stats {
            load: f32::from_bits(self.load.load(Relaxed)),
            peak_load: f32::from_bits(self.peak_load.load(Relaxed)),
            voices: self.voices.load(Relaxed),
            claims: self.claims.load(Relaxed),
            memory,
            starved: self.starved.load(Relaxed),
            late_callbacks: self.late_callbacks.load(Relaxed),
        }
    }
}

/// The timed callbacks of one second, in frames.
#[derive(Clone, Copy, Default)]
struct Second {
    number: i64,
    spent: f64,
    rendered: f64,
    peak: f64,
}

/// The audio thread's account of its callbacks. All times are in frames at the engine's rate.
#[derive(Default)]
pub(crate) struct Stopwatch {
    /// How far the music was ahead of the wall clock at the last look.
    offset: Option<i64>,
    /// The last second, and this one.
    seconds: [Second; 2],
}

impl Stopwatch {
    /// Notes the start of a callback. It is late if the music has lost more than `slack` on the wall clock.
    pub fn called(&mut self, offset: i64, slack: i64, tally: &Tally) {
        let before = self.offset.replace(offset);
        if tally.is_excused.load(Relaxed) {
            tally.is_excused.store(false, Relaxed);
        } else if before.is_some_and(|before| before - offset > slack) {
            tally.late_callbacks.fetch_add(1, Relaxed);
        }
    }

    /// Notes what a callback cost, in a second of the music.
    pub fn timed(&mut self, second: i64, spent: f64, rendered: f64, tally: &Tally) {
        let [last, this] = &mut self.seconds;
        if this.number != second {
            *last = std::mem::replace(this, Second { number: second, ..Second::default() });
        }
        this.spent += spent;
        this.rendered += rendered;
        this.peak = this.peak.max(spent / rendered);
        let load = (last.spent + this.spent) / (last.rendered + this.rendered);
        tally.load.store((load as f32).to_bits(), Relaxed);
        tally.peak_load.store((last.peak.max(this.peak) as f32).to_bits(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callback_is_late_once_for_a_gap_beyond_the_slack_unless_that_is_excused() {
        let (mut watch, tally) = (Stopwatch::default(), Tally::default());
        [-9000, -9500, -9000, -11_000, -11_000].into_iter().for_each(|offset| watch.called(offset, 1024, &tally));
        tally.excuse_the_gap();
        watch.called(-90_000, 1024, &tally);
        assert_eq!(tally.read(0).late_callbacks, 1);
    }

    #[test]
    fn the_load_is_of_the_last_two_seconds() {
        let (mut watch, tally) = (Stopwatch::default(), Tally::default());
        (0..).zip([90.0, 50.0, 25.0]).for_each(|(second, spent)| watch.timed(second, spent, 100.0, &tally));
        assert_eq!((tally.read(0).load, tally.read(0).peak_load), (0.375, 0.5));
    }
}
