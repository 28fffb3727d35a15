//! Puts together what is heard across each loop seam and written join, and looks for a gap, a step or a second attack.

use barline_core::model::score::SegmentId;
use barline_core::time::{Exact, Grid};

use super::edges::{Excerpt, gap, is_cut_off, is_doubled, step};
use super::finding::time;
use super::joins::Sequel;
use super::mixes::gain;
use super::tape::{LayerFile, takes};
use super::{Checker, CloseUp, Code, Finding};

/// The seconds that are looked at on each side of a seam.
const REACH: f64 = 0.25;

/// One layer's side of a seam, and what it meets.
struct Seam {
    take: LayerFile,
    /// The frame of its file at which the seam is.
    end: i64,
    leaving: Excerpt,
    /// The same layer in the pass that follows or, if there is none, all of that pass.
    entering: Excerpt,
    /// The file that enters, if it is one file.
    partner: Option<LayerFile>,
    /// Every layer that is sure to sound there, this one too.
    whole: Excerpt,
    /// Other beats of what enters, which show what is usual in it.
    beats: Vec<Excerpt>,
    /// How to say where it is.
    name: String,
}

impl Checker<'_> {
    fn silence(&self) -> Excerpt {
        Excerpt::silent(self.frames(REACH), self.arrangement.rate)
    }

    fn gain(&self, take: LayerFile) -> f32 {
        let score = &self.arrangement.score;
        gain(score, score.segments[take.segment].layers[take.layer].inlet)
    }

    /// Some layers around a time in their pass.
    fn around(&mut self, layers: &[LayerFile], time: Exact) -> Excerpt {
        let mut window = self.silence();
        for &take in layers {
            self.tape.add_layer(take, time.nearest() - window.centre, self.gain(take), &mut window.frames);
        }
        window
    }

    /// The same where they enter. What comes before a loop's start is not heard again.
    fn entering(&mut self, layers: &[LayerFile], entry: Exact) -> Excerpt {
        let mut window = self.around(layers, entry);
        if entry > Exact::ZERO {
            window.frames[..window.centre as usize].fill([0.0; 2]);
        }
        window
    }

    /// The next two beats and bars after a time, as far as the pass goes.
    fn other_beats(&mut self, layers: &[LayerFile], after: Exact) -> Vec<Excerpt> {
        let Some(first) = layers.first() else { return Vec::new() };
        let (layout, period) = (&self.arrangement.segments[first.segment], self.tape.period(*first));
        let steps = |grid: Grid| {
            let next = move |time: &Exact| layout.next_on_grid(grid, Exact::ZERO, *time + Exact::HALF);
            std::iter::successors(next(&after), next).take(2).filter(move |&time| time + Exact::HALF < period)
        };
        let times: Vec<Exact> =
            [Grid::BEAT, Grid::BAR].into_iter().filter(|_| layout.has_grid).flat_map(steps).collect();
        times.into_iter().map(|time| self.around(layers, time)).collect()
    }

    /// Judges each layer of a segment where another pass follows it.
    pub(super) fn judge_join(&mut self, from: SegmentId, join: Sequel) {
        let (segments, end) = (&self.arrangement.score.segments, self.arrangement.segments[from].length);
        let layer = |take: LayerFile| &segments[take.segment].layers[take.layer];
        let firsts =
            |segment| takes(self.arrangement, segment).into_iter().filter_map(|takes| takes.into_iter().next());
        let sure = |segment| firsts(segment).filter(|&take| layer(take).when.is_none()).collect::<Vec<_>>();
        let (sure_to_leave, sure_to_enter, all_entering) =
            (sure(from), sure(join.to), firsts(join.to).collect::<Vec<_>>());
        let bed = self.around(&sure_to_leave, end).plus(&self.entering(&sure_to_enter, join.entry), 1.0);
        let name = if from == join.to {
            format!("where `{}` loops", self.name(from))
        } else {
            format!("where `{}` follows `{}`", self.name(join.to), self.name(from))
        };
        for take in takes(self.arrangement, from).into_iter().flatten() {
            // A layer with a period of its own is judged where it repeats, and regions are played as written.
            if self.tape.period(take) != end || self.tape.layer(take).is_trimmed() {
                continue;
            }
            let namesake = all_entering.iter().copied().find(|&other| layer(other).name == layer(take).name);
            let partner = if from == join.to { Some(take) } else { namesake };
            let partners = partner.map_or_else(|| all_entering.clone(), |partner| vec![partner]);
            let (leaving, entering) = (self.around(&[take], end), self.entering(&partners, join.entry));
            let mut whole = bed.clone().plus(&leaving, 1.0);
            let replaced =
                |sure: &[LayerFile], by: LayerFile| sure.iter().copied().find(|other| other.layer == by.layer);
            whole = whole.plus(&self.around(replaced(&sure_to_leave, take).as_slice(), end), -1.0);
            if let Some(partner) = partner {
                let usual = self.entering(replaced(&sure_to_enter, partner).as_slice(), join.entry);
                whole = whole.plus(&entering, 1.0).plus(&usual, -1.0);
            }
            let beats = self.other_beats(&partners, join.entry);
            self.judge_seam(Seam {
                take,
                end: end.nearest(),
                leaving,
                entering,
                partner,
                whole,
                beats,
                name: name.clone(),
            });
        }
        self.judge_overlap(from, join);
    }

    /// Judges each layer that repeats within a pass, where it does.
    pub(super) fn judge_repeats(&mut self, segment: SegmentId) {
        let length = self.arrangement.segments[segment].length;
        for take in takes(self.arrangement, segment).into_iter().flatten() {
            let period = self.tape.period(take);
            if period < length && !self.tape.layer(take).is_trimmed() {
                let [mut leaving, mut entering] = [self.silence(), self.silence()];
                self.tape.add_file(take, period.nearest() - leaving.centre, self.gain(take), &mut leaving.frames);
                self.tape.add_file(take, -entering.centre, self.gain(take), &mut entering.frames);
                let (whole, beats) = (leaving.clone().plus(&entering, 1.0), self.other_beats(&[take], Exact::ZERO));
                let name = format!("where `{}` repeats", self.path(take));
                self.judge_seam(Seam {
                    take,
                    end: period.nearest(),
                    leaving,
                    entering,
                    partner: Some(take),
                    whole,
                    beats,
                    name,
                });
            }
        }
    }

    fn judge_seam(&mut self, seam: Seam) {
        let Seam { take, end, leaving, entering, partner, whole, beats, name } = seam;
        // A file of the wrong length has a bad seam too, and mending the one mends the other.
        let causes = [Code::BadFile, Code::ShortStem, Code::OtherTempo, Code::LongTail];
        if causes.iter().any(|&code| self.reported.contains(&(code, take.file))) {
            return;
        }
        let heard = leaving.clone().plus(&entering, 1.0);
        let close_up = |window: &Excerpt, reach: i64| {
            let reach = reach.min(window.centre);
            CloseUp::new(window.span(-reach..reach), reach as usize, window.rate)
        };
        if let Some(run) = gap(&heard, &beats).filter(|run| !self.is_rest(take, end + run.start, end + run.end)) {
            let (take, frame) =
                partner.filter(|_| run.end > -run.start).map_or((take, end + run.start), |next| (next, 0));
            let message = format!("there is {} of silence {name}", time(self.seconds(run.end - run.start)));
            let fix = "trim the silence or the encoder's padding from the file; WAV, FLAC, Ogg and Opus add none";
            let close_up = close_up(&heard, 2 * (run.end - run.start) + heard.millis(5));
            self.report(take, frame, close_up, Finding::new(Code::SeamGap, message, fix));
        } else if is_doubled(&leaving, &entering) {
            let message = format!("`{}` ends with an attack that sounds again {name}", self.path(take));
            let fix =
                "export it without the next downbeat: end the notes at the last bar line, and keep only their tails";
            self.report(
                take,
                end,
                close_up(&leaving, heard.millis(100)),
                Finding::new(Code::DoubledAttack, message, fix),
            );
        } else if let (true, Some(size), Some(_)) = (is_cut_off(&leaving), step(&heard, &beats), step(&whole, &beats)) {
            let message = format!("the waveform jumps by {size:.2} of full scale {name}, which clicks");
            let fix =
                "export it with its tail, or with the tail wrapped to its start; or give the segment an `overlap`";
            self.report(take, end, close_up(&heard, heard.millis(2)), Finding::new(Code::SeamStep, message, fix));
        }
    }

    /// Whether a silence starts and ends on sixteenths, as one that was written does.
    fn is_rest(&self, take: LayerFile, from: i64, to: i64) -> bool {
        let (layout, loose) = (&self.arrangement.segments[take.segment], self.frames(0.004));
        let step = |frame: i64| layout.next_on_grid(Grid::note(16), Exact::ZERO, Exact::frames(frame - loose));
        let is_on = |frame: i64| step(frame).is_some_and(|step| step.nearest() <= frame + loose);
        layout.has_grid && step(from) != step(to) && is_on(from) && is_on(to)
    }
}
