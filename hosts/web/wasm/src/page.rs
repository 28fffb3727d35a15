//! The main thread's instance: from text to requests, and from events to JSON.

use barline::internal::parse_state;
use barline::script::parse_request;
use barline::{BusId, ClipId, Error, Event, GroupId, Handle, Id, ParameterId, Playhead, Request, Score};
use barline::{SegmentId, StingerId};
use serde_json::Value;

use crate::wire::{self, Channel};
use crate::{OPENED, Opened, with};

/// Replies with the score's names and warnings.
#[unsafe(no_mangle)]
extern "C" fn page_contents() {
    fn names<H: Handle>(score: &Score) -> Value {
        score.names::<H>().map(|(_, name)| name).collect()
    }
    with(&OPENED, |Opened { score, .. }| {
        let contents = [
            ("segments", names::<SegmentId>(score)),
            ("groups", names::<GroupId>(score)),
            ("parameters", names::<ParameterId>(score)),
            ("stingers", names::<StingerId>(score)),
            ("clips", names::<ClipId>(score)),
            ("buses", names::<BusId>(score)),
            ("warnings", score.warnings().iter().map(Error::to_string).collect()),
        ];
        wire::send_text(Channel::Reply, &wire::object(&contents));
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

/// Replies with the request that the input says.
#[unsafe(no_mangle)]
extern "C" fn page_request() {
    with(&OPENED, |Opened { score, settings }| {
        parse_request(&wire::input_text(), score, settings.rate()).map(reply_with)
    })
}

/// Replies with each request of a saved state, and gives the place of the one that enters its segment.
#[unsafe(no_mangle)]
extern "C" fn page_state() -> usize {
    with(&OPENED, |Opened { score, settings }| {
        let requests = parse_state(&wire::input_text(), score, settings.rate())?;
        requests.iter().copied().for_each(reply_with);
        let entry = requests.iter().position(|request| matches!(request, Request::Jump(_)));
        entry.ok_or_else(|| Error::invalid("the saved state is cut short: it has no `jump` line"))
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
    with(&OPENED, |Opened { score, settings }| {
        events.iter().for_each(|event| wire::send_text(Channel::Reply, &score.event_json(event, settings.rate())));
        Ok(())
    })
}

/// Replies with a playhead as JSON.
///
/// # Safety
/// The input must be the reply of `player_playhead`.
#[unsafe(no_mangle)]
unsafe extern "C" fn page_playhead() {
    // SAFETY: that reply is a playhead.
    let playhead = unsafe { wire::input_head::<Playhead>() };
    with(&OPENED, |Opened { score, .. }| {
        let members = [
            ("frame", playhead.frame.0.into()),
            ("segment", playhead.segment.map(|segment| score.name(segment)).into()),
            ("bar", playhead.bar_beat.map(|place| place.bar).into()),
            ("beat", playhead.bar_beat.map(|place| place.beat).into()),
            ("fraction", playhead.bar_beat.map(|place| place.fraction).into()),
            ("seconds", playhead.seconds.into()),
            ("length", playhead.length.into()),
            ("tempo", playhead.tempo.into()),
            ("speed", playhead.speed.into()),
            ("paused", playhead.is_paused.into()),
        ];
        wire::send_text(Channel::Reply, &wire::object(&members));
        Ok(())
    })
}
