//! A score that is playing: its conductor, and whatever calls its renderer.

use barline::{Conductor, Error, ErrorKind, Output, OutputOptions, Renderer, Result, Score, Settings};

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
}

impl Engine {
    /// This waits for the first audio and for the device, so it is not for a system.
    pub fn start(score: &Score, setup: Setup) -> Result<Engine> {
        if setup.game_renders {
            let (conductor, renderer) = barline::start(score, setup.settings.unwrap_or_default())?;
            return Ok(Engine { conductor, renderer: Some(renderer), device_error: None, _output: None });
        }
        let device_rate = Output::default_rate();
        let settings = setup.settings.or(device_rate.clone().ok().map(Settings::new)).unwrap_or_default();
        let (conductor, renderer) = barline::start(score, settings)?;
        // A game that waits for a beat or an outcome must go on when the machine has no sound.
        let output = Output::open_with(renderer, &OutputOptions::new().or_timer())?;
        let device_error = output.status().is_some_and(|status| status.is_timer).then(|| {
            device_rate.err().unwrap_or_else(|| Error::new(ErrorKind::Device, "the default device cannot be opened"))
        });
        Ok(Engine { conductor, renderer: None, device_error, _output: Some(output) })
    }
}
