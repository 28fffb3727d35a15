//! Draws cases that also use what the model does not know. A new key or request needs only a line here.

use super::case::*;
use super::dice::Dice;
use super::plain;

const SEGMENT_KEYS: &[&[&str]] =
    &[&["tempo = 400", "tempo = 533.7", "meter = '5/4'"], &["overlap = '60ms'"], &["cues.q = '1:2'"]];
const LAYER_KEYS: &[&[&str]] = &[
    &[
        "files = ['long.wav', 'short.wav'], order = 'shuffle'",
        "files = ['long.wav', { rest = true }, 'short.wav']",
        "files = ['long.wav'], pickup = '70ms'",
        "regions = [{ file = 'long.wav', at = '-30ms', from = '200ms', length = '1 bar', fade_out = '1/8' }, { file = 'short.wav', at = '1:2', fade_in = '20ms' }]",
    ],
    &["envelope = [['1:1', '0 dB'], ['1:2', '-9 dB'], ['1:2.5', '0 dB']]"],
    &["when = 'n > 0.5'", "when = 'glides in 0.2..0.7'"],
    &["at = 'beat'", "at = 'now'"],
    &[
        "fade = '1 beat'",
        "fade = { length = '1 beat', offset = '-60ms' }",
        "fade = { length = '1 beat', offset = '90ms' }",
    ],
    &["follow = 'glides'"],
    &["length = '3 beats'"],
];
const RULE_KEYS: &[&[&str]] = &[
    &[
        "fade = '1 beat'",
        "fade_out = '700ms'",
        "fade_in = '80ms'",
        "fade = '200ms', align = 'end'",
        "fade = { length = '2 beats', offset = '-1 beat' }",
        "fade_out = { length = '0s', offset = '300ms' }, fade_in = { length = '1 beat', offset = '90ms' }",
    ],
    &["max_wait = '400ms'"],
    &["stinger = 'hit'", "pickup = false", "tail = false"],
];
const LAYER_MIX: &[&[&str]] = &[
    &["pan = -0.5", "pan = { parameter = 'glides', points = [[0, -1], [1, 1]] }"],
    &["gain = { parameter = 'n', points = [[0, '-9 dB'], [1, '0 dB']], over = '1 beat' }"],
    &[
        "effects = { type = 'delay', time = '1/8', feedback = 0.3, mix = 0.4 }",
        "effects = { type = 'band-pass', frequency = 700 }",
    ],
];
const MIX_KEYS: &[&[&str]] = &[
    &["effects = { type = 'low-pass', frequency = { parameter = 'muffled', points = [[false, 3900], [true, 900]] } }"],
    &["gain = { parameter = 'glides', points = [[0, '0 dB'], [1, '-6 dB']] }"],
    &["buses.main.sends.fx = '-6 dB'", "buses.main.to = 'fx'"],
    &["buses.fx.effects = [{ type = 'reverb', decay = '1s', mix = 0.5 }, 'compressor']"],
];
const TABLES: [&str; 8] = [
    "parameters.pace = 1",
    "speed = { parameter = 'pace', points = [[0.5, 0.5], [1, 1]] }",
    // A script can name this, and its layer `main`, whatever else is left out.
    "segments.spare = { bars = 1, file = 'short.wav' }",
    "parameters.n = 0",
    "parameters.glides = { glide = '500ms' }",
    "stingers.hit = { files = ['short.wav', 'long.wav'], order = 'random', pickup = '50ms', duck = '-9 dB' }",
    "clips.click = 'short.wav'",
    "clocks.other = { tempo = 333 }",
];

/// Kinds of request. A relation takes those for which it holds.
pub type Lines = &'static [&'static str];
pub const LAYERS: Lines = &["set n 1", "set n 0", "set glides 1", "set glides 0.4", "set glides 0 over 2s"];
pub const STINGERS: Lines = &["stinger hit", "stinger hit at bar"];
pub const RETURNS: Lines = &["go return", "go return at beat"];
pub const SPEEDS: Lines = &[
    "speed 0.8",
    "speed 1.25 at beat",
    "speed 1 at now",
    "speed 1.5 at beat over 1s",
    "tempo 400",
    "speed 0.3 at now",
    "speed 3.5",
    "set pace 0.7",
    "set pace 1",
];
/// These name a frame of the output, which is put in their place.
pub const ARRIVALS: Lines =
    &["go spare arrive", "go spare bend 30% arrive", "push spare bend 10% arrive", "go stop bend 20% arrive"];
pub const TURNS: Lines = &["switch spare", "switch stop", "skip 1:2"];
pub const FADED_PAUSES: Lines = &["pause fade 300ms", "resume fade 200ms", "resume"];
/// These keep the output's time, and so follow no pause.
pub const OUTPUT: Lines = &[
    "play click",
    "play click at beat",
    "play click on other at 1/8",
    "stop clip click at bar",
    "tempo 200 on other",
    "gain master -6 dB over 300ms",
    "gain master 0 dB at bar",
];
/// With these come effects and controls, which keep the output's time too.
pub const MIX: Lines = &[
    "volume master -3 dB",
    "volume bus fx 0.5x at beat",
    "gain layer main -9 dB over 1s",
    "set muffled true",
    "set muffled false",
];
pub const EVERYTHING: &[Lines] = &[LAYERS, STINGERS, RETURNS, SPEEDS, ARRIVALS, TURNS, FADED_PAUSES, OUTPUT, MIX];

/// A case with no `Save` or `Restore`, whose stems are noise.
pub fn case(dice: &mut Dice, seed: u64, kinds: &[Lines]) -> Case {
    let mut case = Case { stems: Stems::Noise, frames: 12 * BAR, ..plain::score(dice, seed) };
    plain::script(dice, &mut case);
    dress(dice, &mut case);
    if kinds.contains(&MIX) {
        add_a_mix(dice, &mut case);
    }
    for step in &mut case.steps {
        if let Request::Go(go) | Request::Push(go, _) = &mut step.request {
            go.more = dice.some(10, &[&["fade 150ms", "fade 0s"]]);
        }
    }
    for lines in kinds {
        for _ in 0..dice.one(&[0, 0, 1, 4]) {
            let (frame, line) = (dice.number(0..=case.frames - BAR), dice.one(lines));
            let named =
                if *lines == ARRIVALS { format!(" {}f", frame + dice.number(0..=4 * BAR)) } else { String::new() };
            case.add(frame, Request::Other(format!("{line}{named}")));
        }
    }
    case.without(|step| matches!(step.request, Request::Save | Request::Restore))
}

fn dress(dice: &mut Dice, case: &mut Case) {
    add_edges(dice, case);
    let percent = dice.one(&[0, 15, 40]);
    for segment in &mut case.segments {
        segment.more = dice.some(percent, SEGMENT_KEYS);
        segment.layers = (0..dice.one(&[0, 0, 1, 2])).map(|_| dice.some(30, LAYER_KEYS)).collect();
    }
    let percent = dice.one(&[0, 50]);
    for rule in &mut case.rules {
        rule.more = dice.some(percent, RULE_KEYS);
    }
    case.more = dice.some(40, &[&["keep_pitch = false"]]);
    case.more.extend(dice.some(15, &[&["limiter = '-9 dB'"], &["lead = '12ms'"]]));
    case.more.extend(TABLES.map(String::from));
}

fn add_a_mix(dice: &mut Dice, case: &mut Case) {
    let percent = dice.one(&[0, 40, 80]);
    case.segments
        .iter_mut()
        .flat_map(|segment| &mut segment.layers)
        .for_each(|keys| keys.extend(dice.some(percent / 2, LAYER_MIX)));
    case.more.extend(dice.some(percent, MIX_KEYS));
    let always = ["parameters.muffled = false", "buses.fx.pan = 0.2"];
    case.more.extend(always.map(String::from));
}

/// Gives some segments a pickup or a tail.
pub fn add_edges(dice: &mut Dice, case: &mut Case) {
    let percent = dice.one(&[0, 40]);
    for segment in &mut case.segments {
        segment.pickup = dice.maybe(percent, &[200, BEAT]).unwrap_or(0);
        segment.tail = dice.maybe(percent, &[300, 5_000]).unwrap_or(0);
    }
}
