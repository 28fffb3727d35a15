//! The one renderer. Offline rendering, the device, the studio and every host call it alike.
//!
//! It cuts each block into spans at the frames on which something happens: a request's stamp, the edge of a pause, a
//! scheduled clip, a step of the sequencer. So where a block ends never decides anything (TIME-5).

mod queue;
mod requests;

use std::ops::Range;
use std::sync::Arc;

use queue::Queue;

use crate::arrangement::{Arrangement, Capacity};
use crate::dsp::{Limiter, MOST_BUSES, SpeedStage};
use crate::mix::{Kernel, Ramp};
use crate::model::event::{Event, EventKind, Outage, Subject};
use crate::model::score::SegmentId;
use crate::outlook::Outlook;
use crate::scheduler::Scheduler;
use crate::sequencer::{Io, Sequencer};
use crate::supply::{CHUNK_FRAMES, Demand, Need, Store, Supply};
use crate::survey::Survey;
use crate::time::Frame;

/// Renders a score. After `new`, no method allocates, frees, locks or waits, unless its store does.
pub struct Renderer {
    engine: Engine,
    limiter: Limiter,
    /// Once the limiter has looked ahead, it stays in the path, since its frames have been rendered.
    is_limited: bool,
}

/// Everything before the limiter.
struct Engine {
    /// The first output frame not yet rendered.
    now: Frame,
    /// These two are large, and a build with no optimisation copies them across the stack at every move.
    sequencer: Box<Sequencer>,
    scheduler: Box<Scheduler>,
    speed: SpeedStage,
    kernel: Kernel,
    supply: Supply,
    /// The frame that the supply was last brought to, and the next on which its store changes.
    supplied: (Frame, Frame),
    queue: Queue,
    /// The score whose clocks and gains the scheduler has.
    arrangement: Arc<Arrangement>,
    needs: Vec<Need>,
    /// The version and the frame of the last demand.
    demanded: (u64, Frame),
}

impl Renderer {
    /// A renderer at frame 0, with room for up to `outputs` separate stereo outputs.
    pub fn new(
        arrangement: Arc<Arrangement>,
        store: Box<dyn Store>,
        capacity: &Capacity,
        outputs: usize,
        kernel: Kernel,
    ) -> Renderer {
        let mut sequencer = Box::new(Sequencer::new(Arc::clone(&arrangement), capacity, kernel));
        let limiter = Limiter::new(arrangement.rate);
        let engine = Engine {
            now: Frame(0),
            scheduler: Box::new(Scheduler::new(&mut sequencer, capacity, kernel)),
            sequencer,
            speed: SpeedStage::new(arrangement.rate, outputs.clamp(1, MOST_BUSES)),
            kernel,
            supply: Supply::new(store),
            supplied: (Frame::LONG_AGO, Frame::NEVER),
            queue: Queue::new(capacity.requests),
            needs: Vec::with_capacity(2 * capacity.voices + 4 * capacity.layers),
            demanded: (0, Frame::LONG_AGO),
            arrangement,
        };
        Renderer { engine, limiter, is_limited: false }
    }

    /// The first frame not yet rendered, which is the stamp of a request made now (ASK-1).
    pub fn now(&self) -> Frame {
        self.engine.now
    }

    /// Overwrites each output with the next frames, in interleaved stereo, and tells of what happens in them.
    ///
    /// One output takes every bus, through the limiter if the score has one. Several, as many as `new` was told, take
    /// a bus each, and the last takes the rest.
    pub fn render(&mut self, outputs: &mut [&mut [f32]], tell: &mut dyn FnMut(Event)) {
        let ceiling = self.engine.arrangement.score.limiter;
        self.is_limited |= ceiling.is_some();
        match outputs {
            [only] if self.is_limited => {
                self.limiter
                    .render(ceiling.unwrap_or(f32::MAX), only, &mut |ahead| self.engine.render(&mut [ahead], tell));
            }
            _ => self.engine.render(outputs, tell),
        }
        self.engine.publish_demand();
    }

    /// Has a new version of the score take over on a bar. Its capacity must have been checked.
    ///
    /// The caller keeps a clone of every arrangement until it is the last one, so that none is freed on this thread.
    pub fn reload(&mut self, arrangement: Arc<Arrangement>) {
        self.engine.sequencer.stand_at(self.engine.now);
        self.engine.sequencer.book_reload(arrangement);
    }

    /// A number that changes whenever [`Renderer::describe`] would give something new.
    pub fn version(&self) -> u64 {
        self.engine.version()
    }

    /// Copies out how things stand, for another thread to read.
    pub fn describe(&self, outlook: &mut Outlook) {
        self.engine.sequencer.describe(outlook);
        outlook.desk.clone_from(&self.engine.scheduler.desk);
        outlook.clocks.clear();
        outlook.clocks.extend(self.engine.scheduler.clocks.values().cloned());
    }

    /// The same with every voice, for a tool that draws them.
    pub fn survey(&self, survey: &mut Survey) {
        if std::mem::replace(&mut survey.version, self.version()) != survey.version {
            self.describe(&mut survey.outlook);
        }
        let voices = &mut survey.voices;
        voices.clear();
        let mut list = |voice| {
            if voices.len() < voices.capacity() {
                voices.push(voice);
            }
        };
        (survey.output, survey.now) = (self.now(), self.engine.sequencer.list_voices(&mut list));
        self.engine.scheduler.list_voices(list);
    }

    /// Silences the layers in an ordered list and no others, for a tool's mute and solo. It gives the last list back.
    pub fn swap_hushed(&mut self, layers: &mut Vec<(SegmentId, u32)>) {
        self.engine.sequencer.swap_hushed(layers);
    }
}

impl Engine {
    fn version(&self) -> u64 {
        self.sequencer.version + self.scheduler.version
    }

    fn render(&mut self, outputs: &mut [&mut [f32]], tell: &mut dyn FnMut(Event)) {
        let frames = outputs.iter().map(|output| output.len() / 2).min().unwrap_or(0);
        outputs.iter_mut().for_each(|output| output.fill(0.0));
        let mut at = 0;
        while at < frames {
            self.arrive(tell);
            let (played, is_running, steady_until) = self.sequencer.course.transport.stretch_at(self.now);
            let sequenced =
                if is_running { self.now + (self.advance_score(played, tell) - played) } else { steady_until };
            let scheduled = self.scheduler.advance(&mut self.sequencer, &mut Io { supply: &mut self.supply, tell });
            let supplied = self.supplied.1.min(self.supply.next_rehearsed());
            let edges = [steady_until, sequenced, scheduled, supplied, self.queue.next_stamp()];
            let until = edges.into_iter().fold(self.now + (frames - at) as i64, Frame::min).max(self.now + 1);
            let range = at..at + (until - self.now) as usize;
            if is_running {
                self.render_score(played, outputs, range.clone(), tell);
            }
            self.scheduler.render(outputs, range.clone(), &mut Io { supply: &mut self.supply, tell });
            let master = &self.scheduler.desk.master;
            if master.to != 1.0 || master.end > self.now {
                self.scale(outputs, &range, self.now, master);
            }
            self.report_outages(tell);
            (self.now, at) = (until, range.end);
        }
    }

    /// Has the sequencer do what is due, and gives the next played frame on which it may do anything.
    fn advance_score(&mut self, played: Frame, tell: &mut dyn FnMut(Event)) -> Frame {
        let io = &mut Io { supply: &mut self.supply, tell };
        if !self.sequencer.is_at_another_speed() {
            return self.sequencer.advance(io);
        }
        if !self.speed.is_engaged() {
            self.speed.engage(played, self.sequencer.arrangement.score.keep_pitch);
        }
        let map = self.sequencer.course.transport.speed.clone();
        self.speed.prepare(played, &map, &mut |ahead| {
            let frames = ahead.first().map_or(0, |bus| bus.len() / 2);
            self.sequencer.render(ahead, 0..frames, io);
        })
    }

    fn render_score(
        &mut self,
        played: Frame,
        outputs: &mut [&mut [f32]],
        range: Range<usize>,
        tell: &mut dyn FnMut(Event),
    ) {
        let (io, end) = (&mut Io { supply: &mut self.supply, tell }, played + range.len() as i64);
        if self.speed.is_engaged() {
            self.speed.read(played, outputs.iter_mut().map(|output| &mut output[2 * range.start..2 * range.end]));
            self.sequencer.release_announcements(end, io);
        } else {
            self.sequencer.render(outputs, range.clone(), io);
        }
        // The music ramps down to each point at which it is held, and up from it (STATE-1).
        let half = self.arrangement.pause_ramp();
        for (from, hold) in self.sequencer.course.transport.holds().filter(|&(_, hold)| played < hold + half) {
            let ramp = if played < hold {
                Ramp::linear(from, hold, 1.0, 0.0)
            } else {
                Ramp::linear(hold, hold + half, 0.0, 1.0)
            };
            self.scale(outputs, &range, played, &ramp);
        }
    }

    fn scale(&self, outputs: &mut [&mut [f32]], range: &Range<usize>, first: Frame, ramp: &Ramp) {
        for output in outputs {
            self.kernel.scale(&mut output[2 * range.start..2 * range.end], first, ramp);
        }
    }

    fn report_outages(&mut self, tell: &mut dyn FnMut(Event)) {
        self.supply.take_outages(|id, outage| {
            if let Some(sound) = self.arrangement.sounds.get(id) {
                let outage = Outage { usage: self.arrangement.uses[id], ..outage };
                tell(Event::new(self.now, EventKind::Outage(outage), Subject::File(sound.file)));
            }
        });
    }

    fn publish_demand(&mut self) {
        if self.demanded.0 == self.version() && self.now < self.demanded.1 + CHUNK_FRAMES / 4 {
            return;
        }
        self.demanded = (self.version(), self.now);
        self.needs.clear();
        let mut list = |need| {
            if self.needs.len() < self.needs.capacity() {
                self.needs.push(need);
            }
        };
        let playing = self.sequencer.list_needs(&mut list);
        self.scheduler.list_needs(&self.sequencer, list);
        self.supply.demand(Demand { playing, needs: &self.needs });
    }
}
