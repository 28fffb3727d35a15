//! Requests: any of them as a line of a script, and the common ones by name, which needs no quoting or formatting.

use std::mem::MaybeUninit;

use barline::script::parse_request;
use barline::{Clock, Frame, Request, Ticket, When};
use barline_runtime::text::parse_grid;

use crate::arguments::{Text, array, clear, length};
use crate::conductor::{Conductor, lock};
use crate::status::{Result, Status, call};

/// `BARLINE_NOW` in the header.
pub const NOW: i64 = i64::MIN;

/// A frame from C, kept where sums of frames cannot overflow.
pub fn frame_in(frame: i64) -> Frame {
    Frame(frame).clamp(Frame::LONG_AGO, Frame::NEVER)
}

pub fn clock_in(score: &barline::Score, clock: &Text) -> Result<Clock> {
    Ok(match clock.optional("clock")? {
        None | Some("score") => Clock::Score,
        Some(name) => score.clock(name)?.into(),
    })
}

/// Runs the body of a function that gives a ticket.
pub fn request(
    conductor: Option<&Conductor>,
    ticket: Option<&mut MaybeUninit<u64>>,
    ask: impl FnOnce(&mut barline::Conductor) -> Result<Ticket>,
) -> Status {
    let ticket = clear(ticket);
    call(|| {
        let given = ask(&mut lock(conductor)?.music)?;
        ticket.into_iter().for_each(|ticket| *ticket = given.0);
        Ok(())
    })
}

/// The same, for a request that is stamped now.
fn ask(
    conductor: Option<&Conductor>,
    ticket: Option<&mut MaybeUninit<u64>>,
    make: impl FnOnce(&barline::Score) -> Result<Request>,
) -> Status {
    request(conductor, ticket, |music| Ok(music.ask(make(music.score())?)?))
}

/// Asks for a segment, a group, "stop" or "return", under the score's rules.
/// Like every request, it gives a ticket, which is never 0 and gets exactly one outcome among the events.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_go(
    conductor: Option<&Conductor>,
    target: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| Ok(Request::Go(score.target(target.get("target")?)?.into())))
}

/// barline_go, for a game that asks on every frame: an intro plays once, and an ending stays over.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_want(
    conductor: Option<&Conductor>,
    target: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| Ok(Request::Want(score.target(target.get("target")?)?.into())))
}

/// Interrupts the music until barline_pop. The highest priority plays.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_push(
    conductor: Option<&Conductor>,
    target: Text,
    priority: i32,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| Ok(Request::Push(score.target(target.get("target")?)?.into(), priority)))
}

/// Ends the interruption by a target or, with NULL, the topmost one. The music returns to where it was.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_pop(
    conductor: Option<&Conductor>,
    target: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| {
        Ok(Request::Pop(target.optional("target")?.map(|name| score.target(name)).transpose()?))
    })
}

/// Sets a parameter to a number. A boolean is 0 or 1.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_set(
    conductor: Option<&Conductor>,
    parameter: Text,
    value: f32,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| Ok(Request::Set(score.parameter(parameter.get("parameter")?)?, value, None)))
}

/// Sets a parameter to one of its named states.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_set_state(
    conductor: Option<&Conductor>,
    parameter: Text,
    state: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| {
        let parameter = score.parameter(parameter.get("parameter")?)?;
        Ok(Request::Set(parameter, score.state(parameter, state.get("state")?)?, None))
    })
}

/// Plays a stinger on its grid.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_stinger(
    conductor: Option<&Conductor>,
    stinger: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| Ok(Request::Stinger(score.stinger(stinger.get("stinger")?)?, None)))
}

/// Starts a clip on a frame, or at BARLINE_NOW. If the frame has been rendered, the outcome is BARLINE_EVENT_DROPPED.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_play_at(
    conductor: Option<&Conductor>,
    clip: Text,
    frame: i64,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    let when = if frame == NOW { When::Now } else { When::Frame(frame_in(frame)) };
    ask(conductor, ticket, |score| Ok(Request::Play(score.clip(clip.get("clip")?)?, when, 1.0)))
}

/// Starts a clip on a grid, such as "bar" or "1/8", of a named clock or, with NULL, of the score.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_play_on(
    conductor: Option<&Conductor>,
    clip: Text,
    clock: Text,
    grid: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    ask(conductor, ticket, |score| {
        let when = When::on(clock_in(score, &clock)?, parse_grid(grid.get("grid")?, |cue| score.cue(cue))?);
        Ok(Request::Play(score.clip(clip.get("clip")?)?, when, 1.0))
    })
}

/// Makes any request, written as a line of a script with no time: "pause", "go boss at beat fade 1s", "tempo 150",
/// "subscribe 1/8 on drums", "move 7 at 96000f". Where a script has a label, write the ticket's number.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_ask(
    conductor: Option<&Conductor>,
    line: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    barline_ask_at(conductor, NOW, line, ticket)
}

/// The same, as if it were asked on a later frame. If that frame has been rendered, this is barline_ask.
/// Thread: game.
#[unsafe(no_mangle)]
pub extern "C" fn barline_ask_at(
    conductor: Option<&Conductor>,
    frame: i64,
    line: Text,
    ticket: Option<&mut MaybeUninit<u64>>,
) -> Status {
    request(conductor, ticket, |music| {
        Ok(music.ask_at(frame_in(frame), parse_request(line.get("line")?, music.score(), music.rate())?)?)
    })
}

/// Makes `count` requests on one frame, in order: all of them or, on failure, none. `tickets` is NULL or has room for
/// as many.
/// Thread: game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn barline_ask_together(
    conductor: Option<&Conductor>,
    lines: *const Text,
    count: usize,
    tickets: *mut u64,
) -> Status {
    call(|| {
        let room = if tickets.is_null() { 0 } else { length(tickets, count, 1, "tickets")? };
        // SAFETY: the caller passes room for that many tickets.
        let give = |place: usize, ticket: Ticket| unsafe { tickets.add(place).write(ticket.0) };
        (0..room).for_each(|place| give(place, Ticket(0)));
        // SAFETY: and that many lines.
        let lines = unsafe { array(lines, count, 1, "lines") }?;
        let music = &mut lock(conductor)?.music;
        let parse = |line: &Text| Ok(parse_request(line.get("lines")?, music.score(), music.rate())?);
        let requests = lines.iter().map(parse).collect::<Result<Vec<_>>>()?;
        (0..room).zip(music.batch(&requests)?).for_each(|(place, ticket)| give(place, ticket));
        Ok(())
    })
}
