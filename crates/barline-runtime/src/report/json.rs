//! An event as a line of JSON. `docs/events.md` lists the keys.

use barline_core::model::event::{Event, EventKind, Landing, Mark, Subject};
use barline_core::model::score::Id;
use barline_core::time::BarBeat;

use super::{Members, explain::explain, kind_name, mark_name, reason_of, reason_texts, subject};
use crate::Score;
use crate::script::{format_grid, format_request};

impl Members {
    fn add_place(&mut self, place: BarBeat) {
        self.add("bar", place.bar);
        self.add("beat", place.beat);
        let fraction = (f64::from(place.fraction) * 1e6).round() / 1e6;
        self.add_some("fraction", (fraction > 0.0).then_some(fraction));
    }
}

pub(super) fn line(score: &Score, event: &Event, rate: u32) -> String {
    let mut members = Members::default();
    members.add("frame", event.frame.0);
    members.add_text("event", kind_name(&event.kind));
    add_subject(&mut members, score, event);
    if let Some(landing) = event.landing() {
        add_landing(&mut members, score, &landing, rate);
    }
    members.add_some("ticket", event.ticket.map(|ticket| ticket.0));
    members.add_some("outcome", event.is_outcome().then_some(true));
    members.add_some_text("reason", reason_of(event).map(|reason| reason_texts(reason).0));
    match event.kind {
        EventKind::Asked(request) => members.add_text("request", &format_request(&request, score)),
        EventKind::Merged(merge) => members.add_some("into", merge.into.map(|ticket| ticket.0)),
        EventKind::Replaced(by) => members.add_some("by", by.map(|ticket| ticket.0)),
        EventKind::Mark(mark) => add_mark(&mut members, score, mark),
        EventKind::Upcoming(mark) => {
            members.add_text("mark", mark_name(&mark));
            add_mark(&mut members, score, mark);
        }
        EventKind::Outage(outage) => {
            members.add("position", outage.position);
            outage.usage.into_iter().for_each(|number| members.add("use", number));
        }
        EventKind::DeviceOpened(rate) => members.add("rate", rate),
        _ => {}
    }
    members.finish()
}

/// The course of a request names its subject with `to`, as the contract has it, and any other event with `name`.
fn add_subject(members: &mut Members, score: &Score, event: &Event) {
    use EventKind::*;
    let has_boundary = matches!(event.kind, Scheduled(_) | Rescheduled(_) | Deferred(_) | Waiting(_) | Entered);
    let has_outcome = matches!(event.kind, Applied | Merged(_) | Replaced(_) | Cancelled(_) | Dropped(_) | Failed(_));
    let is_request = has_boundary || has_outcome;
    if let Some((what, name)) = subject(score, event.subject).or(is_request.then_some(("request", ""))) {
        members.add_text("what", what);
        members.add_text(if is_request || matches!(event.kind, Asked(_)) { "to" } else { "name" }, name);
    }
    if let Subject::Layer(segment, _) = event.subject {
        members.add_text("segment", score.name(segment));
    }
}

fn add_landing(members: &mut Members, score: &Score, landing: &Landing, rate: u32) {
    members.add("at", landing.frame.0);
    if let Some(place) = landing.bar_beat {
        members.add_place(place);
    }
    members.add("wait", landing.wait);
    members.add_some("lead_in", (landing.lead_in != 0).then_some(landing.lead_in));
    members.add_text("grid", &format_grid(landing.grid, score));
    members.add_some("written", landing.is_written.then_some(true));
    members.add_some("rule", landing.rule.map(|rule| rule.index() + 1));
    members.add_some_text("via", landing.via.map(|bridge| score.name(bridge)));
    members.add_text("why", &explain(score, landing, rate));
}

fn add_mark(members: &mut Members, score: &Score, mark: Mark) {
    match mark {
        Mark::Bar(place) | Mark::Beat(place) => members.add_place(place),
        Mark::Cue(cue, place) => {
            members.add_text("cue", score.name(cue));
            members.add_place(place);
        }
        Mark::Tick(grid, place) => {
            members.add_text("grid", &format_grid(grid, score));
            members.add_place(place);
        }
        _ => {}
    }
}
