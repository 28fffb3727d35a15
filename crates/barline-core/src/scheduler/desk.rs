//! The gains of the buses and the master (MIX-2).

use arrayvec::ArrayVec;

use crate::dsp::MOST_BUSES;
use crate::mix::Ramp;
use crate::model::score::{BusId, Id, Score};
use crate::time::Frame;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Strip {
    pub gain: f32,
    pub mute: bool,
    pub solo: bool,
}

#[derive(Clone)]
pub(crate) struct Desk {
    pub master: Ramp,
    pub strips: ArrayVec<Strip, MOST_BUSES>,
    /// What the score says, so that a reload changes only what the composer changed.
    written: (f32, ArrayVec<Strip, MOST_BUSES>),
}

impl Default for Desk {
    fn default() -> Desk {
        Desk { master: Ramp::steady(1.0), strips: ArrayVec::new(), written: (1.0, ArrayVec::new()) }
    }
}

impl Desk {
    pub fn take_score(&mut self, score: &Score, now: Frame, frames: i64) {
        let written =
            score.buses.values().take(MOST_BUSES).map(|bus| Strip { gain: bus.gain, mute: bus.mute, solo: bus.solo });
        let (old_master, old) = std::mem::replace(&mut self.written, (score.gain, written.collect()));
        for (index, &strip) in self.written.1.iter().enumerate() {
            match self.strips.get_mut(index) {
                Some(current) if old.get(index) != Some(&strip) => *current = strip,
                Some(_) => {}
                None => self.strips.push(strip),
            }
        }
        if old_master != score.gain {
            self.master = self.master.towards(score.gain, now, frames);
        }
    }

    pub fn strip(&mut self, bus: BusId) -> &mut Strip {
        let last = self.strips.len() - 1;
        &mut self.strips[bus.index().min(last)]
    }

    /// Each bus's gain once mutes and solos are counted.
    pub fn bus_gains(&self) -> impl Iterator<Item = f32> {
        let any_solo = self.strips.iter().any(|strip| strip.solo);
        self.strips.iter().map(move |strip| if strip.mute || any_solo && !strip.solo { 0.0 } else { strip.gain })
    }
}
