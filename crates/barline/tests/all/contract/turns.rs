//! What a game does at its turns: `want`, `pop-all`, `select`, `switch`, `skip`, a faded pause, and speed.

use barline::{Clock, EventKind, Frame, Grid, Reason};

use super::rig::*;
use super::story::*;

fn game(top: &str) -> Rig {
    band(
        &[('a', 8, ""), ('b', 2, ""), ('i', 2, "next = 'b'"), ('e', 1, "next = 'stop'"), ('j', 8, ""), ('k', 8, "")],
        top,
    )
}

/// A request on every frame of a game, between two seconds.
fn always(request: &str, from: usize, until: usize) -> String {
    (48_000 * from..48_000 * until).step_by(800).map(|frame| format!("{frame}f {request};")).collect()
}

#[test]
fn ask_12_want_on_every_frame_plays_an_intro_once_and_an_ending_once() {
    tells(&game(""), &always("want i", 1, 14), "a0 i0 i1 b0 b1 b0 b1");
    tells(&game(""), &always("want e", 1, 8), "a0 e0 - -");
    tells(&game(""), &(always("want i", 1, 7) + "7s go a;" + &always("want i", 9, 14)), "a0 i0 i1 b0 a0 i0 i1");
    tells(&game(""), &(always("want i", 1, 14) + "7s push j; 9s pop"), "a0 i0 i1 b0 j0 b1 b0");
}

#[test]
fn ask_12_a_request_that_came_to_nothing_is_not_what_is_wanted() {
    tells(&game(""), "1s want i; 1.5s cancel; 3s want i", "a0 a1 i0");
    tells(&game(""), "0s missing i; 1s want i; 2s retry i; 3s want i", "a0 a1 i0");
    tells(&game(""), "0s missing j; 1s want i; 7s go j; 7.5s want i", "a0 i0 i1 b0 b1 b0");
}

#[test]
fn stack_2_pop_all_goes_straight_back() {
    let take =
        tells(&game(""), "1s push j; 3s push k; 4.5s push b priority -1; 5s pop-all; 7s pop-all", "a0 j0 k0 a1 a2");
    assert_eq!([take.outcome(4), take.outcome(5)], [EventKind::Entered, EventKind::Applied]);
}

#[test]
fn select_1_the_line_in_force_asks_again_on_request() {
    let rig = game("start = 'stop'\nparameters.x = false\nselect = [{ when = 'x', play = 'b' }, { play = 'a' }]");
    tells(&rig, "1s go j; 5s select; 7s select", "a0 j0 j1 a0 a1");
    tells(&rig, "1s want j; 3s select; 5s want j", "a0 j0 a0 j0");
    assert_eq!(game("").render("1s select", BAR).outcome(1), EventKind::Failed(Reason::NothingPlaying));
}

#[test]
fn state_8_nothing_of_the_old_music_is_heard_after_a_switch_or_a_skip_in_a_pause() {
    const RESUMED: usize = 6 * BEAT;
    let rig = Rig::rulers().and("[stingers.s]\nfile = 'a'");
    for pause in ["1s pause; 2s", "1s pause; 1s", "0.5s pause fade 500ms; 2s"] {
        let take = rig.render(&format!("0s stinger s; {pause} switch b; 3s resume"), PASS);
        assert_audio(&take.left[RESUMED..], 0.0, |_| 0.0);
        let entry = take.entries("b")[0];
        assert!((RESUMED..RESUMED + 5_000).contains(&entry), "{entry}");
        assert_audio(&take.right, 0.0, |frame| frame.checked_sub(entry).map_or(0.0, ruler));

        let take = rig.render(&format!("0s stinger s; {pause} skip 3:1; 3s resume"), 3 * BAR);
        let entry = take.entries("a")[1];
        assert_audio(&take.left[RESUMED..], 1e-7, |frame| {
            progress(frame + RESUMED, entry - RAMP, RAMP) * ruler(frame + RESUMED + 2 * BAR - entry)
        });
    }
}

#[test]
fn state_8_a_switch_in_a_pause_is_as_clean_at_another_speed() {
    for keep_pitch in [true, false] {
        let rig = Rig::levels().top(&format!("keep_pitch = {keep_pitch}"));
        let take = rig.render("0.2s speed 0.8 at now; 1s pause; 2s switch b; 3s resume", PASS);
        assert_audio(&take.left[6 * BEAT..], 1e-6, |_| 0.0);
        assert!(take.right[7 * BEAT..].iter().all(|sample| (sample - 1.0).abs() < 0.05));
    }
}

#[test]
fn state_8_while_playing_a_switch_cuts_at_once_and_enters_after_lead() {
    let take = Rig::levels().render("1s switch b", BAR);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - progress(frame, 2 * BEAT, RAMP));
    assert_audio(&take.right, 0.0, |frame| f32::from(frame >= 2 * BEAT + 4_800));
    let failed = Rig::levels().render("0s missing b; 1s switch b", BAR);
    assert_audio(&failed.left, 0.0, |_| 1.0);
}

#[test]
fn state_8_a_switch_or_a_skip_waits_for_no_change_that_is_committed_and_no_stinger_outlives_it() {
    let rig =
        Rig::levels().and("[segments.c]\nbars = 4\nfile = 'b'\ngain = '0.5x'\n[stingers.s]\nfile = 'a'\nat = 'bar'");
    let rig = rig.rule("to = 'b'\nfade = '3s'\nalign = 'end'");
    for (request, level) in [("switch c", 0.5), ("skip 2:1", 1.0)] {
        for (pause, entry) in [("", 62_400), ("1.2s pause; 2s resume;", 100_800)] {
            let take = rig.render(&format!("0.5s go b; 0.5s stinger s; {pause} 1.2s {request}"), PASS);
            assert_audio(&take.left[57_600 + RAMP..], 0.0, |_| 0.0);
            assert_audio(&take.right[entry..], 0.0, |_| level);
            assert!(matches!([take.outcome(1), take.outcome(2)], [EventKind::Replaced(_), EventKind::Cancelled(_)]));
        }
    }
}

#[test]
fn state_7_a_pause_fades_out_and_holds_and_a_resume_fades_in_from_there() {
    let script = "1s pause fade 1s; 3s resume fade 500ms";
    assert_audio(&Rig::levels().render(script, PASS).left, 0.02, |frame| {
        1.0 - progress(frame, 2 * BEAT, 2 * BEAT) + progress(frame, 6 * BEAT + RAMP / 2, BEAT)
    });
    // The music is held on the last frame of the fade.
    let rulers = Rig::rulers().render(script, PASS).left;
    assert_audio(&rulers[2 * BAR..], 0.0, |frame| ruler(frame + 2 * BAR - 2 * BEAT - RAMP / 2));
}

#[test]
fn state_7_a_resume_during_the_fade_turns_it_round_and_loses_no_time() {
    let script = "1s pause fade 1s; 1.5s resume fade 1s";
    assert_audio(&Rig::levels().render(script, PASS).left, 1e-4, |frame| {
        1.0 - 0.5 * progress(frame, 2 * BEAT, BEAT) + 0.5 * progress(frame, 3 * BEAT, 2 * BEAT)
    });
    assert_audio(&Rig::rulers().render(script, PASS).left[2 * BAR..], 0.0, |frame| ruler(frame + 2 * BAR));
}

#[test]
fn state_2_the_speed_follows_a_parameter() {
    let rig = Rig::clicks()
        .top("keep_pitch = false\nparameters.x = 0\nspeed = { parameter = 'x', points = [[0, 0.5], [1, 2]] }");
    let beats = peaks(&rig.render("1.4s set x 1", 2 * BAR).left);
    assert_eq!(beats, [every(2 * BEAT, 0, BAR), every(BEAT / 2, 78_000, 2 * BAR)].concat());
}

#[test]
fn state_6_speed_has_a_range_and_the_audio_is_exact_again_within_a_second() {
    for (keep_pitch, speed, frames) in
        [(true, 0.25, 12_000), (true, 4.0, 192_000), (false, 0.01, 480), (false, 4.0, 192_000)]
    {
        let rig = Rig::new(&format!(
            "keep_pitch = {keep_pitch}\nlead = '200ms'\nstart = 'a'\ntempo = 120\nsegments.a = {{ bars = 4, file = 'a' }}"
        ));
        let take = rig
            .file("a", mono(PASS, 48_000, noise))
            .render(&format!("0.8s speed {speed} at now; 1.8s speed 1 at now"), 2 * BAR);
        // A change of speed is on a whole frame of the clock, which is up to a few from its time.
        let is_exact =
            |first: usize| (first..).zip(&take.left[6 * BEAT..]).all(|(frame, &sample)| sample == noise(frame));
        assert!((4 * BEAT + frames - 2..4 * BEAT + frames + 3).any(is_exact), "after speed {speed}");
    }
    for (keep_pitch, speed) in [(true, 0.24), (true, 4.01), (false, 0.009)] {
        let take = Rig::clicks().top(&format!("keep_pitch = {keep_pitch}")).render(&format!("0s speed {speed}"), BEAT);
        assert_eq!(take.outcome(1), EventKind::Failed(Reason::OutOfRange));
    }
}

#[test]
fn the_nearest_step_is_the_one_that_is_heard_through_a_pause_a_seek_a_speed_and_a_loop() {
    let rig = Rig::clicks().top("keep_pitch = false");
    let mut offline = rig.offline("1.2s pause; 2s resume; 3.2s seek 4:1; 6s speed 0.75 at beat");
    let (mut heard, mut steps) = (Vec::new(), Vec::new());
    while heard.len() < 2 * PASS {
        heard.extend(Take::of(&mut offline, 5_000, 500).left);
        let pressed = Frame(heard.len() as i64 - 2_000);
        steps.push((pressed.0, offline.conductor().nearest_step(Clock::Score, Grid::BEAT, pressed).unwrap()));
    }
    let beats = peaks(&heard);
    // A press cannot be held against what is asked for later, and in a pause the next step has no frame yet.
    let is_foreseen =
        |pressed: i64| ![45_000..96_000, 140_000..153_600, 280_000..288_000].iter().any(|span| span.contains(&pressed));
    for (pressed, step) in steps.into_iter().filter(|&(pressed, _)| is_foreseen(pressed) && pressed < 7 * BAR as i64) {
        let nearest = beats.iter().map(|&beat| beat as i64).min_by_key(|beat| (beat - pressed).abs()).unwrap();
        assert_eq!((step.frame.0, step.distance), (nearest, pressed - nearest), "for a press on {pressed}");
    }
}
