//! Clipping, when layers and tails add up, and jumps in loudness between segments.

use std::ops::Range;

use super::rulebook::Rulebook;

use barline_core::model::score::{
    Inlet, Layer, LayerId, Pick, Rule, RuleId, Scope, Segment, SegmentId, SoundId, Table,
};
use barline_core::supply::CHUNK_FRAMES;
use barline_core::time::{Duration, Exact};
use barline_runtime::score::Item;
use ebur128::{EbuR128, Mode};

use super::joins::{Sequel, named};
use super::mixes::{fullest, gain};
use super::rehearsal::{Rehearsal, is_shaped};
use super::tape::{LayerFile, takes};
use super::{Checker, CloseUp, Code, Finding, Preparation};

/// Lossy codecs and resampling overshoot a file that was mastered to full scale by up to 1 dB, which is not a sum.
const OVERSHOOT: f32 = 1.122;
/// The seconds for which the effects are heard after a stinger or a clip.
const RING: f64 = 1.0;
/// The difference, in LU, past which one segment sounds like a mistake beside another.
const LOUDNESS_JUMP: f64 = 12.0;
/// How many of the loudest and of the quietest segments on each side of a rule are compared.
const EXTREMES: usize = 4;

/// Files that sound together, each with its gain and the frame at which its bar 1 falls.
type Chord = Vec<(LayerFile, f32, i64)>;

/// The highest sample of some voices.
#[derive(Clone, Default)]
struct Peak {
    level: f32,
    frame: i64,
    voices: Chord,
}

impl Peak {
    fn take_in(&mut self, mix: &[[f32; 2]], start: i64, voices: &Chord, meter: Option<&mut EbuR128>) {
        let samples = mix.as_flattened();
        let level = samples.iter().fold(0.0, |level: f32, sample| level.max(sample.abs()));
        if level > self.level {
            let at = samples.iter().position(|sample| sample.abs() == level).unwrap_or(0);
            *self = Peak { level, frame: start + at as i64 / 2, voices: voices.clone() };
        }
        // It refuses only a buffer that is not whole frames.
        let _ = meter.map(|meter| meter.add_frames_f32(samples));
    }
}

impl Checker<'_> {
    /// The fullest mixes of a segment, with each layer's takes in turn.
    fn castings(&self, segment: SegmentId, origin: i64) -> Vec<Chord> {
        let layers = takes(self.arrangement, segment);
        let turns = layers.iter().map(Vec::len).max().unwrap_or(0);
        let cast = |gains: &[f32], turn: usize| {
            let sounding = layers.iter().zip(gains).filter(|(takes, gain)| **gain > 0.0 && !takes.is_empty());
            sounding.map(|(takes, &gain)| (takes[turn % takes.len()], gain, origin)).collect()
        };
        let mixes = fullest(&self.arrangement.score, &self.arrangement.score.segments[segment].layers);
        mixes.iter().flat_map(|mix| (0..turns).map(|turn| cast(&mix.gains, turn))).collect()
    }

    fn mix(&mut self, voices: &[(LayerFile, f32, i64)], from: i64, frames: i64) -> Vec<[f32; 2]> {
        let mut mix = vec![[0.0; 2]; frames as usize];
        voices.iter().for_each(|&(take, gain, origin)| self.tape.add_layer(take, from - origin, gain, &mut mix));
        mix
    }

    /// Mixes some voices over a span, a chunk at a time, and raises `peak` to their highest sample.
    fn scan(&mut self, voices: &Chord, from: i64, to: i64, peak: &mut Peak, mut meter: Option<&mut EbuR128>) {
        for start in (from..to).step_by(CHUNK_FRAMES as usize) {
            let mix = self.mix(voices, start, CHUNK_FRAMES.min(to - start));
            peak.take_in(&mix, start, voices, meter.as_deref_mut());
        }
    }

    /// The same through the effects, for segments that play in turn. Only the first mix is metered.
    fn rehearse(
        &self,
        segments: &[&Segment],
        pickup: i64,
        voices: &Chord,
        span: Range<i64>,
        mut meter: Option<&mut EbuR128>,
    ) -> Peak {
        let (mut peak, rate) = (Peak::default(), self.arrangement.rate);
        for mut rehearsal in Rehearsal::each(self.score, segments, rate) {
            let mut meter = meter.take();
            for start in (-pickup..span.start).step_by(CHUNK_FRAMES as usize) {
                rehearsal.play(CHUNK_FRAMES.min(span.start - start));
            }
            for start in span.clone().step_by(CHUNK_FRAMES as usize) {
                peak.take_in(&rehearsal.play(CHUNK_FRAMES.min(span.end - start)), start, voices, meter.as_deref_mut());
            }
        }
        peak
    }

    /// Where the last of some voices ends, counted from its bar 1.
    fn rings_until(&mut self, voices: &Chord) -> i64 {
        let end = |&(take, ..): &(LayerFile, f32, i64)| {
            let layout = &self.arrangement.segments[take.segment];
            let layer = self.tape.layer(take);
            if let Some(last) = layer.rings_until() {
                return last.max(layout.length).nearest();
            }
            let frames =
                self.tape.extent(take.sound).filter(|extent| !extent.seamless).map_or(0, |extent| extent.frames);
            layout.length.nearest() + (frames - (layer.pickup + self.tape.period(take)).nearest()).max(0)
        };
        voices.iter().map(end).max().unwrap_or(0)
    }

    /// The frames of a file, or those up to the end of its layer's regions.
    fn span_of(&mut self, take: LayerFile) -> Option<i64> {
        let regions = self.tape.layer(take).rings_until().map(Exact::nearest);
        regions.or_else(|| Some(self.tape.extent(take.sound)?.frames))
    }

    /// Measures one pass of a segment, and reports it if it clips on its own.
    pub(super) fn measure_levels(&mut self, segment: SegmentId, preparation: &mut Preparation) {
        let pickup = self.arrangement.segments[segment].pickup.nearest();
        let mut meter = EbuR128::new(2, self.arrangement.rate, Mode::I).ok();
        let mut peak = Peak::default();
        for (turn, voices) in self.castings(segment, 0).iter().enumerate() {
            let longest = voices.iter().filter_map(|voice| self.span_of(voice.0)).max();
            // A pass may last for hours, but past its longest file it is only silence and repeats.
            let end = self.rings_until(voices).min(2 * longest.unwrap_or(0));
            let written = &self.arrangement.score.segments[segment];
            if is_shaped(&self.arrangement.score, &written.layers) {
                peak = self.rehearse(&[written], pickup, voices, -pickup..end, meter.as_mut());
                break;
            }
            self.scan(voices, -pickup, end, &mut peak, meter.as_mut().filter(|_| turn == 0));
        }
        let tenths = |level: f64| level.is_finite().then_some((level * 10.0).round() / 10.0);
        preparation.loudness = meter.and_then(|meter| meter.loudness_global().ok()).and_then(tenths);
        preparation.peak = tenths(decibels(peak.level));
        self.judge_peak(segment, &peak, format!("`{}` peaks", self.name(segment)));
    }

    /// Adds a segment's tails to what follows them, and the pickup of that to the segment.
    pub(super) fn judge_overlap(&mut self, from: SegmentId, join: Sequel) {
        if join.entry != Exact::ZERO || self.arrangement.score.limiter.is_some() {
            return;
        }
        let end = self.arrangement.segments[from].length.nearest();
        let entering = self.castings(join.to, end).into_iter().next().unwrap_or_default();
        let leaving = self.castings(from, 0).into_iter().next().unwrap_or_default();
        let (first, last) = (end - self.arrangement.segments[join.to].pickup.nearest(), self.rings_until(&leaving));
        let mut peak = Peak::default();
        let (voices, score) = ([leaving, entering].concat(), &self.arrangement.score);
        self.scan(&voices, first, last, &mut peak, None);
        // Playing a whole pass for each join would take too long, so that is only for a sum that looks too high.
        let pair = [from, join.to].map(|id| &score.segments[id]);
        if peak.level > 1.0 && pair.iter().any(|segment| is_shaped(score, &segment.layers)) {
            peak = self.rehearse(&pair, self.arrangement.segments[from].pickup.nearest(), &voices, first..last, None);
        }
        let subject = format!("the tail of `{}` and the start of `{}` peak", self.name(from), self.name(join.to));
        self.judge_peak(from, &peak, subject);
    }

    /// Reports a stinger or a clip that passes full scale with nothing under it.
    pub(super) fn judge_one_shot(&mut self, item: Item, sound: SoundId, peak: f32, inlet: Inlet) {
        let (score, file) = (&self.arrangement.score, self.arrangement.sounds[sound].file);
        if score.limiter.is_some() {
            return;
        }
        let frames = self.tape.extent(sound).map_or(1, |extent| extent.frames.max(1));
        let mut alone = Segment::new("", None, Duration::Frames(frames as u64));
        alone.layers.push(Layer { inlet, ..Layer::new("", LayerId::default(), Pick::only(Some(file))) });
        let level = match is_shaped(score, &alone.layers) {
            true => self.rehearse(&[&alone], 0, &Chord::new(), 0..frames + self.frames(RING), None).level,
            false => peak * gain(score, inlet),
        };
        let clips = level > if level <= peak { OVERSHOOT } else { 1.001 };
        if clips && self.reported.insert((Code::Clipping, file)) {
            let (path, over) = (&score.files[file].path, decibels(level));
            let message = format!("`{path}` peaks {over:.1} dB over full scale");
            let fix = format!("lower its `gain` by {} dB, or set `limiter = true`", over.ceil());
            let finding = Finding::new(Code::Clipping, message, fix);
            self.findings.push(Finding { line: self.score.line(item), file: Some(path.clone()), ..finding });
        }
    }

    fn judge_peak(&mut self, segment: SegmentId, peak: &Peak, subject: String) {
        let is_one_file = matches!(peak.voices[..], [(_, gain, _)] if gain <= 1.0);
        let last =
            self.findings.iter().rev().take_while(|finding| finding.segment.as_deref() == Some(self.name(segment)));
        let is_known = last.into_iter().any(|finding| finding.code == Code::Clipping);
        if peak.level <= if is_one_file { OVERSHOOT } else { 1.001 }
            || self.arrangement.score.limiter.is_some()
            || is_known
        {
            return;
        }
        let own = peak.voices.iter().filter(|(.., origin)| *origin == 0);
        let shares = own.map(|voice| (self.mix(&[*voice], peak.frame, 1)[0].map(f32::abs), voice.0));
        let Some((_, loudest)) =
            shares.max_by(|one, other| (one.0[0] + one.0[1]).total_cmp(&(other.0[0] + other.0[1])))
        else {
            return;
        };
        let over = decibels(peak.level);
        let message = format!("{subject} {over:.1} dB over full scale");
        let fix =
            format!("lower the `gain` of the score or the segment by {} dB, or set `limiter = true`", over.ceil());
        let reach = self.frames(0.01);
        let mix = self.mix(&peak.voices, peak.frame - reach, 2 * reach);
        // The fault is the segment's, however many others share its loudest file.
        self.reported.remove(&(Code::Clipping, loudest.file));
        let close_up = CloseUp::new(&mix, reach as usize, self.arrangement.rate);
        self.report(loudest, peak.frame, close_up, Finding::new(Code::Clipping, message, fix));
    }

    /// Compares the two sides of each written join, and the extremes of each rule that has no fade.
    pub(super) fn judge_loudness(
        &mut self,
        joins: &Table<SegmentId, Vec<Sequel>>,
        levels: &Table<SegmentId, Preparation>,
    ) {
        let (arrangement, score) = (self.arrangement, &*self.arrangement.score);
        let jump = |&(from, to): &(SegmentId, SegmentId)| Some(levels[to].loudness? - levels[from].loudness?);
        let worst = |pairs: &mut dyn Iterator<Item = (SegmentId, SegmentId)>| {
            let jumps =
                pairs.filter_map(|pair| Some((pair, jump(&pair)?))).filter(|(_, jump)| jump.abs() > LOUDNESS_JUMP);
            jumps.max_by(|one, other| one.1.abs().total_cmp(&other.1.abs()))
        };
        let extremes = |segments: &mut dyn Iterator<Item = SegmentId>| {
            let mut ranked: Vec<(f64, SegmentId)> =
                segments.filter_map(|id| Some((levels[id].loudness?, id))).collect();
            ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
            ranked.drain(
                EXTREMES.min(ranked.len())..ranked.len().saturating_sub(EXTREMES).max(EXTREMES.min(ranked.len())),
            );
            ranked.into_iter().map(|(_, id)| id).collect::<Vec<_>>()
        };
        let of_all = extremes(&mut self.askable().into_iter());
        let side = |scope: &Scope| match scope {
            Scope::Any => of_all.clone(),
            _ => extremes(&mut named(score, *scope).into_iter()),
        };
        let mut found: Vec<(Option<RuleId>, _)> = Vec::new();
        found.extend(
            joins
                .iter()
                .filter_map(|(from, joins)| Some((None, worst(&mut joins.iter().map(|join| (from, join.to)))?))),
        );
        let rules = score.rules.iter().map(|(id, rule)| (Some(id), rule)).chain([(None, &Rule::DEFAULT)]);
        for (id, rule) in rules.filter(|(_, rule)| rule.fade_in.or(rule.fade_out).is_none() && rule.via.is_none()) {
            let targets = side(&rule.to);
            let pairs = side(&rule.from).into_iter().flat_map(|from| targets.iter().map(move |&to| (from, to)));
            let mut pairs =
                pairs.filter(|&(from, to)| Rulebook::around(arrangement, id).between(Some(from), Some(to)).0 == id);
            found.extend(worst(&mut pairs).map(|worst| (id, worst)));
        }
        let mut seen = std::collections::HashSet::new();
        for (rule, ((from, to), jump)) in found {
            if seen.insert((from.min(to), from.max(to))) {
                self.report_jump(rule, from, to, jump);
            }
        }
    }

    fn report_jump(&mut self, rule: Option<RuleId>, from: SegmentId, to: SegmentId, jump: f64) {
        let way = if jump > 0.0 { "louder" } else { "quieter" };
        let message =
            format!("`{}` is {:.0} LU {way} than `{}`, which cuts to it", self.name(to), jump.abs(), self.name(from));
        let fix = "match them with `gain`, or, if the contrast is meant, give the transition a fade";
        let (end, reach) = (self.arrangement.segments[from].length.nearest(), self.frames(2.0));
        let voices = [(from, 0), (to, end)].map(|(segment, origin)| self.castings(segment, origin).into_iter().next());
        let voices: Chord = voices.into_iter().flatten().flatten().collect();
        let close_up = CloseUp::new(&self.mix(&voices, end - reach, 2 * reach), reach as usize, self.arrangement.rate);
        let finding = self.of_segment(to, Finding::new(Code::LoudnessJump, message, fix));
        let entering = voices.iter().map(|voice| voice.0).find(|take| take.segment == to);
        self.findings.push(Finding {
            line: rule.and_then(|rule| self.score.rule_line(rule)).or(finding.line),
            file: entering.map(|take| self.path(take).into()),
            place: entering.map(|take| self.place(take, 0)),
            close_up: Some(close_up),
            ..finding
        });
    }
}

fn decibels(level: f32) -> f64 {
    20.0 * libm::log10(level.into())
}
