//! The zip of a pack, with the index by which the runtime reads it.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use barline_runtime::files::pack::{BLOCK_BYTES, FORMAT, FORMAT_ENTRY, MOST_INDEX_BYTES, checksum};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::Record;

pub struct Archive<W: Write + Seek> {
    zip: ZipWriter<Tracked<W>>,
    position: Arc<AtomicU64>,
    index: Record,
}

impl<W: Write + Seek> Archive<W> {
    pub fn new(out: W) -> Result<Archive<W>> {
        let position = Arc::new(AtomicU64::new(0));
        let zip = ZipWriter::new(Tracked { out, position: position.clone() });
        let mut archive = Archive { zip, position, index: Record::default() };
        archive.start(FORMAT_ENTRY, 0)?;
        archive.zip.write_all(FORMAT.as_bytes())?;
        Ok(archive)
    }

    /// Starts an entry, and gives the offset of its first byte.
    fn start(&mut self, name: &str, length: u64) -> Result<u64> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let options = options.last_modified_time(DateTime::DEFAULT).system(System::Unix);
        self.zip.start_file(name, options.large_file(length >= u32::MAX.into()))?;
        Ok(self.position.load(Ordering::Relaxed))
    }

    /// Adds entries, each with its name and its length, that are read end to end as the file at `path`.
    pub fn add(&mut self, path: &str, entries: &mut [(String, u64, &mut dyn Read)]) -> Result<()> {
        let blocks: u64 = entries.iter().map(|entry| entry.1.div_ceil(BLOCK_BYTES as u64)).sum();
        self.index.string(path).count(blocks as usize);
        let mut block = vec![0; BLOCK_BYTES];
        for (name, length, content) in entries {
            let start = self.start(name, *length)?;
            for done in (0..*length).step_by(BLOCK_BYTES) {
                let block = &mut block[..(*length - done).min(BLOCK_BYTES as u64) as usize];
                content.read_exact(block)?;
                self.zip.write_all(block)?;
                self.index.bytes((start + done).to_le_bytes()).count(block.len()).bytes(checksum(block).to_le_bytes());
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        ensure!(self.index.0.len() <= MOST_INDEX_BYTES, "the pack is over the limit of 128 GB; make several");
        let (offset, index) = (self.start("index", 0)?, &self.index.0);
        self.zip.write_all(index)?;
        self.zip.set_comment(format!("{offset:016x}{:016x}{:016x}", index.len(), checksum(index)))?;
        Ok(self.zip.finish()?.flush()?)
    }
}

/// Shows where the zip's writer is, which it does not say.
struct Tracked<W> {
    out: W,
    position: Arc<AtomicU64>,
}

impl<W: Write> Write for Tracked<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| _ = self.position.fetch_add(count as u64, Ordering::Relaxed))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl<W: Seek> Seek for Tracked<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.out.seek(to).inspect(|&position| self.position.store(position, Ordering::Relaxed))
    }
}
