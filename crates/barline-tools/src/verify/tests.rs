mod case;
mod own_renders;

use barline_runtime::{Audio, MemoryFiles, Score, Script};

use super::alignment::FaultKind;
use super::audit::joins;
use super::placement::misplacement;
use super::verdict::render;
use super::*;

const RATE: u32 = 16_000;
const LENGTH: usize = 160_000;
/// `b` is asked for at 2.5 s, and enters on bar 3: 57,744.4 frames at 133 BPM.
const ENTRY: usize = 57_744;

/// Notes on the beats: low tones with a little noise in their attacks, or single clicks.
fn stem(seed: u64, clicks: bool) -> Audio {
    let (mut random, beat) = (fastrand::Rng::with_seed(seed), 60.0 * f64::from(RATE) / 133.0);
    let mut samples = vec![0.0; (8.0 * beat).round() as usize];
    for note in 0..8 {
        let (start, pitch) = ((f64::from(note) * beat).round() as usize, 0.03 + 0.1 * random.f32());
        for (age, sample) in samples[start..].iter_mut().take(if clicks { 1 } else { 9_000 }).enumerate() {
            let (age, level) = (age as f32, 0.2 + 0.1 * seed as f32);
            *sample += level * ((age * pitch).cos() * (-age / 2e3).exp() + (random.f32() - 0.5) * (-age / 300.0).exp());
        }
    }
    Audio::new(samples, 1, RATE)
}

struct Piece {
    score: Score,
    script: Script,
    audio: Vec<Stereo>,
}

impl Piece {
    fn new(clicks: bool) -> Piece {
        Piece::with("", clicks)
    }

    fn with(keys: &str, clicks: bool) -> Piece {
        let text = "tempo = 133\nstart = 'a'\n[segments]\na = { bars = 2, file = 'a' }\nb = { bars = 2, file = 'b' }";
        let score = Score::parse(
            &format!("{keys}\n{text}"),
            MemoryFiles::new().with("a", stem(1, clicks)).with("b", stem(2, clicks)),
        )
        .unwrap();
        let script = Script::parse("2.5s go b", &score).unwrap();
        let audio = render(&score, &script, LENGTH as i64, RATE).unwrap().0.0;
        Piece { score, script, audio }
    }

    /// Judges the audio after a change to it, recorded 1,234 frames late at half its level, with some hiss.
    fn judge(&self, hiss: f32, spoil: impl Fn(&mut Vec<Stereo>)) -> Verdict {
        let (mut audio, mut random) = (self.audio.clone(), fastrand::Rng::with_seed(3));
        spoil(&mut audio);
        let frames = [[0.0; 2]; 1_234].into_iter().chain(audio);
        let signal = Signal(frames.map(|frame| frame.map(|x| 0.5 * x + hiss * (random.f32() - 0.5))).collect());
        verify(&self.score, &self.script, None, &Capture { signal, rate: RATE, is_mono: false }).unwrap()
    }
}

fn each_recording(check: impl Fn(&Piece, f32)) {
    for piece in [false, true].map(Piece::new) {
        [0.0, 3e-4].into_iter().for_each(|hiss| check(&piece, hiss));
    }
}

fn insert(audio: &mut Vec<Stereo>, at: usize, frames: Vec<Stereo>) {
    audio.splice(at..at, frames);
}

fn errors(verdict: &Verdict) -> Vec<Option<i64>> {
    verdict.joins.iter().map(|join| join.error).collect()
}

fn kinds(verdict: &Verdict) -> Vec<FaultKind> {
    verdict.faults.iter().map(|fault| fault.kind).collect()
}

#[test]
fn a_faithful_capture_passes_with_its_latency_and_gain() {
    each_recording(|piece, hiss| {
        let verdict = piece.judge(hiss, |_| {});
        assert!(verdict.is_in_place() && (verdict.gain - 0.5).abs() < 1e-3, "{:?}", verdict.faults);
        assert_eq!((verdict.latency, errors(&verdict)), (1_234, vec![Some(0); 3]));
        assert!(verdict.joins.iter().all(|each| each.join.written == Some(each.join.frame)));
    });
}

#[test]
fn a_recorder_may_start_late_and_run_on() {
    let piece = Piece::new(false);
    let verdict = piece.judge(0.0, |audio| audio.extend([[0.0; 2]; 16_000]));
    assert!(verdict.is_in_place() && verdict.ends_in_silence);
    let capture = Capture { signal: Signal(piece.audio[9_000..].to_vec()), rate: RATE, is_mono: false };
    let judge = |length| verify(&piece.score, &piece.script, length, &capture).unwrap();
    assert!(judge(None).is_in_place() && judge(None).latency == -9_000);
    assert_eq!(kinds(&judge(Some(170_000))), [FaultKind::CutShort]);
}

#[test]
fn an_entry_that_is_late_or_early_fails_with_its_error() {
    each_recording(|piece, hiss| {
        for late in [1, 3, 700] {
            let verdict = piece.judge(hiss, |audio| insert(audio, ENTRY, vec![[0.0; 2]; late]));
            assert!(!verdict.is_in_place());
            assert_eq!((verdict.latency, &errors(&verdict)[..2]), (1_234, &[Some(0), Some(late as i64)][..]));
        }
        assert_eq!(errors(&piece.judge(hiss, |audio| _ = audio.drain(ENTRY - 3..ENTRY)))[1], Some(-3));
    });
}

#[test]
fn dropouts_gaps_and_doubled_attacks_are_named() {
    each_recording(|piece, hiss| {
        let named = |spoil: fn(&mut Vec<Stereo>)| kinds(&piece.judge(hiss, spoil));
        assert_eq!(named(|audio| audio[21_500..22_012].fill([0.0; 2])), [FaultKind::Dropout]);
        assert_eq!(named(|audio| insert(audio, 22_000, vec![[0.0; 2]; 2_048])), [FaultKind::Gap(2_048)]);
        let double = |audio: &mut Vec<Stereo>| {
            for frame in (ENTRY..ENTRY + 400).rev() {
                audio[frame + 480] = [0, 1].map(|side| audio[frame + 480][side] + audio[frame][side]);
            }
        };
        assert_eq!(named(double), [FaultKind::Doubled(480)]);
    });
}

/// Twenty frames of the plan, some very close together, each with a length from 37 to 2,600.
fn twenty_places(seed: u64) -> Vec<(usize, usize)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut places: Vec<_> =
        (0..19).map(|step| (8_000 * step + random.usize(300..7_500), random.usize(37..=2_600))).collect();
    places.insert(5, (places[4].0 + 128, 37));
    places
}

#[test]
fn twenty_gaps_are_each_listed() {
    let piece = Piece::new(false);
    for (seed, hiss) in (0..8).zip([0.0, 3e-4].into_iter().cycle()) {
        let gaps = twenty_places(seed);
        let verdict = piece.judge(hiss, |audio| {
            gaps.iter().rev().for_each(|&(at, length)| insert(audio, at, vec![[0.0; 2]; length]));
        });
        let expected: Vec<_> = gaps.iter().map(|gap| FaultKind::Gap(gap.1 as i64)).collect();
        assert_eq!((verdict.latency, kinds(&verdict)), (1_234, expected), "seed {seed}");
        let mut distances = verdict.faults.iter().zip(&gaps).map(|(fault, gap)| fault.frames.start - gap.0 as i64);
        assert!(distances.all(|distance| distance.abs() <= 8), "{:?} for {gaps:?}", verdict.faults);
    }
}

#[test]
fn the_music_is_found_through_twenty_skips_or_repeats() {
    let (piece, places) = (Piece::new(false), twenty_places(1));
    let skips =
        piece.judge(3e-4, |audio| places.iter().rev().for_each(|&(at, length)| _ = audio.drain(at..at + length / 4)));
    let repeats = piece.judge(3e-4, |audio| {
        places.iter().rev().for_each(|&(at, length)| insert(audio, at, piece.audio[at..at + length].to_vec()));
    });
    for verdict in [skips, repeats] {
        assert!(verdict.latency == 1_234 && (17..=22).contains(&verdict.faults.len()), "{:?}", verdict.faults);
    }
}

#[test]
fn a_plan_of_silence_asks_for_silence() {
    let Piece { score, audio, .. } = Piece::new(false);
    let script = Script::parse("0s pause", &score).unwrap();
    let silent = Score::parse("tempo = 120", MemoryFiles::new()).unwrap();
    let judge = |score, script, audio: &[Stereo]| {
        verify(score, script, None, &Capture::stereo(audio.as_flattened(), RATE)).unwrap().is_in_place()
    };
    let nothing = Script::default();
    assert!(judge(&silent, &nothing, &[[1e-4; 2]; 16_000]));
    assert!(!judge(&silent, &nothing, &audio) && !judge(&score, &script, &audio));
}

#[test]
fn a_player_may_ramp_out_just_before_a_stated_end() {
    let piece = Piece::new(false);
    let passes = |ramp: usize| {
        let mut audio = piece.audio[..ENTRY + 1_000].to_vec();
        let last = audio.iter_mut().rev().take(ramp).enumerate();
        last.for_each(|(left, frame)| *frame = frame.map(|x| x * left as f32 / ramp as f32));
        let capture = Capture::stereo(audio.as_flattened(), RATE);
        verify(&piece.score, &piece.script, Some(audio.len() as i64), &capture).unwrap().is_in_place()
    };
    assert!(passes(160) && !passes(200));
}

#[test]
fn silence_other_music_and_an_entry_that_never_comes_fail() {
    each_recording(|piece, hiss| {
        assert!(!piece.judge(hiss, |audio| audio.fill([0.0; 2])).is_found);
        assert!(!piece.judge(hiss, |audio| audio.reverse()).is_in_place());
        assert!(!piece.judge(hiss, |audio| audio.copy_within(..ENTRY, ENTRY)).is_in_place());
        let dies = |audio: &mut Vec<Stereo>| (audio.truncate(ENTRY + 9_000), audio[ENTRY - 9_000..].fill([0.0; 2])).0;
        assert!(!piece.judge(hiss, dies).is_in_place());
    });
}

#[test]
fn a_plan_or_a_mix_that_is_off_by_one_is_caught_with_no_capture() {
    for Piece { score, script, .. } in [false, true].map(Piece::new) {
        let (mut plan, mut events, _) = render(&score, &script, LENGTH as i64, RATE).unwrap();
        let entry = joins(&|_| score.model(), &events, RATE)[1];
        assert_eq!(misplacement(&score, &entry, &events, &plan, RATE), 0);
        insert(&mut plan.0, ENTRY, vec![[0.0; 2]]);
        assert_eq!(misplacement(&score, &entry, &events, &plan, RATE), 1);

        events.iter_mut().filter(|event| event.frame.0 == ENTRY as i64).for_each(|event| event.frame += 1);
        let entry = joins(&|_| score.model(), &events, RATE)[1];
        assert_eq!((entry.frame, entry.written), (ENTRY as i64 + 1, Some(ENTRY as i64)));
    }
}

#[test]
fn the_delay_of_an_effect_is_no_fault_of_the_engines() {
    for effect in ["{ type = 'low-pass', frequency = 3000 }", "{ type = 'delay', time = '15ms', mix = '60%' }"] {
        let piece = Piece::with(&format!("effects = {effect}"), false);
        assert_eq!(errors(&piece.judge(0.0, |_| {})), errors(&Piece::new(false).judge(0.0, |_| {})), "{effect}");
    }
}
