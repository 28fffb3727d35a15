//! Writes down what decides the audio (TIME-5): each request with its stamp, and each time that audio was late.

use std::collections::HashMap;

use barline_core::model::score::FileId;

use crate::script::{Action, Line};
use crate::{Duration, Event, EventKind, Frame, Reason, Script, Subject, Ticket};

#[derive(Clone, Default)]
pub(super) struct Recorder {
    lines: Vec<Line>,
    /// A script names a request by its line, counted from 1.
    line_of: HashMap<Ticket, Ticket>,
    /// The line and the first frame of each outage that has not ended.
    outages: HashMap<(FileId, i64, u32), (usize, Frame)>,
}

fn frames(count: i64) -> Duration {
    Duration::Frames(count.max(0) as u64)
}

impl Recorder {
    pub fn note(&mut self, event: &Event) {
        match (event.kind, event.subject, event.ticket) {
            (EventKind::Asked(mut request), _, Some(ticket)) => {
                if let Some(named) = request.ticket_mut() {
                    *named = self.line_of.get(named).copied().unwrap_or(Ticket(0));
                }
                self.lines.push(Line::new(frames(event.frame.0), request));
                self.line_of.extend((ticket != Ticket(0)).then_some((ticket, Ticket(self.lines.len() as u64))));
            }
            (EventKind::Outage(outage), Subject::File(file), _) => {
                let (position, usage) = (outage.position, outage.usage);
                if let Some((line, from)) = self.outages.remove(&(file, position, usage.unwrap_or(1))) {
                    end_outage(&mut self.lines[line], event.frame - from);
                }
                if let Some(reason) = outage.reason {
                    self.outages.insert((file, position, usage.unwrap_or(1)), (self.lines.len(), event.frame));
                    let failed = reason == Reason::LoadFailed;
                    self.lines.push(Line::new(
                        frames(event.frame.0),
                        Action::Outage { file, position, usage, length: frames(0), failed },
                    ));
                }
            }
            _ => {}
        }
    }

    /// If the score `has_changed`, a file that had one use when it was late may have had more since.
    pub fn script(&self, end: Frame, has_changed: bool) -> Script {
        let mut lines = self.lines.clone();
        for line in lines.iter_mut().filter(|_| has_changed) {
            if let Action::Outage { usage, .. } = &mut line.action {
                usage.get_or_insert(1);
            }
        }
        self.outages.values().for_each(|&(line, from)| end_outage(&mut lines[line], end - from));
        lines.into_iter().chain([Line::new(frames(end.0), Action::End)]).collect()
    }
}

fn end_outage(line: &mut Line, after: i64) {
    if let Action::Outage { length, .. } = &mut line.action {
        *length = frames(after);
    }
}
