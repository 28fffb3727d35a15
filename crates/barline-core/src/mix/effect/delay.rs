//! Echoes: a tape whose output is fed back into it.

use fearless_simd::dispatch;

use super::tape::Tape;
use super::{Aim, Blend, Processor, Settings, Tools, frames};
use crate::mix::gain::Gain;
use crate::ramp::Ramp;
use crate::time::Frame;

pub struct Delay {
    rate: u32,
    tape: Tape,
    feedback: Ramp<Frame>,
    blend: Blend,
}

impl Delay {
    /// A delay with room for the greatest of its settings.
    pub fn new([time, ..]: Settings, rate: u32) -> Delay {
        Delay { rate, tape: Tape::new(frames(time, rate), 1, rate), feedback: Ramp::steady(0.0), blend: Blend::DRY }
    }

    pub fn succeed(&mut self, old: &mut Delay) {
        std::mem::swap(self, old);
        self.tape.lengthen(&mut old.tape);
    }
}

impl Processor for Delay {
    fn aim(&mut self, [time, feedback, ..]: Settings, mix: f32, aim: Aim) {
        self.tape.aim(frames(time, self.rate));
        aim.steer(&mut self.feedback, feedback as f32);
        self.blend.aim(mix, aim);
    }

    fn process(&mut self, signal: &mut [f32], _: Option<&[f32]>, first: Frame, tools: &mut Tools) {
        let Tools { kernel, scratch, buffers: [echoes, written] } = tools;
        let (feedback, mut at) = (Gain::of([&self.feedback], first), 0);
        // A short delay reads what this very span writes, so it goes a piece at a time.
        while at < signal.len() {
            let now = first + at as i64 / 2;
            let end = at + 2 * self.tape.read(&mut echoes.0[at..signal.len()], now, *kernel, scratch);
            let written = &mut written.0[..end - at];
            written.copy_from_slice(&signal[at..end]);
            kernel.mix(written, now.0, &[feedback.stem(&echoes.0[at..end])], scratch);
            dispatch!(kernel.level(), _ => self.tape.write(written));
            at = end;
        }
        self.blend.apply(signal, &echoes.0, first, *kernel, scratch);
    }

    fn settle(&mut self) -> bool {
        self.tape.settle()
    }
}
