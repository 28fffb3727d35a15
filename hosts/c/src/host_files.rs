//! Reads files through the host's callbacks.

use std::ffi::{CString, c_char, c_void};
use std::io;
use std::sync::Arc;

use barline::ReadSeek;
use barline_runtime::files::ByOffset;

use crate::arguments::{Growable, need};
use crate::status::Result;

/// How to read the host's files. Barline calls these from the game's threads and its own, several at once, and never
/// from the audio thread, so they may block. They must not call Barline, or throw. One path may be open several
/// times; each open file is used by one thread at a time.
#[repr(C)]
pub struct FileCallbacks {
    /// The first argument of each callback.
    pub user: *mut c_void,
    /// Opens a file and sets its length in bytes. It returns the `file` for the other callbacks, or NULL if it cannot.
    pub open: Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, length: *mut u64) -> *mut c_void>,
    /// Reads at most `count` bytes from `offset`. It returns how many it read, or -1 if it cannot.
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            file: *mut c_void,
            offset: u64,
            bytes: *mut c_void,
            count: usize,
        ) -> i64,
    >,
    /// Optional. Closes a file.
    pub close: Option<unsafe extern "C" fn(user: *mut c_void, file: *mut c_void)>,
    /// Optional. Returns a number that changes when a file does, so that barline_reload reads it again.
    pub revision: Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char) -> u64>,
    /// Optional. The last call, once the files and all that was made from them have been freed.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

// SAFETY: its fields are pointers that may be null.
unsafe impl Growable for FileCallbacks {
    const FIRST_SIZE: usize = 6 * size_of::<usize>();
}

struct Host(FileCallbacks);

// SAFETY: the header tells the host that any thread may call.
unsafe impl Send for Host {}
// SAFETY: and that several may at once.
unsafe impl Sync for Host {}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: each open file holds the host, so this is the last call.
        self.0.release.inspect(|release| unsafe { release(self.0.user) });
    }
}

#[derive(Clone)]
pub struct HostFiles(Arc<Host>);

impl HostFiles {
    pub fn new(callbacks: FileCallbacks) -> Result<HostFiles> {
        need(callbacks.open, "callbacks->open")?;
        need(callbacks.read, "callbacks->read")?;
        Ok(HostFiles(Arc::new(Host(callbacks))))
    }
}

impl barline::Files for HostFiles {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        let (callbacks, path, mut length) = (&self.0.0, CString::new(path)?, 0);
        // SAFETY: both pointers outlive the call.
        let file = callbacks.open.map(|open| unsafe { open(callbacks.user, path.as_ptr(), &raw mut length) });
        let file = file.filter(|file| !file.is_null());
        let file = file.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "the host cannot open it"))?;
        let mut file = HostFile { host: self.0.clone(), file };
        Ok(Box::new(ByOffset::new(length, move |offset, bytes: &mut [u8]| file.read_at(offset, bytes))))
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        let (callbacks, path) = (&self.0.0, CString::new(path)?);
        // SAFETY: the path outlives the call.
        Ok(callbacks.revision.map_or(0, |revision| unsafe { revision(callbacks.user, path.as_ptr()) }))
    }
}

struct HostFile {
    host: Arc<Host>,
    file: *mut c_void,
}

// SAFETY: the header tells the host that a file may move between threads.
unsafe impl Send for HostFile {}
// SAFETY: the file is used only through `&mut self`.
unsafe impl Sync for HostFile {}

impl HostFile {
    fn read_at(&mut self, offset: u64, bytes: &mut [u8]) -> io::Result<usize> {
        let Some(read) = self.host.0.read else { return Ok(0) };
        // SAFETY: the file is open, and the host is told how much room there is.
        let got = unsafe { read(self.host.0.user, self.file, offset, bytes.as_mut_ptr().cast(), bytes.len()) };
        let got = usize::try_from(got).ok().filter(|&got| got <= bytes.len());
        got.ok_or_else(|| io::Error::other("the host's `read` callback failed"))
    }
}

impl Drop for HostFile {
    fn drop(&mut self) {
        // SAFETY: the file is open, and is not used again.
        self.host.0.close.inspect(|close| unsafe { close(self.host.0.user, self.file) });
    }
}
