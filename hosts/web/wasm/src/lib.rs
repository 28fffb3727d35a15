//! Barline for a browser. One module runs as three instances that share no memory:
//!
//! ```text
//! page ─ requests ─▶ player ─ what it needs ─▶ loader
//!      ◀─ events ───        ◀─ chunks ────────
//! (main thread)   (AudioWorklet)              (Worker)
//! ```
//!
//! Each compiles the same score, so an id means the same in all three. Text stays with the page and decoding with the
//! loader; the player takes and gives plain data. `../../src/core.ts` is the other side of this interface.

#![allow(unsafe_code, reason = "this crate is a foreign interface")]

mod files;
mod loader;
mod page;
mod player;
mod wire;

use std::cell::RefCell;
use std::thread::LocalKey;

use barline::{Error, Result, Score, Settings};

thread_local! {
    static OPENED: RefCell<Option<OpenScore>> = const { RefCell::new(None) };
}

struct OpenScore {
    score: Score,
    settings: Settings,
}

/// Compiles the score whose name is the input. Every instance starts with this.
// SAFETY: here and for every export, nothing else in the module has the name.
#[unsafe(no_mangle)]
extern "C" fn score_open(rate: u32, memory_budget: f64, most_requests: usize) {
    let settings = Settings::new(rate).memory_budget(memory_budget as usize).requests(most_requests);
    let score = Score::open_in(files::Downloads, &wire::input_text());
    OPENED.set(wire::or_fail(score).map(|score| OpenScore { score, settings }));
}

/// Runs an export on this instance's state. An error goes to JavaScript, which throws it.
fn with<S, T: Default>(state: &'static LocalKey<RefCell<Option<S>>>, export: impl FnOnce(&mut S) -> Result<T>) -> T {
    let result = state.with_borrow_mut(|state| match state {
        Some(state) => export(state),
        None => Err(Error::invalid("the score is not open")),
    });
    wire::or_fail(result).unwrap_or_default()
}
