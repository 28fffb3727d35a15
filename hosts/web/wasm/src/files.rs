//! Files that JavaScript downloads and holds, so that encoded audio takes no room in an instance.

use std::io::{self, Read, Seek, SeekFrom};

use barline::{Files, ReadSeek};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Whether the download has ended, well or badly. Asking starts it.
    fn file_has_arrived(path: *const u8, path_bytes: usize) -> bool;
    /// The file's bytes. If it is not there: minus the server's status, or -1 if there is none.
    fn file_length(path: *const u8, path_bytes: usize) -> f64;
    fn file_read(path: *const u8, path_bytes: usize, position: f64, into: *mut u8, bytes: usize);
}

pub fn has_arrived(path: &str) -> bool {
    // SAFETY: the host only reads the path.
    unsafe { file_has_arrived(path.as_ptr(), path.len()) }
}

pub struct Downloads;

impl Files for Downloads {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        // SAFETY: the host only reads the path.
        match unsafe { file_length(path.as_ptr(), path.len()) } as i64 {
            length @ 0.. => Ok(Box::new(Download { path: path.into(), length: length as u64, position: 0 })),
            -1 => Err(io::Error::other("the download failed; the browser's console says why")),
            status => Err(io::Error::other(format!("the server answered {}", -status))),
        }
    }

    /// Any revision but 0 lets a score compile before its audio has been downloaded.
    fn revision(&self, _path: &str) -> io::Result<u64> {
        Ok(1)
    }
}

struct Download {
    path: String,
    length: u64,
    position: u64,
}

impl Read for Download {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let bytes = self.length.saturating_sub(self.position).min(into.len() as u64) as usize;
        // SAFETY: the host reads the path, and writes no more than `into` holds.
        unsafe { file_read(self.path.as_ptr(), self.path.len(), self.position as f64, into.as_mut_ptr(), bytes) };
        self.position += bytes as u64;
        Ok(bytes)
    }
}

impl Seek for Download {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
