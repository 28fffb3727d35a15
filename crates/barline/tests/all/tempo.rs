//! Changes of tempo and of rate through the whole engine, judged from the rendered audio.

use std::f64::consts::TAU;

use barline::{Audio, EventKind, MemoryFiles, Offline, Score, Script, Settings};

const RATE: u32 = 48_000;
const BEAT: usize = 24_000;
const BAR: usize = 4 * BEAT;
const TWO_MILLISECONDS: f64 = 96.0;

/// A change from 120 BPM that starts on the second beat.
#[derive(Clone, Copy, Debug)]
struct Change {
    tempo: u32,
    ramp_beats: usize,
}

impl Change {
    fn all() -> impl Iterator<Item = Change> {
        [60, 90, 126, 173, 240].into_iter().flat_map(|tempo| [0, 4].map(|ramp_beats| Change { tempo, ramp_beats }))
    }

    /// The frame on which a frame of the written music is due. On a ramp, the speed rises evenly with the beats.
    fn due(self, written: usize) -> f64 {
        let (speed, ramp) = (f64::from(self.tempo) / 120.0, (self.ramp_beats * BEAT) as f64);
        let since = written.saturating_sub(BEAT) as f64;
        let on_ramp = ramp / (speed - 1.0) * ((speed - 1.0) * (since / ramp).min(1.0)).ln_1p();
        written.min(BEAT) as f64 + on_ramp + (since - ramp).max(0.0) / speed
    }

    /// Three bars, with some more lines of script.
    fn render(self, score: &Score, more: &str, block: usize) -> [Vec<f32>; 2] {
        let script = format!("0.1s tempo {} at beat over {} beats\n{more}", self.tempo, self.ramp_beats);
        render(score, &script, RATE, self.due(3 * BAR) as usize, block)
    }
}

/// The left and the right channel.
fn render(score: &Score, script: &str, rate: u32, frames: usize, block: usize) -> [Vec<f32>; 2] {
    let mut offline = Offline::new(score, &Script::parse(script, score).unwrap(), Settings::new(rate)).unwrap();
    let mut out = vec![0.0; 2 * frames];
    out.chunks_mut(2 * block).for_each(|block| offline.render(block).unwrap());
    [0, 1].map(|side| out.iter().skip(side).step_by(2).copied().collect())
}

fn sine(hertz: f64, rate: u32, frame: usize) -> f32 {
    (TAU * hertz * frame as f64 / f64::from(rate)).sin() as f32
}

fn bar_of(frame: impl FnMut(usize) -> [f32; 2]) -> Audio {
    Audio::new((0..BAR).flat_map(frame).collect::<Vec<_>>(), 2, RATE)
}

/// Hats on the left on every eighth, a plucked string on the right on every beat, and a quiet held note under both.
fn band(keep_pitch: bool) -> Score {
    let mut random = fastrand::Rng::with_seed(1);
    let decay = |age: usize, frames: f32| (-(age as f32) / frames).exp();
    let hats = bar_of(|frame| [(random.f32() - 0.5) * decay(frame % (BEAT / 2), 400.0), 0.0]);
    let string = bar_of(|frame| [0.0, 0.5 * sine(660.0, RATE, frame % BEAT + 9) * decay(frame % BEAT, 2_000.0)]);
    let files = MemoryFiles::new().with("hats", hats).with("string", string);
    let text = format!(
        "tempo = 120\nstart = 'a'\nkeep_pitch = {keep_pitch}\n[parameters]\nfull = false\n[segments]\n\
         a = {{ bars = 1, layers = {{ hats = 'hats', string = {{ file = 'string', when = 'full', at = 'beat' }}, pad = 'pad' }} }}\n\
         b = {{ bars = 1, layers = {{ hats = 'hats', string = 'string', pad = 'pad' }} }}"
    );
    Score::parse(&text, files.with("pad", bar_of(|frame| [0.04 * sine(220.0, RATE, frame); 2]))).unwrap()
}

/// The string joins on the third beat, and the second bar is another segment.
const STORY: &str = "0.6s set full true\n0.7s go b";

/// The first loud frame within 40 ms of a time, so that an early echo counts as the attack.
fn attack_near(channel: &[f32], time: f64) -> f64 {
    let mut frames = time as usize - 1_920..time as usize + 1_920;
    frames.find(|&frame| channel[frame].abs() > 0.18).map_or(f64::INFINITY, |frame| frame as f64)
}

/// The level and the phase of a tone in some audio, and the level of all else.
fn measure(audio: &[f32], hertz: f64, rate: u32) -> (f64, f64, f64) {
    let angle = |frame: usize| TAU * hertz * frame as f64 / f64::from(rate);
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        2.0 * (0..).zip(audio).map(|(frame, &sample)| of(angle(frame), sample.into())).sum::<f64>() / audio.len() as f64
    };
    let (sin, cos) = (mean(&|angle, sample| sample * angle.sin()), mean(&|angle, sample| sample * angle.cos()));
    let rest = mean(&|angle, sample| (sample - sin * angle.sin() - cos * angle.cos()).powi(2));
    (sin.hypot(cos), cos.atan2(sin), rest.sqrt())
}

#[test]
fn state_2_attacks_stay_on_the_grid_and_layers_stay_locked() {
    for score in [true, false].map(band) {
        for change in Change::all() {
            let [hats, string] = change.render(&score, STORY, 512);
            for written in (BEAT..3 * BAR).step_by(BEAT / 2) {
                let due = change.due(written);
                let hat = attack_near(&hats, due);
                assert!((hat - due).abs() <= TWO_MILLISECONDS, "{change:?}: {hat} for {due}");
                if written % BEAT == 0 && written >= 2 * BEAT {
                    let pluck = attack_near(&string, due);
                    assert!((pluck - due).abs() <= TWO_MILLISECONDS, "{change:?}: {pluck} for {due}");
                    assert!((pluck - hat).abs() <= TWO_MILLISECONDS / 4.0, "{change:?}: {pluck} beside {hat}");
                }
            }
        }
    }
}

#[test]
fn state_2_a_layer_and_its_inverse_cancel_at_any_tempo() {
    let noise = |sign: f32| {
        let mut random = fastrand::Rng::with_seed(2);
        bar_of(|_| [sign * (random.f32() - 0.5); 2])
    };
    let text = "tempo = 120\nstart = 'a'\n[parameters]\nfull = false\n[segments.a]\nbars = 1\n\
                layers = { noise = 'noise', inverse = { file = 'inverse', when = 'full' } }";
    let score = Score::parse(text, MemoryFiles::new().with("noise", noise(1.0)).with("inverse", noise(-1.0))).unwrap();
    for change in Change::all() {
        let [left, _] = change.render(&score, "0.6s set full true", 512);
        let joined = change.due(BAR) as usize;
        assert!(left[joined - 6_000..joined - 4_800].iter().any(|sample| sample.abs() > 0.1), "{change:?}");
        assert!(left[joined + 4_800..].iter().all(|&sample| sample == 0.0), "{change:?}");
    }
}

#[test]
fn state_2_the_pitch_of_each_note_is_kept_within_5_cents() {
    let notes = [110.0, 277.0, 440.0, 1_319.0];
    let chord = bar_of(|frame| [notes.iter().map(|&hertz| 0.2 * sine(hertz, RATE, frame)).sum(); 2]);
    let text = "tempo = 120\nstart = 'a'\nsegments.a = { bars = 1, file = 'chord' }";
    let score = Score::parse(text, MemoryFiles::new().with("chord", chord)).unwrap();
    for change in Change::all() {
        let [left, _] = change.render(&score, "", 512);
        // A note's phase in two windows 10 ms apart gives its frequency, to 50 Hz on either side.
        for audio in left[BEAT..].chunks_exact(9_600 + 480) {
            for hertz in notes {
                let [early, late] = [0, 480].map(|first| measure(&audio[first..first + 9_600], hertz, RATE));
                let turns = (late.1 - early.1) / TAU - hertz / 100.0;
                let cents = 1_200.0 * (1.0 + 100.0 * (turns - turns.round()) / hertz).log2();
                assert!(cents.abs() < 5.0 && late.0 > 0.17, "{change:?}, {hertz} Hz: {cents} cents at {}", late.0);
            }
        }
    }
}

#[test]
fn ask_2_after_a_change_of_speed_the_reported_frame_is_the_one_that_sounds_and_sets_the_deadline() {
    let click = |frame: [f32; 2]| Audio::new([frame, [0.0; 2]].as_flattened(), 2, 8_000);
    let text = "tempo = 533\nstart = 'a'\nkeep_pitch = false\n[segments]\na = { bars = 1, file = 'a' }\nb = { bars = 1, file = 'b' }";
    let score =
        Score::parse(text, MemoryFiles::new().with("a", click([1.0, 0.0])).with("b", click([0.0, 1.0]))).unwrap();
    for percent in (51..200).step_by(4) {
        let entry = |stamp: i64| {
            let script = Script::parse(&format!("0s speed {percent}% at beat\n{stamp}f go b"), &score).unwrap();
            let (mut offline, mut out) = (Offline::new(&score, &script, Settings::new(8_000)).unwrap(), [0.0; 60_000]);
            offline.render(&mut out).unwrap();
            let told = offline.events().filter(|event| event.kind == EventKind::Entered).last().unwrap().frame.0;
            let level = |frame: i64| out[2 * frame as usize + 1];
            // A click that is half-way between two frames peaks on both.
            assert!(level(told) + 0.01 > level(told - 1).max(level(told + 1)).max(0.3), "{percent}%: {told}");
            told
        };
        let boundary = entry(9_000);
        assert_eq!(entry(boundary - 800), boundary, "{percent}%");
        assert!(entry(boundary - 799) > boundary, "{percent}%");
    }
}

#[test]
fn time_5_a_change_of_tempo_gives_the_same_bits_at_every_block_size() {
    let story = format!("{STORY}\n1.3s pause\n1.45s resume\n2.6s tempo 120");
    for score in [true, false].map(band) {
        for change in [Change { tempo: 60, ramp_beats: 4 }, Change { tempo: 240, ramp_beats: 0 }] {
            let usual = change.render(&score, &story, 512);
            for block in [1, 441, 100_000] {
                assert!(change.render(&score, &story, block) == usual, "{change:?} in blocks of {block}");
            }
        }
    }
}

#[test]
fn sound_1_a_file_at_another_rate_is_flat_to_18_khz_with_artefacts_below_90_db() {
    let decibels = |level: f64| 20.0 * level.log10();
    for (from, to) in [(44_100, 48_000), (48_000, 44_100), (96_000, 48_000), (44_100, 96_000)] {
        for hertz in [20.0, 1_000.0, 9_990.0, 15_000.0, 18_000.0, 30_000.0] {
            if hertz > f64::from(from) / 2.0 {
                continue;
            }
            let tone: Vec<f32> = (0..from as usize).map(|frame| sine(hertz, from, frame)).collect();
            let text = "tempo = 240\nstart = 'a'\nsegments.a = { bars = 1, file = 'tone' }";
            let score = Score::parse(text, MemoryFiles::new().with("tone", Audio::new(tone, 1, from))).unwrap();
            // The second that is measured has the loop's seam in its middle.
            let [left, _] = render(&score, "", to, 3 * to as usize / 2, 512);
            let (level, _, rest) = measure(&left[to as usize / 2..], hertz, to);
            let (level, rest) = (decibels(level), decibels(rest));
            let is_right = if hertz <= 18_000.0 { level.abs() < 0.1 } else { level < -90.0 };
            assert!(is_right && rest < -90.0, "{hertz} Hz from {from} to {to}: {level} dB, and {rest} dB of artefacts");
        }
    }
}
