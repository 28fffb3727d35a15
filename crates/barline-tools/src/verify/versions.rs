//! The versions of a score that a render went through, since an event's handles are those of its own time.

use std::sync::Arc;

use barline_runtime::Score;

/// Each with the frame from which it has all that events name.
#[derive(Default)]
pub struct Versions(Vec<(i64, Score)>);

impl Versions {
    pub fn note(&mut self, frame: i64, score: &Score) {
        if self.0.last().is_none_or(|(_, last)| !Arc::ptr_eq(last.model(), score.model())) {
            self.0.push((frame, score.clone()));
        }
    }

    /// The one for a frame or, if none has been noted, `first`.
    pub fn at<'a>(&'a self, frame: i64, first: &'a Score) -> &'a Score {
        self.0[..self.0.partition_point(|version| version.0 <= frame)].last().map_or(first, |version| &version.1)
    }
}
