//! What a tool does to the mix: it looks at voices, and silences layers so that others can be heard alone.

use super::{Mixer, Ramp, Slot, Voice};
use crate::model::score::SegmentId;
use crate::time::Frame;

/// Layers that are silenced, by their segments and their places in them, in order.
pub(super) type Hushed = Vec<(SegmentId, u32)>;

/// The gain that listening leaves to a voice.
pub(super) fn gain(hushed: &Hushed, voice: &Voice) -> f32 {
    f32::from(voice.layer().is_none_or(|tag| hushed.binary_search(&(tag.segment, tag.layer)).is_err()))
}

impl Mixer {
    /// Takes a new list of silenced layers, and gives the old one back so that it is not freed here.
    pub fn swap_hushed(&mut self, layers: &mut Hushed, now: Frame, frames: i64) {
        for voice in self.voices_mut().iter_mut().filter(|voice| voice.layer().is_some_and(|tag| tag.layer < u32::MAX))
        {
            let (old, gain) = (voice.ramp(Slot::Hush), gain(layers, voice));
            if old.to != gain {
                voice.set(Slot::Hush, Ramp::towards(&old, gain, now, frames));
            }
        }
        std::mem::swap(&mut self.hushed, layers);
    }
}
