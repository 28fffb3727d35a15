//! The shorthand in which the demo is written. In all of it `-` holds a note, `.` rests, and `|` is a bar line.

/// One note. Times are in beats from bar 1, so those of a pickup are negative.
#[derive(Clone, Copy)]
pub struct Note {
    pub start: f32,
    pub length: f32,
    /// As in MIDI: 69 is the A at 440 Hz.
    pub key: i32,
    /// From 0 to 1.
    pub force: f32,
}

/// A line in eighth notes, such as `"A4 D5 | F#5 - - E5"`. Bar 1 starts at the first bar line.
pub fn melody(text: &str) -> Vec<Note> {
    let pickup = text.split('|').next().unwrap_or_default().split_whitespace().count();
    let steps = text.split_whitespace().filter(|&step| step != "|");
    let steps = steps.map(|step| match step {
        "-" => Stroke::Hold,
        "." => Stroke::Rest,
        name => Stroke::Strike(vec![key(name)]),
    });
    notes(steps, -0.5 * pickup as f32, 0.5)
}

/// One bar's pattern, played on each of the chords. `x` strikes the chord, and a digit one note of it, from 1.
pub fn figure(chords: &[&str], pattern: &str) -> Vec<Note> {
    let steps = chords.iter().flat_map(|chord| {
        let keys: Vec<i32> = chord.split_whitespace().map(key).collect();
        pattern.bytes().map(move |step| match step {
            b'-' => Stroke::Hold,
            b'.' => Stroke::Rest,
            b'x' => Stroke::Strike(keys.clone()),
            digit => Stroke::Strike(vec![keys[usize::from(digit - b'1')]]),
        })
    });
    notes(steps, 0.0, 4.0 / pattern.len() as f32)
}

/// Strokes on a drum in sixteenth notes, each a digit for its force. Bar 1 starts at the first bar line.
pub fn strokes(text: &str) -> Vec<Note> {
    let pickup = text.find('|').unwrap_or(0) as f32;
    let steps = text.chars().filter(|&step| step != '|').enumerate();
    let stroke = |(index, step): (usize, char)| {
        Some(Note {
            start: (index as f32 - pickup) / 4.0,
            length: 0.25,
            key: 0,
            force: step.to_digit(10)? as f32 / 9.0,
        })
    };
    steps.filter_map(stroke).collect()
}

enum Stroke {
    Strike(Vec<i32>),
    Hold,
    Rest,
}

fn notes(steps: impl Iterator<Item = Stroke>, first: f32, length: f32) -> Vec<Note> {
    let mut notes: Vec<Note> = Vec::new();
    let mut held = 0;
    for (index, step) in steps.enumerate() {
        let start = first + index as f32 * length;
        match step {
            Stroke::Hold => notes[held..].iter_mut().for_each(|note| note.length += length),
            Stroke::Rest => held = notes.len(),
            Stroke::Strike(keys) => {
                held = notes.len();
                notes.extend(keys.into_iter().map(|key| Note { start, length, key, force: accent(start) }));
            }
        }
    }
    notes
}

/// A player leans on the bar, less on the beat, and least between beats.
fn accent(beat: f32) -> f32 {
    [(4.0, 1.0), (1.0, 0.88), (0.5, 0.78)].iter().find(|(step, _)| beat % step == 0.0).map_or(0.62, |&(_, force)| force)
}

/// The key of a name such as `F#4`.
fn key(name: &str) -> i32 {
    let (pitch, octave) = name.split_at(name.len() - 1);
    let names = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];
    let semitone = names.iter().position(|&known| known == pitch).expect("the piece names real notes");
    semitone as i32 + 12 * (octave.parse::<i32>().expect("the piece names real octaves") + 1)
}
