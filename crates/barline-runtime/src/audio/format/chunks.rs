//! The chunks that WAV and AIFF files are made of.

use crate::Result;
use crate::audio::input::Input;

/// The most of a chunk of metadata that is read.
const LARGEST_METADATA: u64 = 4 << 20;

/// Where a chunk's body is, by its header. The file may end sooner.
#[derive(Clone, Copy)]
pub(super) struct IffChunk {
    pub(super) id: [u8; 4],
    pub(super) start: u64,
    pub(super) size: u64,
}

impl IffChunk {
    /// The chunk at an offset, unless the file ends there or goes on with something else.
    pub(super) fn at(input: &mut Input, offset: u64, size: fn([u8; 4]) -> u32) -> Result<Option<IffChunk>> {
        if !input.holds(offset, 8) {
            return Ok(None);
        }
        let id: [u8; 4] = input.array(offset)?;
        let chunk = IffChunk { id, start: offset + 8, size: size(input.array(offset + 4)?).into() };
        Ok(id.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some(chunk))
    }

    /// The chunk after this one.
    pub(super) fn next(self, input: &mut Input, size: fn([u8; 4]) -> u32) -> Result<Option<IffChunk>> {
        let end = self.start.saturating_add(self.size);
        if self.size.is_multiple_of(2) {
            return IffChunk::at(input, end, size);
        }
        // An odd size should be followed by a byte of padding, which some editors leave out and some do not clear.
        match IffChunk::at(input, end, size)? {
            Some(unpadded) if input.holds(unpadded.start, unpadded.size) => Ok(Some(unpadded)),
            _ => IffChunk::at(input, end.saturating_add(1), size),
        }
    }

    /// Whether this chunk of audio has only a stand-in for its size, which a program that writes to a pipe, or that
    /// stops early, cannot fill in. `empty` is its size with no audio.
    pub(super) fn is_open_ended(self, input: &mut Input, empty: u64, size: fn([u8; 4]) -> u32) -> Result<bool> {
        if self.size <= empty {
            let after = IffChunk::at(input, self.start + empty, size)?;
            return Ok(!after.is_some_and(|chunk| input.holds(chunk.start, chunk.size)));
        }
        // Each program has its own number, near the largest that is signed or unsigned.
        let is_stand_in = matches!(self.size, 0x7eff_0000..=0x7f00_ffff | 0x7ffe_0000..=0x8000_ffff | 0xffff_0000..);
        Ok(is_stand_in && (self.size == u64::from(u32::MAX) || !input.holds(self.start, self.size)))
    }

    pub(super) fn body(self, input: &mut Input) -> Result<Vec<u8>> {
        input.up_to(self.start, self.size.min(LARGEST_METADATA))
    }
}
