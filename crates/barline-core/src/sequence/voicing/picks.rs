//! Which of its `files` a layer plays (VARY-3). A region that is placed again, as after a reload, keeps its draw.

use crate::arrangement::LayerLayout;
use crate::mix::RunId;
use crate::model::score::{ChoiceId, FileId, SoundId};
use crate::scene::Scene;
use crate::time::ClockFrame;

/// A layer has one region that is playing, and one whose pickup may be.
const KEPT_FOR_A_LAYER: usize = 2;

struct Picked {
    /// That of its layer, which no other layer has.
    choice: Option<ChoiceId>,
    run: RunId,
    origin: ClockFrame,
    file: FileId,
}

/// The latest draws, the oldest first.
pub(super) struct Picks(Vec<Picked>);

impl Picks {
    pub fn new(capacity: usize) -> Picks {
        Picks(Vec::with_capacity(capacity))
    }

    /// The sound that a layer has drawn already for the region at an origin, if it still has that file.
    pub fn drawn(&self, layer: &LayerLayout, run: RunId, origin: ClockFrame) -> Option<SoundId> {
        let picked = self
            .0
            .iter()
            .rfind(|picked| (picked.choice, picked.run, picked.origin) == (layer.written.files.choice, run, origin))?;
        layer.sounds.get(layer.written.files.values.iter().position(|&file| file == picked.file)?).copied()
    }

    /// The same, or else a new draw.
    pub fn pick(
        &mut self,
        layer: &LayerLayout,
        run: RunId,
        origin: ClockFrame,
        scene: &mut Scene<'_>,
    ) -> Option<SoundId> {
        let files = &layer.written.files;
        let (option, Some(draw)) = scene.course.memory.peek(&scene.course.arrangement.score, files) else {
            return layer.sounds.first().copied();
        };
        self.drawn(layer, run, origin).or_else(|| {
            scene.course.edit().memory.remember(Some(draw));
            let own = self
                .0
                .iter()
                .enumerate()
                .filter(|(_, picked)| (picked.choice, picked.run) == (layer.written.files.choice, run));
            let oldest = own.map(|(place, _)| place).nth_back(KEPT_FOR_A_LAYER - 1);
            oldest.or((self.0.len() == self.0.capacity()).then_some(0)).map(|place| self.0.remove(place));
            self.0.push(Picked { choice: files.choice, run, origin, file: *files.values.get(option)? });
            layer.sounds.get(option).copied()
        })
    }
}
