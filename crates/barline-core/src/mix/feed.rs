//! Keeps one voice in audio. A voice that runs out ramps down, keeps its place and rejoins in phase (LOAD-3).

use std::sync::Arc;

use super::Pcm;
use crate::model::event::EventKind;
use crate::model::score::{SegmentId, SoundId};
use crate::ramp::Ramp;
use crate::supply::{CHUNK_FRAMES, Chunk, Extent, Fetch, Samples, Supply};
use crate::time::Count;

/// What a feed can do from now to `edge`.
pub(super) struct Fed<F> {
    pub is_fed: bool,
    pub edge: F,
    pub report: Option<EventKind>,
}

pub(crate) struct Feed<F> {
    pub sound: SoundId,
    /// The frame of the sound's first frame.
    pub origin: F,
    /// The ramp around a gap in the audio.
    pub ramp: Ramp<F>,
    /// The frame on which the sound turned out to have nothing to give.
    pub(super) gave_up: F,
    segment: Option<SegmentId>,
    extent: Option<Extent>,
    /// The chunk that is playing, by index. Holding it keeps it safe from eviction.
    playing: Option<(i64, Arc<Chunk>)>,
    /// The chunk after it, which is looked for one ramp early so that there is time to ramp out.
    following: Option<(i64, Option<Arc<Chunk>>)>,
    is_starved: bool,
    /// Whether it plays the [other ending](Chunk::other_ending) of its sound.
    pub takes_other_ending: bool,
}

impl<F: Count> Feed<F> {
    pub(super) fn new(sound: SoundId, segment: Option<SegmentId>, origin: F) -> Self {
        Feed {
            sound,
            origin,
            ramp: Ramp::steady(1.0),
            gave_up: F::NEVER,
            segment,
            extent: None,
            playing: None,
            following: None,
            is_starved: false,
            takes_other_ending: false,
        }
    }

    pub fn extent(&self) -> Option<Extent> {
        self.extent
    }

    fn index_at(&self, frame: F) -> i64 {
        (frame - self.origin) / CHUNK_FRAMES
    }

    fn fetch(&self, index: i64, supply: &mut Supply) -> Option<Arc<Chunk>> {
        match supply.fetch(self.segment, self.sound, index as u32) {
            Fetch::Ready(chunk) => Some(Arc::clone(chunk)),
            Fetch::Beyond | Fetch::Late | Fetch::Failed => None,
        }
    }

    /// Learns the sound's length, which even a silent voice needs in order to end.
    pub(super) fn look_up_extent(&mut self, now: F, pass_end: F, supply: &mut Supply) {
        if self.extent.is_none() {
            match supply.fetch(self.segment, self.sound, self.index_at(now) as u32) {
                Fetch::Ready(chunk) => self.extent = Some(chunk.extent),
                Fetch::Beyond => self.gave_up = now,
                // A layer waits out its pass, in case the load is tried again. It is reported as starved either way.
                Fetch::Failed if pass_end == F::NEVER => self.gave_up = now + 1,
                Fetch::Late | Fetch::Failed => {}
            }
        }
    }

    pub(super) fn advance(&mut self, now: F, until: F, is_wanted: bool, ramp: i64, supply: &mut Supply) -> Fed<F> {
        if !is_wanted || now >= until {
            (self.playing, self.following) = (None, None);
            return Fed { is_fed: false, edge: F::NEVER, report: None };
        }
        let index = self.index_at(now);
        let chunk_end = self.origin + (index + 1) * CHUNK_FRAMES;
        let was_starved = self.is_starved;
        if self.playing.as_ref().is_none_or(|playing| playing.0 != index) {
            let in_hand = self.following.take().filter(|following| following.0 == index).and_then(|found| found.1);
            self.playing = in_hand.or_else(|| self.fetch(index, supply)).map(|chunk| (index, chunk));
            self.is_starved = self.playing.is_none();
            if was_starved && !self.is_starved {
                self.ramp = Ramp::linear(now, now + ramp, 0.0, 1.0);
            }
        }
        let looks_ahead = self.playing.is_some() && self.following.is_none() && chunk_end < until;
        if looks_ahead && now >= chunk_end - ramp {
            let following = self.fetch(index + 1, supply);
            if following.is_none() {
                self.ramp = Ramp::linear(now, chunk_end, self.ramp.value_at(now), 0.0);
                self.is_starved = true;
            }
            self.following = Some((index + 1, following));
        }
        let report = if self.is_starved { EventKind::Starved } else { EventKind::Rejoined };
        Fed {
            is_fed: self.playing.is_some(),
            edge: if looks_ahead && now < chunk_end - ramp { chunk_end - ramp } else { chunk_end },
            report: (self.is_starved != was_starved).then_some(report),
        }
    }

    #[inline(always)]
    pub(super) fn source(&self, first: F, frames: usize) -> Option<Pcm<'_>> {
        let start = 2 * ((first - self.origin) % CHUNK_FRAMES) as usize;
        let chunk = &self.playing.as_ref()?.1;
        if let Some(samples) = chunk.other_ending.as_ref().filter(|_| self.takes_other_ending) {
            return samples.get(start..start + 2 * frames).map(Pcm::F32);
        }
        match &chunk.samples {
            Samples::F32(samples) => samples.get(start..start + 2 * frames).map(Pcm::F32),
            Samples::I16(samples) => samples.get(start..start + 2 * frames).map(Pcm::I16),
        }
    }
}
