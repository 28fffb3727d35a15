//! Phrases that sound once over the music (FORM-6).

use arrayvec::ArrayVec;

use super::{Booking, Io, Sequencer};
use crate::mix::{Ducking, Owner, Voice};
use crate::model::event::{EventKind, Merge, Reason, Subject};
use crate::model::request::Ticket;
use crate::model::score::{FileId, Pick, SoundId, StingerId};
use crate::plan::{Appointment, Boundary, LeadIn};
use crate::supply::{Fetch, Need};
use crate::time::{Frame, Grid};

pub(super) type Stingers = ArrayVec<BookedStinger, 64>;

#[derive(Clone, Copy)]
pub(super) struct BookedStinger {
    id: StingerId,
    ticket: Ticket,
    appointment: Appointment,
    boundary: Boundary,
    booking: Booking,
}

impl Sequencer {
    pub(super) fn book_stinger(&mut self, id: StingerId, grid: Option<Grid>, ticket: Ticket, io: &mut Io<'_>) {
        let (stinger, planner) = (&self.arrangement.score.stingers[id], self.planner());
        let pickup = stinger.pickup.frames(self.arrangement.rate).unwrap_or_else(|| planner.frames(stinger.pickup));
        let appointment =
            Appointment { lead_in: LeadIn::new(pickup, 0), ..Appointment::new(grid.unwrap_or(stinger.at), self.stamp) };
        let booked = planner.place(&appointment).map(|boundary| BookedStinger {
            id,
            ticket,
            appointment,
            boundary,
            booking: Booking::default(),
        });
        match booked {
            Some(booked) if self.merge_stinger(&booked, self.stingers.len(), io) => {}
            Some(booked) if self.stingers.try_push(booked).is_ok() => {
                self.report_stingers(io);
                self.wake();
            }
            _ => self.tell(io, EventKind::Dropped(Reason::NoRoom), Subject::Stinger(id), Some(ticket)),
        }
    }

    /// Merges a request into one of the first `count`, if that is for the same stinger on the same boundary.
    fn merge_stinger(&self, new: &BookedStinger, count: usize, io: &mut Io<'_>) -> bool {
        let same =
            self.stingers[..count].iter().find(|old| old.id == new.id && old.boundary.frame() == new.boundary.frame());
        same.inspect(|old| {
            let landing = Some(self.planner().landing(&new.boundary, new.appointment.stamp));
            self.tell(
                io,
                EventKind::Merged(Merge { into: Some(old.ticket), landing }),
                Subject::Stinger(new.id),
                Some(new.ticket),
            );
        })
        .is_some()
    }

    pub(super) fn place_stingers(&mut self, io: &mut Io<'_>) {
        let mut place = 0;
        while let Some(&old) = self.stingers.get(place) {
            self.stingers[place].boundary = self.planner().place_again(&old.appointment, old.boundary);
            if self.merge_stinger(&self.stingers[place], place, io) {
                self.stingers.remove(place);
            } else {
                place += 1;
            }
        }
        self.report_stingers(io);
    }

    pub(super) fn report_stingers(&mut self, io: &mut Io<'_>) {
        for place in 0..self.stingers.len() {
            let BookedStinger { id, ticket, appointment, boundary, .. } = self.stingers[place];
            let landing = self.planner().landing(&boundary, appointment.stamp);
            if let Some(kind) = self.stingers[place].booking.update(landing) {
                self.tell(io, kind, Subject::Stinger(id), Some(ticket));
            }
        }
    }

    pub(super) fn withdraw_stinger(&mut self, ticket: Ticket, io: &mut Io<'_>) -> bool {
        let Some(place) = self.stingers.iter().position(|booked| booked.ticket == ticket) else { return false };
        let subject = Subject::Stinger(self.stingers.remove(place).id);
        self.tell(io, EventKind::Cancelled(Reason::Withdrawn), subject, Some(ticket));
        true
    }

    pub(super) fn stingers_due(&self) -> Frame {
        self.stingers.iter().map(|booked| booked.boundary.commit()).min().unwrap_or(Frame::NEVER)
    }

    /// The files and sounds that suit the segment under a stinger's boundary.
    fn variant(&self, booked: &BookedStinger) -> (&Pick<FileId>, &[SoundId]) {
        let stinger = &self.arrangement.score.stingers[booked.id];
        let under = self.planner().pass_at(booked.boundary.time).and_then(|pass| pass.route.segment);
        let over =
            stinger.over.iter().position(|(scope, _)| self.arrangement.scopes(under).any(|named| named == *scope));
        let files = over.map_or(&stinger.files, |over| &stinger.over[over].1);
        (files, &self.arrangement.stingers[booked.id][over.unwrap_or(stinger.over.len())])
    }

    pub(super) fn list_stinger_needs(&self, each: &mut impl FnMut(Need)) {
        for booked in &self.stingers {
            let (files, sounds) = self.variant(booked);
            if let Some(&sound) = sounds.get(self.course.memory.peek(&self.arrangement.score, files).0) {
                each(Need { sound, position: 0, wait: (booked.boundary.commit() - self.now).max(0) });
            }
        }
    }

    pub(super) fn commit_stingers(&mut self, io: &mut Io<'_>) {
        while let Some(place) = self.stingers.iter().position(|booked| booked.boundary.commit() <= self.now) {
            let booked = self.stingers.remove(place);
            let (files, sounds) = self.variant(&booked);
            let (option, draw) = self.course.memory.peek(&self.arrangement.score, files);
            let sound =
                sounds.get(option).copied().filter(|&sound| !matches!(io.supply.fetch(None, sound, 0), Fetch::Failed));
            self.course.memory.remember(draw);
            if let Some(sound) = sound {
                self.sound_stinger(booked.id, sound);
            }
            self.note_committed(Some(booked.ticket), Subject::Stinger(booked.id), &booked.boundary, booked.booking);
            let outcome = sound.map_or(EventKind::Failed(Reason::LoadFailed), |_| EventKind::Applied);
            self.announce(booked.boundary.time, outcome, Subject::Stinger(booked.id), Some(booked.ticket), io);
            self.version += 1;
        }
    }

    fn sound_stinger(&mut self, id: StingerId, sound: SoundId) {
        let (stinger, planner) = (&self.arrangement.score.stingers[id], self.planner());
        let mut voice = Voice::new(Owner::Stinger(id), sound, self.now, stinger.gain, stinger.bus);
        voice.ducking = stinger.duck.map(|duck| Ducking {
            gain: duck.gain,
            attack: planner.frames(duck.attack),
            release: planner.frames(duck.release),
        });
        self.mixer.add(voice);
    }
}
