//! Godot's text format, and the importer. Whatever it writes must be TOML.
//!
//! An input is up to four files, with `===` between them: the source, any other `.tres`, and two `.import` files.
#![no_main]

use std::io::{self, Cursor};
use std::path::Path;
use std::sync::Arc;

use barline::{Files, ReadSeek, Score};
use barline_fuzz::{AnyFile, show};
use barline_tools::import::GodotFile;

const SOURCE: &str = "source.tscn";

struct Parts(Vec<String>);

impl Files for Parts {
    fn open(&self, name: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        let index = match name {
            SOURCE => 0,
            _ if name.ends_with(".tres") => 1,
            _ if name.ends_with(".import") => 2 + name.len() % 2,
            _ if name.ends_with(".wav") => return AnyFile.open(name),
            _ => usize::MAX,
        };
        Ok(Box::new(Cursor::new(self.0.get(index).ok_or(io::ErrorKind::NotFound)?.clone())))
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parts = Arc::new(Parts(text.split("===").map(String::from).collect()));
    let folders = |_: &Path| Box::new(parts.clone()) as Box<dyn Files>;
    let Ok(source) = GodotFile::open_in(&folders, Path::new(SOURCE)) else { return };
    let Ok(score) = source.import(None, Some(Path::new(".")), Path::new("score.toml")) else { return };
    assert_eq!(score.text.parse::<toml_edit::DocumentMut>().err(), None);
    drop(Score::parse(&score.text, AnyFile).inspect_err(show));
});
