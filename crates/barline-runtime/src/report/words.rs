//! An event as a sentence.

use barline_core::model::event::{Event, EventKind, Landing, Mark, Subject};
use barline_core::model::score::{SegmentId, Target};
use barline_core::time::{BarBeat, Frame};

use super::{kind_name, reason_of, reason_texts, subject};
use crate::Score;
use crate::script::{format_grid, format_request};

pub(super) fn describe(score: &Score, event: &Event, rate: u32) -> String {
    let it = noun(score, event);
    let because = reason_of(event).map_or("", |reason| reason_texts(reason).1);
    let lands = |landing: Landing| landing_words(score, &landing, rate);
    let verb = match event.subject {
        Subject::Music(Target::Segment(_) | Target::Group(_)) => "enter",
        Subject::Stinger(_) => "sound",
        _ => "happen",
    };
    match event.kind {
        EventKind::Asked(request) => format!("asked: {}", format_request(&request, score)),
        EventKind::Scheduled(landing) => format!("{it} will {verb} {}", lands(landing)),
        EventKind::Rescheduled(landing) => format!("{it} will now {verb} {}", lands(landing)),
        EventKind::Deferred(Some(landing)) => format!("{it} was not ready, and will {verb} {}", lands(landing)),
        EventKind::Deferred(None) => format!("{it} was not ready, and will {verb} when it is"),
        EventKind::Waiting(_) => format!("{it} is waiting: {because}"),
        EventKind::Entered if event.subject == Subject::Music(Target::Stop) => "the music stopped".into(),
        EventKind::Entered if matches!(event.subject, Subject::Music(Target::Group(_))) => {
            format!("{it} came to a rest")
        }
        EventKind::Applied if verb == "sound" => format!("{it} sounded"),
        EventKind::Applied => format!("{it} took effect"),
        EventKind::Merged(merge) => match (merge.landing, merge.into) {
            (Some(Landing { end_of, bar_beat, frame, .. }), _) => {
                format!("{it} was already on its way, at {}", boundary(score, end_of, bar_beat, frame))
            }
            (None, Some(_)) => format!("{it} was already on its way"),
            (None, None) => format!("{it} was already playing or on its way"),
        },
        EventKind::Replaced(Some(_)) => format!("{it} was replaced by a later request"),
        EventKind::Replaced(None) => format!("{it} was replaced by the score's own choice"),
        EventKind::Cancelled(_) => format!("{it} was cancelled: {because}"),
        EventKind::Dropped(_) => format!("{it} was dropped: {because}"),
        EventKind::Failed(_) => format!("{it} failed: {because}"),
        EventKind::Mark(mark) => format!("{it}: {}", mark_words(score, mark)),
        EventKind::Upcoming(mark) => format!("{it}: {} comes on frame {}", mark_words(score, mark), event.frame),
        EventKind::Starved => format!("{it} ran out of audio and went silent"),
        EventKind::Rejoined => format!("{it} came back in phase"),
        EventKind::Stolen => format!("{it} gave way to a newer voice"),
        EventKind::Outage(outage) => {
            let state = if outage.reason.is_some() { because } else { "its audio is there again" };
            format!("{it}, at {}: {state}", span(outage.position, rate))
        }
        EventKind::Reloaded => "a new version of the score took over".into(),
        EventKind::DeviceLost => "the output device was lost; the music holds its position".into(),
        EventKind::DeviceOpened(rate) => format!("an output device was opened at {rate} Hz"),
        _ => format!("{it} {}", kind_name(&event.kind)),
    }
}

fn noun(score: &Score, event: &Event) -> String {
    match (event.subject, subject(score, event.subject)) {
        (Subject::Layer(segment, _), Some((_, name))) => {
            format!("layer {name} of {}", score.name(segment))
        }
        (Subject::Music(Target::Segment(_) | Target::Group(_)), Some((_, name))) => name.into(),
        (Subject::Music(_), Some((_, name))) => format!("the {name}"),
        (Subject::Clock(_), Some((_, name))) if event.ticket.is_some() => format!("the change to clock {name}"),
        (_, Some((what, name))) => format!("{what} {name}"),
        (_, None) => event.ticket.map_or("the music".into(), |ticket| format!("request {}", ticket.0)),
    }
}

fn landing_words(score: &Score, landing: &Landing, rate: u32) -> String {
    let bridge = landing.via.map(|bridge| format!("after {}, which starts ", score.name(bridge)));
    let is_named = landing.end_of.is_some() || landing.bar_beat.is_some();
    let frame = is_named.then(|| format!(" (frame {})", landing.frame));
    let (place, wait) = (boundary(score, landing.end_of, landing.bar_beat, landing.frame), span(landing.wait, rate));
    format!("{}at {place}{}, {wait} after the request", bridge.unwrap_or_default(), frame.unwrap_or_default())
}

fn mark_words(score: &Score, mark: Mark) -> String {
    match mark {
        Mark::Bar(place) => format!("bar {}", place.bar),
        Mark::Beat(place) => format!("bar {} beat {}", place.bar, place.beat),
        Mark::Cue(cue, place) => format!("cue {} at {}", score.name(cue), bar_beat(place)),
        Mark::Tick(grid, place) => format!("a {} tick at {}", format_grid(grid, score), bar_beat(place)),
        Mark::Loop => "a loop".into(),
        _ => "a mark".into(),
    }
}

/// A boundary as the end of a segment, or by its bar and beat or, where the music has no bars, by its frame.
pub(super) fn boundary(score: &Score, end_of: Option<SegmentId>, place: Option<BarBeat>, frame: Frame) -> String {
    match (end_of, place) {
        (Some(segment), _) => format!("the end of {}", score.name(segment)),
        (None, Some(place)) => bar_beat(place),
        (None, None) => format!("frame {frame}"),
    }
}

fn bar_beat(place: BarBeat) -> String {
    match thousandths(f64::from(place.beat) + f64::from(place.fraction)) {
        1.0 => format!("bar {}", place.bar),
        beat => format!("bar {} beat {beat}", place.bar),
    }
}

/// A number of frames, as `50 ms` or `2.05 s`.
pub(super) fn span(frames: i64, rate: u32) -> String {
    let seconds = Frame(frames).seconds(rate.max(1));
    if seconds.abs() < 1.0 {
        format!("{} ms", (seconds * 1e4).round() / 10.0)
    } else {
        format!("{} s", thousandths(seconds))
    }
}

fn thousandths(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}
