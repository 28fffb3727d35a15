//! Files in memory.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Cursor};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::name::{FileNames, SEPARATORS, same_case};
use super::{Files, ReadSeek};

/// Shared by all sets of files, since a reload may bring a new set with the same names.
static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

/// Files held in memory, by name. Paths match as they do in a [`Folder`](crate::Folder). Clones share the bytes.
///
/// ```
/// use barline::{Audio, MemoryFiles};
///
/// let mut files = MemoryFiles::new();
/// files.insert("hum.wav", Audio::new(vec![0.0; 96_000], 1, 48_000));
/// ```
#[derive(Clone, Default)]
pub struct MemoryFiles {
    names: FileNames,
    files: HashMap<String, StoredFile>,
}

#[derive(Clone)]
struct StoredFile {
    bytes: Arc<[u8]>,
    revision: u64,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> MemoryFiles {
        MemoryFiles::default()
    }

    /// Adds a file, or replaces the one of that name. It takes encoded bytes or an [`Audio`](crate::Audio).
    pub fn insert(&mut self, path: &str, bytes: impl Into<Arc<[u8]>>) -> &mut MemoryFiles {
        let path = plain(path);
        self.names.insert(path.clone());
        self.files
            .insert(path, StoredFile { bytes: bytes.into(), revision: NEXT_REVISION.fetch_add(1, Ordering::Relaxed) });
        self
    }

    /// The same as [`MemoryFiles::insert`], for building a set in one expression.
    #[must_use]
    pub fn with(mut self, path: &str, bytes: impl Into<Arc<[u8]>>) -> MemoryFiles {
        self.insert(path, bytes);
        self
    }

    fn entry(&self, path: &str) -> io::Result<&StoredFile> {
        Ok(&self.files[self.names.find(&plain(path))?])
    }
}

/// The path with forward slashes, and with no `.` or `..` that can be taken out.
fn plain(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split(SEPARATORS).filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    names.join("/")
}

impl Files for MemoryFiles {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        Ok(Box::new(Cursor::new(self.entry(path)?.bytes.clone())))
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        Ok(self.entry(path)?.revision)
    }

    fn stored_case(&self, path: &str) -> Option<String> {
        let typed = plain(path);
        self.names.find(&typed).ok().filter(|stored| !same_case(stored, &typed)).map(String::from)
    }
}

impl fmt::Debug for MemoryFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.files.keys()).finish()
    }
}
