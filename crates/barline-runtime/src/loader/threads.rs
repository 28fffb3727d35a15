//! Drives a loader on threads: one watches the renderer, and a few read.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::{Loader, Rest};
use crate::{Error, ErrorKind, Result};

/// How often the renderer's needs are looked at. Waking a thread can take a lock, so the audio thread never does.
const POLL: Duration = Duration::from_millis(10);
/// The same, while the whole score is in memory.
const POLL_WHEN_COMPLETE: Duration = Duration::from_millis(50);

struct Crew {
    /// `None` once the store is gone.
    loader: Mutex<Option<Loader>>,
    has_work: Condvar,
}

impl Loader {
    /// Runs the loader on threads of its own, which end and free everything when the store is dropped.
    ///
    /// # Errors
    /// If the system cannot start a thread.
    pub fn spawn(self) -> Result<()> {
        let handle = self.publisher.handle();
        let crew = Arc::new(Crew { loader: Mutex::new(Some(self)), has_work: Condvar::new() });
        let start = |name: &str, work: fn(&Crew)| {
            let crew = crew.clone();
            thread::Builder::new().name(name.into()).spawn(move || work(&crew)).map(|thread| handle.keep(thread))
        };
        // At least two, so that one slow file does not hold up the rest.
        let readers = thread::available_parallelism().map_or(2, usize::from).clamp(2, 4);
        let started = (0..readers).try_for_each(|_| start("barline-reader", Crew::read));
        started.and_then(|()| start("barline-loader", Crew::watch)).map_err(|cause| {
            crew.end();
            handle.join();
            Error::new(ErrorKind::Io, format!("cannot start the loader's thread: {cause}"))
        })
    }
}

impl Crew {
    fn lock(&self) -> MutexGuard<'_, Option<Loader>> {
        self.loader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end(&self) {
        self.lock().take();
        self.has_work.notify_all();
    }

    fn watch(&self) {
        self.lock().iter().for_each(|loader| loader.publisher.wake_this_thread());
        while let Some(pause) = self.poll() {
            pause.map_or_else(thread::park, thread::park_timeout);
        }
        self.end();
    }

    /// Looks once at what is wanted. If there is to be another look, gives the time until it: none while at rest.
    fn poll(&self) -> Option<Option<Duration>> {
        let mut guard = self.lock();
        let loader = guard.as_mut().filter(|loader| !loader.is_abandoned())?;
        loader.poll();
        if loader.report() {
            self.has_work.notify_one();
        }
        Some((loader.rest == Rest::Awake).then(|| if loader.is_complete() { POLL_WHEN_COMPLETE } else { POLL }))
    }

    fn read(&self) {
        let mut guard = self.lock();
        while let Some(loader) = guard.as_mut() {
            loader.poll();
            let job = loader.take_job();
            if loader.report() {
                self.has_work.notify_one();
            }
            let Some(job) = job else {
                guard = self.has_work.wait(guard).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            drop(guard);
            let outcome = job.run();
            guard = self.lock();
            if let Some(loader) = guard.as_mut() {
                loader.finish(outcome);
            }
        }
    }
}
