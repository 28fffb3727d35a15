//! A copy of what a device is given, for meters and recordings.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rtrb::{Consumer, Producer, RingBuffer};

pub(super) struct TapWriter {
    samples: Producer<f32>,
    lost: Arc<AtomicU64>,
}

pub(super) struct TapReader {
    samples: Mutex<Consumer<f32>>,
    lost: Arc<AtomicU64>,
}

pub(super) fn new(frames: usize) -> (TapWriter, TapReader) {
    let ((producer, consumer), lost) = (RingBuffer::new(2 * frames), Arc::new(AtomicU64::new(0)));
    (TapWriter { samples: producer, lost: lost.clone() }, TapReader { samples: Mutex::new(consumer), lost })
}

impl TapWriter {
    /// Keeps as much of a block as fits. For the audio thread.
    pub(super) fn write(&mut self, block: &[f32]) {
        let (_, rest) = self.samples.push_partial_slice(block);
        self.lost.fetch_add(rest.len() as u64 / 2, Ordering::Relaxed);
    }
}

impl TapReader {
    pub(super) fn read(&self, into: &mut Vec<f32>) -> u64 {
        let mut samples = self.samples.lock().unwrap_or_else(PoisonError::into_inner);
        let count = samples.slots();
        into.extend(samples.read_chunk(count).into_iter().flatten());
        self.lost.swap(0, Ordering::Relaxed)
    }
}
