//! Lays out a plot: time, passes, the waveform with its bars, a lane for each request, faults and a key.

use super::lanes::Lane;
use super::svg::{Anchor, Svg, fitted, width_of};
use super::{COLUMNS, Plot};

const LEFT: f64 = 24.0;
const RIGHT: f64 = LEFT + COLUMNS as f64;
const RULER: f64 = 58.0;
const PASSES: (f64, f64) = (66.0, 88.0);
const WAVE: (f64, f64) = (110.0, 200.0);
const FIRST_LANE: f64 = 212.0;
const LINE: f64 = 18.0;
const MOST_FAULTS: usize = 12;

/// A mark on a lane. No meaning is carried by colour alone: each has a shape of its own.
#[derive(Clone, Copy, PartialEq)]
struct Symbol {
    class: &'static str,
    outline: &'static str,
    meaning: &'static str,
}

const STAMP: Symbol = Symbol { class: "stamp", outline: "m0 3l-5-9h10z", meaning: "request" };
const LEAD: Symbol = Symbol { class: "lead", outline: "m-7-4h14v8h-14z", meaning: "lead (least notice)" };
const LEAD_IN: Symbol = Symbol { class: "open", outline: "m-7 4l14-8v8z", meaning: "pickup or fade" };
const SKIPPED: Symbol = Symbol { class: "cross", outline: "m-4-4l8 8m0-8l-8 8", meaning: "boundary missed" };
const TAKEN: Symbol =
    Symbol { class: "taken", outline: "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z", meaning: "boundary taken" };
const ENDED: Symbol = Symbol { class: "open", outline: "m-4-4h8v8h-8z", meaning: "no effect" };

pub fn draw(plot: &Plot, title: &str) -> String {
    let mut page = Canvas { plot, svg: Svg::default(), used: Vec::new() };
    let lanes = &plot.lanes.lanes;
    let mut tops = vec![FIRST_LANE];
    lanes.iter().for_each(|lane| tops.push(tops[tops.len() - 1] + height_of(lane)));
    let mut y = tops[lanes.len()];

    page.svg.text((LEFT, 28.0), Anchor::Start, &[("title", &fitted(title, 0.75 * (RIGHT - LEFT)))]);
    tops.windows(2).step_by(2).for_each(|lane| page.svg.rectangle("stripe", (LEFT, RIGHT), (lane[0], lane[1])));
    page.ruler();
    page.passes();
    page.bars(y);
    page.waveform();
    lanes.iter().zip(&tops).for_each(|(lane, &top)| page.lane(lane, top));
    if plot.lanes.left_out > 0 {
        y += LINE;
        page.note(y, &[("quiet", &format!("and {} more, which are not drawn", plot.lanes.left_out))]);
    }
    y = page.faults(y) + 1.5 * LINE;
    page.key(y);
    page.svg.finish(title, RIGHT + LEFT, y + LINE)
}

/// A request that took effect on its stamp needs one line. Others have their marks, their label and their reason.
fn height_of(lane: &Lane) -> f64 {
    if lane.words.is_empty() { 26.0 } else { 54.0 + if lane.reason.is_empty() { 0.0 } else { LINE } }
}

struct Canvas<'a> {
    plot: &'a Plot,
    svg: Svg,
    /// The symbols that the key must explain.
    used: Vec<Symbol>,
}

impl Canvas<'_> {
    fn x(&self, frame: i64) -> f64 {
        LEFT + (RIGHT - LEFT) * frame.clamp(0, self.plot.frames) as f64 / self.plot.frames as f64
    }

    fn symbol(&mut self, symbol: Symbol, frame: i64, y: f64) {
        if frame <= self.plot.frames {
            self.svg.symbol(symbol.class, (self.x(frame), y), symbol.outline);
            self.used.push(symbol);
        }
    }

    fn note(&mut self, y: f64, pieces: &[(&str, &str)]) {
        self.svg.text((LEFT, y), Anchor::Start, pieces);
    }

    fn ruler(&mut self) {
        let rate = i64::from(self.plot.rate);
        let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
        let milliseconds =
            steps.find(|step| 14 * step * rate >= 1_000 * self.plot.frames).unwrap_or(i64::from(u32::MAX));
        for time in (0..).map(|count| count * milliseconds).take_while(|time| time * rate <= 1_000 * self.plot.frames) {
            let (x, label) = (self.x(time * rate / 1_000), format!("{} s", time as f64 / 1e3));
            self.svg.line("tick", (x, RULER), (x, RULER + 5.0));
            self.svg.text((x, RULER - 4.0), Anchor::Middle, &[("quiet", &label)]);
        }
    }

    fn passes(&mut self) {
        let passes = &self.plot.passes;
        let mut left = f64::MIN;
        for (index, &(frame, ref name)) in passes.iter().enumerate() {
            let right = self.x(passes.get(index + 1).map_or(self.plot.frames, |next| next.0));
            left = left.max(self.x(frame));
            // Passes that are too short to see are left blank.
            if right - left >= 3.0 {
                let name = fitted(name, 0.9 * (right - left - 8.0));
                self.svg.rectangle("pass", (left, right - 1.5), PASSES);
                self.svg.text((left + 5.0, PASSES.1 - 6.0), Anchor::Start, &[("strong", &name)]);
                left = right;
            }
        }
    }

    fn bars(&mut self, bottom: f64) {
        let (mut free_for_line, mut free_for_number) = (0.0, 0.0);
        let is_roomy = self.plot.bars.windows(2).all(|bars| self.x(bars[1].0) - self.x(bars[0].0) > 56.0);
        for &(frame, number) in &self.plot.bars {
            let (x, number) = (self.x(frame), if is_roomy { format!("bar {number}") } else { number.to_string() });
            if x >= free_for_line {
                self.svg.line("bar", (x, PASSES.1 + 4.0), (x, bottom));
                if x >= free_for_number && x + width_of(&number) < RIGHT + LEFT {
                    self.svg.text((x + 4.0, WAVE.0 - 5.0), Anchor::Start, &[("quiet", &number)]);
                    free_for_number = x + width_of(&number) + 10.0;
                }
                free_for_line = x + 6.0;
            }
        }
    }

    fn waveform(&mut self) {
        let columns = &self.plot.columns;
        let peak = columns.iter().map(|(low, high)| high.max(-low)).fold(1e-3, f32::max);
        let point = |column: usize, sample: f32| {
            let y = WAVE.0.midpoint(WAVE.1) - f64::from(sample / peak) * (WAVE.1 - WAVE.0) / 2.0;
            format!("V{y:.0}H{}", LEFT + column as f64)
        };
        let top = columns.iter().enumerate().map(|(column, (_, high))| point(column + 1, *high));
        let bottom = columns.iter().enumerate().rev().map(|(column, (low, _))| point(column, *low));
        self.svg
            .path("wave", &format!("M{LEFT} {}{}z", WAVE.0.midpoint(WAVE.1), top.chain(bottom).collect::<String>()));
    }

    fn lane(&mut self, lane: &Lane, top: f64) {
        let repeats = if lane.repeats > 0 { format!(" (and {} more)", lane.repeats) } else { String::new() };
        let (label, stamp) = (fitted(&lane.label, 300.0) + &repeats, self.x(lane.stamp));
        if lane.words.is_empty() {
            self.symbol(STAMP, lane.stamp, top + 14.0);
            let is_roomy = stamp + 10.0 + 1.15 * width_of(&label) < RIGHT;
            let (x, anchor) = if is_roomy { (stamp + 10.0, Anchor::Start) } else { (stamp - 10.0, Anchor::End) };
            return self.svg.text((x, top + 17.0), anchor, &[("strong", &label)]);
        }
        self.marks(lane, top + 18.0);
        let room = RIGHT - LEFT - 8.0;
        let (words, reason) = (fitted(&lane.words, room - 1.15 * width_of(&label)), fitted(&lane.reason, room));
        // Fonts differ, so text that would run off the page is hung from the right edge.
        let width = (1.15 * width_of(&label) + width_of(&words)).max(width_of(&reason));
        let start = (stamp - 5.0).max(LEFT + 4.0);
        let (x, anchor) = if start + width < RIGHT { (start, Anchor::Start) } else { (RIGHT - 4.0, Anchor::End) };
        self.svg.text((x, top + 47.0), anchor, &[("strong", &label), ("plain", &words)]);
        self.svg.text((x, top + 47.0 + LINE), anchor, &[("quiet", &reason)]);
    }

    /// The way from a request's stamp, through its lead, to its boundary.
    fn marks(&mut self, lane: &Lane, y: f64) {
        let stamp = self.x(lane.stamp);
        let end = lane.outcome.map(|(frame, _)| frame).or(lane.landing.map(|landing| landing.frame.0));
        self.svg.line("wait", (stamp, y), (self.x(end.unwrap_or(self.plot.frames)), y));
        if let Some(landing) = lane.landing {
            let (first, boundary) = (self.x(landing.frame.0 - landing.lead_in), self.x(landing.frame.0));
            if boundary - first > 1.0 && lane.outcome.is_none_or(|(_, is_taken)| is_taken) {
                self.svg.path(LEAD_IN.class, &format!("M{first:.1} {y}L{boundary:.1} {}V{y}z", y - 12.0));
                self.used.push(LEAD_IN);
            }
            let lead = self.x(lane.stamp + landing.lead).max(stamp + 2.0);
            self.svg.rectangle(LEAD.class, (stamp, lead), (y - 4.0, y + 4.0));
            self.used.push(LEAD);
        }
        // A cross stands below the lead, which often covers its boundary.
        for &frame in &lane.skipped {
            self.symbol(SKIPPED, frame, y + 10.0);
        }
        match lane.outcome {
            Some((frame, true)) => {
                self.svg.line("guide", (self.x(frame), PASSES.1), (self.x(frame), WAVE.1 + 6.0));
                self.symbol(TAKEN, frame, y);
            }
            Some((frame, false)) => self.symbol(ENDED, frame, y),
            None => {}
        }
        self.symbol(STAMP, lane.stamp, y - 7.0);
    }

    /// Shades each fault, lists them under `y`, and returns where the list ends.
    fn faults(&mut self, mut y: f64) -> f64 {
        let faults = &self.plot.faults;
        for (index, (frames, words)) in faults.iter().enumerate() {
            let left = self.x(frames.start);
            self.svg.rectangle("fault", (left - 1.0, self.x(frames.end) + 1.0), (WAVE.0, WAVE.1));
            if index < MOST_FAULTS {
                y += LINE;
                let time = format!("! {:.3} s", frames.start as f64 / f64::from(self.plot.rate));
                self.svg.text((left, FIRST_LANE), Anchor::Middle, &[("alarm strong", "!")]);
                self.note(y, &[("alarm strong", &time), ("alarm", &fitted(words, RIGHT - LEFT - 90.0))]);
            }
        }
        if faults.len() > MOST_FAULTS {
            y += LINE;
            self.note(y, &[("alarm", &format!("and {} more", faults.len() - MOST_FAULTS))]);
        }
        y
    }

    fn key(&mut self, y: f64) {
        let mut x = LEFT + 7.0;
        for symbol in [STAMP, LEAD, LEAD_IN, SKIPPED, TAKEN, ENDED].iter().filter(|each| self.used.contains(each)) {
            self.svg.symbol(symbol.class, (x, y - 4.0), symbol.outline);
            self.svg.text((x + 12.0, y), Anchor::Start, &[("quiet", symbol.meaning)]);
            x += width_of(symbol.meaning) + 38.0;
        }
    }
}
