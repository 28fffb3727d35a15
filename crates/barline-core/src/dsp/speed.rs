//! A change of tempo, made on a clock's summed buses so that its layers stay in phase (STATE-2).

mod analyser;
mod attacks;
mod phases;
mod stretcher;
#[cfg(test)]
mod tests;
mod varispeed;

use std::ops::Range;

use self::stretcher::Stretcher;
use self::varispeed::Varispeed;
use super::history::{History, Upstream};
use crate::time::{ClockTime, PlayedFrame, SpeedMap};

/// Plays a clock's buses along a [`SpeedMap`], at speeds from 0.5 to 2.
///
/// It works a fixed hop at a time, when the hop's first frame is asked for, so how far it has pulled at a played frame
/// does not depend on block sizes. The map may change only at clock times that are not yet pulled.
#[derive(Debug)]
pub struct SpeedStage {
    #[cfg(test)]
    rate: u32,
    input: History,
    method: Method,
    varispeed: Varispeed,
    stretcher: Stretcher,
    /// The last hop of each bus...
    hop: Vec<Vec<f32>>,
    /// ...and its played frames.
    hop_frames: Range<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    Bypass,
    Varispeed,
    Stretch,
}

impl SpeedStage {
    /// A bypassed stage for a rate in hertz and up to so many buses. It allocates.
    pub fn new(rate: u32, buses: usize) -> SpeedStage {
        let (varispeed, stretcher) = (Varispeed::new(rate), Stretcher::new(rate, buses));
        SpeedStage {
            #[cfg(test)]
            rate,
            input: History::new(buses, stretcher.history().max(varispeed.history())),
            method: Method::Bypass,
            hop: vec![vec![0.0; 2 * stretcher.hop().max(pull_hop(rate))]; buses],
            hop_frames: 0..0,
            varispeed,
            stretcher,
        }
    }

    /// Carries only the first so many buses. The number may rise later, but not fall.
    pub fn carry(&mut self, buses: usize) {
        self.input.carry(buses);
    }

    /// Starts afresh at a frame that is both the next to be played and the source's next. The map must keep speed 1 for
    /// 4 ms from there, since the stage has no history. Until it leaves speed 1, the output is the input bit for bit.
    pub fn engage(&mut self, played: PlayedFrame, keep_pitch: bool) {
        self.method = if keep_pitch { Method::Stretch } else { Method::Varispeed };
        self.input.restart(played.0);
        self.hop_frames = played.0..played.0;
        self.varispeed.restart();
        self.stretcher.restart(played.0, self.input.buses());
    }

    /// Whether [`SpeedStage::engage`] has been called.
    pub fn is_engaged(&self) -> bool {
        self.method != Method::Bypass
    }

    /// The most playing time, in frames, by which the source is ever ahead of the output once the stage is engaged.
    #[cfg(test)]
    pub fn look_ahead(&self, keep_pitch: bool) -> i64 {
        let reach = if keep_pitch { self.stretcher.look_ahead() } else { self.varispeed.look_ahead() };
        reach + 2 * pull_hop(self.rate) as i64
    }

    /// Overwrites `out`, an interleaved stereo slice for each bus, with the played frames from `first` on. Each call
    /// goes on where the last one ended. `source` adds the clock's next frames into zeroed slices.
    pub fn render(&mut self, first: PlayedFrame, map: &SpeedMap, out: &mut [&mut [f32]], source: &mut Upstream) {
        if self.method == Method::Bypass {
            out.iter_mut().for_each(|bus| bus.fill(0.0));
            return source(out);
        }
        let (frames, mut done) = (out.first().map_or(0, |bus| bus.len() / 2), 0);
        while done < frames {
            let next = first + done as i64;
            let until = frames.min((self.prepare(next, map, source) - first) as usize);
            self.read(next, out.iter_mut().map(|bus| &mut bus[2 * done..2 * until]));
            done = until;
        }
    }

    /// Whether the last hop holds a played frame.
    pub fn holds(&self, frame: PlayedFrame) -> bool {
        self.hop_frames.contains(&frame.0)
    }

    /// Makes the hop that starts on a played frame, unless the last one holds it. Gives the end of that hop.
    pub fn prepare(&mut self, first: PlayedFrame, map: &SpeedMap, source: &mut Upstream) -> PlayedFrame {
        if !self.holds(first) {
            let hop = &mut self.hop[..self.input.buses()];
            let frames = match self.method {
                Method::Stretch => self.stretcher.render(first.0, map, &mut self.input, source, hop),
                _ => self.varispeed.render(first.0, map, &mut self.input, source, hop),
            };
            self.hop_frames = first.0..first.0 + frames as i64;
        }
        PlayedFrame(self.hop_frames.end)
    }

    /// Overwrites a slice for each bus with frames of the hop that was prepared.
    pub fn read<'a>(&self, first: PlayedFrame, out: impl Iterator<Item = &'a mut [f32]>) {
        for (bus, hop) in out.zip(&self.hop) {
            bus.copy_from_slice(&hop[2 * (first.0 - self.hop_frames.start) as usize..][..bus.len()]);
        }
    }
}

/// The source is asked for this many frames at a time: 1.3 ms.
fn pull_hop(rate: u32) -> usize {
    (rate as usize / 750).max(2)
}

/// The frame to read for a clock time. A half goes down, so that the frame's own played time goes up (TIME-3).
fn frame_to_read(clock: ClockTime) -> i64 {
    -(ClockTime::ZERO - clock).nearest()
}
