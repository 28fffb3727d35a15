//! Finds the audio under a folder, by its content, and listens to it.

use std::path::{Path, PathBuf};

use crate::check::{Envelope, listen};
use anyhow::{Result, ensure};
use barline_runtime::Folder;
use barline_runtime::audio::{AudioInfo, probe};
use walkdir::{DirEntry, WalkDir};

use super::names::FileName;

/// More entries than this are a home folder or a whole game, and not its music.
const MOST_ENTRIES: usize = 20_000;
/// Files with these endings are meant as audio, so failing to read one is worth a word.
const AUDIO_ENDINGS: &str = "aac aif aifc aiff bwf caf flac m4a mp3 oga ogg opus rf64 w64 wav wave wma";

/// An audio file that decodes.
pub struct ScannedFile {
    /// Its path as the score writes it.
    pub path: String,
    /// Its name.
    pub name: FileName,
    /// The name of the subfolder that it is in.
    pub folder: Option<FileName>,
    /// What its headers say.
    pub info: AudioInfo,
    /// Its level over time.
    pub envelope: Envelope,
}

/// What is under a folder.
pub struct Found {
    pub(super) folder: PathBuf,
    /// The audio, in the order of its paths.
    pub(super) files: Vec<ScannedFile>,
    /// Why other files that look like audio are left out.
    pub skipped: Vec<String>,
}

/// Reads a folder and its subfolders, but not hidden ones.
pub fn scan(root: &Path) -> Result<Found> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    let entries: Vec<_> = walk.take(MOST_ENTRIES + 1).collect();
    ensure!(
        entries.len() <= MOST_ENTRIES,
        "{} has over {MOST_ENTRIES} files; name the folder of music",
        root.display()
    );

    let source = Folder::new(root);
    let mut found = Found { folder: root.into(), files: Vec::new(), skipped: Vec::new() };
    for entry in entries {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                let path = entry.path().strip_prefix(root)?;
                let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
                match read(&source, path) {
                    Ok(file) => found.files.push(file),
                    Err(error) if AUDIO_ENDINGS.split(' ').any(|known| known == ending) => {
                        found.skipped.push(format!("{error:#}"))
                    }
                    Err(_) => {}
                }
            }
            Ok(_) => {}
            Err(error) => found.skipped.push(error.to_string()),
        }
    }
    Ok(found)
}

fn read(source: &Folder, path: &Path) -> barline_runtime::Result<ScannedFile> {
    if path.to_str().is_none() {
        return Err(barline_runtime::Error::invalid("its name is not Unicode").in_file(path).with_help("rename it"));
    }
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Ok(ScannedFile {
        info: probe(source, &text)?,
        envelope: listen(source, &text)?,
        name: FileName::new(&path.file_stem().unwrap_or_default().to_string_lossy()),
        folder: text.rsplit_once('/').map(|(folder, _)| FileName::new(&folder.replace('/', " "))),
        path: text,
    })
}
