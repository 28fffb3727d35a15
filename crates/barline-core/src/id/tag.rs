//! What a handle knows beside its index, so that it never comes to mean other music.
//!
//! An index is a place in one score's table. Another score may have anything there, and so may the same one once the
//! place has been used again. So a handle also has a *mark*, which is made from its name, and its *origin*: the score
//! that it was looked up in.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;

const INDEX_BITS: u32 = 21;
const MARK_BITS: u32 = 28;
const ORIGIN_BITS: u32 = 14;

const INDEX: u64 = (1 << INDEX_BITS) - 1;
const MARK: u64 = ((1 << MARK_BITS) - 1) << INDEX_BITS;

/// The mark and the origin of a handle. One that was made from a bare index has 0 for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tag {
    /// A hash of its name.
    pub mark: u32,
    /// The number of its score.
    pub origin: u16,
}

impl Tag {
    /// The highest origin.
    pub const LAST_ORIGIN: u16 = (1 << ORIGIN_BITS) - 1;

    /// The mark of a name.
    pub fn mark_of(name: &str) -> u32 {
        name.rsplit('/').fold(0, |inner, part| Tag::mark_within(part, inner))
    }

    /// The mark of `outer/name`, given that of `name`.
    pub fn mark_within(outer: &str, inner: u32) -> u32 {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        ((step(outer.bytes().fold(u64::from(inner) << 8 | 1 << 40, step), 0) >> (64 - MARK_BITS)) as u32).max(1)
    }
}

/// An index and a tag in one word. Two are equal if their indices are, unless they have different marks.
#[derive(Clone, Copy, Eq)]
pub(super) struct Tagged(NonZeroU64);

impl Tagged {
    /// An index that is too large becomes one that no table has.
    #[inline]
    pub fn new(index: usize, Tag { mark, origin }: Tag) -> Tagged {
        let tag = u64::from(mark) << INDEX_BITS & MARK | u64::from(origin) << (INDEX_BITS + MARK_BITS);
        Tagged(const { NonZeroU64::new(1 << 63).unwrap() } | tag | (index as u64).min(INDEX))
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0.get() & INDEX) as usize
    }

    #[inline]
    pub fn tag(self) -> Tag {
        let origin = (self.0.get() >> (INDEX_BITS + MARK_BITS)) as u16 & Tag::LAST_ORIGIN;
        Tag { mark: ((self.0.get() & MARK) >> INDEX_BITS) as u32, origin }
    }
}

impl PartialEq for Tagged {
    #[inline]
    fn eq(&self, other: &Tagged) -> bool {
        let (one, other) = (self.0.get(), other.0.get());
        (one ^ other) & INDEX == 0 && ((one ^ other) & MARK == 0 || one & MARK == 0 || other & MARK == 0)
    }
}

impl Ord for Tagged {
    fn cmp(&self, other: &Tagged) -> std::cmp::Ordering {
        self.index().cmp(&other.index())
    }
}

impl PartialOrd for Tagged {
    fn partial_cmp(&self, other: &Tagged) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Tagged {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.index() as u32);
    }
}

impl Default for Tagged {
    fn default() -> Tagged {
        Tagged::new(0, Tag::default())
    }
}

impl std::fmt::Debug for Tagged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.index().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_tells_two_names_in_one_place_apart() {
        let named = |name, origin| Tagged::new(7, Tag { mark: Tag::mark_of(name), origin });
        assert_eq!(named("calm", 1), named("calm", Tag::LAST_ORIGIN));
        assert_ne!(named("calm", 1), named("clam", 1));
        assert_ne!(named("a/b", 1), named("b/a", 1));
        assert_eq!(named("calm", 1), Tagged::new(7, Tag::default()));
        assert_eq!(named("cave/a/b", 9).tag(), Tag { mark: Tag::mark_within("cave", Tag::mark_of("a/b")), origin: 9 });
    }

    #[test]
    fn numbered_names_have_marks_of_their_own() {
        let marks: std::collections::HashSet<u32> = (0..2000).map(|n| Tag::mark_of(&format!("level{n}/a"))).collect();
        assert_eq!(marks.len(), 2000);
    }
}
