//! Whether a stretch of a capture is the planned audio, given what the recording itself does to sound.

use std::ops::Range;

use super::signal::{Likeness, Signal, Stereo, dot, energy, less, moved, widened};

/// The seconds of the capture's first sound that fix its latency, gain and noise.
const PROBE_SECONDS: i64 = 15;
/// How long after the music began a capture may start.
pub const LATE_START_SECONDS: i64 = 8;
/// The energy in a frame that rounding to 16 bits can leave.
const ROUNDING: f64 = 2e-9;

/// A capture beside its plan. Frames are the plan's, and a *lag* is what to add to get the capture's.
pub struct Matcher<'a> {
    pub capture: &'a Signal,
    pub plan: &'a Signal,
    /// The frames that are compared at a time: 21 ms.
    pub window: i64,
    /// The lag at which most of the opening is found.
    pub lag: i64,
    pub gain: f32,
    /// A difference is no fault if it is under this energy a frame...
    noise: f64,
    /// ...plus this part of the music's energy, which allows for lossy codecs.
    distortion: f64,
}

impl<'a> Matcher<'a> {
    /// Finds the plan's opening in the capture, if it is there.
    pub fn new(capture: &'a Signal, plan: &'a Signal, rate: u32) -> Option<Matcher<'a>> {
        let (rate, heard, planned) = (i64::from(rate), capture.sounding()?, plan.sounding()?);
        let probe = heard.start..heard.end.min(heard.start + PROBE_SECONDS * rate);
        let slack = LATE_START_SECONDS * rate;
        let around = widened(&moved(&probe, planned.start - probe.start), slack);
        let (place, _) = Likeness::new(&capture.span(probe.clone()), &plan.span(around.clone())).best_near(slack);
        let (lag, window) = (probe.start - (around.start + place), (rate * 1_024 / 48_000).max(1));

        // The windows that fit best show what the recording does to music that is in its place.
        let mut fits: Vec<Fit> = (probe.clone().step_by(window as usize))
            .map(|start| start..probe.end.min(start + window))
            .filter_map(|frames| Fit::of(&capture.span(frames.clone()), &plan.span(moved(&frames, -lag))))
            .collect();
        fits.sort_by(|a, b| a.distortion.total_cmp(&b.distortion));
        let distortion = fits.get(fits.len() / 10).map(|fit| fit.distortion).filter(|&part| part < 0.1)?;
        let gain = quantile(fits[..=fits.len() / 2].iter().map(|fit| fit.gain), 2) as f32;
        let noise = quantile(fits.iter().map(|fit| fit.rest / window as f64), 10);
        let (noise, distortion) = ((4.0 * noise).max(ROUNDING), (30.0 * distortion).clamp(1e-6, 0.2));
        Some(Matcher { capture, plan, window, lag, gain, noise, distortion })
    }

    /// The capture less the plan.
    pub fn difference(&self, frames: &Range<i64>, lag: i64) -> Vec<Stereo> {
        less(&self.capture.span(moved(frames, lag)), &self.plan.span(frames.clone()), self.gain)
    }

    /// The energy that the capture should have.
    pub fn planned_energy(&self, frames: &Range<i64>) -> f64 {
        f64::from(self.gain).powi(2) * energy(&self.plan.span(frames.clone()))
    }

    /// The most energy that a difference may have. Codecs spread their errors into the windows on either side.
    fn allowance(&self, frames: &Range<i64>) -> f64 {
        self.noise * self.window as f64 + self.distortion * self.planned_energy(&widened(frames, self.window)) / 3.0
    }

    /// Whether the plan is loud enough here to say where it is.
    pub fn is_audible(&self, frames: &Range<i64>) -> bool {
        self.planned_energy(frames) > 4.0 * self.allowance(frames)
    }

    pub fn fits(&self, frames: &Range<i64>, lag: i64) -> bool {
        energy(&self.difference(frames, lag)) <= self.allowance(frames)
    }

    /// The lag, near this one, at which a window fits.
    pub fn follow(&self, frames: &Range<i64>, lag: i64) -> Option<i64> {
        let error = |lag| energy(&self.difference(frames, lag));
        let (here, allowance) = (error(lag), self.allowance(frames));
        // Low notes that are a frame or two out still fit, so a fit must also be better than its neighbours.
        let is_best = || here <= ROUNDING * self.window as f64 || error(lag - 1).min(error(lag + 1)) > 0.9 * here;
        if here <= allowance && is_best() {
            return Some(lag);
        }
        let other = self.is_audible(frames).then(|| self.search(frames, lag, self.window / 2));
        let better = other.filter(|&other| error(other) <= allowance.min(here / 2.0));
        better.or((here <= allowance).then_some(lag))
    }

    /// The lag, within `reach` of this one, at which the capture is most like the plan.
    pub fn search(&self, frames: &Range<i64>, lag: i64, reach: i64) -> i64 {
        let around = self.capture.span(widened(&moved(frames, lag), reach));
        lag - reach + Likeness::new(&self.plan.span(frames.clone()), &around).best_near(reach).0
    }
}

/// How well one window of the capture is explained by the plan, at its best gain.
struct Fit {
    gain: f64,
    /// The energy that is not explained...
    rest: f64,
    /// ...and its part of the whole.
    distortion: f64,
}

impl Fit {
    fn of(heard: &[Stereo], planned: &[Stereo]) -> Option<Fit> {
        let (whole, shared, own) = (energy(heard), dot(heard, planned), energy(planned));
        let rest = (whole - shared * shared / own).max(0.0);
        (own > 1e-6 && whole > 0.0).then(|| Fit { gain: shared / own, rest, distortion: rest / whole })
    }
}

/// The value that one in `parts` of the values is below. There is at least one.
fn quantile(values: impl Iterator<Item = f64>, parts: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let index = values.len() / parts;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}
