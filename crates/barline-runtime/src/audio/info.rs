//! What a file says about itself.

use std::ops::{Range, RangeInclusive};

use barline_core::time::{Meter, Tempo};

use super::{downmix, fault};
use crate::Result;

const RATES: RangeInclusive<u32> = 1_000..=768_000;
const MOST_HOURS: u64 = 100;

/// A file's format, length and markers. Positions are in its own frames, from the first that is not encoder delay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioInfo {
    /// The format's usual name, such as `"WAV"` or `"Ogg Vorbis"`.
    pub format: &'static str,
    /// Frames a second.
    pub rate: u32,
    /// Channels in the file.
    pub channels: u32,
    /// Its length, without any encoder's padding; at least 1.
    pub frames: u64,
    /// The width of its samples, if they are integers.
    pub bits: Option<u32>,
    /// False for an MP3 that does not state its padding, which is then part of its audio.
    pub gapless: bool,
    /// What is amiss with a file that plays all the same.
    pub flaw: Option<Flaw>,
    /// Its loop: the first frame, and the one after the last.
    pub loop_points: Option<Range<u64>>,
    /// Its markers, in order.
    pub cues: Vec<Cue>,
    /// The tempo that it states.
    pub tempo: Option<Tempo>,
    /// The meter that it states.
    pub meter: Option<Meter>,
    /// WAV's mask of the speakers that the channels feed; 0 for the usual ones.
    pub(super) speakers: u32,
}

/// Something amiss in how a file is put together. All the audio in it plays, but other programs may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// Its header has no length, as when it was written to a pipe.
    NoLength,
    /// A FLAC's header has the length of other audio, as when it was cut without being encoded again.
    OtherLength,
    /// An Ogg's last page is not marked as the last.
    NoEndMark,
    /// An MP3 ends inside a frame.
    ShortFrame,
    /// It is several MP3s, end to end.
    Joined,
}

impl Flaw {
    /// Words that follow the file's name.
    pub fn describe(self) -> &'static str {
        match self {
            Flaw::NoLength => "does not state its length, as if it was written to a pipe",
            Flaw::OtherLength => "states a length that is not its own, as if it was cut from another file",
            Flaw::NoEndMark => "has no mark at the end of its Ogg stream",
            Flaw::ShortFrame => "ends inside an MP3 frame",
            Flaw::Joined => "is several MP3s joined end to end",
        }
    }
}

/// A marker in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cue {
    /// Where it is.
    pub frame: u64,
    /// Its text, which may be empty.
    pub label: String,
}

impl AudioInfo {
    pub(super) fn new(format: &'static str, rate: u32, channels: u32, frames: u64) -> AudioInfo {
        AudioInfo {
            format,
            rate,
            channels,
            frames,
            bits: None,
            gapless: true,
            flaw: None,
            loop_points: None,
            cues: Vec::new(),
            tempo: None,
            meter: None,
            speakers: 0,
        }
    }

    /// Its length in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate)
    }

    /// Refuses what is past a limit, and brings the markers within the audio.
    pub(super) fn checked(mut self) -> Result<AudioInfo> {
        if !RATES.contains(&self.rate) {
            let (rate, lowest, highest) = (self.rate, RATES.start(), RATES.end());
            return Err(fault::unfit(format!("its rate is {rate} Hz, not from {lowest} to {highest} Hz")));
        }
        if self.frames == 0 {
            return Err(fault::unfit("it holds no audio"));
        }
        if self.frames > MOST_HOURS * 3600 * u64::from(self.rate) {
            return Err(fault::unfit(format!("it claims to last more than {MOST_HOURS} hours")));
        }
        self.speakers = downmix::speakers(self.channels, self.speakers)?;
        // Editors disagree on whether a loop's end is its last frame, so many files state one too many.
        let within = self.loop_points.map(|at| at.start..at.end.min(self.frames));
        // A loop of one frame is a blank that an editor filled in.
        self.loop_points = within.filter(|at| at.end.saturating_sub(at.start) > 1);
        self.cues.retain(|cue| cue.frame <= self.frames);
        self.cues.sort_by_cached_key(|cue| cue.frame);
        Ok(self)
    }
}
