//! A game that asks far too often, in real time, beside an audio thread.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use barline::{Conductor, ErrorKind, EventKind, Renderer, Request, Ticket};

use crate::music::{self, SEGMENTS};
use crate::{BLOCK, HEAP, MB, RATE, streaming};

const A_SECOND: usize = 100_000;
const SECONDS: usize = 60;
const REQUESTS: usize = A_SECOND * SECONDS;
/// Audio comes and goes all the while, so it is the heap's peak that must not grow after this many.
const HALF: usize = REQUESTS / 2;

pub fn flood(folder: &Path) -> Result<()> {
    let (conductor, renderer) = barline::start(&music::open(folder, SEGMENTS)?, streaming::settings())?;
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| render_in_real_time(renderer, &is_over));
        let outcome = Game { conductor, open: HashSet::new(), starved: 0 }.run();
        is_over.store(true, Ordering::Relaxed);
        outcome
    })
}

fn render_in_real_time(mut renderer: Renderer, is_over: &AtomicBool) {
    let (start, mut block) = (Instant::now(), [0.0; 2 * BLOCK]);
    while !is_over.load(Ordering::Relaxed) {
        renderer.render(&mut block);
        let due = Duration::from_secs_f64(renderer.frame().0 as f64 / f64::from(RATE));
        thread::sleep(due.saturating_sub(start.elapsed()));
    }
}

struct Game {
    conductor: Conductor,
    /// The tickets that have had no outcome yet.
    open: HashSet<Ticket>,
    starved: usize,
}

impl Game {
    fn poll(&mut self) -> Result<()> {
        thread::sleep(Duration::from_millis(1));
        for event in self.conductor.events() {
            self.starved += usize::from(event.kind == EventKind::Starved);
            if let Some(ticket) = event.ticket.filter(|_| event.is_outcome()) {
                ensure!(self.open.remove(&ticket), "a second outcome: {event:?}");
            }
        }
        Ok(())
    }

    fn poll_for(&mut self, frames: i64) -> Result<()> {
        let until = self.conductor.rendered().frame() + frames;
        while self.conductor.rendered().frame() < until {
            self.poll()?;
        }
        self.poll()
    }

    /// Half the requests repeat the one before, and the rest name any of three segments. The last names a fourth.
    fn run(mut self) -> Result<()> {
        let go = |name| Ok(Request::Go(self.conductor.score().segment(name)?.into()));
        let targets = ["s1", "s2", "s3", "s4"].map(go).into_iter().collect::<Result<Vec<Request>>>()?;
        let (mut random, mut target) = (fastrand::Rng::with_seed(1), 0);
        let (start, mut asked, mut refusals, mut before) = (Instant::now(), 0, 0, None);
        while asked < REQUESTS {
            let due = ((start.elapsed().as_secs_f64() * A_SECOND as f64) as usize).min(REQUESTS);
            while asked < due {
                target = if random.bool() { target } else { random.usize(..3) };
                match self.conductor.ask(targets[if asked + 1 == REQUESTS { 3 } else { target }]) {
                    Ok(ticket) => asked += usize::from(self.open.insert(ticket)),
                    Err(error) if error.kind() == ErrorKind::QueueFull => {
                        refusals += 1;
                        break;
                    }
                    Err(error) => return Err(error.into()),
                }
            }
            self.poll()?;
            if asked >= HALF && before.is_none() {
                before = Some(HEAP.max_allocated() as f64 / MB);
            }
        }
        let seconds = start.elapsed().as_secs_f64();
        let (before, after) = (before.context("too short")?, HEAP.max_allocated() as f64 / MB);
        // Long enough for an entry that was committed to sound, and shorter than the last request's lead.
        self.poll_for(2 * BLOCK as i64)?;
        let pending = self.open.len();
        self.poll_for(10 * i64::from(RATE))?;
        println!(
            "flood: {REQUESTS} requests in {seconds:.1} s, {refusals} asked again after a full queue; {pending} pending \
             at the end, then {} with no outcome; {} starved; a heap of at most {before:.1} MB in the first half \
             and {after:.1} MB in all",
            self.open.len(),
            self.starved
        );
        ensure!(pending == 1 && self.open.is_empty(), "a ticket has no outcome");
        ensure!(seconds < SECONDS as f64 + 1.0, "it could not keep up");
        ensure!(after < before + 2.0, "memory grew");
        Ok(())
    }
}
