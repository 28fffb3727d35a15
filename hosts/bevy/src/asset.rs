//! A score and its audio as one asset. Bevy reads every file, so any asset source serves, and a change to any reloads
//! it.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use barline::{Error, Files, ReadSeek, Score};
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;

/// A score, with its audio files in memory as they are encoded. One that is built in code can be added as an asset too.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct ScoreAsset(pub Score);

/// Two files have one revision only if they have the same bytes.
static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

#[derive(Clone)]
struct File {
    bytes: Arc<[u8]>,
    revision: u64,
}

/// The files that have been read so far, or why they could not be.
#[derive(Default)]
struct ReadFiles {
    files: HashMap<String, Result<File, String>>,
    /// What the score asked for that has not been read yet.
    unread: Mutex<Vec<String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ReadFiles {
    fn get(&self, path: &str) -> io::Result<Option<&File>> {
        let file = self.files.get(path).map(|file| file.as_ref().map_err(|why| io::Error::other(why.clone())));
        if file.is_none() {
            lock(&self.unread).push(path.into());
        }
        file.transpose()
    }
}

impl Files for ReadFiles {
    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + Send + Sync>> {
        Ok(Box::new(Cursor::new(self.get(path)?.ok_or(io::ErrorKind::NotFound)?.bytes.clone())))
    }

    /// An unread file passes, so that one try at the score finds many names.
    fn revision(&self, path: &str) -> io::Result<u64> {
        Ok(self.get(path)?.map_or(u64::MAX, |file| file.revision))
    }
}

#[derive(Default, TypePath)]
pub(crate) struct ScoreLoader {
    /// The last version of each file. One that has not changed keeps its revision, so a reload does not decode it
    /// again.
    known: Mutex<HashMap<AssetPath<'static>, KnownFile>>,
}

type KnownFile = (Weak<[u8]>, u64);

impl ScoreLoader {
    fn remember(&self, path: AssetPath<'static>, bytes: Vec<u8>) -> File {
        let mut known = lock(&self.known);
        let last = known.get(&path).and_then(|(last, revision)| Some((last.upgrade()?, *revision)));
        let (bytes, revision) = last
            .filter(|(last, _)| **last == *bytes)
            .unwrap_or_else(|| (bytes.into(), NEXT_REVISION.fetch_add(1, Ordering::Relaxed)));
        // A weak pointer keeps the memory of a slice, so those of scores that are gone must go too.
        known.retain(|_, (last, _)| last.strong_count() > 0);
        known.insert(path, (Arc::downgrade(&bytes), revision));
        File { bytes, revision }
    }

    async fn read(&self, name: &str, context: &mut LoadContext<'_>) -> Result<File, String> {
        let path = context.path().resolve_embed(&AssetPath::from_path_buf(name.replace('\\', "/").into()));
        if path.is_unapproved() {
            return Err("it is outside the assets' folder".into());
        }
        let bytes = context.read_asset_bytes(&path).await.map_err(|cause| cause.to_string())?;
        Ok(self.remember(path, bytes))
    }
}

impl AssetLoader for ScoreLoader {
    type Asset = ScoreAsset;
    type Settings = ();
    type Error = Error;

    /// Bevy reads asynchronously and a score does not, so the score is compiled until it names no unread file.
    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<ScoreAsset, Error> {
        let path = context.path().clone();
        let name = path.path().file_name().unwrap_or_default().to_string_lossy();
        let mut text = Vec::new();
        reader.read_to_end(&mut text).await.map_err(|cause| Error::io("read", path.path(), &cause))?;
        let mut files = HashMap::from([(name.to_string(), Ok(self.remember(path.clone(), text)))]);
        loop {
            let read = Arc::new(ReadFiles { files: files.clone(), ..ReadFiles::default() });
            let score = Score::open_in(read.clone(), &name);
            let unread = mem::take(&mut *lock(&read.unread));
            if unread.is_empty() {
                let score = score.map_err(|error| error.in_file(path.path()))?;
                score.warnings().iter().for_each(|warning| log::warn!("{warning}"));
                return Ok(ScoreAsset(score));
            }
            for name in unread {
                let file = self.read(&name, context).await;
                files.insert(name, file);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["score.toml", "barline"]
    }
}
