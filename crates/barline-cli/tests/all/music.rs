//! Composers' real stems, which are kept beside the repository.

use crate::clicks;
use crate::takes::{of_kind, read_events, read_wav, words};
use crate::workshop::Workshop;

const RENDER: &str = "render score.toml --script script.txt -o out.wav --events out.jsonl";

/// Checks the entries, in seconds, and that so many joins have no click.
fn assert_plays_cleanly(folder: &str, entries: &[(f64, &str)], joins: usize) {
    let Some(shop) = Workshop::with_shared(folder) else { return };
    for rate in [44_100, 48_000] {
        shop.succeed(&words(&format!("{RENDER} --rate {rate} --length 60s")));
        let events = read_events(&shop, "out.jsonl");
        let frame = |&(seconds, name): &(f64, _)| ((seconds * f64::from(rate)).round() as usize, name);
        assert_eq!(of_kind(&events, "entered"), entries.iter().map(frame).collect::<Vec<_>>());
        assert_eq!(clicks::assert_none(&read_wav(&shop, "out.wav").1, &events), joins);
    }
}

#[test]
fn the_waltz_has_no_click_at_any_join() {
    let entries = [0.0, 7.5, 15.0, 22.5, 33.75, 41.25, 48.75, 56.25];
    let names = ["a1", "a2", "a1", "c1", "a1", "a2", "a1", "a2"];
    assert_plays_cleanly("music/waltz", &entries.into_iter().zip(names).collect::<Vec<_>>(), 10);
}

#[test]
fn the_orchestral_score_has_no_click_at_any_join() {
    let (bar, battle) = (240.0 / 112.0, 8.0 * 240.0 / 128.0);
    let entries = [(0.0, "day"), (8.0 * bar, "night"), (11.0 * bar, "battle"), (11.0 * bar + battle, "day")];
    assert_plays_cleanly("music/orchestral", &entries, 4);
}

#[test]
fn sections_plays_with_conditions_variation_a_bridge_and_a_stinger() {
    let Some(shop) = Workshop::with_shared("music/sections") else { return };
    let example = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/sections");
    for name in ["score.toml", "script.txt"] {
        shop.write(name, &std::fs::read(example.join(name)).unwrap());
    }
    assert_eq!(shop.succeed(&words(&format!("{RENDER} --rate 44100"))).err, "");
    let (events, music) = (read_events(&shop, "out.jsonl"), read_wav(&shop, "out.wav").1);
    let (frames, mut names): (Vec<usize>, Vec<&str>) = of_kind(&events, "entered").into_iter().unzip();
    assert_eq!(frames, [0, 8, 16, 24, 28, 36, 44, 60, 68, 72].map(|seconds| seconds * 44_100));
    assert_eq!(names[4..9], ["caves", "warning", "red", "pink", "red"]);

    // Two of the shuffled sections and the bridge are their own files, sample for sample.
    let frame_of = |name| frames[names.iter().position(|entered| *entered == name).unwrap()];
    for (name, colour) in [("blue", "blue"), ("green", "green"), ("warning", "purple")] {
        let alone = format!("tempo = 120\nstart = 'a'\nsegments.a = {{ bars = 4, file = '{colour}/{colour}.ogg' }}");
        shop.write("alone.toml", &alone);
        assert!(music[frame_of(name)..][..7 * 44_100] == shop.render("alone.toml", "", "7s", 44_100), "{name}");
    }
    names[..3].sort();
    assert_eq!(names[..3], ["blue", "green", "yellow"]);

    // Without its `stinger` lines, the script first sounds different on the beat after the first of them.
    let script = shop.read("script.txt");
    let plain: Vec<&str> = script.lines().filter(|line| !line.contains("stinger")).collect();
    let plain = shop.render("score.toml", &plain.join("\n"), "35s", 44_100);
    assert_eq!(music.iter().zip(&plain).position(|(with, without)| with != without), Some(67 * 44_100 / 2));
}
