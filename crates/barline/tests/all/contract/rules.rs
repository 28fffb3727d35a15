//! What a rule can say besides its grid: a condition, a stinger, placed fades and more (ASK-11, FORM-12, TIME-6).

use super::rig::*;
use super::story::*;

#[test]
fn form_12_each_fade_has_its_own_place_and_an_early_one_counts_under_ask_2() {
    let rule = "fade_out = { length = '1s', offset = '-1 beat' }\nfade_in = { length = '1 bar', offset = '250ms' }\ncurve = 'linear'";
    for (stamp, entry) in [("1.4s", BAR), ("1.41s", 2 * BAR)] {
        let take = Rig::levels().rule(rule).render(&format!("{stamp} go b"), PASS);
        assert_audio(&take.left, 1e-5, |frame| 1.0 - progress(frame, entry - BEAT, 2 * BEAT));
        assert_audio(&take.right, 1e-5, |frame| progress(frame, entry + 12_000, BAR));
    }
}

#[test]
fn form_12_a_late_fade_holds_the_level_until_then_and_one_of_no_length_is_a_cut() {
    let take = Rig::levels().rule("fade_out = { length = '0s', offset = '1 beat' }").render("1s go b", PASS);
    assert_audio(&take.left, 1e-5, |frame| 1.0 - progress(frame, BAR + BEAT - RAMP, RAMP));
    assert_audio(&take.right, 0.0, |frame| f32::from(frame >= BAR));
}

#[test]
fn form_12_a_layers_fades_are_placed_too() {
    let keys = "when = 'on', curve = 'linear', fade_in = { length = '2 beats', offset = '-2 beats' }, \
                fade_out = { length = '1 beat', offset = '1 beat' }";
    let rig = Rig::levels().segments(&format!("layers.l = {{ file = 'b', {keys} }}"), "").top("parameters.on = false");
    for (stamp, joins) in [("0.9s", BAR), ("0.91s", 2 * BAR), ("6s", PASS)] {
        let take = rig.render(&format!("{stamp} set on true; 11s set on false"), 2 * PASS);
        assert_audio(&take.right, 1e-5, |frame| {
            progress(frame, joins - 2 * BEAT, 2 * BEAT) - progress(frame, 6 * BAR + BEAT, BEAT)
        });
    }
}

#[test]
fn time_6_every_second_step_swings() {
    let rig = Rig::clicks().rule("at = '1/8 swing 75%'");
    for (stamp, entry) in [(10_000, 18_000), (13_200, 18_000), (13_201, BEAT), (BEAT + 1, BEAT + 18_000)] {
        rig.render(&format!("{stamp}f go b"), BAR).switches_at(entry);
    }
}

#[test]
fn ask_11_a_condition_is_read_at_the_stamp_and_outranks_only_its_equals() {
    let rig = Rig::clicks().top("parameters.urgent = false").rule("at = '2 bars'").rule("when = 'urgent'\nat = 'beat'");
    rig.render("0.2s go b", PASS).switches_at(2 * BAR);
    rig.render("0.2s set urgent true; 0.2s go b", PASS).switches_at(BEAT);
    rig.render("0.2s go b; 0.3s set urgent true; 0.4s pause; 0.4s resume; 0.5s set urgent true", PASS)
        .switches_at(2 * BAR);
    rig.render("0.1s set urgent true; 0.2s go b; 0.2s set urgent false", PASS).switches_at(BEAT);
    rig.rule("to = 'b'\nat = 'bar'").render("0.2s set urgent true; 0.2s go b", PASS).switches_at(BAR);
}

#[test]
fn ask_11_a_rules_stinger_sounds_on_the_boundary_and_not_if_the_change_is_withdrawn() {
    let rig = Rig::levels().segments("gain = 'off'", "").file("s", left(BAR, clicks(BEAT / 2, 0.5)));
    let rig = rig.and("[stingers.swell]\nfile = 's'\npickup = '1/8'").rule("stinger = 'swell'");
    for (script, boundary) in [("1.65s go b", BAR), ("1.66s go b", 2 * BAR), ("1s go b; 1.7s cancel", 2 * PASS)] {
        let (take, first) = (rig.render(script, PASS), boundary - BEAT / 2);
        assert_eq!(onsets(&take.left), every(BEAT / 2, first, PASS.min(first + BAR)), "{script}");
        assert_audio(&take.right, 0.0, |frame| f32::from(frame >= boundary));
    }
}

#[test]
fn ask_11_a_rule_names_a_member_and_draws_its_bridge() {
    let segments = [('a', 8, ""), ('b', 1, ""), ('c', 1, ""), ('d', 1, ""), ('f', 1, ""), ('g', 2, "")];
    let groups = "groups = { inner = ['c', 'd'], song = ['b', 'inner'], fills = ['f', 'g'] }";
    let rig = |rule: &str| band(&segments, &format!("{groups}\ntransitions = [{{ {rule} }}]"));
    tells(&rig("to = 'song', member = 'd'"), "1s go song", "a0 d0 b0 c0 d0");
    tells(&rig("to = 'song', member = 'inner'"), "1s go song", "a0 c0 d0 b0");
    tells(&rig("via = 'fills'"), "1s go b; 5s go c; 11s go d; 11.5s cancel; 13s go a", "a0 f0 b0 g0 g1 c0 c0 f0 a0");
}

#[test]
fn ask_11_a_rule_leaves_out_a_pickup_or_a_tail() {
    let rig = Rig::levels().segments("", "pickup = '1 beat'").file("a", left(PASS + BAR, |_| 1.0));
    let take = rig.clone().rule("at = 'end'\npickup = false").render("7.9s go b", PASS + 2 * BAR);
    assert_audio(&take.left, 0.0, |frame| f32::from(frame < PASS + BAR));
    assert_audio(&take.right, 1e-6, |frame| progress(frame, PASS - RAMP, RAMP));
    let take = rig.rule("at = 'end'\ntail = false").render("1s go b", PASS + 2 * BAR);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - progress(frame, PASS - RAMP, RAMP));
    assert_audio(&take.right, 0.0, |frame| f32::from(frame >= PASS - BEAT));
}

#[test]
fn form_12_a_pickup_that_a_placed_fade_hides_costs_no_wait() {
    let take = Rig::levels()
        .segments("", "pickup = '1 beat'")
        .rule("fade_in = { offset = '1 beat' }")
        .render("1.7s go b", 3 * BAR);
    assert_audio(&take.right, 1e-6, |frame| progress(frame, BAR + BEAT - RAMP, RAMP));
}

#[test]
fn form_3_a_bridge_leads_out_of_silence_only_by_a_rule_that_says_so() {
    let rig = |from: &str| {
        band(
            &[('b', 4, ""), ('f', 1, "")],
            &format!("start = 'stop'\ntransitions = [{{ from = '{from}', via = 'f' }}]"),
        )
    };
    tells(&rig("stop"), "0s go b", "f0 b0 b1");
    tells(&rig("any"), "0s go b", "b0 b1");
}
