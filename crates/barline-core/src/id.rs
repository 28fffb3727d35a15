//! Typed indices, so that a segment's id cannot look up a parameter.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// An index into one kind of [`Table`]. Hosts in other languages pass ids as these numbers.
pub trait Id: Copy {
    /// The id with this index.
    fn from_index(index: usize) -> Self;
    /// This id's index.
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl Id for $name {
            fn from_index(index: usize) -> Self {
                $name(u32::try_from(index).unwrap_or(u32::MAX))
            }
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A handle for a segment. Like every handle, it outlives a reload.
    SegmentId,
    /// A handle for a group of segments.
    GroupId,
    /// A handle for a parameter.
    ParameterId,
    /// A handle for a stinger.
    StingerId,
    /// A handle for a clip.
    ClipId,
    /// A handle for a named clock.
    ClockId,
    /// A handle for a bus.
    BusId,
    /// A handle for the cues of one name.
    CueId,
    /// A handle for an audio file.
    FileId,
    /// A handle for the state of a sequence, a shuffle or a random choice.
    ChoiceId,
    /// A rule's place among the score's transitions.
    RuleId,
    /// A file as prepared for one use at one rate.
    SoundId,
    /// A handle for the layers of one name.
    LayerId,
    /// A signal of the mix.
    StripId,
    /// A number of the mix that follows a parameter.
    ControlId,
}

impl StripId {
    /// The whole output.
    pub const MASTER: StripId = StripId(0);
    /// That of the bus `main`.
    pub const MAIN: StripId = StripId(1);
}

/// A list that is indexed by one kind of id.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I: Id, T> Table<I, T> {
    /// An empty table that can take this many items without allocating.
    pub fn with_capacity(capacity: usize) -> Self {
        Table(Vec::with_capacity(capacity), PhantomData)
    }

    /// Adds an item and gives its id.
    pub fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::from_index(self.0.len() - 1)
    }

    /// The item, if the id is one of this table's.
    pub fn get(&self, id: I) -> Option<&T> {
        self.0.get(id.index())
    }

    /// The items with their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (I, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, item)| (I::from_index(index), item))
    }

    /// The items.
    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    /// The items, to change.
    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.0.iter_mut()
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes this table equal to another, without allocating if it has the capacity.
    pub fn copy_from(&mut self, other: &Self)
    where
        T: Clone,
    {
        self.0.clear();
        self.0.extend_from_slice(&other.0);
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Table(Vec::new(), PhantomData)
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Table(items.into_iter().collect(), PhantomData)
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}
