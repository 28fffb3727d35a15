//! The model: which music plays on each frame, worked out from `docs/contract.md` alone.
//!
//! It plans nothing. On every frame it asks whether a change may land there, and if not, plays on. It runs `RAMP`
//! frames ahead of its sound, so that a change takes effect at the moment at which it is committed (ASK-6).

mod arrive;
mod change;
mod claims;
mod form;
mod requests;
mod rests;
mod rules;
mod saving;
mod select;
mod supply;
mod ways;

use std::collections::VecDeque;

use self::change::{Bridge, Jump};
use self::claims::Claims;
use self::form::{Draws, Music};
use self::rests::Resting;
use self::saving::Saved;
use self::select::Selector;
use self::supply::Supply;
use self::ways::Ways;
use super::case::*;
use super::stems::Sound;

/// What a frame holds.
pub struct Expected {
    pub sound: Sound,
    /// Whether silence will do as well, since the audio cannot be had.
    pub may_starve: bool,
}

#[derive(Clone, PartialEq)]
pub struct World<'a> {
    case: &'a Case,
    steps: &'a [Step],
    pub ways: Ways,
    /// The frames of output so far.
    pub frame: i64,
    /// Those of them that were not paused.
    clock: i64,
    is_paused: bool,
    /// Pauses and resumes that have been asked for, and the frames on which they take hold.
    holds: VecDeque<(i64, bool)>,
    /// What counts as playing. Under a bridge, that is its target, which has yet to start.
    music: Music,
    bridge: Option<Bridge>,
    /// If `music` is silence, the group whose rest that is.
    resting: Option<Resting>,
    /// Seeks and restores, which are committed on their stamps.
    jumps: VecDeque<Jump>,
    /// What is decided and not yet heard.
    ahead: VecDeque<Sound>,
    /// The last boundary that was decided for a join with no ramp.
    joined: Option<i64>,
    /// When a segment last began other than as a loop, and when the `go` last had a request enter.
    entries: [i64; 2],
    claims: Claims,
    /// For each group.
    draws: Vec<Draws>,
    /// Where each segment was last left (FORM-4).
    left: Vec<i64>,
    /// Where the last transition left the music (STACK-3), which at first is silence. `None` if that is not plain.
    previous: Option<Music>,
    selector: Selector,
    supply: Supply,
    saved: Option<Saved>,
}

impl<'a> World<'a> {
    pub fn new(case: &'a Case) -> World<'a> {
        World {
            case,
            steps: &case.steps,
            ways: Ways::default(),
            frame: 0,
            clock: 0,
            is_paused: false,
            holds: VecDeque::new(),
            music: None,
            bridge: None,
            resting: None,
            jumps: VecDeque::new(),
            ahead: VecDeque::new(),
            joined: None,
            entries: [0; 2],
            claims: Claims::new(),
            draws: vec![Draws::default(); case.groups.len()],
            left: vec![0; case.segments.len()],
            previous: Some(None),
            selector: Selector::default(),
            supply: Supply::new(case),
            saved: None,
        }
    }

    pub fn next_frame(&mut self) -> Expected {
        if self.frame == 0 {
            self.begin();
        }
        while let Some((step, rest)) = self.steps.split_first().filter(|(step, _)| step.frame == self.frame) {
            self.steps = rest;
            self.ask(step);
            self.review();
        }
        self.review();
        while let Some((_, is_paused)) = self.holds.pop_front_if(|(frame, _)| *frame == self.frame) {
            self.is_paused = is_paused;
            self.mind_the_join();
        }
        let expected = if self.is_paused { Expected { sound: Sound::Silence, may_starve: false } } else { self.play() };
        self.frame += 1;
        expected
    }

    /// STATE-1: the music stops, and goes on, 2 ms after the stamp.
    fn hold(&mut self, is_paused: bool) {
        self.holds.push_back((self.frame + RAMP / 2, is_paused));
    }

    /// TIME-4: the start is on frame 0.
    fn begin(&mut self) {
        let start = self.first_selection().or(self.case.start);
        self.music = start.and_then(|target| self.enter(target));
        self.wait_for_the_start();
        for _ in 0..RAMP {
            self.sound();
        }
    }

    /// Does what follows from the state alone, with no request.
    fn review(&mut self) {
        self.select();
        self.settle();
    }

    fn play(&mut self) -> Expected {
        self.change();
        self.sound();
        self.time_the_line();
        self.clock += 1;
        let sound = self.ahead.pop_front().unwrap();
        self.supplied(sound)
    }

    fn sound(&mut self) {
        let (segment, position) = match (&mut self.bridge, &mut self.music) {
            (Some(bridge), _) => (bridge.segment, &mut bridge.position),
            (None, Some(place)) => (place.segment, &mut place.position),
            (None, None) => return self.ahead.push_back(Sound::Silence),
        };
        self.ahead.push_back(Sound::Music { segment, position: *position });
        *position += 1;
    }

    /// The time, on the clock, at which what is being decided will sound.
    fn boundary(&self) -> i64 {
        self.clock + RAMP
    }
}
