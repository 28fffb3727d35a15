//! Ctrl-C, as something that a loop can look for, so that it leaves no draft behind and loses no recording.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// What a shell reports for a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// Notes a request to end the program. A second one ends it at once.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn watch() -> std::io::Result<Interrupt> {
        let asked = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, INTERRUPTED.into(), asked.clone())?;
            flag::register(signal, asked.clone())?;
        }
        Ok(Interrupt(asked))
    }

    /// Also notes that the terminal has been closed. Otherwise that signal is left alone, for the sake of `nohup`.
    pub fn watch_terminal(&self) -> std::io::Result<()> {
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT] {
            flag::register(signal, self.0.clone())?;
        }
        Ok(())
    }

    pub fn came(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Success, unless the program was interrupted.
    pub fn exit_code(&self) -> ExitCode {
        if self.came() { ExitCode::from(INTERRUPTED) } else { ExitCode::SUCCESS }
    }
}
