//! The sets of boundaries on which a change may land.

use super::Ratio;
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
