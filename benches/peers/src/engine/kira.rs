//! Kira, with every sound on the main track unless there are buses.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use kira::backend::{Backend, Renderer};
use kira::clock::ClockSpeed;
use kira::effect::{delay::DelayBuilder, filter::FilterBuilder, reverb::ReverbBuilder};
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::sound::streaming::StreamingSoundData;
use kira::track::{SendTrackBuilder, TrackBuilder};
use kira::{AudioManager, AudioManagerSettings, Decibels, Frame, Mix, Tween};

use super::{Engine, Player};
use crate::workload::effects::{BUSES, DELAY_SECONDS, Effects, FEEDBACK, SEND_DB, SWEEP_SECONDS, sweep};
use crate::workload::{GAIN_DB, Pcm, RATE, Workload, clicks};

pub struct Kira;

/// A back end that hands over the renderer.
struct NoDevice(Option<Renderer>);

impl Backend for NoDevice {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _internal_buffer_size: usize) -> Result<(Self, u32), Infallible> {
        Ok((NoDevice(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

fn manager(internal_buffer_size: usize) -> Result<AudioManager<NoDevice>> {
    Ok(AudioManager::new(AudioManagerSettings { internal_buffer_size, ..Default::default() })?)
}

/// `handles` live as long as the player does.
fn player(mut manager: AudioManager<NoDevice>, handles: impl Sized + 'static) -> Result<Player> {
    let mut renderer = manager.backend_mut().0.take().context("kira did not start")?;
    Ok(Box::new(move |out| {
        let _alive = (&manager, &handles);
        renderer.on_start_processing();
        renderer.process(out, 2);
    }))
}

fn sound(sample_rate: u32, frames: impl Iterator<Item = Frame>) -> StaticSoundData {
    StaticSoundData { sample_rate, frames: frames.collect(), settings: StaticSoundSettings::default(), slice: None }
}

/// Kira holds only floats.
fn looped(stem: &Pcm, rate: u32) -> StaticSoundData {
    let frames = (0..stem.len() / 2).map(|at| Frame::new(stem.sample(2 * at), stem.sample(2 * at + 1)));
    sound(rate, frames).loop_region(..).volume(GAIN_DB)
}

impl Engine for Kira {
    fn name(&self) -> &'static str {
        "kira"
    }

    fn mix(&self, workload: &Workload, block: usize) -> Result<Player> {
        let mut manager = manager(block)?;
        for (index, stem) in workload.stems.iter().enumerate() {
            let mut handle = manager.play(looped(stem, workload.source_rate))?;
            if let Some(seconds) = workload.fade_seconds(index) {
                let tween = Tween { duration: Duration::from_secs_f64(seconds), ..Tween::default() };
                handle.set_volume(Decibels::SILENCE, tween);
            }
        }
        player(manager, ())
    }

    fn effects(&self, workload: &Workload, effects: Effects, block: usize) -> Result<Player> {
        let (mut manager, mut returns, mut buses) = (manager(block)?, Vec::new(), Vec::new());
        if effects.reverb {
            returns
                .push(manager.add_send_track(SendTrackBuilder::new().with_effect(ReverbBuilder::new().mix(Mix::WET)))?);
        }
        if effects.delay {
            let delay = DelayBuilder::new().delay_time(Duration::from_secs_f64(DELAY_SECONDS));
            let delay = delay.feedback(20.0 * FEEDBACK.log10()).mix(Mix::WET);
            returns.push(manager.add_send_track(SendTrackBuilder::new().with_effect(delay))?);
        }
        let band = returns.iter().fold(TrackBuilder::new(), |band, send| band.with_send(send, SEND_DB));
        let mut band = manager.add_sub_track(band)?;
        for index in 0..BUSES {
            let mut bus = TrackBuilder::new();
            if effects.low_pass {
                let ([from, to], duration) = (sweep(index), Duration::from_secs_f64(SWEEP_SECONDS));
                bus.add_effect(FilterBuilder::new().cutoff(from))
                    .set_cutoff(to, Tween { duration, ..Tween::default() });
            }
            buses.push(band.add_sub_track(bus)?);
        }
        for (index, stem) in workload.stems.iter().enumerate() {
            buses[index % BUSES].play(looped(stem, RATE))?;
        }
        player(manager, (returns, band, buses))
    }

    fn clicks(&self, _block: usize) -> Result<Player> {
        // Its clocks move once an internal buffer, so the default is more exact than one of a whole block.
        let mut manager = manager(AudioManagerSettings::<NoDevice>::default().internal_buffer_size)?;
        let mut clock = manager.add_clock(ClockSpeed::TicksPerMinute(clicks::BPM))?;
        let click = sound(RATE, clicks::sound().into_iter().map(Frame::from_mono));
        for beat in 1..=clicks::BEATS {
            manager.play(click.start_time(clock.time() + u64::from(beat)))?;
        }
        clock.start();
        player(manager, clock)
    }

    fn stream(&self, files: &[PathBuf], block: usize) -> Result<Option<Player>> {
        let mut manager = manager(block)?;
        for file in files {
            manager.play(StreamingSoundData::from_file(file)?.volume(GAIN_DB))?;
        }
        player(manager, ()).map(Some)
    }
}
