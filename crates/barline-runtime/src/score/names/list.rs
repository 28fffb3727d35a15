//! The names of one kind of thing, and the places that they have. A place is used again, so that none wears out.

use std::collections::HashMap;

use barline_core::model::score::Tag;

/// A set of scores, with a bit for the first and for each that is added.
pub(super) type Homes = u64;

/// The most names that keep their places after reloads have removed them.
const MOST_RETIRED: usize = 1024;

#[derive(Clone, Debug, Default)]
struct Entry {
    /// It is empty if the place is free.
    name: String,
    mark: u32,
    /// The scores that have it. With none, only an earlier version did.
    homes: Homes,
    /// The score that last declared it.
    last_home: Homes,
    /// The last version that had it.
    version: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NameList {
    entries: Vec<Entry>,
    indices: HashMap<String, usize>,
    /// The places that the next new names take, the first last.
    spare: Vec<usize>,
}

impl NameList {
    /// Gets ready for a new version of one score, whose names are retired until it declares them again.
    ///
    /// New names take free places. Retired names give theirs up only if there are many, or once `room` is full.
    pub fn retire(&mut self, home: Homes, version: u32, room: usize) {
        let places = || self.entries.iter().enumerate().filter(|(_, entry)| entry.homes == 0);
        let mut retired: Vec<_> = places().filter(|(_, entry)| entry.mark != 0).collect();
        retired.sort_by_key(|(_, entry)| entry.version);
        let needed =
            if self.entries.len() > room / 2 { retired.len() } else { retired.len().saturating_sub(MOST_RETIRED) };
        let free = places().filter(|(_, entry)| entry.mark == 0);
        self.spare = free.chain(retired.into_iter().take(needed)).map(|(index, _)| index).collect();
        self.spare.reverse();
        for entry in self.entries.iter_mut().filter(|entry| entry.homes != 0) {
            (entry.homes, entry.version) = (entry.homes & !home, version);
        }
    }

    /// The place of a name: the one that it had before, or else a spare one, or else the next.
    pub fn declare(&mut self, name: &str, home: Homes) -> usize {
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            let spare = std::iter::from_fn(|| self.spare.pop()).find(|&index| self.entries[index].homes == 0);
            let index = spare.unwrap_or(self.entries.len());
            self.entries.resize_with(self.entries.len().max(index + 1), Entry::default);
            self.free(index);
            self.entries[index] = Entry { name: name.into(), mark: Tag::mark_of(name), ..Entry::default() };
            self.indices.insert(name.into(), index);
            index
        });
        let entry = &mut self.entries[index];
        (entry.homes, entry.last_home) = (entry.homes | home, home);
        index
    }

    /// Lets other scores have, in places of their own, the names that only some removed ones have or had.
    pub fn hide(&mut self, hidden: Homes) {
        let is_hidden = |entry: &Entry| entry.homes & !hidden == 0 && (entry.homes | entry.last_home) & hidden != 0;
        self.indices.retain(|_, index| !is_hidden(&self.entries[*index]));
    }

    /// Takes a score out, and gives the places that are free now: those that only it has or had.
    pub fn leave(&mut self, home: Homes) -> Vec<usize> {
        let is_freed = |entry: &Entry| entry.homes == home || entry.homes == 0 && entry.last_home == home;
        let freed: Vec<usize> = (0..self.entries.len()).filter(|&index| is_freed(&self.entries[index])).collect();
        freed.iter().for_each(|&index| self.free(index));
        self.entries.iter_mut().for_each(|entry| entry.homes &= !home);
        freed
    }

    fn free(&mut self, index: usize) {
        let old = std::mem::take(&mut self.entries[index]);
        if self.index_of(&old.name) == Some(index) {
            self.indices.remove(&old.name);
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// The place of the name with a mark, which is most likely `hint`. One that is hidden gives way to one that is not.
    pub fn index_of_mark(&self, mark: u32, hint: usize) -> Option<usize> {
        let is_shown = |&index: &usize| self.index_of(&self.entries[index].name) == Some(index);
        let hint = Some(hint).filter(|&hint| self.mark(hint) == mark);
        let marked = || (0..self.entries.len()).filter(|&index| self.mark(index) == mark);
        // Two names with one mark cannot be told apart.
        let only = || marked().find(is_shown).filter(|_| marked().filter(is_shown).count() == 1);
        hint.filter(is_shown).or_else(only).or(hint).or_else(|| marked().find(|index| !is_shown(index)))
    }

    /// For each place, the one score that has or had it.
    pub fn last_homes(&self) -> impl Iterator<Item = Homes> {
        self.entries.iter().map(|entry| entry.last_home)
    }

    pub fn name(&self, index: usize) -> Option<&str> {
        self.entries.get(index).map(|entry| entry.name.as_str())
    }

    pub fn mark(&self, index: usize) -> u32 {
        self.entries.get(index).map_or(0, |entry| entry.mark)
    }

    pub fn homes(&self, index: usize) -> Homes {
        self.entries.get(index).map_or(0, |entry| entry.homes)
    }

    /// The places and names that any of some scores has.
    pub fn of(&self, homes: Homes) -> impl Iterator<Item = (usize, &str)> {
        let had = self.entries.iter().enumerate().filter(move |(_, entry)| entry.homes & homes != 0);
        had.map(|(index, entry)| (index, entry.name.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_6_renaming_for_ever_takes_no_more_places() {
        for (room, most) in [(16, 9), (usize::MAX, MOST_RETIRED + 2)] {
            let mut list = NameList::default();
            for version in 0..3000 {
                list.retire(1, version, room);
                assert_eq!(list.declare("kept", 1), 0);
                list.declare(&format!("new {version}"), 1);
                assert!(version == 0 || list.index_of(&format!("new {}", version - 1)).is_some());
            }
            assert!(list.entries.len() <= most + 1, "{}", list.entries.len());
        }
    }
}
