//! The main thread's instance: from text to requests, and from events to JSON.

use barline::script::parse_request;
use barline::{BusId, ClipId, Error, Event, GroupId, Handle, Id, ParameterId, Playhead, Request, Score};
use barline::{SegmentId, StingerId};
use barline_runtime::conductor::parse_state;
use serde::Serialize;

use crate::wire::{self, Channel};
use crate::{OPENED, OpenScore, with};

/// `Contents` in `music.ts`.
#[derive(Serialize)]
struct Contents<'a> {
    segments: Vec<&'a str>,
    groups: Vec<&'a str>,
    parameters: Vec<&'a str>,
    stingers: Vec<&'a str>,
    clips: Vec<&'a str>,
    buses: Vec<&'a str>,
    warnings: Vec<String>,
}

/// Replies with the score's names and warnings.
#[unsafe(no_mangle)]
extern "C" fn page_contents() {
    fn names<H: Handle>(score: &Score) -> Vec<&str> {
        score.names::<H>().map(|(_, name)| name).collect()
    }
    with(&OPENED, |OpenScore { score, .. }| {
        let contents = Contents {
            segments: names::<SegmentId>(score),
            groups: names::<GroupId>(score),
            parameters: names::<ParameterId>(score),
            stingers: names::<StingerId>(score),
            clips: names::<ClipId>(score),
            buses: names::<BusId>(score),
            warnings: score.warnings().iter().map(Error::to_string).collect(),
        };
        wire::send_json(Channel::Reply, &contents);
        Ok(())
    })
}

/// The id of the segment whose name is the input.
#[unsafe(no_mangle)]
extern "C" fn page_segment() -> usize {
    with(&OPENED, |opened| Ok(opened.score.segment(&wire::input_text())?.index()))
}

fn reply_with(request: Request) {
    wire::send::<_, u8>(Channel::Reply, request, &[]);
}

/// Replies with the request that the input says, and gives whether it is a retry, of which the loader must hear too.
#[unsafe(no_mangle)]
extern "C" fn page_request() -> bool {
    with(&OPENED, |OpenScore { score, settings }| {
        let request = parse_request(&wire::input_text(), score, settings.rate())?;
        reply_with(request);
        Ok(matches!(request, Request::Retry(_)))
    })
}

/// Replies with each request of a saved state, and gives the place of the one that enters its segment.
#[unsafe(no_mangle)]
extern "C" fn page_state() -> usize {
    with(&OPENED, |OpenScore { score, settings }| {
        let state = parse_state(&wire::input_text(), score, settings.rate())?.in_its_place()?;
        state.requests.iter().copied().for_each(reply_with);
        state.entry()
    })
}

/// Replies with each event as JSON.
///
/// # Safety
/// The input must be a message that the player sent to the page.
#[unsafe(no_mangle)]
unsafe extern "C" fn page_events() {
    // SAFETY: the player sends the page nothing but lists of events.
    let events = unsafe { wire::input_list::<Event>() };
    with(&OPENED, |OpenScore { score, settings }| {
        events.iter().for_each(|event| wire::send_text(Channel::Reply, &score.event_json(event, settings.rate())));
        Ok(())
    })
}

/// `Playhead` in the package's types.
#[derive(Serialize)]
struct PlayheadKeys<'a> {
    frame: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    segment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bar: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    beat: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fraction: Option<f32>,
    seconds: f64,
    length: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    tempo: Option<f64>,
    speed: f64,
    paused: bool,
}

/// Replies with a playhead as JSON.
///
/// # Safety
/// The input must be the reply of `player_playhead`.
#[unsafe(no_mangle)]
unsafe extern "C" fn page_playhead() {
    // SAFETY: that reply is a playhead.
    let playhead = unsafe { wire::input_head::<Playhead>() };
    with(&OPENED, |OpenScore { score, .. }| {
        let keys = PlayheadKeys {
            frame: playhead.frame.0,
            segment: playhead.segment.map(|segment| score.name(segment)),
            bar: playhead.bar_beat.map(|place| place.bar),
            beat: playhead.bar_beat.map(|place| place.beat),
            fraction: playhead.bar_beat.map(|place| place.fraction),
            seconds: playhead.seconds,
            length: playhead.length,
            tempo: playhead.tempo,
            speed: playhead.speed,
            paused: playhead.is_paused,
        };
        wire::send_json(Channel::Reply, &keys);
        Ok(())
    })
}
