use barline::EventKind;

use super::rig::*;

/// Renders up to a frame, reloads, and renders on.
fn reloaded(before: &Rig, script: &str, at: usize, after: &Rig) -> Take {
    let mut offline = before.offline(script);
    let first = Take::of(&mut offline, at, 512);
    offline.conductor().reload(&after.score()).unwrap();
    let second = Take::of(&mut offline, 3 * PASS - at, 512);
    Take { left: [first.left, second.left].concat(), right: [first.right, second.right].concat(), ..second }
}

#[test]
fn reload_1_leaves_no_gap_and_no_shift() {
    let rig = Rig::clicks().segments("tempo = 133.7\npickup = '1 beat'", "").file("a", mono(PASS, 48_000, noise));
    let straight = rig.render("", 3 * PASS);
    // Inside a pass, just before its end, and under the pickup of the next.
    for at in [50_000, 300_000, 355_000] {
        let take = reloaded(&rig, "", at, &rig.clone().rule("at = 'beat'"));
        assert_audio(&take.left, 1e-6, |frame| straight.left[frame]);
        assert_eq!(take.frames(|event| event.kind == EventKind::Reloaded).len(), 1);
    }
}

#[test]
fn reload_1_new_audio_takes_over_on_the_next_bar_in_position() {
    let edited = Rig::rulers().replace("file = 'a'", "layers.new = 'b'");
    let take = reloaded(&Rig::rulers(), "", 50_000, &edited);
    assert_audio(&take.right, 1e-8, |frame| progress(frame, BAR - RAMP, RAMP) * ruler(frame % PASS));
    assert_audio(&take.left, 1e-8, |frame| (1.0 - progress(frame, BAR - RAMP, RAMP)) * ruler(frame % PASS));
}

#[test]
fn reload_1_handles_and_the_pending_request_outlive_it() {
    let before = Rig::clicks().rule("at = 'end'");
    let after = Rig::clicks().replace("[segments.a]", "[segments.first]\nbars = 1\n[segments.a]").rule("at = '3 bars'");
    reloaded(&before, "0.5s go b", 50_000, &after).switches_at(3 * BAR);
}

#[test]
fn reload_1_a_segment_that_is_gone_plays_out_its_pass_and_gives_way_to_the_start() {
    let after = Rig::clicks().text("tempo = 120\nstart = 'b'\nsegments.b = { bars = 4, file = 'b' }");
    let take = reloaded(&Rig::clicks(), "9s go a", 50_000, &after);
    assert_eq!((onsets(&take.left), onsets(&take.right)), (every(BEAT, 0, PASS), every(BEAT, PASS, 3 * PASS)));
    assert_eq!(take.outcome(1), EventKind::Failed(barline::Reason::Unknown));
}
