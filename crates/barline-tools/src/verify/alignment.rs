//! Follows a capture along its plan, window by window, and says where it departs from it.

use std::ops::Range;

use super::gap::Gap;
use super::matcher::Matcher;
use super::opening::FAR;
use super::signal::{Likeness, energy, level, moved, sharpened, widened};

/// A join is measured over this many windows after it: 1 s.
const HORIZON: usize = 48;
/// Differences that are within this many windows of each other are one fault.
const BRIDGE: usize = 4;

/// A stretch of the plan that the capture does not have as it should.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The frames of the plan.
    pub frames: Range<i64>,
    /// What is wrong there.
    pub kind: FaultKind,
}

/// A way in which a capture departs from its plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// Silence in place of music, which then goes on in phase.
    Dropout,
    /// So many frames of silence, after which the music goes on from where it was.
    Gap(i64),
    /// Audio that sounds a second time, so many frames after its place.
    Doubled(i64),
    /// The music moves by so many frames; later is positive.
    Slip(i64),
    /// The capture ends before the music did.
    CutShort,
    /// Any other difference.
    Mismatch,
}

struct ComparedWindow {
    frames: Range<i64>,
    is_audible: bool,
    /// The lag at which it was found, if it was.
    lag: Option<i64>,
    /// The last lag that was found, up to and including this window.
    last_lag: i64,
    /// The gap that comes just before it.
    gap: Option<Gap>,
}

/// Where each window of the plan is in the capture.
pub struct Alignment<'a> {
    matcher: &'a Matcher<'a>,
    windows: Vec<ComparedWindow>,
    /// The lag of the first sound.
    pub latency: i64,
}

impl<'a> Alignment<'a> {
    /// Compares the plan up to its frame `until`, or the capture's frame `end`. A window starts on each of `joins`.
    pub fn new(matcher: &'a Matcher<'a>, joins: &[i64], until: i64, end: i64) -> Alignment<'a> {
        let alignment = Alignment::from_lag(matcher, matcher.lag, joins, until, end);
        // The opening's lag is that of its first loud sound. If a capture starts late, an earlier one says where.
        let found = alignment.windows.iter().take(BRIDGE).take_while(|window| window.gap.is_none());
        match found.filter(|window| window.is_audible).find_map(|window| window.lag) {
            Some(lag) if lag < matcher.lag.min(0) => Alignment::from_lag(matcher, lag, joins, until, end),
            _ => alignment,
        }
    }

    fn from_lag(matcher: &'a Matcher<'a>, latency: i64, joins: &[i64], until: i64, end: i64) -> Alignment<'a> {
        let mut alignment = Alignment { matcher, windows: Vec::new(), latency };
        let (mut start, mut lag, mut lost) = ((-latency).max(0), latency, 0);
        let mut gap = None;
        loop {
            let next_join = joins.get(joins.partition_point(|&join| join <= start)).copied().unwrap_or(i64::MAX);
            let mut frames = start..(start + matcher.window).min(next_join).min(end - lag).min(until);
            if frames.is_empty() {
                break;
            }
            let is_on_track = alignment.windows.last().is_none_or(|window| window.lag.is_some());
            let next_gap = (is_on_track && !matcher.fits(&frames, lag)).then(|| Gap::find(matcher, &frames, lag));
            let next_gap = next_gap.flatten().filter(|next| gap.is_none() || next.at > start);
            frames.end = next_gap.map_or(frames.end, |next| next.at.max(start));
            if !frames.is_empty() {
                // A sliver before a join would be found anywhere.
                let is_audible = matcher.is_audible(&frames) && frames.end - start > matcher.window / 4;
                let mut found =
                    if is_audible { matcher.follow(&frames, lag) } else { matcher.fits(&frames, lag).then_some(lag) };
                if is_audible {
                    // A far search is slow, so it thins out while the music stays lost.
                    if found.is_none() && (lost < 4 || lost % 32 == 0) {
                        found = alignment.find_far(&frames, lag);
                    }
                    lost = if found.is_some() { 0 } else { lost + 1 };
                }
                (start, lag) = (frames.end, found.unwrap_or(lag));
                alignment.windows.push(ComparedWindow {
                    frames,
                    is_audible,
                    lag: found,
                    last_lag: lag,
                    gap: gap.take(),
                });
            }
            if let Some(next) = next_gap {
                (gap, lag) = (Some(next), lag + next.length);
            }
        }
        let mut opening = alignment.windows.iter().take_while(|window| window.gap.is_none());
        alignment.latency = opening.find(|window| window.is_audible).and_then(|window| window.lag).unwrap_or(latency);
        alignment
    }

    /// The frames of the plan that were compared.
    pub fn frames(&self) -> Range<i64> {
        self.windows.first().zip(self.windows.last()).map_or(0..0, |(first, last)| first.frames.start..last.frames.end)
    }

    /// The lag at the end.
    pub fn last_lag(&self) -> i64 {
        self.windows.last().map_or(self.latency, |window| window.last_lag)
    }

    /// A distant lag at which the music goes on, unless it soon goes on at this one.
    fn find_far(&self, frames: &Range<i64>, lag: i64) -> Option<i64> {
        let matcher = self.matcher;
        let later = (1..=HORIZON as i64).map(|count| moved(frames, count * matcher.window));
        let later: Vec<_> = later.filter(|frames| matcher.is_audible(frames)).collect();
        if later.iter().any(|frames| matcher.fits(frames, lag)) {
            return None;
        }
        let found = matcher.search(frames, lag, FAR * matcher.window);
        [frames].into_iter().chain(later.first()).all(|frames| matcher.fits(frames, found)).then_some(found)
    }

    /// By how many frames the music after a join is late, or `None` if it is not there. `next` is the join after it.
    pub fn lateness(&self, join: i64, next: i64) -> Option<i64> {
        let windows = &self.windows[self.windows.partition_point(|window| window.frames.start < join)..];
        let windows = &windows[..windows.partition_point(|window| window.frames.start < next).min(HORIZON)];
        let (first, last) = windows.first().zip(windows.last())?;
        let mut lags = windows.iter().filter(|window| window.is_audible).filter_map(|window| window.lag);
        let lag = lags.next().unwrap_or(first.last_lag);
        if windows.iter().all(|window| window.lag.is_some()) {
            return Some(lag - self.latency);
        }
        // Music that is out of place over a tail that is not fits at no lag, but is most alike at its own.
        let (frames, reach) = (join - 1..last.frames.end, FAR * self.matcher.window);
        let around = self.matcher.capture.span(widened(&moved(&frames, lag), reach));
        let likeness = Likeness::new(&sharpened(&self.matcher.plan.span(frames)), &sharpened(&around));
        let (place, score) = likeness.best_near(reach);
        (score > 0.4).then_some(lag + place - reach - self.latency)
    }

    /// Every departure from the plan, in order.
    pub fn faults(&self) -> Vec<Fault> {
        let (mut faults, mut lag, mut index) = (Vec::new(), self.latency, 0);
        while let Some(window) = self.windows.get(index) {
            index += 1;
            if let Some(Gap { at, length }) = window.gap {
                faults.push(Fault { frames: at..at, kind: FaultKind::Gap(length) });
                lag += length;
            }
            match window.lag {
                Some(found) if window.is_audible && found != lag => {
                    let onset = self.differing(&window.frames, lag).start;
                    let moves_far = found - lag > self.matcher.window / 2;
                    let kind = if moves_far { self.name_slip(onset, lag, found) } else { FaultKind::Slip(found - lag) };
                    faults.push(Fault { frames: onset..onset, kind });
                    lag = found;
                }
                Some(_) => {}
                None => {
                    let ahead = |index: usize| self.just_after(index).iter().rposition(|window| window.lag.is_none());
                    while let Some(further) = ahead(index) {
                        index += further + 1;
                    }
                    let after = self.just_after(index).iter().find(|window| window.is_audible);
                    let lag_after = after.unwrap_or(&self.windows[index - 1]).last_lag;
                    faults.push(self.name_fault(&window.frames, &self.windows[index - 1].frames, lag, lag_after));
                    lag = lag_after;
                }
            }
        }
        faults
    }

    /// The windows from one on that may belong to the fault before it.
    fn just_after(&self, index: usize) -> &[ComparedWindow] {
        let count = self.windows[index..].iter().take(BRIDGE).take_while(|window| window.gap.is_none()).count();
        &self.windows[index..index + count]
    }

    /// From the first to the last frame of a window that differs markedly.
    fn differing(&self, frames: &Range<i64>, lag: i64) -> Range<i64> {
        let levels: Vec<f32> = self.matcher.difference(frames, lag).iter().map(level).collect();
        let threshold = levels.iter().copied().fold(0.0, f32::max) / 16.0;
        let [first, last] = [levels.iter().position(|&x| x > threshold), levels.iter().rposition(|&x| x > threshold)];
        first.zip(last).map_or(frames.clone(), |(first, last)| moved(&(first as i64..last as i64 + 1), frames.start))
    }

    fn name_fault(&self, first: &Range<i64>, last: &Range<i64>, lag: i64, lag_after: i64) -> Fault {
        let matcher = self.matcher;
        let start = self.differing(first, lag).start;
        if lag_after != lag {
            return Fault { frames: start..start, kind: self.name_slip(start, lag, lag_after) };
        }
        let frames = start..self.differing(last, lag).end;
        let (heard, planned) = (energy(&matcher.capture.span(moved(&frames, lag))), matcher.planned_energy(&frames));
        if heard < 0.1 * planned {
            return Fault { frames, kind: FaultKind::Dropout };
        }
        let (opening, reach) = (start..frames.end.min(start + 8 * matcher.window), 16 * matcher.window);
        let likeness = Likeness::new(&matcher.difference(&opening, lag), &matcher.plan.span(widened(&opening, reach)));
        let kind = match likeness.best_near(reach) {
            (place, score) if score > 0.9 && heard > planned && place != reach => FaultKind::Doubled(reach - place),
            _ => FaultKind::Mismatch,
        };
        Fault { frames, kind }
    }

    /// Tells a change of lag at a frame by what the capture has in the frames that it gained.
    fn name_slip(&self, at: i64, lag: i64, lag_after: i64) -> FaultKind {
        let (matcher, gained) = (self.matcher, lag_after - lag);
        let middle = widened(&(at..at + gained), -gained / 4);
        let heard = energy(&matcher.capture.span(moved(&middle, lag)));
        if gained > 0 && heard <= 0.01 * matcher.planned_energy(&(at..at + gained)) {
            FaultKind::Gap(gained)
        } else if gained >= matcher.window / 32 && matcher.fits(&moved(&middle, -gained), lag_after) {
            FaultKind::Doubled(gained)
        } else {
            FaultKind::Slip(gained)
        }
    }
}
