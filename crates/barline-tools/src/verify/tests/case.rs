//! A random score and script, with as many features as possible in each other's way.

use std::fmt::Write;

use barline_runtime::{Audio, MemoryFiles, Score, Script};
use fastrand::Rng;

pub const RATE: u32 = 8_000;
pub const FRAMES: i64 = 12 * RATE as i64;

const SEGMENTS: [&str; 4] = ["a", "b", "c", "d"];
const TARGETS: [&str; 8] = ["a", "b", "b", "c", "c", "d", "g", "stop"];
const GRIDS: [&str; 9] = ["now", "beat", "beat", "bar", "2 bars", "1/8", "1/8t", "cue", "end"];
const FADES: [&str; 4] = ["50ms", "1 beat", "1 bar", "1.3s"];
const ENTRIES: [&str; 4] = ["start", "resume", "same-position", "1:2"];

pub struct Case {
    pub score: Score,
    pub script: Script,
    /// Both as they were written, for a failure to show.
    pub text: String,
}

/// Chances are scaled by `busy`, so that some cases are plain enough for the audit to follow to their ends.
struct Dice {
    random: Rng,
    busy: f32,
}

impl Case {
    pub fn new(seed: u64) -> Case {
        let mut random = Rng::with_seed(seed);
        let mut dice = Dice { busy: random.f32(), random };
        let kind = dice.random.u8(..4);
        let names = ["a", "b", "c", "d", "v", "x"];
        let files = names.iter().fold(MemoryFiles::new(), |files, name| files.with(name, dice.audio(kind)));
        let (score_text, script_text) = (dice.score(), dice.script());
        let text = format!("seed {seed}\n{score_text}\n{script_text}");
        let score = Score::parse(&score_text, files).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let script = Script::parse(&script_text, &score).unwrap_or_else(|error| panic!("{error}\n{text}"));
        Case { score, script, text }
    }
}

impl Dice {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    /// By chance, a form with one of the options in place of its `%`.
    fn maybe(&mut self, chance: f32, form: &str, options: &[&'static str]) -> String {
        if self.random.f32() < chance * self.busy { form.replace('%', self.pick(options)) } else { String::new() }
    }

    /// Noise, a held tone, clicks or a constant. All but the first look the same in many places.
    fn audio(&mut self, kind: u8) -> Audio {
        let (frames, step) = (self.random.usize(4_000..36_000), self.random.usize(20..4_000));
        let sample = |frame: usize| match kind {
            0 => 0.5 * self.random.f32() - 0.25,
            1 => 0.25 * (frame as f32 * 20.0 / step as f32).sin(),
            2 => 0.5 * f32::from(frame.is_multiple_of(5 * step)),
            _ => 0.25,
        };
        Audio::new((0..frames).map(sample).collect::<Vec<_>>(), 1, RATE)
    }

    fn score(&mut self) -> String {
        let mut text = format!("tempo = {}\nparameters.on = false\n", self.pick(&["120", "133", "171.3", "240"]));
        text += self.pick(&["start = 'a'\n", "start = 'a'\n", "start = 'g'\n", ""]);
        text += &self.maybe(0.5, "lead = '%'\n", &["4ms", "30ms", "400ms"]);
        text += &self.maybe(0.6, "keep_pitch = %\n", &["false"]);
        text += &self.maybe(0.2, "limiter = '%'\n", &["-14 dB"]);
        text += &self.maybe(0.4, "select = [{ when = 'on', play = '%' }, { play = 'a' }]\n", &TARGETS);
        text += "stingers.hit = 'x'\nclips.tap = 'a'\nsegments.v = { bars = 1, file = 'v' }\n";
        text += "[groups.g]\nsegments = ['a', 'b']\n";
        text += &self.maybe(0.5, "next = '%'\n", &["c", "stop", "return"]);
        for name in SEGMENTS {
            writeln!(text, "[segments.{name}]\nbars = {}\nlayers.one = '{name}'", self.random.u8(1..=3)).unwrap();
            text += &self.maybe(0.5, "tempo = %\n", &["97", "150", "'400/3'"]);
            text += &self.maybe(0.4, "meter = '%'\n", &["3/4", "7/8", "2+2+3/8"]);
            text += &self.maybe(0.2, "changes = [{ bar = 1, beat = 2, tempo = 110% }]\n", &["", ", ramp = '1 beat'"]);
            text += &self.maybe(0.6, "pickup = '%'\n", &["1 beat", "130ms", "1/8"]);
            text += &self.maybe(0.5, "next = '%'\n", &["a", "b", "c", "g", "stop", "return"]);
            text += &self.maybe(0.2, "plays = %\n", &["2"]);
            text += &self.maybe(0.1, "overlap = '%'\n", &["100ms"]);
            text += &self.maybe(0.2, "lead = '%'\n", &["700ms"]);
            text += &self.maybe(0.9, "cues.mark = '%'\n", &["1:2", "1:2.5"]);
            text += &self.maybe(0.4, "layers.two = { file = '%', when = 'on' }\n", &["x", "a"]);
        }
        for _ in 0..self.random.u8(..4) {
            let (from, to) = (self.pick(&["any", "any", "a", "b", "stop"]), self.pick(&["any", "b", "c", "g"]));
            let grid = self.pick(&GRIDS);
            writeln!(text, "[[transitions]]\nfrom = '{from}'\nto = '{to}'\nat = '{grid}'").unwrap();
            text += &self.maybe(0.8, "fade = '%'\n", &FADES);
            text += &self.maybe(0.5, "align = '%'\n", &["end"]);
            text += &self.maybe(0.3, "enter = '%'\n", &ENTRIES);
            text += &self.maybe(0.5, "via = '%'\n", &["v"]);
            text += &self.maybe(0.5, "late = '%'\n", &["keep", "join"]);
            text += &self.maybe(0.3, "max_wait = '%'\n", &["600ms", "1 bar"]);
            text += &self.maybe(0.3 * f32::from(grid == "end"), "overlap = '%'\n", &["100ms"]);
        }
        text
    }

    fn script(&mut self) -> String {
        let (mut text, mut stamp) = (String::new(), 0);
        for _ in 0..self.random.u8(..16) {
            // Some requests come together, and some on round times, which are often boundaries or their deadlines.
            stamp = match self.random.u8(..6) {
                0 => stamp + self.random.i64(0..40),
                1 => stamp + self.random.i64(0..1_200),
                2 => (stamp / 4_000 + 1) * 4_000 - 800 * self.random.i64(0..2),
                _ => stamp + self.random.i64(0..16_000),
            };
            let request = self.request();
            writeln!(text, "{stamp}f {request}").unwrap();
            if request == "pause" {
                let longest = 1 << self.random.u8(..14);
                writeln!(text, "{}f resume", stamp + self.random.i64(0..longest)).unwrap();
            }
        }
        text
    }

    fn request(&mut self) -> String {
        let (target, segment, grid) = (self.pick(&TARGETS), self.pick(&SEGMENTS), self.pick(&GRIDS));
        let mut options = self.maybe(0.5, " at %", &GRIDS) + &self.maybe(0.4, " fade %", &FADES);
        options += &(self.maybe(0.3, " %", &["restart", "direct"]) + &self.maybe(0.1, " enter %", &ENTRIES));
        let over = self.maybe(0.3, " over %", &FADES);
        match self.random.u8(..30) {
            0..3 => "pause".into(),
            3..5 => format!("speed {} at {grid}{over}", self.pick(&["0.5", "0.8", "1", "1.25", "2"])),
            5 => format!("tempo {} at {grid}{over}", self.pick(&["100", "140"])),
            6 => format!("cold {segment} {}", self.pick(&["50ms", "900ms", "3s"])),
            7 => format!("{} {segment}", self.pick(&["missing", "retry"])),
            8 => format!(
                "outage {segment} at {} for 1s {}",
                self.pick(&["0f", "16384f"]),
                self.pick(&["late", "failed"])
            ),
            9..11 => format!("set on {}", self.random.bool()),
            11 => self.pick(&["cancel", "withdraw 1", "hitch 300ms", "stinger hit", "play tap"]).into(),
            12 => self.pick(&["mute main", "unmute main", "gain master -50dB", "gain master 0dB at bar"]).into(),
            13..18 if self.busy > 0.6 => match self.random.u8(..8) {
                0..3 => format!("push {segment}{options}"),
                3..5 => "pop".into(),
                5 => "seek 1:2".into(),
                6 => format!("jump {segment}{options}"),
                _ => self.pick(&["go return", "forget"]).into(),
            },
            _ => format!("go {target}{options}"),
        }
    }
}
