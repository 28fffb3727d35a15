//! A picture of some audio, its bars, and each request from its stamp to its boundary.

mod draw;
mod lanes;
mod svg;

use std::ops::Range;

use barline_runtime::{Event, EventKind, Mark, Score, Subject};

use self::lanes::RequestLanes;

/// The columns of the waveform, which is as wide as the timeline.
const COLUMNS: usize = 852;

/// Gathers what is to be drawn, in little memory however long the audio is.
pub struct Plot {
    rate: u32,
    frames: i64,
    /// The lowest and the highest sample in each column.
    columns: Vec<(f32, f32)>,
    next_frame: i64,
    /// The frame and the number of each bar.
    bars: Vec<(i64, i32)>,
    /// The frame on which each pass starts, with what it is of.
    passes: Vec<(i64, String)>,
    lanes: RequestLanes,
    faults: Vec<(Range<i64>, String)>,
}

impl Plot {
    /// An empty picture of so many frames.
    pub fn new(rate: u32, frames: i64) -> Plot {
        Plot {
            rate,
            frames: frames.max(1),
            columns: vec![(0.0, 0.0); COLUMNS],
            next_frame: 0,
            bars: Vec::new(),
            passes: Vec::new(),
            lanes: RequestLanes::default(),
            faults: Vec::new(),
        }
    }

    /// Takes the next frames of interleaved stereo.
    pub fn add_audio(&mut self, samples: &[f32]) {
        for &[left, right] in samples.as_chunks().0 {
            if let Some((low, high)) = self.columns.get_mut((self.next_frame * COLUMNS as i64 / self.frames) as usize) {
                (*low, *high) = (low.min(left).min(right), high.max(left).max(right));
            }
            self.next_frame += 1;
        }
    }

    /// Takes the next event, with the version of the score that has its names.
    pub fn add_event(&mut self, event: &Event, score: &Score) {
        match (event.kind, event.subject) {
            _ if event.frame.0 >= self.frames => return,
            (EventKind::Mark(Mark::Bar(place)), Subject::Music(_)) => self.bars.push((event.frame.0, place.bar)),
            (EventKind::Entered | EventKind::Mark(Mark::Loop), Subject::Music(target)) => {
                let name = if target.group().is_some() { "rest" } else { score.target_name(target) };
                self.passes.push((event.frame.0, name.into()));
            }
            _ => {}
        }
        self.lanes.add(event, score, self.rate);
    }

    /// Marks frames in which something is wrong.
    pub fn add_fault(&mut self, frames: Range<i64>, words: String) {
        self.faults.push((frames, words));
    }

    /// The picture, as SVG.
    pub fn svg(&self, title: &str) -> String {
        draw::draw(self, title)
    }
}
