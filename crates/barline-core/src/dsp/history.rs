//! The recent input of a stage, addressed by frame.
//!
//! Each strip that sounds borrows a *lane*, and gives it back once nothing is left in it. So silence costs nothing.

use std::ops::Range;

use super::Signals;
use crate::model::score::StripId;

/// Adds so many more frames to the signals.
pub(super) type Upstream<'a> = dyn FnMut(&mut dyn Signals, usize) + 'a;

/// Gives a list the buffers that a longer one has more, with no allocation.
pub(super) fn widen(buffers: &mut Vec<Vec<f32>>, more: &mut Vec<Vec<f32>>) {
    more[..buffers.len()].swap_with_slice(buffers);
    std::mem::swap(buffers, more);
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lane {
    pub strip: StripId,
    /// Which of the buffers is its own, here and in whatever works on this history.
    pub place: usize,
    /// The frame after the last that was written.
    silent_from: i64,
}

/// The last frames that were pulled from a source, in one piece for each strip.
#[derive(Debug)]
pub(super) struct History {
    /// One that no lane has is all zeros.
    buffers: Vec<Vec<f32>>,
    /// In the order of their strips.
    lanes: Vec<Lane>,
    /// The frames that the buffers hold, and how many at the end are being pulled.
    held: Range<i64>,
    pulling: usize,
    /// At least this many are held, and at most twice as many.
    keep: usize,
}

impl History {
    /// Silence up to frame 0.
    pub fn new(lanes: usize, keep: usize) -> History {
        let buffers = (0..lanes).map(|_| vec![0.0; 4 * keep]).collect();
        History { buffers, lanes: Vec::with_capacity(lanes), held: -(keep as i64)..0, pulling: 0, keep }
    }

    /// Takes the lanes that a larger one has more, and leaves it whatever is to be freed.
    pub fn widen(&mut self, larger: &mut History) {
        widen(&mut self.buffers, &mut larger.buffers);
        larger.lanes.append(&mut self.lanes);
        std::mem::swap(&mut self.lanes, &mut larger.lanes);
    }

    /// Forgets everything: the source's next frame is `next`, with silence before it.
    pub fn restart(&mut self, next: i64) {
        self.lanes.drain(..).for_each(|lane| self.buffers[lane.place].fill(0.0));
        self.held = next - self.keep as i64..next;
    }

    /// Makes silence of all that is held.
    pub fn clear(&mut self) {
        self.lanes.iter().for_each(|lane| self.buffers[lane.place].fill(0.0));
    }

    /// Copies frames of each lane to the start of its place in `out`.
    #[inline(always)]
    pub fn copy(&self, first: i64, frames: usize, out: &mut [Vec<f32>]) {
        for &Lane { place, .. } in &self.lanes {
            out[place][..2 * frames].copy_from_slice(self.read(place, first, frames));
        }
    }

    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    /// The first frame not yet pulled.
    pub fn end(&self) -> i64 {
        self.held.end
    }

    /// Pulls `frames` more, which is at most `keep`.
    pub fn pull(&mut self, frames: usize, source: &mut Upstream) {
        // By then its buffer has been filled with zeros, and so has all that was worked out from it.
        self.lanes.retain(|lane| self.held.end < lane.silent_from + 4 * self.keep as i64);
        let held = (self.held.end - self.held.start) as usize;
        let kept = if held + frames > 2 * self.keep { self.keep } else { held };
        for lane in &self.lanes {
            let buffer = &mut self.buffers[lane.place];
            if kept < held {
                buffer.copy_within(2 * (held - kept)..2 * held, 0);
            }
            buffer[2 * kept..2 * (kept + frames)].fill(0.0);
        }
        (self.held, self.pulling) = (self.held.end - kept as i64..self.held.end + frames as i64, frames);
        source(self, frames);
    }

    /// Pulls whole hops until the frames before `end` are here.
    pub fn pull_until(&mut self, end: i64, hop: usize, source: &mut Upstream) {
        while self.held.end < end {
            self.pull(hop, source);
        }
    }

    /// A buffer's frames from `first` on. If they are not held, the nearest that are: the audio thread must not panic.
    #[inline(always)]
    pub fn read(&self, place: usize, first: i64, frames: usize) -> &[f32] {
        let first = first.min(self.held.end - frames as i64).max(self.held.start);
        &self.buffers[place][2 * (first - self.held.start) as usize..][..2 * frames]
    }

    /// Fills `out` with the sum of all lanes from `first` on.
    pub fn read_sum(&self, first: i64, out: &mut [f32]) {
        out.fill(0.0);
        for lane in &self.lanes {
            let samples = self.read(lane.place, first, out.len() / 2);
            out.iter_mut().zip(samples).for_each(|(sum, sample)| *sum += sample);
        }
    }
}

/// The frames that are being pulled. With no lane free, a strip is not heard until there is one.
impl Signals for History {
    fn of(&mut self, strip: StripId) -> Option<&mut [f32]> {
        let at = self.lanes.partition_point(|lane| lane.strip < strip);
        if self.lanes.get(at).is_none_or(|lane| lane.strip != strip) {
            let place = (0..self.buffers.len()).find(|&place| self.lanes.iter().all(|lane| lane.place != place))?;
            self.lanes.insert(at, Lane { strip, place, silent_from: 0 });
        }
        self.lanes[at].silent_from = self.held.end;
        let held = (self.held.end - self.held.start) as usize;
        Some(&mut self.buffers[self.lanes[at].place][2 * (held - self.pulling)..2 * held])
    }
}
