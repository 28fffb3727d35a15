//! Uncompressed samples, as WAV and AIFF hold them.

use super::{Decoder, Opened};
use crate::Result;
use crate::audio::input::Input;
use crate::audio::{AudioInfo, fault};

/// Appends the samples that some bytes hold.
type Converter = fn(&[u8], &mut Vec<f32>);

const BLOCK_BYTES: usize = 16 << 10;

/// What a sample's bits mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Signed,
    Unsigned,
    Float,
}

/// How frames are stored. An integer narrower than its bytes is in their top bits.
#[derive(Clone, Copy)]
pub(super) struct PcmLayout {
    pub(super) number: Number,
    pub(super) sample_bytes: usize,
    pub(super) big_endian: bool,
    pub(super) channels: u16,
    pub(super) rate: u32,
}

impl PcmLayout {
    pub(super) fn frame_bytes(self) -> usize {
        self.sample_bytes * usize::from(self.channels)
    }

    fn converter(self) -> Option<Converter> {
        Some(match (self.number, self.sample_bytes) {
            (Number::Unsigned, 1) => |bytes, out| each(bytes, out, |[byte]| integer([byte ^ 0x80])),
            (Number::Signed, 1) => |bytes, out| each(bytes, out, integer::<1>),
            (Number::Signed, 2) => |bytes, out| each(bytes, out, |x| f32::from(i16::from_le_bytes(x)) / 32_768.0),
            (Number::Signed, 3) => |bytes, out| each(bytes, out, integer::<3>),
            (Number::Signed, 4) => |bytes, out| each(bytes, out, integer::<4>),
            (Number::Signed, 8) => |bytes, out| each(bytes, out, |x| i64::from_le_bytes(x) as f32 / -(i64::MIN as f32)),
            (Number::Float, 4) => |bytes, out| each(bytes, out, f32::from_le_bytes),
            (Number::Float, 8) => |bytes, out| each(bytes, out, |x| f64::from_le_bytes(x) as f32),
            _ => return None,
        })
    }
}

fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f32>, convert: impl Fn([u8; N]) -> f32) {
    out.extend(bytes.as_chunks().0.iter().map(|&sample| convert(sample)));
}

fn integer<const N: usize>(bytes: [u8; N]) -> f32 {
    let mut wide = [0; 4];
    wide[4 - N..].copy_from_slice(&bytes);
    i32::from_le_bytes(wide) as f32 / -(i32::MIN as f32)
}

struct Pcm {
    input: Input,
    layout: PcmLayout,
    convert: Converter,
    start: u64,
    frames: i64,
    position: i64,
    bytes: Vec<u8>,
}

/// The audio in `size` bytes from `start`.
pub(super) fn open(format: &'static str, input: Input, layout: PcmLayout, start: u64, size: u64) -> Result<Opened> {
    let convert = layout.converter().filter(|_| layout.channels > 0).ok_or_else(|| {
        let (channels, bits) = (layout.channels, 8 * layout.sample_bytes);
        fault::damaged(format_args!("it claims {channels} channels of {bits} bits"))
    })?;
    if !input.holds(start, size) {
        return Err(fault::truncated());
    }
    let frames = size / layout.frame_bytes() as u64;
    let mut info = AudioInfo::new(format, layout.rate, layout.channels.into(), frames);
    info.bits = (layout.number != Number::Float).then_some(8 * layout.sample_bytes as u32);
    Ok((info, Box::new(Pcm { input, layout, convert, start, frames: frames as i64, position: 0, bytes: Vec::new() })))
}

impl Decoder for Pcm {
    fn seek(&mut self, frame: i64) -> Result<()> {
        self.position = frame;
        Ok(())
    }

    fn next(&mut self, block: &mut Vec<f32>) -> Result<i64> {
        let frame_bytes = self.layout.frame_bytes();
        let count = (self.frames - self.position).min(BLOCK_BYTES.div_ceil(frame_bytes) as i64);
        if count <= 0 {
            return Err(fault::truncated());
        }
        self.bytes.resize(count as usize * frame_bytes, 0);
        self.input.fill(self.start + self.position as u64 * frame_bytes as u64, &mut self.bytes)?;
        if self.layout.big_endian {
            self.bytes.chunks_exact_mut(self.layout.sample_bytes).for_each(<[u8]>::reverse);
        }
        block.clear();
        (self.convert)(&self.bytes, block);
        self.position += count;
        Ok(self.position)
    }
}
