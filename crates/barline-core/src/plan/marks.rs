//! The beats, bars, cues and loops that lie ahead.

use super::{Arrival, Pass, Planner};
use crate::arrangement::Layout;
use crate::model::event::Mark;
use crate::time::{ClockTime, Exact, Grid};

impl Planner<'_> {
    /// The first time from `from` on that has a mark, and its pass. `ticks` are the grids that the game subscribed to.
    pub fn next_mark(self, from: ClockTime, ticks: &[Grid]) -> Option<(ClockTime, Pass)> {
        self.passes().filter(|pass| from < pass.end).find_map(|pass| {
            let (layout, from) = (pass.layout(self.arrangement)?, from.max(pass.start));
            let looped = (pass.arrival == Arrival::Loop && from == pass.start).then_some(from);
            let grids = [Grid::BEAT, Grid::AnyCue].into_iter().chain(ticks.iter().copied());
            let time = grids.filter_map(|grid| step(layout, &pass, grid, from)).chain(looped).min()?;
            time.is_before(pass.end).then_some((time, pass))
        })
    }

    /// The marks at a time that `next_mark` gave, from the largest to the smallest.
    pub fn marks_at(self, time: ClockTime, pass: &Pass, ticks: &[Grid], mut each: impl FnMut(Mark)) {
        let Some(layout) = pass.layout(self.arrangement) else { return };
        let is_on = |grid| step(layout, pass, grid, time).is_some_and(|step| step.is_at(time));
        let place = layout.bar_beat(time - pass.origin).unwrap_or_default();
        if pass.arrival == Arrival::Loop && time.is_at(pass.start) {
            each(Mark::Loop);
        }
        if is_on(Grid::BAR) {
            each(Mark::Bar(place));
        }
        if is_on(Grid::BEAT) {
            each(Mark::Beat(place));
        }
        layout.cues_from(time - pass.origin).take_while(|cue| cue.0.is_at(time - pass.origin)).for_each(|cue| {
            each(Mark::Cue(cue.1, place));
        });
        ticks.iter().filter(|&&grid| is_on(grid)).for_each(|&grid| each(Mark::Tick(grid, place)));
    }
}

fn step(layout: &Layout, pass: &Pass, grid: Grid, from: ClockTime) -> Option<ClockTime> {
    let step = (!layout.is_continuous(grid)).then(|| layout.next_on_grid(grid, Exact::ZERO, from - pass.origin));
    step.flatten().map(|step| pass.origin + step)
}
