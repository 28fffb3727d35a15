use fastrand::Rng;

use super::*;
use crate::model::score::Curve;

fn bits(samples: &[f32]) -> Vec<u32> {
    samples.iter().map(|sample| sample.to_bits()).collect()
}

fn noise(rng: &mut Rng, frames: usize) -> Vec<f32> {
    (0..2 * frames).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

/// Usually a ramp that moves for the whole span; sometimes one with an end inside it, or one of many hours.
fn any_ramp(rng: &mut Rng, first: i64, frames: usize) -> Ramp<i64> {
    let frames = frames as i64;
    let (start, end) = match rng.u8(..40) {
        0 => (rng.i64(-9..frames + 9), rng.i64(-9..frames + 9)),
        1 => (-(1 << 33), 1 << 32),
        2..5 => (0, frames),
        5..9 => (-rng.i64(1..1 << 30), frames + (1 << 29)),
        _ => (-rng.i64(1..9000), frames + rng.i64(0..9000)),
    };
    let curve = [Curve::EqualPower, Curve::Linear, Curve::SCurve, Curve::Logarithmic][rng.usize(..4)];
    Ramp::new(first + start, first + end, rng.f32(), rng.f32(), curve)
}

fn skip<'a>(stem: &Stem<'a>, frames: usize) -> Stem<'a> {
    let source = match stem.source {
        Pcm::F32(samples) => Pcm::F32(&samples[2 * frames..]),
        Pcm::I16(samples) => Pcm::I16(&samples[2 * frames..]),
    };
    Stem { source, ..*stem }
}

#[test]
fn time_5_every_kernel_gives_the_scalar_bits_however_stems_and_spans_are_split() {
    let mut scratch = Scratch::new();
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (first, frames) = (rng.i64(0..1 << 40), rng.usize(..300));
        let floats = noise(rng, frames + 50);
        let shorts: Vec<i16> = floats.iter().map(|_| rng.i16(..)).collect();
        let ramps: Vec<Ramp<i64>> = (0..12).map(|_| any_ramp(rng, first, frames)).collect();
        let mut stems: Vec<Stem> = Vec::new();
        for _ in 0..rng.usize(..20) {
            let source = if rng.bool() { Pcm::F32(&floats) } else { Pcm::I16(&shorts) };
            let count = if seed % 20 == 0 { 6 } else { rng.usize(..3) };
            let own = &ramps[rng.usize(..6)..][..count];
            let ramps = stems.last().filter(|_| rng.u8(..3) == 0).map_or(own, |last| last.ramps);
            stems.push(skip(&Stem { source, gain: rng.f32(), ramps }, rng.usize(..50)));
        }
        let before = noise(rng, frames);
        let mut wanted = before.clone();
        Kernel::scalar().mix(&mut wanted, first, &stems, &mut scratch);
        for kernel in Kernel::all() {
            let mut whole = before.clone();
            kernel.mix(&mut whole, first, &stems, &mut scratch);
            assert_eq!(bits(&whole), bits(&wanted), "seed {seed}, {kernel:?}");

            let (mut split, cut) = (before.clone(), rng.usize(..=frames));
            for stems in stems.chunks(rng.usize(1..9)) {
                let rest: Vec<Stem> = stems.iter().map(|stem| skip(stem, cut)).collect();
                kernel.mix(&mut split[..2 * cut], first, stems, &mut scratch);
                kernel.mix(&mut split[2 * cut..], first + cut as i64, &rest, &mut scratch);
            }
            assert_eq!(bits(&split), bits(&wanted), "seed {seed}, {kernel:?}, split at {cut}");
        }
    }
}

#[test]
fn every_kernel_scales_by_the_value_of_the_ramp() {
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let (first, frames) = (rng.i64(0..1 << 40), rng.usize(..300));
        let ramp = if seed == 0 { Ramp::steady(0.5) } else { any_ramp(rng, first + 40, frames / 2) };
        let before = noise(rng, frames);
        let scaled = |(index, sample): (usize, &f32)| sample * ramp.value_at(first + index as i64 / 2);
        let wanted: Vec<f32> = before.iter().enumerate().map(scaled).collect();
        for kernel in Kernel::all() {
            let mut found = before.clone();
            kernel.scale(&mut found, first, &ramp);
            assert_eq!(bits(&found), bits(&wanted), "seed {seed}, {kernel:?}");
        }
    }
}

#[test]
fn sound_1_a_stem_at_full_gain_comes_out_unchanged() {
    let floats = noise(&mut Rng::with_seed(1), 100);
    let shorts: Vec<i16> = (0..200).map(|index| (index * 327 - 32_768) as i16).collect();
    let widened: Vec<f32> = shorts.iter().map(|&sample| f32::from(sample) / 32_768.0).collect();
    for kernel in Kernel::all() {
        for (source, wanted) in [(Pcm::F32(&floats), &floats), (Pcm::I16(&shorts), &widened)] {
            let mut out = vec![0.0; 200];
            kernel.mix(&mut out, 0, &[Stem { source, gain: 1.0, ramps: &[] }], &mut Scratch::new());
            assert_eq!(bits(&out), bits(wanted), "{kernel:?}");
        }
    }
}

#[test]
fn a_short_source_ends_in_silence() {
    for kernel in Kernel::all() {
        let mut out = [0.0; 256];
        let stem = Stem { source: Pcm::F32(&[1.0; 100]), gain: 0.5, ramps: &[] };
        kernel.mix(&mut out, 0, &[stem], &mut Scratch::new());
        assert_eq!((&out[..100], &out[100..]), (&[0.5; 100][..], &[0.0; 156][..]), "{kernel:?}");
    }
}
