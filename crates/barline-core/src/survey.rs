//! An [`Outlook`] with every voice in it, from which a tool can draw the music.
//!
//! It changes with every block, so the renderer fills one in only for a tool that has asked.

use std::sync::Arc;

use arrayvec::ArrayVec;

use crate::arrangement::{Arrangement, Capacity};
use crate::mix::Ramp;
use crate::model::event::Subject;
use crate::model::score::{BusId, Id, SoundId};
use crate::outlook::Outlook;
pub use crate::plan::Pass;
use crate::plan::Way;
use crate::supply::Fit;
use crate::time::{Exact, Frame, Transport};

/// The most repeats of one layer that are foreseen in a pass.
const MOST_REPEATS: usize = 64;

/// A voice as it stands. Frames are on the score's clock, or for a clip on the output's.
#[derive(Clone, Debug, PartialEq)]
pub struct Sounding {
    /// Its layer, stinger or clip; or its segment, if a reload has taken its layer away.
    pub subject: Subject,
    /// What it plays.
    pub sound: SoundId,
    /// The frame of its sound's first frame.
    pub origin: Frame,
    /// Its first frame.
    pub from: Frame,
    /// The frame after its last, unless its sound ends sooner.
    pub until: Frame,
    /// Its bus.
    pub bus: BusId,
    /// Its gain is this, times each of `ramps`.
    pub gain: f32,
    /// Its ramps, with those that a pending change would give it.
    pub ramps: ArrayVec<Ramp, 12>,
}

impl Sounding {
    /// Its gain on a frame.
    pub fn gain_at(&self, frame: Frame) -> f32 {
        self.ramps.iter().fold(self.gain, |gain, ramp| gain * ramp.value_at(frame))
    }
}

/// The renderer's state, as [`Renderer::survey`](crate::Renderer::survey) copies it.
pub struct Survey {
    /// The plan.
    pub outlook: Outlook,
    /// The first output frame not yet rendered.
    pub output: Frame,
    /// The first frame of the score's clock not yet mixed.
    pub now: Frame,
    /// The voices, in the order of their creation.
    pub voices: Vec<Sounding>,
    pub(crate) version: u64,
}

/// A clone has the same room to spare, which a derived one would not.
impl Clone for Survey {
    fn clone(&self) -> Survey {
        let mut voices = Vec::with_capacity(self.voices.capacity());
        voices.extend_from_slice(&self.voices);
        Survey { outlook: self.outlook.clone(), voices, ..*self }
    }
}

impl Survey {
    /// An empty survey with room for all that a renderer of this capacity can put in it.
    pub fn new(arrangement: Arc<Arrangement>, capacity: &Capacity) -> Survey {
        let (outlook, voices) = (Outlook::new(arrangement, capacity), Vec::with_capacity(2 * capacity.voices));
        Survey { outlook, output: Frame(0), now: Frame(0), voices, version: 0 }
    }

    /// The map from the score's clock to the output.
    pub fn transport(&self) -> &Transport {
        &self.outlook.course.transport
    }

    /// The gain of the master, and each bus's gain, mute and solo.
    pub fn desk(&self) -> (f32, impl Iterator<Item = (f32, bool, bool)>) {
        let desk = &self.outlook.desk;
        (desk.master.to, desk.strips.iter().map(|strip| (strip.gain, strip.mute, strip.solo)))
    }

    /// The last two passes to begin.
    pub fn heard(&self) -> [Pass; 2] {
        self.outlook.heard
    }

    /// The pass that is playing and those to come if nothing more is asked, each cut short where a change ends it.
    pub fn passes(&self) -> impl Iterator<Item = Pass> {
        self.outlook.planner(self.output).passes()
    }

    /// The voices that will start before a time if nothing more is asked, other than those in `voices`.
    pub fn foreseen(&self, until: Frame) -> Vec<Sounding> {
        let (planner, playing) = (self.outlook.planner(self.output), self.outlook.course.playing);
        let plan = self.outlook.plan.filter(|plan| plan.way != Way::Arrive);
        let is_near = |pass: &Pass| pass.start.nearest() < until;
        let is_spared = |pass: &Pass| plan.is_none_or(|plan| plan.departure.spares(pass, plan.boundary.time));
        let mut voices = Vec::new();
        for pass in planner.forecast(playing).take_while(|pass| is_near(pass) && is_spared(pass)) {
            self.foresee(&pass, plan.and_then(|plan| plan.departure.ramp()), &mut voices);
        }
        if let Some(plan) = plan {
            for pass in planner.forecast(plan.entering).take_while(is_near) {
                self.foresee(&pass, plan.fade_in, &mut voices);
            }
        }
        let is_placed = |coming: &Sounding| {
            self.voices.iter().any(|voice| (voice.subject, voice.origin) == (coming.subject, coming.origin))
        };
        voices.retain(|coming| (self.now..until).contains(&coming.from) && !is_placed(coming));
        voices
    }

    fn foresee(&self, pass: &Pass, fade: Option<Ramp>, voices: &mut Vec<Sounding>) {
        let Outlook { arrangement, values, course, desk, .. } = &self.outlook;
        let Some((segment, layout)) = pass.route.segment.zip(pass.layout(arrangement)) else { return };
        let first = pass.start.nearest() - pass.pickup(arrangement);
        let first = fade.filter(|fade| fade.to > 0.0 && pass.is_part_way()).map_or(first, |fade| fade.start.min(first));
        let layers = arrangement.score.segments[segment].layers.iter().zip(&layout.layers);
        for (index, (layer, placed)) in layers.enumerate() {
            let Some(&sound) = placed.sounds.get(course.memory.peek(&arrangement.score, &layer.files).0) else {
                continue;
            };
            let gate = f32::from(layer.when.as_ref().is_none_or(|when| when.holds(values, 0.0)));
            let level = layer.follow.as_ref().map_or(1.0, |curve| curve.gain_at(values[curve.parameter]));
            let gain = layer.gain * gate * level * desk.bus_gains().nth(layer.bus.index()).unwrap_or(1.0);
            let (period, end) = (placed.period.unwrap_or(layout.length), pass.origin + layout.length);
            let repeats = placed.repeat_at(Exact::from(first.max(self.now)) - pass.origin)..;
            let starts = repeats.map(|repeat| pass.origin + period.repeated(repeat)).take(MOST_REPEATS);
            voices.extend(starts.take_while(|&start| start + Exact::INSTANT < end).map(|start| {
                let origin = start.nearest() - layout.pickup.nearest().0;
                let has_no_tail = matches!(arrangement.sounds[sound].fit, Fit::LoopPoints { .. })
                    || start + period > end + Exact::INSTANT;
                Sounding {
                    subject: Subject::Layer(segment, index as u32),
                    sound,
                    origin,
                    from: origin.max(first),
                    until: if has_no_tail { end.nearest() } else { Frame::NEVER },
                    bus: layer.bus,
                    gain,
                    ramps: fade.into_iter().collect(),
                }
            }));
        }
    }
}
