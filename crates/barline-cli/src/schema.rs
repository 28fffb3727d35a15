//! `barline schema`.

use std::process::ExitCode;

pub fn run() -> anyhow::Result<ExitCode> {
    crate::terminal::say(barline_runtime::score::json_schema().trim_end())?;
    Ok(ExitCode::SUCCESS)
}
