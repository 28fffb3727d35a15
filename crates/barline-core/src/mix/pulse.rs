//! The tempo and meter that are heard, as the lengths of musical units.

use crate::model::score::{Score, Unit};
use crate::time::{Meter, Ratio, Tempo};

/// In seconds. In a meter of uneven groups, a beat is the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pulse {
    note: f64,
    beat: f64,
    bar: f64,
}

impl Pulse {
    pub fn new(tempo: Tempo, meter: Meter, speed: Ratio) -> Pulse {
        let note = 240.0 / (tempo.to_f64() * speed.to_f64());
        let notes = |count: u32| note * f64::from(count) / f64::from(meter.note());
        Pulse { note, beat: notes(meter.groups().next().unwrap_or(1)), bar: notes(meter.groups().sum()) }
    }

    /// What counts until music with a tempo has played.
    pub(super) fn first(score: &Score) -> Pulse {
        let segments = score.segments.values().filter_map(|segment| Some((segment.tempo?, segment.meter)));
        let clocks = score.clocks.values().map(|clock| (clock.tempo, clock.meter));
        let (tempo, meter) = score.tempo.into_iter().chain(segments).chain(clocks).next().unwrap_or_default();
        Pulse::new(tempo, meter, Ratio::ONE)
    }

    /// The longest that each unit can be in a score.
    pub(super) fn slowest(score: &Score) -> Pulse {
        let pulses = score.segments.values().flat_map(|segment| {
            let tempos = segment.tempo.into_iter().chain(segment.tempos.iter().map(|change| change.tempo));
            let tempo = tempos.min_by_key(|tempo| tempo.ratio()).unwrap_or_default();
            let meters = [segment.meter].into_iter().chain(segment.meters.iter().map(|&(_, meter)| meter));
            meters.map(move |meter| Pulse::new(tempo, meter, Ratio::SLOWEST_SPEED))
        });
        pulses.fold(Pulse::first(score), |a, b| Pulse {
            note: a.note.max(b.note),
            beat: a.beat.max(b.beat),
            bar: a.bar.max(b.bar),
        })
    }

    /// So many of a unit as a plain number, which for a length of time is seconds.
    pub(super) fn plain(self, count: f64, unit: Unit, rate: u32) -> f64 {
        match unit {
            Unit::Plain => count,
            Unit::Frames => count / f64::from(rate),
            Unit::Notes => count * self.note,
            Unit::Beats => count * self.beat,
            Unit::Bars => count * self.bar,
        }
    }
}
