//! Copies of how the renderer stands, for other threads. Filling one in allocates nothing.

mod nearest;
mod outlook;
mod save;
mod survey;

pub use nearest::NearestStep;
pub use outlook::{LayerStatus, Outlook, Pending, Playhead};
pub use survey::Survey;

pub use crate::mix::Sounding;
pub use crate::plan::Pass;
