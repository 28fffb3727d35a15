use barline::{EventKind, Reason};

use super::rig::*;

const END: usize = 4 * BAR;

/// Due at 96,000, and ready at 100,000.
const LATE: &str = "0s cold b 90000f; 10000f go b";

#[test]
fn load_1_and_scenario_10_a_late_segment_is_deferred_whole() {
    let take = Rig::rulers().render(LATE, END);
    assert_audio(&take.right, 0.0, |frame| frame.checked_sub(2 * BAR).map_or(0.0, ruler));
    assert_audio(&take.left[..2 * BAR - RAMP], 0.0, ruler);
    assert_eq!((take.landings(2), take.outcome(2)), (vec![BAR, 2 * BAR], EventKind::Entered));
}

#[test]
fn load_1_keep_drops_the_request() {
    let take = Rig::clicks().rule("late = 'keep'").render(LATE, END);
    take.never_switches();
    assert_eq!(take.outcome(2), EventKind::Dropped(Reason::NotReady));
}

#[test]
fn load_1_and_scenario_10_join_ramps_in_where_it_would_have_been() {
    let take = Rig::rulers().rule("late = 'join'").render(LATE, END);
    assert_audio(&take.right, 1e-8, |frame| progress(frame, 100_000, RAMP) * ruler(frame.saturating_sub(BAR)));
    assert_audio(&take.left, 1e-8, |frame| (1.0 - progress(frame, 100_000, RAMP)) * ruler(frame));
}

#[test]
fn load_1_with_no_grid_a_deferred_segment_starts_as_soon_as_it_is_ready() {
    let take = Rig::clicks().rule("at = 'now'").render(LATE, END);
    take.switches_at(100_000 + RAMP);
    assert_eq!(take.frames(|event| matches!(event.kind, EventKind::Deferred(_))).len(), 1);
}

#[test]
fn load_2_a_segment_that_cannot_be_loaded_fails_its_request_until_it_is_retried() {
    let take = Rig::clicks().render("0s missing b; 1s go b; 3s retry b; 3s go b", END);
    take.switches_at(2 * BAR);
    assert_eq!(take.outcome(2), EventKind::Failed(Reason::LoadFailed));
    Rig::clicks().render("1s go b; 1.5s missing b", END).never_switches();
}

#[test]
fn load_3_a_starved_layer_ramps_out_keeps_its_place_and_rejoins_in_phase() {
    let take = Rig::rulers().render("0s outage a at 32768f for 40000f late", BAR);
    let gain = |frame| 1.0 - progress(frame, 32_768 - RAMP, RAMP) + progress(frame, 40_000, RAMP);
    assert_audio(&take.left, 1e-8, |frame| gain(frame) * ruler(frame));
    assert_eq!(
        take.frames(|event| matches!(event.kind, EventKind::Starved | EventKind::Rejoined)),
        [32_768 - RAMP, 40_000]
    );
}

#[test]
fn load_3_a_next_that_is_not_ready_is_silent_and_keeps_its_place() {
    let take = Rig::rulers().segments("next = 'b'", "").render("0s cold b 9s", 2 * PASS);
    assert_audio(&take.right, 1e-8, |frame| progress(frame, 9 * 48_000, RAMP) * ruler(frame.saturating_sub(PASS)));
    assert_eq!(take.frames(|event| event.kind == EventKind::Starved), [PASS]);
}

#[test]
fn load_3_a_layer_that_is_starved_at_its_seam_ramps_out() {
    let take = Rig::levels().render("7s outage a at 0f for 1.25s", PASS + BEAT);
    assert_audio(&take.left, 1e-6, |frame| {
        1.0 - progress(frame, PASS - RAMP, RAMP) + progress(frame, PASS + 12_000, RAMP)
    });
}
