//! The fast Fourier transform.
//!
//! It is written here because FFT libraries pick their algorithm by processor, fuse multiplies where they can and take
//! their sines from the platform, so that their bits differ between machines.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

const LANES: usize = 8;

/// A row of complex numbers, with the two parts kept apart so that vectors can be used.
#[derive(Clone, Debug)]
pub struct Complexes {
    /// The real parts.
    pub re: Vec<f32>,
    /// The imaginary parts.
    pub im: Vec<f32>,
}

impl Complexes {
    /// A row of zeros.
    pub fn zeros(length: usize) -> Complexes {
        Complexes { re: vec![0.0; length], im: vec![0.0; length] }
    }

    fn swap_parts(&mut self) {
        std::mem::swap(&mut self.re, &mut self.im);
    }
}

/// A transform of one size, in Pease's form: every pass reads the two halves of the row and interleaves its results.
#[derive(Debug)]
pub struct Fft {
    /// The factor of each pair, for the first passes. In later ones, all the pairs of a vector share theirs.
    twiddles: Vec<Complexes>,
    bit_reversed: Vec<u32>,
    scratch: Complexes,
    level: Level,
}

impl Fft {
    /// A transform of the smallest power of two that holds `length` points, and at least 16. It allocates.
    pub fn new(length: usize) -> Fft {
        let size = length.next_power_of_two().max(2 * LANES);
        let circle: Vec<_> = (0..size / 2).map(|index| libm::sincos(-TAU * index as f64 / size as f64)).collect();
        let twiddles = (0..LANES.ilog2()).map(|pass| {
            let factors = (0..size / 2).map(|pair| circle[pair >> pass << pass]);
            let (im, re) = factors.map(|(sin, cos)| (sin as f32, cos as f32)).unzip();
            Complexes { re, im }
        });
        Fft {
            twiddles: twiddles.collect(),
            bit_reversed: (0..size as u32).map(|index| index.reverse_bits() >> (32 - size.ilog2())).collect(),
            scratch: Complexes::zeros(size),
            level: Level::new(),
        }
    }

    /// The number of points.
    pub fn size(&self) -> usize {
        self.bit_reversed.len()
    }

    /// Replaces a signal of [`Fft::size`] points with its spectrum.
    pub fn forward(&mut self, row: &mut Complexes) {
        for number in 0..self.size().ilog2() as usize {
            dispatch!(self.level, simd => pass(simd, number, &self.twiddles, row, &mut self.scratch));
            std::mem::swap(row, &mut self.scratch);
        }
        for ((re, im), &from) in self.scratch.re.iter_mut().zip(&mut self.scratch.im).zip(&self.bit_reversed) {
            (*re, *im) = (row.re[from as usize], row.im[from as usize]);
        }
        std::mem::swap(row, &mut self.scratch);
    }

    /// Replaces a spectrum with its signal, times [`Fft::size`].
    pub fn inverse(&mut self, row: &mut Complexes) {
        row.swap_parts();
        self.forward(row);
        row.swap_parts();
    }
}

#[inline(always)]
fn pass<S: Simd>(simd: S, number: usize, twiddles: &[Complexes], from: &Complexes, to: &mut Complexes) {
    let half = twiddles[0].re.len();
    let rows = [&from.re[..half], &from.im[..half], &from.re[half..], &from.im[half..]];
    let rows = rows.map(|row| &row.as_chunks::<LANES>().0[..half / LANES]);
    let (to_re, to_im) = (to.re.as_chunks_mut::<{ 2 * LANES }>().0, to.im.as_chunks_mut::<{ 2 * LANES }>().0);
    for (index, (to_re, to_im)) in (0..half / LANES).zip(to_re.iter_mut().zip(to_im)) {
        let mut vectors = [f32x8::splat(simd, 0.0); 4];
        for (vector, row) in vectors.iter_mut().zip(rows) {
            *vector = f32x8::from_slice(simd, &row[index]);
        }
        let [a_re, a_im, b_re, b_im] = vectors;
        let first = index * LANES;
        let (cos, sin) = match twiddles.get(number) {
            Some(own) => {
                (f32x8::from_slice(simd, &own.re[first..][..LANES]), f32x8::from_slice(simd, &own.im[first..][..LANES]))
            }
            None => {
                let shared = first >> number << number;
                (f32x8::splat(simd, twiddles[0].re[shared]), f32x8::splat(simd, twiddles[0].im[shared]))
            }
        };
        let (re, im) = (a_re - b_re, a_im - b_im);
        for (to, sum, turned) in [(to_re, a_re + b_re, re * cos - im * sin), (to_im, a_im + b_im, re * sin + im * cos)]
        {
            let (low, high) = sum.interleave(turned);
            low.store_slice(&mut to[..LANES]);
            high.store_slice(&mut to[LANES..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dsp::testing::noise;

    #[test]
    fn it_agrees_with_the_definition_and_inverts_on_every_path() {
        let signal = Complexes { re: (0..64).map(noise).collect(), im: (64..128).map(noise).collect() };
        let (mut fft, mut row, mut plain) = (Fft::new(64), signal.clone(), signal.clone());
        fft.forward(&mut row);
        Fft { level: Level::baseline(), ..Fft::new(64) }.forward(&mut plain);
        assert!(row.re == plain.re && row.im == plain.im);
        for bin in 0..64 {
            let term = |at: usize| {
                let (sin, cos) = (-TAU * (at * bin) as f64 / 64.0).sin_cos();
                f64::from(signal.re[at]) * cos - f64::from(signal.im[at]) * sin
            };
            assert!((f64::from(row.re[bin]) - (0..64).map(term).sum::<f64>()).abs() < 1e-5);
        }
        fft.inverse(&mut row);
        assert!(row.im.iter().zip(&signal.im).all(|(back, sample)| (back / 64.0 - sample).abs() < 1e-6));
    }
}
