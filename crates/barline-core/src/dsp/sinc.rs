//! Band-limited interpolation: the value of a sampled signal between its frames.
//!
//! It is written here because resampling libraries keep state between calls, and choose their sums and their sines by
//! platform. Barline needs any frame on its own, with the same bits everywhere.

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

/// Eight stereo frames, or a weight for each of their samples, on one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Line([f32; 2 * LINE_FRAMES]);

const LINE_FRAMES: usize = 8;
/// The fewest taps that keep 44.1 kHz audio flat to 18 kHz and still stop everything above half the rate.
pub(super) const TAPS: f64 = 56.0;
/// The Kaiser window's shape, for a stop band at -93 dB.
const BETA: f64 = 9.35;
/// With that window, the band between passing and stopping is this many cycles a frame, over the number of taps.
const TRANSITION: f64 = 5.98;
/// A polynomial with this many terms follows a tap's weight to within -110 dB.
const TERMS: usize = 8;

/// A windowed sinc filter. Each tap's weight is a polynomial in the position between two frames (Farrow's form), so a
/// few kilobytes serve every position.
#[derive(Clone, Debug)]
pub(super) struct Sinc {
    /// For each line of taps, the coefficients from the highest power down.
    polynomials: Vec<[Line; TERMS]>,
}

impl Sinc {
    /// A filter for reading `step` input frames to each output frame. `taps` counts frames of the lower rate.
    pub fn new(step: f64, taps: f64) -> Sinc {
        let step = step.max(1.0);
        let lines = (taps * step / LINE_FRAMES as f64).ceil() as usize;
        let width = lines * LINE_FRAMES;
        let cutoff = 0.5 / step - 0.5 * TRANSITION / width as f64;
        let nodes: [f64; TERMS] = std::array::from_fn(|node| 0.5 * libm::cos(PI * (node as f64 + 0.5) / TERMS as f64));
        let at_nodes = nodes.map(|node| weights_at(node + 0.5, width, cutoff));

        let mut polynomials = vec![[Line::default(); TERMS]; lines];
        for tap in 0..width {
            let coefficients = polynomial_through(&nodes, std::array::from_fn(|node| at_nodes[node][tap]));
            for (line, coefficient) in polynomials[tap / LINE_FRAMES].iter_mut().zip(coefficients.iter().rev()) {
                line.0[2 * (tap % LINE_FRAMES)..][..2].fill(*coefficient as f32);
            }
        }
        Sinc { polynomials }
    }

    /// How many lines of weights a position has.
    pub fn lines(&self) -> usize {
        self.polynomials.len()
    }

    /// A position from frame `n` up to `n + 1` reads the frames `n + 1 - reach..n + 1 + reach`.
    pub fn reach(&self) -> i64 {
        (self.lines() * LINE_FRAMES / 2) as i64
    }

    /// Writes the weights for a position `fraction` of the way from one frame to the next.
    #[inline(always)]
    pub fn weights<S: Simd>(&self, simd: S, fraction: f32, weights: &mut [Line]) {
        for (line, terms) in weights.iter_mut().zip(&self.polynomials) {
            *line = Line(evaluate(simd, terms, fraction).to_array());
        }
    }

    /// The frame at one position: the same as [`Sinc::weights`] and [`convolve`] give, with no room needed for weights.
    #[inline(always)]
    pub fn interpolate<S: Simd>(&self, simd: S, fraction: f32, input: &[f32]) -> [f32; 2] {
        let mut sum = f32x16::splat(simd, -0.0);
        for (terms, frames) in self.polynomials.iter().zip(input.as_chunks::<16>().0) {
            sum += evaluate(simd, terms, fraction) * f32x16::from_slice(simd, frames);
        }
        fold(sum)
    }
}

impl Line {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0)
    }
}

#[inline(always)]
fn evaluate<S: Simd>(simd: S, terms: &[Line; TERMS], fraction: f32) -> f32x16<S> {
    let mut sum = terms[0].load(simd);
    for term in &terms[1..] {
        sum = sum * (fraction - 0.5) + term.load(simd);
    }
    sum
}

/// The frame that one position's weights make of the frames around it.
///
/// The vectors have one width on every machine, so the sums are taken in one order.
#[inline(always)]
pub(super) fn convolve<S: Simd>(simd: S, weights: &[Line], input: &[f32]) -> [f32; 2] {
    let mut sum = f32x16::splat(simd, -0.0);
    for (weights, frames) in weights.iter().zip(input[..16 * weights.len()].as_chunks::<16>().0) {
        sum += weights.load(simd) * f32x16::from_slice(simd, frames);
    }
    fold(sum)
}

/// Adds up eight frames.
#[inline(always)]
fn fold<S: Simd>(frames: f32x16<S>) -> [f32; 2] {
    let (low, high) = frames.split();
    let (low, high) = (low + high).split();
    let pairs: f32x4<S> = low + high;
    let [left, right, ..] = (pairs + pairs.slide::<2>(pairs)).to_array();
    [left, right]
}

/// The exact weights for one position. They sum to 1, so a steady level stays steady.
fn weights_at(fraction: f64, width: usize, cutoff: f64) -> Vec<f64> {
    let reach = (width / 2) as f64;
    let weight = |tap: usize| {
        let distance = tap as f64 + 1.0 - reach - fraction;
        let edge = distance / reach;
        libm::sin(2.0 * PI * cutoff * distance) / distance * bessel_i0(BETA * (1.0 - edge * edge).sqrt())
    };
    let weights: Vec<f64> = (0..width).map(weight).collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

fn bessel_i0(x: f64) -> f64 {
    (1..24).rev().fold(1.0, |sum, k| 1.0 + sum * (x * x / f64::from(4 * k * k)))
}

/// The coefficients, from the constant up, of the polynomial with these values at these nodes (Björck and Pereyra).
fn polynomial_through(nodes: &[f64; TERMS], mut values: [f64; TERMS]) -> [f64; TERMS] {
    for order in 1..TERMS {
        for index in (order..TERMS).rev() {
            values[index] = (values[index] - values[index - 1]) / (nodes[index] - nodes[index - order]);
        }
    }
    for order in (0..TERMS - 1).rev() {
        for index in order..TERMS - 1 {
            values[index] -= nodes[order] * values[index + 1];
        }
    }
    values
}
