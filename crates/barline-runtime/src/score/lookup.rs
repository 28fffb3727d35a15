//! Names to handles, and back.

use barline_core::model::score::{BusId, ChoiceId, ClipId, ClockId, CueId, GroupId, ParameterId, ParameterKind};
use barline_core::model::score::{LayerId, Scope, SegmentId, StingerId, Target};

use super::names::Handle;
use super::{Score, condition};
use crate::{Error, ErrorKind, Result};

/// Look a name up once and keep its handle, which is plain data and outlives a reload.
///
/// Each look-up fails with [`ErrorKind::UnknownName`], and suggests a name that is close.
impl Score {
    /// A segment, a group, `"stop"` or `"return"`: anything that the music can be sent to. The name of an
    /// [added](crate::Conductor::add) score is its `start`.
    pub fn target(&self, name: &str) -> Result<Target> {
        match self.0.names.get(name).map(|added| self.0.model.start_of(Some(added))) {
            None => self.0.names.target(name, &["stop", "return"]),
            Some(Target::Stop) => {
                let error = Error::new(ErrorKind::UnknownName, format!("the score `{name}` has no `start`"));
                Err(error.with_help(format!("name one of its segments, as `{name}/SEGMENT`, or let it `select`")))
            }
            Some(start) => Ok(start),
        }
    }

    /// A segment.
    pub fn segment(&self, name: &str) -> Result<SegmentId> {
        self.0.names.find(name)
    }

    /// A group of segments.
    pub fn group(&self, name: &str) -> Result<GroupId> {
        self.0.names.find(name)
    }

    /// A parameter.
    pub fn parameter(&self, name: &str) -> Result<ParameterId> {
        self.0.names.find(name)
    }

    /// The value to set a parameter to for one of its named states.
    pub fn state(&self, parameter: ParameterId, name: &str) -> Result<f32> {
        if self.states(parameter).is_empty() {
            let message = format!("the parameter `{}` has no named states", self.name(parameter));
            return Err(Error::new(ErrorKind::UnknownName, message));
        }
        self.parse_value(parameter, name)
    }

    /// A stinger.
    pub fn stinger(&self, name: &str) -> Result<StingerId> {
        self.0.names.find(name)
    }

    /// A clip.
    pub fn clip(&self, name: &str) -> Result<ClipId> {
        self.0.names.find(name)
    }

    /// A named clock.
    pub fn clock(&self, name: &str) -> Result<ClockId> {
        self.0.names.find(name)
    }

    /// A bus. `"main"` always exists.
    pub fn bus(&self, name: &str) -> Result<BusId> {
        self.0.names.find(name)
    }

    /// The layers of one name, in whichever segments have them.
    pub fn layer(&self, name: &str) -> Result<LayerId> {
        self.0.names.find(name)
    }

    /// The cues of one name, in whichever segments have them.
    pub fn cue(&self, name: &str) -> Result<CueId> {
        self.0.names.find(name)
    }

    /// The name of a handle, even if a reload removed what it named. It is empty if the score never had the handle.
    pub fn name<H: Handle>(&self, handle: H) -> &str {
        self.adopt(handle).map_or("", |handle| self.0.names.name(H::KIND.0, handle.index()))
    }

    /// The name that [`Score::target`] takes for a target.
    pub fn target_name(&self, target: Target) -> &str {
        match target {
            Target::Segment(segment) => self.name(segment),
            Target::Group(group) => self.name(group),
            Target::Return => "return",
            _ => "stop",
        }
    }

    /// One side of a rule, as a score writes it.
    #[doc(hidden)]
    pub fn scope_name(&self, scope: Scope) -> &str {
        match scope {
            Scope::Segment(segment) => self.name(segment),
            Scope::Group(group) => self.name(group),
            Scope::Stop => "stop",
            Scope::Any => "any",
        }
    }

    /// Every handle of one kind, with its name: `score.names::<SegmentId>()` lists the segments.
    pub fn names<H: Handle>(&self) -> impl Iterator<Item = (H, &str)> {
        self.0.names.live()
    }

    /// The names of a parameter's states, each at the index that is its value. A number or a boolean has none.
    pub fn states(&self, parameter: ParameterId) -> &[String] {
        match self.adopt(parameter).and_then(|id| self.0.model.parameters.get(id)).map(|parameter| &parameter.kind) {
            Some(ParameterKind::State(states)) => states,
            _ => &[],
        }
    }

    /// A parameter's value from text: a number, a truth value or a state, as its kind needs.
    #[doc(hidden)]
    pub fn parse_value(&self, parameter: ParameterId, text: &str) -> Result<f32> {
        let foreign = || Error::new(ErrorKind::UnknownName, "the parameter is not one of this score's");
        condition::parse_value(
            self.adopt(parameter).and_then(|id| self.0.model.parameters.get(id)).ok_or_else(foreign)?,
            text,
        )
    }

    /// A choice, by the name that a saved state holds.
    #[doc(hidden)]
    pub fn choice(&self, name: &str) -> Result<ChoiceId> {
        self.0.names.find(name)
    }
}
