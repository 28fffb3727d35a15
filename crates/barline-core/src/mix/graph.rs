//! The signal of each bus, and its way to the host's buffers.
//!
//! All of it is on the output's clock, after the speed stage and the pauses. So a gain moves on its own frame, whatever
//! the music is doing (MIX-1).
//!
//! The first bus of each output has that output for its signal, so a score with one bus is mixed in place. The other
//! buses have memory here, which is all zeros between spans.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::{Desk, Kernel, Pcm, Scratch, Stem};
use crate::model::operation::MixAction;
use crate::model::score::{MOST_BUSES, Score};
use crate::ramp::Ramp;
use crate::time::Frame;

/// The frames in the memory of one bus: few enough that all of them stay in the first cache.
const SPAN: usize = 256;

/// A set of buses, with a bit for each.
pub(crate) type Buses = u64;

pub(crate) struct Graph {
    desk: Desk,
    /// What the score says, so that a reload changes only what the composer changed.
    written: Desk,
    master: Ramp<Frame>,
    gains: ArrayVec<Ramp<Frame>, MOST_BUSES>,
    memory: Vec<f32>,
    kernel: Kernel,
    scratch: Scratch,
}

impl Graph {
    pub fn new(score: &Score, kernel: Kernel) -> Graph {
        let desk = Desk::written(score);
        Graph {
            master: Ramp::steady(desk.master),
            gains: desk.gains().map(Ramp::steady).collect(),
            written: desk.clone(),
            desk,
            memory: vec![0.0; 2 * SPAN * MOST_BUSES],
            kernel,
            scratch: Scratch::new(),
        }
    }

    pub fn desk(&self) -> &Desk {
        &self.desk
    }

    /// Takes the buses and gains of a reloaded score.
    pub fn reload(&mut self, score: &Score, now: Frame, frames: i64) {
        let before = std::mem::replace(&mut self.written, Desk::written(score));
        self.desk.follow(&before, &self.written);
        self.gains.extend(self.desk.gains().skip(self.gains.len()).map(Ramp::steady));
        self.follow_desk(now, frames);
    }

    /// Changes a setting. The gains that it touches get there in so many frames.
    pub fn act(&mut self, action: MixAction, now: Frame, frames: i64) {
        match action {
            MixAction::Gain(None, gain, _) => {
                (self.desk.master, self.master) = (gain, self.master.towards(gain, now, frames));
            }
            MixAction::Gain(Some(bus), gain, _) => self.desk.bus(bus).gain = gain,
            MixAction::Mute(bus, is_on) => self.desk.bus(bus).mute = is_on,
            MixAction::Solo(bus, is_on) => self.desk.bus(bus).solo = is_on,
        }
        self.follow_desk(now, frames);
    }

    fn follow_desk(&mut self, now: Frame, frames: i64) {
        let buses = self.gains.iter_mut().zip(self.desk.gains());
        for (ramp, gain) in buses.chain([(&mut self.master, self.desk.master)]).filter(|(ramp, gain)| ramp.to != *gain)
        {
            *ramp = ramp.towards(gain, now, frames);
        }
    }

    /// The furthest frame to which one span from `now` can go. It ends where a gain comes to rest, so that what is left
    /// out as silent does not depend on the block size.
    pub fn edge_after(&self, now: Frame, outputs: usize) -> Frame {
        let room = if self.gains.len() > outputs { now + SPAN as i64 } else { Frame::NEVER };
        self.gains.iter().map(|gain| gain.edge_after(now)).fold(room, Frame::min)
    }

    /// A zeroed signal for each bus, over a span of zeroed outputs. That of a bus that cannot be heard is empty.
    pub fn signals<'a>(
        &'a mut self,
        first: Frame,
        outputs: &'a mut [&mut [f32]],
        span: &Range<usize>,
    ) -> ArrayVec<&'a mut [f32], MOST_BUSES> {
        let own = outputs.iter_mut().map(|output| &mut output[2 * span.start..]);
        let signals = self.gains.iter().zip(own.chain(self.memory.chunks_mut(2 * SPAN)));
        signals
            .map(|(gain, signal)| &mut signal[..if gain.is_silent_from(first) { 0 } else { 2 * span.len() }])
            .collect()
    }

    /// Takes the signals that were `written` to the outputs. Buses past the last output go to it.
    pub fn mix(&mut self, first: Frame, outputs: &mut [&mut [f32]], span: &Range<usize>, written: Buses) {
        let (samples, own) = (2 * span.start..2 * span.end, outputs.len());
        let is_written = |bus: &usize| written >> bus & 1 == 1;
        for bus in (0..own.min(self.gains.len())).filter(is_written) {
            self.scale(&mut outputs[bus][samples.clone()], first, &self.gains[bus]);
        }
        let others = (own..self.gains.len()).filter(is_written);
        if let Some(last) = outputs.last_mut().filter(|_| others.clone().next().is_some()) {
            let memory = |bus: usize| 2 * SPAN * (bus - own)..2 * SPAN * (bus - own) + samples.len();
            let ramps: ArrayVec<_, MOST_BUSES> = self.gains.iter().map(Ramp::numbered).collect();
            let stem = |bus: usize| match ramps[bus].is_moving_at(first.0) {
                true => Stem { source: Pcm::F32(&self.memory[memory(bus)]), gain: 1.0, ramps: &ramps[bus..=bus] },
                false => Stem { source: Pcm::F32(&self.memory[memory(bus)]), gain: ramps[bus].to, ramps: &[] },
            };
            let stems: ArrayVec<_, MOST_BUSES> = others.clone().map(stem).collect();
            self.kernel.mix(&mut last[samples.clone()], first.0, &stems, &mut self.scratch);
            drop(stems);
            others.for_each(|bus| self.memory[memory(bus)].fill(0.0));
        }
        outputs.iter_mut().for_each(|output| self.scale(&mut output[samples.clone()], first, &self.master));
    }

    fn scale(&self, signal: &mut [f32], first: Frame, gain: &Ramp<Frame>) {
        if gain.to != 1.0 || gain.end > first {
            self.kernel.scale(signal, first.0, &gain.numbered());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::score::{Bus, BusId, Id};

    /// Four frames through three buses, whose signals are 1, 10 and 100.
    fn mixed<const OUTPUTS: usize>(graph: &mut Graph, first: i64) -> [f32; OUTPUTS] {
        let mut buffers = [[0.0; 8]; OUTPUTS];
        let outputs = &mut buffers.each_mut().map(|buffer| &mut buffer[..]);
        let mut written = 0;
        for (bus, signal) in graph.signals(Frame(first), outputs, &(0..4)).into_iter().enumerate() {
            signal.fill(10f32.powi(bus as i32));
            written |= Buses::from(!signal.is_empty()) << bus;
        }
        graph.mix(Frame(first), outputs, &(0..4), written);
        buffers.map(|buffer| buffer[4])
    }

    fn graph() -> Graph {
        let mut score = Score::default();
        for gain in [0.5, 1.0] {
            score.buses.push(Bus { name: String::new(), gain, mute: false, solo: false });
        }
        Graph::new(&score, Kernel::detect())
    }

    #[test]
    fn mix_2_the_last_output_takes_the_rest() {
        assert_eq!(mixed(&mut graph(), 0), [106.0]);
        assert_eq!(mixed(&mut graph(), 0), [1.0, 105.0]);
        assert_eq!(mixed(&mut graph(), 0), [1.0, 5.0, 100.0, 0.0]);
    }

    #[test]
    fn mix_1_a_solo_ramps_the_other_buses_out() {
        let mut graph = graph();
        graph.act(MixAction::Solo(BusId::from_index(1), true), Frame(0), 4);
        assert_eq!([mixed(&mut graph, 0), mixed(&mut graph, 4)], [[55.5], [5.0]]);
    }
}
