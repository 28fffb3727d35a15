//! The story of each request, gathered from events.

use barline_runtime::script::format_request;
use barline_runtime::{Event, EventKind, Landing, Request, Score, Subject, Target, Ticket};

/// The most requests that are drawn.
const MOST_LANES: usize = 48;

/// One request, or one change that the score made by itself.
#[derive(Default)]
pub struct Lane {
    ticket: Option<Ticket>,
    request: Option<Request>,
    subject: Option<Subject>,
    /// What was asked.
    pub label: String,
    /// What came of it, unless it simply took effect on its stamp.
    pub words: String,
    /// Why it took no earlier boundary, if it passed one over.
    pub reason: String,
    pub stamp: i64,
    /// Its latest boundary.
    pub landing: Option<Landing>,
    /// The frames of boundaries that it passed over.
    pub skipped: Vec<i64>,
    /// The frame of its outcome, and whether that was to take effect.
    pub outcome: Option<(i64, bool)>,
    /// How many later requests it also stands for.
    pub repeats: usize,
}

#[derive(Default)]
pub struct RequestLanes {
    pub lanes: Vec<Lane>,
    /// The requests for which there was no room.
    pub left_out: usize,
}

impl RequestLanes {
    pub fn add(&mut self, event: &Event, score: &Score, rate: u32) {
        let (frame, words) = (event.frame.0, || score.describe(event, rate));
        match (event.kind, event.subject, self.lane_of(event)) {
            (EventKind::Asked(request), ..) => {
                match self.lanes.iter_mut().rfind(|lane| lane.is_repeated_by(request, frame, rate)) {
                    Some(lane) => lane.repeats += 1,
                    None => {
                        let label = format!("{} s: {}", seconds(frame, rate), format_request(&request, score));
                        self.open(event, Some(request), label, frame);
                    }
                }
                return;
            }
            (EventKind::Scheduled(landing), Subject::Music(target), None) if event.ticket.is_none() => {
                let label = format!("the score picks {}", score.target_name(target));
                self.open(event, None, label, landing.frame.0 - landing.wait);
            }
            (EventKind::Joined | EventKind::Left | EventKind::Starved | EventKind::Rejoined, _, None) => {
                self.open(event, None, words(), frame);
            }
            _ => {}
        }
        let Some(lane) = self.lane_of(event).map(|index| &mut self.lanes[index]) else { return };
        if let Some(landing) = event.landing() {
            let passed = lane.landing.filter(|_| matches!(event.kind, EventKind::Deferred(_))).map(|old| old.frame);
            lane.skipped.extend(passed.into_iter().chain(landing.skipped.map(|skipped| skipped.frame)).map(|at| at.0));
            (lane.landing, lane.words) = (Some(landing), landing_words(event.subject, &landing, score, rate));
            lane.reason = reason(landing, score, rate);
        }
        match event.kind {
            EventKind::Entered | EventKind::Applied | EventKind::Joined | EventKind::Left => {
                let bridged = lane.landing.filter(|landing| landing.via.is_some());
                lane.outcome = Some((bridged.map_or(frame, |landing| landing.frame.0), true));
            }
            EventKind::Scheduled(_) | EventKind::Rescheduled(_) | EventKind::Deferred(Some(_)) => {}
            EventKind::Mark(_) | EventKind::Upcoming(_) => {}
            EventKind::Waiting(_) | EventKind::Deferred(None) => lane.words = words(),
            EventKind::Starved | EventKind::Rejoined => lane.outcome = Some((frame, false)),
            _ => (lane.outcome, lane.words, lane.reason) = (Some((frame, false)), words(), String::new()),
        }
    }

    /// The unfinished lane that an event belongs to.
    fn lane_of(&self, event: &Event) -> Option<usize> {
        let is_its =
            |lane: &Lane| lane.ticket == event.ticket && (lane.ticket.is_some() || lane.subject == Some(event.subject));
        self.lanes.iter().rposition(|lane| lane.outcome.is_none() && is_its(lane))
    }

    fn open(&mut self, event: &Event, request: Option<Request>, label: String, stamp: i64) {
        if self.lanes.len() == MOST_LANES {
            self.left_out += 1;
            return;
        }
        let (ticket, subject) = (event.ticket, Some(event.subject));
        self.lanes.push(Lane { ticket, request, subject, label, stamp, ..Lane::default() });
    }
}

fn seconds(frame: i64, rate: u32) -> f64 {
    (1e3 * frame as f64 / f64::from(rate)).round() / 1e3
}

fn landing_words(subject: Subject, landing: &Landing, score: &Score, rate: u32) -> String {
    let verb = match (subject, landing.via) {
        (_, Some(bridge)) => format!("the bridge {} enters", score.name(bridge)),
        (Subject::Music(Target::Stop), _) => "stops".into(),
        (Subject::Music(_), _) => "enters".into(),
        (Subject::Stinger(_) | Subject::Clip(_), _) => "sounds".into(),
        _ => "takes effect".into(),
    };
    format!("{verb} at {} s, on frame {}", seconds(landing.frame.0, rate), landing.frame)
}

/// The engine's explanation, less its first clause, which names the grid.
fn reason(mut landing: Landing, score: &Score, rate: u32) -> String {
    landing.rule = None;
    score.explain(&landing, rate).split_once("; ").map(|(_, reason)| reason.into()).unwrap_or_default()
}

impl Lane {
    /// A flood of one request, or a second of a parameter that is set on every frame of a game, takes one lane.
    fn is_repeated_by(&self, request: Request, frame: i64, rate: u32) -> bool {
        match (self.request, request) {
            (Some(Request::Set(own, ..)), Request::Set(other, ..)) => own == other && frame - self.stamp < rate.into(),
            (own, _) => own == Some(request) && self.outcome.is_none(),
        }
    }
}
