//! A place on a grid for something that is not a transition: a stinger, a change of tempo, a clip.

use super::{Boundary, LeadIn, Planner, Search};
use crate::model::request::Clock;
use crate::time::{CountFrom, Grid, Stamp};

/// A request for a boundary. It is kept, so that it can be placed again when the music ahead changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Appointment {
    pub grid: Grid,
    pub count_from: CountFrom,
    pub stamp: Stamp,
    pub lead_in: LeadIn,
}

impl Appointment {
    pub fn new(grid: Grid, stamp: Stamp) -> Appointment {
        Appointment { grid, count_from: CountFrom::Start, stamp, lead_in: LeadIn::default() }
    }
}

impl Planner<'_> {
    /// The boundary of an appointment, on the grid of whatever will be heard then.
    pub fn place(self, appointment: &Appointment) -> Option<Boundary> {
        let window = self.window(appointment.stamp, self.arrangement.lead);
        let mut search = Search { count_from: appointment.count_from, ..Search::new(window) };
        self.passes().find_map(|pass| {
            search.within(&pass, pass.layout(self.arrangement), appointment.grid, |_| appointment.lead_in)
        })
    }

    /// The same on any clock.
    pub fn place_on(self, clock: Clock, appointment: &Appointment) -> Option<Boundary> {
        match clock {
            Clock::Score => self.place(appointment),
            Clock::Named(id) => self.course.clocks[id].place(self.arrangement, id, appointment, self.output),
        }
    }

    /// The same after the music ahead has changed. One whose time has come stays where it is.
    pub fn place_again(self, appointment: &Appointment, old: Boundary) -> Boundary {
        let new = (old.commit() > self.now).then(|| self.place(appointment)).flatten();
        new.filter(|new| !new.time.is_at(old.time)).unwrap_or(old)
    }
}
