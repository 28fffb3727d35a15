//! The time and the memory that loading a score and checking it take, at 100 and at 1,000 segments.
//!
//! `cargo bench -p barline --features check --bench scale`

use std::f32::consts::TAU;
use std::fmt::Write;
use std::sync::Arc;

use barline::{Audio, MemoryFiles, Score};
use barline_core::arrangement::Arrangement;
use barline_tools::check::check;
use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RATE: u32 = 48_000;

/// Each segment has two files, a `next`, a rule into it, a rule out of it, and a cue that makes its timing unique.
fn score(segments: usize) -> (String, MemoryFiles) {
    let pluck = |frame: u32| {
        let time = (frame % (RATE / 2)) as f32 / RATE as f32;
        0.3 * (TAU * 220.0 * time).sin() * (-14.0 * time).exp()
    };
    let audio = Audio::new((0..4 * RATE).map(pluck).collect::<Vec<_>>(), 1, RATE);
    let (mut text, mut files) = (String::from("tempo = 120\nstart = 's0'\nparameters.x = 0\n"), MemoryFiles::new());
    for index in 0..segments {
        let [next, other] = [1, 7].map(|step| (index + step) % segments);
        files.insert(&format!("{index}a.wav"), audio.clone()).insert(&format!("{index}b.wav"), audio.clone());
        let layers = format!("layers.a = '{index}a.wav'\nlayers.b = {{ file = '{index}b.wav', when = 'x > 0' }}");
        let _ =
            writeln!(text, "[segments.s{index}]\nbars = 2\ncues.own = '{}ms'\nnext = 's{next}'\n{layers}", index + 1);
        let _ = writeln!(text, "[[transitions]]\nto = 's{index}'\nat = 'beat'");
        let _ = writeln!(text, "[[transitions]]\nfrom = 's{index}'\nto = 's{other}'\nfade = '1 beat'");
    }
    (text, files)
}

/// Prints the least CPU time of several runs, and how far the heap grew.
fn measure<T>(label: &str, segments: usize, runs: usize, mut work: impl FnMut() -> T) -> T {
    let mut run = || {
        HEAP.reset_peak_usage();
        let (before, started) = (HEAP.current_usage(), ThreadTime::now());
        let result = work();
        (started.elapsed(), HEAP.peak_usage() - before, result)
    };
    let earlier = (1..runs).map(|_| run().0).min();
    let (last, bytes, result) = run();
    let millis = earlier.unwrap_or(last).min(last).as_secs_f64() * 1e3;
    println!("{label:5} {segments:5} segments {millis:9.1} ms {:7.2} MB", bytes as f64 / 1e6);
    result
}

fn main() -> barline::Result<()> {
    for segments in [100, 1000] {
        let (text, files) = score(segments);
        let files = Arc::new(files);
        let (score, _) = measure("load", segments, 40, || {
            let score = Score::parse(&text, Arc::clone(&files))?;
            let arrangement = Arrangement::new(Arc::clone(score.model()), RATE, None);
            barline::Result::Ok((score, arrangement))
        })?;
        let report = measure("check", segments, 3, || check(&score, RATE, |_, _| {}));
        assert_eq!(report.segments.len(), segments);
    }
    Ok(())
}
