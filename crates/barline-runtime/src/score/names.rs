//! From names to ids. A score that replaces another starts from its names, so that no id changes its meaning.

use std::collections::HashMap;
use std::marker::PhantomData;

use barline_core::model::score::{BusId, ChoiceId, ClipId, ClockId, CueId, FileId, GroupId, Id, ParameterId};
use barline_core::model::score::{LayerId, SegmentId, StingerId, StripId, Target};

use crate::text::{is_keyword, nfc, unknown};
use crate::{Error, ErrorKind, Result};

/// The names of one kind of thing, by index.
#[derive(Clone, Debug, Default)]
pub struct NameList {
    /// Each name, and whether this score has it or only an earlier one did.
    entries: Vec<(String, bool)>,
    indices: HashMap<String, usize>,
}

impl NameList {
    fn declare(&mut self, name: &str) -> usize {
        let index = *self.indices.entry(name.into()).or_insert(self.entries.len());
        match self.entries.get_mut(index) {
            Some(entry) => entry.1 = true,
            None => self.entries.push((name.into(), true)),
        }
        index
    }

    fn get(&self, name: &str) -> Option<usize> {
        self.indices.get(&*nfc(name)).copied().filter(|&index| self.entries[index].1)
    }

    fn retired(&self) -> NameList {
        let entries = self.entries.iter().map(|(name, _)| (name.clone(), false)).collect();
        NameList { entries, indices: self.indices.clone() }
    }

    /// The name at an index, retired or not.
    pub fn name(&self, index: usize) -> Option<&str> {
        self.entries.get(index).map(|(name, _)| name.as_str())
    }

    pub fn is_live(&self, index: usize) -> bool {
        self.entries.get(index).is_some_and(|entry| entry.1)
    }

    /// The indices and names that are not retired.
    pub fn live(&self) -> impl Iterator<Item = (usize, &str)> {
        self.entries.iter().enumerate().filter(|(_, entry)| entry.1).map(|(index, entry)| (index, entry.0.as_str()))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.live().map(|(_, name)| name)
    }
}

/// A handle that has a name in a score. Only Barline's own handles implement it.
pub trait Handle: Id {
    #[doc(hidden)]
    const KIND: Kind<Self>;
}

/// Which list of [`Names`] a handle indexes, and what messages call it. No other crate can make one.
pub struct Kind<I>(usize, &'static str, PhantomData<I>);

macro_rules! handles {
    ($($index:literal $id:ident $noun:literal,)*) => {
        $(impl Handle for $id {
            const KIND: Kind<$id> = Kind($index, $noun, PhantomData);
        })*
        const KINDS: usize = [$($index),*].len();
    };
}

handles! {
    0 SegmentId "segment",
    1 GroupId "group",
    2 ParameterId "parameter",
    3 StingerId "stinger",
    4 ClipId "clip",
    5 ClockId "clock",
    6 BusId "bus",
    7 CueId "cue",
    8 FileId "file",
    9 ChoiceId "choice",
    10 LayerId "layer",
    11 StripId "strip",
}

#[derive(Clone, Debug, Default)]
pub struct Names([NameList; KINDS]);

impl Names {
    /// The same names and ids, with every one retired until it is declared again.
    pub fn retired(&self) -> Names {
        Names(self.0.each_ref().map(NameList::retired))
    }

    pub fn list<I: Handle>(&self) -> &NameList {
        &self.0[I::KIND.0]
    }

    /// The id of a composed name: the one that it had before, or else the next.
    pub fn declare<I: Handle>(&mut self, name: &str) -> I {
        I::from_index(self.0[I::KIND.0].declare(name))
    }

    pub fn get<I: Handle>(&self, name: &str) -> Option<I> {
        self.list::<I>().get(name).map(I::from_index)
    }

    pub fn find<I: Handle>(&self, name: &str) -> Result<I> {
        self.get(name).ok_or_else(|| self.missing(I::KIND.1, name, &[I::KIND.0], &[]))
    }

    /// A segment, a group, or one of `keywords`, which may hold `stop` and `return`.
    pub fn target(&self, name: &str, keywords: &[&str]) -> Result<Target> {
        let said = |word| keywords.contains(&word) && is_keyword(name, word);
        (self.get(name).map(Target::Segment))
            .or_else(|| self.get(name).map(Target::Group))
            .or_else(|| said("stop").then_some(Target::Stop))
            .or_else(|| said("return").then_some(Target::Return))
            .ok_or_else(|| self.missing("segment", name, &[SegmentId::KIND.0, GroupId::KIND.0], keywords))
    }

    fn missing(&self, noun: &str, name: &str, lists: &[usize], keywords: &[&str]) -> Error {
        let names = lists.iter().flat_map(|&list| self.0[list].texts());
        let error = unknown(ErrorKind::UnknownName, noun, name, names.chain(keywords.iter().copied()));
        let others = [SegmentId::KIND.parts(), GroupId::KIND.parts(), StingerId::KIND.parts(), ClipId::KIND.parts()];
        match others.into_iter().find(|&(list, _)| self.0[list].get(name).is_some()) {
            Some((list, other)) if others.iter().any(|kind| lists.contains(&kind.0)) && !lists.contains(&list) => {
                error.with_help(format!("`{name}` is a {other}, not a {noun}"))
            }
            _ => error,
        }
    }
}

impl<I> Kind<I> {
    fn parts(self) -> (usize, &'static str) {
        (self.0, self.1)
    }
}
