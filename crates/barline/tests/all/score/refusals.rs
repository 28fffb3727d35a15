//! A score that cannot work is refused with its line and a suggestion. `#!` marks the line.

use barline::ErrorKind;

use super::{assert_points_at, parse};

const SEGMENT: &str = "tempo = 120\nparameters.threat = 0\n[segments.boss]\nbars = 1\n[segments.a]\nbars = 4\n";

#[track_caller]
fn refused(head: &str, cases: &[(&str, &str)]) {
    for (tail, cause) in cases {
        let text = format!("{head}{tail}{}", if tail.contains("#!") { "" } else { " #!" });
        assert_points_at(&parse(&text).expect_err(&text), &text, cause);
    }
}

#[test]
fn bad_toml_gets_a_fix() {
    refused(
        "",
        &[
            ("lead = 100ms #!", "`\"100ms\"`"),
            ("tempo = 120 BPM", "`\"120 BPM\"`"),
            ("tempo = 133,7", "`\"133,7\"`"),
            ("meter = 3/4", "`\"3/4\"`"),
            ("start = “a”", "straight quotes"),
            ("tempo =\u{a0}120", "no-break"),
            ("[segments.café]", "goes in quotes"),
            ("tempo = 1\ntempo = 2", "only once"),
            ("tempo = 1\nTempo = 2", "given twice"),
            ("[[segments]]", "`[segments.NAME]`"),
        ],
    );
}

#[test]
fn the_top_level_is_checked() {
    refused(
        "",
        &[
            ("tempo = 0", "a tempo of 0"),
            ("temop = 90", "did you mean `tempo`?"),
            ("lead = '3.9ms'", "under 4 ms"),
            ("lead = '3.999ms'", "under 4 ms"),
            ("lead = '100f'", "under 4 ms"),
            ("lead = '1 beat'", "musical"),
            ("lead = 100", "no unit"),
            ("start = 'return'", "unknown segment"),
            ("limiter = '3 dB'", "ceiling"),
            ("seed = -1", "whole number"),
            ("tempo = [1]", "a list"),
            ("clocks.x = {}", "`tempo` is missing"),
            ("clips.x = { file = 'x', repeat = '0s' }", "empty"),
            ("stingers.x = {}", "no audio"),
            ("stingers.x = { file = 'x', duck = '6 dB' }", "raise"),
            ("segments.a.bars = 4", "no tempo"),
            ("[segments.a]\nlength = '1s'\ncues.x = '1:2'", "no tempo"),
            ("[segments.a]", "no length"),
        ],
    );
}

#[test]
fn a_later_format_is_refused_before_its_new_keys() {
    let error = parse("colour = 1\nformat = 2").unwrap_err();
    assert_eq!((error.kind(), error.line(), error.help()), (ErrorKind::Unsupported, Some(2), Some("update Barline")));
}

#[test]
fn names_are_known_distinct_and_not_reserved() {
    refused(
        SEGMENT,
        &[
            ("next = 'bos'", "did you mean `boss`?"),
            ("next = 'Boss'", "did you mean `boss`?"),
            ("bus = 'drums'", "choose from `main`"),
            ("start = 'a'", "above the first"),
            ("layers.x = { file = 'x', when = 'thraet > 0' }", "did you mean `threat`?"),
            ("layers.x = { file = 'x', at = 'cue lift' }", "unknown cue"),
            ("file = 'x'\nlayers.main = 'y'", "already a layer"),
            ("[segments.Stop]", "keyword"),
            ("[clocks.score]", "keyword"),
            ("[buses.master]", "keyword"),
            ("[groups.boss]", "both a segment and a group"),
            ("[segments.'']", "empty"),
            ("[segments.\"\\u001b[2J\"]", "`\\u{1b}[2J` has a control character"),
            ("[segments.'é']\n[segments.'e\u{301}']", "given twice"),
            ("[groups.g] #!\nsegments = ['g']", "the group `g` contains itself"),
            ("[groups.h]\nsegments = ['a', 'g']\n[groups.g] #!\nsegments = ['h']", "`g` contains itself, through `h`"),
        ],
    );
}

#[test]
fn a_segments_times_are_checked() {
    refused(
        SEGMENT,
        &[
            ("[segments.x]\nbars = 0 #!\nnext = 'y'\n[segments.y]\nbars = 0\nnext = 'x'", "a cycle"),
            ("[segments.x]\nbars = 50000", "24 hours"),
            ("length = '1s'", "cannot both"),
            ("pickup = '5 bars'", "longer than a pass"),
            ("overlap = '4001ms'", "more than half"),
            ("plays = 0", "from 1"),
            ("cues.x = '5:1.5'", "ends at 5:1"),
            ("cues.x = '8.001s'", "past the end"),
            ("cues.x = '2:5'", "beats 1 to 4"),
            ("changes = [{ bar = 9, tempo = 90 }]", "past the end"),
            ("changes = [{ bar = 2 }]", "changes nothing"),
            ("changes = [{ tempo = 90 }]", "`bar` is missing"),
            ("changes = [{ bar = 2, beat = 0, tempo = 90 }]", "no such beat"),
            ("changes = [{ bar = 2, beat = 2, meter = '3/4' }]", "inside a bar"),
            ("changes = [{ bar = 2, tempo = 90 },\n{ bar = 2, tempo = 80 }]", "already a change"),
            ("loop = { start = '5:1' }", "the loop is empty"),
            ("loop = { end = '3:1' }", "remove `bars`"),
            ("layers.x = { file = 'x', bars = 0 }", "empty"),
        ],
    );
}

#[test]
fn layers_choices_and_parameters_are_checked() {
    refused(
        SEGMENT,
        &[
            ("layers.x = { files = ['x', 'y'], weights = [1, 2] }", "`order"),
            ("layers.x = { files = ['x', 'y'], order = 'random', weights = [1, 0] }", "a weight"),
            ("layers.x = { files = ['x', 'y'], plays = [1, 2, 3] }", "3 numbers"),
            ("layers.x = { file = 'x', hysteresis = -1 }", "negative"),
            (
                "layers.x = { file = 'x', follow = { parameter = 'threat', points = [[1, 'off'], [1, '1x']] } }",
                "rising",
            ),
            ("[groups.g]", "empty"),
            ("[[select]]", "`play` is missing"),
        ],
    );
    refused(
        "[parameters]\n",
        &[
            ("x = nan", "not a number"),
            ("x = 'cave'", "no states"),
            ("x = []", "empty"),
            ("x = ['a', 'a']", "twice"),
            ("x = { states = ['cave'], initial = 'cav' }", "`cave`?"),
            ("x = { initial = true, glide = '1s' }", "only a number"),
            ("x = { min = 2, max = 1 }", "empty"),
            ("x = { initial = 3, max = 1 }", "outside"),
            ("not = 0", "keyword"),
        ],
    );
}

#[test]
fn form_3_a_bridge_that_loops_and_other_bad_rules_are_refused() {
    refused(
        SEGMENT,
        &[
            ("next = 'a'\n[[transitions]]\nvia = 'a'", "remove its `next`"),
            ("plays = 2\n[[transitions]]\nvia = 'a'", "remove its `plays`"),
            ("loop = {}\n[[transitions]]\nvia = 'a'", "remove its `loop`"),
            ("[[transitions]]\nto = 'a'\nvia = 'a'", "leads to itself"),
            ("[[transitions]]\noverlap = '1s'", "`at = \"end\"`"),
            ("[[transitions]]\nfrom = 'boss'\nat = 'end'\noverlap = '3 beats'", "more than half"),
            ("[[transitions]]\nfrom = []", "empty"),
            ("[[transitions]]\nto = ['a',\n'return']", "unknown segment"),
            ("cues.x = '2:1'\n[[transitions]]\nto = 'boss'\nenter = 'cue x'", "`boss` has no cue `x`"),
        ],
    );
}

#[test]
fn what_is_only_doubtful_is_a_warning() {
    for (tail, cause) in [
        ("[[transitions]]\n[[transitions]] #!", "the rule on line 7"),
        ("[[transitions]]\nfrom = 'a'\nat = 'cue' #!", "waits for its end"),
        ("[[select]]\nplay = 'a'\n[[select]] #!\nplay = 'boss'", "never applies"),
    ] {
        let text = format!("{SEGMENT}{tail}");
        assert_points_at(&parse(&text).unwrap().warnings()[0], &text, cause);
    }
}

#[test]
fn the_mix_is_checked() {
    let control = |keys: &str| format!("pan = {{ parameter = {keys} }}");
    refused(
        "parameters = { x = 0, on = false, area = ['wood', 'cave'] }\n[buses.near]\nto = 'far'\n[buses.far]\n",
        &[
            ("sends.near = '-6 dB'", "`near` feeds `far` feeds `near`"),
            ("to = 'far'", "`far` feeds `far`"),
            ("effects = { type = 'compressor', key = 'far' }", "cycle"),
            ("to = 'nera'", "did you mean `near`?"),
            ("sends.master = '0 dB'", "already"),
            ("effects = 'reverbe'", "did you mean `reverb`?"),
            ("effects = { frequency = 100 }", "`type` is missing"),
            ("effects = 'low-pass'", "`frequency` is missing"),
            ("effects = { type = 'reverb', time = '1s' }", "its keys are `decay`, `damping`, `predelay`, `mix`"),
            ("effects = { type = 'delay', time = '1s', feedback = '100%' }", "never die away"),
            ("effects = { type = 'delay', time = '11s' }", "from `1ms` to `10s`"),
            ("effects = { type = 'low-pass', frequency = '1 kHertz' }", "`400 Hz`"),
            ("effects = { type = 'reverb', mix = 30 }", "from `0%` to `100%`"),
            (
                "effects = { type = 'delay', time = { parameter = 'x', points = [[0, '1s'], [1, '1/8']] } }",
                "different units",
            ),
            ("pan = 2", "from `-1` to `1`"),
            (&control("'y', points = [[0, 0]]"), "unknown parameter"),
            (&control("'x'"), "`points` is missing"),
            (&control("'x', points = []"), "empty"),
            (&control("'x', points = [0, 1]"), "list of pairs"),
            (&control("'x', points = [[1, 0], [0, 1]]"), "rising value"),
            (&control("'x', points = [[0, 0], [1, 3]]"), "out of range"),
            (&control("'on', points = [[true, 1]]"), "no point for `false`"),
            (&control("'area', points = [['wood', 1]]"), "no point for `cave`"),
            (&control("'area', points = [['wood', 1], ['wood', 0]]"), "two points"),
        ],
    );
}

#[test]
fn a_frequency_above_half_the_rate_is_refused_unless_a_device_may_have_forced_that_rate() {
    let text = |hertz| {
        format!(
            "parameters.x = 0\n[[effects]]\ntype = 'low-pass'\nfrequency = {{ parameter = 'x', points = [[0, 90], [1, {hertz}]] }} #!"
        )
    };
    let offline = |hertz, rate| {
        barline::Offline::new(&parse(&text(hertz)).unwrap(), &Default::default(), barline::Settings::new(rate))
    };
    let live = |hertz, rate| barline::start(&parse(&text(hertz)).unwrap(), barline::Settings::new(rate));
    assert_points_at(&offline(16_000, 22_050).unwrap_err(), &text(16_000), "at most `11025 Hz`");
    assert_points_at(&live(30_000, 48_000).unwrap_err(), &text(30_000), "half the rate");
    assert!(offline(30_000, 96_000).is_ok() && live(16_000, 22_050).is_ok());
}
