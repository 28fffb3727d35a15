//! The audio thread's cost of mixing stems from memory.

use anyhow::{Context, Result};
use cpu_time::ThreadTime;

use crate::engine::{ENGINES, Player, bare};
use crate::workload::{Case, Workload};
use crate::{check, loading, table};

const CASES: [Case; 5] = [Case::Steady, Case::Steady16, Case::Fading, Case::FadingApart, Case::Resampled];
const STEM_COUNTS: [usize; 3] = [8, 32, 128];
pub const USUAL_BLOCK: usize = 512;
const SHORT_BLOCKS: [usize; 2] = [128, 64];

/// Engines take turns, so that a noisy moment falls on all of them. The rounds cross the end of the loop.
const ROUNDS: usize = 11;
const ROUND_FRAMES: usize = 96 * 512;

/// Nanoseconds for each stereo frame of each stem: the median round of each engine, then of the bare loop.
fn measure(workload: &Workload, block: usize) -> Result<Vec<f64>> {
    let mut players: Vec<(&str, Player)> = Vec::new();
    for engine in ENGINES {
        players.push((engine.name(), engine.mix(workload, block).context(engine.name())?));
    }
    players.extend(bare::mix(workload).map(|player| ("the bare loop", player)));

    let rounds = take_turns(players.iter_mut().map(|(_, player)| player), workload.stems.len(), block);
    for ((name, _), rounds) in players.iter().zip(&rounds) {
        let case = workload.case.name();
        check::output(workload, &rounds.windows).with_context(|| format!("{name} played `{case}` wrongly"))?;
    }
    Ok(rounds.iter().map(Rounds::cost).collect())
}

/// What one player did in each round.
#[derive(Default)]
pub struct Rounds {
    costs: Vec<f64>,
    /// The last frames of each, with the number of the first of them.
    pub windows: Vec<(usize, Vec<f32>)>,
}

impl Rounds {
    pub fn cost(&self) -> f64 {
        table::quantile(&self.costs, 0.5)
    }
}

pub fn take_turns<'a>(players: impl Iterator<Item = &'a mut Player>, stems: usize, block: usize) -> Vec<Rounds> {
    let mut players: Vec<_> = players.map(|player| (player, Rounds::default())).collect();
    let mut window = vec![0.0; 2 * check::WINDOW];
    for round in 1..=ROUNDS {
        for (player, rounds) in &mut players {
            let began = ThreadTime::now();
            for _ in 0..ROUND_FRAMES / check::WINDOW {
                window.chunks_mut(2 * block).for_each(&mut **player);
            }
            rounds.costs.push(began.elapsed().as_nanos() as f64 / (ROUND_FRAMES * stems) as f64);
            rounds.windows.push((round * ROUND_FRAMES - check::WINDOW, window.clone()));
        }
    }
    players.into_iter().map(|(_, rounds)| rounds).collect()
}

pub fn print_json(engine: &str, case: &str, stems: usize, cost: f64) {
    println!(r#"{{"engine":"{engine}","case":"{case}","stems":{stems},"ns_per_stem_frame":{cost:.4}}}"#);
}

fn print(title: &str, blocks: &[usize]) -> Result<()> {
    let mut columns = vec!["Case", "Stems", "Block"];
    columns.extend(ENGINES.map(|engine| engine.name()));
    columns.extend(["Bare loop", "Fastest peer ÷ Barline"]);
    table::start(&format!("{title}, ns per stereo stem-frame"), &columns);
    for case in CASES {
        for stems in STEM_COUNTS {
            let workload = Workload::new(case, stems);
            for &block in blocks {
                let costs = measure(&workload, block)?;
                let fastest_peer = costs[1..ENGINES.len()].iter().copied().fold(f64::INFINITY, f64::min);
                let mut cells = vec![case.name().to_owned(), stems.to_string(), block.to_string()];
                cells.extend(costs.iter().map(|cost| format!("{cost:.2}")));
                cells.resize(columns.len() - 1, String::new());
                cells.push(format!("{:.1}", fastest_peer / costs[0]));
                table::row(&cells);
            }
        }
    }
    Ok(())
}

fn note_on_loading() -> Result<()> {
    let (resampled, plain) = (loading::cost(Case::Resampled)?, loading::cost(Case::Steady)?);
    println!(
        "\nIn `resampled` the peers resample each pass as they play. Barline does so once, on its loader's threads:"
    );
    println!("loading then takes {resampled:.1} ns per stem-frame, where it takes {plain:.1} at the output's rate.");
    Ok(())
}

pub fn by_stems() -> Result<()> {
    print("Mixing", &[USUAL_BLOCK])?;
    note_on_loading()
}

pub fn by_blocks() -> Result<()> {
    print("Mixing in short blocks", &SHORT_BLOCKS)?;
    println!("\nHere too, Barline has resampled at load.");
    Ok(())
}

pub fn json() -> Result<()> {
    for case in [Case::Steady, Case::Fading, Case::Resampled] {
        for stems in STEM_COUNTS {
            for (engine, cost) in ENGINES.iter().zip(measure(&Workload::new(case, stems), USUAL_BLOCK)?) {
                print_json(engine.name(), case.name(), stems, cost);
            }
        }
    }
    Ok(())
}
