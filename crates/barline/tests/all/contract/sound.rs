use std::f32::consts::FRAC_PI_2;

use super::rig::*;

const END: usize = 6 * BAR;

fn layered(keys: &str) -> String {
    format!(
        "tempo = 120\nstart = 'a'\nparameters.x = 0\n[segments.a]\nbars = 4\nlayers.low = 'a'\nlayers.high = {{ file = 'b', when = 'x >= 0.5', {keys} }}"
    )
}

#[test]
fn sound_1_a_file_comes_out_bit_for_bit_and_mono_goes_to_both_channels() {
    let take = Rig::clicks().file("a", mono(PASS, 48_000, |frame| 4.0 * noise(frame))).render("", BAR);
    assert_audio(&take.left, 0.0, |frame| 4.0 * noise(frame));
    assert_eq!(take.left, take.right);
}

#[test]
fn sound_1_a_resampled_loop_is_on_time_and_its_seam_is_clean() {
    let tone =
        |rate: f64| move |frame: usize| (0.5 * (frame as f64 * 9000.0 / rate * std::f64::consts::TAU).cos()) as f32;
    let take = Rig::clicks().file("a", mono(352_800, 44_100, tone(44_100.0))).render("", PASS + BAR);
    assert_audio(&take.left, 1e-4, tone(48_000.0));
}

#[test]
fn sound_2_a_pass_of_a_fractional_length_has_no_gap_and_no_overlap() {
    // Four bars at 127 BPM are 362,834.6 frames.
    for frames in [362_834, 362_835] {
        let take =
            Rig::levels().segments("tempo = 127", "").file("a", mono(frames, 48_000, |_| 1.0)).render("", 4 * PASS);
        assert_audio(&take.left, 0.0, |_| 1.0);
    }
}

#[test]
fn sound_2_a_transition_at_the_end_is_a_butt_join() {
    let take = Rig::levels().rule("at = 'end'").render("1s go b", END);
    assert_audio(&take.left, 0.0, |frame| f32::from(frame < PASS));
    assert_audio(&take.right, 0.0, |frame| f32::from(frame >= PASS));
}

#[test]
fn sound_3_tails_and_pickups_overlap_the_passes_around_them() {
    let rig = Rig::clicks().segments("pickup = '1 beat'", "").file("a", left(BEAT + PASS + BAR, |_| 1.0));
    let passes_sounding =
        |frame: usize| (0..3).filter(|pass| (pass * PASS..pass * PASS + BEAT + PASS + BAR).contains(&frame)).count();
    assert_audio(&rig.render("", 2 * PASS + BAR).left, 0.0, |frame| passes_sounding(frame) as f32);
}

#[test]
fn sound_3_the_pickup_of_a_loop_commits_nothing() {
    let rig = Rig::clicks()
        .segments("pickup = '1 bar'", "")
        .file("a", left(BAR + PASS, |frame| f32::from(frame < BAR)))
        .rule("at = 'end'");
    let pickup = |script| rig.render(script, END).left[PASS..PASS + BAR].to_vec();
    assert_audio(&pickup("7s go b"), 0.0, |_| 0.0);
    assert_audio(&pickup("9s go b"), 1e-6, |frame| 1.0 - progress(frame, 2 * BEAT, RAMP));
    assert_audio(&pickup("7s go b; 9s cancel"), 1e-6, |frame| progress(frame, 2 * BEAT, RAMP));
}

#[test]
fn sound_4_the_ramps_of_a_cut_end_on_the_boundary() {
    let take = Rig::levels().rule("enter = 'same-position'").render("1s go b", END);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - progress(frame, BAR - RAMP, RAMP));
    assert_audio(&take.right, 1e-6, |frame| progress(frame, BAR - RAMP, RAMP));
}

#[test]
fn sound_4_a_cut_inside_a_pass_ends_tails_and_one_at_its_end_does_not() {
    let rig = Rig::levels().file("a", left(PASS + 2 * BAR, |frame| f32::from(frame >= PASS)));
    let sounding = |script| onsets(&rig.render(script, 2 * PASS).left).last().copied();
    assert_eq!(sounding("7s go b"), Some(PASS + 2 * BAR - 1));
    assert_eq!(sounding("9s go b"), Some(PASS + BAR - 4));
    assert_audio(&Rig::levels().render("7s go b", END).left, 1e-6, |frame| 1.0 - progress(frame, PASS - RAMP, RAMP));
}

#[test]
fn sound_5_a_fade_starts_or_ends_on_the_boundary_and_the_old_segment_loops_under_it() {
    for (align, start) in [("start", PASS), ("end", PASS - BEAT)] {
        let rig = Rig::levels().rule(&format!("fade = '1 beat'\nalign = '{align}'\nenter = '2:1'"));
        let take = rig.render("7s go b", END);
        assert_audio(&take.left, 1e-5, |frame| (progress(frame, start, BEAT) * FRAC_PI_2).cos());
        assert_audio(&take.right, 1e-5, |frame| (progress(frame, start, BEAT) * FRAC_PI_2).sin());
    }
}

#[test]
fn sound_5_a_fade_in_begins_with_the_pickup() {
    let rig = Rig::levels().segments("", "pickup = '1 beat'").rule("fade_in = '2 beats'\ncurve = 'linear'");
    assert_audio(&rig.render("1s go b", 3 * BAR).right, 1e-5, |frame| progress(frame, BAR - BEAT, 2 * BEAT));
}

#[test]
fn sound_5_a_new_fade_starts_from_the_current_gain_and_an_old_one_carries_on() {
    let take = Rig::levels().rule("fade = '2 bars'\ncurve = 'linear'").render("1s go b; 3s stop", END);
    assert_audio(&take.left, 1e-5, |frame| 1.0 - progress(frame, BAR, 2 * BAR));
    assert_audio(&take.right, 1e-5, |frame| {
        progress(frame, BAR, 2 * BAR).min(0.5) * (1.0 - progress(frame, 2 * BAR, 2 * BAR))
    });
}

#[test]
fn sound_6_a_layer_joins_and_leaves_in_phase_on_its_own_grid() {
    let take = Rig::rulers().text(&layered("at = 'beat'")).render("0.45s set x 1; 9.2s set x 0", END);
    let gain = |frame| progress(frame, 2 * BEAT - RAMP, RAMP) - progress(frame, 19 * BEAT - RAMP, RAMP);
    assert_audio(&take.right, 1e-7, |frame| gain(frame) * ruler(frame % PASS));
    assert_audio(&take.left, 0.0, |frame| ruler(frame % PASS));
}

#[test]
fn sound_6_nothing_happens_if_the_condition_changes_back_first() {
    let rig = Rig::levels().text(&layered("hysteresis = 0.2"));
    assert_eq!(onsets(&rig.render("1s set x 1; 1.99s set x 0", END).right), [0; 0]);
    assert_audio(&rig.render("0s set x 1; 1s set x 0.4", END).right, 0.0, |_| 1.0);
}

#[test]
fn sound_6_at_the_end_of_a_pass_a_layer_brings_its_pickup_and_leaves_its_tail() {
    let text = layered("").replace("bars = 4", "bars = 4\npickup = '1 beat'");
    let take = Rig::levels()
        .text(&text)
        .file("b", right(BEAT + PASS + BEAT, |_| 1.0))
        .render("7s set x 1; 15s set x 0", 3 * PASS);
    assert_audio(&take.right, 0.0, |frame| f32::from((PASS..2 * PASS + 2 * BEAT).contains(&frame)));
}

#[test]
fn sound_6_a_layer_fades_from_its_boundary() {
    let take =
        Rig::levels().text(&layered("fade = '1 bar', curve = 'linear', at = '3 beats'")).render("7s set x 1", END);
    assert_audio(&take.right, 1e-5, |frame| progress(frame, 15 * BEAT, BAR));
}

#[test]
fn sound_4_a_cut_just_after_a_join_ramps_over_both_passes() {
    let rig = Rig::levels().file("b", left(PASS, |_| 1.0)).segments("next = 'b'", "");
    let take = rig.render(&format!("{}f stop at now", PASS - 4_800 + 20), PASS + BEAT);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - progress(frame, PASS + 20 - RAMP, RAMP));
}
