//! The notes of the demo: a walk in D major, a storm in B minor, and the way home.

use super::notation::{Note, figure, melody, strokes};
use super::stem::{DemoStem, InstrumentPart};
use super::synth::{BASS, BELL, CYMBAL, FLUTE, HARP, HORN, Instrument, KEYS, KICK, PLUCK, SHAKER, SNARE, STRINGS, TOM};

/// Every file that the demo's score names.
pub fn stems() -> Vec<DemoStem> {
    [meadow(), trail(), clouds(), storm(), home(), treasure()].into_iter().flatten().collect()
}

fn meadow() -> Vec<DemoStem> {
    let stem = |file, parts| DemoStem { file, beats: (0.0, 16.0), parts };
    let spread = ["D3 A3 E4 F#4 A4", "B2 F#3 D4 F#4 A4", "G2 D3 B3 F#4 A4", "A2 E3 C#4 E4 A4"];
    let close = ["D2 A3 D4 F#4", "B1 A3 D4 F#4", "G2 B3 D4 F#4", "A2 A3 C#4 E4"];
    let rising = "| F#5 - - E5 A5 - - - | . . F#5 E5 D5 - B4 - | D5 - - E5 F#5 - - - | E5 - - - . . . .";
    let falling = "| A5 - - F#5 E5 - D5 - | F#5 - - - . . A5 - | B5 - - A5 F#5 - D5 - | E5 - - - C#5 - . .";
    vec![
        stem("meadow-harp.wav", vec![harp(figure(&spread, "12345432")), strings(figure(&close, "x"))]),
        stem("meadow-bells-1.wav", vec![bells(melody(rising))]),
        stem("meadow-bells-2.wav", vec![bells(melody(falling))]),
    ]
}

/// Its last beat is left open for the pickup of the next pass.
fn trail() -> Vec<DemoStem> {
    let stem = |file, parts| DemoStem { file, beats: (1.0, 16.0), parts };
    let chords = ["A3 D4 F#4", "A3 C#4 E4", "A3 D4 F#4", "B3 D4 G4"];
    let walk = "B1 C#2 | D2 - . D2 - . A2 D2 | C#2 - . C#2 - . A2 C#2 | B1 - . B1 - . F#2 A2 | G2 - . G2 - D2";
    let call = "A4 D5 | F#5 - - - E5 D5 E5 F#5 | E5 - - C#5 A4 - . A4 | D5 - - C#5 D5 - F#5 - | B4 - - - - .";
    let answer = "D5 E5 | F#5 - A5 - - F#5 E5 D5 | E5 - A5 - - - E5 - | F#5 - B5 - A5 F#5 E5 F#5 | D5 - - - - .";
    let drums = vec![
        part(&KICK, strokes(&bars("7.....5...6.....", 4)), 0.24, 0.0, 0.03),
        part(&SNARE, strokes(&bars("....6.......6..2", 4)), 0.19, -0.1, 0.3),
        part(&SHAKER, strokes(&bars("6253625362536254", 4)), 0.1, 0.4, 0.15),
    ];
    vec![
        stem("trail-band.wav", vec![part(&KEYS, figure(&chords, "x--x--x-"), 0.062, -0.25, 0.5), bass(melody(walk))]),
        stem("trail-flute-1.wav", vec![flute(melody(call))]),
        stem("trail-flute-2.wav", vec![flute(melody(answer))]),
        stem("trail-drums.wav", drums),
    ]
}

/// One bar on the dominant of B minor.
fn clouds() -> Vec<DemoStem> {
    let parts = vec![
        strings(figure(&["F#3 C#4 E4 F#4"], "x")),
        pluck(figure(&["F#3 B3 C#4 E4 F#4 A#4 C#5"], "1235234534564567")),
        bass(melody("| F#2 - - F#2 - - F#2 A#1")),
        part(&KICK, strokes("|8...6...7...8..."), 0.24, 0.0, 0.03),
        part(&SNARE, strokes("|2.2.3.3344556678"), 0.19, -0.1, 0.3),
    ];
    vec![DemoStem { file: "clouds.wav", beats: (0.0, 4.0), parts }]
}

fn storm() -> Vec<DemoStem> {
    let stem = |file, parts| DemoStem { file, beats: (0.0, 16.0), parts };
    let chords = ["B3 D4 F#4 B4", "B3 D4 G4 B4", "B3 E4 G4 B4", "A3 C#4 E4 A4"];
    let low = ["F#3 B3 D4", "G3 B3 D4", "G3 B3 E4", "A3 C#4 E4"];
    let roots = ["B1 B2", "G1 G2", "E2 E3", "A1 A2"];
    let theme = "| B4 - - F#5 - - E5 D5 | D5 - - B4 - - D5 E5 | G5 - - F#5 - - E5 D5 | E5 - - - C#5 - A4 -";
    let band = vec![
        pluck(figure(&chords, "4123412341234232")),
        strings(figure(&low, "x")),
        bass(figure(&roots, "1-.11-2.1-.11-2.")),
    ];
    let drums = vec![
        part(&KICK, strokes(&bars("9.....7.8.....5.", 4)), 0.24, 0.0, 0.03),
        part(&SNARE, strokes(&bars("....9..2....9...", 4)), 0.21, -0.1, 0.3),
        part(&SHAKER, strokes(&bars("6383638363836384", 4)), 0.1, 0.4, 0.15),
        part(&TOM, strokes(&(bars("................", 3) + "|..........56.678")), 0.14, 0.25, 0.3),
        cymbal(),
    ];
    vec![
        stem("storm-band.wav", band),
        stem("storm-drums.wav", drums),
        stem("storm-horn.wav", vec![part(&HORN, melody(theme), 0.065, 0.15, 0.4)]),
    ]
}

fn home() -> Vec<DemoStem> {
    let parts = vec![
        harp(figure(&["D3 A3 D4 E4 F#4 A4 D5 E5"], "12345678")),
        harp(melody("| . . . . . . . . | G3 B3 D4 G4 B4 G4 E4 D4 | D3 A3 F#4 A4 D5 - - -")),
        strings(figure(&["D2 A3 D4 F#4", "G2 B3 D4 G4", "D2 A3 D4 F#4"], "x")),
        bells(melody("| F#5 - - E5 A5 - - - | B5 - - A5 G5 - E5 - | D5 - - - - - - -")),
        bass(melody("| D2 - - - - - - -")),
        cymbal(),
    ];
    vec![DemoStem { file: "home.wav", beats: (0.0, 12.0), parts }]
}

/// Pentatonic, so that it suits whichever chord is under it.
fn treasure() -> Vec<DemoStem> {
    let parts = vec![part(&BELL, figure(&["A5 B5 D6 E6 F#6 A6"], "123456----......"), 0.05, -0.3, 0.8)];
    vec![DemoStem { file: "treasure.wav", beats: (0.0, 2.0), parts }]
}

fn bars(pattern: &str, count: usize) -> String {
    format!("|{pattern}").repeat(count)
}

fn part(instrument: &'static dyn Instrument, notes: Vec<Note>, gain: f32, pan: f32, width: f32) -> InstrumentPart {
    InstrumentPart { instrument, notes, gain, pan, width }
}

fn harp(notes: Vec<Note>) -> InstrumentPart {
    part(&HARP, notes, 0.1, -0.25, 0.5)
}

fn strings(notes: Vec<Note>) -> InstrumentPart {
    part(&STRINGS, notes, 0.026, 0.1, 0.7)
}

fn bells(notes: Vec<Note>) -> InstrumentPart {
    part(&BELL, notes, 0.11, 0.25, 0.6)
}

fn flute(notes: Vec<Note>) -> InstrumentPart {
    part(&FLUTE, notes, 0.075, 0.2, 0.4)
}

fn pluck(notes: Vec<Note>) -> InstrumentPart {
    part(&PLUCK, notes, 0.105, -0.35, 0.4)
}

fn bass(notes: Vec<Note>) -> InstrumentPart {
    part(&BASS, notes, 0.1, 0.0, 0.02)
}

fn cymbal() -> InstrumentPart {
    part(&CYMBAL, strokes("|9"), 0.05, -0.3, 0.4)
}
