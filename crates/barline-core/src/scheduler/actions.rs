//! What each scheduled request does when its time comes.

use super::{Booked, Scheduler};
use crate::mix::{Owner, Ramp, Slot, Voice};
use crate::model::event::{EventKind, Reason};
use crate::model::request::{Clock, Fader, Request, Ticket};
use crate::model::score::{ClipId, ClockId};
use crate::plan::Boundary;
use crate::sequencer::{Io, Sequencer};
use crate::supply::Fetch;
use crate::time::{Duration, Exact, Grid};

/// Which voices of clips a request is about.
#[derive(Clone, Copy)]
enum Plays {
    Of(ClipId),
    From(Ticket),
}

impl Plays {
    fn include(self, clip: ClipId, ticket: Ticket) -> bool {
        match self {
            Plays::Of(wanted) => wanted == clip,
            Plays::From(wanted) => wanted == ticket,
        }
    }

    /// Whether a start that is still to come is meant too. Naming a clip means its repeats, but not its later starts.
    fn reach(self, booked: &Booked) -> bool {
        let is_meant = booked.is_answered || matches!(self, Plays::From(_));
        is_meant && matches!(booked.request, Request::Play(clip, ..) if self.include(clip, booked.ticket))
    }
}

impl Scheduler {
    pub(super) fn carry_out(&mut self, place: usize, sequencer: &mut Sequencer, io: &mut Io<'_>) {
        let booked = self.booked.remove(place);
        let time = self.output_at(booked.clock, booked.boundary.time, sequencer).unwrap_or(self.now.into());
        let done = if booked.is_done { Ok(()) } else { self.act(&booked, time, sequencer, io) };
        if done.is_ok() && time.nearest() > self.now {
            // A stop is answered on its boundary, where its ramp ends.
            self.booked.push(Booked {
                clock: None,
                boundary: Boundary { time, ..booked.boundary },
                is_done: true,
                ..booked
            });
        } else if !booked.is_answered {
            self.tell(io, done.map_or_else(EventKind::Failed, |()| EventKind::Applied), &booked.request, booked.ticket);
        }
    }

    fn act(&mut self, booked: &Booked, time: Exact, sequencer: &mut Sequencer, io: &mut Io<'_>) -> Result<(), Reason> {
        let smoothing = sequencer.arrangement.smoothing();
        match booked.request {
            Request::Play(clip, _, gain) => return self.play(booked, clip, gain, time, sequencer, io),
            Request::StopClip(clip, _) => return self.stop(Plays::Of(clip), time, io),
            Request::StopVoice(ticket, _) => return self.stop(Plays::From(ticket), time, io),
            Request::Gain(fader, gain, _, over) => {
                let frames = over.map_or(smoothing, |over| self.frames(over, booked.clock, sequencer));
                return self.move_fader(fader, gain, frames.max(sequencer.arrangement.ramp), sequencer);
            }
            Request::Mute(bus, is_on) => self.desk.strip(bus).mute = is_on,
            Request::Solo(bus, is_on) => self.desk.strip(bus).solo = is_on,
            Request::Subscribe(Clock::Named(id), grid, is_on) => return self.subscribe(id, grid, is_on),
            Request::StartClock(id, _) => self.clocks[id].start(time),
            Request::StopClock(id, _) => self.clocks[id].stop(time),
            Request::ResetClock(id, _) => self.reset(id, time, sequencer),
            Request::Tempo(Clock::Named(id), tempo, _, over) => {
                self.clocks[id].change_tempo(&sequencer.arrangement, id, booked.boundary.time, tempo, over);
            }
            _ => {}
        }
        self.apply_desk(sequencer, smoothing);
        for place in 0..self.booked.len() {
            if matches!(self.booked[place].clock, Some(Clock::Named(_))) {
                self.report(place, sequencer, io);
            }
        }
        Ok(())
    }

    /// The output frames in a duration. A musical one is measured on the request's clock, or else on the score's.
    fn frames(&self, duration: Duration, clock: Option<Clock>, sequencer: &Sequencer) -> i64 {
        match clock {
            Some(Clock::Named(id)) => self.clocks[id].frames(&sequencer.arrangement, id, duration, self.now),
            _ => sequencer.planner().played_frames(duration),
        }
    }

    fn play(
        &mut self,
        booked: &Booked,
        id: ClipId,
        gain: f32,
        time: Exact,
        sequencer: &Sequencer,
        io: &mut Io<'_>,
    ) -> Result<(), Reason> {
        let (clip, sound) = (&sequencer.arrangement.score.clips[id], sequencer.arrangement.clips[id]);
        if matches!(io.supply.fetch(None, sound, 0), Fetch::Failed) {
            return Err(Reason::LoadFailed);
        }
        let owner = Owner::Clip(id, booked.ticket);
        let mut voice = Voice::new(owner, sound, self.now, clip.gain, clip.bus);
        let earlier = self.mixer.voices().iter().rfind(|earlier| earlier.owner == owner);
        voice.set(Slot::Level, earlier.map_or(Ramp::steady(gain), |earlier| earlier.ramp(Slot::Level)));
        if let Some(period) = clip.repeat.and_then(|period| period.absolute(sequencer.arrangement.rate)) {
            voice.feed.choose_ending(time, period);
            let time = time + period.max(Exact::frames(1));
            voice.pass_end = time.nearest();
            if booked.stop.is_none_or(|stop| voice.pass_end < stop.end) {
                let boundary = Boundary { time, ..booked.boundary };
                self.booked.push(Booked { clock: None, boundary, is_answered: true, ..*booked });
            }
        }
        booked.stop.inspect(|&stop| voice.end_with(Slot::FadeOut, stop));
        self.mixer.add(voice);
        Ok(())
    }

    fn voices(&mut self, plays: Plays) -> impl Iterator<Item = &mut Voice> {
        let is_included =
            move |voice: &&mut Voice| matches!(voice.owner, Owner::Clip(clip, ticket) if plays.include(clip, ticket));
        self.mixer.voices_mut().iter_mut().filter(is_included)
    }

    fn stop(&mut self, plays: Plays, time: Exact, io: &mut Io<'_>) -> Result<(), Reason> {
        let ramp = Ramp::linear(self.now, time.nearest(), 1.0, 0.0);
        let mut stopped = self.voices(plays).map(|voice| voice.end_with(Slot::FadeOut, ramp)).count();
        let is_under_ramp = |booked: &Booked| booked.is_answered && booked.boundary.frame() < ramp.end;
        for booked in self.booked.iter_mut().filter(|booked| plays.reach(booked) && is_under_ramp(booked)) {
            booked.stop.get_or_insert(ramp);
            stopped += 1;
        }
        let is_ended = |booked: &Booked| plays.reach(booked) && !is_under_ramp(booked);
        while let Some(ended) = self.booked.iter().position(is_ended).map(|place| self.booked.remove(place)) {
            if !ended.is_answered {
                self.tell(io, EventKind::Cancelled(Reason::Withdrawn), &ended.request, ended.ticket);
            }
            stopped += 1;
        }
        if stopped > 0 { Ok(()) } else { Err(Reason::NothingPlaying) }
    }

    fn move_fader(&mut self, fader: Fader, gain: f32, frames: i64, sequencer: &mut Sequencer) -> Result<(), Reason> {
        let (now, mut moved) = (self.now, 0);
        let plays = match fader {
            Fader::Clip(clip) => Plays::Of(clip),
            Fader::Voice(ticket) => Plays::From(ticket),
            Fader::Master => {
                self.desk.master = self.desk.master.towards(gain, now, frames);
                return Ok(());
            }
            Fader::Bus(bus) => {
                self.desk.strip(bus).gain = gain;
                self.apply_desk(sequencer, frames);
                return Ok(());
            }
        };
        for voice in self.voices(plays) {
            voice.set(Slot::Level, voice.ramp(Slot::Level).towards(gain, now, frames));
            moved += 1;
        }
        for booked in self.booked.iter_mut().filter(|booked| plays.reach(booked)) {
            if let Request::Play(_, _, own) = &mut booked.request {
                (*own, moved) = (gain, moved + 1);
            }
        }
        if moved > 0 { Ok(()) } else { Err(Reason::NothingPlaying) }
    }

    fn subscribe(&mut self, id: ClockId, grid: Grid, is_on: bool) -> Result<(), Reason> {
        self.ticks.retain(|known| (known.0, known.1) != (id, grid));
        let from = self.clocks[id].time_at(Exact::from(self.now) - Exact::HALF);
        if is_on { self.ticks.try_push((id, grid, from)).map_err(|_| Reason::NoRoom) } else { Ok(()) }
    }

    /// What is pending on a clock that is reset finds its place on the new grid.
    fn reset(&mut self, id: ClockId, time: Exact, sequencer: &Sequencer) {
        self.clocks[id].reset(time);
        for booked in self.booked.iter_mut().filter(|booked| booked.clock == Some(id.into())) {
            let placed = self.clocks[id].place(&sequencer.arrangement, id, &booked.appointment, self.now);
            booked.boundary = placed.unwrap_or(booked.boundary);
        }
    }
}
