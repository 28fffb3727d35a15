//! The contract's pictures, which `barline render --plot` draws from the scores here. `BARLINE_DRAW=1` saves them.

use std::path::Path;

use crate::takes::words;
use crate::workshop::Workshop;

const SECOND: usize = 48_000;

/// A file's name, and its level on the left over so many frames each. A negative level is on the right.
type Stem<'a> = (&'a str, &'a [(usize, f32)]);

const STEADY: [Stem; 2] = [("a", &[(8 * SECOND, 1.0)]), ("b", &[(8 * SECOND, -1.0)])];
const PAIR: &str =
    "tempo = 120\nstart = 'a'\nsegments.a = { bars = 4, file = 'a' }\nsegments.b = { bars = 4, file = 'b' }";

/// Renders a script, holds its picture against the manual's, and gives its audio.
fn draw(rule: &str, score: &str, stems: &[Stem], script: &str) -> Vec<[f32; 2]> {
    let shop = Workshop::new();
    for (name, steps) in stems {
        let frames = steps.iter().flat_map(|&(frames, level)| vec![[level.max(0.0), level.min(0.0)]; frames]);
        shop.write(name, barline::Audio::new(frames.flatten().collect::<Vec<_>>(), 2, 48_000).as_bytes());
    }
    shop.write(rule, score).write("script", script);
    shop.succeed(&words(&format!("render {rule} --script script -o out.wav --plot out.svg")));
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../docs/images/{}.svg", rule.to_lowercase()));
    if std::env::var_os("BARLINE_DRAW").is_some() {
        std::fs::write(&kept, shop.read("out.svg")).unwrap();
    }
    assert!(std::fs::read_to_string(&kept).unwrap().lines().eq(shop.read("out.svg").lines()), "{rule} is out of date");
    crate::takes::read_wav(&shop, "out.wav").1
}

#[test]
fn sound_3_a_pickup_and_a_tail() {
    let score = "tempo = 120\nstart = 'a'\nsegments.a = { bars = 2, file = 'a' }\n\
                 segments.b = { bars = 2, file = 'b', pickup = '2 beats' }\ntransitions = [{ at = 'end' }]";
    let stems: [Stem; 2] =
        [("a", &[(4 * SECOND, 1.0), (3 * SECOND / 2, 0.4)]), ("b", &[(SECOND, -0.4), (4 * SECOND, -1.0)])];
    let heard = draw("SOUND-3", score, &stems, "1.3s go b\n6.5s end");
    assert_eq!([3, 4, 6].map(|second| heard[second * SECOND]), [[1.0, -0.4], [0.4, -1.0], [0.0, -1.0]]);
}

#[test]
fn sound_4_a_cut() {
    let score = format!("lead = '6ms'\n{PAIR}");
    let heard = draw("SOUND-4", &score, &STEADY, "4ms go b at now enter 2:1\n20ms end");
    assert_eq!([288, 384, 480].map(|frame| heard[frame]), [[1.0, 0.0], [0.5, -0.5], [0.0, -1.0]]);
}

#[test]
fn sound_5_fades_start_or_end_on_the_boundary() {
    let rules = "transitions = [{ fade = '2 beats' }, { to = 'a', fade = '2 beats', align = 'end', enter = 'resume' }]";
    let heard = draw("SOUND-5", &format!("{PAIR}\n{rules}"), &STEADY, "1.3s go b\n4.3s go a\n7.5s end");
    assert_eq!([2, 3, 5, 6].map(|second| heard[second * SECOND]), [[1.0, 0.0], [0.0, -1.0], [0.0, -1.0], [1.0, 0.0]]);
}

#[test]
fn form_3_a_bridge() {
    let more = "segments.c = { bars = 4, file = 'c' }\nsegments.fill = { bars = 1, file = 'fill' }\ntransitions = [{ via = 'fill' }]";
    let stems = [&STEADY[..], &[("c", &[(8 * SECOND, -0.7)]), ("fill", &[(2 * SECOND, 0.4)])]].concat();
    let heard = draw("FORM-3", &format!("{PAIR}\n{more}"), &stems, "1.3s go b\n3s go c\n6s end");
    assert_eq!([1, 2, 4].map(|second| heard[second * SECOND]), [[1.0, 0.0], [0.4, 0.0], [0.0, -0.7]]);
}

#[test]
fn form_12_placed_fades() {
    let rule = "[[transitions]]\nfade_out = { length = '3 beats', offset = '-1 beat' }\nfade_in = { length = '2 beats', offset = '1 beat' }";
    let heard = draw("FORM-12", &format!("{PAIR}\n{rule}"), &STEADY, "1.6s go b\n6s end");
    assert_eq!([heard[7 * SECOND / 2], heard[11 * SECOND / 2]], [[1.0, 0.0], [0.0, -1.0]]);
    assert!(heard[4 * SECOND][0] < 0.9 && heard[9 * SECOND / 2][1] == 0.0);
}

#[test]
fn ask_13_a_bend() {
    let beats = |level: f32| [(SECOND / 20, level), (9 * SECOND / 20, 0.0)].repeat(16);
    let (score, [a, b]) = (format!("keep_pitch = false\n{PAIR}"), [1.0, -1.0].map(beats));
    let heard = draw("ASK-13", &score, &[("a", &a), ("b", &b)], "1.3s go b arrive 8.2s bend 5%\n10.5s end");
    assert_eq!(heard.iter().position(|frame| frame[1] < -0.5), Some(393_600));
}
