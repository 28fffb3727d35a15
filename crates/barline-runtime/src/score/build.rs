//! Building a score in code.
//!
//! Each table of the score format is a type here and each of its keys is a method, so the format's reference holds
//! for both. A method takes what the key takes in TOML, such as `4` or `"1 beat"`, or a typed value such as a
//! `Duration`. Nothing is checked until [`ScoreBuilder::build`].
//!
//! ```
//! use barline::build::{Layer, Segment, Transition};
//! use barline::{Audio, Score};
//!
//! let bar = || Audio::new(vec![0.0; 96_000], 1, 48_000);
//! let drums = Layer::new().file("drums").when("threat >= 0.5").fade("1 beat");
//! let score = Score::builder()
//!     .audio("pad", bar())
//!     .audio("drums", bar())
//!     .tempo(120)
//!     .start("explore")
//!     .parameter("threat", 0)
//!     .segment("explore", Segment::new().bars(1).layer("pad", "pad").layer("drums", drums))
//!     .transition(Transition::new().to("stop").fade_out("2 bars"))
//!     .build()?;
//! assert!(score.segment("explore").is_ok());
//! # Ok::<(), barline::Error>(())
//! ```
//!
//! To schedule sounds with no music at all, give it only clips and clocks:
//!
//! ```
//! use barline::{Audio, Score};
//!
//! let click = Audio::new(vec![1.0], 1, 48_000);
//! let score = Score::builder().audio("click", click).clip("click", "click").clock("rhythm", 174).build()?;
//! assert!(score.clip("click").is_ok() && score.clock("rhythm").is_ok());
//! # Ok::<(), barline::Error>(())
//! ```

mod value;

use std::sync::Arc;

pub use value::Value;

use value::BuiltTable;

use crate::{Files, MemoryFiles, Result, Score};

/// A score under construction, from [`Score::builder`]. Setting a key again replaces it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ScoreBuilder {
    pub(super) table: BuiltTable,
    files: MemoryFiles,
}

impl ScoreBuilder {
    /// Adds audio under a name that `file` keys can use: an [`Audio`](crate::Audio), or the bytes of an encoded file.
    pub fn audio(mut self, name: &str, audio: impl Into<Arc<[u8]>>) -> Self {
        self.files.insert(name, audio);
        self
    }

    /// The score, over the audio that was added. It fails as a written score would, and quotes the key at fault.
    pub fn build(mut self) -> Result<Score> {
        let files = std::mem::take(&mut self.files);
        self.build_in(files)
    }

    /// The score, over another source of files in place of any audio that was added.
    pub fn build_in(self, files: impl Files + 'static) -> Result<Score> {
        let text = self.table.to_toml();
        Score::parse(&text, files).map_err(|error| {
            // The caller has never seen these lines, so the heading says where the fault is.
            let above = text.lines().take(error.line().unwrap_or(0));
            match above.filter(|line| line.starts_with('[')).last() {
                Some(heading) => error.context(format_args!("in {heading}")),
                None => error,
            }
        })
    }
}

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[must_use]
        pub struct $name {
            pub(super) table: BuiltTable,
        }

        impl $name {
            /// One with no key set.
            pub fn new() -> Self {
                Self::default()
            }
        }

        impl From<$name> for Value {
            fn from(built: $name) -> Value {
                built.table.into()
            }
        }
    )*};
}

tables! {
    /// Something that the game reports. A number, a boolean or a list of states may stand for one.
    Parameter,
    /// A stretch of music that plays in passes. It needs `bars`, `length` or loop points.
    Segment,
    /// A new tempo or meter within a segment.
    Change,
    /// Where a segment's loop starts and ends.
    LoopPoints,
    /// One stem of a segment. A path may stand for one.
    Layer,
    /// A part of a file, with its place in a pass. A path may stand for one.
    Region,
    /// A fade with a place or a curve of its own. A duration may stand for one.
    Fade,
    /// A layer's gain as a function of a parameter. The parameter's name may stand for one.
    Follow,
    /// Segments and groups that play in turn. A list of their names may stand for one.
    Group,
    /// One line of the list that turns parameters into music.
    Select,
    /// A rule for how the music changes.
    Transition,
    /// A phrase that sounds once over the music. A path may stand for one.
    Stinger,
    /// A stinger's audio over one segment or group. A path may stand for one.
    Over,
    /// How a stinger lowers the music. A gain may stand for one.
    Duck,
    /// Voices and other buses that share effects, a gain and a way out. A gain may stand for one.
    Bus,
    /// A filter, a delay, a reverb or a compressor. Its type may stand for one.
    Effect,
    /// A gain, a pan or a number of an effect, as a function of a parameter.
    Control,
    /// A sound that a programmer schedules directly. A path may stand for one.
    Clip,
    /// A grid that runs beside the score's own. A tempo may stand for one.
    Clock,
}

impl Segment {
    /// Takes its cues from the markers in its audio, in place of any that were added.
    pub fn cues_from_file(mut self) -> Self {
        self.table.set("cues", "file".into());
        self
    }
}
