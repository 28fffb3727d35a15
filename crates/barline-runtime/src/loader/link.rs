//! What crosses between a loader and its store. It is plain data, so a web worker can post it.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;

use barline_core::model::score::{SegmentId, SoundId};
use barline_core::supply::{Chunk, Need};

/// From the loader to the store. The order matters.
#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    /// A sound's length is known. This comes once, before any of its chunks.
    Opened {
        /// The sound.
        sound: SoundId,
        /// How many chunks it has.
        chunks: u32,
    },
    /// A chunk has been read.
    Chunk {
        /// Its sound.
        sound: SoundId,
        /// Its place in the sound.
        index: u32,
        /// Its audio.
        chunk: Chunk,
    },
    /// A chunk is to be freed.
    Evict {
        /// Its sound.
        sound: SoundId,
        /// Its place in the sound.
        index: u32,
    },
    /// A sound has left the score, after all its chunks. Its place may be another's.
    Closed {
        /// The sound.
        sound: SoundId,
    },
    /// Whether the chunks of a sound that are not there can be had.
    Failed {
        /// The sound.
        sound: SoundId,
        /// False when it is tried again.
        failed: bool,
    },
}

/// From the store to the loader: the renderer's last demand.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    /// How many demands there have been.
    pub serial: u64,
    /// The segment that is playing.
    pub playing: Option<SegmentId>,
    /// What will be read next.
    pub needs: Vec<Need>,
}

impl Wanted {
    pub(super) fn copy_from(&mut self, other: &Wanted) {
        (self.serial, self.playing) = (other.serial, other.playing);
        self.needs.clone_from(&other.needs);
    }
}

/// The loader's end of the way to a store. Where the two share memory, it is a [`Feeder`](super::Feeder).
pub trait Link: Send {
    /// Sends a delivery, or queues it.
    fn send(&mut self, delivery: Delivery);

    /// The latest demand, if there is a new one.
    fn receive(&mut self) -> Option<&Wanted>;

    /// Whether the store is gone.
    fn is_closed(&self) -> bool;

    /// Sends what is queued, and frees what the audio thread has let go of.
    fn flush(&mut self) {}

    /// The same while nothing renders: it does the audio thread's part too.
    fn settle(&mut self) {}

    /// The bytes of the evicted chunks that cannot be freed yet.
    fn lingering(&self) -> usize {
        0
    }

    /// What the store shares with the game, if they are in one memory.
    fn counts(&self) -> Arc<Counts> {
        Arc::default()
    }
}

/// What the game and the audio thread each know before the loader does.
#[derive(Default)]
pub struct Counts {
    /// The serial of the store's latest demand.
    pub(super) demands: AtomicU64,
    /// The retries that the loader has yet to pass on. Until it has, an old failure must not fail a new request.
    pub(super) retries: AtomicU64,
    /// Changes whenever edits have been sent to the store.
    pub(super) edits: AtomicU64,
    /// Whether the store has been dropped.
    pub(super) is_closed: AtomicBool,
    /// The thread that watches the renderer.
    pub(super) thread: OnceLock<Thread>,
}

impl Counts {
    pub(super) fn wake_loader(&self) {
        self.thread.get().into_iter().for_each(Thread::unpark);
    }
}
