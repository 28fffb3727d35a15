//! The score's way from its own clock to the output's: through the speed stage, and then the pauses.

use crate::dsp::SpeedStage;
use crate::mix::{Buses, Kernel};
use crate::model::score::MOST_BUSES;
use crate::ramp::Ramp;
use crate::scene::Scene;
use crate::sequence::Sequencer;
use crate::time::{PlayedFrame, SpeedMap, Stretch};

pub(super) struct ScorePath {
    stage: SpeedStage,
    /// The stage reads its map while it has the sequencer run ahead, which may change the course's.
    map: SpeedMap,
    kernel: Kernel,
}

impl ScorePath {
    pub fn new(rate: u32, kernel: Kernel) -> ScorePath {
        ScorePath { stage: SpeedStage::new(rate, MOST_BUSES), map: SpeedMap::default(), kernel }
    }

    /// Has the sequencer do what is due, and gives the stretch for which nothing more need be done.
    pub fn advance(&mut self, sequencer: &mut Sequencer, scene: &mut Scene<'_>) -> Stretch {
        let stretch = scene.course.transport.stretch_at(scene.out.now);
        sequencer.follow_course(scene);
        if !stretch.is_running {
            return stretch;
        }
        let steady = (!sequencer.is_at_another_speed()).then(|| sequencer.advance(scene) - scene.present.clock);
        // What was due may itself have changed the speed.
        let frames = match steady.filter(|_| !sequencer.is_at_another_speed()) {
            Some(frames) => frames,
            None => self.prepare(stretch.played, sequencer, scene) - stretch.played,
        };
        Stretch { until: stretch.until.min(scene.out.now + frames), ..stretch }
    }

    /// Has the stage make the hop that holds a frame, and gives the end of that hop.
    fn prepare(&mut self, played: PlayedFrame, sequencer: &mut Sequencer, scene: &mut Scene<'_>) -> PlayedFrame {
        let score = &scene.course.arrangement.score;
        self.stage.carry(score.buses.len());
        if !self.stage.is_engaged() {
            self.stage.engage(played, score.keep_pitch);
        }
        if !self.stage.holds(played) {
            self.map.clone_from(&scene.course.transport.speed);
        }
        self.stage.prepare(played, &self.map, &mut |signals| {
            let (frames, mut at) = (signals.first().map_or(0, |signal| signal.len() / 2), 0);
            while at < frames {
                let steady = (sequencer.advance(scene) - scene.present.clock).clamp(1, (frames - at) as i64);
                sequencer.render(signals, at..at + steady as usize, scene);
                at += steady as usize;
            }
        })
    }

    /// Writes the first frames of a stretch to the zeroed signals, and gives those that it wrote.
    pub fn render(
        &mut self,
        Stretch { played, is_running, .. }: Stretch,
        signals: &mut [&mut [f32]],
        frames: usize,
        sequencer: &mut Sequencer,
        scene: &mut Scene<'_>,
    ) -> Buses {
        if !is_running {
            return 0;
        }
        let written = if self.stage.is_engaged() {
            self.stage.read(played, signals.iter_mut().map(|signal| &mut **signal));
            (0..signals.len()).filter(|&bus| !signals[bus].is_empty()).fold(0, |buses, bus| buses | 1 << bus)
        } else {
            sequencer.render(signals, 0..frames, scene)
        };
        // The music ramps down to each point at which it is held, and up from it (STATE-1).
        let half = scene.course.arrangement.pause_ramp();
        for (from, hold) in scene.course.transport.holds().filter(|&(_, hold)| played < hold + half) {
            let ramp = if played < hold {
                Ramp::linear(from, hold, 1.0, 0.0)
            } else {
                Ramp::linear(hold, hold + half, 0.0, 1.0)
            };
            signals.iter_mut().for_each(|signal| self.kernel.scale(signal, played.0, &ramp.numbered()));
        }
        written
    }
}
