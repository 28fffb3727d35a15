//! The effects that a score can ask for, and what each can be set to (MIX-9).

use std::ops::RangeInclusive;

use super::{Amount, StripId};

/// One effect of a strip.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// What it does.
    pub kind: EffectKind,
    /// An amount for each of its kind's settings.
    pub amounts: Vec<Amount>,
    /// The share of the output that is the effect's. The rest is the input.
    pub mix: Amount,
    /// The strip that a compressor listens to in place of its own.
    pub key: Option<StripId>,
}

/// What an effect does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// A filter of the second order.
    Filter(Response),
    /// Echoes.
    Delay,
    /// A hall.
    Reverb,
    /// Turns down what is over a threshold.
    Compressor,
}

/// What a filter lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are those of the Audio EQ Cookbook")]
pub enum Response {
    LowPass,
    HighPass,
    BandPass,
    Peak,
    LowShelf,
    HighShelf,
}

/// One number that an effect takes.
#[derive(Debug)]
pub struct Setting {
    /// Its key in a score.
    pub key: &'static str,
    /// In hertz, seconds or factors. A musical time that would leave it is held at its end.
    pub range: RangeInclusive<f64>,
    /// What it is if it is left out, unless it is required.
    pub default: Option<f64>,
}

const fn setting(key: &'static str, range: RangeInclusive<f64>, default: Option<f64>) -> Setting {
    Setting { key, range, default }
}

impl EffectKind {
    /// The most settings that any kind has.
    pub const MOST_SETTINGS: usize = 4;

    /// Its settings, in the order of an effect's amounts.
    pub fn settings(self) -> &'static [Setting] {
        const FILTER: &[Setting] = &[
            setting("frequency", 1.0..=192_000.0, None),
            setting("q", 0.025..=100.0, Some(std::f64::consts::FRAC_1_SQRT_2)),
            setting("gain", 0.001..=100.0, None),
        ];
        const DELAY: &[Setting] = &[setting("time", 0.001..=10.0, None), setting("feedback", 0.0..=0.99, Some(0.0))];
        const REVERB: &[Setting] = &[
            setting("decay", 0.1..=60.0, Some(2.0)),
            setting("damping", 0.0..=1.0, Some(0.5)),
            setting("predelay", 0.0..=1.0, Some(0.0)),
        ];
        const COMPRESSOR: &[Setting] = &[
            setting("threshold", 0.000_01..=1.0, Some(0.1)),
            setting("ratio", 1.0..=1000.0, Some(4.0)),
            setting("attack", 0.0..=10.0, Some(0.01)),
            setting("release", 0.001..=60.0, Some(0.1)),
        ];
        match self {
            EffectKind::Filter(Response::LowPass | Response::HighPass | Response::BandPass) => &FILTER[..2],
            EffectKind::Filter(Response::Peak | Response::LowShelf | Response::HighShelf) => FILTER,
            EffectKind::Delay => DELAY,
            EffectKind::Reverb => REVERB,
            EffectKind::Compressor => COMPRESSOR,
        }
    }
}
