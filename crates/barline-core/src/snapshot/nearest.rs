//! The step of a grid that is nearest to a frame, against which a rhythm game judges a press.

use super::Outlook;
use crate::arrangement::Layout;
use crate::model::request::Clock;
use crate::plan::Pass;
use crate::time::{BarBeat, ClockTime, Exact, Frame, Grid};

/// A step of a grid, and how far some frame is from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearestStep {
    /// The frame on which the step sounds.
    pub frame: Frame,
    /// Its bar and beat, if the music has them.
    pub bar_beat: Option<BarBeat>,
    /// The frames from the step to the frame that was asked about: negative if that is early.
    pub distance: i64,
    /// The same in seconds.
    pub seconds: f64,
}

impl Outlook {
    /// The step that sounds nearest to a frame, and of two the earlier. There is none in silence or on a stopped clock.
    pub fn nearest_step(&self, clock: Clock, grid: Grid, frame: Frame, now: Frame) -> Option<NearestStep> {
        let (arrangement, planner) = (self.arrangement(), self.planner(now));
        let step = |at: Frame, bar_beat| NearestStep {
            frame: at,
            bar_beat,
            distance: frame - at,
            seconds: Frame(frame - at).seconds(arrangement.rate),
        };
        let steps: Vec<NearestStep> = match clock {
            Clock::Named(id) => {
                let (clock, timeline) = (self.course.clocks.get(id)?, arrangement.clocks.get(id)?);
                let steps = timeline.steps(grid, Exact::ZERO)?;
                let before = steps.index_at(clock.time_at(frame.into()) - clock.origin);
                let times = [before, before + 1].map(|index| steps.time_of(index.max(0)));
                let on_output =
                    |time| Some(step(clock.output_at(clock.origin + time)?.nearest(), Some(timeline.bar_beat(time))));
                times.into_iter().filter_map(on_output).collect()
            }
            Clock::Score => {
                let (time, [before, last]) = (self.course.transport.clock_at(frame), self.course.heard);
                let past =
                    Some(Pass { end: before.end.min(last.start), ..before }).filter(|_| before.start < last.start);
                let mut later = 0;
                let near = past.into_iter().chain(planner.passes()).take_while(|pass| {
                    later += usize::from(time < pass.start);
                    later <= 2
                });
                let of_pass = |pass: Pass| {
                    let layout = pass.layout(arrangement)?;
                    let on_output = move |time| step(planner.output_at(time), layout.bar_beat(time - pass.origin));
                    Some(steps_around(&pass, layout, grid, time).map(on_output))
                };
                near.filter_map(of_pass).flatten().collect()
            }
        };
        steps.into_iter().min_by_key(|step| step.distance.abs())
    }
}

/// The last step of a pass before a time, and its first after. Only those that the pass sounds count (CLOCK-5).
fn steps_around(pass: &Pass, layout: &Layout, grid: Grid, time: ClockTime) -> impl Iterator<Item = ClockTime> + use<> {
    let (origin, start, end) = (pass.origin, pass.start, pass.end);
    let inside = time.min(end - Exact::HALF).max(start) - origin;
    let steps = [layout.last_on_grid(grid, inside), layout.next_on_grid(grid, Exact::ZERO, inside)];
    let steps = if layout.is_continuous(grid) { [None; 2] } else { steps };
    steps
        .into_iter()
        .flatten()
        .map(move |step| origin + step)
        .filter(move |step| step.reaches(start) && step.is_before(end))
}
