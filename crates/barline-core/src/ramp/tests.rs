use std::f64::consts::FRAC_PI_2;

use super::*;
use crate::time::Frame;

const CURVES: [Curve; 4] = [Curve::EqualPower, Curve::Linear, Curve::SCurve, Curve::Logarithmic];

fn ideal(curve: Curve, progress: f64) -> f64 {
    match curve {
        Curve::EqualPower => (progress * FRAC_PI_2).sin(),
        Curve::Linear => progress,
        Curve::SCurve => progress * progress * (3.0 - 2.0 * progress),
        Curve::Logarithmic => (1000f64.powf(progress) - 1.0) / 999.0,
    }
}

#[test]
fn sound_5_each_curve_follows_its_formula_up_and_down_for_milliseconds_or_a_day() {
    for curve in CURVES {
        let tolerance = if curve == Curve::Logarithmic { 3e-6 } else { 1e-6 };
        for length in [240, 48_000, 24 * 3600 * 192_000] {
            let (start, end) = (Frame(1 << 40), Frame(1 << 40) + length);
            for step in 0..=20_000 {
                let elapsed = length * step / 20_000;
                let progress = elapsed as f64 / length as f64;
                for (from, to, wanted) in [(0.0, 1.0, ideal(curve, progress)), (1.0, 0.0, ideal(curve, 1.0 - progress))]
                {
                    let found = Ramp::new(start, end, from, to, curve).value_at(start + elapsed);
                    assert!((f64::from(found) - wanted).abs() < tolerance, "{curve:?} {progress}: {found} {wanted}");
                }
            }
        }
    }
}

#[test]
fn the_ends_are_exact() {
    for curve in CURVES {
        for (from, to) in [(0.3, 0.9), (0.9, 0.3)] {
            let ramp = Ramp::new(Frame(10), Frame(20), from, to, curve);
            let found = [Frame::LONG_AGO, Frame(10), Frame(20), Frame::NEVER].map(|frame| ramp.value_at(frame));
            assert_eq!(found, [from, from, to, to]);
        }
    }
}

#[test]
fn a_ramp_of_no_length_is_a_step() {
    let step = Ramp::new(Frame(10), Frame(10), 0.25, 1.0, Curve::EqualPower);
    assert_eq!([step.value_at(Frame(9)), step.value_at(Frame(10))], [0.25, 1.0]);
    assert_eq!(Ramp::steady(0.7).value_at(Frame(0)), 0.7);
}
