//! Matching a name as it was typed to a name as it is stored.

use std::collections::HashMap;
use std::io;

use crate::text::nfc;

/// Either slash separates folders, since scores move between systems.
pub(super) const SEPARATORS: [char; 2] = ['/', '\\'];

/// Stored names, found in either Unicode form and any letter case.
#[derive(Clone, Debug, Default)]
pub(super) struct FileNames(HashMap<String, Vec<String>>);

impl FileNames {
    pub(super) fn insert(&mut self, stored: String) {
        let alike = self.0.entry(folded(&stored)).or_default();
        if !alike.contains(&stored) {
            alike.push(stored);
            alike.sort_unstable();
        }
    }

    /// The closest stored name. It fails if there is none, or if two are as close.
    pub(super) fn find(&self, typed: &str) -> io::Result<&str> {
        let alike = self.0.get(&folded(typed)).map_or(&[][..], Vec::as_slice);
        let same =
            alike.iter().find(|name| *name == typed).or_else(|| alike.iter().find(|name| same_case(name, typed)));
        match (same, alike) {
            (Some(name), _) | (None, [name]) => Ok(name),
            (None, []) => Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file")),
            (None, [one, other, ..]) => {
                let cause = format!("it could mean `{one}` or `{other}`, which differ only in letter case");
                Err(io::Error::new(io::ErrorKind::InvalidInput, cause))
            }
        }
    }
}

pub(super) fn same_case(one: &str, other: &str) -> bool {
    nfc(one) == nfc(other)
}

fn folded(name: &str) -> String {
    let folded: String = nfc(name).chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect();
    nfc(&folded).into_owned()
}
