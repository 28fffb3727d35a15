//! How far loading has got, for a loading screen.

/// The share for opening the files. Until that is over, how much there is to read is not known.
const OPENING: f32 = 0.1;

/// A share from 0 to 1 that only rises, until it has reached 1 and there is more to read.
#[derive(Default)]
pub(super) struct Gauge {
    share: f32,
    /// The reads that were left at the last look.
    left: usize,
}

impl Gauge {
    /// `left` does not count reads for what is playing, which never end.
    pub(super) fn update(&mut self, left: usize, is_opening: bool, is_idle: bool) -> f32 {
        let before = std::mem::replace(&mut self.left, left);
        if is_idle {
            (self.share, self.left) = (1.0, 0);
        } else if self.share == 1.0 {
            self.share = if left > 0 { 0.0 } else { 1.0 };
        } else if left < before {
            let end = if is_opening { OPENING } else { 0.99 };
            self.share += (end - self.share).max(0.0) * (before - left) as f32 / before as f32;
        }
        self.share
    }
}
