use barline::{EventKind, Mark, Reason};

use super::rig::*;

/// At 100 BPM a beat is 28,800 frames, and a bar of 3/4 is 86,400.
fn rig() -> Rig {
    let clocks = "clocks.main = { tempo = 100, meter = '3/4' }\nclocks.other = { tempo = 60, running = false }";
    let clips = "clips.hit = 'hit'\nclips.pad = 'a'\nclips.hum = { file = 'hum', repeat = 'file' }";
    Rig::levels().file("hit", right(1, |_| 0.5)).file("hum", left(1001, ruler)).text(&format!("{clocks}\n{clips}"))
}

fn hits(script: &str) -> Vec<usize> {
    onsets(&rig().render(script, 6 * BAR).right)
}

#[test]
fn clock_1_and_scenario_15_a_clip_starts_and_stops_on_its_frames_and_is_silent_before() {
    let take = rig().render("1000f play pad at 480000f as p; 2000f stop voice p at 11s", 6 * BAR);
    assert_audio(&take.left[..528_000 - RAMP], 0.0, |frame| f32::from(frame >= 480_000));
    assert_audio(&take.left[480_000..], 1e-6, |frame| 1.0 - progress(frame, 48_000 - RAMP, RAMP));
    assert_eq!(take.frames(|event| event.is_outcome()), [480_000, 528_000]);
}

#[test]
fn clock_1_a_clip_repeats_with_no_gap_until_it_is_stopped() {
    let take = rig().render("0s play hum; 1s stop clip hum", BAR);
    assert_audio(&take.left, 1e-9, |frame| ruler(frame % 1001) * (1.0 - progress(frame, 48_000, RAMP)));
}

#[test]
fn clock_2_a_start_or_a_stop_can_be_moved_or_withdrawn_until_it_is_too_late() {
    assert_eq!(hits("0s play hit at 2s as h; 1s move h at 3s"), [144_000]);
    assert_eq!(hits("0s play hit at 2s as h; 1s withdraw h"), [0; 0]);
    let take = rig().render("0s play hit at 2s as h; 1s move h at 0.5s; 3s move h at 4s; 3s play hit at 1s", 3 * BAR);
    assert_eq!(onsets(&take.right), [BAR]);
    assert_eq!([2, 3, 4].map(|request| take.outcome(request)), [EventKind::Dropped(Reason::TooLate); 3]);
    let take = rig().render("0s play pad as p; 0s stop voice p at 1s as s; 0.5s move s at 1.5s", BAR);
    assert_eq!(onsets(&take.left).last(), Some(&(72_000 - 4)));
}

#[test]
fn clock_3_a_grid_is_counted_from_the_start_the_bar_or_now() {
    let grids = [("bar", 172_800), ("1/32", 108_000), ("1/8.", 108_000), ("1/4t", 115_200), ("5 x 1/4", 144_000)];
    for (grid, frame) in
        grids.into_iter().chain([("2 beats from bar", 144_000), ("2 beats", 115_200), ("beat from now", 128_800)])
    {
        assert_eq!(hits(&format!("100000f play hit on main at {grid}")), [frame], "{grid}");
    }
}

#[test]
fn clock_4_what_is_pending_keeps_its_place_through_a_change_of_tempo_or_a_stop() {
    let take = rig().render("0s play hit on main at bar; 0s tempo 200 on main at beat", 3 * BAR);
    assert_eq!((onsets(&take.right), take.landings(1)), (vec![57_600], vec![86_400, 57_600]));
    assert_eq!(hits("0s play hit on main at bar; 1s stop clock main; 3s start clock main"), [86_400 + BAR]);
}

#[test]
fn clock_4_one_clock_starts_or_resets_on_the_grid_of_another() {
    assert_eq!(
        hits("0s play hit on other at bar; 0s start clock other on main at bar; 2s play hit on other at beat"),
        [86_400, 134_400]
    );
    assert_eq!(hits("0s reset clock main at 1s; 1.5s play hit on main at bar"), [48_000 + 86_400]);
}

#[test]
fn clock_4_a_gain_changes_on_a_grid() {
    let take = rig().render("0s play pad; 0s gain clip pad 0.5x on main at beat over 1 beat", BAR);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - 0.5 * progress(frame, 28_800, 28_800));
}

#[test]
fn clock_5_ticks_come_on_the_frames_on_which_clips_would_sound() {
    let take = rig().render("0s subscribe 1/4 on main; 0s play hit on main at beat; 0.6s tempo 50 on main at beat; 2s play hit on main at beat", 2 * BAR);
    assert_eq!(
        take.frames(|event| matches!(event.kind, EventKind::Mark(Mark::Tick(..)))),
        [0, 28_800, 57_600, 115_200, 172_800]
    );
    assert_eq!(onsets(&take.right), [28_800, 115_200]);
}

#[test]
fn clock_6_a_clip_on_the_scores_clock_follows_its_pauses_and_its_speed() {
    let rig = Rig::levels().file("hit", right(1, |_| 0.5)).and("[clips]\nhit = 'hit'");
    let take = rig.render("0.1s play hit at bar; 0.2s tempo 240 at beat; 0.6s pause; 2.6s resume", 2 * BAR);
    assert_eq!((onsets(&take.right), take.landings(1).pop()), (vec![156_000], Some(156_000)));
}
