//! Notices that a device is lost, and opens another.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::stream::{Backend, Deck, DeviceStream};
use super::{LONGEST_ANSWER, OutputStatus, no_answer};
use crate::{EventKind, Result};

/// A system that hangs in every call keeps a thread each time. At this many, no more is tried until one returns.
pub(super) const MOST_STREAMS: usize = 64;

/// How long things may take.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// Between two looks at the stream.
    pub(super) tick: Duration,
    /// For a device to open, after one was lost.
    pub(super) open: Duration,
    /// For the first buffer to be played. A wireless device takes seconds to wake.
    pub(super) start: Duration,
    /// For the next callback, beyond the length of the buffer.
    pub(super) stall: Duration,
    /// Between attempts to open, at most. The wait doubles from one tick.
    pub(super) retry: Duration,
    /// For a device to close at the end.
    pub(super) close: Duration,
}

impl Default for Patience {
    fn default() -> Patience {
        let ms = Duration::from_millis;
        Patience {
            tick: ms(50),
            open: LONGEST_ANSWER,
            start: ms(3000),
            stall: ms(500),
            retry: ms(2000),
            close: ms(500),
        }
    }
}

/// The output was dropped.
struct Stopped;

pub(super) struct Supervisor {
    pub(super) backend: Arc<dyn Backend>,
    pub(super) deck: Arc<Deck>,
    pub(super) stopped: Receiver<()>,
    pub(super) patience: Patience,
}

impl Supervisor {
    pub(super) fn open_first(&self) -> Result<(DeviceStream, OutputStatus)> {
        let stream = DeviceStream::open(self.backend.clone(), self.deck.clone())?;
        let status = stream.answer(LONGEST_ANSWER).unwrap_or_else(|| Err(no_answer()))?;
        self.connect(&stream, &status);
        Ok((stream, status))
    }

    pub(super) fn run(self, (mut stream, mut status): (DeviceStream, OutputStatus)) {
        while self.watch(&stream, &status, u64::MAX).is_ok() {
            // A stream that was moved still plays, so what it has buffered is heard before it is closed.
            if stream.is_rerouted() && self.sleep(buffer_time(&status)).is_err() {
                break;
            }
            drop(stream);
            self.deck.change_device(None, |renderer| renderer.notify(EventKind::DeviceLost));
            let Ok(reopened) = self.reopen() else { return };
            (stream, status) = reopened;
            self.connect(&stream, &status);
        }
        stream.close(self.patience.close);
    }

    /// Opens a device whenever one can be had, and runs.
    pub(super) fn run_again(self) {
        if let Ok((stream, status)) = self.reopen() {
            self.connect(&stream, &status);
            self.run((stream, status));
        }
    }

    fn connect(&self, stream: &DeviceStream, status: &OutputStatus) {
        self.deck.change_device(Some(status.clone()), |renderer| {
            renderer.set_output_rate(status.rate).expect("a backend opens only a rate that is in range");
            renderer.set_latency(status.latency);
            renderer.shared().tally.excuse_the_gap();
            renderer.notify(EventKind::DeviceOpened(status.rate));
        });
        stream.connect(!stream.is_rerouted());
    }

    fn sleep(&self, time: Duration) -> Result<(), Stopped> {
        match self.stopped.recv_timeout(time) {
            Err(RecvTimeoutError::Timeout) => Ok(()),
            _ => Err(Stopped),
        }
    }

    /// Watches until the device has taken `enough` frames (true) or is lost (false).
    ///
    /// A lost device may send no error, or a harmless one, so only its count of frames is believed. Time is counted in
    /// ticks, so that a process that was stopped in a debugger does not think that its device was.
    fn watch(&self, stream: &DeviceStream, status: &OutputStatus, enough: u64) -> Result<bool, Stopped> {
        let (mut frames, mut still_for) = (stream.frames(), Duration::ZERO);
        while frames < enough {
            self.sleep(self.patience.tick)?;
            let before = std::mem::replace(&mut frames, stream.frames());
            still_for = if frames == before { still_for + self.patience.tick } else { Duration::ZERO };
            let allowed = if frames < proof_of_life(status) { self.patience.start } else { self.patience.stall };
            if stream.is_rerouted() || still_for > allowed + buffer_time(status) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn reopen(&self) -> Result<(DeviceStream, OutputStatus), Stopped> {
        let mut wait = self.patience.tick;
        loop {
            if let Some(opened) = self.try_to_open()? {
                return Ok(opened);
            }
            self.sleep(wait)?;
            wait = (wait * 2).min(self.patience.retry);
        }
    }

    fn try_to_open(&self) -> Result<Option<(DeviceStream, OutputStatus)>, Stopped> {
        if self.deck.streams() >= MOST_STREAMS {
            return Ok(None);
        }
        let Ok(stream) = DeviceStream::open(self.backend.clone(), self.deck.clone()) else { return Ok(None) };
        let (mut answer, mut waited) = (None, Duration::ZERO);
        while answer.is_none() && waited < self.patience.open {
            self.sleep(Duration::ZERO)?;
            answer = stream.answer(self.patience.tick);
            waited += self.patience.tick;
        }
        let Some(Ok(status)) = answer else { return Ok(None) };
        // It gets silence until it is seen to play. One that only fills its buffer would eat music at each attempt.
        Ok(self.watch(&stream, &status, proof_of_life(&status))?.then_some((stream, status)))
    }
}

/// More frames than a device takes just to fill its buffer.
fn proof_of_life(status: &OutputStatus) -> u64 {
    2 * u64::from(status.latency) + 1
}

pub(super) fn buffer_time(status: &OutputStatus) -> Duration {
    Duration::from_secs(status.latency.into()) / status.rate
}
