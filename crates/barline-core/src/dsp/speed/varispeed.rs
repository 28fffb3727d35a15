//! A change of speed that the pitch follows, as on a tape.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd, dispatch};

use super::{frame_to_read, pull_hop};
use crate::dsp::history::{History, Lane, Upstream};
use crate::dsp::sinc::{Line, Sinc, TAPS, convolve};
use crate::time::{ClockFrame, ClockTime, Exact, PlayedFrame, PlayedTime, Ratio, SpeedMap};

/// Filters from speed 1 to speed 2, an eighth of an octave apart, each with the highest speed that it does not alias.
static FILTERS: LazyLock<[(f64, Sinc); 9]> = LazyLock::new(|| {
    std::array::from_fn(|eighths| libm::exp2(eighths as f64 / 8.0)).map(|speed| (speed, Sinc::new(speed, TAPS)))
});

/// How far the reading position may slide in one frame: a bend of 3.4 cents.
const SLIDE: Exact = Exact::from_bits(1 << 55);

/// Reads the input between its frames, through a filter that suits the speed.
#[derive(Debug)]
pub(super) struct Varispeed {
    filters: &'static [(f64, Sinc); 9],
    hop: usize,
    /// The weights of one position, which all lanes share.
    weights: Vec<Line>,
    /// The places of the lanes that are not silent in this hop.
    sounding: Vec<usize>,
    /// Added to the reading position. At speed 1 it slides that onto a whole frame, which is then copied.
    nudge: Exact,
    level: Level,
}

impl Varispeed {
    pub fn new(rate: u32, lanes: usize) -> Varispeed {
        let weights = vec![Line::default(); FILTERS[8].1.lines()];
        Varispeed {
            filters: &FILTERS,
            hop: pull_hop(rate),
            weights,
            sounding: Vec::with_capacity(lanes),
            nudge: Exact::ZERO,
            level: Level::new(),
        }
    }

    pub fn restart(&mut self) {
        self.nudge = Exact::ZERO;
    }

    /// The clock frames that are read to either side of a position, at most.
    fn reach(&self) -> i64 {
        self.filters[8].1.reach() + 2
    }

    /// The frames of input that must be kept.
    pub fn history(&self) -> usize {
        4 * (self.hop + self.reach() as usize)
    }

    /// The most playing time that is read ahead of a hop's start.
    #[cfg(test)]
    pub fn look_ahead(&self) -> i64 {
        self.hop as i64 + 2 * self.reach()
    }

    /// Writes the hop that starts on the played frame `first`, and returns its length.
    pub fn render(
        &mut self,
        first: i64,
        map: &SpeedMap,
        input: &mut History,
        source: &mut Upstream,
        out: &mut [Vec<f32>],
    ) -> usize {
        let played = PlayedTime::from(PlayedFrame(first));
        let steady = map.next_change(played).map_or(i64::MAX, |change| change.ceil().0 - first);
        let frames = steady.clamp(1, self.hop as i64);
        input.pull_until(map.clock_at(played + Exact::frames(frames)).floor().0 + self.reach(), self.hop, source);
        let clock = map.clock_at(played);
        dispatch!(self.level, simd => self.read(simd, clock, map.speed_at(clock), frames as usize, input, out));
        frames as usize
    }

    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        clock: ClockTime,
        speed: Ratio,
        frames: usize,
        input: &History,
        out: &mut [Vec<f32>],
    ) {
        let whole = frame_to_read(clock);
        let aim = if speed == Ratio::ONE { ClockTime::from(ClockFrame(whole)) - clock } else { Exact::ZERO };
        if speed == Ratio::ONE && self.nudge.is_at(aim) {
            for &Lane { place, .. } in input.lanes() {
                out[place][..2 * frames].copy_from_slice(input.read(place, whole, frames));
            }
            return;
        }
        let (_, sinc) = self.filters.iter().find(|(fastest, _)| speed.to_f64() <= *fastest).unwrap_or(&self.filters[8]);
        let step = Exact::frames(1).scaled(speed);
        let (earliest, length) =
            (whole - self.reach(), (step.repeated(frames as i64).ceil() + 2 * self.reach()) as usize);
        let is_silent = |place| {
            input
                .read(place, earliest, length.min((input.end() - earliest) as usize))
                .iter()
                .all(|&sample| sample == 0.0)
        };
        self.sounding.clear();
        self.sounding.extend(input.lanes().iter().map(|lane| lane.place).filter(|&place| !is_silent(place)));
        input.lanes().iter().for_each(|lane| out[lane.place][..2 * frames].fill(0.0));
        for frame in 0..frames {
            self.nudge = aim.clamp(self.nudge - SLIDE, self.nudge + SLIDE);
            let position = (clock - ClockTime::ZERO + step.repeated(frame as i64) + self.nudge).to_bits();
            let (before, fraction) = ((position >> 64) as i64, (position as u64 >> 40) as f32 / (1 << 24) as f32);
            let weights = &mut self.weights[..sinc.lines()];
            sinc.weights(simd, fraction, weights);
            for &place in &self.sounding {
                let taps = input.read(place, before + 1 - sinc.reach(), 2 * sinc.reach() as usize);
                out[place][2 * frame..][..2].copy_from_slice(&convolve(simd, weights, taps));
            }
        }
    }
}
