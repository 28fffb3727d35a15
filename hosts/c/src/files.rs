//! Sources of files other than a path.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError};

use barline::{Audio, MemoryFiles};

use crate::arguments::{Text, array, clear, need, read};
use crate::host_files::{FileCallbacks, HostFiles};
use crate::status::{Failure, Result, Status, call, free};

/// Where a score and its audio come from: memory, or the host's callbacks.
pub struct Files(Storage);

enum Storage {
    Memory(Mutex<MemoryFiles>),
    Host(HostFiles),
}

impl Files {
    pub fn snapshot(&self) -> Arc<dyn barline::Files> {
        match &self.0 {
            Storage::Memory(files) => Arc::new(files.lock().unwrap_or_else(PoisonError::into_inner).clone()),
            Storage::Host(files) => Arc::new(files.clone()),
        }
    }

    fn insert(&self, path: &str, bytes: impl Into<Arc<[u8]>>) -> Result<()> {
        let Storage::Memory(files) = &self.0 else {
            return Err(Failure::Argument("files", "are not in memory; make them with barline_files_in_memory"));
        };
        files.lock().unwrap_or_else(PoisonError::into_inner).insert(path, bytes);
        Ok(())
    }
}

/// Makes an empty set of files in memory.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_files_in_memory(files: Option<&mut MaybeUninit<Option<Box<Files>>>>) -> Status {
    call(|| {
        *need(clear(files), "files")? = Some(Box::new(Files(Storage::Memory(Mutex::default()))));
        Ok(())
    })
}

/// Copies a score or an encoded audio file into files in memory. It replaces one with the same path.
/// Thread: game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn barline_files_add(
    files: Option<&Files>,
    path: Text,
    bytes: *const c_void,
    count: usize,
) -> Status {
    // SAFETY: the caller passes that many bytes.
    call(|| need(files, "files")?.insert(path.get("path")?, unsafe { array(bytes.cast::<u8>(), count, 1, "bytes") }?))
}

/// Copies interleaved samples, where full scale is 1, into files in memory as an audio file.
/// Thread: game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn barline_files_add_samples(
    files: Option<&Files>,
    path: Text,
    samples: *const f32,
    frames: usize,
    channels: u32,
    rate: u32,
) -> Status {
    call(|| {
        let channels = u16::try_from(channels).ok().filter(|&channels| channels > 0);
        let channels = channels.ok_or(Failure::Argument("channels", "is not from 1 to 65535"))?;
        // SAFETY: the caller passes that many frames.
        let samples = unsafe { array(samples, frames, channels.into(), "samples") }?;
        need(files, "files")?.insert(path.get("path")?, Audio::new(samples, channels, rate))
    })
}

/// Makes files that are read through the host's callbacks, such as those of a game's archive. If this fails, no
/// callback is ever called.
/// Thread: game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn barline_files_from_callbacks(
    callbacks: *const FileCallbacks,
    size: usize,
    files: Option<&mut MaybeUninit<Option<Box<Files>>>>,
) -> Status {
    call(|| {
        let files = need(clear(files), "files")?;
        // SAFETY: the caller passes the struct's size.
        let callbacks = need(unsafe { read(callbacks, size) }?, "callbacks")?;
        *files = Some(Box::new(Files(Storage::Host(HostFiles::new(callbacks)?))));
        Ok(())
    })
}

/// Frees files. Scores that were opened from them keep what they need.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_files_free(files: Option<Box<Files>>) {
    free(files);
}
