//! How large a score may be. Each limit is well above real use, and is stated in `docs/score.md`.

use crate::{Error, ErrorKind};

pub const SCORE_BYTES: usize = 16 << 20;
/// Segments, groups, stingers or clips; cues or changes in a segment; ramps in a score.
pub const MANY: usize = 10_000;
/// Parameters, states, selections, rules with a `when`, points of a gain curve or entries of an `over`.
pub const SEVERAL: usize = 1024;
pub const RULES: usize = 100_000;
/// In a score, with repeats counted out.
pub const REGIONS: usize = 100_000;
/// That sound at once in one layer.
pub const REGIONS_AT_ONCE: usize = 16;
/// Members of groups within groups, counted once for each way to them.
pub const NESTED_MEMBERS: usize = 1_000_000;
pub const LAYERS: usize = barline_core::model::score::MOST_LAYERS;
pub const BUSES: usize = barline_core::model::score::MOST_BUSES;
/// Effects in one list, or gains.
pub const IN_A_CHAIN: usize = 16;
/// Delays and reverbs, each of which has memory of its own.
pub const ECHOING: usize = 128;
/// Controls that differ from one another.
pub const CONTROLS: usize = 4096;
pub const CLOCKS: usize = barline_core::model::score::MOST_CLOCKS;
pub const CONDITION_TESTS: usize = 256;
pub const CONDITION_DEPTH: usize = 32;
pub const NAME_BYTES: usize = 200;
pub const COUNT: u32 = 1_000_000;
/// In a duration or a pass.
pub const SECONDS: u32 = 24 * 3600;
/// Beats, bars or whole notes in a duration.
pub const MUSICAL_UNITS: u32 = 100_000;
/// Shorter passes would have the planner start several in every block.
pub const SHORTEST_PASS_MILLIS: u32 = 10;
/// The rate at which frames are compared with other units, since a score has none of its own.
pub const CHECK_RATE: u32 = 48_000;

pub fn too_many(what: &str, most: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("over the limit of {most} {what}"))
}
