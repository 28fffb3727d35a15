//! Rewrites a Vorbis setup header (section 4.2.4 of the specification) so that Symphonia 0.6.1 decodes its audio right.
//!
//! - It undoes coupling steps from the first to the last, which is the wrong way round. So they are reversed.
//! - Where channels have residues of their own, and the last word of classes is only partly used, the spare classes
//!   overwrite the next channel's. So the residue is lengthened to use them. libvorbis makes them class 0, which codes
//!   nothing.
//!
//! What these cannot put right is refused. A version that mends the first fault must not be given reversed steps, which
//! is why the version is pinned.

use std::io;

use symphonia::core::io::{BitReaderRtl, FiniteBitStream, ReadBitsRtl};

use super::codebooks;
use crate::Result;
use crate::audio::fault;

/// The type of residue that interleaves its channels.
const INTERLEAVED: u32 = 2;

/// A number in the header, and where its bits are.
#[derive(Clone, Copy)]
struct Field {
    at: usize,
    width: u32,
    value: u32,
}

impl Field {
    fn write(self, header: &mut [u8], value: u32) {
        for bit in 0..self.width as usize {
            let (byte, shift) = (&mut header[(self.at + bit) / 8], (self.at + bit) % 8);
            *byte = *byte & !(1 << shift) | ((value >> bit & 1) as u8) << shift;
        }
    }
}

struct Residue {
    kind: u32,
    begin: u32,
    end: Field,
    partition: u32,
    classbook: usize,
    class_0_is_empty: bool,
}

impl Residue {
    /// An end that leaves no word of classes partly used, in a spectrum of any of these lengths.
    fn whole_end(&self, word: u32, lengths: &[u32]) -> Option<u32> {
        let count = |end: u32, length: u32| end.min(length).saturating_sub(self.begin) / self.partition;
        let fits = |end: u32| {
            lengths.iter().all(|&length| count(end, length) == count(self.end.value, length).next_multiple_of(word))
        };
        if fits(self.end.value) {
            return Some(self.end.value);
        }
        let partitions = count(self.end.value, *lengths.iter().max()?).next_multiple_of(word);
        let end = partitions.checked_mul(self.partition)?.checked_add(self.begin)?;
        (self.class_0_is_empty && end < 1 << self.end.width && fits(end)).then_some(end)
    }
}

struct Mapping {
    /// The magnitude and the angle channel of each step.
    steps: Vec<[Field; 2]>,
    /// The submap of each channel.
    submaps: Vec<usize>,
    /// The residue of each submap.
    residues: Vec<usize>,
}

struct Setup {
    residues: Vec<Residue>,
    mappings: Vec<Mapping>,
    /// Whether each mode's block is long, and its mapping.
    modes: Vec<(bool, usize)>,
}

/// Mends a header in place. `blocks` are the short and the long block's sizes.
pub(super) fn mend(header: &mut [u8], channels: u8, blocks: [u32; 2]) -> Result<()> {
    let invalid = || fault::damaged("its Vorbis setup is invalid");
    let unusual = || fault::refused("Vorbis with an unusual layout of residues");
    let (words, bits) = codebooks::read(header).ok_or_else(|| fault::damaged("its Vorbis codebooks are invalid"))?;
    let setup = Reader { bits, length: 8 * header.len() }.setup(channels).map_err(|_| invalid())?;
    // For each residue: the lengths of the spectra that it codes, and whether it codes several channels apart.
    let mut uses = vec![(Vec::new(), false); setup.residues.len()];
    for &(long, mapping) in &setup.modes {
        let mapping = setup.mappings.get(mapping).ok_or_else(invalid)?;
        for (submap, &index) in mapping.residues.iter().enumerate() {
            let interleaved = setup.residues.get(index).ok_or_else(invalid)?.kind == INTERLEAVED;
            let has = |channel: usize| mapping.submaps.get(channel) == Some(&submap);
            let count = (0..channels.into()).filter(|&channel| has(channel)).count();
            // The steps also say which silent channels have residues, and there the stated order is the right one.
            // It makes no difference among channels that are all in one interleaved residue.
            let inside = |step: &[Field; 2]| step.iter().filter(|channel| has(channel.value as usize)).count();
            let is_touched = mapping.steps.iter().any(|step| inside(step) == 1 || (inside(step) == 2 && !interleaved));
            // The decoder also misplaces an interleaved pair that does not start at the first channel.
            if (is_touched && mapping.is_chained()) || (interleaved && count == 2 && !has(0)) {
                return Err(unusual());
            }
            uses[index].0.push(blocks[usize::from(long)] / 2);
            uses[index].1 |= count > 1 && !interleaved;
        }
    }
    for (residue, (lengths, _)) in setup.residues.iter().zip(&uses).filter(|(_, used)| used.1) {
        let word = *words.get(residue.classbook).ok_or_else(invalid)?;
        residue.end.write(header, residue.whole_end(word, lengths).ok_or_else(unusual)?);
    }
    for steps in setup.mappings.iter().map(|mapping| &mapping.steps) {
        for (field, other) in steps.iter().flatten().zip(steps.iter().rev().flatten()) {
            field.write(header, other.value);
        }
    }
    Ok(())
}

impl Mapping {
    /// Whether a channel is in more than one step.
    fn is_chained(&self) -> bool {
        let channels = self.steps.iter().flatten().fold(0u32, |set, channel| set | 1 << channel.value);
        (channels.count_ones() as usize) < 2 * self.steps.len()
    }
}

/// Reads what follows the codebooks. The decoder judges the values.
struct Reader<'a> {
    bits: BitReaderRtl<'a>,
    length: usize,
}

impl Reader<'_> {
    fn take(&mut self, width: u32) -> io::Result<u32> {
        self.bits.read_bits_leq32(width)
    }

    fn field(&mut self, width: u32) -> io::Result<Field> {
        Ok(Field { at: self.length - self.bits.bits_left() as usize, width, value: self.take(width)? })
    }

    /// Items whose count, less one, comes first.
    fn list<T>(&mut self, width: u32, mut item: impl FnMut(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..=self.take(width)?).map(|_| item(self)).collect()
    }

    fn setup(mut self, channels: u8) -> io::Result<Setup> {
        self.list(6, |reader| reader.take(16))?;
        self.list(6, Self::skip_floor)?;
        let residues = self.list(6, Self::residue)?;
        let mappings = self.list(6, |reader| reader.mapping(channels))?;
        let modes = self.list(6, |reader| {
            let long = reader.take(1)? == 1;
            reader.take(32)?;
            Ok((long, reader.take(8)? as usize))
        })?;
        Ok(Setup { residues, mappings, modes })
    }

    fn skip_floor(&mut self) -> io::Result<()> {
        if self.take(16)? == 0 {
            self.bits.ignore_bits(54)?;
            return self.list(4, |reader| reader.take(8)).map(drop);
        }
        let classes = (0..self.take(5)?).map(|_| self.take(4)).collect::<io::Result<Vec<_>>>()?;
        let mut points = 0;
        for class in 0..classes.iter().max().map_or(0, |last| last + 1) {
            points += (self.take(3)? + 1) * classes.iter().filter(|&&other| other == class).count() as u32;
            let subclasses = self.take(2)?;
            self.bits.ignore_bits(8 * (subclasses.min(1) + (1 << subclasses)))?;
        }
        self.take(2)?;
        let width = self.take(4)?;
        self.bits.ignore_bits(points * width)
    }

    fn residue(&mut self) -> io::Result<Residue> {
        let (kind, begin, end, partition) = (self.take(16)?, self.take(24)?, self.field(24)?, self.take(24)? + 1);
        let (last_class, classbook) = (self.take(6)?, self.take(8)? as usize);
        let (mut books, mut class_0_is_empty) = (0, false);
        for class in 0..=last_class {
            books += self.take(3)?.count_ones();
            books += if self.take(1)? == 1 { self.take(5)?.count_ones() } else { 0 };
            class_0_is_empty |= class == 0 && books == 0;
        }
        self.bits.ignore_bits(8 * books)?;
        Ok(Residue { kind, begin, end, partition, classbook, class_0_is_empty })
    }

    fn mapping(&mut self, channels: u8) -> io::Result<Mapping> {
        self.take(16)?;
        let count = if self.take(1)? == 1 { self.take(4)? + 1 } else { 1 };
        let width = 8 - channels.saturating_sub(1).leading_zeros();
        let step = |reader: &mut Self| Ok([reader.field(width)?, reader.field(width)?]);
        let steps = if self.take(1)? == 1 { self.list(8, step)? } else { Vec::new() };
        self.take(2)?;
        let submaps = (0..channels).map(|_| Ok(if count > 1 { self.take(4)? as usize } else { 0 }));
        let submaps = submaps.collect::<io::Result<_>>()?;
        let residues = (0..count).map(|_| Ok(self.take(24)? as usize >> 16)).collect::<io::Result<_>>()?;
        Ok(Mapping { steps, submaps, residues })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_residue_grows_only_into_room_that_codes_nothing() {
        let end = |value, class_0_is_empty, word| {
            let end = Field { at: 0, width: 24, value };
            Residue { kind: 1, begin: 0, end, partition: 16, classbook: 0, class_0_is_empty }.whole_end(word, &[128])
        };
        assert_eq!([end(96, false, 2), end(112, true, 2)], [Some(96), Some(128)]);
        assert_eq!([end(112, false, 2), end(112, true, 3)], [None, None]);
    }
}
