//! A stereo signal, kept for a while to be read later.
//!
//! The distance is whole frames, so what is read is what was written. When it changes, the old place is crossfaded
//! into the new. Sliding from one to the other would bend the pitch.

use super::{FAINT, peak};
use crate::mix::gain::Gain;
use crate::mix::{Kernel, STEP, Scratch};
use crate::model::score::Curve;
use crate::ramp::Ramp;
use crate::time::Frame;

pub struct Tape {
    ring: Vec<f32>,
    /// The sample that is written next.
    head: usize,
    /// In frames: the distance that is read, the one that is fading out, and the one that is asked for.
    distance: usize,
    leaving: usize,
    wanted: usize,
    /// The rise of `distance`, and how long one takes.
    fade: Ramp<Frame>,
    fade_frames: i64,
    /// Whether anything but zeros has been written in this step, and for how many more frames any may be on the tape.
    was_written: bool,
    rings_for: usize,
}

impl Tape {
    /// A silent tape that can be read up to so many frames back. A fade is a multiple of `hop` frames.
    pub fn new(longest: usize, hop: usize, rate: u32) -> Tape {
        Tape {
            ring: vec![0.0; 2 * longest.next_multiple_of(STEP)],
            head: 0,
            distance: 1,
            leaving: 1,
            wanted: 1,
            fade: Ramp::steady(1.0),
            fade_frames: (rate as usize / 50).next_multiple_of(hop) as i64,
            was_written: false,
            rings_for: 0,
        }
    }

    /// Takes the ring of a tape that is about to be dropped if that is longer, with all that is on this one.
    pub fn lengthen(&mut self, spare: &mut Tape) {
        if spare.ring.len() > self.ring.len() {
            let (newer, older) = self.ring.split_at(self.head);
            spare.ring[..older.len()].copy_from_slice(older);
            spare.ring[older.len()..self.ring.len()].copy_from_slice(newer);
            self.rings_for += if self.rings_for > 0 { (spare.ring.len() - self.ring.len()) / 2 } else { 0 };
            self.head = self.ring.len();
            std::mem::swap(&mut self.ring, &mut spare.ring);
        }
    }

    /// Asks for a distance of at least one frame. With nothing on the tape, there is nothing to fade.
    pub fn aim(&mut self, distance: usize) {
        self.wanted = distance.clamp(1, self.ring.len() / 2);
        if self.rings_for == 0 && !self.was_written {
            (self.distance, self.fade) = (self.wanted, Ramp::steady(1.0));
        }
    }

    /// Reads the frames that go with the next to be written, and gives how many: at most `out`, and at least one.
    pub fn read(&mut self, out: &mut [f32], first: Frame, kernel: Kernel, scratch: &mut Scratch) -> usize {
        if first >= self.fade.end && self.wanted != self.distance {
            self.leaving = std::mem::replace(&mut self.distance, self.wanted);
            self.fade = Ramp::new(first, first + self.fade_frames, 0.0, 1.0, Curve::SCurve);
        }
        let fading = (first < self.fade.end).then(|| self.leaving.min((self.fade.end - first) as usize));
        let frames = self.distance.min(out.len() / 2).min(fading.unwrap_or(usize::MAX));
        let out = &mut out[..2 * frames];
        let [early, late] = self.behind(self.distance, frames);
        out[..early.len()].copy_from_slice(early);
        out[early.len()..].copy_from_slice(late);
        if fading.is_some() {
            kernel.scale(out, first.0, &self.fade.numbered());
            let (fall, [early, late]) =
                (Gain::of([&Ramp { from: 1.0, to: 0.0, ..self.fade }], first), self.behind(self.leaving, frames));
            let (before, after) = out.split_at_mut(early.len());
            kernel.mix(before, first.0, &[fall.stem(early)], scratch);
            kernel.mix(after, first.0 + early.len() as i64 / 2, &[fall.stem(late)], scratch);
        }
        frames
    }

    /// Some frames from a distance back, in the two pieces that the ring may have them in.
    fn behind(&self, distance: usize, frames: usize) -> [&[f32]; 2] {
        let start = (self.head + self.ring.len() - 2 * distance) % self.ring.len();
        let early = &self.ring[start..self.ring.len().min(start + 2 * frames)];
        [early, &self.ring[..2 * frames - early.len()]]
    }

    /// Writes at most a step. What is faint or not a number becomes zero, so that it cannot go round for ever.
    #[inline(always)]
    pub fn write(&mut self, samples: &[f32]) {
        let (early, late) = samples.split_at(samples.len().min(self.ring.len() - self.head));
        for (start, samples) in [(self.head, early), (0, late)] {
            let kept = &mut self.ring[start..start + samples.len()];
            for (kept, &sample) in kept.iter_mut().zip(samples) {
                *kept = if (sample.abs() >= FAINT) & (sample.abs() < 1.0 / FAINT) { sample } else { 0.0 };
            }
            self.was_written = self.was_written || peak(kept) > 0.0;
        }
        self.head = if late.is_empty() { (self.head + early.len()) % self.ring.len() } else { late.len() };
    }

    /// Takes stock on a step of the grid, and gives whether anything is still on the tape.
    pub fn settle(&mut self) -> bool {
        self.rings_for = if std::mem::take(&mut self.was_written) {
            self.ring.len() / 2
        } else {
            self.rings_for.saturating_sub(STEP)
        };
        if self.rings_for == 0 {
            (self.distance, self.fade) = (self.wanted, Ramp::steady(1.0));
        }
        self.rings_for > 0
    }
}
