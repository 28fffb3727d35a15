//! The fullest mixes that a segment can have, so that layers whose conditions exclude each other are not added up.

use std::collections::HashMap;

use barline_core::model::score::{Amount, EffectKind, Inlet, Layer, ParameterId, Score, Strip, StripId, Table};

use super::conditions::TrialValues;

/// The most mixes that are kept.
const MOST_MIXES: usize = 4;

pub(super) type Values = Table<ParameterId, f32>;

/// A gain for each layer, and the highest and the lowest values of the parameters that give those.
pub(super) struct Mix {
    pub gains: Vec<f32>,
    pub values: [Values; 2],
}

/// The gain of some voices at the master, by every way, with each control at its greatest and without `follow`.
pub(super) fn gain(score: &Score, inlet: Inlet) -> f32 {
    inlet.gain * Ways { score, values: None, known: HashMap::new() }.gain(inlet.strip)
}

/// Works out gains through the mix. Echoes on a send come later than their sound, so they are left out.
struct Ways<'a> {
    score: &'a Score,
    values: Option<&'a Values>,
    known: HashMap<StripId, f32>,
}

impl Ways<'_> {
    fn measure(&self, amount: &Amount) -> f32 {
        amount.with(|id| {
            let control = &self.score.controls[id];
            self.values.map_or(control.most(), |values| control.at(values[control.parameter].into()))
        }) as f32
    }

    /// The share of a sound that a strip, and those after it, let through at once.
    fn dry(&self, id: StripId) -> f32 {
        let effects = self.score.way_from(id).flat_map(|strip| &strip.effects);
        let echoes = effects.filter(|effect| matches!(effect.kind, EffectKind::Delay | EffectKind::Reverb));
        echoes.map(|effect| 1.0 - self.measure(&effect.mix)).product()
    }

    fn gain(&mut self, id: StripId) -> f32 {
        if let Some(&gain) = self.known.get(&id) {
            return gain;
        }
        let strip = &self.score.strips[id];
        let ways = strip.routes.iter().enumerate().map(|(index, route)| {
            self.measure(&route.gain) * self.gain(route.to) * if index == 0 { 1.0 } else { self.dry(route.to) }
        });
        let gain = ways.reduce(|a, b| a + b).unwrap_or(1.0) * self.measure(&strip.gain);
        self.known.insert(id, gain);
        gain
    }
}

/// The fullest first. None is quieter than another in every layer, and there is at least one.
pub(super) fn fullest(score: &Score, layers: &[Layer]) -> Vec<Mix> {
    let mut settings = TrialValues::default();
    for layer in layers {
        if let Some(condition) = &layer.when {
            settings.add_thresholds(score, condition);
        }
        if let Some(curve) = &layer.follow {
            settings.add_values(curve.parameter, curve.points.iter().map(|point| point.0));
        }
    }
    for amount in score.reached_from(layers.iter().map(|layer| layer.inlet.strip)).flat_map(Strip::amounts) {
        for control in amount.controls.iter().map(|&id| &score.controls[id]) {
            settings.add_values(control.parameter, control.points.iter().map(|point| point.0 as f32));
        }
    }
    let mut mixes: Vec<Mix> = Vec::new();
    settings.try_each(score, |values| {
        let mut ways = Ways { score, values: Some(values), known: HashMap::new() };
        let level = |layer: &Layer| {
            let (sounds, follows) = layer.on_entry(values);
            layer.inlet.gain * ways.gain(layer.inlet.strip) * follows * f32::from(sounds)
        };
        let gains: Vec<f32> = layers.iter().map(level).collect();
        let covers = |fuller: &[f32], thinner: &[f32]| fuller.iter().zip(thinner).all(|(one, other)| one >= other);
        match mixes.iter_mut().find(|kept| covers(&kept.gains, &gains)) {
            Some(same) if same.gains == gains => same.values[1] = values.clone(),
            Some(_) => {}
            None => {
                mixes.retain(|kept| !covers(&gains, &kept.gains));
                mixes.push(Mix { gains, values: [values.clone(), values.clone()] });
            }
        }
    });
    mixes.sort_by(|one, other| other.gains.iter().sum::<f32>().total_cmp(&one.gains.iter().sum()));
    mixes.truncate(MOST_MIXES);
    mixes
}
