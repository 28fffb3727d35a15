//! The requests that games make most, by name. [`Conductor::ask`] makes these and all the others.

use crate::{ClipId, Clock, Conductor, Duration, Error, Go, Grid, ParameterId, Position, Request, Result};
use crate::{StingerId, Target, Tempo, Ticket, When};

impl Conductor {
    /// Asks for a segment or a group, under the score's rules. While it is pending or playing, asking again changes
    /// nothing (ASK-4). Once its `next` has taken over, asking starts it again: on every frame, use
    /// [`want`](Self::want).
    ///
    /// With [`Go::arrive`], the target enters on a frame that the game names.
    pub fn go(&mut self, target: impl Into<Go>) -> Result<Ticket> {
        self.ask(Request::Go(target.into()))
    }

    /// `go`, for a game that says on every frame what it wants. An intro plays once, and an ending stays over (ASK-12).
    pub fn want(&mut self, target: impl Into<Go>) -> Result<Ticket> {
        self.ask(Request::Want(target.into()))
    }

    /// Ends the music at once, and asks for a target from that silence. In a pause, no frame of the old music is heard
    /// on resuming (STATE-8).
    pub fn switch(&mut self, target: impl Into<Go>) -> Result<Ticket> {
        self.ask(Request::Switch(target.into()))
    }

    /// Gives the music back to the score's `select`, after a `go`.
    pub fn select(&mut self) -> Result<Ticket> {
        self.ask(Request::Select)
    }

    /// Asks for silence, under the score's rules.
    pub fn stop(&mut self) -> Result<Ticket> {
        self.go(Target::Stop)
    }

    /// Withdraws the pending transition, unless it is committed (ASK-5, ASK-6).
    pub fn cancel(&mut self) -> Result<Ticket> {
        self.ask(Request::Cancel)
    }

    /// Interrupts the music until a [`pop`](Conductor::pop). The highest priority plays (STACK-1).
    pub fn push(&mut self, target: impl Into<Go>, priority: i32) -> Result<Ticket> {
        self.ask(Request::Push(target.into(), priority))
    }

    /// Ends the interruption by a target. If it was playing, the music returns to where it was (STACK-2).
    pub fn pop(&mut self, target: impl Into<Target>) -> Result<Ticket> {
        self.ask(Request::Pop(Some(target.into())))
    }

    /// Ends every interruption.
    pub fn pop_all(&mut self) -> Result<Ticket> {
        self.ask(Request::PopAll)
    }

    /// Sets a parameter to a number, a `bool`, or a [state](crate::Score::state).
    pub fn set(&mut self, parameter: ParameterId, value: impl Into<f64>) -> Result<Ticket> {
        self.ask(Request::Set(parameter, value.into() as f32, None))
    }

    /// Plays a stinger on its grid (FORM-6).
    pub fn stinger(&mut self, stinger: StingerId) -> Result<Ticket> {
        self.ask(Request::Stinger(stinger, None))
    }

    /// Holds the music where it is (STATE-1).
    pub fn pause(&mut self) -> Result<Ticket> {
        self.ask(Request::Pause)
    }

    /// Lets the music go on.
    pub fn resume(&mut self) -> Result<Ticket> {
        self.ask(Request::Resume)
    }

    /// Fades the music out, and then holds it (STATE-7).
    pub fn pause_over(&mut self, fade: Duration) -> Result<Ticket> {
        self.ask(Request::PauseOver(fade))
    }

    /// Lets the music go on, and fades it in.
    pub fn resume_over(&mut self, fade: Duration) -> Result<Ticket> {
        self.ask(Request::ResumeOver(fade))
    }

    /// Changes the score's tempo on the next bar, to between a quarter of the written one and four times it (STATE-2).
    ///
    /// # Errors
    /// As for any request, and if the number is not a tempo.
    pub fn tempo(&mut self, quarters_a_minute: f64) -> Result<Ticket> {
        let refusal = || Error::invalid(format!("{quarters_a_minute} is not a tempo")).with_help("use 1 to 2000");
        let tempo = Tempo::new(quarters_a_minute).ok_or_else(refusal)?;
        self.ask(Request::Tempo(Clock::Score, tempo, Grid::BAR, Duration::ZERO))
    }

    /// Jumps to a bar or a time in the segment that is playing, `lead` from now (STATE-4).
    pub fn seek(&mut self, position: Position) -> Result<Ticket> {
        self.ask(Request::Seek(position))
    }

    /// The same with silence until then. In a pause, no frame of the old position is heard on resuming (STATE-8).
    pub fn skip(&mut self, position: Position) -> Result<Ticket> {
        self.ask(Request::Skip(position))
    }

    /// Starts a clip on a frame or on a clock's grid (CLOCK-1).
    pub fn play(&mut self, clip: ClipId, when: When) -> Result<Ticket> {
        self.ask(Request::Play(clip, when, 1.0))
    }
}
