//! A stand-in for a device, which asks for blocks in real time and plays none.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::stream::{Backend, Port};
use super::{OutputStatus, no_thread};
use crate::Result;

/// A timer that is later than this, as after the machine has slept, does not hurry through the music to catch up.
const MOST_LATENESS: Duration = Duration::from_millis(500);

pub(super) struct Timer {
    pub(super) rate: u32,
    pub(super) block: u32,
}

impl Backend for Timer {
    fn play(&self, port: &Port, running: &mut dyn FnMut(OutputStatus)) -> Result<()> {
        thread::scope(|scope| {
            let (_keep_ticking, stopped) = mpsc::channel();
            let ticker = thread::Builder::new().name("barline-timer".into());
            ticker.spawn_scoped(scope, move || self.tick(port, &stopped)).map_err(no_thread)?;
            running(OutputStatus { device: "timer".into(), rate: self.rate, latency: self.block, is_timer: true });
            Ok(())
        })
    }
}

impl Timer {
    fn tick(&self, port: &Port, stopped: &Receiver<()>) {
        let mut block = vec![0.0; 2 * self.block as usize];
        let (mut start, mut frames) = (Instant::now(), 0);
        loop {
            port.fill(&mut block);
            frames += u64::from(self.block);
            let due = start + Duration::from_secs(frames) / self.rate;
            if stopped.recv_timeout(due.saturating_duration_since(Instant::now())) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            if due.elapsed() > MOST_LATENESS {
                (start, frames) = (Instant::now(), 0);
            }
        }
    }
}
