//! How far from the beat each engine puts a scheduled click, judged from its audio.

use anyhow::{Result, ensure};

use crate::engine::{ENGINES, Engine, miniaudio};
use crate::table;
use crate::workload::clicks;

const BLOCKS: [usize; 3] = [64, 441, 512];

pub fn report() -> Result<()> {
    table::start("Onset error, frames (negative is early)", &["Engine", "Block 64", "Block 441", "Block 512"]);
    for engine in ENGINES {
        let mut cells = vec![engine.name().to_owned()];
        for block in BLOCKS {
            let errors = errors(engine, block)?;
            cells.push(format!("{:+.1} to {:+.1}", table::quantile(&errors, 0.0), table::quantile(&errors, 1.0)));
        }
        table::row(&cells);
    }
    println!("\nThe miniaudio here is {}.", miniaudio::version());
    Ok(())
}

fn errors(engine: &dyn Engine, block: usize) -> Result<Vec<f64>> {
    let frames = (clicks::exact_frame(clicks::BEATS) as usize + 4096).next_multiple_of(block);
    let mut audio = vec![0.0; 2 * frames];
    audio.chunks_mut(2 * block).for_each(engine.clicks(block)?);
    let onsets: Vec<usize> = (0..frames).filter(|frame| audio[2 * frame].abs() > 0.1).collect();
    ensure!(onsets.len() == clicks::BEATS as usize, "{} played {} clicks", engine.name(), onsets.len());
    Ok(onsets.iter().zip(1..).map(|(&onset, beat)| onset as f64 - clicks::exact_frame(beat)).collect())
}
