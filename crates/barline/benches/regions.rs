//! The cost of a block with 100 regions in the score, and with 10,000.
//!
//! `cargo bench -p barline --bench regions`

use barline::{Audio, Enter, Go, Grid, MemoryFiles, Offline, Position, Result, Score, Script, Settings};
use cpu_time::ThreadTime;
use fastrand::Rng;

const RATE: u32 = 48_000;
const BLOCK: usize = 512;
const BLOCKS: usize = 2_000;
const LAYERS: usize = 4;

/// One segment, in each of whose layers a region of 300 ms starts on every eighth note.
fn score(regions: usize) -> Result<Score> {
    let (mut rng, eighths) = (Rng::with_seed(1), regions / LAYERS);
    let mut text = format!("tempo = 120\nstart = 'a'\n[segments.a]\nlength = '{}ms'\n", 250 * eighths);
    for layer in 0..LAYERS {
        let region = |eighth: usize| {
            let (at, from) = (250 * eighth, rng.u32(..3_700));
            format!("{{ file = 'f', at = '{at}ms', from = '{from}ms', length = '300ms', fade_out = '50ms' }},")
        };
        text += &format!("layers.l{layer}.regions = [{}]\n", (0..eighths).map(region).collect::<String>());
    }
    let noise: Vec<f32> = (0..8 * RATE).map(|_| rng.f32() - 0.5).collect();
    Score::parse(&text, MemoryFiles::new().with("f", Audio::new(noise, 2, RATE)))
}

/// The microseconds that a block takes, if every so many blocks the game asks for another place.
fn turn(offline: &mut Offline, regions: usize, every: usize, rng: &mut Rng) -> Result<f64> {
    let (segment, mut block) = (offline.conductor().score().segment("a")?, [0.0; 2 * BLOCK]);
    let started = ThreadTime::now();
    for count in 1..=BLOCKS {
        if count % every == 0 {
            let place = Position::seconds(f64::from(rng.u32(..(250 * regions / LAYERS) as u32)) / 1e3);
            offline.conductor().go(Go::to(segment).restart().at(Grid::Now).enter(Enter::At(place)))?;
        }
        offline.render(&mut block)?;
        offline.events().for_each(drop);
    }
    assert!(block.iter().any(|&sample| sample != 0.0));
    Ok(started.elapsed().as_secs_f64() * 1e6 / BLOCKS as f64)
}

fn main() -> Result<()> {
    let (sizes, mut rng) = ([100, 10_000], Rng::with_seed(2));
    let engine = |regions| Offline::new(&score(regions)?, &Script::default(), Settings::new(RATE));
    let mut engines = [engine(sizes[0])?, engine(sizes[1])?];
    for (case, every) in [("playing", usize::MAX), ("entering anew every 20 blocks", 20)] {
        let mut times = [Vec::new(), Vec::new()];
        for size in (0..2).cycle().take(2 * 21) {
            times[size].push(turn(&mut engines[size], sizes[size], every, &mut rng)?);
        }
        let [few, many] = times.map(|mut times| *times.select_nth_unstable_by(10, f64::total_cmp).1);
        println!("{case}: {few:.2} µs with 100 regions, {many:.2} µs with 10,000: {:.2}×", many / few);
    }
    Ok(())
}
