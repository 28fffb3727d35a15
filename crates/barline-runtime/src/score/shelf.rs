//! The files of a score and of those that were added to it, as one source.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Files, ReadSeek};

/// An added score's files, until it has been removed and has fallen silent. Then a pack is closed, or freed.
pub(super) type Lent = Arc<Mutex<Option<Arc<dyn Files>>>>;

pub(super) struct Shelf {
    pub first: Arc<dyn Files>,
    /// Each with what comes before its paths.
    pub added: Vec<(String, Lent)>,
}

impl Shelf {
    fn find<'p>(&self, path: &'p str) -> io::Result<(Arc<dyn Files>, &'p str)> {
        let own = self.added.iter().find_map(|(prefix, lent)| Some((lent, path.strip_prefix(prefix)?)));
        let Some((lent, path)) = own else { return Ok((self.first.clone(), path)) };
        let files = lent.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Ok((files.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "its score has been removed"))?, path))
    }
}

impl Files for Shelf {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        self.find(path).and_then(|(files, path)| files.open(path))
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        self.find(path).and_then(|(files, path)| files.revision(path))
    }
}
