//! The files beside a score that is not at the top of its source.

use std::io;

use crate::{Files, ReadSeek};

pub struct Subfolder<F> {
    pub files: F,
    /// Empty, or ending in a slash.
    pub prefix: String,
}

impl<F> Subfolder<F> {
    fn full(&self, path: &str) -> String {
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        if is_absolute { path.into() } else { format!("{}{path}", self.prefix) }
    }
}

impl<F: Files> Files for Subfolder<F> {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        self.files.open(&self.full(path))
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        self.files.revision(&self.full(path))
    }

    fn stored_case(&self, path: &str) -> Option<String> {
        let stored = self.files.stored_case(&self.full(path))?;
        Some(stored.strip_prefix(&self.prefix).unwrap_or(&stored).into())
    }
}
