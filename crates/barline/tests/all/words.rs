//! Landings in words: where, and by which rule.

use serde_json::Value;

use crate::contract::rig::*;

/// The last landing of a script's nth request, as `describe` gives it and as JSON.
fn told(take: &Take, request: u64) -> (String, Value) {
    let event = take.about(request).filter(|event| event.landing().is_some()).last().unwrap();
    (take.score.describe(event, 48_000), serde_json::from_str(&take.score.event_json(event, 48_000)).unwrap())
}

#[test]
fn the_end_of_a_segment_is_called_that() {
    let take = Rig::clicks().top("stingers.hit = 'b'").render("7s go b; 7.1s go b; 7.6s stinger hit", 2 * PASS);
    let (words, keys) = told(&take, 1);
    assert_eq!(words, "b will enter at the end of a (frame 384000), 1 s after the request");
    assert_eq!(keys["bar"], 5);
    assert_eq!(told(&take, 2).0, "b was already on its way, at the end of a");
    assert!(told(&take, 3).0.starts_with("stinger hit will sound at the end of a "));

    let take = Rig::clicks().render("7.95s go b", 2 * PASS);
    assert!(told(&take, 1).0.starts_with("b will enter at bar 2 "));
    assert_eq!(told(&take, 1).1["why"], "at \"bar\"; the end of a was 50 ms away; lead is 100 ms");
}

#[test]
fn so_is_a_written_end_and_one_with_no_bars_but_not_the_start_of_an_overlap() {
    let place = |rig: Rig, script| told(&rig.render(script, 2 * PASS), 1).0;
    assert!(place(Rig::clicks().segments("next = 'b'", ""), "7.95s go b").contains("at the end of a "));
    let free = Rig::clicks().text("start = 'a'\nsegments = { a.length = '3s', b.length = '3s' }");
    assert!(place(free, "1s go b at end").contains("at the end of a (frame 144000)"));
    assert!(place(Rig::clicks().rule("at = 'end'\noverlap = '1 bar'"), "1s go b").contains("at bar 4 "));
}

#[test]
fn a_rule_is_numbered_as_it_was_written() {
    let rig = Rig::clicks().rule("from = ['a', 'b', 'stop']\nto = 'a'").rule("to = 'b'\nat = 'beat'");
    let keys = told(&rig.render("1.2s go b", BAR), 1).1;
    assert_eq!(keys["why"], "transition 2 (from any to b) is at \"beat\"");
    assert_eq!(keys["rule"], 4);
}

#[test]
fn the_rule_that_was_used_is_quoted_whatever_a_reload_makes_of_it() {
    let before = Rig::clicks().rule("to = 'b'\nat = 'bar'");
    let moved = Rig::clicks().rule("to = 'a'\nat = 'now'").rule("to = 'b'\nat = 'end'");
    for after in [before.clone().replace("at = 'bar'", "at = 'end'"), moved, Rig::clicks()] {
        let mut offline = before.offline("1s go b");
        Take::of(&mut offline, BEAT, 512);
        offline.conductor().reload(&after.score()).unwrap();
        let take = Take::of(&mut offline, PASS, 512);
        let landing = take.about(1).find_map(|event| event.landing()).unwrap();
        assert_eq!(landing.frame.0, BAR as i64);
        assert_eq!(take.score.explain(&landing, 48_000), "transition 1 (from any to b) is at \"bar\"");
    }
}

#[test]
fn an_override_is_told_of_only_where_a_request_made_one() {
    let rig = Rig::clicks().rule("late = 'join'");
    let rule = "transition 1 (from any to any) is at \"bar\"";
    assert_eq!(told(&rig.render("1s go b at now", BAR), 1).1["why"], format!("{rule}; this request is at \"now\""));
    assert_eq!(
        told(&rig.render("0s cold b 1.7s; 1s go b", PASS), 2).1["why"],
        format!("{rule}; late = \"join\" brings it in at once; the audio was not ready for bar 2")
    );
}
