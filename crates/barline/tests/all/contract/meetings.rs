//! Where two features meet.

use barline::{ErrorKind, EventKind, Mark, Reason};

use super::rig::*;
use super::story::*;

const JINGLE: (char, usize, &str) = ('j', 2, "next = 'return'");
const SELECT: &str = "parameters.x = false\nselect = [{ when = 'x', play = 'b' }, { play = 'c' }]";

fn pieces(top: &str) -> Rig {
    band(&[('a', 8, ""), ('b', 8, ""), ('c', 8, ""), ('d', 8, ""), ('f', 2, ""), JINGLE], top)
}

fn bridged(more: &str) -> Rig {
    pieces(&format!("transitions = [{{ to = 'b', via = 'f' {more} }}]"))
}

#[test]
fn mix_1_a_bus_is_heard_and_obeyed_at_any_speed_and_in_a_pause() {
    let rig = Rig::levels().segments("bus = 'music'", "").top("keep_pitch = false\nbuses.music = {}");
    let level = rig.render("", 1).left[0];
    let take = rig.render("0.5s speed 0.5 at now; 3s gain bus music off", 2 * BAR);
    assert_audio(&take.left[BAR..], 1e-3, |frame| level * (1.0 - progress(frame, 2 * BEAT, 480)));
    assert_audio(&rig.render("1s pause; 2s mute music; 3s resume", 2 * BAR).left[BAR..], 0.0, |_| 0.0);
}

#[test]
fn state_2_a_speed_that_is_asked_for_on_every_frame_is_followed() {
    for over in ["", "over 20ms"] {
        let script: String =
            (0..60).map(|n| format!("{}f speed {} at now {over};", 800 * n, 0.5 + 1e-5 * n as f64)).collect();
        let take = Rig::clicks().top("keep_pitch = false").render(&script, BAR);
        let beat = take.left.iter().skip(BEAT / 2).position(|sample| sample.abs() > 0.1).unwrap() + BEAT / 2;
        assert!(beat.abs_diff(2 * BEAT - 4_800) < 1_200, "the second beat is on {beat}");
    }
}

#[test]
fn clock_2_a_change_of_tempo_can_be_moved_to_a_time() {
    let rig =
        Rig::new("clocks.m = { tempo = 120, running = false }\nclips.k = 'k'").file("k", mono(1, 48_000, |_| 0.5));
    let script = "2s start clock m; 2.2s tempo 60 on m at 4 bars as t; 2.3s move t at 3s; 3.2s play k on m at beat";
    assert_eq!(onsets(&rig.render(script, 3 * BAR).left), [2 * BAR]);
}

#[test]
fn load_2_a_return_does_not_go_into_audio_that_is_missing_or_late() {
    for trouble in ["0s missing b", "5s missing b"] {
        let take = tells(&pieces(""), &format!("{trouble}; 1s push j; 3s go b"), "a0 j0 j1 a1 a2");
        assert_eq!(take.outcome(if trouble.starts_with('0') { 3 } else { 2 }), EventKind::Failed(Reason::LoadFailed));
    }
    tells(&pieces(""), "0s cold b 6s; 1s push j; 3s go b", "a0 j0 j1 a1 a2 b0");
}

#[test]
fn form_3_a_request_during_a_bridge_is_like_any_other() {
    tells(&bridged(""), "0s cold c 6s; 1s go b; 3s go c", "a0 f0 f1 b0 b1 c0");
    assert_eq!(tells(&bridged(""), "1s go b; 3s go c; 4s cancel", "a0 f0 f1 b0").outcome(1), EventKind::Entered);
    tells(&bridged(""), "1s go b; 5s go c restart; 5.95s go c restart", "a0 f0 f1 c0 c1");
    tells(&bridged("}, { to = 'c', enter = '3:1'"), "1s go b; 3s go c", "a0 f0 f1 c2");
    tells(&bridged("}, { from = 'a', to = 'c', enter = 'same-position'"), "1s go b; 3s go c", "a0 f0 f1 c1");
    tells(&bridged(""), "1s go b; 3s push j", "a0 f0 f1 j0 j1 b0");
}

#[test]
fn form_3_a_bridge_has_its_own_lead_and_keeps_the_position() {
    tells(&bridged("").replace("file = 'f'", "file = 'f'\nlead = '2s'"), "1s go b", "a0 a1 f0 f1 b0");
    tells(&bridged(", enter = 'same-position'"), "3s go b", "a0 a1 f0 f1 b2");
}

#[test]
fn sound_3_a_pickup_can_be_longer_than_the_pass_before_it() {
    let text = "tempo = 120\nstart = 'a'\nsegments.a = { bars = 1, next = 'fill' }\n\
        segments.fill = { length = '1 beat', next = 'b' }\nsegments.b = { bars = 4, pickup = '1 bar', file = 'b' }";
    let rig = Rig::new(text).file("b", mono(PASS + BAR, 48_000, ruler));
    assert_audio(&rig.render("", 2 * BAR).left[BEAT..], 0.0, ruler);
    let rig = rig.replace("bars = 1, next = 'fill'", "bars = 4").and("[[transitions]]\nvia = 'fill'");
    assert_audio(&rig.render("0.6s go b", 3 * BAR).left[BAR + BEAT..], 0.0, ruler);
}

#[test]
fn sound_3_a_pickup_ramps_back_in_when_a_change_falls_through() {
    let rig = Rig::levels().segments("pickup = '1 beat'", "").file("a", left(PASS + BEAT, |_| 0.25)).rule("at = 'end'");
    let end = BEAT + PASS;
    let (take, ramped) = (rig.render("0s cold b 20s; 1s go b", end + BEAT), end - RAMP);
    assert_audio(&take.left[BEAT..], 1e-6, |frame| match frame + BEAT {
        frame if frame < end => 0.25 + 0.25 * progress(frame, ramped, RAMP),
        _ => 0.25,
    });
    let take = rig.render(&format!("1s go b; {end}f cancel"), end + BEAT);
    assert_audio(&take.left[end..], 1e-6, |frame| 0.25 * progress(frame, 0, RAMP));
}

#[test]
fn stack_2_each_claim_goes_on_from_all_of_where_it_was() {
    tells(&pieces(""), "1s push j; 5s push b; 7s pop", "a0 j0 j1 b0 a1");
    tells(&pieces(""), "1s push j; 3s push j restart", "a0 j0 j0 j1 a1");
    tells(&pieces(""), "1s push b; 3s push a; 9s pop; 11s pop", "a0 b0 a0 a1 a2 b1 a1");
    tells(&pieces(""), "1s push b; 3s go d as x; 3.2s withdraw x; 5s pop", "a0 b0 b1 a1");
    let group =
        band(&[('a', 2, ""), ('b', 2, ""), JINGLE], "start = 'g'\ngroups.g = { segments = ['a', 'b'], next = 'stop' }");
    tells(&group, "3s push j", "a0 a1 j0 j1 b0 b1 -");
    tells(&group, "5s push j", "a0 a1 b0 j0 j1 b1 -");
    tells(&band(&[('a', 1, "plays = 2\nnext = 'stop'"), JINGLE], ""), "1s push j", "a0 j0 j1 a0 -");
}

#[test]
fn vary_1_a_group_goes_on_from_a_member_that_was_playing() {
    let rig =
        band(&[('a', 1, ""), ('b', 1, ""), ('c', 1, "")], "start = 'b'\ngroups.g = { segments = ['a', 'b', 'c'] }");
    tells(&rig, "3s go g", "b0 b0 c0 a0");
}

#[test]
fn select_1_a_written_start_is_finished_after_an_interruption() {
    let rig = band(&[('a', 2, ""), ('b', 8, ""), ('c', 8, ""), ('d', 8, "")], SELECT);
    tells(&rig, "0s push d; 3s pop", "a0 d0 a1 c0");
    tells(&rig, "3s push d; 5s pop", "a0 a1 d0 c0");
}

#[test]
fn select_2_time_played_counts_through_an_interruption() {
    let rig = pieces(&SELECT.replace("play = 'c'", "play = 'c', min_time = '5s'")).replace("start = 'a'", "");
    tells(&rig, "3s push d; 5s pop; 6.5s set x true", "c0 c1 d0 c2 b0");
}

#[test]
fn select_1_what_is_asked_on_frame_0_or_fails_keeps_the_selection() {
    let rig = band(&[('a', 2, ""), ('b', 8, ""), ('c', 8, ""), ('d', 8, "")], SELECT);
    tells(&rig, "0s seek 2:1", "a1 c0 c1");
    tells(&rig, "0s seek 2:1; 0s set x true", "a1 b0");
    tells(&rig, "0s go d", "a0 d0 d1 d2");
    tells(&rig, "0s go d; 0s set x true", "a0 b0 b1");
    tells(&rig, "0s missing d; 1s go d", "a0 a1 c0");
    tells(&rig, "0s missing d; 0s go d", "a0 a1 c0");
    tells(&rig.replace("start = 'a'", ""), "0s seek 2:1; 0s set x true", "c1 b0");
}

#[test]
fn select_2_min_time_binds_under_an_interruption_and_after_a_next() {
    let rig = pieces(&SELECT.replace("play = 'c'", "play = 'c', min_time = '7s'")).replace("start = 'a'", "");
    tells(&rig, "1s push d; 3s set x true; 5s pop", "c0 d0 d1 c1 c2 c3 b0");
    tells(&rig, "1s push j; 3s set x true", "c0 j0 j1 c1 c2 c3 b0");
    tells(&rig, "1s go d; 3s set x true", "c0 d0 b0");
    let intro = rig.replace("play = 'c'", "play = 'f'").replace("file = 'f'", "file = 'f'\nnext = 'c'");
    tells(&intro, "4.5s set x true", "f0 f1 c0 c1 b0");
}

#[test]
fn stack_1_a_push_does_not_take_the_music_under_it_into_or_out_of_a_group() {
    let rig = |top: &str| band(&[('b', 2, ""), ('c', 1, ""), ('d', 1, "")], top);
    let jingle = rig("start = 'b'\ngroups.g = { segments = ['b', 'c'], next = 'return' }");
    tells(&jingle, "1s push g", "b0 b1 b0 b1 c0 b0 b1 b0");
    tells(&jingle, "1s push g; 3s pop", "b0 b1 b0 b1 b0");
    tells(&jingle, "3.95s push g; 8.5s pop", "b0 b1 b0 b1 c0 b0 b1 b0");
    tells(&jingle, "1s push b; 1.5s go g", "b0 b1 b0 b1 b0 b1");
    let playlist = rig("start = 'g'\ngroups.g = ['b', 'c', 'd']");
    tells(&playlist, "3.95s push c; 7s pop", "b0 b1 c0 c0 c0 d0 b0");
}

#[test]
fn load_1_a_late_join_comes_in_wherever_the_music_would_have_led() {
    let rig =
        |keys| band(&[('a', 8, ""), ('b', 1, keys), ('c', 8, ""), ('f', 1, "")], "transitions = [{ late = 'join' }]");
    tells(&rig("next = 'c'"), "0s cold b 5.5s; 1s go b", "a0 a1 a2 c1 c2");
    tells(&rig("").replace("late =", "via = 'f', late ="), "0s cold b 3.5s; 1s go b", "a0 a1 b0 b0");
    tells(&rig("next = 'stop'"), "0s cold b 5.5s; 1s go b", "a0 a1 a2 - -");
}

#[test]
fn state_4_seeks_do_not_pile_up() {
    for pause in ["1s pause;", ""] {
        let seeks: String = (0..40).map(|n| format!("{}f seek {}:2;", 60_000 + 50 * n, n % 4 + 1)).collect();
        let take = Rig::levels().render(&format!("{pause} {seeks} 2s resume"), 2 * BAR);
        let (level, most) = (take.left[0], take.left.iter().copied().fold(0.0, f32::max));
        assert!(most < level + 1e-5, "a level of {level} rises to {most}");
    }
}

#[test]
fn state_4_a_state_that_is_saved_under_a_bridge_goes_on_over_it() {
    let mut before = bridged(", enter = '3:1'").offline("1s push b");
    Take::of(&mut before, 2 * BAR, 512);
    Take::of(&mut before, 1, 1);
    let mut after = bridged("").offline("5s pop");
    after.conductor().restore(&before.conductor().save()).unwrap();
    assert_eq!(story(&Take::of(&mut after, 4 * BAR, 512).left), "f1 b2 b3 a1");
}

#[test]
fn ask_6_a_cancel_during_the_pickup_is_too_late() {
    let take = Rig::clicks().segments("", "pickup = '1 beat'").render("0.5s go b; 1.7s cancel", 2 * BAR);
    assert_eq!((take.outcome(2), onsets(&take.right)[0]), (EventKind::Dropped(Reason::TooLate), BAR - BEAT));
}

#[test]
fn ask_8_a_position_past_the_end_of_a_piece_is_out_of_range() {
    let rig = band(&[('a', 2, "next = 'b'"), ('b', 4, ""), ('c', 8, "next = 'stop'")], "");
    for request in ["go c enter 99s", "push c enter 9:1", "seek 3:1"] {
        assert_eq!(tells(&rig, &format!("1s {request}"), "a0 a1").outcome(1), EventKind::Failed(Reason::OutOfRange));
    }
    tells(&rig, "1s go b enter 6:1", "a0 b1");
}

#[test]
fn event_1_every_voice_that_gives_way_is_reported() {
    let rig = Rig::new("clips.k = 'k'").file("k", mono(4_800, 48_000, |_| 1.0 / 1024.0));
    let take = rig.render(&"0.1s play k at 1s;".repeat(300), BAR);
    let count = |kind| take.frames(|event| event.kind == kind).len();
    assert_eq!(
        (count(EventKind::Finished) + count(EventKind::Stolen), take.left[50_000] * 1024.0),
        (300, count(EventKind::Finished) as f32)
    );
}

#[test]
fn reload_1_select_does_not_undo_a_go() {
    let rig = pieces(SELECT).replace("start = 'a'", "");
    let edited = rig.clone().replace("select = [", "select = [{ when = 'not x and x', play = 'a' }, ");
    for after in [&rig, &edited] {
        tells_reloaded(&rig, "1s go d", BAR + BEAT, after, "c0 d0 d1 d2 d3");
    }
}

#[test]
fn reload_1_a_parameter_of_another_kind_starts_afresh() {
    let before = pieces("parameters.x = 0\nselect = [{ when = 'x > 0.5', play = 'b' }, { play = 'c' }]")
        .replace("start = 'a'", "");
    tells_reloaded(&before, "0s set x 0.7", BEAT, &pieces(SELECT).replace("start = 'a'", ""), "b0 b1 c0");
}

#[test]
fn reload_1_a_segment_that_is_gone_keeps_its_grid() {
    let after = band(&[('b', 8, ""), ('c', 8, "")], "start = 'c'");
    let take = tells_reloaded(&pieces(""), "4.5s go b", BEAT, &after, "a0 a1 a2 b0");
    assert_eq!(take.frames(|event| matches!(event.kind, EventKind::Mark(Mark::Beat(_)))), every(BEAT, BEAT, 4 * BAR));
}

#[test]
fn a_dropped_branch_leaves_its_place_to_another() {
    let mut offline = pieces("").offline("");
    for _ in 0..3 {
        let branches: Vec<_> = (0..3).map(|_| offline.conductor().branch().unwrap()).collect();
        assert_eq!(offline.conductor().branch().unwrap_err().kind(), ErrorKind::Limit);
        drop(branches);
        Take::of(&mut offline, BAR / 3, 512);
    }
    let mut branch = offline.conductor().branch().unwrap();
    assert_eq!(branch.events().count(), 0);
    let ticket = branch.go(branch.score().segment("b").unwrap()).unwrap();
    assert_eq!(story(&Take::of(&mut offline, 2 * BAR, 512).left), "a1 b0");
    assert_eq!(branch.status(ticket).unwrap().kind, EventKind::Entered);
}

#[test]
fn load_2_a_push_that_fails_leaves_the_pending_change_on_its_boundary() {
    tells(&pieces(""), "0s missing c; 1s go b; 1.95s push c", "a0 b0 b1");
}

#[test]
fn ask_4_a_way_back_keeps_its_boundary_when_the_group_of_its_music_is_asked_for() {
    tells(&pieces("groups.g = ['a', 'b']"), "1s push c; 3s pop; 3.95s go g", "a0 c0 a1");
}

#[test]
fn load_1_a_change_that_is_deferred_past_a_return_is_told_of_once() {
    let rig = band(&[('a', 8, ""), ('b', 8, ""), ('j', 1, "next = 'return'\noverlap = '60ms'")], "");
    let take = tells(&rig, "0s cold b 2s; 1s push j; 3s go b; 3.1s pop", "a0 j0 a1 b0");
    assert_eq!(take.frames(|event| matches!(event.kind, EventKind::Deferred(_))).len(), 1);
}

#[test]
fn form_4_a_seek_is_no_place_to_resume_from() {
    tells(&pieces(""), "3.9s seek 6:1; 5s go a restart enter resume", "a0 a1 a5 a0");
}

#[test]
fn state_4_a_state_under_a_bridge_knows_where_the_music_was_left() {
    let rig = band(&[('a', 2, ""), ('b', 8, ""), ('c', 8, ""), ('f', 2, "")], "")
        .top("transitions = [{ at = 'end', enter = 'same-position', via = 'f' }]");
    tells(&rig, "1s go b; 6.5s go c", "a0 a1 f0 f1 c2");
    let (mut before, mut after) = (rig.offline("1s go b"), rig.offline("1s go c"));
    Take::of(&mut before, 3 * BAR, 512);
    Take::of(&mut before, 1, 1);
    after.conductor().restore(&before.conductor().save()).unwrap();
    assert_eq!(story(&Take::of(&mut after, 2 * BAR, 512).left), "f1 c2");
}

#[test]
fn select_2_a_return_ends_min_time() {
    let lines = "parameters.x = false\nselect = [{ when = 'x', play = 'b' }, { play = 'j', min_time = '20s' }]";
    let take = pieces(lines).replace("start = 'a'", "").render("1s set x true", 3 * BAR);
    assert_eq!((story(&take.left).as_str(), take.entries("b")), ("j0 j1 b0", vec![2 * BAR + 4_800]));
}

#[test]
fn reload_1_a_cut_just_after_the_bar_of_a_reload_has_its_usual_ramp() {
    let script = format!("{}f go b at now", BAR - 4_799);
    let reloaded = tells_reloaded(&pieces(""), &script, BEAT, &pieces(""), "a0 b0");
    let straight = pieces("").render(&script, 2 * BAR).left;
    assert_audio(&reloaded.left, 1e-7, |frame| straight[BEAT + frame]);
}
