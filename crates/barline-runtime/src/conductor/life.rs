//! Going to the background and coming back, and figures for a log.

use crate::{Conductor, Stats};

impl Conductor {
    /// Puts the engine to sleep, once your audio callback has stopped. With an `Output`, call its `suspend` instead.
    ///
    /// The loader's threads sleep. The renderer, if it is called, gives silence and keeps its place. Requests wait for
    /// [`wake`](Conductor::wake), and a `set`, gain, `go` or `want` that a later one overrules is `Replaced` at once,
    /// so a game may go on making them on every frame.
    pub fn suspend(&self) {
        self.shared.suspend(|| {});
    }

    /// While suspended, frees all audio but the next second of what is playing. Otherwise it does nothing.
    ///
    /// What was freed, preloads too, is loaded again on waking.
    pub fn trim_memory(&self) {
        self.shared.trim();
    }

    /// Ends a suspension. It waits until what can sound soon is in memory, so start your audio callback after it.
    pub fn wake(&self) {
        self.shared.wake();
    }

    /// How the engine is doing.
    pub fn stats(&self) -> Stats {
        self.shared.tally.read(self.memory_used())
    }
}
