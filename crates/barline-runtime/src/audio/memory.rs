//! Samples that a program made, as a file.

use std::fmt;
use std::sync::Arc;

/// Samples in memory, to use wherever a score takes a file. Clones share them.
///
/// It holds the bytes of a 32-bit float WAV file, so it is read and checked as any file is: a rate or a number of
/// channels that makes no sense is reported when the score is built.
///
/// ```
/// let saw: Vec<f32> = (0..48_000).map(|frame| (frame % 100) as f32 / 400.0).collect();
/// let audio = barline::Audio::new(saw, 1, 48_000);
/// assert!(audio.as_bytes().starts_with(b"RIFF"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Audio(Arc<[u8]>);

impl Audio {
    /// A copy of interleaved samples, where full scale is 1. An incomplete last frame is not played.
    pub fn new(samples: impl AsRef<[f32]>, channels: u16, rate: u32) -> Audio {
        const FLOAT: u16 = 3;
        let samples = samples.as_ref();
        // The largest size stands for "to the end of the file".
        let size = |header: usize| u32::try_from(size_of_val(samples) + header).unwrap_or(u32::MAX).to_le_bytes();
        let frame_bytes = channels.saturating_mul(4);
        let header: [&[u8]; 12] = [
            b"RIFF",
            &size(36),
            b"WAVEfmt ",
            &16u32.to_le_bytes(),
            &FLOAT.to_le_bytes(),
            &channels.to_le_bytes(),
            &rate.to_le_bytes(),
            &rate.saturating_mul(frame_bytes.into()).to_le_bytes(),
            &frame_bytes.to_le_bytes(),
            &32u16.to_le_bytes(),
            b"data",
            &size(0),
        ];
        let mut bytes = header.concat();
        bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
        Audio(bytes.into())
    }

    /// The audio as a WAV file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<Audio> for Arc<[u8]> {
    fn from(audio: Audio) -> Arc<[u8]> {
        audio.0
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Audio({} bytes)", self.0.len())
    }
}
