//! The fullest mixes that a segment can have, so that layers whose conditions exclude each other are not added up.

use std::collections::BTreeMap;

use barline_core::score::{Condition, Layer, ParameterId, ParameterKind, Score, SegmentId, Table};

/// The most settings of the parameters that are tried.
const MOST_SETTINGS: usize = 512;
/// The most mixes that are kept.
const MOST_MIXES: usize = 4;

/// A layer's gain when it sounds, with its bus's and the master's, but without `follow`.
pub(super) fn gain(score: &Score, layer: &Layer) -> f32 {
    layer.gain * score.buses[layer.bus].gain * score.gain
}

/// Gains for the layers, the fullest first. None is quieter than another in every layer, and there is at least one.
pub(super) fn fullest(score: &Score, segment: SegmentId) -> Vec<Vec<f32>> {
    let layers = &score.segments[segment].layers;
    let mut tried: BTreeMap<ParameterId, Vec<f32>> = BTreeMap::new();
    for layer in layers {
        if let Some(condition) = &layer.when {
            add_thresholds(score, condition, &mut tried);
        }
        if let Some(curve) = &layer.follow {
            tried.entry(curve.parameter).or_default().extend(curve.points.iter().map(|point| point.0));
        }
    }
    for values in tried.values_mut() {
        values.sort_by(|one, other| other.total_cmp(one));
        values.dedup();
    }
    tried.retain(|_, values| !values.is_empty());

    let mut values: Table<ParameterId, f32> = score.parameters.values().map(|parameter| parameter.initial).collect();
    let settings = tried.values().fold(1usize, |count, values| count.saturating_mul(values.len()));
    let mut mixes: Vec<Vec<f32>> = Vec::new();
    for mut setting in 0..settings.min(MOST_SETTINGS) {
        for (&parameter, choices) in &tried {
            values[parameter] = choices[setting % choices.len()];
            setting /= choices.len();
        }
        let level = |layer: &Layer| {
            let sounds = layer.when.as_ref().is_none_or(|condition| condition.holds(&values, 0.0));
            let follows = layer.follow.as_ref().map_or(1.0, |curve| curve.gain_at(values[curve.parameter]));
            gain(score, layer) * follows * f32::from(sounds)
        };
        let mix: Vec<f32> = layers.iter().map(level).collect();
        let covers = |fuller: &[f32], thinner: &[f32]| fuller.iter().zip(thinner).all(|(one, other)| one >= other);
        if !mixes.iter().any(|kept| covers(kept, &mix)) {
            mixes.retain(|kept| !covers(&mix, kept));
            mixes.push(mix);
        }
    }
    mixes.sort_by(|one, other| other.iter().sum::<f32>().total_cmp(&one.iter().sum()));
    mixes.truncate(MOST_MIXES);
    mixes
}

/// A condition changes only at its thresholds, so those and their neighbours stand for every value.
fn add_thresholds(score: &Score, condition: &Condition, tried: &mut BTreeMap<ParameterId, Vec<f32>>) {
    match condition {
        Condition::Not(inner) => add_thresholds(score, inner, tried),
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().for_each(|part| add_thresholds(score, part, tried))
        }
        &Condition::Compare(parameter, _, at) => {
            tried.entry(parameter).or_default().extend(match &score.parameters[parameter].kind {
                ParameterKind::Boolean => vec![0.0, 1.0],
                ParameterKind::State(states) => vec![at, (at + 1.0) % states.len().max(1) as f32],
                _ => vec![at.next_down(), at, at.next_up()],
            });
        }
    }
}
