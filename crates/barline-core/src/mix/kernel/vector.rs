//! The vector loops, generic over the instruction set.
//!
//! Mixing is bound by memory, so a pass reads several stems at once and keeps a tile of the sum in registers.
//! Envelopes are computed in registers too, while the loads are on their way. Everything is inlined into the
//! dispatcher, which is what compiles it for the wider instruction sets.

use std::ops::Range;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;

use super::{Scratch, Source, Stem, scalar};
use crate::mix::ramp::{Ramp, Slope};
use crate::time::Frame;

/// The most stems in one pass.
const FUSED: usize = 8;

/// Two vectors of stereo samples: what one vector of `i16` widens to, and what one vector of gains covers.
type Pair<S> = [<S as Simd>::f32s; 2];

/// The samples in a pair on the widest instruction set.
const WIDEST_PAIR: usize = 32;

/// A stem, ready for a pass.
struct Input<'a> {
    source: Source<'a>,
    weight: f32,
    envelope: Envelope,
}

enum Envelope {
    Steady,
    /// The same as that of the last stem that had one.
    Shared,
    /// The product of these slopes of the scratch.
    Own(Range<usize>),
}

#[inline(always)]
pub fn mix<S: Simd>(simd: S, out: &mut [f32], first: Frame, stems: &[Stem], scratch: &mut Scratch) {
    for stems in stems.chunks(FUSED) {
        // A ramp is exactly `from` on its first frame, which its polynomial is not.
        let starts = stems.iter().flat_map(|stem| stem.ramps).any(|ramp| ramp.start == first);
        let mut done = if starts { out.len().min(2) } else { 0 };
        if starts {
            scalar::mix(&mut out[..done], first, stems, 0);
        }
        let mut inputs = ArrayVec::new();
        if prepare(stems, first, done..out.len(), &mut inputs, scratch).is_some() {
            done = pass::<S, 2>(simd, out, done, &inputs, &scratch.slopes);
            done = finish(simd, out, done, &inputs, &scratch.slopes);
        }
        if done < out.len() {
            scalar::mix(out, first, stems, done / 2);
        }
    }
}

/// Fails if the stems need the scalar loop for these samples.
#[inline(always)]
fn prepare<'a>(
    stems: &[Stem<'a>],
    first: Frame,
    samples: Range<usize>,
    inputs: &mut ArrayVec<Input<'a>, FUSED>,
    Scratch { slopes }: &mut Scratch,
) -> Option<()> {
    let frames = first + (samples.start / 2) as i64..first + (samples.end / 2) as i64;
    let mut last_ramps: &[Ramp] = &[];
    slopes.clear();
    for stem in stems {
        let length = match stem.source {
            Source::F32(source) => source.len(),
            Source::I16(source) => source.len(),
        };
        if length < samples.end {
            return None;
        }
        let envelope = if stem.ramps.is_empty() {
            Envelope::Steady
        } else if stem.ramps == last_ramps {
            Envelope::Shared
        } else {
            last_ramps = stem.ramps;
            for ramp in stem.ramps {
                (ramp.start < frames.start && frames.end <= ramp.end && fits_lanes(ramp)).then_some(())?;
                slopes.try_push(Slope::new(ramp, first)).ok()?;
            }
            Envelope::Own(slopes.len() - stem.ramps.len()..slopes.len())
        };
        inputs.push(Input { source: stem.source, weight: stem.weight(), envelope });
    }
    Some(())
}

/// Whether 32 bits count the ramp's frames: twelve hours at 48 kHz.
fn fits_lanes(ramp: &Ramp) -> bool {
    i32::try_from(ramp.end - ramp.start).is_ok()
}

/// Mixes whole tiles of `PAIRS` pairs from sample `at`, and returns where it stopped.
#[inline(always)]
fn pass<S: Simd, const PAIRS: usize>(
    simd: S,
    out: &mut [f32],
    mut at: usize,
    inputs: &[Input],
    slopes: &[Slope],
) -> usize {
    let lanes = S::f32s::LEN;
    let tile_len = PAIRS * 2 * lanes;
    let zero = S::f32s::splat(simd, 0.0);
    while let Some(tile) = out.get_mut(at..at + tile_len) {
        let mut sums = load::<S, PAIRS>(simd, Source::F32(tile), 0);
        let mut envelope = [[zero; 2]; PAIRS];
        for input in inputs {
            let samples = load::<S, PAIRS>(simd, input.source, at);
            if let Envelope::Own(own) = &input.envelope {
                envelope = product(simd, &slopes[own.clone()], at / 2);
            }
            let mut gains = [[S::f32s::splat(simd, input.weight); 2]; PAIRS];
            if !matches!(input.envelope, Envelope::Steady) {
                for pair in 0..PAIRS {
                    gains[pair] = [gains[pair][0] * envelope[pair][0], gains[pair][1] * envelope[pair][1]];
                }
            }
            for pair in 0..PAIRS {
                sums[pair][0] += samples[pair][0] * gains[pair][0];
                sums[pair][1] += samples[pair][1] * gains[pair][1];
            }
        }
        for (pair, sum) in sums.iter().enumerate() {
            store::<S>(*sum, &mut tile[pair * 2 * lanes..]);
        }
        at += tile_len;
    }
    at
}

/// Mixes the rest in narrow tiles. The last one overlaps samples that are done, which are then put back.
#[inline(always)]
fn finish<S: Simd>(simd: S, out: &mut [f32], mut done: usize, inputs: &[Input], slopes: &[Slope]) -> usize {
    let (tile_len, end) = (2 * S::f32s::LEN, out.len() & !1);
    while done < end && tile_len <= end {
        let at = done.min(end - tile_len);
        let kept: ArrayVec<f32, WIDEST_PAIR> = out[at..done].iter().copied().collect();
        done = pass::<S, 1>(simd, &mut out[..at + tile_len], at, inputs, slopes);
        out[at..at + kept.len()].copy_from_slice(&kept);
    }
    done
}

#[inline(always)]
fn load<S: Simd, const PAIRS: usize>(simd: S, source: Source, at: usize) -> [Pair<S>; PAIRS] {
    let lanes = S::f32s::LEN;
    let mut tile = [[S::f32s::splat(simd, 0.0); 2]; PAIRS];
    match source {
        Source::F32(samples) => {
            let samples = &samples[at..at + PAIRS * 2 * lanes];
            prefetch_after(samples);
            for (index, pair) in tile.iter_mut().enumerate() {
                let (low, high) = samples[index * 2 * lanes..][..2 * lanes].split_at(lanes);
                *pair = [S::f32s::from_slice(simd, low), S::f32s::from_slice(simd, high)];
            }
        }
        Source::I16(samples) => {
            let samples = &samples[at..at + PAIRS * 2 * lanes];
            prefetch_after(samples);
            for (index, pair) in tile.iter_mut().enumerate() {
                let (low, high) = S::i16s::from_slice(simd, &samples[index * 2 * lanes..][..2 * lanes]).widen();
                *pair = [S::f32s::float_from(low), S::f32s::float_from(high)];
            }
        }
    }
    tile
}

/// Asks for the memory that a later tile, or the next block, will read. The processor's own prefetcher starts again
/// on each page and each block.
#[inline(always)]
#[allow(unsafe_code)]
fn prefetch_after<T>(tile: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..size_of_val(tile)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch of any address is a hint that cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(tile.as_ptr().cast::<i8>().wrapping_add(line + 1024)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = tile;
}

#[inline(always)]
fn store<S: Simd>([low, high]: Pair<S>, out: &mut [f32]) {
    let lanes = S::f32s::LEN;
    low.store_slice(&mut out[..lanes]);
    high.store_slice(&mut out[lanes..2 * lanes]);
}

/// The product of slopes over a tile that begins `offset` frames after the one that they were made for.
#[inline(always)]
fn product<S: Simd, const PAIRS: usize>(simd: S, slopes: &[Slope], offset: usize) -> [Pair<S>; PAIRS] {
    let mut gains = [S::f32s::splat(simd, 1.0); PAIRS];
    let lane = S::i32s::from_fn(simd, |lane| lane as i32);
    for slope in slopes {
        let steps = if slope.direction > 0 { lane } else { -lane };
        for (pair, gain) in gains.iter_mut().enumerate() {
            let distance = slope.distance as i32 + (offset + pair * S::f32s::LEN) as i32 * slope.direction;
            *gain *= slope.gain(S::f32s::float_from(steps + distance));
        }
    }
    let mut stereo = [[gains[0]; 2]; PAIRS];
    for (pair, gain) in stereo.iter_mut().zip(gains) {
        *pair = [gain.zip_low(gain), gain.zip_high(gain)];
    }
    stereo
}

#[inline(always)]
pub fn scale<S: Simd>(simd: S, out: &mut [f32], first: Frame, ramp: &Ramp) {
    let frames = out.len() / 2;
    let sample_of = |frame: Frame| 2 * (frame - first).clamp(0, frames as i64) as usize;
    let end = sample_of(ramp.end);
    let start = sample_of(ramp.start + 1).min(end);
    scale_by(&mut out[..start], ramp.from);
    scale_by(&mut out[end..2 * frames], ramp.to);

    let (moving, first) = (&mut out[start..end], first + (start / 2) as i64);
    let mut at = 0;
    if fits_lanes(ramp) {
        let slope = [Slope::new(ramp, first)];
        while let Some(tile) = moving.get_mut(at..at + 2 * S::f32s::LEN) {
            let [samples] = load::<S, 1>(simd, Source::F32(tile), 0);
            let [gains] = product::<S, 1>(simd, &slope, at / 2);
            store::<S>([samples[0] * gains[0], samples[1] * gains[1]], tile);
            at += tile.len();
        }
    }
    scalar::scale(&mut moving[at..], first + (at / 2) as i64, ramp);
}

#[inline(always)]
fn scale_by(out: &mut [f32], gain: f32) {
    if gain != 1.0 {
        for sample in out {
            *sample *= gain;
        }
    }
}
