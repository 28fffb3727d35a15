//! Where the bytes of scores and audio come from.

mod by_offset;
mod folder;
mod memory;
mod name;
pub mod pack;

use std::io::{self, Read, Seek};
use std::sync::Arc;

pub use by_offset::ByOffset;
pub use folder::Folder;
pub use memory::MemoryFiles;

/// Anything that can be read from any position. Every type with [`Read`] and [`Seek`] has it.
pub trait ReadSeek: Read + Seek {}

impl<T: Read + Seek + ?Sized> ReadSeek for T {}

/// A source of files: a [`Folder`], [`MemoryFiles`], or a game's own archive.
///
/// It is called while a score is opened and by the loader, never on the audio thread, so it may block.
///
/// ```
/// use std::io::{self, Cursor};
///
/// struct Embedded(&'static [(&'static str, &'static [u8])]);
///
/// impl barline::Files for Embedded {
///     fn open(&self, path: &str) -> io::Result<Box<dyn barline::ReadSeek + Send + Sync>> {
///         let (_, bytes) = self.0.iter().find(|(name, _)| *name == path).ok_or(io::ErrorKind::NotFound)?;
///         Ok(Box::new(Cursor::new(*bytes)))
///     }
/// }
/// ```
pub trait Files: Send + Sync {
    /// Opens a file at its start. One file may be open several times at once, each with its own position.
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>>;

    /// A number that changes when the file does, so that a reload reads it again. By default files never change.
    fn revision(&self, path: &str) -> io::Result<u64> {
        let _ = path;
        Ok(0)
    }

    /// The path as it is stored, if `path` finds the file only when letter case is ignored. A score warns of these.
    fn stored_case(&self, path: &str) -> Option<String> {
        let _ = path;
        None
    }
}

impl<F: Files + ?Sized> Files for Arc<F> {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        (**self).open(path)
    }

    fn revision(&self, path: &str) -> io::Result<u64> {
        (**self).revision(path)
    }

    fn stored_case(&self, path: &str) -> Option<String> {
        (**self).stored_case(path)
    }
}

/// All of a file that has at most `limit` bytes. A larger one is refused unread.
pub fn read_whole(files: &dyn Files, path: &str, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = files.open(path)?;
    let length = file.seek(io::SeekFrom::End(0))?;
    if length > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it has {length} bytes; the limit is {limit}"),
        ));
    }
    file.rewind()?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
