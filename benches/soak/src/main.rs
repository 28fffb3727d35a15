//! Holds Barline to its figures for long scores and floods of requests. `docs/performance.md` has the results.
//!
//! `cargo run --release -p soak [CASE...]` needs Linux, for resident memory, and `oggenc`. It fails if a figure misses.

mod flood;
mod music;
mod streaming;

use std::alloc::System;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const RATE: u32 = 48_000;
const BLOCK: usize = 512;
const MB: f64 = 1e6;

type Case = fn(&Path) -> Result<()>;

const CASES: [(&str, Case); 4] = [
    ("first-sound", streaming::first_sound),
    ("long", streaming::long),
    ("scale", streaming::scale),
    ("flood", flood::flood),
];

/// Set for the process that runs one case, so that its memory is that case's alone.
const MUSIC: &str = "SOAK_MUSIC";

fn main() -> Result<()> {
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    if names.is_empty() {
        names = CASES.map(|(name, _)| name.into()).into();
    }
    let find = |name: &String| {
        let case = CASES.iter().find(|case| case.0 == name).map(|case| case.1);
        case.with_context(|| format!("there is no case `{name}`; use {}", CASES.map(|case| case.0).join(", ")))
    };
    let cases = names.iter().map(find).collect::<Result<Vec<Case>>>()?;
    if let Some(folder) = std::env::var_os(MUSIC) {
        return cases.iter().try_for_each(|case| case(Path::new(&folder)));
    }
    let folder = tempfile::tempdir()?;
    music::write(folder.path())?;
    let mut missed = Vec::new();
    for name in names {
        if !Command::new(std::env::current_exe()?).arg(&name).env(MUSIC, folder.path()).status()?.success() {
            missed.push(name);
        }
    }
    ensure!(missed.is_empty(), "missed: {}", missed.join(", "));
    Ok(())
}

/// The most megabytes that this process has had resident.
fn most_resident() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status").context("resident memory is read from Linux's /proc")?;
    let value = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no figure for memory")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / MB)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
