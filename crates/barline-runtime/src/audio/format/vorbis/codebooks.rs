//! A look over a Vorbis file's codebooks (section 3.2.1 of the specification) before the decoder builds them.
//!
//! A few bytes there can ask the decoder for gigabytes of tables, or make it panic on a code of more than 32 bits.

use std::io;

use symphonia::core::io::{BitReaderRtl, ReadBitsRtl};

/// The numbers in all of a file's tables. Real encoders need a small part of this.
const MOST_VALUES: u64 = 4 << 20;

/// The dimensions of each codebook in a setup header, and the bits after them, if they are whole and of a sane size.
pub(super) fn read(setup: &[u8]) -> Option<(Vec<u32>, BitReaderRtl<'_>)> {
    let (&last, books) = setup.strip_prefix(b"\x05vorbis")?.split_first()?;
    let (mut bits, mut room) = (BitReaderRtl::new(books), MOST_VALUES);
    let dimensions = (0..=last).map(|_| skip_codebook(&mut bits, &mut room).ok()?).collect::<Option<_>>()?;
    Some((dimensions, bits))
}

/// Passes over one codebook, takes its values from the room, and gives its dimensions.
fn skip_codebook(bits: &mut BitReaderRtl<'_>, room: &mut u64) -> io::Result<Option<u32>> {
    bits.ignore_bits(24)?;
    let (dimensions, entries) = (bits.read_bits_leq32(16)?, bits.read_bits_leq32(24)?);
    let values = u64::from(dimensions) * u64::from(entries);
    if !(1..=*room).contains(&values) {
        return Ok(None);
    }
    *room -= values;
    let ordered = bits.read_bool()?;
    if ordered {
        let (mut length, mut left) = (bits.read_bits_leq32(5)? + 1, entries);
        while left > 0 {
            let count = bits.read_bits_leq32(left.ilog2() + 1)?;
            if count > left || length > 32 {
                return Ok(None);
            }
            (length, left) = (length + 1, left - count);
        }
    } else {
        let sparse = bits.read_bool()?;
        for _ in 0..entries {
            if !sparse || bits.read_bool()? {
                bits.ignore_bits(5)?;
            }
        }
    }
    let is_root = |root: &u32| root.checked_pow(dimensions).is_some_and(|power| power <= entries);
    let stored = match bits.read_bits_leq32(4)? {
        0 => return Ok(Some(dimensions)),
        1 => (1..).take_while(is_root).count() as u32,
        _ => values as u32,
    };
    bits.ignore_bits(64)?;
    let width = bits.read_bits_leq32(4)? + 1;
    bits.ignore_bits(1 + stored * width)?;
    Ok(Some(dimensions))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A header with one ordered codebook that has no lookup table, from its fields and their widths.
    fn setup(dimensions: u32, entries: u32, lengths: &[(u32, u32)]) -> Vec<u8> {
        let fields = [&[(0x56_4342, 24), (dimensions, 16), (entries, 24), (1, 1)], lengths, &[(0, 4)]].concat();
        let bits: Vec<_> =
            fields.iter().flat_map(|&(value, width)| (0..width).map(move |bit| value >> bit & 1)).collect();
        let bytes = bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, &bit| sum << 1 | bit as u8));
        b"\x05vorbis\0".iter().copied().chain(bytes).collect()
    }

    #[test]
    fn codes_past_32_bits_and_huge_tables_are_refused() {
        let are_sane = |setup: &[u8]| read(setup).is_some();
        assert!(are_sane(&setup(1, 2, &[(30, 5), (1, 2), (1, 1)])));
        assert!(!are_sane(&setup(1, 2, &[(31, 5), (1, 2), (1, 1)])));
        assert!(are_sane(&setup(2, 1 << 18, &[(17, 5), (1 << 18, 19)])));
        assert!(!are_sane(&setup(32, 1 << 18, &[(17, 5), (1 << 18, 19)])));
    }
}
