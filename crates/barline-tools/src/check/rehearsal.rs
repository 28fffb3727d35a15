//! Plays one segment through the real mix, since no sum of its files says what an effect will do to them.

use std::sync::Arc;

use barline_core::Renderer;
use barline_core::arrangement::{Arrangement, Capacity};
use barline_core::mix::{Kernel, Outputs};
use barline_core::model::score::{self as model, Inlet, Parameter, Segment, SegmentId, Strip, Target};
use barline_runtime::Score;
use barline_runtime::loader::OfflineStore;

use super::mixes::{Values, reached};

/// The bytes of decoded audio that are kept. Each part of a file is played once.
const BUDGET: usize = 16 << 20;

/// Whether anything but a gain lies between some voices and the output.
pub(super) fn is_shaped(score: &model::Score, inlets: impl IntoIterator<Item = Inlet>) -> bool {
    reached(score, inlets).any(Strip::shapes_its_signal)
}

pub(super) struct Rehearsal(Renderer);

impl Rehearsal {
    /// One pass with no limiter, from the first frame of its pickup.
    pub fn new(score: &Score, segment: SegmentId, values: &Values, rate: u32) -> Rehearsal {
        let whole = score.model();
        let once = Segment { next: Some(Target::Stop), plays: 1, ..whole.segments[segment].clone() };
        let set = |(id, parameter): (_, &Parameter)| Parameter { initial: values[id], ..parameter.clone() };
        let alone = model::Score {
            start: SegmentId::default().into(),
            segments: [once].into_iter().collect(),
            parameters: whole.parameters.iter().map(set).collect(),
            buses: whole.buses.values().map(|bus| model::Bus { mute: false, solo: false, ..bus.clone() }).collect(),
            strips: whole.strips.clone(),
            controls: whole.controls.clone(),
            layers: whole.layers.clone(),
            files: whole.files.clone(),
            choices: whole.choices.clone(),
            ..model::Score::default()
        };
        let arrangement = Arc::new(Arrangement::new(Arc::new(alone), rate, None));
        let store = OfflineStore::new(score.files().clone(), arrangement.clone(), BUDGET);
        let capacity = Capacity::for_score(&arrangement, 1);
        Rehearsal(Renderer::new(arrangement, Box::new(store), &capacity, Kernel::detect()))
    }

    /// The next frames.
    pub fn play(&mut self, frames: i64) -> Vec<[f32; 2]> {
        let mut mix = vec![[0.0; 2]; frames as usize];
        self.0.render(Outputs::Mix, &mut [mix.as_flattened_mut()], &mut |_| {});
        mix
    }
}
