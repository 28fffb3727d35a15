//! The first boundary of a grid that leaves room for `lead` (ASK-2, ASK-3).

use super::Pass;
use crate::arrangement::Layout;
use crate::model::event::{Landing, Reason, Skipped};
use crate::model::score::SegmentId;
use crate::time::{BarBeat, CountFrom, Exact, Frame, Grid, Stamp};

/// How many boundaries of one pass are tried in turn. After that the search jumps, which keeps its work bounded.
const PATIENCE: u32 = 48;

/// What a request may touch, in clock time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// Where the search starts: the stamp, or just after a boundary that was given up.
    pub from: Exact,
    /// The first frame on which it may be heard: `lead` after the stamp.
    pub audible: Frame,
    /// The first frame that can still be changed.
    pub now: Frame,
    /// The `lead` that applied.
    pub lead: i64,
}

/// How many frames before its boundary a change begins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LeadIn {
    /// To its first audible frame: a pickup or a fade.
    pub audible: i64,
    /// To its commitment, which a ramp can bring earlier (ASK-6).
    pub commit: i64,
}

impl LeadIn {
    pub fn new(audible: i64, ramp: i64) -> LeadIn {
        LeadIn { audible, commit: audible.max(ramp) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PassedOver {
    time: Exact,
    bar_beat: Option<BarBeat>,
    end_of: Option<SegmentId>,
    reason: Reason,
    count: u32,
}

/// A chosen boundary, with the reasons for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Boundary {
    pub time: Exact,
    pub bar_beat: Option<BarBeat>,
    pub end_of: Option<SegmentId>,
    pub grid: Grid,
    pub lead: i64,
    pub lead_in: LeadIn,
    pub skipped: Option<PassedOver>,
}

impl Boundary {
    pub fn frame(&self) -> Frame {
        self.time.nearest()
    }

    /// The frame from which the change can no longer be withdrawn.
    pub fn commit(&self) -> Frame {
        self.frame() - self.lead_in.commit
    }

    /// This boundary, as one that was given up because the audio was late.
    pub fn missed(&self) -> PassedOver {
        let count = self.skipped.map_or(1, |skipped| skipped.count + 1);
        PassedOver { time: self.time, bar_beat: self.bar_beat, end_of: self.end_of, reason: Reason::NotReady, count }
    }

    pub fn landing(&self, stamp: Stamp, output_at: impl Fn(Exact) -> Frame) -> Landing {
        let frame = output_at(self.time);
        let skipped = self.skipped.map(|PassedOver { time, bar_beat, end_of, reason, count }| Skipped {
            frame: output_at(time),
            bar_beat,
            end_of,
            reason,
            count,
        });
        Landing {
            frame,
            bar_beat: self.bar_beat,
            end_of: self.end_of,
            wait: frame - stamp.output,
            lead_in: frame - output_at(self.time - Exact::frames(self.lead_in.audible)),
            lead: self.lead,
            grid: self.grid,
            is_hurried: false,
            is_written: false,
            rule: None,
            quote: None,
            via: None,
            skipped,
        }
    }
}

/// One search, which may run through several passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub window: Window,
    pub count_from: CountFrom,
    pub skipped: Option<PassedOver>,
}

impl Search {
    pub fn new(window: Window) -> Search {
        Search { window, count_from: CountFrom::Start, skipped: None }
    }

    /// The first boundary after the start of a pass, up to and including its end, whose lead-in fits the window.
    pub fn within(
        &mut self,
        pass: &Pass,
        layout: Option<&Layout>,
        grid: Grid,
        lead_in: impl Fn(Exact) -> LeadIn,
    ) -> Option<Boundary> {
        let stepped = layout.filter(|layout| !layout.is_continuous(grid));
        let stamp = self.window.from - pass.origin;
        let counted_from = stepped.map_or(Exact::ZERO, |layout| layout.timeline.count_origin(self.count_from, stamp));
        let bar_beat = |time| layout?.bar_beat(time - pass.origin);
        let mut from = self.window.from.max(pass.start + Exact::INSTANT);
        for tries in 0..2 * PATIENCE {
            if from > pass.end + Exact::TOLERANCE {
                break;
            }
            let step = match stepped {
                Some(layout) => layout.next_on_grid(grid, counted_from, from - pass.origin).map(|at| pass.origin + at),
                None => Some(from.ceil().into()),
            };
            let time = step.filter(|&step| step + Exact::INSTANT < pass.end).unwrap_or(pass.end);
            let (lead_in, end_of) = (lead_in(time), pass.ending_at(layout, time));
            let earliest = (self.window.audible + lead_in.audible).max(self.window.now + lead_in.commit);
            if time.nearest() >= earliest {
                let Search { window: Window { lead, .. }, skipped, .. } = *self;
                return Some(Boundary { time, bar_beat: bar_beat(time), end_of, grid, lead, lead_in, skipped });
            }
            if stepped.is_some() {
                let reason = if time.nearest() < self.window.audible { Reason::Lead } else { Reason::LeadIn };
                let count = self.skipped.map_or(1, |skipped| skipped.count + 1);
                self.skipped = Some(PassedOver { time, bar_beat: bar_beat(time), end_of, reason, count });
            }
            from = time + Exact::INSTANT;
            if stepped.is_none() || tries >= PATIENCE {
                from = from.max(Exact::from(earliest) - Exact::HALF);
            }
        }
        None
    }
}
