//! Reads a render as a story: which segment sounds in each bar, and which bar of it.

use super::rig::*;

/// Segments named by letters, each with its bars and keys. Bar `n` of the `k`th letter has the level `(16k + n) /
/// 1024`.
pub fn band(segments: &[(char, usize, &str)], top: &str) -> Rig {
    let start = if top.contains("start") { "" } else { "start = 'a'" };
    segments.iter().fold(Rig::new(&format!("tempo = 120\n{start}\n{top}")), |rig, &(name, bars, keys)| {
        let level = move |frame| (16 * (name as usize - 'a' as usize + 1) + frame / BAR) as f32 / 1024.0;
        let table = format!("[segments.{name}]\nbars = {bars}\nfile = '{name}'\n{keys}");
        rig.file(&name.to_string(), mono(bars * BAR, 48_000, level)).and(&table)
    })
}

pub fn story(channel: &[f32]) -> String {
    let bar = |bar: &[f32]| match (bar[BAR / 2] * 1024.0).round() as u8 {
        0 => "-".into(),
        level => format!("{}{}", char::from(b'a' + level / 16 - 1), level % 16),
    };
    channel.chunks_exact(BAR).map(bar).collect::<Vec<String>>().join(" ")
}

#[track_caller]
pub fn tells(rig: &Rig, script: &str, expected: &str) -> Take {
    let take = rig.render(script, expected.split(' ').count() * BAR);
    assert_eq!(story(&take.left), expected, "{script}");
    take
}

/// The same with a reload on a frame.
#[track_caller]
pub fn tells_reloaded(before: &Rig, script: &str, at: usize, after: &Rig, expected: &str) -> Take {
    let mut offline = before.offline(script);
    let first = Take::of(&mut offline, at, 512);
    offline.conductor().reload(&after.score()).unwrap();
    let second = Take::of(&mut offline, expected.split(' ').count() * BAR - at, 512);
    assert_eq!(story(&[first.left, second.left.clone()].concat()), expected);
    second
}
