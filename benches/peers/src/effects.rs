//! The audio thread's cost of a mix with effects: all of them together, and each alone.

use anyhow::{Context, Result, ensure};

use crate::engine::ENGINES;
use crate::mixing::{Rounds, USUAL_BLOCK, print_json, take_turns};
use crate::workload::effects::{Effects, STEMS};
use crate::workload::{Case, Workload};
use crate::{check, table};

const ROWS: [(&str, Effects); 5] = [
    ("effects", Effects::ALL),
    ("buses alone", Effects::NONE),
    ("low-passes alone", Effects { low_pass: true, ..Effects::NONE }),
    ("reverb alone", Effects { reverb: true, ..Effects::NONE }),
    ("delay alone", Effects { delay: true, ..Effects::NONE }),
];

/// Nanoseconds for each stereo frame of each stem. An engine that lacks an effect is timed without it.
fn measure(workload: &Workload, effects: Effects) -> Result<Vec<f64>> {
    let start = ENGINES.map(|engine| engine.effects(workload, effects.and(engine.has()), USUAL_BLOCK));
    let mut players = start.into_iter().collect::<Result<Vec<_>>>()?;
    let rounds = take_turns(players.iter_mut(), STEMS, USUAL_BLOCK);
    for (engine, rounds) in ENGINES.iter().zip(&rounds) {
        let heard = is_heard(workload, effects.and(engine.has()), &rounds.windows);
        heard.with_context(|| format!("{} played its effects wrongly", engine.name()))?;
    }
    Ok(rounds.iter().map(Rounds::cost).collect())
}

/// No two engines have the same effects, so this asks only that the filters keep closing and that the sends add sound.
fn is_heard(workload: &Workload, effects: Effects, windows: &[(usize, Vec<f32>)]) -> Result<()> {
    if effects == Effects::NONE {
        return check::output(workload, windows);
    }
    let treble =
        |(_, window): &(usize, Vec<f32>)| -> f32 { window.windows(3).map(|run| (run[2] - run[0]).powi(2)).sum() };
    let (first, last) = (&windows[0], &windows[windows.len() - 1]);
    ensure!(treble(last) > 0.0 && (treble(last) < 0.6 * treble(first)) == effects.low_pass, "the filters do not move");
    let fit = check::fit(workload, last.0, 0.0, &last.1);
    ensure!(effects.low_pass || (0.5..0.999).contains(&fit.correlation), "the sends are not heard: {fit:?}");
    Ok(())
}

pub fn report() -> Result<()> {
    let mut columns = vec!["Case"];
    columns.extend(ENGINES.map(|engine| engine.name()));
    columns.push("Fastest peer ÷ Barline");
    table::start("Effects on 32 stems in 8 buses, ns per stereo stem-frame", &columns);
    let workload = Workload::new(Case::Steady, STEMS);
    for (name, effects) in ROWS {
        let costs = measure(&workload, effects)?;
        let fastest_peer = costs[1..].iter().copied().fold(f64::INFINITY, f64::min);
        let mark = |index: usize| if effects.and(ENGINES[index].has()) == effects { "" } else { "*" };
        let mut cells = vec![name.to_owned()];
        cells.extend(costs.iter().enumerate().map(|(index, cost)| format!("{cost:.2}{}", mark(index))));
        cells.push(format!("{:.1}", fastest_peer / costs[0]));
        table::row(&cells);
    }
    println!("\n* Timed without the effect that it lacks: firewheel has no delay, and miniaudio no reverb.");
    Ok(())
}

pub fn json() -> Result<()> {
    let costs = measure(&Workload::new(Case::Steady, STEMS), Effects::ALL)?;
    ENGINES.iter().zip(costs).for_each(|(engine, cost)| print_json(engine.name(), "effects", STEMS, cost));
    Ok(())
}
