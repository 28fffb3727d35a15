//! How the gains of the buses and the master are set (MIX-2).

use arrayvec::ArrayVec;

use crate::model::score::{BusId, Id, MOST_BUSES, Score};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Setting {
    pub gain: f32,
    pub mute: bool,
    pub solo: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Desk {
    pub master: f32,
    pub buses: ArrayVec<Setting, MOST_BUSES>,
}

impl Desk {
    pub fn written(score: &Score) -> Desk {
        let buses = score.buses.values().map(|bus| Setting { gain: bus.gain, mute: bus.mute, solo: bus.solo });
        Desk { master: score.gain, buses: buses.take(MOST_BUSES).collect() }
    }

    /// Takes what the composer changed from one version of a score to the next. The game's other settings stay.
    pub fn follow(&mut self, before: &Desk, after: &Desk) {
        for (index, &setting) in after.buses.iter().enumerate() {
            match self.buses.get_mut(index) {
                Some(current) if before.buses.get(index) != Some(&setting) => *current = setting,
                Some(_) => {}
                None => self.buses.push(setting),
            }
        }
        if before.master != after.master {
            self.master = after.master;
        }
    }

    pub fn bus(&mut self, bus: BusId) -> &mut Setting {
        let last = self.buses.len() - 1;
        &mut self.buses[bus.index().min(last)]
    }

    /// Each bus's gain once mutes and solos are counted.
    pub fn gains(&self) -> impl Iterator<Item = f32> {
        let any_solo = self.buses.iter().any(|bus| bus.solo);
        self.buses.iter().map(move |bus| if bus.mute || any_solo && !bus.solo { 0.0 } else { bus.gain })
    }
}
