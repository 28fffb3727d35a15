//! What chooses the music: conditions, interruptions and variation.

use barline::{EventKind, Reason};

use super::rig::*;

const END: usize = 8 * BAR;

fn selecting(keys: &str) -> Rig {
    let lines = format!("[[select]]\nwhen = 'threat >= 0.5'\nplay = 'b'\n{keys}\n[[select]]\nplay = 'a'");
    let segments = "segments.a = { bars = 4, file = 'a' }\nsegments.b = { bars = 4, file = 'b' }";
    Rig::clicks().text(&format!("tempo = 120\nparameters.threat = 0\n{segments}\n{lines}"))
}

/// Segments of one bar, each at a level of its own, so that a render can be read as their names.
fn lettered(more: &str) -> Rig {
    let rig = Rig::new("tempo = 120\nseed = 5");
    let rig = ('a'..='d')
        .zip(1u8..)
        .fold(rig, |rig, (name, level)| rig.file(&name.to_string(), mono(BAR, 48_000, |_| level.into())));
    let plain = ('a'..='d').filter(|name| !more.contains(&format!("segments.{name} =")));
    plain.fold(rig, |rig, name| rig.and(&format!("segments.{name} = {{ bars = 1, file = '{name}' }}"))).and(more)
}

fn letters(take: &Take) -> String {
    take.left
        .iter()
        .skip(BAR / 2)
        .step_by(BAR)
        .map(|&level| [b'-', b'a', b'b', b'c', b'd'][level as usize] as char)
        .collect()
}

#[test]
fn select_1_the_first_condition_that_holds_picks_the_music() {
    selecting("").render("1s set threat 0.5", END).switches_at(BAR);
    selecting("").render("0s set threat 1", END).switches_at(0);
    selecting("hysteresis = 0.2").render("1s set threat 0.6; 3s set threat 0.31", END).switches_at(BAR);
    assert_eq!(
        onsets(&selecting("hysteresis = 0.2").render("1s set threat 0.6; 3s set threat 0.29", END).right),
        every(BEAT, BAR, 2 * BAR)
    );
}

#[test]
fn select_1_a_written_start_plays_to_its_end_first() {
    let rig = lettered(
        "start = 'c'\nsegments.c = { bars = 1, file = 'c', plays = 1 }\n[[select]]\nplay = 'a'\n[[transitions]]\nat = 'beat'",
    );
    assert_eq!(letters(&rig.render("", 3 * BAR)), "caa");
}

#[test]
fn select_1_a_change_of_parameter_may_cut_a_written_start() {
    let rig = selecting("").top("start = 'a'");
    rig.render("0s set threat 1", END).switches_at(PASS);
    rig.render("1s set threat 1", END).switches_at(BAR);
}

#[test]
fn select_2_and_scenario_12_a_hold_delays_the_exit_and_a_new_threat_withdraws_it() {
    let rig = selecting("hold = '15s'");
    assert_eq!(onsets(&rig.render("0s set threat 1; 10s set threat 0", 15 * BAR).right), every(BEAT, 0, 1_248_000));
    rig.render("0s set threat 1; 10s set threat 0; 20s set threat 1", 15 * BAR).switches_at(0);
}

#[test]
fn select_2_the_least_playing_time_counts_from_the_entry() {
    let take = selecting("min_time = '2.5 bars'").render("1s set threat 1; 2.5s set threat 0", END);
    assert_eq!(onsets(&take.right), every(BEAT, BAR, 4 * BAR));
}

#[test]
fn select_3_a_glide_crosses_a_threshold_on_its_way() {
    selecting("").render("0s set threat 1 over 9s", END).switches_at(3 * BAR);
}

#[test]
fn stack_1_the_highest_priority_plays_and_two_systems_do_not_fight() {
    let script = "1s push c priority 9; 3s push b priority 1; 5s go d; 5.5s push c priority 9; 7s pop c; 9s pop b";
    let take = lettered("start = 'a'").render(script, 7 * BAR);
    assert_eq!(letters(&take), "acccbdd");
    assert_eq!([1, 2, 3].map(|request| take.outcome(request)), [EventKind::Entered; 3]);
    assert!(take.about(2).any(|event| event.kind == EventKind::Waiting(Reason::Outranked)));
}

#[test]
fn stack_2_a_pop_returns_to_where_the_music_was() {
    let take = Rig::rulers().render("3s push b; 3.5s go a; 7s pop b", END);
    assert_eq!((position(&take.right, 2 * BAR), position(&take.left, PASS)), (Some(0), Some(2 * BAR)));
    assert_eq!(take.outcome(3), EventKind::Entered);
    Rig::clicks().render("1s push b; 1.5s pop b", END).never_switches();
}

#[test]
fn stack_3_and_scenario_5_an_interlude_returns_by_itself() {
    let text = "tempo = 120\nstart = 'a'\nsegments.a = { bars = 4, file = 'a' }\nsegments.b = { bars = 2, file = 'b', next = 'return' }";
    for request in ["5s push b", "5s go b"] {
        let take = Rig::rulers().file("b", right(2 * BAR, ruler)).text(text).render(request, END);
        assert_eq!((position(&take.right, 288_000), take.entries("a")), (Some(0), vec![0, 480_000]));
        assert_audio(&take.left[288_000..], 1e-7, |frame| {
            progress(frame, 2 * BAR - RAMP, RAMP) * ruler((frame + BAR) % PASS)
        });
    }
}

#[test]
fn vary_1_a_group_plays_its_members_in_turn_with_their_loop_counts() {
    let rig = lettered("start = 'g'\ngroups.g = { segments = ['a', 'b', 'c'], plays = [2, 1, 1], next = 'd' }");
    assert_eq!(letters(&rig.render("3s go g; 11s go g", 11 * BAR)), "aabcddaabcd");
    assert_eq!(
        letters(
            &lettered("start = 'a'\nsegments.a = { bars = 1, file = 'a', plays = 3, next = 'stop' }")
                .render("", 4 * BAR)
        ),
        "aaa-"
    );
}

#[test]
fn vary_2_draws_depend_on_the_seed_alone() {
    let rig = lettered("start = 'g'\ngroups.g = { segments = ['a', 'b', 'c', 'd'], order = 'shuffle' }");
    let heard = letters(&rig.render("", 12 * BAR));
    assert!(heard.as_bytes().chunks(4).all(|round| (b'a'..=b'd').all(|name| round.contains(&name))), "{heard}");
    assert_eq!(letters(&rig.render("1s stop at end; 1.5s cancel; 3s go g", 12 * BAR)), heard);
    let reseeded = lettered("start = 'g'\ngroups.g = { segments = ['a', 'b', 'c', 'd'], order = 'shuffle' }")
        .replace("seed = 5", "seed = 6");
    assert_ne!(letters(&reseeded.render("", 12 * BAR)), heard);
}

#[test]
fn vary_3_a_layer_draws_a_file_for_each_pass_and_a_stinger_for_each_time() {
    let rig = lettered("start = 'x'\nsegments.x = { bars = 1, layers.hats = { files = ['c', 'a', 'b'] } }");
    assert_eq!(letters(&rig.render("", 4 * BAR)), "cabc");
    let rig = lettered("stingers.hit = { files = ['d', 'b'] }");
    assert_eq!(letters(&rig.render("0s stinger hit; 2s stinger hit; 4s stinger hit", 3 * BAR)), "dbd");
}

#[test]
fn stack_1_a_push_that_never_played_leaves_no_claim() {
    assert_eq!(
        letters(&lettered("").top("start = 'a'").render("1s push b enter resume; 1.1s cancel; 3s go c", 3 * BAR)),
        "aac"
    );
}

#[test]
fn stack_1_pushing_again_changes_the_priority() {
    let script = "1s push b priority 1; 3s push c priority 5; 5s push b priority 9; 7s push b priority 2";
    assert_eq!(letters(&lettered("").top("start = 'a'").render(script, 5 * BAR)), "abcbc");
}

#[test]
fn stack_2_a_return_can_override_its_rule() {
    let take = Rig::clicks().render("1s push b; 3s go return at beat", END);
    assert_eq!(onsets(&take.right), every(BEAT, BAR, 7 * BEAT));
}

#[test]
fn select_1_a_line_asks_again_when_its_audio_can_be_had() {
    selecting("").render("0s missing b; 1s set threat 1; 3s retry b", END).switches_at(2 * BAR);
    selecting("").rule("late = 'keep'").render("0s cold b 2s; 1s set threat 1", END).switches_at(2 * BAR);
}

#[test]
fn select_2_a_seek_does_not_restart_the_least_playing_time() {
    let take = selecting("min_time = '6s'").render("1s set threat 1; 3s set threat 0; 6.9s seek 1:1", END);
    assert_eq!(onsets(&take.right).last(), Some(&(17 * BEAT)));
}

#[test]
fn select_3_a_glide_can_be_cut_short() {
    selecting("").render("0.5s set threat 1 over 20s; 1s set threat 1 over 0s", END).switches_at(BAR);
}

#[test]
fn state_4_a_saved_state_keeps_the_name_of_an_interruption_and_the_way_back() {
    let rig = lettered(
        "segments.b = { bars = 1, file = 'b', next = 'c' }\nsegments.d = { bars = 1, file = 'd', next = 'return' }",
    )
    .top("start = 'a'");
    for (before, bars, after, heard) in [("1s push b", 2, "1s pop b", "caa"), ("1s go d", 1, "", "daa")] {
        let mut offline = rig.offline(before);
        Take::of(&mut offline, bars * BAR + 1024, 512);
        let (state, mut restored) = (offline.conductor().save(), rig.offline(after));
        restored.conductor().restore(&state).unwrap();
        assert_eq!(letters(&Take::of(&mut restored, 3 * BAR, 512)), heard, "{state}");
    }
}
