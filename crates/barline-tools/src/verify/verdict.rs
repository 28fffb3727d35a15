//! The judgement of one capture.

use std::ops::Range;

use anyhow::Result;
use barline_runtime::{Event, EventKind, Offline, Score, Script, Settings, Target};

use super::alignment::{Alignment, Fault, FaultKind};
use super::audit::{self, Join};
use super::capture::Capture;
use super::matcher::Matcher;
use super::opening::LATE_START_SECONDS;
use super::placement::misplacement;
use super::signal::{Signal, energy, moved};
use super::versions::Versions;

/// With no stated length, this much silence at the end of a capture is the recorder running on.
const RUN_ON_SECONDS: i64 = 5;

/// A join, and what became of it.
pub struct Measured {
    /// The join, as it was planned.
    pub join: Join,
    /// By how many frames it is late in the capture, or `None` if it is not there.
    pub error: Option<i64>,
    /// By how many frames this build's own render has it later than the score does. It is part of `error`.
    pub own_error: i64,
}

/// All that was found. Frames are the plan's.
#[derive(Default)]
pub struct Verdict {
    /// Frames a second.
    pub rate: u32,
    /// Whether the plan's opening is in the capture at all.
    pub is_found: bool,
    /// The frame of the capture on which the plan's frame 0 falls.
    pub latency: i64,
    /// The capture's level, as a factor of the plan's.
    pub gain: f32,
    /// What was compared.
    pub frames: Range<i64>,
    /// Whether that ends early, since the capture falls silent and nothing says that the music went on.
    pub ends_in_silence: bool,
    /// The requests of the script that come after it.
    pub later_requests: usize,
    /// The joins among the frames that were compared.
    pub joins: Vec<Measured>,
    /// Where the capture departs from the plan, in order.
    pub faults: Vec<Fault>,
    /// The events of the plan.
    pub events: Vec<Event>,
    pub(super) versions: Versions,
}

impl Verdict {
    /// Whether every sound is where it should be.
    pub fn is_in_place(&self) -> bool {
        self.is_found && self.faults.is_empty() && self.joins.iter().all(Measured::is_in_place)
    }
}

impl Measured {
    /// Whether it is on its frame, in the capture and in the render.
    pub fn is_in_place(&self) -> bool {
        self.error == Some(0) && self.own_error == 0
    }
}

/// Renders the plan and holds the capture against it. `length` is how long the music played, if that is known.
pub fn verify(score: &Score, script: &Script, length: Option<i64>, capture: &Capture) -> Result<Verdict> {
    let (rate, heard) = (capture.rate, &capture.signal);
    let most = heard.frames() + LATE_START_SECONDS * i64::from(rate);
    let (mut plan, events, versions) = render(score, script, length.map_or(most, |length| length.min(most)), rate)?;
    let joins = audit::joins(&|frame| versions.at(frame, score).model(), &events, rate);
    let own_errors: Vec<i64> = (joins.iter())
        .map(|join| {
            join.frame - join.written.unwrap_or(join.frame)
                + misplacement(versions.at(join.frame, score), join, &events, &plan, rate)
        })
        .collect();
    if capture.is_mono {
        plan.0.iter_mut().for_each(|frame| *frame = [frame[0].midpoint(frame[1]); 2]);
    }
    let mut verdict = Verdict { rate, events, versions, frames: 0..heard.frames(), gain: 1.0, ..Verdict::default() };
    let Some(matcher) = Matcher::new(heard, &plan, rate) else {
        return Ok(verdict);
    };

    let starts: Vec<i64> = joins.iter().map(|join| join.frame).collect();
    let mut alignment = Alignment::new(&matcher, &starts, plan.frames(), heard.frames());
    let mut due = length;
    if let (None, Some(end)) = (length, run_on(&alignment, &joins, capture)) {
        alignment = Alignment::new(&matcher, &starts, plan.frames(), end);
        verdict.ends_in_silence = true;
    } else if let Some(ramp) = length.and_then(|length| closing_ramp(&matcher, &alignment, length, rate)) {
        (alignment, due) = (Alignment::new(&matcher, &starts, ramp, heard.frames()), Some(ramp));
    }
    (verdict.is_found, verdict.latency, verdict.gain) = (true, alignment.latency, matcher.gain);
    (verdict.frames, verdict.faults) = (alignment.frames(), alignment.faults());
    if let Some(due) = due.filter(|&due| verdict.frames.end < due) {
        verdict.faults.push(Fault { frames: verdict.frames.end..due, kind: FaultKind::CutShort });
    }
    for (index, (&join, own_error)) in joins.iter().zip(own_errors).enumerate() {
        if verdict.frames.contains(&join.frame) {
            let next = starts[index..].iter().copied().find(|&next| next > join.frame).unwrap_or(i64::MAX);
            let error = alignment.lateness(join.frame, next).map(|late| late + own_error);
            verdict.joins.push(Measured { join, error, own_error });
        }
    }
    verdict.later_requests = script.stamped(rate).iter().filter(|each| each.frame.0 >= verdict.frames.end).count();
    Ok(verdict)
}

/// The frames before a stated end over which `barline play` ramps out: the 10 ms that a mute takes (MIX-1).
pub fn closing_frames(rate: u32) -> i64 {
    rate.div_ceil(100).into()
}

/// The plan's frame on which a player's last ramp starts, if the capture has one.
fn closing_ramp(matcher: &Matcher, alignment: &Alignment, length: i64, rate: u32) -> Option<i64> {
    let (ramp, lag) = ((length - closing_frames(rate)).max(0)..length, alignment.last_lag());
    let is_quieter = energy(&matcher.capture.span(moved(&ramp, lag))) < matcher.planned_energy(&ramp);
    (alignment.frames().end == length && is_quieter && !matcher.fits(&ramp, lag)).then_some(ramp.start)
}

/// The capture's frame on which playing seems to have ended, if only a short silence with no entry in it follows.
fn run_on(alignment: &Alignment, joins: &[Join], capture: &Capture) -> Option<i64> {
    let (rate, lag) = (i64::from(capture.rate), alignment.last_lag());
    let (last_sound, frames) = (capture.signal.sounding()?.end, capture.signal.frames());
    // A player may ramp out as it closes.
    let closing = last_sound - rate / 20;
    let end = alignment.faults().iter().map(|fault| fault.frames.start + lag).find(|&start| start >= closing)?;
    let misses =
        |join: &Join| !join.is_seam && join.target != Target::Stop && (end..frames).contains(&(join.frame + lag));
    let is_short = (rate / 50..=RUN_ON_SECONDS * rate).contains(&(frames - last_sound));
    (is_short && !joins.iter().any(misses)).then_some(end.min(last_sound))
}

pub fn render(score: &Score, script: &Script, frames: i64, rate: u32) -> Result<(Signal, Vec<Event>, Versions)> {
    let mut offline = Offline::new(score, script, Settings::new(rate))?;
    let (mut plan, mut events) = (Signal(vec![[0.0; 2]; frames as usize]), Vec::new());
    let mut versions = Versions::default();
    for (first, block) in (0..).step_by(1_024).zip(plan.0.chunks_mut(1_024)) {
        offline.render(block.as_flattened_mut())?;
        versions.note(first, offline.conductor().score());
        events.extend(offline.events().filter(|event| !matches!(event.kind, EventKind::Upcoming(_))));
    }
    Ok((plan, events, versions))
}
