//! Whatever the engine renders is in place, and the checks that say so are not blind.

use barline_runtime::EventKind;

use super::case::{Case, FRAMES, RATE};
use crate::verify::audit::joins;
use crate::verify::verdict::render;
use crate::verify::{Capture, Signal, verify};

/// Seeds whose features meet in ways that few do: a bridge that is redirected before it starts, two changes of speed,
/// and steps that look like a file's start.
const RARE: [u64; 6] = [1_503, 1_893, 3_000, 3_193, 3_527, 3_846];

/// `BARLINE_SEEDS` asks for a longer run.
fn cases() -> impl Iterator<Item = Case> {
    let count = std::env::var("BARLINE_SEEDS").map_or(150, |count| count.parse().unwrap());
    (0..count).chain(RARE).map(Case::new)
}

#[test]
fn any_render_of_the_engines_own_passes() {
    let mut failures = Vec::new();
    for (Case { score, script, text }, length) in cases().zip([Some(FRAMES), None].into_iter().cycle()) {
        let capture = Capture { signal: render(&score, &script, FRAMES, RATE).unwrap().0, rate: RATE, is_mono: false };
        let verdict = verify(&score, &script, length, &capture).unwrap();
        if !verdict.is_in_place() || verdict.latency != 0 {
            failures.push(format!("{text}\n{}", verdict.text(&score)));
        }
    }
    assert!(failures.is_empty(), "{} fail:\n{}", failures.len(), failures.join("\n\n"));
}

#[test]
fn a_render_with_its_loudest_half_second_lost_fails() {
    for Case { score, script, text } in cases().take(60) {
        let mut signal = render(&score, &script, FRAMES, RATE).unwrap().0;
        let pieces = signal.0.chunks_mut(RATE as usize / 2).map(|piece| (Signal(piece.to_vec()).peak(), piece));
        let Some((0.01.., loudest)) = pieces.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        loudest.fill([0.0; 2]);
        let verdict = verify(&score, &script, Some(FRAMES), &Capture { signal, rate: RATE, is_mono: false }).unwrap();
        assert!(!verdict.is_in_place(), "{text}\n{}", verdict.text(&score));
    }
}

#[test]
fn the_audit_catches_late_entries_in_much_of_any_music() {
    let (mut entries, mut caught) = (0, 0);
    for Case { score, script, .. } in cases().take(150) {
        let events = render(&score, &script, FRAMES, RATE).unwrap().1;
        for place in (0..events.len()).filter(|&place| events[place].kind == EventKind::Entered) {
            let mut events = events[..=place].to_vec();
            events[place].frame += 1;
            let join = joins(&|_| score.model(), &events, RATE).pop().unwrap();
            (entries, caught) = (entries + 1, caught + usize::from(join.written == Some(join.frame - 1)));
        }
    }
    assert!(3 * caught > entries, "{caught} of {entries}");
}
