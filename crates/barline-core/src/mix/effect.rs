//! A strip's effects (MIX-9).
//!
//! They are written here, since each must give the same bits on every host and at every block size, follow a control
//! from one frame to the next, and fall to exact zeros. No library of effects promises that.
//!
//! Each keeps three rules. Its settings are [`Ramp`]s, and so functions of the frame. Whatever else it decides, it
//! decides on absolute frames. And it flushes what would become denormal, without the processor's help.

mod chain;
mod compressor;
mod delay;
mod filter;
mod reverb;
mod tape;

pub(super) use chain::{Chain, run};

use super::gain::Gain;
use super::{Buffer, Kernel, Scratch};
use crate::model::score::EffectKind;
use crate::ramp::Ramp;
use crate::time::Frame;

/// An effect of the game's own, on a bus or on the master. It runs after the score's effects there, before the gain.
///
/// Its methods are called on the audio thread, so they must not allocate, free, lock, wait or panic. It is dropped on
/// another thread.
pub trait HostEffect: Send {
    /// Changes up to 512 frames of interleaved stereo in place, at the engine's rate. They start on `first`.
    fn process(&mut self, samples: &mut [f32], first: Frame);

    /// Whether it has to be called even while its bus is silent, as it does for a tail. The default is always.
    fn is_ringing(&self) -> bool {
        true
    }
}

/// An effect's settings, in the order and the ranges that its kind gives them.
type Settings = [f64; EffectKind::MOST_SETTINGS];

/// An effect at work.
trait Processor {
    /// Heads for new settings, and for a share of the output.
    fn aim(&mut self, settings: Settings, mix: f32, aim: Aim);

    /// Changes a span, in which no ramp ends. `key` is what to listen to, if that is not the signal.
    fn process(&mut self, signal: &mut [f32], key: Option<&[f32]>, first: Frame, tools: &mut Tools);

    /// Takes stock on a step of the grid, and gives whether it still rings. If it does not, its state is all zeros.
    fn settle(&mut self) -> bool;
}

/// The frames over which settings go to new ones. If there are none, they jump.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    pub now: Frame,
    pub until: Frame,
}

impl Aim {
    pub fn steer(self, ramp: &mut Ramp<Frame>, to: f32) {
        let from = ramp.value_at(self.now);
        *ramp = if from == to || self.until <= self.now {
            Ramp::steady(to)
        } else {
            Ramp::linear(self.now, self.until, from, to)
        };
    }
}

/// What effects work with. It holds nothing between calls.
pub(super) struct Tools {
    pub kernel: Kernel,
    pub scratch: Scratch,
    buffers: [Buffer; 2],
}

impl Tools {
    pub fn new(kernel: Kernel) -> Tools {
        Tools { kernel, scratch: Scratch::new(), buffers: [Buffer::SILENT; 2] }
    }
}

/// The shares of an effect's input and of its own sound in its output.
struct Blend {
    dry: Ramp<Frame>,
    wet: Ramp<Frame>,
}

impl Blend {
    /// A new effect starts with no part in the output, so that a reload brings it in with no click.
    const DRY: Blend = Blend { dry: Ramp::steady(1.0), wet: Ramp::steady(0.0) };

    fn aim(&mut self, mix: f32, aim: Aim) {
        aim.steer(&mut self.dry, 1.0 - mix);
        aim.steer(&mut self.wet, mix);
    }

    fn apply(&self, signal: &mut [f32], wet: &[f32], first: Frame, kernel: Kernel, scratch: &mut Scratch) {
        if self.dry.is_silent_from(first) {
            return signal.copy_from_slice(&wet[..signal.len()]);
        }
        kernel.scale(signal, first.0, &self.dry.numbered());
        kernel.mix(signal, first.0, &[Gain::of([&self.wet], first).stem(wet)], scratch);
    }
}

/// A level too low to hear or to matter, and far above the denormals: -180 dB.
const FAINT: f32 = 1e-9;

/// The highest level among samples. One that is not a number counts as the highest of all.
#[inline(always)]
fn peak(samples: &[f32]) -> f32 {
    f32::from_bits(samples.iter().fold(0, |peak, sample| peak.max(sample.abs().to_bits())))
}

/// A length in seconds as whole frames.
fn frames(seconds: f64, rate: u32) -> usize {
    (seconds * f64::from(rate) + 0.5) as usize
}
