//! The loader's account of what the store holds. It has sizes, and no audio.

use std::collections::HashMap;
use std::mem;
use std::ops::Range;

use super::Delivery;
use barline_core::arrangement::Arrangement;
use barline_core::model::score::{Id, SoundId};
use barline_core::supply::{CHUNK_FRAMES, Chunk, Extent, Samples};

use crate::Error;

const FLOAT_FRAME_BYTES: usize = size_of::<[f32; 2]>();
/// The size of a whole chunk of floats with one ending.
pub(super) const FULL_CHUNK_BYTES: usize = CHUNK_FRAMES as usize * FLOAT_FRAME_BYTES;

pub(super) fn bytes_of(chunk: &Chunk) -> usize {
    let samples = match &chunk.samples {
        Samples::F32(samples) => size_of_val(&**samples),
        Samples::I16(samples) => size_of_val(&**samples),
    };
    samples + chunk.other_ending.as_deref().map_or(0, size_of_val)
}

/// The chunk that holds a frame.
pub(super) fn chunk_at(frame: i64) -> u32 {
    u32::try_from(frame.max(0) / CHUNK_FRAMES).unwrap_or(u32::MAX)
}

/// The chunks that hold some frames.
pub(super) fn chunks_over(frames: Range<i64>) -> Range<u32> {
    chunk_at(frames.start)..chunk_at(frames.end.saturating_add(CHUNK_FRAMES - 1))
}

pub(super) fn chunks_in(extent: Extent) -> u32 {
    chunks_over(0..extent.frames).end
}

/// How far a sound has loaded, as the game is told.
#[derive(Clone, Default)]
pub(super) struct Progress {
    /// The sound that has this place.
    pub(super) sound: Option<SoundId>,
    /// How many chunks from its start are in memory.
    pub(super) head: u32,
    pub(super) extent: Option<Extent>,
    pub(super) error: Option<Error>,
}

impl Progress {
    /// Whether it is in memory from its start up to a chunk, or to its end.
    pub(super) fn reaches(&self, chunk: u32) -> bool {
        self.extent.is_some_and(|extent| self.head >= chunk.min(chunks_in(extent)))
    }
}

#[derive(Clone, Default)]
struct SoundStatus {
    progress: Progress,
    is_16_bit: bool,
    /// Whether a job has its reader.
    busy: bool,
}

/// A chunk that is in memory, or that the reading list wants there.
#[derive(Default)]
struct ChunkStatus {
    /// Its size, if it is in memory.
    held: Option<usize>,
    /// Whether the reading list that is being made keeps it.
    marked: bool,
}

pub(super) struct Stock {
    sounds: Vec<SoundStatus>,
    slots: HashMap<(SoundId, u32), ChunkStatus>,
    bytes: usize,
    /// The sounds whose progress the game has not been told.
    changed: Vec<SoundId>,
}

impl Stock {
    pub(super) fn new(arrangement: &Arrangement) -> Stock {
        let mut stock = Stock { sounds: Vec::new(), slots: HashMap::new(), bytes: 0, changed: Vec::new() };
        stock.follow(arrangement, |_| {});
        stock
    }

    /// Takes the sounds of a new version of the score. Those that have left it are evicted, and closed.
    pub(super) fn follow(&mut self, arrangement: &Arrangement, mut send: impl FnMut(Delivery)) {
        let is_gone = |sound: SoundId| arrangement.sound(sound).is_none();
        for ((sound, index), slot) in self.slots.extract_if(|&(sound, _), _| is_gone(sound)) {
            self.bytes -= slot.held.inspect(|_| send(Delivery::Evict { sound, index })).unwrap_or(0);
        }
        for status in &mut self.sounds {
            if let Some(sound) = status.progress.sound.filter(|&sound| is_gone(sound)) {
                *status = SoundStatus::default();
                self.changed.push(sound);
                send(Delivery::Closed { sound });
            }
        }
        self.sounds.resize(arrangement.sounds.len(), SoundStatus::default());
        arrangement.sound_ids().for_each(|sound| self.sounds[sound.index()].progress.sound = Some(sound));
    }

    /// The bytes of all the chunks in memory.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn knows(&self, sound: SoundId) -> bool {
        self.sounds.get(sound.index()).is_some_and(|status| status.progress.sound == Some(sound))
    }

    pub(super) fn extent(&self, sound: SoundId) -> Option<Extent> {
        self.sounds[sound.index()].progress.extent
    }

    pub(super) fn has_failed(&self, sound: SoundId) -> bool {
        self.sounds[sound.index()].progress.error.is_some()
    }

    pub(super) fn is_busy(&self, sound: SoundId) -> bool {
        self.sounds[sound.index()].busy
    }

    pub(super) fn set_busy(&mut self, sound: SoundId, busy: bool) {
        self.sounds[sound.index()].busy = busy;
    }

    pub(super) fn is_whole(&self, sound: SoundId) -> bool {
        self.sounds.get(sound.index()).is_some_and(|entry| entry.progress.reaches(u32::MAX))
    }

    pub(super) fn holds(&self, sound: SoundId, index: u32) -> bool {
        self.slots.get(&(sound, index)).is_some_and(|slot| slot.held.is_some())
    }

    /// Those of some chunks that a sound has, or may have.
    pub(super) fn within(&self, sound: SoundId, chunks: Range<u32>) -> Range<u32> {
        chunks.start..self.extent(sound).map_or(chunks.end, |extent| chunks.end.min(chunks_in(extent)))
    }

    /// The size of some chunks. Until the sound has been opened, they count as whole chunks of floats.
    pub(super) fn size(&self, sound: SoundId, chunks: Range<u32>) -> usize {
        let SoundStatus { progress, is_16_bit, .. } = &self.sounds[sound.index()];
        let frame = |chunk| (i64::from(chunk) * CHUNK_FRAMES).min(progress.extent.map_or(i64::MAX, |it| it.frames));
        let from = |first: u32| (frame(chunks.end) - frame(chunks.start.max(first))).max(0);
        let twice = progress.extent.and_then(|extent| extent.fork).map_or(0, |fork| from(chunk_at(fork)));
        let frames = usize::try_from(from(0) + twice).unwrap_or(usize::MAX);
        frames.saturating_mul(if *is_16_bit { FLOAT_FRAME_BYTES / 2 } else { FLOAT_FRAME_BYTES })
    }

    fn change(&mut self, sound: SoundId) -> &mut Progress {
        self.changed.push(sound);
        &mut self.sounds[sound.index()].progress
    }

    /// Notes a sound's length. Gives whether that is news.
    pub(super) fn learn(&mut self, sound: SoundId, extent: Extent) -> bool {
        self.extent(sound).is_none() && self.change(sound).extent.replace(extent).is_none()
    }

    pub(super) fn fail(&mut self, sound: SoundId, error: Error) {
        self.change(sound).error = Some(error);
    }

    /// Forgets a sound's failure. Gives whether there was one.
    pub(super) fn forgive(&mut self, sound: SoundId) -> bool {
        self.has_failed(sound) && self.change(sound).error.take().is_some()
    }

    pub(super) fn add(&mut self, sound: SoundId, index: u32, chunk: &Chunk) {
        let before = self.slots.entry((sound, index)).or_default().held.replace(bytes_of(chunk));
        self.bytes = self.bytes + bytes_of(chunk) - before.unwrap_or(0);
        self.sounds[sound.index()].is_16_bit = matches!(chunk.samples, Samples::I16(_));
        let mut head = self.sounds[sound.index()].progress.head;
        while self.holds(sound, head) {
            head += 1;
        }
        self.change(sound).head = head;
    }

    /// Whether a chunk is marked, and whether it is in memory.
    pub(super) fn state(&self, sound: SoundId, index: u32) -> (bool, bool) {
        self.slots.get(&(sound, index)).map_or((false, false), |slot| (slot.marked, slot.held.is_some()))
    }

    /// Keeps a chunk through the next eviction. Gives its state before that.
    pub(super) fn mark(&mut self, sound: SoundId, index: u32) -> (bool, bool) {
        let slot = self.slots.entry((sound, index)).or_default();
        (mem::replace(&mut slot.marked, true), slot.held.is_some())
    }

    /// Drops every chunk that was not marked since the last call.
    pub(super) fn evict_unmarked(&mut self, mut evict: impl FnMut(SoundId, u32)) {
        let mut evicted = Vec::new();
        self.slots.retain(|&key, slot| {
            let marked = mem::take(&mut slot.marked);
            evicted.extend(slot.held.filter(|_| !marked).map(|bytes| (key, bytes)));
            marked && slot.held.is_some()
        });
        for ((sound, index), bytes) in evicted {
            self.bytes -= bytes;
            let progress = self.change(sound);
            progress.head = progress.head.min(index);
            evict(sound, index);
        }
    }

    /// Brings a copy of every sound's progress up to date.
    pub(super) fn copy_progress(&mut self, copy: &mut Vec<Progress>) {
        copy.resize(self.sounds.len(), Progress::default());
        for sound in self.changed.drain(..) {
            copy[sound.index()].clone_from(&self.sounds[sound.index()].progress);
        }
    }
}
