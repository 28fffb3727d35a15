//! The sets of boundaries on which a change may land.

use super::Ratio;
use super::tempo::QUARTER;
use crate::id::CueId;

/// Where a change may land. The end of a pass is on every grid (ASK-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grid {
    /// `"now"`: any frame.
    Now,
    /// `"beat"` or `"2 beats"`.
    Beats(u32),
    /// `"bar"` or `"2 bars"`.
    Bars(u32),
    /// A fraction of a whole note: `"1/8"`; dotted, it is 3/16; as a triplet, 1/12.
    Note(Ratio),
    /// `"cue"`: any cue.
    AnyCue,
    /// `"cue lift"`: the cues of one name.
    Cue(CueId),
    /// `"end"`: the end of the pass only.
    End,
    /// `"1/8 swing 66%"`: notes of which every second one is moved (TIME-6). [`Grid::swing`] makes one.
    Swung(Ratio, Swing),
}

/// How far through its pair of steps the second one comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swing(u32);

impl Swing {
    /// The swing nearest to a share, from 1% to 99%.
    #[doc(hidden)]
    pub fn new(share: Ratio) -> Swing {
        Swing(share.of(QUARTER).clamp(QUARTER / 100, QUARTER - QUARTER / 100) as u32)
    }

    /// The share of the pair that comes before the second step. A half is straight.
    pub fn share(self) -> Ratio {
        Ratio::new(self.0.into(), QUARTER as u64)
    }
}

impl Grid {
    /// Every beat.
    pub const BEAT: Grid = Grid::Beats(1);
    /// Every bar.
    pub const BAR: Grid = Grid::Bars(1);

    /// Every `1/division` note.
    pub fn note(division: u32) -> Grid {
        Grid::Note(Ratio::new(1, division.into()))
    }

    /// Every dotted `1/division` note.
    pub fn dotted(division: u32) -> Grid {
        Grid::Note(Ratio::new(3, 2 * u64::from(division)))
    }

    /// Every `1/division` note of a triplet.
    pub fn triplet(division: u32) -> Grid {
        Grid::Note(Ratio::new(2, 3 * u64::from(division)))
    }

    /// A grid of notes with every second step this share of the way through its pair, from 0.01 to 0.99. Other grids
    /// stay as they are.
    pub fn swing(self, share: f64) -> Grid {
        match self {
            Grid::Note(note) | Grid::Swung(note, _) => Grid::Swung(note, Swing::new(Ratio::from_f64(share))),
            other => other,
        }
    }

    /// Every `multiplier`th boundary of a grid of beats, bars or notes. Other grids stay as they are.
    pub fn times(self, multiplier: u32) -> Grid {
        match self {
            Grid::Beats(beats) => Grid::Beats(beats.saturating_mul(multiplier)),
            Grid::Bars(bars) => Grid::Bars(bars.saturating_mul(multiplier)),
            Grid::Note(note) => Grid::Note(note.times(Ratio::whole(multiplier))),
            other => other,
        }
    }
}

/// The point from which a grid's steps are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CountFrom {
    /// Bar 1 of the pass, or the start of a named clock.
    #[default]
    Start,
    /// The start of the bar in which the request is stamped.
    Bar,
    /// The request's stamp.
    Now,
}
