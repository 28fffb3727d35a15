//! The Worker's instance: it decodes what the player will need.

use std::cell::RefCell;

use barline::{Id, SegmentId};
use barline_runtime::engine::arrange;
use barline_runtime::loader::{Delivery, Link, Loader, LoaderHandle, Stepper, Wanted};

use crate::wire::{self, Channel};
use crate::{OPENED, OpenScore, files, with};

thread_local! {
    static LOADER: RefCell<Option<(Stepper, LoaderHandle)>> = const { RefCell::new(None) };
    /// The player's last demand, until the loader takes it.
    static WANTED: RefCell<Option<Wanted>> = const { RefCell::new(None) };
}

/// The way to the player's store, through JavaScript.
struct PlayerLink(Wanted);

impl Link for PlayerLink {
    fn send(&mut self, delivery: Delivery) {
        wire::send_delivery(delivery);
    }

    fn receive(&mut self) -> Option<&Wanted> {
        self.0 = WANTED.take()?;
        Some(&self.0)
    }

    /// The page ends the Worker when the player is gone.
    fn is_closed(&self) -> bool {
        false
    }
}

#[unsafe(no_mangle)]
extern "C" fn loader_start(memory_budget: f64) {
    with(&OPENED, |OpenScore { score, settings }| {
        let (arrangement, link) = (arrange(score, *settings)?, Box::new(PlayerLink(Wanted::default())));
        let (loader, handle) = Loader::new(score.files().clone(), arrangement, memory_budget as usize, link);
        LOADER.set(Some((Stepper::new(loader), handle)));
        Ok(())
    })
}

/// # Safety
/// The input must be a message that the player sent to the loader.
#[unsafe(no_mangle)]
unsafe extern "C" fn loader_want() {
    // SAFETY: the player sends the loader nothing but demands.
    WANTED.set(Some(unsafe { wire::input_wanted() }));
}

/// Decodes at most one chunk. Gives false if nothing can be done until a file or a demand arrives.
#[unsafe(no_mangle)]
extern "C" fn loader_step() -> bool {
    // A pack has come whole, and the paths in it are not on the server.
    let is_packed = with(&OPENED, |opened| Ok(opened.score.is_packed()));
    with(&LOADER, |(stepper, handle)| {
        let worked = stepper.step(|path| is_packed || files::has_arrived(path));
        handle.take_errors().iter().for_each(|error| wire::send_error(Channel::Page, error));
        Ok(worked)
    })
}

fn steer<T: Default>(command: impl FnOnce(&LoaderHandle) -> T) -> T {
    with(&LOADER, |(_, handle)| Ok(command(handle)))
}

#[unsafe(no_mangle)]
extern "C" fn loader_expect(segment: usize) {
    steer(|handle| handle.expect(SegmentId::from_index(segment)));
}

#[unsafe(no_mangle)]
extern "C" fn loader_preload(segment: usize) {
    steer(|handle| handle.preload(SegmentId::from_index(segment)));
}

#[unsafe(no_mangle)]
extern "C" fn loader_release(segment: usize) {
    steer(|handle| handle.release(SegmentId::from_index(segment)));
}

#[unsafe(no_mangle)]
extern "C" fn loader_retry() {
    steer(LoaderHandle::retry_all);
}

#[unsafe(no_mangle)]
extern "C" fn loader_is_idle() -> bool {
    steer(LoaderHandle::is_idle)
}

/// Whether a segment can start, or with `whole`, play to its end. It fails if one of the segment's files did.
#[unsafe(no_mangle)]
extern "C" fn loader_is_ready(segment: usize, whole: bool) -> bool {
    with(&LOADER, |(_, handle)| handle.readiness(SegmentId::from_index(segment), whole))
}
