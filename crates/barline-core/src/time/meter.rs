//! How a bar divides into beats.

use super::tempo::{QUARTER, Ticks};

/// A time signature (TIME-2): `7/8` has seven beats, and `2+2+3/8` has three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Meter {
    /// Bit `n` is set if a beat starts on the bar's note `n`.
    beat_starts: u64,
    notes: u8,
    note: u8,
}

impl Meter {
    /// `beats/note`, if there are 1 to 64 beats and the note is a power of two up to 64.
    pub fn new(beats: u32, note: u32) -> Option<Meter> {
        Meter::grouped([1; 64].get(..beats as usize)?, note)
    }

    /// A meter in which each group of notes is one beat, if there are 1 to 64 notes in all.
    pub fn grouped(groups: &[u32], note: u32) -> Option<Meter> {
        let (mut beat_starts, mut notes) = (0u64, 0u32);
        for &group in groups {
            beat_starts |= 1u64.checked_shl(notes).filter(|_| group > 0)?;
            notes = notes.checked_add(group)?;
        }
        let valid = (1..=64).contains(&notes) && note.is_power_of_two() && note <= 64;
        valid.then_some(Meter { beat_starts, notes: notes as u8, note: note as u8 })
    }

    /// The beats in a bar.
    pub fn beats(self) -> u32 {
        self.beat_starts.count_ones()
    }

    /// The note value below the line.
    pub fn note(self) -> u32 {
        self.note.into()
    }

    /// The number of notes in each beat.
    pub fn groups(self) -> impl Iterator<Item = u32> {
        let length = move |beat| (self.beat_start(beat + 1) - self.beat_start(beat)) / self.note_ticks();
        (0..i64::from(self.beats())).map(move |beat| length(beat) as u32)
    }

    fn note_ticks(self) -> Ticks {
        4 * QUARTER / Ticks::from(self.note)
    }

    pub(crate) fn bar_ticks(self) -> Ticks {
        Ticks::from(self.notes) * self.note_ticks()
    }

    /// Where a beat starts. Beats count from 0, through as many bars as it takes.
    pub(crate) fn beat_start(self, beat: i64) -> Ticks {
        let beats = i64::from(self.beats());
        let later_starts = (0..beat.rem_euclid(beats)).fold(self.beat_starts, |starts, _| starts & (starts - 1));
        beat.div_euclid(beats) * self.bar_ticks() + Ticks::from(later_starts.trailing_zeros()) * self.note_ticks()
    }

    /// The beat that a tick falls in: the inverse of `beat_start`.
    pub(crate) fn beat_at(self, tick: Ticks) -> i64 {
        let note = tick.rem_euclid(self.bar_ticks()) / self.note_ticks();
        let started = (self.beat_starts << (63 - note)).count_ones();
        tick.div_euclid(self.bar_ticks()) * i64::from(self.beats()) + i64::from(started) - 1
    }
}

impl Default for Meter {
    fn default() -> Meter {
        Meter { beat_starts: 0b1111, notes: 4, note: 4 }
    }
}
