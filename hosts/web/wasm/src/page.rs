//! The main thread's instance: from text to requests, and from events to JSON.

use barline::script::parse_request;
use barline::{BusId, ClipId, Error, Event, GroupId, Handle, Id, ParameterId, Playhead, Request, Score};
use barline::{SegmentId, StingerId};
use barline_runtime::conductor::{parse_state, state_entry};
use barline_runtime::report::Members;

use crate::wire::{self, Channel};
use crate::{OPENED, OpenScore, with};

/// Replies with the score's names and warnings.
#[unsafe(no_mangle)]
extern "C" fn page_contents() {
    fn names<H: Handle>(score: &Score) -> impl Iterator<Item = &str> {
        score.names::<H>().map(|(_, name)| name)
    }
    with(&OPENED, |OpenScore { score, .. }| {
        let mut members = Members::default();
        members.add_texts("segments", names::<SegmentId>(score));
        members.add_texts("groups", names::<GroupId>(score));
        members.add_texts("parameters", names::<ParameterId>(score));
        members.add_texts("stingers", names::<StingerId>(score));
        members.add_texts("clips", names::<ClipId>(score));
        members.add_texts("buses", names::<BusId>(score));
        members.add_texts("warnings", score.warnings().iter().map(Error::to_string));
        wire::send_text(Channel::Reply, &members.finish());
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
        let requests = parse_state(&wire::input_text(), score, settings.rate())?;
        requests.iter().copied().for_each(reply_with);
        state_entry(&requests)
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

/// Replies with a playhead as JSON.
///
/// # Safety
/// The input must be the reply of `player_playhead`.
#[unsafe(no_mangle)]
unsafe extern "C" fn page_playhead() {
    // SAFETY: that reply is a playhead.
    let playhead = unsafe { wire::input_head::<Playhead>() };
    with(&OPENED, |OpenScore { score, .. }| {
        let mut members = Members::default();
        members.add("frame", playhead.frame.0);
        members.add_some_text("segment", playhead.segment.map(|segment| score.name(segment)));
        members.add_some("bar", playhead.bar_beat.map(|place| place.bar));
        members.add_some("beat", playhead.bar_beat.map(|place| place.beat));
        members.add_some("fraction", playhead.bar_beat.map(|place| place.fraction));
        members.add("seconds", playhead.seconds);
        members.add("length", playhead.length);
        members.add_some("tempo", playhead.tempo);
        members.add("speed", playhead.speed);
        members.add("paused", playhead.is_paused);
        wire::send_text(Channel::Reply, &members.finish());
        Ok(())
    })
}
