//! `barline names`, judged by the compilers.

use std::process::Command;

use crate::workshop::Workshop;

const NAMES: [&str; 17] = [
    "dark wood",
    "dark_wood",
    "DarkWood",
    "2nd",
    "fn",
    "Self",
    "café",
    "戦闘",
    "🎵1",
    "a\"b\\",
    "??/",
    "*/",
    "_",
    "pi",
    "segments",
    "to string",
    "${x} \u{202e}",
];

fn workshop() -> Workshop {
    let shop = Workshop::new();
    let segments = NAMES.map(|name| format!("segments.'{name}' = {{ bars = 1 }}\n")).concat();
    let rest = "segments.full = { bars = 1, layers.lead = 'a.wav', cues.lift = '1:2' }\ngroups.all.segments = ['full']\n\
        parameters.area = ['cave']\nstingers.hit = 'a.wav'\nclips.click = 'a.wav'\nclocks.rhythm = {}\nbuses.band = {}";
    shop.audio("a.wav", &[0.0; 96_000]).write("score.toml", &format!("tempo = 120\n{segments}{rest}"));
    shop
}

fn source(shop: &Workshop, language: &str) -> String {
    let source = shop.succeed(&["names", "score.toml", "--for", language]).out;
    assert!(source.is_ascii());
    source
}

/// Compiles a program that prints every segment's name, and runs it.
fn assert_prints_names(shop: &Workshop, compiler: &[&str]) {
    let built = Command::new(compiler[0]).args(&compiler[1..]).args(["-o", "game"]).current_dir(shop.path("")).output();
    let built = built.unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let printed = String::from_utf8(Command::new(shop.path("game")).output().unwrap().stdout).unwrap();
    let (mut printed, mut expected) = (Vec::from_iter(printed.lines()), [&NAMES[..], &["full"]].concat());
    printed.sort_unstable();
    expected.sort_unstable();
    assert_eq!(printed, expected);
}

#[test]
fn rust_compiles_any_name() {
    let shop = workshop();
    let source = source(&shop, "rust");
    let keys = source.lines().filter_map(|line| line.strip_prefix("    pub const "));
    let keys = keys.take(NAMES.len() + 1).map(|line| line.split(':').next().unwrap());
    let prints: String = keys.map(|key| format!("println!(\"{{}}\", segments::{key});")).collect();
    let others = "groups::ALL, parameters::AREA, states::AREA_CAVE, stingers::HIT, clips::CLICK, clocks::RHYTHM, \
        buses::BAND, layers::LEAD, cues::LIFT";
    shop.write("game.rs", &format!("{source}fn main() {{ let _ = [{others}]; {prints} }}"));
    assert_prints_names(&shop, &["rustc", "-Dwarnings", "game.rs"]);
}

#[test]
#[cfg(unix)]
fn c_compiles_any_name() {
    let shop = workshop();
    let source = source(&shop, "c");
    let keys = source.split(' ').filter(|word| word.starts_with("MUSIC_SEGMENT_"));
    let prints: String = keys.map(|key| format!("puts({key});")).collect();
    shop.write("game.c", &format!("{source}#include <stdio.h>\nint main(void) {{ {prints} return 0; }}\n"));
    assert_prints_names(&shop, &["cc", "-std=c89", "-pedantic", "-Wall", "-Werror", "game.c"]);
}

#[test]
fn the_other_languages_get_their_escapes_and_keep_their_own_words() {
    let shop = workshop();
    for (language, lines) in [
        ("csharp", [r#"string CafU00E9 = "caf\U000000e9";"#, "string Segments_", "string ToString_"]),
        ("gdscript", [r#"const CAF_U00E9 = "caf\U0000e9""#, "const PI_", "class_name MusicNames"]),
        ("typescript", [r#"CafU00E9: "caf\u{e9}","#, "N2nd:", r#"AB: "a\"b\\","#]),
    ] {
        let source = source(&shop, language);
        assert!(lines.iter().all(|line| source.contains(line)), "{source}");
    }
    assert!(shop.refuse(&["names", "score.toml", "--for", "c", "-o", "score.toml"]).contains("overwritten"));
}
