//! A change of speed that keeps the pitch: a phase vocoder that stretches only between attacks.
//!
//! The output is a sum of overlapping grains, a fixed hop apart. Each is read from where the map says, except near an
//! attack: all the grains that hold one are read at speed 1 around it, so it sounds once, whole, on its mapped frame.
//!
//! It is written here because it must follow a map of frames and give the same bits on every platform. Of the
//! libraries, Rubber Band is under the GPL and the binding of Signalsmith Stretch needs libclang to build.

use super::analyser::{Analyser, OVERLAP};
use super::attacks::Attacks;
use super::phases::Phases;
use super::{frame_to_read, pull_hop};
use crate::dsp::Complexes;
use crate::dsp::history::{History, Lane, Upstream};
use crate::time::{ClockFrame, PlayedFrame, PlayedTime, Ratio, SpeedMap};

#[derive(Debug)]
pub(super) struct Stretcher {
    rate: u32,
    attacks: Attacks,
    phases: Phases,
    analyser: Analyser,
    /// Spectra of the sum of the lanes: this grain, the last one, and the input a hop before this one.
    grain: Complexes,
    last: Complexes,
    earlier: Complexes,
    /// The spectrum of one lane.
    scratch: Complexes,
    /// For each lane, the sum of the grains so far, from the next hop on.
    sums: Vec<Vec<f32>>,
    /// The played frame on which the next grain starts.
    next_grain: i64,
    /// The clock frame from which the last grain was read, and whether `last` is its spectrum.
    last_start: i64,
    last_is_known: bool,
    /// How many grains in a row were the input as it is, with no jump between them.
    plain_grains: usize,
    /// The played frame on which the map first left speed 1.
    departure: Option<i64>,
    /// What a played frame lacked to be its clock frame until then.
    shift: i64,
}

/// Where a grain is read from.
struct Reading {
    middle: i64,
    /// Whether an attack lies ahead of the grain's middle, or just behind it.
    meets_attack: bool,
}

impl Stretcher {
    pub fn new(rate: u32, lanes: usize) -> Stretcher {
        // A grain of 43 ms tells low notes apart, and is the longest that fits the look-ahead at half speed.
        let hop = (rate as usize * 512 / 48_000).max(pull_hop(rate));
        let analyser = Analyser::new(OVERLAP * hop);
        let spectrum = || Complexes::zeros(analyser.size());
        Stretcher {
            rate,
            attacks: Attacks::new(rate),
            phases: Phases::new(rate, analyser.size(), hop),
            grain: spectrum(),
            last: spectrum(),
            earlier: spectrum(),
            scratch: spectrum(),
            sums: (0..lanes).map(|_| vec![0.0; 2 * OVERLAP * hop]).collect(),
            next_grain: 0,
            last_start: 0,
            last_is_known: false,
            plain_grains: 0,
            departure: None,
            shift: 0,
            analyser,
        }
    }

    pub fn restart(&mut self, played: i64, clock: i64, lanes: &[Lane]) {
        self.attacks.restart(clock);
        self.phases.restart();
        self.clear(lanes);
        self.next_grain = played - ((OVERLAP - 1) * self.hop()) as i64;
        self.last_start = clock - (OVERLAP * self.hop()) as i64;
        (self.plain_grains, self.departure, self.shift) = (0, None, clock - played);
    }

    /// Drops the grains that have been made.
    pub fn clear(&mut self, lanes: &[Lane]) {
        lanes.iter().for_each(|lane| self.sums[lane.place].fill(0.0));
        self.last_is_known = false;
    }

    pub fn widen(&mut self, larger: &mut Stretcher) {
        crate::dsp::history::widen(&mut self.sums, &mut larger.sums);
    }

    /// Whether the output so far leads straight on to the input as it is, from a clock frame.
    pub fn is_plain(&self, clock: i64) -> bool {
        self.departure.is_none() || self.plain_grains >= OVERLAP && self.last_start + self.hop() as i64 == clock
    }

    pub fn hop(&self) -> usize {
        self.analyser.length() / OVERLAP
    }

    /// The frames of input that must be kept.
    pub fn history(&self) -> usize {
        7 * self.analyser.length()
    }

    /// The most playing time that is read ahead of a hop's start, from half speed up.
    pub fn look_ahead(&self) -> i64 {
        i64::from(self.rate) * 77 / 1_000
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
        let hop = self.hop();
        while self.next_grain <= first {
            for lane in input.lanes() {
                let sum = &mut self.sums[lane.place];
                sum.copy_within(2 * hop.., 0);
                sum[2 * (OVERLAP - 1) * hop..].fill(0.0);
            }
            let reading = self.choose_reading(map, input, source);
            self.add_grain(&reading, map.speed_at(ClockFrame(reading.middle).into()) == Ratio::ONE, input);
            self.next_grain += hop as i64;
        }
        self.departure = self.departure.or_else(|| departure(map, first, first + hop as i64));

        let fade = self.rate as f32 * 0.004;
        for &Lane { place, .. } in input.lanes() {
            let (out, sum) = (&mut out[place][..2 * hop], &self.sums[place]);
            match self.departure {
                None => out.copy_from_slice(input.read(place, first + self.shift, hop)),
                Some(_) if self.plain_grains >= OVERLAP => out.copy_from_slice(input.read(place, self.last_start, hop)),
                Some(departure) if (first - departure) as f32 >= fade || departure == 0 => {
                    out.copy_from_slice(&sum[..2 * hop])
                }
                Some(departure) => {
                    for (index, (out, dry)) in
                        out.iter_mut().zip(input.read(place, first + self.shift, hop)).enumerate()
                    {
                        let wet = (first + index as i64 / 2 - departure) as f32 / fade;
                        *out = if wet > 0.0 { dry + wet.min(1.0) * (sum[index] - dry) } else { *dry };
                    }
                }
            }
        }
        hop
    }

    /// Decides where the next grain is read from, and pulls what that takes.
    fn choose_reading(&mut self, map: &SpeedMap, input: &mut History, source: &mut Upstream) -> Reading {
        let half = self.analyser.length() as i64 / 2;
        let clock_at = |played: i64| frame_to_read(map.clock_at(PlayedFrame(played).into()));
        let played = self.next_grain + half;
        let mapped = clock_at(played);
        input.pull_until(clock_at(played + half).max(mapped + half), pull_hop(self.rate), source);
        self.attacks.scan(input);

        let attacks = self.attacks.with(map.arrival().map(|arrival| arrival.0), 2 * half);
        let ahead = |attack: i64| map.played_at(ClockFrame(attack).into()).nearest().0 - played;
        let nearest = attacks.iter().map(|&attack| ahead(attack)).min_by_key(|ahead| ahead.abs());
        let mut reading = match nearest.filter(|ahead| ahead.abs() < half) {
            Some(ahead) => Reading { middle: clock_at(played + ahead) - ahead, meets_attack: ahead > -half / 2 },
            // This grain sounds no attack, so it must hold none: when slowed, it waits short of the next one.
            None => {
                let (before, after) = attacks.split_at(attacks.partition_point(|&attack| attack <= mapped));
                let earliest = before.last().map_or(i64::MIN, |attack| attack + half);
                let latest = after.first().map_or(i64::MAX, |attack| attack - half);
                let middle =
                    if earliest <= latest { mapped.clamp(earliest, latest) } else { earliest.midpoint(latest) };
                Reading { middle, meets_attack: false }
            }
        };
        // Below half speed a grain does not fit in the look-ahead, so one grain is the limit.
        let (start, limit) = (clock_at(self.next_grain), clock_at(self.next_grain + self.look_ahead()));
        let is_slow =
            map.speed_at(ClockFrame(limit).into()).min(map.speed_at(ClockFrame(start).into())) < Ratio::new(1, 2);
        let limit = if is_slow { limit.max(start + 2 * half + 1) } else { limit };
        reading.middle = reading.middle.min(limit - half - 1);
        input.pull_until(reading.middle + half, pull_hop(self.rate), source);
        reading
    }

    fn add_grain(&mut self, reading: &Reading, is_at_speed_one: bool, input: &History) {
        let (length, hop) = (self.analyser.length(), self.hop() as i64);
        let start = reading.middle - length as i64 / 2;
        let last_start = std::mem::replace(&mut self.last_start, start);
        let jumps = start != last_start + hop;
        if !jumps && self.phases.are_plain() {
            for &Lane { place, .. } in input.lanes() {
                self.analyser.add_unchanged(input.read(place, start, length), &mut self.sums[place]);
            }
            (self.last_is_known, self.plain_grains) = (false, self.plain_grains.saturating_add(1));
            return;
        }

        if !self.last_is_known {
            self.analyser.analyse_sum(input, last_start, &mut self.last);
        }
        self.analyser.analyse_sum(input, start, &mut self.grain);
        self.phases.listen(&self.grain);
        if jumps {
            self.analyser.analyse_sum(input, start - hop, &mut self.earlier);
            self.phases.carry_over(&self.last, &self.earlier);
        } else if is_at_speed_one {
            self.phases.relax();
        }
        if reading.meets_attack {
            self.phases.admit_attack(if jumps { &self.earlier } else { &self.last });
        }

        for &Lane { place, .. } in input.lanes() {
            let samples = input.read(place, start, length);
            if samples.iter().all(|&sample| sample == 0.0) {
                continue;
            }
            if input.lanes().len() == 1 {
                self.scratch.re.copy_from_slice(&self.grain.re);
                self.scratch.im.copy_from_slice(&self.grain.im);
            } else {
                self.analyser.analyse(samples, &mut self.scratch);
            }
            self.phases.apply(&mut self.scratch);
            self.analyser.add_spectrum(&mut self.scratch, &mut self.sums[place]);
        }
        std::mem::swap(&mut self.last, &mut self.grain);
        (self.last_is_known, self.plain_grains) = (true, 0);
    }
}

/// The first played frame, from `first` and before `end`, on which the speed is not 1.
fn departure(map: &SpeedMap, first: i64, end: i64) -> Option<i64> {
    std::iter::successors(Some(PlayedTime::from(PlayedFrame(first))), |&played| map.next_change(played))
        .take_while(|&played| played < PlayedFrame(end).into())
        .find(|&played| map.speed_at(map.clock_at(played)) != Ratio::ONE)
        .map(|played| played.ceil().0)
}
