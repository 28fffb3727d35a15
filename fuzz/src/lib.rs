//! What the fuzz targets share. No target touches the disk, whatever paths its input names.

use std::io;
use std::sync::LazyLock;

use barline::{Audio, Files, Offline, ReadSeek, Score, Script, Settings};

/// The lowest rate, at which a second costs least.
pub const RATE: u32 = 8_000;

/// Files in which every path is a quarter of a second at a steady level.
pub struct AnyFile;

impl Files for AnyFile {
    fn open(&self, _: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        static LEVEL: LazyLock<Audio> = LazyLock::new(|| Audio::new([0.25; RATE as usize / 4], 1, RATE));
        Ok(Box::new(io::Cursor::new(LEVEL.as_bytes())))
    }
}

/// Shows an error as a terminal would get it, which must hold no escape sequence from the input.
pub fn show(error: &barline::Error) {
    assert!(!error.to_string().contains('\x1b'));
}

/// An engine with small queues, which is quick to build.
pub fn engine(score: &Score, script: &Script) -> Offline {
    Offline::new(score, script, Settings::new(RATE).requests(64).voices(32)).expect("the settings are valid")
}

/// Renders so many eighths of a second, or up to a request that is refused.
pub fn render(offline: &mut Offline, eighths: usize) {
    let mut block = [0.0; 2 * RATE as usize / 8];
    for _ in 0..eighths {
        if offline.render(&mut block).inspect_err(show).is_err() {
            return;
        }
        assert!(block.iter().sum::<f32>().is_finite());
    }
}
