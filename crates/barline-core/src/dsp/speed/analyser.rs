//! From grains of audio to spectra, and back.

use std::f64::consts::PI;

use crate::dsp::history::History;
use crate::dsp::{Complexes, Fft};

/// How many grains sound at once.
pub(super) const OVERLAP: usize = 4;
/// The sum of the squares of that many Hann windows.
const WINDOW_SUM: f32 = 1.5;

/// A window and a transform of one length.
#[derive(Debug)]
pub(super) struct Analyser {
    fft: Fft,
    window: Vec<f32>,
    mix: Vec<f32>,
}

impl Analyser {
    pub fn new(length: usize) -> Analyser {
        let hann = |index: usize| 0.5 - 0.5 * libm::cos(2.0 * PI * index as f64 / length as f64) as f32;
        Analyser { fft: Fft::new(length), window: (0..length).map(hann).collect(), mix: vec![0.0; 2 * length] }
    }

    /// The frames in a grain.
    pub fn length(&self) -> usize {
        self.window.len()
    }

    /// The bins in a spectrum.
    pub fn size(&self) -> usize {
        self.fft.size()
    }

    /// The spectrum of one grain.
    pub fn analyse(&mut self, samples: &[f32], spectrum: &mut Complexes) {
        analyse(&mut self.fft, &self.window, samples, spectrum);
    }

    /// The spectrum of the grain that starts at a frame, in the sum of the buses.
    pub fn analyse_sum(&mut self, input: &History, start: i64, spectrum: &mut Complexes) {
        input.read_sum(start, &mut self.mix);
        analyse(&mut self.fft, &self.window, &self.mix, spectrum);
    }

    /// Adds a grain to the output. The spectrum is used up.
    pub fn add_spectrum(&mut self, spectrum: &mut Complexes, sum: &mut [f32]) {
        self.fft.inverse(spectrum);
        let scale = 1.0 / (WINDOW_SUM * self.fft.size() as f32);
        let frames = spectrum.re.iter().zip(&spectrum.im).zip(&self.window);
        for (sum, ((left, right), weight)) in sum.as_chunks_mut::<2>().0.iter_mut().zip(frames) {
            *sum = [sum[0] + left * (weight * scale), sum[1] + right * (weight * scale)];
        }
    }

    /// Adds what analysing a grain and adding its spectrum would.
    pub fn add_unchanged(&self, samples: &[f32], sum: &mut [f32]) {
        let frames = samples.as_chunks::<2>().0.iter().zip(&self.window);
        for (sum, ([left, right], weight)) in sum.as_chunks_mut::<2>().0.iter_mut().zip(frames) {
            let gain = weight * weight * (1.0 / WINDOW_SUM);
            *sum = [sum[0] + left * gain, sum[1] + right * gain];
        }
    }
}

fn analyse(fft: &mut Fft, window: &[f32], samples: &[f32], spectrum: &mut Complexes) {
    let frames = samples.as_chunks::<2>().0.iter().zip(window);
    for ((re, im), ([left, right], weight)) in spectrum.re.iter_mut().zip(&mut spectrum.im).zip(frames) {
        (*re, *im) = (left * weight, right * weight);
    }
    spectrum.re[window.len()..].fill(0.0);
    spectrum.im[window.len()..].fill(0.0);
    fft.forward(spectrum);
}
