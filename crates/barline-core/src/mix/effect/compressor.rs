//! A compressor that looks at peaks, with a hard knee and one gain for both sides. It does not look ahead.
//!
//! It smooths the cut and not the level, in two stages: one holds each peak and lets it go over `release`, and the
//! other follows that over `attack`. So a steady tone gets just the cut that its ratio gives it, whatever the times.

use fearless_simd::dispatch;

use super::{Aim, Blend, Processor, Settings, Tools};
use crate::ramp::Ramp;
use crate::time::Frame;

/// A cut that is as good as none: 0.00006 dB.
const NO_CUT: f64 = 1e-5;
/// No cut is deeper than this, so that its gain stays a normal number.
const DEEPEST_CUT: f32 = 60.0;

/// Levels and cuts are in doublings, of 6.02 dB each.
pub struct Compressor {
    rate: u32,
    threshold: Ramp<Frame>,
    /// The share of the excess that is cut.
    slope: Ramp<Frame>,
    /// The shares of the way that are left after one frame.
    attack: f64,
    release: f64,
    held: f64,
    cut: f64,
    blend: Blend,
}

impl Compressor {
    pub fn new(rate: u32) -> Compressor {
        let zero = Ramp::steady(0.0);
        Compressor {
            rate,
            threshold: zero,
            slope: zero,
            attack: 0.0,
            release: 0.0,
            held: 0.0,
            cut: 0.0,
            blend: Blend::DRY,
        }
    }

    /// Writes the signal, turned down, to `out`. Only the middle loop has to wait for the frame before.
    #[inline(always)]
    fn compress(&mut self, signal: &[f32], key: &[f32], first: Frame, cuts: &mut [f32], out: &mut [f32]) {
        for (cut, [left, right]) in cuts.iter_mut().zip(key.as_chunks::<2>().0) {
            *cut = log2(f32::from_bits(left.abs().to_bits().max(right.abs().to_bits())));
        }
        let wanted = |level: f32, threshold: f32, slope: f32| ((level - threshold) * slope).clamp(0.0, DEEPEST_CUT);
        if self.threshold.end.max(self.slope.end) > first {
            for (frame, cut) in (first.0..).map(Frame).zip(&mut *cuts) {
                *cut = wanted(*cut, self.threshold.value_at(frame), self.slope.value_at(frame));
            }
        } else {
            cuts.iter_mut().for_each(|cut| *cut = wanted(*cut, self.threshold.to, self.slope.to));
        }
        let Compressor { attack, release, mut held, mut cut, .. } = *self;
        for slot in &mut *cuts {
            let wanted = f64::from(*slot);
            let released = release * held + (1.0 - release) * wanted;
            held = if wanted > released { wanted } else { released };
            cut = attack * cut + (1.0 - attack) * held;
            *slot = cut as f32;
        }
        (self.held, self.cut) = (held, cut);
        let frames = out.as_chunks_mut::<2>().0.iter_mut().zip(signal.as_chunks::<2>().0);
        for ((out, [left, right]), &cut) in frames.zip(&*cuts) {
            let gain = halved(cut);
            *out = [left * gain, right * gain];
        }
    }
}

impl Processor for Compressor {
    fn aim(&mut self, [threshold, ratio, attack, release]: Settings, mix: f32, aim: Aim) {
        aim.steer(&mut self.threshold, log2(threshold as f32));
        aim.steer(&mut self.slope, (1.0 - 1.0 / ratio) as f32);
        [self.attack, self.release] =
            [attack, release].map(|seconds| libm::exp(-1.0 / (seconds * f64::from(self.rate))));
        self.blend.aim(mix, aim);
    }

    fn process(&mut self, signal: &mut [f32], key: Option<&[f32]>, first: Frame, tools: &mut Tools) {
        let Tools { kernel, scratch, buffers: [cuts, out] } = tools;
        let cuts = &mut cuts.0[..signal.len() / 2];
        dispatch!(kernel.level(), _ => self.compress(signal, key.unwrap_or(signal), first, cuts, &mut out.0));
        self.blend.apply(signal, &out.0, first, *kernel, scratch);
    }

    fn settle(&mut self) -> bool {
        self.held = if self.held < NO_CUT { 0.0 } else { self.held };
        self.cut = if self.held == 0.0 && self.cut < NO_CUT { 0.0 } else { self.cut };
        self.held.max(self.cut) > 0.0
    }
}

/// The logarithm to base 2, within 0.000002. It is -127 for 0, and has a value for what is not a number too.
#[inline(always)]
fn log2(level: f32) -> f32 {
    // The exponent is taken so as to leave a factor between the roots of a half and of two, where the series is short.
    let exponent = (level.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let factor = f32::from_bits((level.to_bits() as i32).wrapping_sub(exponent << 23) as u32);
    let x = (factor - 1.0) / (factor + 1.0);
    exponent as f32 + x * ((x * x * 0.598_974 + 0.961_470_6) * (x * x) + 2.885_391_3)
}

/// A gain halved so many times, which need not be whole. For none it is exactly 1.
#[inline(always)]
fn halved(times: f32) -> f32 {
    // Adding this rounds to a whole number, which is then the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = times + ROUNDER;
    let y = ((rounded - ROUNDER) - times) * std::f32::consts::LN_2;
    let series =
        [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0].iter().fold(1.0 / 720.0, |sum, term| sum * y + term);
    series * f32::from_bits(127u32.wrapping_sub(rounded.to_bits() & 127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_logarithm_and_power_are_close_to_the_true_ones() {
        for times in (0..6_000).map(|step| step as f32 / 100.0) {
            let gain = (-f64::from(times)).exp2();
            assert!((f64::from(halved(times)) / gain - 1.0).abs() < 1e-6, "{times}");
            assert!((log2(gain as f32) + times).abs() < 1e-5, "{times}");
        }
        assert_eq!((halved(0.0), log2(0.0)), (1.0, -127.0));
        assert!(log2(f32::NAN).is_finite() && log2(f32::INFINITY).is_finite());
    }
}
