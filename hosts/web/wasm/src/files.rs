//! Files that JavaScript downloads and holds, so that encoded audio takes no room in an instance.

use std::io;

use barline::{Files, ReadSeek};
use barline_runtime::files::ByOffset;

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
            length @ 0.. => Ok(Box::new(download(path.into(), length as u64))),
            -1 => Err(io::Error::other("the download failed; the browser's console says why")),
            status => Err(io::Error::other(format!("the server answered {}", -status))),
        }
    }

    /// Any revision but 0 lets a score compile before its audio has been downloaded.
    fn revision(&self, _path: &str) -> io::Result<u64> {
        Ok(1)
    }
}

fn download(path: String, length: u64) -> impl ReadSeek + Send + Sync {
    ByOffset::new(length, move |offset, into: &mut [u8]| {
        // SAFETY: the host reads the path, and writes no more than `into` holds.
        unsafe { file_read(path.as_ptr(), path.len(), offset as f64, into.as_mut_ptr(), into.len()) };
        Ok(into.len())
    })
}
