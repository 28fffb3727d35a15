//! A source of files that a test can stall, break and count.

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use barline::{Audio, Files, ReadSeek};

#[derive(Default)]
struct State {
    files: HashMap<String, (Arc<[u8]>, u64)>,
    stalled: HashSet<String>,
    writes: u64,
    open: usize,
    most_open: usize,
    bytes_read: usize,
}

/// Its clones are the same disk.
#[derive(Clone, Default)]
pub struct Disk(Arc<(Mutex<State>, Condvar)>);

impl Disk {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let mut state = self.state();
        state.writes += 1;
        let file = (bytes.as_ref().into(), state.writes);
        state.files.insert(path.into(), file);
    }

    /// Writes interleaved stereo.
    pub fn write_audio(&self, path: &str, samples: &[f32], rate: u32) {
        self.write(path, Audio::new(samples, 2, rate).as_bytes());
    }

    pub fn remove(&self, path: &str) {
        self.state().files.remove(path);
    }

    /// Makes every read of a file wait, or lets them go on.
    pub fn stall(&self, path: &str, stalled: bool) {
        if stalled {
            self.state().stalled.insert(path.into());
        } else {
            self.state().stalled.remove(path);
            self.0.1.notify_all();
        }
    }

    pub fn open_files(&self) -> usize {
        self.state().open
    }

    pub fn most_open_files(&self) -> usize {
        self.state().most_open
    }

    pub fn bytes_read(&self) -> usize {
        self.state().bytes_read
    }
}

impl Files for Disk {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        let mut state = self.state();
        let bytes = Cursor::new(state.files.get(path).ok_or(io::ErrorKind::NotFound)?.0.clone());
        state.open += 1;
        state.most_open = state.most_open.max(state.open);
        Ok(Box::new(OpenFile { disk: self.clone(), path: path.into(), bytes }))
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        Ok(self.state().files.get(path).ok_or(io::ErrorKind::NotFound)?.1)
    }
}

struct OpenFile {
    disk: Disk,
    path: String,
    bytes: Cursor<Arc<[u8]>>,
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut state = self.disk.0.1.wait_while(self.disk.state(), |it| it.stalled.contains(&self.path)).unwrap();
        let count = self.bytes.read(buffer)?;
        state.bytes_read += count;
        Ok(count)
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        self.disk.state().open -= 1;
    }
}

/// Interleaved stereo noise within ±0.25 that never rests on 0, so that any frame tells where it came from.
pub fn noise(seed: u32, frames: usize) -> Vec<f32> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(seed.wrapping_mul(0x9E37_79B9)), next).skip(1);
    states.take(2 * frames).map(|state| ((state >> 9) as f32 + 0.5) / 16_777_216.0 - 0.25).collect()
}

/// Waits for something that another thread does. The limit is for a test that has hung, not a measure of speed.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_micros(500));
    }
}
