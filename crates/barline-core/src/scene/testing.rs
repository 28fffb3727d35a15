//! A world for unit tests, in which a score's start is playing and all audio is there.

use std::sync::Arc;

use super::{Scene, World};
use crate::model::event::Event;
use crate::model::score::{Score, SegmentId, SoundId};
use crate::plan::testing::{arranged, course, present};
use crate::supply::{Aligned, CHUNK_FRAMES, Chunk, Demand, Extent, Fetch, Samples, Store, Trouble, Update};
use crate::time::Frame;

/// Every sound is a steady 1, for as long as its pass.
struct Ones(Arc<Chunk>);

impl Store for Ones {
    fn update(&mut self, _: Frame) -> Update {
        Update { changed: false, next: Frame::NEVER }
    }

    fn fetch(&mut self, _: SoundId, _: u32) -> Fetch<'_> {
        Fetch::Ready(&self.0)
    }

    fn demand(&mut self, _: Demand<'_>) {}
}

pub struct Bench {
    pub world: World,
    pub events: Vec<Event>,
}

impl Bench {
    pub fn playing(score: Score) -> Bench {
        let samples = Samples::F32(Aligned::from(&[1.0; 2 * CHUNK_FRAMES as usize][..]));
        let chunk =
            Chunk { samples, other_ending: None, extent: Extent { frames: 1 << 40, seamless: true, fork: None } };
        let (arrangement, capacity) = arranged(score.clone());
        let mut world = World::new(arrangement, Box::new(Ones(Arc::new(chunk))), &capacity);
        *world.course.edit() = course(score);
        Bench { world, events: Vec::new() }
    }

    pub fn move_to(&mut self, frame: i64) {
        self.world.present = present(frame);
    }

    /// Makes a segment's audio fail to load.
    pub fn lose(&mut self, segment: SegmentId) {
        self.world.supply.rehearse(segment, Some(Trouble::Missing)).unwrap();
    }

    pub fn act<T>(&mut self, act: impl FnOnce(&mut Scene<'_>) -> T) -> T {
        act(&mut self.world.scene(&mut |event| self.events.push(event)))
    }

    /// The ticket and the kind of each event that has a ticket.
    pub fn story(&self) -> Vec<String> {
        self.told(|event| event.ticket.is_some())
    }

    /// The same for outcomes alone.
    pub fn outcomes(&self) -> Vec<String> {
        self.told(Event::is_outcome)
    }

    fn told(&self, is_wanted: impl Fn(&Event) -> bool) -> Vec<String> {
        let line = |event: &Event| format!("{} {:?}", event.ticket.unwrap().0, event.kind);
        self.events
            .iter()
            .filter(|event| is_wanted(event))
            .map(|event| line(event).split('(').next().unwrap().into())
            .collect()
    }
}
