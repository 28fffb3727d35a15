//! The tempos, meters and markers of a Standard MIDI File.

use std::collections::BTreeMap;

use barline_core::time::{Duration, Meter, Position, Ratio, Tempo, TempoChange};
use midly::{MetaMessage, Timing, TrackEventKind};

use super::fault;
use super::input::text;
use crate::files::read_whole;
use crate::{Files, Result};

const LARGEST_FILE: u64 = 64 << 20;
const MOST_CHANGES: usize = 100_000;
const MOST_BARS: u64 = 1_000_000;
/// Positions are counted in this many parts of the file's tick, so that a 64th note is whole at any resolution.
const PARTS: u64 = 16;

/// What a MIDI file gives a segment. The file's start is bar 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TempoMap {
    /// The first tempo; 120 if the file states none.
    pub tempo: Tempo,
    /// The first meter; 4/4 if the file states none.
    pub meter: Meter,
    /// Later meters, by bar from 1, in order. A bar that a change cuts short has a meter of its own.
    pub meters: Vec<(u32, Meter)>,
    /// Later tempos, in order.
    pub tempos: Vec<TempoChange>,
    /// Markers and cue points with their text, in order.
    pub markers: Vec<(String, Position)>,
    /// The bars up to the file's last event, rounded up; at least 1.
    pub bars: u32,
}

/// Reads a file's tempo map. It fails as [`tempo_map`] does, with the file's name.
pub fn read(files: &dyn Files, path: &str) -> Result<TempoMap> {
    fault::guarded(path, || tempo_map(&read_whole(files, path, LARGEST_FILE).map_err(fault::io)?))
}

/// The tempo map in a file's bytes. It fails if they are not whole MIDI, count time code, or pass a limit.
pub fn tempo_map(bytes: &[u8]) -> Result<TempoMap> {
    let events = Events::read(bytes)?;
    let bars = BarLines::new(&events)?;
    let mut tempos: Vec<_> = [(0, Tempo::default())].into_iter().chain(events.tempos).collect();
    tempos.drain(..usize::from(tempos.get(1).is_some_and(|stated| stated.0 == 0)));
    tempos.dedup_by_key(|change| change.1);
    let place = |time| Position::After(Duration::Note(Ratio::new(time, bars.whole_note)));
    let last = bars.span_at(events.end.saturating_sub(1));
    Ok(TempoMap {
        tempo: tempos[0].1,
        meter: bars.spans[0].meter,
        meters: bars.spans[1..].iter().map(|span| (span.bar as u32, span.meter)).collect(),
        tempos: tempos[1..].iter().map(|&(time, tempo)| TempoChange { at: place(time), tempo, ramp: None }).collect(),
        markers: events.markers.into_iter().map(|(time, label)| (label, place(time))).collect(),
        bars: (last.bar + events.end.saturating_sub(last.time + 1) / bars.length_of(last.meter)) as u32,
    })
}

/// The events of all tracks that matter here, by time. Of two on one tick, the later holds.
#[derive(Default)]
struct Events {
    whole_note: u64,
    tempos: BTreeMap<u64, Tempo>,
    meters: BTreeMap<u64, Meter>,
    markers: Vec<(u64, String)>,
    end: u64,
}

impl Events {
    fn read(bytes: &[u8]) -> Result<Events> {
        let broken =
            |cause: midly::Error| fault::unfit(format!("it is not a whole MIDI file: {}", cause.kind().message()));
        let (header, tracks) = midly::parse(bytes).map_err(broken)?;
        let mut events = match header.timing {
            Timing::Metrical(ticks) if ticks > 0 => {
                Events { whole_note: 4 * PARTS * u64::from(ticks.as_int()), ..Events::default() }
            }
            _ => {
                return Err(
                    fault::unfit("it does not count in beats").with_help("export it with a tempo, not time code")
                );
            }
        };
        // Format 2 holds separate pieces.
        for track in tracks.take(if header.format == midly::Format::Sequential { 1 } else { usize::MAX }) {
            let (mut track, mut time, mut status) = (track.map_err(broken)?, 0, None);
            while let Some(event) = track.next() {
                let event = event.map_err(broken)?;
                // The standard ends running status at a meta or system event, but many files carry it on.
                status = track.running_status().or(status);
                *track.running_status_mut() = status;
                time += PARTS * u64::from(event.delta.as_int());
                events.add(time, event.kind)?;
            }
        }
        events.markers.sort_by_cached_key(|marker| marker.0);
        Ok(events)
    }

    fn add(&mut self, time: u64, kind: TrackEventKind<'_>) -> Result<()> {
        self.end = self.end.max(time);
        match kind {
            TrackEventKind::Meta(MetaMessage::Tempo(micros)) => {
                self.tempos.insert(time, tempo(micros.as_int().into())?);
            }
            TrackEventKind::Meta(MetaMessage::TimeSignature(beats, power, ..)) => {
                let meter = 1u32.checked_shl(power.into()).and_then(|note| Meter::new(beats.into(), note));
                let cause =
                    || fault::unfit(format!("its meter of {beats} over 2 to the power of {power} is out of range"));
                self.meters.insert(time, meter.ok_or_else(cause)?);
            }
            TrackEventKind::Meta(MetaMessage::Marker(label) | MetaMessage::CuePoint(label)) => {
                self.markers.push((time, text(label)));
            }
            _ => {}
        }
        if self.tempos.len() + self.meters.len() + self.markers.len() > MOST_CHANGES {
            return Err(fault::unfit(format!("it has more than {MOST_CHANGES} tempos, meters and markers")));
        }
        if time / self.whole_note > MOST_BARS {
            return Err(fault::unfit(format!("it lasts more than {MOST_BARS} bars of 4/4")));
        }
        Ok(())
    }
}

/// MIDI stores whole microseconds a quarter note, so 140 comes back as 140.00014, and the grid would drift from the
/// audio. The tempo is the shortest decimal of up to two places that would be stored the same, or else the fraction.
fn tempo(micros: u64) -> Result<Tempo> {
    const MINUTE: u64 = 60_000_000;
    let decimal = |scale: u64| {
        let scaled = (MINUTE * scale + micros / 2).checked_div(micros)?;
        ((scaled * micros).abs_diff(MINUTE * scale) < scaled).then(|| Ratio::new(scaled, scale))
    };
    let ratio = [1, 10, 100].into_iter().find_map(decimal).unwrap_or(Ratio::new(MINUTE, micros));
    let (slowest, fastest) = (Tempo::SLOWEST, Tempo::FASTEST);
    let cause = || fault::unfit(format!("its tempo of {:.0} is not from {slowest} to {fastest}", ratio.to_f64()));
    Tempo::exact(ratio).ok_or_else(cause)
}

#[derive(Clone, Copy)]
struct MeterRun {
    time: u64,
    bar: u64,
    meter: Meter,
}

/// The bar lines.
struct BarLines {
    whole_note: u64,
    /// Never empty.
    spans: Vec<MeterRun>,
}

impl BarLines {
    fn new(events: &Events) -> Result<BarLines> {
        let mut bars = BarLines {
            whole_note: events.whole_note,
            spans: vec![MeterRun { time: 0, bar: 1, meter: Meter::default() }],
        };
        for (&time, &meter) in &events.meters {
            let span = bars.span_at(time);
            let length = bars.length_of(span.meter);
            let (mut bar, rest) = (span.bar + (time - span.time) / length, (time - span.time) % length);
            // A new meter starts a bar, which is how sequencers write a pickup.
            if rest > 0 {
                let notes = (0..7).map(|power| span.meter.note() << power);
                let mut whole = notes.filter(|&note| (rest * u64::from(note)).is_multiple_of(bars.whole_note));
                let short = whole.find_map(|note| Meter::new((rest * u64::from(note) / bars.whole_note) as u32, note));
                let cause = || fault::unfit(format!("its meter changes off the beat in bar {bar}"));
                let short = short.ok_or_else(|| cause().with_help("move the change to a bar line"))?;
                bars.push(MeterRun { time: time - rest, bar, meter: short });
                bar += 1;
            }
            bars.push(MeterRun { time, bar, meter });
        }
        Ok(bars)
    }

    fn push(&mut self, span: MeterRun) {
        self.spans.pop_if(|last| last.time == span.time);
        if self.spans.last().is_none_or(|last| last.meter != span.meter) {
            self.spans.push(span);
        }
    }

    fn span_at(&self, time: u64) -> MeterRun {
        self.spans[self.spans.partition_point(|span| span.time <= time) - 1]
    }

    fn length_of(&self, meter: Meter) -> u64 {
        self.whole_note * u64::from(meter.beats()) / u64::from(meter.note())
    }
}
