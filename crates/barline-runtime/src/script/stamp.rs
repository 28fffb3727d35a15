//! From a script's times to frames at one rate (ASK-1).

use barline_core::model::request::{Request, Ticket};
use barline_core::model::score::FileId;
use barline_core::time::{Duration, Frame, Ratio};

use super::{Action, Line, Script};
use crate::Score;

/// A request with the frame before which it applies.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Stamped {
    /// Its stamp.
    pub frame: Frame,
    /// Its line's place in the script, from 1.
    pub ticket: Ticket,
    /// The request.
    pub request: Request,
}

/// Frames in which some audio cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct StampedOutage {
    /// The file.
    pub file: FileId,
    /// The place in the file, in output frames.
    pub position: i64,
    /// Which use of the file; `None` is all of them.
    pub usage: Option<u32>,
    /// The first frame of the outage.
    pub from: Frame,
    /// The first frame after it.
    pub until: Frame,
    /// Whether the load failed, and was not just late.
    pub failed: bool,
}

/// What drives a renderer from a script. None of this is promised to other callers.
#[doc(hidden)]
impl Script {
    /// The requests in the order in which they apply, with hitches taken into account.
    pub fn stamped(&self, rate: u32) -> Vec<Stamped> {
        let mut order: Vec<(Frame, usize)> =
            self.lines.iter().enumerate().map(|(index, line)| (self.frame(&[line.time], rate), index)).collect();
        order.sort_unstable();
        let (mut stamped, mut stalled_until) = (Vec::with_capacity(order.len()), Frame(0));
        for (frame, index) in order {
            let line = &self.lines[index];
            match line.action {
                Action::Hitch(length) => stalled_until = stalled_until.max(self.frame(&[line.time, length], rate)),
                Action::Request(request) => {
                    // The disk does not wait for the game.
                    let is_trouble = matches!(request, Request::Cold(..) | Request::Missing(_));
                    let frame = if is_trouble { frame } else { frame.max(stalled_until) };
                    let request = self.at_rate(line, request, rate);
                    stamped.push(Stamped { frame, ticket: Ticket(index as u64 + 1), request });
                }
                Action::Outage { .. } | Action::End => {}
            }
        }
        stamped.sort_by_cached_key(|each| each.frame);
        stamped
    }

    /// For each line, the version of the score that has its names, unless that is the first.
    pub(crate) fn naming(&self) -> Vec<Option<Score>> {
        let mut latest = None;
        let mut after = |line: &Line| {
            latest = line.version().and_then(|number| self.history.find(number)).map(|it| it.1).or(latest);
            latest.cloned()
        };
        self.lines.iter().map(&mut after).collect()
    }

    /// The outages, by their first frames.
    pub fn outages(&self, rate: u32) -> Vec<StampedOutage> {
        let outage = |line: &Line| {
            let Action::Outage { file, position, usage, length, failed } = line.action else { return None };
            let (from, until) = (self.frame(&[line.time], rate), self.frame(&[line.time, length], rate));
            Some(StampedOutage { file, position: self.rescaled(Frame(position), rate).0, usage, from, until, failed })
        };
        let mut outages: Vec<StampedOutage> = self.lines.iter().filter_map(outage).collect();
        outages.sort_by_cached_key(|outage| outage.from);
        outages
    }

    /// The frame of the earliest `end` line, if there is one.
    pub fn end(&self, rate: u32) -> Option<Frame> {
        self.lines.iter().filter(|line| line.action == Action::End).map(|line| self.frame(&[line.time], rate)).min()
    }

    fn at_rate(&self, line: &Line, mut request: Request, rate: u32) -> Request {
        if let Some(frame) = request.frame_mut() {
            *frame = line.due.map_or(self.rescaled(*frame, rate), |due| self.frame(&[due], rate));
        }
        request
    }

    fn rescaled(&self, frame: Frame, rate: u32) -> Frame {
        Frame(frame.0.signum() * self.frame(&[Duration::Frames(frame.0.unsigned_abs())], rate).0)
    }

    /// The frame nearest to the sum of one or two times. The sum is exact, so it is rounded once (TIME-3).
    fn frame(&self, times: &[Duration], rate: u32) -> Frame {
        let exact = |ratio: Ratio| (u128::from(ratio.numerator()) * u128::from(rate), u128::from(ratio.denominator()));
        let fractions = times.iter().map(|&time| match time {
            Duration::Seconds(seconds) => exact(seconds),
            Duration::Frames(frames) => {
                (u128::from(frames) * u128::from(rate), self.rate.unwrap_or(rate).max(1).into())
            }
            _ => (0, 1),
        });
        let (whole, above, below) = fractions.fold((0, 0, 1), |(whole, above, below), (more, over)| {
            (whole + more / over, above * over + more % over * below, below * over)
        });
        Frame((whole + (2 * above + below) / (2 * below)).min(Frame::NEVER.0 as u128) as i64)
    }
}
