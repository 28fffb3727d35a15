//! The four curves as polynomials, written once for scalars and vectors so that both round alike.

use std::f32::consts::LN_10;
use std::ops::{Add, Mul};

use crate::model::score::Curve;

/// One `f32`, or a vector of them.
pub trait Lanes: Copy + Add<f32, Output = Self> + Mul<f32, Output = Self> + Mul<Output = Self> {}

impl<T: Copy + Add<f32, Output = T> + Mul<f32, Output = T> + Mul<Output = T>> Lanes for T {}

/// Rises from 0 to 1 as `progress` does.
#[inline(always)]
pub fn rise<T: Lanes>(curve: Curve, progress: T) -> T {
    match curve {
        Curve::EqualPower => quarter_sine(progress),
        Curve::Linear => progress,
        Curve::SCurve => progress * progress * (progress * -2.0 + 3.0),
        Curve::Logarithmic => sixty_decibels(progress),
    }
}

/// sin(πx/2) by the minimax polynomial of degree 7, which is within 6e-7 of it and stays under 1.
#[inline(always)]
fn quarter_sine<T: Lanes>(x: T) -> T {
    let square = x * x;
    (((square * -0.004_333_095 + 0.079_434_34) * square + -0.645_892_86) * square + 1.570_791) * x
}

/// (1000ˣ − 1) / 999.
#[inline(always)]
fn sixty_decibels<T: Lanes>(x: T) -> T {
    // The series of eʸ − 1 is short for a sixteenth of the exponent, and e²ʸ − 1 = (eʸ − 1)(eʸ − 1 + 2).
    let y = x * (3.0 * LN_10 / 16.0);
    let mut series = y * (1.0 / 5040.0);
    for coefficient in [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0] {
        series = (series + coefficient) * y;
    }
    for _ in 0..4 {
        series = series * (series + 2.0);
    }
    series * (1.0 / 999.0)
}
