//! A change of tempo, made on the signals of a clock's strips, so that its layers stay in phase (STATE-2).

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
use super::Signals;
use super::history::{History, Upstream};
use crate::time::{ClockTime, PlayedFrame, SpeedMap};

/// Plays a clock's signals along a [`SpeedMap`], at speeds from 0.5 to 2.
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
    /// The last hop of each lane...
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
    /// A bypassed stage for a rate in hertz and up to so many strips at once. It allocates.
    pub fn new(rate: u32, lanes: usize) -> SpeedStage {
        let (varispeed, stretcher) = (Varispeed::new(rate, lanes), Stretcher::new(rate, lanes));
        SpeedStage {
            #[cfg(test)]
            rate,
            input: History::new(lanes, stretcher.history().max(varispeed.history())),
            method: Method::Bypass,
            hop: (0..lanes).map(|_| vec![0.0; 2 * stretcher.hop().max(pull_hop(rate))]).collect(),
            hop_frames: 0..0,
            varispeed,
            stretcher,
        }
    }

    /// Starts afresh at a frame that is both the next to be played and the source's next. The map must keep speed 1 for
    /// 4 ms from there, since the stage has no history. Until it leaves speed 1, the output is the input bit for bit.
    pub fn engage(&mut self, played: PlayedFrame, keep_pitch: bool) {
        self.method = if keep_pitch { Method::Stretch } else { Method::Varispeed };
        self.stretcher.restart(played.0, self.input.lanes());
        self.input.restart(played.0);
        self.hop_frames = played.0..played.0;
        self.varispeed.restart();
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

    /// Whether the last hop holds a played frame.
    pub fn holds(&self, frame: PlayedFrame) -> bool {
        self.hop_frames.contains(&frame.0)
    }

    /// Makes the hop that starts on a played frame, unless the last one holds it. Gives the end of that hop.
    pub fn prepare(&mut self, first: PlayedFrame, map: &SpeedMap, source: &mut Upstream) -> PlayedFrame {
        if !self.holds(first) {
            let hop = &mut self.hop;
            let frames = match self.method {
                Method::Stretch => self.stretcher.render(first.0, map, &mut self.input, source, hop),
                _ => self.varispeed.render(first.0, map, &mut self.input, source, hop),
            };
            self.hop_frames = first.0..first.0 + frames as i64;
        }
        PlayedFrame(self.hop_frames.end)
    }

    /// Overwrites the signals with frames of the hop that was prepared.
    pub fn read(&self, first: PlayedFrame, signals: &mut dyn Signals) {
        for lane in self.input.lanes() {
            if let Some(signal) = signals.of(lane.strip) {
                signal.copy_from_slice(
                    &self.hop[lane.place][2 * (first.0 - self.hop_frames.start) as usize..][..signal.len()],
                );
            }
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
