//! The audio thread's own rules, with the real loader's threads beside it.

use std::sync::atomic::{AtomicUsize, Ordering};

use assert_no_alloc::{AllocDisabler, assert_no_alloc, reset_violation_count, violation_count};
use barline::{EventKind, Script, ScriptPlayer, Settings};
use fastrand::Rng;

use super::random::{Dice, FRAMES, RATE, for_each_seed};
use super::rig::*;

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// A host's effect that owns memory.
struct Gain(Box<f32>);

impl barline::HostEffect for Gain {
    fn process(&mut self, samples: &mut [f32], _: barline::Frame) {
        samples.iter_mut().for_each(|sample| *sample *= *self.0);
    }
}

/// Plays a random score live, in a budget so small that audio is loaded, evicted and late all the time.
fn play_live(seed: u64, reloads: bool) -> (Rig, Take, Script) {
    let mut dice = Dice(Rng::with_seed(seed));
    let (rig, script) = (dice.rig(), dice.script(seed.is_multiple_of(2)));
    let (score, swaps) = (rig.score(), seed % 4 < 2);
    let (mut conductor, mut renderer) =
        barline::start(&score, Settings::new(RATE).memory_budget(500_000).record(true)).unwrap();
    let mut player = ScriptPlayer::new(&Script::parse(&script, &score).unwrap(), RATE);
    let (mut audio, mut events, mut branch) = (vec![0.0; 2 * FRAMES], Vec::new(), None);
    let _levels = seed.is_multiple_of(3).then(|| conductor.levels());
    reset_violation_count();
    for (count, block) in audio.chunks_mut(2 * 500).enumerate() {
        player.ask_until(conductor.rendered().frame(), &mut conductor).unwrap();
        if reloads && count % 90 == 40 {
            conductor.reload(&dice.rig().score()).unwrap();
            branch.get_or_insert_with(|| conductor.branch().unwrap());
            conductor.set_effect(score.bus("b").ok(), Some(Box::new(Gain(Box::new(0.5))))).unwrap();
            conductor.release(score.segment("s1").unwrap());
        }
        if swaps && count % 60 == 25 {
            let (level, added) = (dice.rig().score(), conductor.score().added().map(String::from).collect::<Vec<_>>());
            conductor.add(&format!("level{}", count % 240), &level).unwrap();
            conductor.go(level.segment("s1").unwrap()).unwrap();
            conductor.stinger(level.stinger("t").unwrap()).unwrap();
            added.iter().for_each(|name| _ = conductor.remove(name).unwrap());
        }
        if swaps && !reloads && count == 100 {
            // A recording holds no audio, so this version has the same files.
            conductor.reload(&rig.clone().text(dice.rig().score().text()).score()).unwrap();
        }
        assert_no_alloc(|| renderer.render(block));
        events.extend(conductor.events());
        if count % 12 == 0 {
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    }
    assert_eq!(violation_count(), 0, "seed {seed}");
    (rig, Take::new(&audio, events, score), conductor.recording().unwrap())
}

#[test]
fn the_check_for_allocation_sees_an_allocation_and_a_free() {
    reset_violation_count();
    assert_no_alloc(|| drop(std::hint::black_box(vec![0u8; 16])));
    assert_eq!(violation_count(), 2);
}

#[test]
fn render_never_allocates_or_frees_through_transitions_loads_unloads_and_reloads() {
    let events: Vec<_> = (0..24).flat_map(|seed| play_live(seed, true).1.events).collect();
    for kind in [EventKind::Entered, EventKind::Joined, EventKind::Starved, EventKind::Rejoined, EventKind::Reloaded] {
        assert!(events.iter().any(|event| event.kind == kind), "nothing gave {kind:?}");
    }
}

#[test]
fn time_5_a_live_recording_with_late_loads_renders_to_the_same_audio() {
    let outages = AtomicUsize::new(0);
    for_each_seed(24, |seed| {
        let (rig, live, recording) = play_live(seed, false);
        let text = recording.to_text(&live.score);
        outages.fetch_add(text.matches("outage").count(), Ordering::Relaxed);
        let replayed = rig.render(&text, FRAMES);
        assert_eq!((0..FRAMES).find(|&frame| live.left[frame] != replayed.left[frame]), None, "seed {seed}\n{text}");
    });
    assert!(outages.into_inner() > 0);
}
