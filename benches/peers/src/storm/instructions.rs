//! The instructions in each block of the storm, which no other program can disturb. Valgrind's callgrind counts them.

use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use barline::Renderer;

use super::{BLOCK, Game, RULE_COUNTS, score};
use crate::table;

/// The argument with which this program runs itself under callgrind.
pub const CHILD: &str = "--counted-storm";
const BLOCKS: usize = 4_000;

/// Callgrind counts only within this function, and writes a total each time that it returns.
#[inline(never)]
fn counted_callback(renderer: &mut Renderer, out: &mut [f32]) {
    renderer.render(out);
    // Not a tail call, or this function would never return.
    std::hint::black_box(out);
}

pub fn child() -> Result<()> {
    for rules in RULE_COUNTS {
        let (mut game, mut renderer) = Game::start(&score(rules)?)?;
        for block in 0..BLOCKS {
            game.ask(block)?;
            counted_callback(&mut renderer, &mut [0.0; 2 * BLOCK]);
        }
    }
    Ok(())
}

pub fn report() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let function = concat!(module_path!(), "::counted_callback");
    let status = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet", "--callgrind-out-file=counts", "--combine-dumps=yes", "--dump-line=no"])
        .args([format!("--toggle-collect={function}"), format!("--dump-after={function}")])
        .arg(env::current_exe()?)
        .arg(CHILD)
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .status()
        .context("this table needs `valgrind`, which could not be run")?;
    ensure!(status.success(), "valgrind failed");

    let text = fs::read_to_string(folder.path().join("counts"))?;
    let totals = text.lines().filter_map(|line| line.strip_prefix("totals: ")?.parse().ok());
    let counts: Vec<f64> = totals.filter(|&count| count > 0.0).collect();
    ensure!(counts.len() == RULE_COUNTS.len() * BLOCKS, "callgrind counted {} blocks", counts.len());
    table::start("Instructions in one block of the storm", &["Rules", "Median", "99.9th percentile", "Most"]);
    for (rules, counts) in RULE_COUNTS.iter().zip(counts.chunks(BLOCKS)) {
        let [median, slow, most] = [0.5, 0.999, 1.0].map(|share| table::quantile(counts, share).to_string());
        table::row(&[rules.to_string(), median, slow, most]);
    }
    Ok(())
}
