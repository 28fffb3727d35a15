//! The parts of an MP3. There is one, unless files were joined end to end, each with its own tags and padding.

use std::ops::Range;

use super::frames::{self, StreamFormat, Summary};
use crate::Result;
use crate::audio::fault;
use crate::audio::format::{Decoder, id3};
use crate::audio::input::Input;
use crate::audio::tags::Tags;

/// What was once a file of its own.
pub(super) struct Part {
    /// Its frames of audio.
    pub(super) bytes: Range<u64>,
    /// How many they are.
    pub(super) packets: u64,
    pub(super) summary: Summary,
    /// Whether the file ends inside its last frame.
    pub(super) is_short: bool,
}

/// The parts from the frame at `offset` up to `end`, where the closing tags start.
pub(super) fn read(input: &mut Input, format: StreamFormat, mut offset: u64, end: u64) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    loop {
        let part = Part::read(input, format, offset, end)?;
        let (broke_at, is_whole) = (part.bytes.end, part.summary.packets.is_some_and(|all| part.packets >= all.into()));
        let is_last = part.is_short;
        parts.push(part);
        let mut after_tags = broke_at;
        while let Some(after) = id3::skip_any(input, after_tags)? {
            after_tags = after;
        }
        let next = if is_last { None } else { frames::find(input, after_tags..end, end)? };
        let Some((next, next_format)) = next else { return Ok(parts) };
        if next_format != format {
            return Err(frames::changing());
        }
        // Anything else between two frames is a hole in one file.
        let is_join = is_whole || after_tags > broke_at || next == broke_at;
        if !is_join || next <= offset {
            return Err(frames::broken_off(broke_at));
        }
        offset = next;
    }
}

impl Part {
    fn read(input: &mut Input, format: StreamFormat, offset: u64, end: u64) -> Result<Part> {
        let size = StreamFormat::at(input, offset)?.map_or(0, |frame| frame.1);
        let summary = Summary::at(input, offset, format, size)?;
        let start = if summary.is_some() { offset + size } else { offset };
        let mut part = Part { bytes: start..start, packets: 0, summary: summary.unwrap_or_default(), is_short: false };
        let stated = part.summary.packets.map(u64::from);
        // The usual file need not be read through.
        if let Some(packets) = stated.filter(|_| part.summary.bytes.is_some_and(|all| offset + u64::from(all) == end)) {
            return Ok(Part { bytes: start..end, packets, ..part });
        }
        let mut at_stated = None;
        while let Some((_, size)) = StreamFormat::at(input, part.bytes.end)?.filter(|frame| frame.0 == format) {
            let at = part.bytes.end;
            if at >= end || Summary::at(input, at, format, size)?.is_some() {
                break;
            }
            if at + size > end {
                part.is_short = true;
                if part.packets == 0 || !format.is_enough(&input.up_to(at, end - at)?) {
                    break;
                }
            }
            (part.bytes.end, part.packets) = (end.min(at + size), part.packets + 1);
            if Some(part.packets) == stated {
                at_stated = Some(part.bytes.end);
            }
            // Encoders miscount by a frame or two. More than that is another file, with no summary of its own.
            if let Some((until, packets)) = at_stated.zip(stated).filter(|(_, packets)| part.packets > packets + 2) {
                return Ok(Part { bytes: start..until, packets, is_short: false, ..part });
            }
        }
        Ok(part)
    }

    /// Which of its decoded frames are music, if it says, or else iTunes' comment does.
    pub(super) fn music(&self, format: StreamFormat, tags: Option<&Tags>) -> Result<(Range<u64>, bool)> {
        /// The delay of every decoder's filter bank, which the stated delay leaves out.
        const DECODER_DELAY: u64 = 529;
        let there = format.packet_frames() * self.packets;
        let coded = self.summary.packets.map_or(there, |packets| format.packet_frames() * u64::from(packets));
        let stated = self.summary.trim.map(|(delay, padding)| (delay, coded.saturating_sub(delay + padding)));
        let stated = stated.or_else(|| itunes_trim(tags?).filter(|(delay, length)| delay + length <= coded));
        let music = stated.map_or(0..coded, |(delay, length)| delay + DECODER_DELAY..delay + DECODER_DELAY + length);
        if music.end.min(coded) <= there {
            return Ok((music, stated.is_some()));
        }
        // Some encoders count the summary's own frame.
        let counts_itself = !self.is_short && there + format.packet_frames() == coded && stated.is_none();
        if counts_itself { Ok((0..there, false)) } else { Err(fault::truncated()) }
    }
}

/// The delay and the length in iTunes' comment, whose fields are hexadecimal: 0, delay, padding, length.
fn itunes_trim(tags: &Tags) -> Option<(u64, u64)> {
    let mut fields = tags.get("ITUNSMPB")?.split_whitespace().map(|hex| u32::from_str_radix(hex, 16).ok());
    let (delay, length) = (fields.nth(1)??, fields.nth(1)??);
    (length > 0).then_some((delay.into(), length.into()))
}

/// Gives only the music of each part, from a decoder of all their frames.
pub(super) struct Spliced<D> {
    pub(super) decoder: D,
    pub(super) channels: usize,
    /// The decoder's frames that are kept, and where each stretch of them starts in the music. In order, never empty.
    pub(super) kept: Vec<(Range<i64>, i64)>,
}

impl<D: Decoder> Decoder for Spliced<D> {
    fn seek(&mut self, frame: i64) -> Result<()> {
        let (kept, start) = &self.kept[self.kept.partition_point(|kept| kept.1 <= frame).saturating_sub(1)];
        self.decoder.seek(kept.start + frame - start)
    }

    fn next(&mut self, block: &mut Vec<f32>) -> Result<i64> {
        let end = self.decoder.next(block)?;
        let start = end - (block.len() / self.channels) as i64;
        let begun = &self.kept[..self.kept.partition_point(|kept| kept.0.start < end)];
        let mut length = 0;
        for (kept, _) in &begun[begun.partition_point(|kept| kept.0.end <= start)..] {
            let [from, to] = [kept.start, kept.end].map(|at| (at.clamp(start, end) - start) as usize * self.channels);
            block.copy_within(from..to, length);
            length += to - from;
        }
        block.truncate(length);
        Ok(begun.last().map_or(0, |(kept, first)| first + kept.end.min(end) - kept.start))
    }
}
