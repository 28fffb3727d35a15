//! Groups within groups, rests, drawn entries and groups that resume (VARY-4).

use std::collections::BTreeSet;

use super::rig::*;
use super::story::*;

fn grouped(top: &str) -> Rig {
    band(
        &[('a', 1, ""), ('b', 1, ""), ('c', 2, ""), ('d', 4, ""), ('j', 1, "next = 'return'")],
        &format!("start = 'g'\n{top}"),
    )
}

#[test]
fn vary_4_an_inner_group_plays_one_round_for_each_of_its_plays() {
    let song =
        grouped("groups = { pair = ['a', 'b'], g = { segments = ['pair', 'c'], plays = [2, 1], next = 'stop' } }");
    tells(&song, "", "a0 b0 a0 b0 c0 c1 - -");
    tells(&song, "3s push j", "a0 b0 j0 a0 b0 c0 c1 -");
    tells(&song, "5s go g; 7s go g", "a0 b0 a0 b0 c0 c1 -");
    let deep = grouped(
        "groups = { one = ['a'], two = { segments = ['one', 'b'], plays = [2, 1] }, three = ['two', 'c'], g = ['d', 'three'] }",
    );
    tells(&deep, "1s seek 4:3", "d0 a0 a0 b0 c0 c1 d0");
}

#[test]
fn vary_4_each_round_of_an_inner_shuffle_is_whole() {
    let rig = grouped(
        "groups = { pair = { segments = ['a', 'b'], order = 'shuffle', avoid_repeats = false }, g = ['pair', 'c'] }",
    );
    let heard = story(&rig.render("", 48 * BAR).left);
    let rounds: BTreeSet<&str> = heard.split_terminator("c0 c1").map(str::trim).collect();
    assert_eq!(rounds, BTreeSet::from(["a0 b0", "b0 a0"]));
}

#[test]
fn vary_4_a_rest_follows_each_member_and_is_drawn_in_whole_units() {
    let rig = grouped("groups.g = { segments = ['a', 'c'], plays = [2, 1], rest = '1 bar' }");
    tells(&rig, "", "a0 a0 - c0 c1 - a0");
    tells(&rig, "4.5s go g", "a0 a0 - c0 c1");
    tells(&rig, "4.5s go stop", "a0 a0 - - -");
    tells(&rig, "4.4s push j", "a0 a0 j0 - c0");
    tells(&rig, "5.1s push j; 6s go g", "a0 a0 - j0 c0 c1");
    for (range, unit) in [("1 bar..3 bars", BAR), ("1s..3s", 48_000), ("0.25s..0.75s", 12_000)] {
        let heard = grouped(&format!("groups.g = {{ segments = ['a'], rest = '{range}' }}")).render("", 60 * BAR).left;
        let runs: Vec<&[f32]> = heard.chunk_by(|one, other| one == other).collect();
        let rests: BTreeSet<usize> =
            runs[..runs.len() - 1].iter().filter(|run| run[0] == 0.0).map(|run| run.len()).collect();
        assert_eq!(rests, BTreeSet::from([unit, 2 * unit, 3 * unit]));
    }
}

#[test]
fn vary_4_a_layer_can_draw_a_rest() {
    let rig = Rig::levels().segments("layers.l.files = ['b', { rest = true }]", "");
    assert_audio(&rig.render("", 3 * PASS).right, 1e-6, |frame| {
        f32::from(frame / PASS != 1) * (1.0 - progress(frame % PASS, PASS - RAMP, RAMP))
    });
}

#[test]
fn vary_4_an_entry_is_drawn_from_a_grid_and_a_withdrawn_request_uses_no_draw() {
    let rig = grouped("groups.g = ['a']\ntransitions = [{ to = 'd', enter = 'random bar' }]");
    let entries = |before: &str| {
        let script: String = (0..16)
            .map(|turn| format!("{0}.1s {before}; {0}.2s cancel; {0}.5s go d; {1}s go a;", 4 * turn, 4 * turn + 3))
            .collect();
        story(&rig.render(&script, 32 * BAR).left)
    };
    let heard = entries("cancel");
    assert_eq!(heard.split(' ').collect::<BTreeSet<_>>(), BTreeSet::from(["a0", "d0", "d1", "d2", "d3"]));
    assert_eq!(entries("go d"), heard);
}

#[test]
fn vary_4_a_group_resumes_on_the_member_and_at_the_place_where_it_was_left() {
    let rig =
        grouped("groups = { pair = ['c', 'b'], g = ['a', 'pair'] }\ntransitions = [{ to = 'g', enter = 'resume' }]");
    tells(&rig, "3s go d; 7s go g", "a0 c0 d0 d1 c1 b0 a0");
    tells(&rig, "3s go d; 5s go c enter start; 7s go d; 9s go g", "a0 c0 d0 c0 d0 c1 b0 a0");
    tells(&rig, "5s go d; 7s go g", "a0 c0 c1 d0 b0 a0");
}

#[test]
fn vary_4_rounds_rests_and_places_are_saved() {
    let rig = grouped(
        "groups = { pair = { segments = ['a', 'b'], rest = '2 bars' }, g = { segments = ['pair', 'c'], plays = [2, 1] }, h = ['d', 'a'] }",
    );
    let rig = rig.replace("start = 'g'", "start = 'h'");
    let mut offline = rig.offline("1s go g");
    Take::of(&mut offline, 2 * BAR + 4_801, 1);
    let script: String = offline.conductor().save().lines().skip(1).map(|line| format!("0s {line};")).collect();
    tells(&rig, &format!("{script} 23s go h enter resume"), "- - b0 - - a0 - - b0 - - c0 d1");
}
