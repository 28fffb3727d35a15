//! Regions, placed fades, nested groups and conditional rules: how they are written, and what is refused.

use std::sync::LazyLock;

use barline::build::{self as b, Value};
use barline::{Audio, ErrorKind, MemoryFiles, Result, Score};

use super::assert_points_at;

const HEAD: &str = "tempo = 120\nparameters.x = 0\nsegments.b.bars = 1\nsegments.a.bars = 4\n";

/// `f` lasts 2 s, at 8 kHz.
fn files() -> MemoryFiles {
    static FILES: LazyLock<MemoryFiles> =
        LazyLock::new(|| MemoryFiles::new().with("f", Audio::new(vec![0.0; 16_000], 1, 8_000)));
    FILES.clone()
}

fn parse(tail: &str) -> Result<Score> {
    Score::parse(&format!("{HEAD}{tail}"), files())
}

#[test]
fn what_cannot_be_played_is_refused_with_its_line() {
    let region = |keys: &str| format!("segments.a.layers.l.regions = [\n'f',\n{{ file = 'f', {keys} }}, #!\n]");
    for (tail, cause) in [
        (region("from = '2s'"), "starts at 2s, outside its file"),
        (region("from = '8000 samples', length = '8002 samples'"), "outside its file"),
        (region("length = '0s'"), "is empty"),
        (region("at = '5:1'"), "starts where its segment ends"),
        (region("length = '1s', fade_out = '3 beats'"), "longer than its region"),
        (region("fade_in = { length = '1s', offset = '1s' }"), "at its edge"),
        ("segments.a.layers.l = { file = 'f', regions = ['f'] } #!".into(), "regions"),
        ("segments.a.layers.l = { file = 'f', envelope = [['2:1', 'off'], ['1:1', 'off']] } #!".into(), "not after"),
        ("groups.g = { segments = ['a'], rest = '4 bars..1 bar' } #!".into(), "runs backward"),
        ("groups.g = { segments = ['a'], rest = '1 bar..9s' } #!".into(), "mixes two kinds"),
        ("groups.g = ['a']\ntransitions = [{ to = 'g', member = 'b' }] #!".into(), "not a member"),
        ("transitions = [{ at = '1/8 swing 100%' }] #!".into(), "swing"),
        (
            "transitions = [{ at = 'end', overlap = '1s', fade = { length = '1s', offset = '1s' } }] #!".into(),
            "`overlap` says",
        ),
        ("speed = 5 #!".into(), "speed"),
    ] {
        assert_points_at(&parse(&tail).expect_err(&tail), &format!("{HEAD}{tail}"), cause);
    }
}

#[test]
fn regions_and_nesting_have_limits() {
    let at_once = |count: usize| format!("segments.a.layers.l.regions = [{}]", "'f',".repeat(count));
    let repeated = |millis: usize| {
        let region = "{ file = 'f', length = '1ms' }";
        format!("segments.c = {{ length = '{millis}ms', layers.l = {{ length = '10ms', regions = [{region}] }} }}")
    };
    let nested = |count: usize| {
        (1..count).fold("groups.g1 = ['a']".into(), |text: String, n| format!("{text}\ngroups.g{} = ['g{n}']", n + 1))
    };
    for (within, past) in
        [(at_once(16), at_once(17)), (repeated(1_000_000), repeated(1_000_001)), (nested(4), nested(5))]
    {
        parse(&within).unwrap();
        let error = parse(&past).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.line().is_some(), "{error}");
    }
}

#[test]
fn the_builder_says_them_too() {
    let written = parse(
        "segments.a.layers.l = { regions = [{ file = 'f', at = '-1 beat', from = '3 samples', fade_in = '1/8' }] }\n\
         segments.a.layers.m.files = ['f', { rest = true }]\n\
         groups.g = { segments = ['a'], rest = '1..2 bars' }\n\
         transitions = [{ when = 'x > 0', via = 'g', tail = false, fade_out = { length = '1s', offset = '-1s' } }]",
    );
    let region = b::Region::new().file("f").at("-1 beat").from("3 samples").fade_in("1/8");
    let drawn = b::Layer::new().files([Value::from("f"), Value::rest()]);
    let a = b::Segment::new().bars(4).layer("l", b::Layer::new().region(region)).layer("m", drawn);
    let rule =
        b::Transition::new().when("x > 0").via("g").tail(false).fade_out(b::Fade::new().length("1s").offset("-1s"));
    let built = Score::builder().tempo(120).parameter("x", 0).segment("b", b::Segment::new().bars(1)).segment("a", a);
    let built = built.group("g", b::Group::new().segments(["a"]).rest("1..2 bars")).transition(rule);
    assert_eq!(built.build_in(files()).unwrap().model(), written.unwrap().model());
}
