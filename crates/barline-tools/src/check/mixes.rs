//! The fullest mixes that a segment can have, so that layers whose conditions exclude each other are not added up.

use barline_core::model::score::{Layer, Score, SegmentId};

use super::conditions::TrialValues;

/// The most mixes that are kept.
const MOST_MIXES: usize = 4;

/// A layer's gain when it sounds, with its bus's and the master's, but without `follow`.
pub(super) fn gain(score: &Score, layer: &Layer) -> f32 {
    layer.gain * score.buses[layer.bus].gain * score.gain
}

/// Gains for the layers, the fullest first. None is quieter than another in every layer, and there is at least one.
pub(super) fn fullest(score: &Score, segment: SegmentId) -> Vec<Vec<f32>> {
    let layers = &score.segments[segment].layers;
    let mut settings = TrialValues::default();
    for layer in layers {
        if let Some(condition) = &layer.when {
            settings.add_thresholds(score, condition);
        }
        if let Some(curve) = &layer.follow {
            settings.add_values(curve.parameter, curve.points.iter().map(|point| point.0));
        }
    }
    let mut mixes: Vec<Vec<f32>> = Vec::new();
    settings.try_each(score, |values| {
        let level = |layer: &Layer| {
            let sounds = layer.when.as_ref().is_none_or(|condition| condition.holds(values, 0.0));
            let follows = layer.follow.as_ref().map_or(1.0, |curve| curve.gain_at(values[curve.parameter]));
            gain(score, layer) * follows * f32::from(sounds)
        };
        let mix: Vec<f32> = layers.iter().map(level).collect();
        let covers = |fuller: &[f32], thinner: &[f32]| fuller.iter().zip(thinner).all(|(one, other)| one >= other);
        if !mixes.iter().any(|kept| covers(kept, &mix)) {
            mixes.retain(|kept| !covers(&mix, kept));
            mixes.push(mix);
        }
    });
    mixes.sort_by(|one, other| other.iter().sum::<f32>().total_cmp(&one.iter().sum()));
    mixes.truncate(MOST_MIXES);
    mixes
}
