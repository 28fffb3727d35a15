//! Gives one id to each distinct use of a file.

use std::collections::HashMap;

use super::Arrangement;
use crate::model::score::{FileId, Id, Pick, Score, SoundId, Table, Tag};
use crate::supply::{Fit, Sound};

/// A sound that no version of the score has had for this many is not still ringing, so its place can be another's.
const LINGERS: u32 = 16;

/// The id that each place has now and the last version that played it, unless the place is spare.
pub(super) type Places = Table<SoundId, Option<(SoundId, u32)>>;

pub(super) struct Sounds<'a> {
    score: &'a Score,
    version: u32,
    pub table: Table<SoundId, Sound>,
    pub ids: Places,
    known: HashMap<Sound, SoundId>,
    /// The places of sounds that have left the score, the first last.
    spare: Vec<usize>,
}

impl<'a> Sounds<'a> {
    /// Those of the arrangement before keep their ids, for as long as their files keep their names.
    pub fn after(score: &'a Score, version: u32, previous: Option<&Arrangement>) -> Sounds<'a> {
        let table = previous.map(|previous| previous.sounds.clone()).unwrap_or_default();
        let is_kept = |file| previous.is_some_and(|previous| previous.score.files[file].path == score.files[file].path);
        let ids = previous.iter().flat_map(|previous| previous.sound_ids.values());
        let is_kept = |&(id, last): &(SoundId, u32)| version - last <= LINGERS && is_kept(table[id].file);
        let ids: Places = ids.map(|place| place.filter(is_kept)).collect();
        let known = ids.values().flatten().map(|&(id, _)| (table[id], id)).collect();
        let spare = (0..ids.len()).rev().filter(|&index| ids[Id::from_index(index)].is_none()).collect();
        Sounds { score, version, table, ids, known, spare }
    }

    pub fn of(&mut self, file: FileId, fit: Fit) -> SoundId {
        let sound = Sound { file, revision: self.score.files[file].revision, fit };
        let id = *self.known.entry(sound).or_insert_with(|| {
            let index = self.spare.pop().unwrap_or(self.ids.len());
            let id = SoundId::tagged(index, Tag { mark: self.version.wrapping_add(1), origin: 0 });
            self.table.grow(index + 1, || sound);
            self.ids.grow(index + 1, || None);
            self.table[id] = sound;
            id
        });
        self.ids[id] = Some((id, self.version));
        id
    }

    /// Notes a sound that a retired segment may still be playing.
    pub fn keep(&mut self, id: SoundId) {
        self.ids[id].iter_mut().filter(|place| place.0 == id).for_each(|place| place.1 = self.version);
    }

    pub fn of_each(&mut self, files: &Pick<FileId>, fit: Fit) -> Vec<SoundId> {
        files.values.iter().map(|&file| self.of(file, fit)).collect()
    }

    /// For each sound whose file has other uses, its number among them.
    pub fn uses(&self) -> Table<SoundId, Option<u32>> {
        let mut counts: HashMap<FileId, u32> = HashMap::new();
        let mut count = |file: FileId| (file, *counts.entry(file).and_modify(|count| *count += 1).or_insert(1));
        let numbers: Vec<_> = self.ids.values().map(|id| id.map(|(id, _)| count(self.table[id].file))).collect();
        numbers.into_iter().map(|used| used.filter(|(file, _)| counts[file] > 1).map(|used| used.1)).collect()
    }
}
