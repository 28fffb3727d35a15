use barline::{EventKind, Frame, Go, Grid, Reason, Request, Ticket};

use super::rig::*;

const END: usize = 6 * BAR;

fn with_c(rig: Rig) -> Rig {
    rig.file("c", mono(PASS, 48_000, |_| 0.125)).and("[segments.c]\nbars = 4\nfile = 'c'")
}

fn with_pickup() -> Rig {
    Rig::clicks().segments("", "pickup = '1 beat'").file("b", right(BEAT + PASS, clicks(BEAT, 0.25)))
}

#[test]
fn ask_1_requests_with_one_stamp_apply_in_order() {
    Rig::clicks().render("1s go b; 1s cancel", END).never_switches();
    Rig::clicks().render("1s cancel; 1s go b", END).switches_at(BAR);
}

#[test]
fn ask_1_a_request_is_stamped_with_the_first_frame_not_rendered_or_a_later_one() {
    for (stamp, entry) in [(Frame(0), 2 * BAR), (Frame(190_000), 3 * BAR)] {
        let mut offline = Rig::clicks().offline("");
        Take::of(&mut offline, 91_201, 512);
        let b = offline.conductor().score().segment("b").unwrap();
        offline.conductor().ask_at(stamp, Go::to(b)).unwrap();
        assert_eq!(onsets(&Take::of(&mut offline, PASS, 512).right)[0] + 91_201, entry);
    }
}

#[test]
fn ask_2_a_request_takes_the_first_boundary_that_leaves_its_lead() {
    for (time, entry) in [("5.3s", 3 * BAR), ("283200f", 3 * BAR), ("283201f", PASS), ("5.95s", PASS)] {
        let take = Rig::clicks().render(&format!("{time} go b"), END);
        take.switches_at(entry);
        assert_eq!(take.landings(1), [entry]);
    }
}

#[test]
fn ask_2_lead_counts_to_a_pickup_and_a_segment_may_ask_for_more() {
    for (time, entry) in [("67200f", BAR), ("67201f", 2 * BAR)] {
        assert_eq!(onsets(&with_pickup().render(&format!("{time} go b"), END).right)[0], entry - BEAT);
    }
    Rig::clicks().segments("", "lead = '1.5s'").render("0.6s go b", END).switches_at(2 * BAR);
}

#[test]
fn ask_3_each_grid_counts_from_bar_1_and_includes_the_end() {
    let grids = [
        ("now", 54_800),
        ("1/8", 60_000),
        ("1/4t", 64_000),
        ("1/4.", 72_000),
        ("beat", 72_000),
        ("3 bars", 3 * BAR),
        ("end", PASS),
        ("5 bars", PASS),
    ];
    for (grid, entry) in grids {
        Rig::clicks().rule(&format!("at = '{grid}'")).render("50000f go b", END).switches_at(entry);
    }
}

#[test]
fn ask_3_the_search_runs_on_into_the_next_pass_and_its_rule() {
    let rig = with_c(Rig::clicks().segments("next = 'c'", ""))
        .rule("from = 'c'\nat = 'beat'")
        .file("c", left(PASS, clicks(BEAT, 0.5)));
    rig.render("7.95s go b", END).switches_at(PASS + BEAT);
}

#[test]
fn ask_3_from_silence_a_segment_starts_after_the_lead() {
    let take = with_pickup().render("0s stop; 3s go b", END);
    assert_eq!((onsets(&take.left), onsets(&take.right)[0]), (every(BEAT, 0, BAR), 148_800));
}

#[test]
fn ask_4_repeats_merge_into_one_entry() {
    let script: Vec<String> = (0..200).map(|frame| format!("{}ms go b", 1500 + 16 * frame)).collect();
    let take = Rig::clicks().render(&script.join(";"), END);
    take.switches_at(BAR);
    assert!((2..=200).all(|request| matches!(take.outcome(request), EventKind::Merged(_))));
}

#[test]
fn ask_4_a_request_is_spent_when_its_target_starts_by_itself() {
    let take = Rig::clicks().segments("next = 'b'", "").render("7.95s go b", 2 * PASS);
    take.switches_at(PASS);
    assert_eq!((take.outcome(1), take.landings(1)), (EventKind::Entered, vec![PASS]));
}

#[test]
fn ask_5_and_scenario_11_a_second_target_replaces_the_first() {
    let take = with_c(Rig::clicks()).render("10000f go c; 10800f go b", END);
    take.switches_at(BAR);
    assert_eq!((take.outcome(1), take.outcome(2)), (EventKind::Replaced(Some(Ticket(2))), EventKind::Entered));
}

#[test]
fn ask_5_asking_for_what_is_playing_withdraws_and_restarts_nothing() {
    let take = Rig::rulers().render("1s go b; 1.99s go a", PASS);
    assert_audio(&take.left, 0.0, ruler);
    assert_eq!(take.outcome(1), EventKind::Cancelled(Reason::AlreadyPlaying));
}

#[test]
fn ask_6_a_change_is_committed_at_the_start_of_its_ramp() {
    Rig::clicks().render(&format!("1s go b; {}f cancel", BAR - RAMP), END).never_switches();
    Rig::clicks().render(&format!("1s go b; {}f cancel", BAR - RAMP + 1), END).switches_at(BAR);
}

#[test]
fn ask_6_after_commitment_the_target_counts_as_playing() {
    let take = with_pickup().render("1s go b; 1.6s go a", END);
    assert_eq!(onsets(&take.right), every(BEAT, BAR - BEAT, 2 * BAR));
    assert_eq!(onsets(&take.left), [every(BEAT, 0, BAR), every(BEAT, 2 * BAR, END)].concat());
}

#[test]
fn ask_7_the_most_specific_rule_applies() {
    let sides = ["from = 'a'\nto = 'b'", "from = 'calm'\nto = 'b'", "from = 'a'", "from = 'calm'", "to = 'b'", ""];
    for first in 0..sides.len() {
        let rules = sides.iter().enumerate().skip(first).rev();
        let rig = rules.fold(Rig::clicks().and("[groups.calm]\nsegments = ['a']"), |rig, (place, side)| {
            rig.rule(&format!("{side}\nat = '{} beats'", place + 1))
        });
        rig.render("0s go b", END).switches_at((first + 1) * BEAT);
    }
}

#[test]
fn ask_8_a_request_can_override_its_rule_and_restart_what_is_playing() {
    Rig::clicks().rule("at = 'end'\nfade = '1 bar'").render("0.6s go b at beat fade 0s", END).switches_at(2 * BEAT);
    let take = Rig::rulers().render("1s go a restart; 1.1s go a restart", END);
    assert_audio(&take.left[BAR..], 0.0, |frame| ruler(frame % PASS));
}

#[test]
fn ask_9_and_scenario_9_a_batch_shares_one_stamp() {
    let rig = Rig::new("clips.hit = 'hit'").file("hit", mono(1, 48_000, |_| 0.25));
    let mut offline = rig.offline("");
    Take::of(&mut offline, 1000, 100);
    let play = Request::Play(rig.score().clip("hit").unwrap(), barline::When::Now, 1.0);
    assert_eq!(offline.conductor().batch(&[play; 4]).unwrap().len(), 4);
    assert_audio(&Take::of(&mut offline, 1000, 100).left, 0.0, |frame| f32::from(frame == 0));
}

#[test]
fn ask_10_a_preview_gives_the_landing_and_its_reasons_and_asks_nothing() {
    let mut offline = Rig::clicks().rule("to = 'b'").offline("");
    Take::of(&mut offline, 285_600, 512);
    let score = offline.conductor().score().clone();
    let (a, b) = (score.segment("a").unwrap(), score.segment("b").unwrap());
    let landing = offline.conductor().preview(b).unwrap();
    let skipped = landing.skipped.unwrap();
    assert_eq!((landing.frame, landing.wait, landing.grid), (Frame(PASS as i64), 98_400, Grid::BAR));
    assert_eq!((skipped.frame, skipped.bar_beat.unwrap().bar, skipped.reason), (Frame(288_000), 4, Reason::Lead));
    assert!(score.explain(&landing, 48_000).contains("bar 4 was 50 ms away; lead is 100 ms"));
    assert_eq!(offline.conductor().preview(a), None);
    assert_eq!(onsets(&Take::of(&mut offline, PASS, 512).right), [0; 0]);
}
