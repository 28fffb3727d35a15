//! Filters of the second order, eight strips at a time.
//!
//! Each is a state-variable filter with trapezoidal integrators. At rest that has the responses of the Audio EQ
//! Cookbook. Unlike a direct form, its state keeps its meaning when its settings change, so no sweep can upset it.
//!
//! One filter cannot use a vector, since each frame waits for the last. So a lane of the vector is a strip.

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use super::{Aim, Processor, Settings, Tools};
use crate::mix::Kernel;
use crate::model::score::Response;
use crate::time::Frame;

pub const LANES: usize = 8;
/// The frames of each strip that fill a vector.
const TILE: usize = LANES / 2;
/// State this small is flushed once in so many frames, which is too few for it to stay long among the denormals.
const TINY: f32 = 1e-12;
const FLUSH: i64 = 16;

/// The fourth root of the prewarped frequency, the damping, and the output's shares of the input, the band and the lows.
///
/// They go in a straight line from knot to knot. For that root, a straight line is nearly even in octaves.
type Shape = [f32; 5];

#[derive(Clone, Copy)]
pub struct Filter {
    response: Response,
    rate: u32,
    start: Frame,
    end: Frame,
    from: Shape,
    to: Shape,
    /// The two integrators on the left, and the two on the right.
    state: [f32; 4],
}

impl Filter {
    pub fn new(response: Response, rate: u32) -> Filter {
        let (start, end) = (Frame::LONG_AGO, Frame::LONG_AGO);
        Filter { response, rate, start, end, from: [0.0; 5], to: [0.0; 5], state: [0.0; 4] }
    }

    pub fn succeed(&mut self, old: &Filter) {
        *self = Filter { response: self.response, ..*old };
    }

    fn shape(&self, [hertz, q, gain, _]: Settings, mix: f32) -> Shape {
        let warped = libm::tan(PI * (hertz / f64::from(self.rate)).min(0.499));
        let (k, a, mix) = (1.0 / q, gain.sqrt(), f64::from(mix));
        let (g, k, [input, band, lows]) = match self.response {
            Response::LowPass => (warped, k, [0.0, 0.0, 1.0]),
            Response::HighPass => (warped, k, [1.0, -k, -1.0]),
            Response::BandPass => (warped, k, [0.0, k, 0.0]),
            Response::Peak => (warped, k / a, [1.0, k / a * (gain - 1.0), 0.0]),
            Response::LowShelf => (warped / a.sqrt(), k, [1.0, k * (a - 1.0), gain - 1.0]),
            Response::HighShelf => (warped * a.sqrt(), k, [gain, k * (1.0 - a) * a, 1.0 - gain]),
        };
        // The loop has twice the band and twice the lows.
        [g.sqrt().sqrt(), k, 1.0 + mix * (input - 1.0), mix * band / 2.0, mix * lows / 2.0].map(|number| number as f32)
    }

    /// Where its shape starts, what each frame adds, and how many frames have passed.
    fn line(&self, frame: Frame) -> (Shape, Shape, f32) {
        if frame >= self.end {
            return (self.to, [0.0; 5], 0.0);
        }
        let per_frame = 1.0 / (self.end - self.start) as f32;
        (
            self.from,
            std::array::from_fn(|index| (self.to[index] - self.from[index]) * per_frame),
            (frame - self.start) as f32,
        )
    }
}

impl Processor for Filter {
    fn aim(&mut self, settings: Settings, mix: f32, aim: Aim) {
        let (to, (from, slope, passed)) = (self.shape(settings, mix), self.line(aim.now));
        let is_new = self.to == [0.0; 5];
        self.from = if is_new {
            self.shape(settings, 0.0)
        } else {
            std::array::from_fn(|index| from[index] + slope[index] * passed)
        };
        (self.start, self.end, self.to) = (aim.now, aim.until, to);
    }

    fn process(&mut self, signal: &mut [f32], _: Option<&[f32]>, first: Frame, tools: &mut Tools) {
        process(&mut [(self, signal)], first, tools.kernel);
    }

    fn settle(&mut self) -> bool {
        if !self.state.iter().all(|state| state.is_finite()) {
            self.state = [0.0; 4];
        }
        self.state != [0.0; 4]
    }
}

/// Runs each of up to eight filters on its own signal. The signals are of one length.
pub fn process(filters: &mut [(&mut Filter, &mut [f32])], first: Frame, kernel: Kernel) {
    if !filters.is_empty() {
        dispatch!(kernel.level(), simd => run(simd, filters, first));
    }
}

/// The coefficients for one frame.
#[derive(Clone, Copy)]
struct Coefficients<S: Simd> {
    keep: f32x8<S>,
    to_band: f32x8<S>,
    to_lows: f32x8<S>,
    shares: [f32x8<S>; 3],
}

impl<S: Simd> Coefficients<S> {
    #[inline(always)]
    fn new([root, k, input, band, lows]: [f32x8<S>; 5]) -> Self {
        let g = (root * root) * (root * root);
        let scale = f32x8::splat(root.simd, 2.0) / (g * (g + k) + 1.0);
        Coefficients { keep: scale - 1.0, to_band: scale * g, to_lows: scale * g * g, shares: [input, band, lows] }
    }

    /// One frame of one side.
    #[inline(always)]
    fn step(&self, input: f32x8<S>, band: &mut f32x8<S>, lows: &mut f32x8<S>) -> f32x8<S> {
        let (was_band, was_lows, error) = (*band, *lows, input - *lows);
        *band = self.keep * was_band + self.to_band * error;
        *lows = (was_lows + self.to_band * was_band) + self.to_lows * error;
        self.shares[0] * input + self.shares[1] * (was_band + *band) + self.shares[2] * (was_lows + *lows)
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, filters: &mut [(&mut Filter, &mut [f32])], first: Frame) {
    let (mut from, mut slope, mut passed, mut state) =
        ([[0.0; LANES]; 5], [[0.0; LANES]; 5], [0.0; LANES], [[0.0; LANES]; 4]);
    for (lane, (filter, _)) in filters.iter().enumerate().take(LANES) {
        let line = filter.line(first);
        (0..5).for_each(|index| (from[index][lane], slope[index][lane]) = (line.0[index], line.1[index]));
        (0..4).for_each(|index| state[index][lane] = filter.state[index]);
        passed[lane] = line.2;
    }
    let moves = slope != [[0.0; LANES]; 5];
    let mut bank = Bank {
        still: Coefficients::new(vectors(simd, &from)),
        from: vectors(simd, &from),
        slope: vectors(simd, &slope),
        passed: f32x8::from_slice(simd, &passed),
        state: vectors(simd, &state),
    };
    if moves {
        bank.run::<true>(simd, filters, first)
    } else {
        bank.run::<false>(simd, filters, first)
    }
    for (lane, (filter, _)) in filters.iter_mut().enumerate().take(LANES) {
        filter.state = std::array::from_fn(|index| bank.state[index][lane]);
    }
}

#[inline(always)]
fn vectors<S: Simd, const COUNT: usize>(simd: S, rows: &[[f32; LANES]; COUNT]) -> [f32x8<S>; COUNT] {
    let mut vectors = [f32x8::splat(simd, 0.0); COUNT];
    for (vector, row) in vectors.iter_mut().zip(rows) {
        *vector = f32x8::from_slice(simd, row);
    }
    vectors
}

/// Eight filters, a lane each.
struct Bank<S: Simd> {
    still: Coefficients<S>,
    from: [f32x8<S>; 5],
    slope: [f32x8<S>; 5],
    passed: f32x8<S>,
    state: [f32x8<S>; 4],
}

impl<S: Simd> Bank<S> {
    #[inline(always)]
    fn run<const MOVES: bool>(&mut self, simd: S, filters: &mut [(&mut Filter, &mut [f32])], first: Frame) {
        let (samples, zero) = (filters[0].1.len(), f32x8::splat(simd, 0.0));
        for at in (0..samples - samples % LANES).step_by(LANES) {
            let mut rows = [zero; LANES];
            for (lane, row) in rows.iter_mut().enumerate() {
                if let Some((_, signal)) = filters.get(lane) {
                    *row = f32x8::from_slice(simd, &signal[at..at + LANES]);
                }
            }
            let mut columns = transposed(rows);
            for frame in 0..TILE {
                let [left, right] =
                    self.step::<MOVES>([columns[2 * frame], columns[2 * frame + 1]], first + (at / 2 + frame) as i64);
                (columns[2 * frame], columns[2 * frame + 1]) = (left, right);
            }
            for (lane, row) in transposed(columns).iter().enumerate() {
                if let Some((_, signal)) = filters.get_mut(lane) {
                    row.store_slice(&mut signal[at..at + LANES]);
                }
            }
        }
        for at in (samples - samples % LANES..samples).step_by(2) {
            let mut sides = [zero; 2];
            for (lane, (_, signal)) in filters.iter().enumerate() {
                (sides[0][lane], sides[1][lane]) = (signal[at], signal[at + 1]);
            }
            let sides = self.step::<MOVES>(sides, first + at as i64 / 2);
            for (lane, (_, signal)) in filters.iter_mut().enumerate() {
                (signal[at], signal[at + 1]) = (sides[0][lane], sides[1][lane]);
            }
        }
    }

    #[inline(always)]
    fn step<const MOVES: bool>(&mut self, [left, right]: [f32x8<S>; 2], frame: Frame) -> [f32x8<S>; 2] {
        let mut coefficients = self.still;
        if MOVES {
            let mut shape = self.from;
            for (number, &slope) in shape.iter_mut().zip(&self.slope) {
                *number += slope * self.passed;
            }
            coefficients = Coefficients::new(shape);
            self.passed += 1.0;
        }
        let [a, b, c, d] = &mut self.state;
        let sides = [coefficients.step(left, a, b), coefficients.step(right, c, d)];
        if (frame.0 + 1) % FLUSH == 0 {
            for state in &mut self.state {
                *state = state.abs().simd_lt(TINY).select(f32x8::splat(left.simd, 0.0), *state);
            }
        }
        sides
    }
}

/// Three perfect shuffles of 64 numbers swap their rows and columns.
#[inline(always)]
fn transposed<S: Simd>(mut rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    for _ in 0..3 {
        let before = rows;
        for pair in 0..LANES / 2 {
            (rows[2 * pair], rows[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
        }
    }
    rows
}
