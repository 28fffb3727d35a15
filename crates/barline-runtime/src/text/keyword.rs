//! Values that are one of a few words.

use barline_core::model::score::{Align, Curve, EffectKind, Late, Order, Response};
use barline_core::time::CountFrom;

use super::unknown;
use crate::{ErrorKind, Result};

/// Whether text is a keyword, in any letter case, with `-`, `_` and a space alike.
pub fn is_keyword(text: &str, keyword: &str) -> bool {
    let plain = |byte: u8| if matches!(byte, b'_' | b' ') { b'-' } else { byte.to_ascii_lowercase() };
    text.len() == keyword.len() && text.bytes().map(plain).eq(keyword.bytes().map(plain))
}

/// A type whose every value has a word.
#[doc(hidden)]
pub trait Keyword: Copy + PartialEq + 'static {
    /// What such a value is called in messages.
    const NOUN: &'static str;
    /// The words. Where a value has several, the first is the one written.
    const WORDS: &'static [(&'static str, Self)];

    /// The value of a word.
    fn parse(text: &str) -> Result<Self> {
        let found = Self::WORDS.iter().find(|(word, _)| is_keyword(text.trim(), word));
        let words = Self::WORDS.iter().map(|&(word, _)| word);
        found.map(|&(_, value)| value).ok_or_else(|| unknown(ErrorKind::Invalid, Self::NOUN, text.trim(), words))
    }

    /// The word for this value.
    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|&&(_, value)| value == self).map_or("", |&(word, _)| word)
    }
}

impl Keyword for Curve {
    const NOUN: &'static str = "curve";
    const WORDS: &'static [(&'static str, Curve)] = &[
        ("equal-power", Curve::EqualPower),
        ("linear", Curve::Linear),
        ("s-curve", Curve::SCurve),
        ("logarithmic", Curve::Logarithmic),
    ];
}

impl Keyword for Align {
    const NOUN: &'static str = "alignment";
    const WORDS: &'static [(&'static str, Align)] = &[("start", Align::Start), ("end", Align::End)];
}

impl Keyword for Late {
    const NOUN: &'static str = "policy for late audio";
    const WORDS: &'static [(&'static str, Late)] =
        &[("defer", Late::Defer), ("keep", Late::Keep), ("join", Late::Join)];
}

impl Keyword for Order {
    const NOUN: &'static str = "order";
    const WORDS: &'static [(&'static str, Order)] =
        &[("sequence", Order::Sequence), ("random", Order::Random), ("shuffle", Order::Shuffle)];
}

impl Keyword for EffectKind {
    const NOUN: &'static str = "effect";
    const WORDS: &'static [(&'static str, EffectKind)] = &[
        ("low-pass", EffectKind::Filter(Response::LowPass)),
        ("high-pass", EffectKind::Filter(Response::HighPass)),
        ("band-pass", EffectKind::Filter(Response::BandPass)),
        ("peak", EffectKind::Filter(Response::Peak)),
        ("low-shelf", EffectKind::Filter(Response::LowShelf)),
        ("high-shelf", EffectKind::Filter(Response::HighShelf)),
        ("delay", EffectKind::Delay),
        ("reverb", EffectKind::Reverb),
        ("compressor", EffectKind::Compressor),
    ];
}

impl Keyword for CountFrom {
    const NOUN: &'static str = "place to count from";
    const WORDS: &'static [(&'static str, CountFrom)] =
        &[("start", CountFrom::Start), ("bar", CountFrom::Bar), ("now", CountFrom::Now)];
}

impl Keyword for bool {
    const NOUN: &'static str = "truth value";
    const WORDS: &'static [(&'static str, bool)] =
        &[("true", true), ("false", false), ("on", true), ("off", false), ("yes", true), ("no", false)];
}
