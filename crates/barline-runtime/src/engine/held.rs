//! Requests made while the game is suspended. They will share one stamp, so one that a later one overrules can go.
//!
//! They wait beside the line's queue, from which nothing can be taken back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, TryLockError};

use super::line::Message;
use crate::{Frame, Go, Request, Target, Ticket, When};

pub(crate) struct Held {
    /// Nobody ever waits on this lock, so the audio thread never has a waiter to wake.
    messages: Mutex<Vec<Message>>,
    has_any: AtomicBool,
}

impl Held {
    pub fn new() -> Held {
        let held = Held { messages: Mutex::default(), has_any: false.into() };
        // Some systems allocate a mutex at its first use.
        drop(held.messages.try_lock());
        held
    }

    /// While this holds, later requests must be held too, to keep their order.
    #[inline]
    pub fn has_any(&self) -> bool {
        self.has_any.load(Ordering::Acquire)
    }

    /// Holds a batch. `replaced` gets each message that goes, with the ticket that took its place.
    pub fn add(&self, batch: impl Iterator<Item = Message>, replaced: &mut dyn FnMut(Message, Ticket)) {
        let mut messages = loop {
            match self.messages.try_lock() {
                Ok(guard) => break guard,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        };
        batch.for_each(|message| add(&mut messages, message, replaced));
        self.has_any.store(true, Ordering::Release);
    }

    /// For the audio thread: gives `each` all that is queued, and then what is held, unless the game is adding to that.
    pub fn take_after(&self, queue: &mut rtrb::Consumer<Message>, mut each: impl FnMut(Message)) {
        // Nothing is queued while any are held, so all that is queued now was asked before these.
        let held = self.has_any().then(|| self.messages.try_lock().ok()).flatten();
        queue.read_chunk(queue.slots()).into_iter().flatten().for_each(&mut each);
        if let Some(mut held) = held {
            held.drain(..).for_each(each);
            self.has_any.store(false, Ordering::Release);
        }
    }
}

fn add(messages: &mut Vec<Message>, mut new: Message, replaced: &mut dyn FnMut(Message, Ticket)) {
    // Nothing is dropped across a request of another kind, which may depend on it.
    let values = messages.iter().rposition(|old| !is_value(old)).map_or(0, |at| at + 1);
    if is_value(&new) {
        if let Some(at) = messages[values..].iter().position(|old| sets_the_same(old.request, new.request)) {
            replaced(messages.remove(values + at), new.ticket);
        }
    } else if let Some(go) = music_of(&new)
        && let Some(&old) = messages[..values].last()
        && let Some(earlier) = music_of(&old)
    {
        // Asking again changes nothing (ASK-4), except that a `go` starts what a `want` would leave ended.
        let is_firmer = matches!((old.request, new.request), (Request::Want(_), Request::Go(_)));
        if go.target == earlier.target && !go.restart && go.arrive.is_none() && !is_firmer {
            new.request = old.request;
        }
        let since = messages.split_off(values);
        messages.pop();
        replaced(old, new.ticket);
        since.into_iter().for_each(|value| add(messages, value, replaced));
    }
    messages.push(new);
}

fn is_value(message: &Message) -> bool {
    message.stamp == Frame::LONG_AGO && matches!(message.request, Request::Set(..) | Request::Gain(_, _, When::Now, _))
}

fn sets_the_same(old: Request, new: Request) -> bool {
    match (old, new) {
        (Request::Set(old, _, old_glide), Request::Set(new, _, glide)) => (old, old_glide) == (new, glide),
        (Request::Gain(old, _, _, old_fade), Request::Gain(new, _, _, fade)) => (old, old_fade) == (new, fade),
        _ => false,
    }
}

/// What a `go` or a `want` asks for. A return ends an interruption, so each one counts.
fn music_of(message: &Message) -> Option<Go> {
    let (Request::Go(go) | Request::Want(go)) = message.request else { return None };
    (message.stamp == Frame::LONG_AGO && go.target != Target::Return).then_some(go)
}
