//! MP3: its frames, and the headers that say how much of it is padding.

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::default::codecs::MpaDecoder;

use super::Opened;
use super::packets::{Bookmark, Codec, Lossy, Packets, Tile};
use super::symphonia::{decode, decoder};
use crate::Result;
use crate::audio::input::{Fields, Input};
use crate::audio::tags::Tags;
use crate::audio::{AudioInfo, fault};

/// The delay of every decoder's filter bank, which LAME's header leaves out.
const DECODER_DELAY: u64 = 529;
/// How far past the tags the first frame is looked for.
const MOST_JUNK: u64 = 64 << 10;

/// What every frame of a file has in common.
#[derive(Clone, Copy, PartialEq)]
struct StreamFormat {
    rate: u32,
    channels: u32,
}

impl StreamFormat {
    /// A Layer III frame's format, and its length in bytes.
    fn of_frame([sync, version, rates, mode]: [u8; 4]) -> Option<(StreamFormat, u64)> {
        const MPEG_1: [u32; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
        const MPEG_2: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
        let (divisor, kilobits) = match (sync, version & 0xfe) {
            (0xff, 0xfa) => (1, MPEG_1),
            (0xff, 0xf2) => (2, MPEG_2),
            (0xff, 0xe2) => (4, MPEG_2),
            _ => return None,
        };
        let rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / divisor;
        let format = StreamFormat { rate, channels: if mode >> 6 == 3 { 1 } else { 2 } };
        let bytes_a_second = 125 * u64::from(*kilobits.get(usize::from(rates >> 4).checked_sub(1)?)?);
        Some((format, format.packet_frames() * bytes_a_second / u64::from(rate) + u64::from(rates >> 1 & 1)))
    }

    fn is_mpeg_1(self) -> bool {
        self.rate >= 32_000
    }

    fn packet_frames(self) -> u64 {
        if self.is_mpeg_1() { 1152 } else { 576 }
    }
}

/// What an encoder wrote in place of the first frame's audio.
#[derive(Default)]
struct Summary {
    packets: Option<u32>,
    bytes: Option<u32>,
    /// The encoder's delay and padding.
    trim: Option<(u64, u64)>,
}

impl Summary {
    fn read(frame: &[u8], format: StreamFormat) -> Option<Summary> {
        let side_info = [[9, 17], [17, 32]][usize::from(format.is_mpeg_1())][format.channels as usize - 1];
        if frame.get(36..40) == Some(b"VBRI") {
            return Some(Summary::default());
        }
        let mut fields = Fields(frame.get(4 + side_info..)?);
        fields.array().filter(|id| id == b"Xing" || id == b"Info")?;
        let flags = fields.be32()?;
        let mut optional = |bit: u32, size| Fields(fields.take(if flags & bit == 0 { 0 } else { size })?).be32();
        let (packets, bytes, _contents, _quality) = (optional(1, 4), optional(2, 4), optional(4, 100), optional(8, 4));
        // LAME's extension starts with the encoder's name; ffmpeg and others write it too.
        let extension = fields.array::<24>().filter(|extension| extension[0].is_ascii_alphabetic());
        let both = extension.map(|[.., high, middle, low]| u64::from(u32::from_be_bytes([0, high, middle, low])));
        Some(Summary { packets: packets.filter(|&count| count > 0), bytes, trim: both.map(|x| (x >> 12, x & 0xfff)) })
    }
}

pub(super) fn open(mut input: Input, start: u64, tags: &mut Tags) -> Result<Opened> {
    let (offset, format) = first_frame(&mut input, start)?;
    let mut frames = FrameRun { input, offset, format };
    let (mut first, mut packet) = (frames.place(), Vec::new());
    frames.next(&mut packet)?;
    let summary = Summary::read(&packet, format).inspect(|_| first = frames.place()).unwrap_or_default();
    // Encoders differ on whether the size counts the tags.
    if summary.bytes.is_some_and(|bytes| frames.input.length() < bytes.into()) {
        return Err(fault::truncated());
    }
    let coded =
        format.packet_frames() * summary.packets.map_or_else(|| frames.count(first), |count| Ok(count.into()))?;
    let stated = summary.trim.map(|(delay, padding)| (delay + DECODER_DELAY, coded.saturating_sub(delay + padding)));
    let stated = stated.or_else(|| itunes_trim(tags).filter(|(delay, length)| delay + length <= coded + DECODER_DELAY));
    let (delay, length) = stated.unwrap_or((0, coded));
    let info = AudioInfo { gapless: stated.is_some(), ..AudioInfo::new("MP3", format.rate, format.channels, length) };
    let codec = Mp3 { decoder: decoder(MpaDecoder::try_new, CODEC_ID_MP3, &[])?, format };
    let decoder = Lossy::new(frames, Box::new(codec), &info, (first, -(delay as i64)));
    Ok((info, Box::new(decoder)))
}

/// The delay and the length in iTunes' comment, whose fields are hexadecimal: 0, delay, padding, length.
fn itunes_trim(tags: &Tags) -> Option<(u64, u64)> {
    let mut fields = tags.get("ITUNSMPB")?.split_whitespace().map(|hex| u32::from_str_radix(hex, 16).ok());
    let (delay, length) = (fields.nth(1)??, fields.nth(1)??);
    (length > 0).then_some((u64::from(delay) + DECODER_DELAY, length.into()))
}

/// The first frame that another like it follows, since tags are often padded past their stated size.
fn first_frame(input: &mut Input, start: u64) -> Result<(u64, StreamFormat)> {
    match input.up_to(start, 3)?[..] {
        [0xff, layer, _] if layer & 0xe6 == 0xe4 => return Err(fault::refused("MPEG Layer II (MP2)")),
        [0xff, layer, _] if layer & 0xe6 == 0xe6 && layer < 0xfe => return Err(fault::refused("MPEG Layer I")),
        [0xff, 0xe2..=0xfb, 0..0x10] => return Err(fault::refused("free-format MP3")),
        _ => {}
    }
    for offset in start..(start + MOST_JUNK).min(input.length().saturating_sub(3)) {
        let Some((format, size)) = StreamFormat::of_frame(input.array(offset)?) else { continue };
        let next = input.up_to(offset + size, 4)?.try_into().ok();
        if next.map_or(offset == start, |header| StreamFormat::of_frame(header).is_some_and(|next| next.0 == format)) {
            return Ok((offset, format));
        }
    }
    Err(if start > input.length() { fault::truncated() } else { fault::unknown() })
}

/// A run of frames with nothing between them.
struct FrameRun {
    input: Input,
    offset: u64,
    format: StreamFormat,
}

impl FrameRun {
    /// Counts the frames of a file that does not state how many it has.
    fn count(&mut self, first: Bookmark) -> Result<u64> {
        let (mut count, mut packet) = (0, Vec::new());
        self.go(first)?;
        while self.next(&mut packet)? {
            count += 1;
        }
        Ok(count)
    }
}

impl Packets for FrameRun {
    fn place(&self) -> Bookmark {
        Bookmark { offset: self.offset, segment: 0 }
    }

    fn go(&mut self, place: Bookmark) -> Result<()> {
        self.offset = place.offset;
        Ok(())
    }

    fn next(&mut self, packet: &mut Vec<u8>) -> Result<bool> {
        let frame = if self.input.holds(self.offset, 4) {
            StreamFormat::of_frame(self.input.array(self.offset)?)
        } else {
            None
        };
        let Some((_, size)) = frame.filter(|frame| frame.0 == self.format) else {
            // Tags may follow the last frame, but more frames may not.
            return match first_frame(&mut self.input, self.offset) {
                Ok(_) => Err(fault::damaged(format_args!("its frames break off at byte {}", self.offset))),
                Err(_) => Ok(false),
            };
        };
        packet.resize(size as usize, 0);
        self.input.fill(self.offset, packet)?;
        self.offset += size;
        Ok(true)
    }
}

struct Mp3 {
    decoder: MpaDecoder,
    format: StreamFormat,
}

impl Codec for Mp3 {
    fn tile(&mut self, _: &[u8]) -> Result<Tile> {
        Ok(Tile { frames: self.format.packet_frames() as i64, lag: 0 })
    }

    fn reset(&mut self) -> Result<()> {
        self.decoder.reset();
        Ok(())
    }

    fn decode(&mut self, packet: &[u8], block: &mut Vec<f32>) -> Result<()> {
        decode(&mut self.decoder, packet, block)
    }

    /// At the lowest bit rate the reservoir reaches back 9 frames, or 85 in MPEG-2. The filters need two more.
    fn pre_roll(&self) -> i64 {
        self.format.packet_frames() as i64 * if self.format.is_mpeg_1() { 12 } else { 88 }
    }
}
