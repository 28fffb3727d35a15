//! FLAC.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::units::Timestamp;
use symphonia::default::codecs::FlacDecoder;
use symphonia::default::formats::FlacReader;

use super::id3::number;
use super::symphonia::{decode, decoder, error};
use super::wav::Markers;
use super::{Decoder, Opened};
use crate::Result;
use crate::audio::input::Input;
use crate::audio::tags::Tags;
use crate::audio::{AudioInfo, fault};

const STREAM_INFO_BYTES: usize = 34;
const ID3V1_BYTES: u64 = 128;
const LAST_BLOCK: u8 = 0x80;

struct Flac {
    reader: FlacReader<'static>,
    decoder: FlacDecoder,
    channels: usize,
    frames: i64,
}

pub(super) fn open(mut input: Input, start: u64, tags: &mut Tags) -> Result<Opened> {
    const APPLICATION: u8 = 2;
    const COMMENTS: u8 = 4;
    let stream_info: [u8; STREAM_INFO_BYTES] = input.array(start + 8)?;
    let (mut offset, mut markers) = (start + 4, Markers::default());
    loop {
        let [kind, size @ ..] = input.array::<4>(offset)?;
        let size = number(&size, 8);
        match kind & !LAST_BLOCK {
            COMMENTS => tags.add_comments(&input.up_to(offset + 4, size)?),
            // `flac --keep-foreign-metadata` keeps each of a WAV's chunks after the id `riff`.
            APPLICATION if size >= 12 && &input.array(offset + 4)? == b"riff" => {
                markers.add(&input.array::<4>(offset + 8)?, &input.up_to(offset + 16, size - 12)?);
            }
            _ => {}
        }
        offset += 4 + size;
        if kind & LAST_BLOCK != 0 {
            break;
        }
    }
    let packed = number(&stream_info[10..18], 8);
    let mut info = AudioInfo::new("FLAC", (packed >> 44) as u32, (packed >> 41 & 7) as u32 + 1, packed & 0xf_ffff_ffff);
    info.bits = Some((packed >> 36 & 31) as u32 + 1);
    let mask = tags.get("WAVEFORMATEXTENSIBLECHANNELMASK").and_then(|mask| mask.get(2..));
    info.speakers = mask.and_then(|hex| u32::from_str_radix(hex, 16).ok()).unwrap_or(0);
    markers.apply(&mut info);

    let audio_bytes = input.length().saturating_sub(offset);
    let header = [b"fLaC", &[LAST_BLOCK, 0, 0, STREAM_INFO_BYTES as u8], &stream_info[..]].concat();
    let source =
        MediaSourceStream::new(Box::new(Bare { header, input, audio: offset, position: 0 }), Default::default());
    let mut reader = FlacReader::try_new(source, Default::default()).map_err(error)?;
    if info.frames == 0 {
        // Written to a pipe, so that the length could not be filled in.
        let mut unread = audio_bytes;
        while let Some(packet) = reader.next_packet().map_err(error)? {
            info.frames += packet.dur.get();
            unread = unread.saturating_sub(packet.data.len() as u64);
        }
        // The reader passes over a last frame that is not whole.
        if unread != 0 && unread != ID3V1_BYTES {
            return Err(fault::truncated());
        }
    }
    let decoder = decoder(FlacDecoder::try_new, CODEC_ID_FLAC, &stream_info)?;
    let flac = Flac { reader, decoder, channels: info.channels as usize, frames: info.frames as i64 };
    Ok((info, Box::new(flac)))
}

impl Decoder for Flac {
    fn seek(&mut self, frame: i64) -> Result<()> {
        let to = SeekTo::Timestamp { ts: Timestamp::new(frame), track_id: 0 };
        self.reader.seek(SeekMode::Accurate, to).map(drop).map_err(error)
    }

    fn next(&mut self, block: &mut Vec<f32>) -> Result<i64> {
        let packet = self.reader.next_packet().map_err(error)?.ok_or_else(fault::truncated)?;
        decode(&mut self.decoder, &packet.data, block)?;
        Ok(packet.pts.get() + (block.len() / self.channels) as i64)
    }

    fn check_end(&mut self) -> Result<()> {
        self.seek(self.frames - 1)?;
        while self.next(&mut Vec::new())? < self.frames {}
        Ok(())
    }
}

/// The file with no metadata but its stream info, so that the reader loads no pictures and believes no sizes in them.
struct Bare {
    header: Vec<u8>,
    input: Input,
    /// Where the audio starts in the file.
    audio: u64,
    position: u64,
}

impl Bare {
    fn length(&self) -> u64 {
        self.header.len() as u64 + self.input.length().saturating_sub(self.audio)
    }
}

impl Read for Bare {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            None => (&self.header[self.position as usize..]).read(bytes)?,
            Some(_) if self.position >= self.length() => 0,
            Some(offset) => {
                let count = (self.length() - self.position).min(bytes.len() as u64) as usize;
                let read = self.input.fill(self.audio + offset, &mut bytes[..count]);
                read.map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause.message()))?;
                count
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Bare {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => self.length().saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

impl MediaSource for Bare {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length())
    }
}
