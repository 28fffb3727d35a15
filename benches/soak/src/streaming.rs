//! Long scores, streamed by the real loader's threads.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use barline::{Conductor, EventKind, Renderer, Score, Settings};
use barline_runtime::engine::{Loading, arrange, assemble};
use barline_runtime::loader::{self, LoaderHandle};
use cpu_time::ProcessTime;

use crate::music::{self, SEGMENT_SECONDS, SEGMENTS, STEMS};
use crate::{BLOCK, MB, RATE, median, most_resident};

/// A megabyte for each stem that plays, and for each that follows.
const BUDGET: usize = 16_000_000;

pub fn settings() -> Settings {
    Settings::new(RATE).memory_budget(BUDGET)
}

/// From before the score is opened until a block with sound in it has been rendered.
pub fn first_sound(folder: &Path) -> Result<()> {
    let (mut times, mut costs, mut block) = (Vec::new(), Vec::new(), [0.0; 2 * BLOCK]);
    for _ in 0..21 {
        let (start, spent) = (Instant::now(), ProcessTime::now());
        let (_conductor, mut renderer) = barline::start(&music::open(folder, SEGMENTS)?, settings())?;
        renderer.render(&mut block);
        times.push(start.elapsed().as_secs_f64() * 1e3);
        costs.push(spent.elapsed().as_secs_f64() * 1e3);
        ensure!(block.iter().any(|&sample| sample != 0.0), "the first block is silent");
        drop(renderer);
        std::thread::sleep(Duration::from_millis(100));
    }
    let (time, cost) = (median(times), median(costs));
    println!("first-sound: {time:.1} ms, for {cost:.1} ms of work on all threads (medians of 21)");
    ensure!(time < 50.0, "the first sound takes 50 ms or more");
    Ok(())
}

/// Plays as fast as the loader can follow, and waits for it eight times a second of music.
///
/// So the loader reads all that it would in real time, and memory is as high. It says nothing about a slow disk.
struct Player {
    conductor: Conductor,
    renderer: Renderer,
    loader: LoaderHandle,
    entries: usize,
    most_audio: usize,
}

impl Player {
    fn new(score: &Score) -> Result<Player> {
        let arrangement = arrange(score, settings())?;
        let (threads, store, loader) = loader::live(score.files().clone(), arrangement.clone(), BUDGET);
        threads.spawn()?;
        let loading = Loading::Live(loader.clone());
        let (conductor, renderer) = assemble(score, arrangement, settings(), Box::new(store), loading);
        Ok(Player { conductor, renderer, loader, entries: 0, most_audio: 0 })
    }

    /// Plays on to a time, and tells how many microseconds each block took.
    fn play_to(&mut self, seconds: usize, mut timed: impl FnMut(f64)) -> Result<()> {
        let mut block = [0.0; 2 * BLOCK];
        while self.renderer.frame().0 < seconds as i64 * i64::from(RATE) {
            while !self.loader.is_idle() {
                std::thread::sleep(Duration::from_micros(500));
            }
            self.most_audio = self.most_audio.max(self.conductor.memory_used());
            for _ in 0..RATE as usize / 8 / BLOCK {
                let start = Instant::now();
                self.renderer.render(&mut block);
                timed(start.elapsed().as_secs_f64() * 1e6);
                ensure!(block.iter().any(|&sample| sample != 0.0), "silence at {:?}", self.renderer.frame());
            }
            for event in self.conductor.events() {
                let is_late = matches!(event.kind, EventKind::Starved | EventKind::Deferred(_) | EventKind::Failed(_));
                ensure!(!is_late, "audio was late: {event:?}");
                self.entries += usize::from(event.kind == EventKind::Entered);
            }
        }
        ensure!(self.most_audio <= BUDGET, "{} bytes of audio is over the budget", self.most_audio);
        Ok(())
    }
}

/// Every segment in turn.
pub fn long(folder: &Path) -> Result<()> {
    let (start, seconds) = (Instant::now(), SEGMENTS * SEGMENT_SECONDS);
    let mut player = Player::new(&music::open(folder, SEGMENTS)?)?;
    player.play_to(seconds, |_| {})?;
    let (peak, audio) = (most_resident()?, player.most_audio as f64 / MB);
    let speed = seconds as f64 / start.elapsed().as_secs_f64();
    println!("long: 2 hours of {STEMS} stems at {speed:.0}x; {peak:.1} MB resident at most, {audio:.1} MB of it audio");
    ensure!(player.entries >= SEGMENTS, "only {} segments entered", player.entries);
    ensure!(peak < 64.0, "64 MB or more was resident");
    Ok(())
}

/// Two scores, one ten times the other, take turns of ten seconds. Each turn starts with a jump to a random segment.
pub fn scale(folder: &Path) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut runs = Vec::new();
    for segments in [SEGMENTS, 10 * SEGMENTS] {
        runs.push((segments, Player::new(&music::open(folder, segments)?)?, Vec::new()));
    }
    for turn in 1..=18 {
        for (segments, player, times) in &mut runs {
            let target = player.conductor.score().segment(&format!("s{}", random.usize(..*segments)))?;
            player.conductor.go(target)?;
            player.play_to(10 * turn, |time| times.push(time))?;
        }
    }
    let mut costs = Vec::new();
    for (segments, player, times) in runs {
        let (cost, audio) = (median(times), player.most_audio as f64 / MB);
        println!(
            "scale: {segments} segments, {cost:.2} µs a block of {BLOCK} (median); {audio:.1} MB of audio at most"
        );
        costs.push(cost);
    }
    ensure!(costs[1] < 1.2 * costs[0], "a block costs more in the larger score");
    Ok(())
}
