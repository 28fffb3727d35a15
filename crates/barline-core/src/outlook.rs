//! A copy of how the renderer stands, from which another thread can answer questions about any nearby frame.
//!
//! It changes only when the plan does, not with every block, and it runs the renderer's own planner.

mod save;

use std::sync::Arc;

use arrayvec::ArrayVec;

use crate::arrangement::{Arrangement, Capacity};
use crate::model::event::Landing;
use crate::model::request::{Clock, Go, Ticket};
use crate::model::score::{Id, ParameterId, SegmentId, Table, Target};
use crate::plan::{Boundary, Course, Memory, Pass, Plan, Planner};
use crate::scheduler::{Desk, NamedClock};
use crate::time::{BarBeat, Exact, Frame, Meter, Position, Stamp, Timeline, Transport};

/// Where a clock is on one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playhead {
    /// The frame that this is about.
    pub frame: Frame,
    /// The segment, unless the score is silent or this is a named clock.
    pub segment: Option<SegmentId>,
    /// The bar and beat, if there are any.
    pub bar_beat: Option<BarBeat>,
    /// The time from bar 1 of the pass, in seconds as written.
    pub seconds: f64,
    /// The length of the pass, in seconds as written; 0 if it has no end.
    pub length: f64,
    /// The tempo that is heard, in quarter notes a minute, if there is one.
    pub tempo: Option<f64>,
    /// The meter, if there is one.
    pub meter: Option<Meter>,
    /// The speed, as a multiple of the written tempo.
    pub speed: f64,
    /// Whether the clock is paused or stopped.
    pub is_paused: bool,
}

/// The transition that is on its way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pending {
    /// Where it goes.
    pub target: Target,
    /// Its request, unless the score itself asked.
    pub ticket: Option<Ticket>,
    /// Where it lands, unless it waits for audio.
    pub landing: Option<Landing>,
}

/// One layer of the segment that is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerStatus {
    /// Whether it has joined.
    pub is_in: bool,
    /// The gain factor that its parameter gives it.
    pub gain: f32,
    /// The frame on which it will join or leave, if it will. While paused, that which a resume now would give.
    pub changes_at: Option<Frame>,
}

/// A pending transition's target, its ticket, and its boundary with the stamp.
type PendingChange = (Target, Option<Ticket>, Option<(Boundary, Stamp)>);

/// The renderer's state, as [`Renderer::describe`](crate::Renderer::describe) copies it.
pub struct Outlook {
    /// The version of the score that is playing.
    pub arrangement: Arc<Arrangement>,
    pub(crate) course: Course,
    pub(crate) values: Table<ParameterId, f32>,
    pub(crate) heard: [Pass; 2],
    pub(crate) pending: Option<PendingChange>,
    pub(crate) plan: Option<Plan>,
    /// Whether each layer is in, its gain, and the clock time at which it will join or leave.
    pub(crate) layers: Vec<(bool, f32, Option<Exact>)>,
    pub(crate) clocks: Vec<NamedClock>,
    pub(crate) desk: Desk,
    capacity: Capacity,
}

/// A clone has the same room to spare, which a derived one would not.
impl Clone for Outlook {
    fn clone(&self) -> Outlook {
        let mut clone = Outlook::new(self.arrangement.clone(), &self.capacity);
        clone.course.copy_from(&self.course);
        clone.values.copy_from(&self.values);
        clone.layers.extend_from_slice(&self.layers);
        clone.clocks.extend_from_slice(&self.clocks);
        Outlook { heard: self.heard, pending: self.pending, plan: self.plan, desk: self.desk.clone(), ..clone }
    }
}

impl Outlook {
    /// An outlook with room for all that a renderer of this capacity can put in it.
    pub fn new(arrangement: Arc<Arrangement>, capacity: &Capacity) -> Outlook {
        let (memory, legs) = (Memory::new(capacity), ArrayVec::new());
        Outlook {
            arrangement,
            course: Course { memory, transport: Transport::default(), playing: Pass::default(), legs },
            values: Table::with_capacity(capacity.parameters),
            heard: Default::default(),
            pending: None,
            plan: None,
            layers: Vec::with_capacity(capacity.layers),
            clocks: Vec::with_capacity(capacity.clocks),
            desk: Desk::default(),
            capacity: *capacity,
        }
    }

    pub(crate) fn planner(&self, output: Frame) -> Planner<'_> {
        let now = self.course.transport.clock_at(output).ceil();
        Planner { arrangement: &self.arrangement, course: &self.course, now, output }
    }

    /// The pass on a frame and the clock time there. A boundary belongs to the frame on which it sounds.
    fn pass_at(&self, frame: Frame) -> (Pass, Exact) {
        let time = self.course.transport.clock_at(frame);
        let sounding = time + Exact::HALF - Exact::INSTANT.repeated(2);
        let [before, last] = self.heard;
        let pass = if sounding < last.start { before } else { self.planner(frame).pass_at(sounding).unwrap_or(last) };
        (pass, time)
    }

    /// Where a clock is on a frame. Frames ahead are answered as if nothing more will be asked.
    pub fn playhead(&self, clock: Clock, frame: Frame) -> Playhead {
        let seconds = |time: Exact| time.to_f64() / f64::from(self.arrangement.rate);
        let on = |timeline: Option<&Timeline>, time: Exact, speed: f64| {
            let sounding = time + Exact::HALF - Exact::INSTANT;
            Playhead {
                frame,
                bar_beat: timeline.map(|timeline| timeline.bar_beat(sounding)),
                seconds: seconds(time),
                tempo: timeline.map(|timeline| timeline.tempo_at(sounding).to_f64() * speed),
                meter: timeline.map(|timeline| timeline.meter_at(sounding)),
                speed,
                ..Playhead::default()
            }
        };
        match clock {
            Clock::Named(id) => self.clocks.get(id.index()).map_or_else(Playhead::default, |clock| {
                let time = clock.time_at(frame.into());
                let playhead =
                    on(self.arrangement.clocks.get(id), time - clock.origin, clock.map.speed_at(time).to_f64());
                Playhead { is_paused: !clock.is_running(), ..playhead }
            }),
            Clock::Score => {
                let (transport, (pass, time)) = (&self.course.transport, self.pass_at(frame));
                let layout = pass.layout(&self.arrangement);
                let timeline = layout.filter(|layout| layout.has_grid).map(|layout| &layout.timeline);
                Playhead {
                    segment: pass.route.segment,
                    length: layout.map_or(0.0, |layout| seconds(layout.length)),
                    is_paused: transport.is_paused(),
                    ..on(timeline, time - pass.origin, transport.speed.speed_at(time).to_f64())
                }
            }
        }
    }

    /// The frame of a position on a clock: for the score, in the pass that is playing on `now`.
    pub fn frame_of(&self, clock: Clock, position: Position, now: Frame) -> Option<Frame> {
        match clock {
            Clock::Named(id) => {
                let clock = self.clocks.get(id.index())?;
                clock.output_at(clock.origin + self.arrangement.clocks.get(id)?.locate(position)).map(Exact::nearest)
            }
            Clock::Score => {
                let pass = self.pass_at(now).0;
                Some(
                    self.planner(now)
                        .output_at(pass.origin + pass.layout(&self.arrangement)?.timeline.locate(position)),
                )
            }
        }
    }

    /// The transition that is on its way.
    pub fn pending(&self, now: Frame) -> Option<Pending> {
        let ((target, ticket, boundary), planner) = (self.pending?, self.planner(now));
        let landing = boundary.map(|(boundary, stamp)| match &self.plan {
            Some(plan) => planner.landing_of(plan, stamp),
            None => planner.landing(&boundary, stamp),
        });
        Some(Pending { target, ticket, landing })
    }

    /// Where a request stamped `now` would land. `None` if its target is playing or unknown.
    pub fn preview(&self, go: Go, now: Frame) -> Option<Landing> {
        crate::model::request::Request::Go(go).check(&self.arrangement.score).ok()?;
        let memory = &self.course.memory;
        let go = match (go.target, &memory.claims[..]) {
            (Target::Return, [.., under, _]) => under.go,
            (Target::Return, _) => memory.previous?,
            _ => go,
        };
        if let Some(pending) = self.pending(now).filter(|pending| pending.target == go.target) {
            return pending.landing;
        }
        if !go.restart && self.course.playing.route.is_bound_for(go.target, &self.arrangement) {
            return None;
        }
        let (planner, stamp) = (self.planner(now), self.course.transport.stamp(now));
        planner.plan(&go, memory.top().id, stamp, None).map(|plan| planner.landing_of(&plan, stamp))
    }

    /// The value of a parameter.
    pub fn value(&self, parameter: ParameterId) -> Option<f32> {
        self.values.get(parameter).copied()
    }

    /// The layers of the segment that is playing, in the score's order.
    pub fn layers(&self, now: Frame) -> impl Iterator<Item = (&str, LayerStatus)> {
        let written =
            self.heard[1].route.segment.map_or(&[][..], |segment| &self.arrangement.score.segments[segment].layers);
        written.iter().zip(&self.layers).map(move |(layer, &(is_in, gain, boundary))| {
            let changes_at = boundary.map(|time| self.planner(now).output_at(time));
            (layer.name.as_str(), LayerStatus { is_in, gain, changes_at })
        })
    }
}
