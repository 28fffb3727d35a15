//! Large scores load, larger ones are refused, and no damage to one causes a panic.

use barline::ErrorKind;
use barline_core::arrangement::Arrangement;

use super::{EVERYTHING, parse};

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn a_thousand_segments_and_ten_thousand_rules_load() {
    let segments = repeated(1000, |index| format!("[segments.s{index}]\nbars = 4\nfile = '{index}.ogg'"));
    let rules = repeated(10_000, |index| format!("[[transitions]]\nfrom = 's{}'\nto = 's{}'", index / 10, index % 10));
    let score = parse(&format!("tempo = 120\n{segments}{rules}")).unwrap();
    assert_eq!((score.model().segments.len(), score.model().rules.len(), score.warnings().len()), (1000, 10_000, 0));
}

#[test]
fn each_limit_is_reached_and_not_passed() {
    let layers = "[segments.a]\nlength = '1s'\nfile = 'a'\n";
    for (head, line, tail, most) in [
        ("", "segments.sN.length = '1s'", "", 10_000),
        (layers, "layers.lN = 'a'", "", 255),
        ("", "[buses.bN]", "", 63),
        ("effects = [", "'compressor',", "]", 16),
        (layers, "layers.lN = { file = 'a', effects = 'reverb' }", "", 128),
        (
            "parameters.x = 0\n",
            "clips.cN = { file = 'a', gain = { parameter = 'x', points = [[N, 'off']] } }",
            "",
            4096,
        ),
        ("", "clocks.cN = 120", "", 16),
        ("", "parameters.pN = 0", "", 1024),
        ("stingers.a = [", "'N',", "]", 64),
    ] {
        let score =
            |count| parse(&format!("{head}{}{tail}", repeated(count, |index| line.replace('N', &index.to_string()))));
        score(most).unwrap();
        let error = score(most + 1).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.line().is_some(), "{error}");
    }
}

#[test]
fn a_small_text_cannot_make_a_huge_score() {
    let list = "'stop',".repeat(20_000);
    assert_eq!(
        parse(&format!("[[transitions]]\nfrom = [{list}]\nto = [{list}]")).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert_eq!(parse(&" ".repeat((16 << 20) + 1)).unwrap_err().kind(), ErrorKind::Limit);
    assert!(parse(&format!("tempo = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn a_damaged_score_is_refused_with_a_line_or_can_be_arranged() {
    let extremes = [
        "0",
        "1",
        "-1",
        "2000",
        "1000000",
        "0.000001",
        "281474976710655",
        "1e38",
        "nan",
        "[]",
        "{}",
        "true",
        "''",
        "'é'",
        "'file'",
        "'none'",
        "'64/1'",
        "'1/64'",
        "'100000 bars'",
        "'24h'",
        "'1f'",
        "'16777216:281474976710655'",
        "'1/281474976710655'",
        "'281474976710655/281474976710653'",
        "'1048576 x 281474976710655/1'",
        "'calm'",
        "'stop'",
    ];
    let values: Vec<usize> = EVERYTHING.match_indices("= ").map(|(at, _)| at + 2).collect();
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..6000 {
        let (mut text, start) = (EVERYTHING.to_owned(), random.choice(&values).copied().unwrap());
        let end = start + text[start..].find([',', '\n', '}']).unwrap();
        text.replace_range(
            start..if random.bool() { end } else { random.usize(start..=end) },
            random.choice(extremes).unwrap(),
        );
        match parse(&text) {
            Err(error) => assert!(error.line().is_some() && !error.to_string().is_empty(), "{error}"),
            Ok(score) => {
                let arrangement =
                    Arrangement::new(score.model().clone(), random.choice([8000, 192_000]).unwrap(), None);
                assert!(arrangement.segments.values().all(|layout| layout.loop_start < layout.end()));
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}
