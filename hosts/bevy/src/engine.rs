//! A score that is playing: its conductor, and whatever calls its renderer.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use barline::{Conductor, Error, Output, Renderer, Result, Score, Settings};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setup {
    pub settings: Option<Settings>,
    pub game_renders: bool,
}

pub(crate) struct Engine {
    pub conductor: Conductor,
    /// Until the game takes it, if the game renders.
    pub renderer: Option<Renderer>,
    /// Why there is no sound, until that has been reported.
    pub device_error: Option<Error>,
    _output: Option<Output>,
    /// Dropping this ends the silent rendering.
    _silence: Option<mpsc::Sender<()>>,
}

impl Engine {
    /// This waits for the first audio and for the device, so it is not for a system.
    pub fn start(score: &Score, setup: Setup) -> Result<Engine> {
        let device_rate = || (!setup.game_renders).then(Output::default_rate)?.ok();
        let settings = setup.settings.or_else(|| device_rate().map(Settings::new)).unwrap_or_default();
        let (conductor, renderer) = barline::start(score, settings)?;
        let engine = Engine { conductor, renderer: None, device_error: None, _output: None, _silence: None };
        if setup.game_renders {
            return Ok(Engine { renderer: Some(renderer), ..engine });
        }
        match Output::open(renderer) {
            Ok(output) => Ok(Engine { _output: Some(output), ..engine }),
            Err(error) => {
                let (conductor, renderer) = barline::start(score, settings)?;
                Ok(Engine { conductor, device_error: Some(error), _silence: Some(render_silently(renderer)), ..engine })
            }
        }
    }
}

/// A game that waits for a beat or an outcome must go on when the machine has no sound.
fn render_silently(mut renderer: Renderer) -> mpsc::Sender<()> {
    const BLOCK_FRAMES: usize = 512;
    let (alive, dropped) = mpsc::channel();
    thread::spawn(move || {
        let (start, mut block) = (Instant::now(), [0.0; 2 * BLOCK_FRAMES]);
        loop {
            renderer.render(&mut block);
            let due = Duration::from_secs_f64(renderer.frame().0 as f64 / f64::from(renderer.rate()));
            if dropped.recv_timeout(due.saturating_sub(start.elapsed())) != Err(RecvTimeoutError::Timeout) {
                break;
            }
        }
    });
    alive
}
