//! Going to the background, and coming back.

use crate::conductor::{Conductor, lock};
use crate::output::Output;
use crate::status::{Status, call};

/// Puts the engine to sleep, so that none of its threads wakes. `output` is NULL unless the music is on a device, which
/// is then closed. A renderer gives silence and keeps its place. Requests wait, and one that a later one overrules goes.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_suspend(conductor: Option<&Conductor>, output: Option<&Output>) -> Status {
    call(|| lock(conductor).map(|game| output.map_or_else(|| game.music.suspend(), Output::suspend)))
}

/// While suspended, frees all audio but the next second of what is playing. Otherwise it does nothing.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_trim_memory(conductor: Option<&Conductor>) -> Status {
    call(|| lock(conductor).map(|game| game.music.trim_memory()))
}

/// Ends a suspension. `output` is as for barline_suspend.
/// Thread: game. It waits for audio that was freed, and other calls on the conductor wait for it.
#[unsafe(no_mangle)]
pub extern "C" fn barline_wake(conductor: Option<&Conductor>, output: Option<&Output>) -> Status {
    call(|| {
        lock(conductor)?.music.wake();
        Ok(output.map_or(Ok(()), Output::wake)?)
    })
}
