//! WAV, with its extensible, broadcast and 64-bit forms, and the markers that editors put in it.

use std::collections::HashMap;
use std::ops::Range;

use barline_core::time::{Meter, Tempo};

use super::chunks::IffChunk;
use super::pcm::{self, Number, PcmLayout};
use super::{Opened, id3};
use crate::Result;
use crate::audio::input::{Fields, Input, text};
use crate::audio::tags::Tags;
use crate::audio::{AudioInfo, Cue, fault};

/// The size of `data` in RF64, and in a file that was written to a pipe.
const UNSTATED: u64 = u32::MAX as u64;

pub(super) fn open(mut input: Input, start: u64, tags: &mut Tags) -> Result<Opened> {
    let (mut format, mut data, mut long_size) = (None, None, None);
    let mut markers = Markers::default();
    let mut next = IffChunk::at(&mut input, start + 12, u32::from_le_bytes)?;
    while let Some(mut chunk) = next {
        match &chunk.id {
            b"fmt " if format.is_none() => format = Some(read_format(&chunk.body(&mut input)?)?),
            b"ds64" => long_size = Fields(&chunk.body(&mut input)?).skip(8).and_then(Fields::le64),
            b"data" if data.is_none() => {
                if chunk.size == UNSTATED {
                    chunk.size = long_size.filter(|&size| size > 0).unwrap_or(input.length() - chunk.start);
                }
                data = Some(chunk);
            }
            b"id3 " | b"ID3 " => id3::read(&mut input, chunk.start, tags).map(drop)?,
            b"smpl" | b"cue " | b"LIST" | b"acid" => markers.add(&chunk.id, &chunk.body(&mut input)?),
            _ => {}
        }
        next = chunk.next(&mut input, u32::from_le_bytes)?;
    }
    let data = data.ok_or_else(fault::truncated)?;
    let (layout, speakers) = format.ok_or_else(|| fault::damaged("it has no `fmt` chunk"))?;
    // Float WAV is always read, since `Audio` is made of it.
    if !cfg!(feature = "wav") && layout.number != Number::Float {
        return Err(fault::left_out("WAV", "wav"));
    }
    let (mut info, decoder) = pcm::open("WAV", input, layout, data.start, data.size)?;
    info.speakers = speakers;
    markers.apply(&mut info);
    Ok((info, decoder))
}

fn read_format(body: &[u8]) -> Result<(PcmLayout, u32)> {
    const EXTENSIBLE: u16 = 0xfffe;
    let read = |fields: &mut Fields<'_>| {
        let (mut tag, channels, rate) = (fields.le16()?, fields.le16()?, fields.le32()?);
        let (frame_bytes, bits, mut speakers) = (fields.skip(4)?.le16()?, fields.le16()?, 0);
        if tag == EXTENSIBLE {
            (speakers, tag) = (fields.skip(4)?.le32()?, fields.le16()?);
        }
        let sample_bytes = frame_bytes.checked_div(channels).unwrap_or(0).max(bits.div_ceil(8)).into();
        Some((tag, PcmLayout { number: Number::Signed, sample_bytes, big_endian: false, channels, rate }, speakers))
    };
    let (tag, layout, speakers) = read(&mut Fields(body)).ok_or_else(fault::truncated)?;
    let number = match tag {
        1 if layout.sample_bytes == 1 => Number::Unsigned,
        1 => Number::Signed,
        3 => Number::Float,
        _ => return Err(fault::refused(format_args!("WAV compressed with {} ({tag:#06x})", codec_name(tag)))),
    };
    Ok((PcmLayout { number, ..layout }, speakers))
}

fn codec_name(tag: u16) -> &'static str {
    match tag {
        0x02 => "Microsoft ADPCM",
        0x06 => "A-law",
        0x07 => "mu-law",
        0x11 => "IMA ADPCM",
        0x31 => "GSM 6.10",
        0x50 | 0x55 => "MPEG audio",
        0xff | 0x1610 => "AAC",
        0x160..=0x163 => "Windows Media Audio",
        0x165 | 0x166 => "XMA",
        0x2000 => "Dolby AC-3",
        0x674f..=0x6751 | 0x676f..=0x6771 => "Vorbis",
        _ => "an unknown codec",
    }
}

/// What WAV's chunks say of loops, cues and tempo. FLAC can carry the same chunks.
#[derive(Default)]
pub(super) struct Markers {
    loop_points: Option<Range<u64>>,
    /// Each cue's id and frame.
    cues: Vec<(u32, u32)>,
    labels: HashMap<u32, String>,
    tempo: Option<(Tempo, Option<Meter>)>,
}

impl Markers {
    /// Takes what is whole in a chunk. Broken metadata is no reason to refuse the audio.
    pub(super) fn add(&mut self, id: &[u8], body: &[u8]) {
        let fields = &mut Fields(body);
        match id {
            b"smpl" => self.loop_points = first_loop(fields),
            b"acid" => self.tempo = acid_tempo(fields),
            b"cue " => {
                let count = fields.le32().unwrap_or(0);
                self.cues = (0..count).map_while(|_| Some((fields.le32()?, fields.skip(16)?.le32()?))).collect();
            }
            b"LIST" if fields.array() == Some(*b"adtl") => while self.add_label(fields).is_some() {},
            _ => {}
        }
    }

    fn add_label(&mut self, fields: &mut Fields<'_>) -> Option<()> {
        let (id, size) = (fields.array()?, fields.le32()? as usize);
        let mut body = Fields(fields.take(size)?);
        if &id == b"labl" {
            self.labels.insert(body.le32()?, text(body.0));
        }
        fields.0 = fields.0.strip_prefix(&[0][..size % 2]).unwrap_or(fields.0);
        Some(())
    }

    pub(super) fn apply(mut self, info: &mut AudioInfo) {
        info.loop_points = self.loop_points;
        info.tempo = self.tempo.map(|(tempo, _)| tempo);
        info.meter = self.tempo.and_then(|(_, meter)| meter);
        let cue =
            |(id, frame): (u32, u32)| Cue { frame: frame.into(), label: self.labels.remove(&id).unwrap_or_default() };
        info.cues = self.cues.into_iter().map(cue).collect();
    }
}

/// A sampler's loop ends on its last frame. Its type is ignored, since FL Studio writes one of its own.
fn first_loop(fields: &mut Fields<'_>) -> Option<Range<u64>> {
    fields.skip(28)?.le32().filter(|&loops| loops > 0)?;
    let (start, last) = (fields.skip(12)?.le32()?, fields.le32()?);
    Some(start.into()..u64::from(last) + 1)
}

fn acid_tempo(fields: &mut Fields<'_>) -> Option<(Tempo, Option<Meter>)> {
    const ONE_SHOT: u32 = 1;
    fields.le32().filter(|flags| flags & ONE_SHOT == 0)?;
    let (note, beats) = (fields.skip(12)?.le16()?, fields.le16()?);
    // A 32-bit float holds about three decimals of a tempo.
    let tempo = (f64::from(f32::from_bits(fields.le32()?)) * 1000.0).round() / 1000.0;
    Some((Tempo::new(tempo)?, Meter::new(beats.into(), note.into())))
}
