//! What the renderer makes sure of before it trusts a request.

use super::{Clock, Fader, Go, Request, Ticket, When};
use crate::model::event::{Reason, Subject};
use crate::model::score::{ParameterKind, Score, Target};
use crate::time::Frame;

/// Sixty decibels. More than that is a mistake, such as decibels given as a factor.
const LOUDEST: f32 = 1000.0;

impl Request {
    /// What the events about this request are about.
    #[doc(hidden)]
    pub fn subject(&self) -> Subject {
        match *self {
            Request::Go(go) | Request::Push(go, _) | Request::PushNamed(go, ..) | Request::Jump(go) => {
                Subject::Music(go.target)
            }
            Request::Stinger(stinger, _) => Subject::Stinger(stinger),
            Request::Play(clip, ..) | Request::StopClip(clip, _) | Request::Gain(Fader::Clip(clip), ..) => {
                Subject::Clip(clip)
            }
            Request::Tempo(clock, ..) | Request::Subscribe(clock, ..) => Subject::Clock(clock),
            Request::Speed(..) => Subject::Clock(Clock::Score),
            Request::StartClock(id, _) | Request::StopClock(id, _) | Request::ResetClock(id, _) => {
                Subject::Clock(id.into())
            }
            _ => Subject::None,
        }
    }

    /// The other request that this one names, if it names one.
    #[doc(hidden)]
    pub fn ticket_mut(&mut self) -> Option<&mut Ticket> {
        use Request::{Gain, Move, StopVoice, Withdraw};
        match self {
            Withdraw(ticket) | Move(ticket, _) | StopVoice(ticket, _) | Gain(Fader::Voice(ticket), ..) => Some(ticket),
            _ => None,
        }
    }

    /// The frame that this request names, if it names one.
    #[doc(hidden)]
    pub fn frame_mut(&mut self) -> Option<&mut Frame> {
        use Request::{Gain, Move, Play, ResetClock, StartClock, StopClip, StopClock, StopVoice};
        match self {
            Gain(_, _, When::Frame(frame), _)
            | Play(_, When::Frame(frame), _)
            | StopClip(_, When::Frame(frame))
            | StopVoice(_, When::Frame(frame))
            | Move(_, When::Frame(frame))
            | StartClock(_, When::Frame(frame))
            | StopClock(_, When::Frame(frame))
            | ResetClock(_, When::Frame(frame)) => Some(frame),
            _ => None,
        }
    }

    /// Fails if it names something that the score lacks, or has a value that cannot be used.
    pub(crate) fn check(&self, score: &Score) -> Result<(), Reason> {
        if !self.is_known_to(score) {
            return Err(Reason::Unknown);
        }
        let is_in_range = match *self {
            Request::Gain(_, gain, ..) | Request::Play(_, _, gain) => (0.0..=LOUDEST).contains(&gain),
            Request::Set(id, value, _) => match &score.parameters[id].kind {
                ParameterKind::Number => value.is_finite(),
                ParameterKind::Boolean => value == 0.0 || value == 1.0,
                ParameterKind::State(names) => value.fract() == 0.0 && (0.0..names.len() as f32).contains(&value),
            },
            _ => true,
        };
        if is_in_range { Ok(()) } else { Err(Reason::OutOfRange) }
    }

    fn is_known_to(&self, score: &Score) -> bool {
        let segment = |id| score.segments.get(id).is_some_and(|segment| !segment.retired);
        let group = |id| score.groups.get(id).is_some_and(|group| !group.retired);
        let clip = |id| score.clips.get(id).is_some_and(|clip| !clip.retired);
        let bus = |id| score.buses.get(id).is_some();
        let clock = |clock| !matches!(clock, Clock::Named(id) if score.clocks.get(id).is_none());
        let when = |when| !matches!(when, When::Grid(on, ..) if !clock(on));
        let go = |go: Go| {
            go.within.is_none_or(group)
                && match go.target {
                    Target::Segment(id) => segment(id),
                    Target::Group(id) => group(id),
                    Target::Stop | Target::Return => true,
                }
        };
        match *self {
            Request::Go(asked) => go(asked),
            Request::PushNamed(asked, _, name) => {
                [asked, Go::to(name)].iter().all(|&each| go(each) && each.target != Target::Return)
            }
            Request::Push(asked, _) | Request::Jump(asked) | Request::Previous(asked) => {
                go(asked) && asked.target != Target::Return
            }
            Request::Set(id, ..) => score.parameters.get(id).is_some_and(|parameter| !parameter.retired),
            Request::Stinger(id, _) => score.stingers.get(id).is_some_and(|stinger| !stinger.retired),
            Request::Tempo(on, ..) | Request::Subscribe(on, ..) => clock(on),
            Request::Gain(Fader::Bus(id), _, at, _) => bus(id) && when(at),
            Request::Gain(Fader::Clip(id), _, at, _) | Request::Play(id, at, _) | Request::StopClip(id, at) => {
                clip(id) && when(at)
            }
            Request::Gain(_, _, at, _) | Request::StopVoice(_, at) | Request::Move(_, at) => when(at),
            Request::Mute(id, _) | Request::Solo(id, _) => bus(id),
            Request::StartClock(id, at) | Request::StopClock(id, at) | Request::ResetClock(id, at) => {
                clock(id.into()) && when(at)
            }
            Request::Cold(id, _) | Request::Missing(id) | Request::Retry(id) | Request::LeftAt(id, _) => segment(id),
            Request::Drawn(id, _) => score.choices.get(id).is_some(),
            _ => true,
        }
    }
}
