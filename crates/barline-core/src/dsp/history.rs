//! The recent input of a stage, addressed by frame.

use std::ops::Range;

use arrayvec::ArrayVec;

use crate::model::score::MOST_BUSES;

/// Adds the next frames of each bus into zeroed slices.
pub(super) type Upstream<'a> = dyn FnMut(&mut [&mut [f32]]) + 'a;

/// The last frames that were pulled from a source, in one piece for each bus.
#[derive(Debug)]
pub(super) struct History {
    buses: Vec<Vec<f32>>,
    /// How many of them are in use. The rest have never been written.
    used: usize,
    /// The frames that the buffers hold.
    held: Range<i64>,
    /// At least this many are held, and at most twice as many.
    keep: usize,
}

impl History {
    /// Silence up to frame 0.
    pub fn new(buses: usize, keep: usize) -> History {
        let buses = (0..buses.min(MOST_BUSES)).map(|_| vec![0.0; 4 * keep]).collect();
        History { used: Vec::len(&buses), buses, held: -(keep as i64)..0, keep }
    }

    /// Forgets everything: the source's next frame is `next`, with silence before it.
    pub fn restart(&mut self, next: i64) {
        self.buses[..self.used].iter_mut().for_each(|bus| bus[..2 * self.keep].fill(0.0));
        self.held = next - self.keep as i64..next;
    }

    pub fn buses(&self) -> usize {
        self.used
    }

    /// Carries this many buses from now on. One that is new has been silent.
    pub fn carry(&mut self, buses: usize) {
        self.used = buses.min(self.buses.len());
    }

    /// The first frame not yet pulled.
    pub fn end(&self) -> i64 {
        self.held.end
    }

    /// Pulls `frames` more, which is at most `keep`.
    pub fn pull(&mut self, frames: usize, source: &mut Upstream) {
        let mut length = (self.held.end - self.held.start) as usize;
        if length + frames > 2 * self.keep {
            self.buses[..self.used].iter_mut().for_each(|bus| bus.copy_within(2 * (length - self.keep)..2 * length, 0));
            length = self.keep;
        }
        let mut slices: ArrayVec<&mut [f32], MOST_BUSES> = ArrayVec::new();
        slices.extend(self.buses[..self.used].iter_mut().map(|bus| &mut bus[2 * length..2 * (length + frames)]));
        slices.iter_mut().for_each(|slice| slice.fill(0.0));
        source(&mut slices);
        self.held = self.held.end - length as i64..self.held.end + frames as i64;
    }

    /// Pulls whole hops until the frames before `end` are here.
    pub fn pull_until(&mut self, end: i64, hop: usize, source: &mut Upstream) {
        while self.held.end < end {
            self.pull(hop, source);
        }
    }

    /// A bus's frames from `first` on. If they are not held, the nearest that are: the audio thread must not panic.
    #[inline(always)]
    pub fn read(&self, bus: usize, first: i64, frames: usize) -> &[f32] {
        let first = first.min(self.held.end - frames as i64).max(self.held.start);
        &self.buses[bus][2 * (first - self.held.start) as usize..][..2 * frames]
    }

    /// Fills `out` with the sum of all buses from `first` on.
    pub fn read_sum(&self, first: i64, out: &mut [f32]) {
        out.fill(0.0);
        for bus in 0..self.buses() {
            let samples = self.read(bus, first, out.len() / 2);
            out.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
        }
    }
}
