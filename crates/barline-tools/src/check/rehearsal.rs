//! Plays segments through the real mix, since no sum of their files says what an effect will do to them.

use std::sync::Arc;

use barline_core::Renderer;
use barline_core::arrangement::{Arrangement, Capacity};
use barline_core::mix::{Kernel, Outputs};
use barline_core::model::score::{self as model, Id, Layer, Parameter, Segment, SegmentId, Strip, Target};
use barline_runtime::Score;
use barline_runtime::loader::OfflineStore;

use super::mixes::{Mix, Values, fullest};

/// The bytes of decoded audio that are kept. Each part of a file is played once.
const BUDGET: usize = 16 << 20;

/// Whether anything but a gain lies between some layers and the output.
pub(super) fn is_shaped(score: &model::Score, layers: &[Layer]) -> bool {
    score.reached_from(layers.iter().map(|layer| layer.inlet.strip)).any(Strip::shapes_its_signal)
}

pub(super) struct Rehearsal(Renderer);

impl Rehearsal {
    /// One for each of the fullest mixes of some segments, with the parameters that move their effects at each end.
    pub fn each(score: &Score, segments: &[&Segment], rate: u32) -> impl Iterator<Item = Rehearsal> {
        let layers: Vec<Layer> = segments.iter().flat_map(|segment| segment.layers.clone()).collect();
        let mut values: Vec<Values> =
            fullest(score.model(), &layers).into_iter().flat_map(|Mix { values, .. }| values).collect();
        values.dedup();
        values.into_iter().map(move |values| Rehearsal::new(score, segments, &values, rate))
    }

    /// One pass of each in turn with no limiter, from the first frame of the first one's pickup.
    fn new(score: &Score, segments: &[&Segment], values: &Values, rate: u32) -> Rehearsal {
        let whole = score.model();
        let once = |(&segment, next): (&&Segment, usize)| {
            let next = if next < segments.len() { SegmentId::from_index(next).into() } else { Target::Stop };
            Segment { next: Some(next), plays: 1, ..segment.clone() }
        };
        let set = |(id, parameter): (_, &Parameter)| Parameter { initial: values[id], ..parameter.clone() };
        let alone = model::Score {
            start: SegmentId::default().into(),
            tempo: whole.tempo,
            segments: segments.iter().zip(1..).map(once).collect(),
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
