//! Holds each file against its pass: whether it decodes, how long it is, its tempo and its first attack.

use std::collections::HashSet;

use barline_core::model::score::{SegmentId, SoundId, Target};
use barline_core::time::{Duration, Exact, Grid};
use barline_runtime::audio;
use barline_runtime::score::Item;

use super::edges::{Excerpt, first_attack};
use super::envelope::{Envelope, FileEnd};
use super::finding::time;
use super::pulse::{Pulse, bar_seconds, proposals};
use super::tape::{LayerFile, ReadThrough, takes};
use super::{Checker, Code, Finding, Preparation, Severity};

/// Lengths that differ by less than this, in seconds, were meant to be the same.
const SLIP: f64 = 0.1;
/// How far from the grid, in seconds, a first attack may be when there is nothing at all before it.
const TIGHT: f64 = 0.008;
/// The same when faint sound leads up to it, as it does for a bow or a breath.
const LOOSE: f64 = 0.016;

/// A file that was read. Times are in seconds from bar 1.
struct MeasuredStem {
    take: LayerFile,
    envelope: Envelope,
    ending: FileEnd,
    /// Where it ends.
    end: f64,
    /// Where its pass, or its own period, ends.
    pass: f64,
    /// One of its own frames.
    frame: f64,
    /// Whether it stops while it is still loud.
    is_cut_off: bool,
}

impl Checker<'_> {
    /// Reads a segment's files, judges each, and says what they cost.
    pub(super) fn prepare(&mut self, id: SegmentId) -> Preparation {
        self.tape.clear();
        let (layout, layers) = (&self.arrangement.segments[id], takes(self.arrangement, id));
        let lead = self.seconds(self.arrangement.lead.max(layout.lead));
        let heads: Vec<SoundId> = layers.iter().filter_map(|takes| Some(takes.first()?.sound)).collect();
        let mut parts = HashSet::new();
        let mut load = self.tape.time_heads(&heads);
        // One slow try may be the system's doing, and not the files'.
        for _ in 0..2 {
            load = if load > lead { load.min(self.tape.time_heads(&heads)) } else { load };
        }
        if load > lead {
            let message = format!("`{}` took {} to load, and its lead is {}", self.name(id), time(load), time(lead));
            let enough = (load * 200.0).ceil() * 10.0;
            let fix = format!("give it `lead = \"{enough}ms\"` or preload it, or it may enter a boundary late");
            self.findings.push(self.of_segment(id, Finding::new(Code::SlowLoad, message, fix)));
        }

        let mut preparation = Preparation { lead, load, ..Preparation::default() };
        let mut stems = Vec::new();
        for &take in layers.iter().flatten() {
            let layer = self.tape.layer(take);
            for sound in layer
                .sounds()
                .filter(|&sound| if layer.is_trimmed() { parts.insert(sound) } else { sound == take.sound })
            {
                let Some(survey) = self.survey(sound, Some(take)) else { continue };
                preparation.decode += survey.decode;
                preparation.memory += survey.bytes;
                // A region has whatever length and place it is given.
                stems.extend((!layer.is_trimmed()).then(|| self.stem(take, survey.envelope)).flatten());
            }
        }
        if !self.judge_tempo(id, &stems) {
            let misfits = stems.iter().filter(|stem| self.judge_length(stem, &stems)).count();
            if misfits == 0 {
                self.judge_equality(&stems);
            }
            stems.iter().for_each(|stem| self.judge_first_attack(stem.take, layers.len() == 1));
        }
        preparation
    }

    /// Decodes the stingers and clips, which have no pass to be held against.
    pub(super) fn read_the_rest(&mut self) {
        let arrangement = self.arrangement;
        let score = &arrangement.score;
        let stingers = score.stingers.iter().flat_map(|(id, stinger)| {
            let sounds = arrangement.stingers[id].iter().flatten();
            sounds.map(move |&sound| (Item::Stinger(id), sound, stinger.inlet))
        });
        let clips = score.clips.iter().map(|(id, clip)| (Item::Clip(id), arrangement.clips[id], clip.inlet));
        for (item, sound, inlet) in stingers.chain(clips) {
            self.tape.clear();
            if let Some(survey) = self.survey(sound, None) {
                self.judge_one_shot(item, sound, survey.peak, inlet);
            }
        }
    }

    fn survey(&mut self, sound: SoundId, take: Option<LayerFile>) -> Option<ReadThrough> {
        let file = self.arrangement.sounds[sound].file;
        let (survey, path) = (self.tape.survey(sound), &self.arrangement.score.files[file].path);
        let finding = match &survey {
            Ok(_) if self.reported.insert((Code::FlawedFile, file)) => self.flaw(path),
            Err(error) if self.reported.insert((Code::BadFile, file)) => {
                Some(Finding::from_error(Code::BadFile, error))
            }
            _ => None,
        };
        if let Some(finding) = finding {
            self.findings.push(Finding {
                line: self.score.line(Item::File(file)),
                segment: take.map(|take| self.name(take.segment).into()),
                file: Some(path.clone()),
                ..finding
            });
        }
        survey.ok()
    }

    fn flaw(&self, path: &str) -> Option<Finding> {
        let info = audio::probe(&**self.score.files(), path).ok()?;
        let message = format!("`{path}` {}; the {} in it will play", info.flaw?.describe(), time(info.seconds()));
        Some(Finding::new(Code::FlawedFile, message, "if that is not all of the music, export it again, to a file"))
    }

    fn stem(&self, take: LayerFile, envelope: Envelope) -> Option<MeasuredStem> {
        let info = audio::probe(&**self.score.files(), self.path(take)).ok()?;
        let seconds = |time: Exact| time.to_f64() / f64::from(self.arrangement.rate);
        let (pickup, pass) = (seconds(self.tape.layer(take).pickup), seconds(self.tape.period(take)));
        let frame = 1.0 / f64::from(info.rate);
        let end = info.frames as f64 * frame - pickup;
        // What lies past a loop's end is never played, so its length is of no account.
        let has_loop = self.arrangement.score.segments[take.segment].loop_start.is_some();
        let end = if has_loop { end.min(pass) } else { end };
        let FileEnd { attack, loud, audible } = envelope.ending();
        let ending = FileEnd { attack: attack - pickup, loud: loud - pickup, audible: audible - pickup };
        Some(MeasuredStem { take, ending, end, pass, frame, is_cut_off: loud > envelope.seconds() - 0.02, envelope })
    }

    /// Looks for a tempo at which the files have the bars that the score states, or a phrase, when at its own they have
    /// not.
    fn judge_tempo(&mut self, id: SegmentId, stems: &[MeasuredStem]) -> bool {
        let segment = &self.arrangement.score.segments[id];
        let (Some(tempo), Duration::Bars(bars)) = (segment.tempo, segment.length) else { return false };
        let (tempo, bars) = (tempo.to_f64(), bars.to_f64());
        let layout = &self.arrangement.segments[id];
        let is_plain = segment.tempos.is_empty() && segment.meters.is_empty() && layout.pickup == Exact::ZERO;
        let whole = || stems.iter().filter(|stem| layout.layers[stem.take.layer].period.is_none());
        let Some(longest) = whole().max_by(|one, other| one.end.total_cmp(&other.end)) else { return false };
        if !is_plain || segment.loop_start.is_some() {
            return false;
        }
        let mut envelope = Envelope::default();
        whole().for_each(|stem| envelope.add(&stem.envelope));
        let ending = envelope.ending();
        // Nobody exports a tail of under a beat, so that much more is a tempo typed a little fast.
        let has_no_tail = longest.end < longest.pass + 45.0 / tempo
            || ending.loud > longest.end - 0.02
            || ending.attack > longest.pass;
        let pulse = Pulse::new(&envelope);
        let strength = |tempo| pulse.strength(tempo, segment.meter);

        let by_length = (bar_seconds(1.0, segment.meter) * bars / longest.end * 2.0).round() / 2.0;
        let is_exact = (bar_seconds(by_length, segment.meter) * bars - longest.end).abs() <= 1.5 * longest.frame;
        let is_near = |other: f64| other != tempo && (0.6..1.7).contains(&(other / tempo));
        let stated = strength(tempo).max(0.0);
        let other = if (longest.end - longest.pass).abs() <= 1.5 * longest.frame {
            None
        } else if is_exact && has_no_tail && is_near(by_length) && strength(by_length) >= stated - 0.1 {
            Some((by_length, bars))
        } else if stated < 0.15 {
            // An odd count of bars may be what is left of a phrase when the tempo is wrong: 8 at 128 are 7 at 112.
            let fits = |other: f64| other == bars || other % 4.0 == 0.0 && bars > 2.0 && bars % 4.0 != 0.0;
            let mut others =
                proposals(&envelope, segment.meter).into_iter().map(|other| (other.tempo, other.bars.into()));
            others.find(|&(other, bars)| fits(bars) && is_near(other) && strength(other) > 0.15 + 2.0 * stated)
        } else {
            None
        };
        let Some((other, other_bars)) = other else {
            self.judge_last_bar(longest, &envelope, bars);
            return false;
        };
        let path = self.path(longest.take);
        let message = format!("`{path}` has {other_bars} bars at {other} BPM, and the score says {bars} at {tempo}");
        let also = if other_bars == bars { String::new() } else { format!(" and `bars = {other_bars}`") };
        let fix = format!("set `tempo = {other}`{also} on `{}`", segment.name);
        let finding = Finding::new(Code::OtherTempo, message, fix);
        let reach = (longest.end - longest.pass).abs() + 1.0;
        self.report_in_file(longest.take, self.frames(longest.pass), -reach..reach, finding);
        // The seams of these files are wrong for the same reason.
        self.reported.extend(whole().map(|stem| (Code::OtherTempo, stem.take.file)));
        true
    }

    /// A phrase of 8 bars whose tail is counted as a ninth leaves a bar of near silence before whatever follows.
    fn judge_last_bar(&mut self, stem: &MeasuredStem, envelope: &Envelope, bars: f64) {
        let segment = &self.arrangement.score.segments[stem.take.segment];
        let bar = stem.pass / bars;
        let is_tail = envelope.power(stem.pass - bar / 2.0, stem.pass) < envelope.power(0.0, stem.pass) / 100.0;
        let phrase = envelope.bars(bar).filter(|&music| music % 4 == 0 && f64::from(music) < bars && bars % 4.0 != 0.0);
        if let Some(music) = phrase.filter(|_| is_tail && segment.next != Some(Target::Stop)) {
            let message =
                format!("the music of `{}` ends after bar {music}, and its pass goes on to {bars}", segment.name);
            let fix = format!("set `bars = {music}`, so that the tail rings over what follows");
            let finding = Finding::new(Code::SeamGap, message, fix);
            self.report_in_file(stem.take, self.frames(bar * f64::from(music)), -bar..2.0 * bar, finding);
        }
    }

    fn judge_length(&mut self, stem: &MeasuredStem, stems: &[MeasuredStem]) -> bool {
        let (path, excess) = (self.path(stem.take), stem.end - stem.pass);
        let (segment, layout) =
            (&self.arrangement.score.segments[stem.take.segment], &self.arrangement.segments[stem.take.segment]);
        let end = self.tape.period(stem.take);
        let bar = layout.timeline.measure(Duration::bars(1.0), end).to_f64() / f64::from(self.arrangement.rate);
        let pickup = self.seconds(self.tape.layer(stem.take).pickup.nearest());
        if excess < -1.001 * stem.frame {
            let frames = (-excess / stem.frame).round();
            let message = format!("`{path}` ends {} ({frames} frames) before its pass does", time(excess));
            let fix =
                format!("export it {} long, or correct the segment's `bars` or `tempo`", time(pickup + stem.pass));
            let mut finding = Finding::new(Code::ShortStem, message, fix);
            let is_covered = stems.iter().any(|other| other.end > other.pass - SLIP);
            if -excess > SLIP && !stem.is_cut_off && is_covered {
                finding.severity = Severity::Note;
                finding.fix = "nothing, if it is meant to play once; to repeat it, give the layer `bars`".into();
            }
            let reach = (-2.0 * excess).max(0.005);
            self.report_in_file(stem.take, self.frames(stem.end), -reach..reach, finding);
            return true;
        }
        let is_last = segment.next == Some(Target::Stop);
        let power = |from: f64, to: f64| stem.envelope.power(pickup + stem.pass + from, pickup + stem.pass + to);
        // A tail has fallen well away by the second half of the next bar.
        let usual = power(-bar / 2.0, 0.0).max(power(-stem.pass, 0.0) / 2.0);
        let holds_up = excess > 0.9 * bar && power(bar / 2.0, bar) > 0.4 * usual;
        let plays_on = holds_up || stem.ending.attack.min(stem.ending.loud) > stem.pass + bar / 2.0;
        let is_vast = excess >= 0.75 * stem.pass && excess >= 4.0 * bar;
        if is_last || !(plays_on || is_vast) || layout.layers[stem.take.layer].period > Some(layout.length) {
            return false;
        }
        let bars = if layout.has_grid { format!(" ({:.1} bars)", excess / bar) } else { String::new() };
        let message = format!("`{path}` runs {}{bars} past the end of its pass", time(excess));
        let (message, fix) = if stem.ending.audible < stem.pass + excess / 2.0 {
            let fix = format!(
                "trim it to {}, or state more `bars` if the silence is meant",
                time(pickup + stem.ending.audible)
            );
            (format!("{message}, most of it silent"), fix)
        } else {
            (
                format!("{message}, which sounds over what follows"),
                "state its whole length in `bars`, or trim it".into(),
            )
        };
        let finding = Finding::new(Code::LongTail, message, fix);
        self.report_in_file(stem.take, self.frames(stem.pass), -excess / 2.0..excess, finding);
        true
    }

    /// Tails may differ. A few frames more, or more that stops dead, is a slip in one export.
    fn judge_equality(&mut self, stems: &[MeasuredStem]) {
        let layout = |stem: &MeasuredStem| &self.arrangement.segments[stem.take.segment].layers[stem.take.layer];
        let whole: Vec<&MeasuredStem> = stems.iter().filter(|stem| layout(stem).period.is_none()).collect();
        let Some(shortest) = whole.iter().min_by(|one, other| one.end.total_cmp(&other.end)) else { return };
        for stem in &whole {
            let excess = stem.end - shortest.end;
            if excess > 1.5 * stem.frame.max(shortest.frame) && (excess < SLIP || stem.is_cut_off) {
                let (path, other, frames) =
                    (self.path(stem.take), self.path(shortest.take), (excess / stem.frame).round());
                let message = format!("`{path}` is {} ({frames} frames) longer than `{other}`", time(excess));
                let finding = Finding::new(Code::UnequalStems, message, "export all the stems from one selection");
                let reach = (2.0 * excess).max(0.005);
                self.report_in_file(stem.take, self.frames(shortest.end), -reach..reach, finding);
            }
        }
    }

    /// One layer among others may come in on a swung note, so only its first sixteenth is judged.
    fn judge_first_attack(&mut self, take: LayerFile, is_alone: bool) {
        let layout = &self.arrangement.segments[take.segment];
        if !layout.has_grid || self.tape.layer(take).pickup > Exact::ZERO {
            return;
        }
        let step = |grid, from| layout.timeline.next_step(grid, Exact::ZERO, Exact::frames(from)).unwrap_or_default();
        let judged = step(if is_alone { Grid::BEAT } else { Grid::note(16) }, 1).nearest().min(self.frames(2.0));
        let frames = vec![[0.0; 2]; (judged + self.frames(0.25)) as usize];
        let mut start = Excerpt { frames, centre: 0, rate: self.arrangement.rate };
        self.tape.add_file(take, 0, 1.0, &mut start.frames);
        let Some(attack) = first_attack(&start).filter(|&attack| attack < judged) else { return };
        let is_bare = start.peak(0..attack - start.millis(1)) < start.peak(attack..attack + start.millis(10)) / 1000.0;
        let loose = self.frames(if is_bare { TIGHT } else { LOOSE });
        let is_on = |grid| step(grid, attack - loose).nearest() <= attack + loose;
        if !is_on(Grid::note(16)) && !is_on(Grid::triplet(8)) {
            let late = self.seconds(attack);
            let message =
                format!("the first attack in `{}` is {} after bar 1, off the grid", self.path(take), time(late));
            let fix = format!(
                "export it from the bar line, with no encoder delay; or give the segment `pickup = \"{:.1}ms\"`",
                late * 1e3
            );
            self.report_in_file(take, attack, -late..late.max(0.03), Finding::new(Code::OffGrid, message, fix));
        }
    }
}
