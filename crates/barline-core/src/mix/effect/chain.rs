//! The effects of one strip, in order, and what becomes of them in a reload.

use std::mem::{Discriminant, discriminant};

use arrayvec::ArrayVec;

use super::compressor::Compressor;
use super::delay::Delay;
use super::filter::{self, Filter};
use super::reverb::Reverb;
use super::{Aim, Processor, Settings, Tools};
use crate::mix::Buffer;
use crate::mix::controls::Controls;
use crate::model::score::{Amount, Effect, EffectKind, StripId, Table};
use crate::time::Frame;

/// What an effect is known by from one score to the next: the second filter stays the second filter.
type Name = (Discriminant<EffectKind>, usize);

enum Unit {
    Filter(Filter),
    Delay(Box<Delay>),
    Reverb(Box<Reverb>),
    Compressor(Compressor),
}

struct Slot {
    name: Name,
    written: Effect,
    /// The place of the node that it listens to.
    key: Option<usize>,
    /// Whether a reload has removed it, and the frame by which it has faded out.
    is_leaving: bool,
    gone: Frame,
    /// What it was last aimed at, and the frame by which it gets there.
    aimed: Option<(Settings, f32, Frame)>,
    unit: Unit,
}

pub(in crate::mix) struct Chain(Vec<Slot>);

fn names(effects: &[Effect]) -> impl Iterator<Item = (Name, &Effect)> {
    effects.iter().enumerate().map(|(place, effect)| {
        let kind = discriminant(&effect.kind);
        ((kind, effects[..place].iter().filter(|earlier| discriminant(&earlier.kind) == kind).count()), effect)
    })
}

fn settings(effect: &Effect, measure: impl Fn(&Amount) -> f64) -> Settings {
    let mut settings = Settings::default();
    for ((number, amount), setting) in settings.iter_mut().zip(&effect.amounts).zip(effect.kind.settings()) {
        *number = measure(amount).clamp(*setting.range.start(), *setting.range.end());
    }
    settings
}

impl Chain {
    /// `most` gives the greatest that an amount can be. Those of `before` that are gone stay, to fade out.
    pub fn new(
        effects: &[Effect],
        before: &[Effect],
        places: &Table<StripId, usize>,
        rate: u32,
        most: &dyn Fn(&Amount) -> f64,
    ) -> Chain {
        let slot = |name, effect: &Effect, is_leaving| Slot {
            name,
            key: effect.key.map(|key| places[key]),
            is_leaving,
            gone: Frame::NEVER,
            aimed: None,
            unit: match effect.kind {
                EffectKind::Filter(response) => Unit::Filter(Filter::new(response, rate)),
                EffectKind::Delay => Unit::Delay(Box::new(Delay::new(settings(effect, most), rate))),
                EffectKind::Reverb => Unit::Reverb(Box::new(Reverb::new(settings(effect, most), rate))),
                EffectKind::Compressor => Unit::Compressor(Compressor::new(rate)),
            },
            written: effect.clone(),
        };
        let mut slots: Vec<Slot> = names(effects).map(|(name, effect)| slot(name, effect, false)).collect();
        for (place, (name, old)) in names(before).enumerate() {
            if slots.iter().all(|slot| slot.name != name) {
                slots.insert(
                    place.min(slots.len()),
                    slot(name, &Effect { mix: Amount::fixed(0.0), ..old.clone() }, true),
                );
            }
        }
        Chain(slots)
    }

    /// Takes the state of each effect that the strip had before.
    pub fn succeed(&mut self, old: &mut Chain) {
        for slot in &mut self.0 {
            let Some(old) = old.0.iter_mut().find(|old| old.name == slot.name && old.gone == Frame::NEVER) else {
                // The score that had it was replaced before it took over, so there is nothing to fade out.
                slot.gone = if slot.is_leaving { Frame::LONG_AGO } else { slot.gone };
                continue;
            };
            match (&mut slot.unit, &mut old.unit) {
                (Unit::Filter(new), Unit::Filter(old)) => new.succeed(old),
                (Unit::Delay(new), Unit::Delay(old)) => new.succeed(old),
                (Unit::Reverb(new), Unit::Reverb(old)) => new.succeed(old),
                (new, old) => std::mem::swap(new, old),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn aim(&mut self, controls: &Controls, aim: Aim) {
        for slot in self.0.iter_mut().filter(|slot| slot.gone > aim.now) {
            let settings = settings(&slot.written, |amount| controls.measure(amount, aim.until));
            let mix = controls.measure(&slot.written.mix, aim.until) as f32;
            if slot.aimed.is_some_and(|(old, old_mix, end)| (old, old_mix) == (settings, mix) && end <= aim.now) {
                continue;
            }
            slot.aimed = Some((settings, mix, aim.until));
            slot.gone = if slot.is_leaving { aim.until } else { Frame::NEVER };
            slot.unit.processor().aim(settings, mix, aim);
        }
    }

    /// Takes stock on a step of the grid, and gives whether anything still rings.
    pub fn settle(&mut self, now: Frame) -> bool {
        let slots = self.0.iter_mut().filter(|slot| slot.gone > now);
        slots.fold(false, |rings, slot| rings | slot.unit.processor().settle())
    }
}

impl Unit {
    fn processor(&mut self) -> &mut dyn Processor {
        match self {
            Unit::Filter(filter) => filter,
            Unit::Delay(delay) => &mut **delay,
            Unit::Reverb(reverb) => &mut **reverb,
            Unit::Compressor(compressor) => compressor,
        }
    }
}

/// Runs up to eight chains, each on its own signal, an effect at a time. `key` gives a node's signal, unless it is
/// silent.
pub(in crate::mix) fn run<'a>(
    chains: &mut [(&mut Chain, &mut [f32])],
    first: Frame,
    key: &dyn Fn(usize) -> Option<&'a [f32]>,
    tools: &mut Tools,
) {
    static SILENCE: Buffer = Buffer::SILENT;
    for place in 0..chains.iter().map(|(chain, _)| chain.0.len()).max().unwrap_or(0) {
        let mut filters = ArrayVec::<_, { filter::STRIPS }>::new();
        for (chain, signal) in chains.iter_mut() {
            let Some(slot) = chain.0.get_mut(place).filter(|slot| slot.gone > first) else { continue };
            let key = slot.key.map(|place| key(place).unwrap_or(&SILENCE.0));
            match &mut slot.unit {
                Unit::Filter(filter) => filters.push((filter, &mut **signal)),
                other => other.processor().process(signal, key, first, tools),
            }
        }
        filter::process(&mut filters, first, tools.kernel);
    }
}
