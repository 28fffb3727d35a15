//! What became of each request, gathered from events.
//!
//! The audit, the plot and the studio all ask which request an event is about, so that is decided only here. A story is
//! kept until its outcome and no longer, so a history may listen for ever.

use std::collections::BTreeMap;

use barline_runtime::{Event, EventKind, Frame, Landing, Request, Subject, Ticket};

/// The most changes without a ticket that are kept. Nothing promises them an outcome, so the oldest is forgotten.
const MOST_SELECTED: usize = 16;

/// One request, or one change that the score asked for by itself, with a listener's own `notes` on it.
pub struct Story<Notes> {
    /// `None` if the score asked.
    pub request: Option<Request>,
    pub stamp: Frame,
    /// The boundary that it is waiting for or has taken, if it has one.
    pub landing: Option<Landing>,
    /// The boundary that it had before the latest event.
    pub earlier_landing: Option<Landing>,
    /// Whether the latest event was its outcome.
    pub is_over: bool,
    pub notes: Notes,
}

/// The stories that have no outcome yet.
#[derive(Default)]
pub struct RequestHistory<Notes> {
    asked: BTreeMap<Ticket, Story<Notes>>,
    /// The score's own changes, oldest first. They are known by their subjects.
    selected: Vec<(Subject, Story<Notes>)>,
    /// The story that has just ended, so that it can be lent once more.
    ended: Option<Story<Notes>>,
}

impl<Notes: Default> Story<Notes> {
    fn new(request: Option<Request>, stamp: Frame) -> Story<Notes> {
        Story { request, stamp, landing: None, earlier_landing: None, is_over: false, notes: Notes::default() }
    }

    fn follow(&mut self, event: &Event) -> &mut Story<Notes> {
        self.earlier_landing = self.landing;
        match event.kind {
            EventKind::Scheduled(landing) | EventKind::Rescheduled(landing) => self.landing = Some(landing),
            EventKind::Deferred(landing) => self.landing = landing,
            EventKind::Waiting(_) => self.landing = None,
            kind => self.is_over = is_outcome(kind),
        }
        self
    }
}

impl<Notes: Default> RequestHistory<Notes> {
    /// Takes the next event, and gives the story that it starts, moves on or ends.
    pub fn hear(&mut self, event: &Event) -> Option<&mut Story<Notes>> {
        let ends = is_outcome(event.kind);
        let story = match (event.kind, event.ticket) {
            (EventKind::Asked(request), Some(ticket)) => {
                self.asked.entry(ticket).or_insert(Story::new(Some(request), event.frame))
            }
            (kind, _) if !ends && !is_on_the_way(kind) => return None,
            (_, Some(ticket)) if ends => self.ended.insert(self.asked.remove(&ticket)?),
            (_, Some(ticket)) => self.asked.get_mut(&ticket)?,
            (_, None) => {
                let place = self.selection_of(event)?;
                if ends { self.ended.insert(self.selected.remove(place).1) } else { &mut self.selected[place].1 }
            }
        };
        Some(story.follow(event))
    }

    /// The story whose bridge starts on a frame. That entry has no ticket, since the target's is the outcome.
    pub fn bridged_on(&self, frame: Frame) -> Option<&Story<Notes>> {
        let is_it = |landing: Landing| landing.via.is_some() && landing.frame == frame;
        self.asked.values().find(|story| story.landing.is_some_and(is_it))
    }

    /// The place in `selected` of the story that an event with no ticket is about, which it may be the first of.
    fn selection_of(&mut self, event: &Event) -> Option<usize> {
        let Subject::Music(_) = event.subject else { return None };
        if event.kind == EventKind::Entered {
            // A group is asked for under its own name, and one of its segments enters, or a bridge does.
            let is_due = |story: &Story<Notes>| story.landing.is_some_and(|landing| landing.frame <= event.frame);
            return self.selected.iter().position(|(subject, story)| *subject == event.subject || is_due(story));
        }
        let is_new = matches!(event.kind, EventKind::Scheduled(_));
        let is_its =
            |(subject, story): &(_, Story<Notes>)| *subject == event.subject && !(is_new && story.landing.is_some());
        self.selected.iter().rposition(is_its).or_else(|| {
            self.selected.drain(..(self.selected.len() + 1).saturating_sub(MOST_SELECTED));
            let stamp = event.landing().map_or(event.frame, |landing| landing.frame - landing.wait);
            self.selected.push((event.subject, Story::new(None, stamp)));
            Some(self.selected.len() - 1)
        })
    }
}

fn is_on_the_way(kind: EventKind) -> bool {
    use EventKind::{Deferred, Rescheduled, Scheduled, Waiting};
    matches!(kind, Scheduled(_) | Rescheduled(_) | Deferred(_) | Waiting(_))
}

/// Unlike [`Event::is_outcome`], this holds with no ticket too.
fn is_outcome(kind: EventKind) -> bool {
    use EventKind::{Applied, Cancelled, Dropped, Entered, Failed, Merged, Replaced};
    matches!(kind, Entered | Applied | Merged(_) | Replaced(_) | Cancelled(_) | Dropped(_) | Failed(_))
}

#[cfg(test)]
mod tests {
    use barline_runtime::{MemoryFiles, Offline, Score, Script, Settings};

    use super::*;

    const SCORE: &str = "tempo = 240\nstart = 'a'\nparameters.x = false\ngroups.g = { segments = ['c'] }\n\
        select = [{ when = 'x', play = 'g' }]\ntransitions = [{ to = 'b', via = 'v' }]\n\
        segments = { a = { bars = 1 }, b = { bars = 1 }, c = { bars = 1 }, v = { bars = 1 } }";

    /// For each story that ends: whether the game asked, its stamp, its boundary, and how many events it had.
    fn endings(script: &str) -> Vec<(bool, i64, Option<i64>, usize)> {
        let score = Score::parse(SCORE, MemoryFiles::new()).unwrap();
        let mut offline = Offline::new(&score, &Script::parse(script, &score).unwrap(), Settings::new(8_000)).unwrap();
        offline.render(&mut vec![0.0; 2 * 40_000]).unwrap();
        let (mut history, mut endings) = (RequestHistory::<usize>::default(), Vec::new());
        for event in offline.events() {
            let Some(story) = history.hear(&event) else { continue };
            story.notes += 1;
            let boundary = story.landing.map(|landing| landing.frame.0);
            endings.extend(story.is_over.then_some((story.request.is_some(), story.stamp.0, boundary, story.notes)));
        }
        assert!(history.asked.is_empty() && history.selected.is_empty());
        endings
    }

    #[test]
    fn a_request_is_followed_through_its_bridge_and_one_that_is_replaced_ends() {
        assert_eq!(endings("0.2s go c\n0.5s go b"), [(true, 1_600, Some(8_000), 3), (true, 4_000, Some(8_000), 3)]);
    }

    #[test]
    fn a_selected_group_ends_with_the_entry_of_its_member() {
        assert_eq!(endings("1.5s set x true").last(), Some(&(false, 12_000, Some(16_000), 2)));
    }
}
