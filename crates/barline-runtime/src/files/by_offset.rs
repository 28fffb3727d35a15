//! A file whose owner can only read at an offset, as the hosts' callbacks do.

use std::io::{self, Read, Seek, SeekFrom};

/// Gives [`Read`] and [`Seek`] to a function that reads at an offset.
pub struct ByOffset<F> {
    read_at: F,
    length: u64,
    position: u64,
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<usize>> ByOffset<F> {
    /// `read_at` gives how many bytes it read. It is never asked for none, or for any past `length`.
    pub fn new(length: u64, read_at: F) -> ByOffset<F> {
        ByOffset { read_at, length, position: 0 }
    }
}

impl<F: FnMut(u64, &mut [u8]) -> io::Result<usize>> Read for ByOffset<F> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.length.saturating_sub(self.position).min(bytes.len() as u64) as usize;
        let got = if count == 0 { 0 } else { (self.read_at)(self.position, &mut bytes[..count])? };
        self.position += got as u64;
        Ok(got)
    }
}

impl<F> Seek for ByOffset<F> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[test]
fn it_reads_and_seeks_as_a_cursor_does() {
    let bytes = b"0123456789";
    let mut file = ByOffset::new(10, |offset, into: &mut [u8]| {
        into.copy_from_slice(&bytes[offset as usize..][..into.len()]);
        Ok(into.len())
    });
    let mut cursor = io::Cursor::new(bytes);
    for to in [SeekFrom::Start(2), SeekFrom::Current(-3), SeekFrom::End(-1), SeekFrom::End(5), SeekFrom::End(-11)] {
        let (mut ours, mut theirs) = ([0; 4], [0; 4]);
        assert_eq!(file.seek(to).ok(), cursor.seek(to).ok());
        assert_eq!((file.read(&mut ours).unwrap(), ours), (cursor.read(&mut theirs).unwrap(), theirs));
    }
}
