//! What a tool may see of the voices, and the layers that it keeps out of the mix.

use super::Sequencer;
use crate::mix::Slot;
use crate::model::score::SegmentId;
use crate::plan::{Departure, Way};
use crate::survey::Sounding;
use crate::time::Frame;

impl Sequencer {
    /// Lists the voices as they will sound if what is pending goes ahead, and gives the first frame not yet mixed.
    pub fn list_voices(&self, mut each: impl FnMut(Sounding)) -> Frame {
        let run = self.playing();
        let plan = self.pending.as_ref().and_then(|pending| pending.firm_plan()).filter(|plan| plan.way == Way::Change);
        for voice in self.mixer.voices() {
            let mut sounding = self.mixer.sounding(voice);
            if let Some(tag) = voice.layer().filter(|tag| tag.run == run.id) {
                let layer = run.layers.get(tag.layer as usize).filter(|_| Some(tag.segment) == run.pass.route.segment);
                if let Some(gate) = layer.and_then(|layer| layer.gate.coming(tag.pass)) {
                    sounding.ramps[Slot::Gate as usize] = gate;
                }
                let ending = plan.filter(|plan| {
                    !matches!(plan.departure, Departure::Cut(_)) || plan.leaving.route.segment == Some(tag.segment)
                });
                sounding.ramps.extend(ending.and_then(|plan| plan.departure.ramp()));
            }
            each(sounding);
        }
        self.now
    }

    pub fn swap_hushed(&mut self, layers: &mut Vec<(SegmentId, u32)>) {
        self.mixer.swap_hushed(layers, self.now, self.arrangement.smoothing());
    }
}
