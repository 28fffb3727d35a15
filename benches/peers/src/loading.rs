//! What Barline spends before it plays, where the peers spend while they play; and the memory that audio takes.

use std::fs;
use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use cpu_time::ProcessTime;
use peak_alloc::PeakAlloc;

use crate::engine::barline::{score_of, start_loaded, wav};
use crate::workload::{Case, RATE, Workload};
use crate::{streaming, table};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SECONDS: u32 = 60;
const ROUNDS: usize = 5;

pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let columns = ["File", "Time on all threads", "ns per stem-frame", "Audio in memory", "Whole heap"];
    table::start("Loading a minute of one stereo stem into Barline", &columns);
    for (name, case) in [
        ("16-bit WAV, 48 kHz", Case::Steady16),
        ("Float WAV, 48 kHz", Case::Steady),
        ("Float WAV, 44.1 kHz", Case::Resampled),
    ] {
        let (workload, path) = (Workload::lasting(case, 1, SECONDS), folder.path().join("stem.wav"));
        fs::write(&path, wav(&workload.stems[0], workload.source_rate)?)?;
        row(name, &path)?;
    }
    row("Vorbis, 44.1 kHz", &streaming::vorbis_stems(folder.path(), SECONDS)?[0])
}

fn row(name: &str, file: &PathBuf) -> Result<()> {
    let (mut least, mut audio, mut heap) = (f64::INFINITY, 0, 0);
    for _ in 0..ROUNDS {
        streaming::let_threads_end();
        let (before, began) = (HEAP.current_usage(), ProcessTime::now());
        let (conductor, _renderer) = start_loaded(&score_of(slice::from_ref(file))?)?;
        least = least.min(began.elapsed().as_secs_f64());
        (audio, heap) = (conductor.memory_used(), HEAP.current_usage().saturating_sub(before));
    }
    let megabytes = |bytes: usize| format!("{:.1} MB", bytes as f64 / 1e6);
    let per_frame = 1e9 * least / f64::from(SECONDS * RATE);
    table::row(&[
        name.into(),
        format!("{:.0} ms", 1e3 * least),
        format!("{per_frame:.1}"),
        megabytes(audio),
        megabytes(heap),
    ]);
    Ok(())
}
