//! Tells faults from music in a few hundred milliseconds of audio.
//!
//! A hard attack, a rest or a flam is no fault, so each test compares the seam with the audio around it and with the
//! music's other beats. Levels are linear, and full scale is 1.

use std::ops::Range;

/// Sound under this is too quiet to be at fault: -40 dB.
const QUIET: f32 = 0.01;
/// The longest silence, in seconds, that is taken for padding and not for a rest.
const LONGEST_GAP: f64 = 0.2;

/// Audio on both sides of a moment. Offsets are frames from that moment, and beyond its edges it is silent.
#[derive(Clone, Debug)]
pub(super) struct Excerpt {
    pub frames: Vec<[f32; 2]>,
    /// The index of the moment.
    pub centre: i64,
    pub rate: u32,
}

impl Excerpt {
    pub(super) fn silent(reach: i64, rate: u32) -> Excerpt {
        Excerpt { frames: vec![[0.0; 2]; 2 * reach as usize], centre: reach, rate }
    }

    /// This plus another of the same size times a gain.
    pub(super) fn plus(mut self, other: &Excerpt, gain: f32) -> Excerpt {
        let sums = self.frames.as_flattened_mut().iter_mut();
        sums.zip(other.frames.as_flattened()).for_each(|(sum, sample)| *sum += sample * gain);
        self
    }

    pub(super) fn millis(&self, millis: i64) -> i64 {
        millis * i64::from(self.rate) / 1000
    }

    pub(super) fn span(&self, offsets: Range<i64>) -> &[[f32; 2]] {
        let index = |offset: i64| (self.centre + offset).clamp(0, self.frames.len() as i64) as usize;
        &self.frames[index(offsets.start)..index(offsets.end.max(offsets.start))]
    }

    pub(super) fn peak(&self, offsets: Range<i64>) -> f32 {
        self.span(offsets).as_flattened().iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
    }

    /// The largest difference between neighbouring samples.
    fn slope(&self, offsets: Range<i64>) -> f32 {
        let slopes = self.span(offsets).windows(2).flat_map(|pair| [0, 1].map(|side| pair[1][side] - pair[0][side]));
        slopes.fold(0.0, |most, slope| most.max(slope.abs()))
    }

    /// The largest change of slope, which is small in any note and large at a click.
    fn kink(&self, offsets: Range<i64>) -> f32 {
        let kink = |three: &[[f32; 2]]| [0, 1].map(|side| three[0][side] - 2.0 * three[1][side] + three[2][side]);
        self.span(offsets).windows(3).flat_map(kink).fold(0.0, |most, kink| most.max(kink.abs()))
    }

    /// The run of frames around the centre that are all under a level.
    fn run_under(&self, level: f32) -> Range<i64> {
        let is_under = |frame: &&[f32; 2]| frame[0].abs().max(frame[1].abs()) < level;
        let before = self.span(-self.centre..0).iter().rev().take_while(is_under).count();
        -(before as i64)..self.span(0..self.centre).iter().take_while(is_under).count() as i64
    }

    /// The level of a sudden rise of 10 dB within 30 ms of the centre.
    fn attack(&self) -> Option<f32> {
        let risen = |at: i64| {
            let (before, after) = (self.peak(at - self.millis(35)..at), self.peak(at..at + self.millis(12)));
            (after > 2.0 * QUIET && after > 3.0 * before).then_some(after)
        };
        (-30..=20).filter_map(|millis| risen(self.millis(millis))).reduce(f32::max)
    }
}

/// The size of a jump at the centre, if it stands out from the audio around it and from the other `beats`.
pub(super) fn step(heard: &Excerpt, beats: &[Excerpt]) -> Option<f32> {
    // A resampled step rings for a few frames on each side.
    const RINGING: i64 = 16;
    let at_centre = |window: &Excerpt| window.kink(-3..4);
    let (kink, reach) = (at_centre(heard), heard.millis(20));
    let around = heard.kink(-reach..-RINGING).max(heard.kink(RINGING..reach));
    let usual = beats.iter().map(at_centre).fold(0.0, f32::max);
    // A pass that rounds shorter or longer drops or holds a frame, which kinks the wave by no more than its slope.
    let slope = heard.slope(-4 * RINGING..-RINGING).max(heard.slope(RINGING..4 * RINGING));
    (kink > 2.0 * QUIET && kink > 4.0 * around && kink > 2.0 * usual && kink > 1.5 * slope).then(|| heard.slope(-3..4))
}

/// Whether audio stops at the centre in the middle of a wave.
pub(super) fn is_cut_off(leaving: &Excerpt) -> bool {
    leaving.peak(-4..0) > QUIET && leaving.peak(1..8) < leaving.peak(-4..0) / 4.0
}

/// A short silence at the centre that the sound drops into and comes back from, and that the other `beats` lack.
pub(super) fn gap(heard: &Excerpt, beats: &[Excerpt]) -> Option<Range<i64>> {
    let floor = heard.peak(-heard.centre..heard.centre) / 50.0;
    let run = heard.run_under(floor);
    let length = run.end - run.start;
    let is_short = length >= heard.millis(1) && length as f64 <= LONGEST_GAP * f64::from(heard.rate);
    let loud = (8.0 * floor).max(QUIET);
    let drops = heard.peak(run.start - heard.millis(4)..run.start) > loud;
    let returns = heard.peak(run.end..run.end + heard.millis(12)) > loud;
    let is_like_it = |beat: &Excerpt| {
        let run = beat.run_under(floor);
        (length / 2..length * 2).contains(&(run.end - run.start))
    };
    (is_short && drops && returns && !beats.iter().any(is_like_it)).then_some(run)
}

/// Whether what leaves has an attack of its own at the centre, or is a copy of what enters there.
pub(super) fn is_doubled(leaving: &Excerpt, entering: &Excerpt) -> bool {
    let both_attack =
        leaving.attack().zip(entering.attack()).is_some_and(|(one, other)| one.min(other) > one.max(other) / 4.0);
    let start = 0..leaving.millis(100);
    let pairs = || leaving.span(start.clone()).as_flattened().iter().zip(entering.span(start.clone()).as_flattened());
    let power: f32 = pairs().map(|(_, enters)| enters * enters).sum();
    let difference: f32 = pairs().map(|(leaves, enters)| (leaves - enters) * (leaves - enters)).sum();
    both_attack || entering.peak(start.clone()) > 2.0 * QUIET && difference < 0.02 * power
}

/// The frame of a sharp attack that comes out of silence. A swell has no one frame, and so is none.
pub(super) fn first_attack(start: &Excerpt) -> Option<i64> {
    let all = 0..start.frames.len() as i64;
    let loudest = start.peak(all.clone());
    let first_over = |level: f32| start.frames.iter().position(|frame| frame[0].abs().max(frame[1].abs()) > level);
    let at = first_over(loudest / 10.0).filter(|_| loudest > QUIET)? as i64;
    let is_sudden = start.peak(at..at + start.millis(10)) > loudest / 3.0;
    // An encoder smears a little of an attack over the milliseconds before it.
    (is_sudden && start.peak(0..at - start.millis(3)) < loudest / 25.0).then_some(at)
}
