//! What each kind of request can do to the music. The tools ask here, so that a new request is sorted in one place.

use barline_runtime::{Clock, Request};

/// What a request can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sway {
    /// Which music plays next, by a transition that events announce.
    Form,
    /// Where the music is, by no transition.
    Place,
    /// Whether the score's clock runs: `true` for a pause.
    Hold(bool),
    /// How fast the score's clock runs.
    Speed,
    /// Levels, sounds over the music, reports and loads. If the form follows from these, events say so.
    Aside,
    /// Anything, for all that the tools know.
    Unknown,
}

impl Sway {
    // `Request` is non-exhaustive, so the compiler cannot ask for a new one to be listed. This lint does.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(request: Request) -> Sway {
        match request {
            Request::Go(_)
            | Request::Want(_)
            | Request::Select
            | Request::SelectIn(_)
            | Request::PopAll
            | Request::Push(..)
            | Request::PushNamed(..)
            | Request::Pop(_)
            | Request::Cancel => Sway::Form,
            Request::Seek(_)
            | Request::Skip(_)
            | Request::Switch(_)
            | Request::Jump(_)
            | Request::Forget
            | Request::ForgetMusic
            | Request::Saved(_) => Sway::Place,
            Request::Pause | Request::PauseOver(_) => Sway::Hold(true),
            Request::Resume | Request::ResumeOver(_) => Sway::Hold(false),
            Request::Speed(..) => Sway::Speed,
            Request::Tempo(clock, ..) => match clock {
                Clock::Score => Sway::Speed,
                Clock::Named(_) => Sway::Aside,
            },
            Request::Withdraw(_)
            | Request::Move(..)
            | Request::Set(..)
            | Request::Stinger(..)
            | Request::Gain(..)
            | Request::Mute(..)
            | Request::Solo(..)
            | Request::Play(..)
            | Request::StopClip(..)
            | Request::StopVoice(..)
            | Request::StartClock(..)
            | Request::StopClock(..)
            | Request::ResetClock(..)
            | Request::Subscribe(..)
            | Request::Foresee(_)
            | Request::Cold(..)
            | Request::Missing(_)
            | Request::Retry(_)
            | Request::Version(_)
            | Request::Previous(_)
            | Request::LeftAt(..)
            | Request::Drawn(..) => Sway::Aside,
            _ => Sway::Unknown,
        }
    }
}
