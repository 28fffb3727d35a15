//! The reference: one stem and one frame at a time.

use super::{Pcm, Stem};
use crate::ramp::Ramp;

/// Mixes all but the first `skip` frames of `out`.
pub fn mix(out: &mut [f32], first: i64, stems: &[Stem], skip: usize) {
    for stem in stems {
        match stem.source {
            Pcm::F32(samples) => add(out, first, stem, samples, skip),
            Pcm::I16(samples) => add(out, first, stem, samples, skip),
        }
    }
}

fn add<T: Copy + Into<f32>>(out: &mut [f32], first: i64, stem: &Stem, samples: &[T], skip: usize) {
    let frames = out.as_chunks_mut::<2>().0.iter_mut().zip(samples.as_chunks::<2>().0);
    for (index, (sum, frame)) in frames.enumerate().skip(skip) {
        let envelope: f32 = stem.ramps.iter().map(|ramp| ramp.value_at(first + index as i64)).product();
        let gain = stem.weight() * envelope;
        sum[0] += frame[0].into() * gain;
        sum[1] += frame[1].into() * gain;
    }
}

pub fn scale(out: &mut [f32], first: i64, ramp: &Ramp<i64>) {
    for (index, frame) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let gain = ramp.value_at(first + index as i64);
        frame[0] *= gain;
        frame[1] *= gain;
    }
}
