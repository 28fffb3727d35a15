//! Exact time. Frames, musical positions, tempos and durations are different types, and none holds a float.

mod duration;
mod exact;
mod frame;
mod grid;
mod meter;
mod ratio;
mod speed_map;
mod tempo;
mod timeline;
mod transport;

pub use duration::{Duration, Position};
pub use exact::Exact;
pub use frame::Frame;
pub use grid::{CountFrom, Grid};
pub use meter::Meter;
pub use ratio::Ratio;
pub use speed_map::SpeedMap;
pub use tempo::{Tempo, Ticks};
pub use timeline::{BarBeat, TempoChange, Timeline};
pub use transport::{Stamp, Transport};
