//! `barline devices`.

use std::process::ExitCode;

use barline::Output;

use crate::terminal;

pub fn run() -> anyhow::Result<ExitCode> {
    let devices = Output::devices()?;
    if devices.is_empty() {
        terminal::warn("there is no output device");
    }
    for device in devices {
        terminal::say(format!("{} {}", if device.is_default { '*' } else { ' ' }, device.name))?;
    }
    Ok(ExitCode::SUCCESS)
}
