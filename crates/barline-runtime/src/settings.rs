//! What a game decides before the music starts.

use crate::{Error, Result};

/// The rate, and the sizes of what cannot grow on the audio thread.
///
/// ```
/// let settings = barline::Settings::new(48_000).memory_budget(64 << 20).record(true);
/// assert_eq!(settings.rate(), 48_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(crate) rate: u32,
    pub(crate) memory_budget: Option<usize>,
    pub(crate) requests: usize,
    pub(crate) voices: Option<usize>,
    pub(crate) record: bool,
}

impl Settings {
    /// The defaults at a rate, in frames a second, from 8,000 to 384,000.
    pub fn new(rate: u32) -> Settings {
        Settings { rate, memory_budget: None, requests: 4096, voices: None, record: false }
    }

    /// The bytes of decoded audio to keep in memory. They are filled, and what does not fit is streamed.
    ///
    /// With no budget, a small score is held whole. Of a larger one, what can sound soon and what is preloaded are
    /// held, in up to 256 MiB.
    pub fn memory_budget(self, bytes: usize) -> Settings {
        Settings { memory_budget: Some(bytes), ..self }
    }

    /// How many requests may be without an outcome at once; 4,096 by default. One more is refused.
    pub fn requests(self, count: usize) -> Settings {
        Settings { requests: count.clamp(1, 1 << 22), ..self }
    }

    /// How many voices the score may sound at once, and clips as many again. Past that, the oldest gives way.
    ///
    /// The default is 256, and eight more for each layer of the largest segment.
    pub fn voices(self, count: usize) -> Settings {
        Settings { voices: Some(count.clamp(1, 1 << 16)), ..self }
    }

    /// Whether to keep what [`Conductor::recording`](crate::Conductor::recording) needs. It grows with each request.
    pub fn record(self, is_on: bool) -> Settings {
        Settings { record: is_on, ..self }
    }

    /// The most bytes of decoded audio.
    pub(crate) fn most_memory(&self) -> usize {
        self.memory_budget.unwrap_or(256 << 20)
    }

    /// The rate.
    pub fn rate(&self) -> u32 {
        self.rate
    }
}

impl Default for Settings {
    /// The defaults at 48 kHz.
    fn default() -> Settings {
        Settings::new(48_000)
    }
}

pub(crate) const RATES: std::ops::RangeInclusive<u32> = 8_000..=384_000;

pub(crate) fn check_rate(rate: u32) -> Result<()> {
    if RATES.contains(&rate) {
        return Ok(());
    }
    Err(Error::invalid(format!("a rate of {rate} Hz is out of range")).with_help("use 8000 to 384000, such as 48000"))
}
