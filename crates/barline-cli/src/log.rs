//! Events as a table for people: each request beside the bar and the frame on which it lands.

use std::io::{self, IsTerminal};

use barline::{Event, EventKind, Frame, Score, Subject, script};
use unicode_width::UnicodeWidthStr;

use crate::terminal;

/// The columns before the words: those of the time and the request.
const INDENT: usize = 30;

/// Turns events into entries. Bars, beats and the like are left out.
pub struct Log {
    rate: u32,
    /// The last request, until it is known whether an answer will share its entry.
    asked: Option<(Frame, String)>,
    entries: Vec<LogEntry>,
}

/// One thing that happened.
pub struct LogEntry {
    seconds: Option<f64>,
    request: String,
    words: String,
}

impl Log {
    pub fn new(rate: u32) -> Log {
        Log { rate, asked: None, entries: Vec::new() }
    }

    pub fn add(&mut self, event: &Event, score: &Score) {
        let place = match event.kind {
            EventKind::Mark(_) | EventKind::Upcoming(_) | EventKind::Finished => return,
            EventKind::DeviceOpened(_) if event.frame == Frame(0) => return,
            EventKind::Applied if event.subject == Subject::None => return,
            EventKind::Asked(request) => {
                self.reach(Frame::NEVER);
                self.asked = Some((event.frame, script::format_request(&request, score)));
                return;
            }
            EventKind::Entered | EventKind::Applied | EventKind::Joined | EventKind::Left => {
                format!(" on frame {}", event.frame)
            }
            _ => String::new(),
        };
        self.reach(event.frame);
        let request = self.asked.take_if(|(stamp, _)| *stamp == event.frame).map(|(_, request)| request);
        let mut words = score.describe(event, self.rate) + &place;
        if let EventKind::Scheduled(landing) = event.kind
            && (landing.skipped.is_some() || landing.is_hurried || landing.bend != 0.0 || landing.is_off_grid)
        {
            words = format!("{words}\nwhy: {}", score.explain(&landing, self.rate));
        }
        self.push(event.frame, request.unwrap_or_default(), words);
    }

    /// Adds words that are not about an event.
    pub fn note(&mut self, words: String) {
        self.entries.push(LogEntry { seconds: None, request: String::new(), words });
    }

    /// Says that every event before a frame has been added.
    pub fn reach(&mut self, frame: Frame) {
        if let Some((stamp, request)) = self.asked.take_if(|(stamp, _)| *stamp < frame) {
            self.push(stamp, request, String::new());
        }
    }

    /// The entries since the last call.
    pub fn take(&mut self) -> Vec<LogEntry> {
        std::mem::take(&mut self.entries)
    }

    /// Prints them on standard output. In a terminal, they are wrapped to it.
    pub fn print(&mut self) -> io::Result<()> {
        self.take().iter().try_for_each(|entry| {
            let size = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
            let width = size.map(|(width, _)| width.into()).filter(|&width| width > 0).unwrap_or(usize::MAX);
            entry.lines(width).iter().try_for_each(terminal::say)
        })
    }

    fn push(&mut self, frame: Frame, request: String, words: String) {
        self.entries.push(LogEntry { seconds: Some(frame.seconds(self.rate)), request, words });
    }
}

impl LogEntry {
    /// Its rows in a table of this width.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let time = self.seconds.map(|seconds| format!("{seconds:.3} s")).unwrap_or_default();
        let mut lines = vec![format!("{time:>9}  {}", self.request).trim_end().to_owned()];
        for (row, words) in wrap(&self.words, width.saturating_sub(INDENT).max(20)).into_iter().enumerate() {
            let start = lines.pop_if(|start| row == 0 && start.width() < INDENT).unwrap_or_default();
            lines.push(format!("{start}{}{words}", " ".repeat(INDENT - start.width())));
        }
        lines
    }
}

/// The text in rows of at most a width, except where one word is wider.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for line in text.lines() {
        for (place, word) in line.split(' ').enumerate() {
            match rows.last_mut().filter(|row| place > 0 && row.width() + word.width() < width) {
                Some(row) => row.extend([" ", word]),
                None => rows.push(word.into()),
            }
        }
    }
    rows
}
