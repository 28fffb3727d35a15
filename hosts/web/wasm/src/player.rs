//! The AudioWorklet's instance: the renderer, and the conductor that feeds it between blocks.

use std::cell::RefCell;

use barline::{Clock, Conductor, Event, Frame, Id, Renderer, Request};
use barline_runtime::engine::{Loading, arrange, assemble};
use barline_runtime::loader::{Feeder, Link, handover};

use crate::wire::{self, Channel};
use crate::{OPENED, OpenScore, with};

thread_local! {
    static PLAYER: RefCell<Option<Player>> = const { RefCell::new(None) };
}

struct Player {
    conductor: Conductor,
    renderer: Renderer,
    feeder: Feeder,
    /// The left channel, then the right.
    block: Vec<f32>,
    events: Vec<Event>,
}

/// Gives the id of the segment that plays first, or -1.
#[unsafe(no_mangle)]
extern "C" fn player_start() -> isize {
    with(&OPENED, |OpenScore { score, settings }| {
        let (feeder, store) = handover();
        let arrangement = arrange(score, *settings)?;
        let (mut conductor, renderer) = assemble(score, arrangement, *settings, Box::new(store), Loading::Elsewhere);
        let first = conductor.playhead_at(Clock::Score, Frame(0)).segment;
        PLAYER.set(Some(Player { conductor, renderer, feeder, block: Vec::new(), events: Vec::with_capacity(256) }));
        Ok(first.map_or(-1, |segment| segment.index() as isize))
    })
}

/// # Safety
/// The input must be a reply of `page_request` or `page_state`.
#[unsafe(no_mangle)]
unsafe extern "C" fn player_ask(stamp: f64) {
    // SAFETY: those replies are requests.
    let request = unsafe { wire::input_head::<Request>() };
    let stamp = if stamp < 0.0 { Frame::LONG_AGO } else { Frame(stamp as i64) };
    with(&PLAYER, |player| player.conductor.ask_at(stamp, request).map(drop))
}

/// # Safety
/// The input must be a message that the loader sent to the player.
#[unsafe(no_mangle)]
unsafe extern "C" fn player_deliver() {
    // SAFETY: the loader sends the player nothing but deliveries.
    let delivery = unsafe { wire::input_delivery() };
    with(&PLAYER, |player| {
        player.feeder.send(delivery);
        player.feeder.flush();
        Ok(())
    })
}

/// Renders a block and gives its address. Its events go to the page, and a new demand to the loader.
#[unsafe(no_mangle)]
extern "C" fn player_render(frames: usize) -> *const f32 {
    with(&PLAYER, |Player { conductor, renderer, feeder, block, events }| {
        block.resize(2 * frames, 0.0);
        let (left, right) = block.split_at_mut(frames);
        renderer.render_planar(left, right);
        feeder.flush();
        feeder.receive().into_iter().for_each(wire::send_wanted);
        events.clear();
        events.extend(conductor.events());
        if !events.is_empty() {
            wire::send(Channel::Page, (), events);
        }
        Ok(block.as_ptr())
    })
}

#[unsafe(no_mangle)]
extern "C" fn player_playhead(frame: f64) {
    with(&PLAYER, |player| {
        wire::send::<_, u8>(Channel::Reply, player.conductor.playhead_at(Clock::Score, Frame(frame as i64)), &[]);
        Ok(())
    })
}

/// Replies with the state that is being heard, which is `latency` frames behind the renderer.
#[unsafe(no_mangle)]
extern "C" fn player_save(latency: u32) {
    with(&PLAYER, |player| {
        player.renderer.set_latency(latency);
        wire::send_text(Channel::Reply, &player.conductor.save());
        Ok(())
    })
}
