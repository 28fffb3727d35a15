//! The one way in which memory comes back from the audio thread, which may not free any.
//!
//! Whatever goes there is an `Arc`. Its giver keeps a clone here, and frees it once that is the last.

use std::sync::Arc;

pub(crate) struct Keeper<T: ?Sized>(Vec<Arc<T>>);

impl<T: ?Sized> Default for Keeper<T> {
    fn default() -> Self {
        Keeper(Vec::new())
    }
}

impl<T: ?Sized> Keeper<T> {
    pub fn keep(&mut self, value: Arc<T>) {
        self.0.push(value);
    }

    /// Frees what nothing else holds.
    pub fn sweep(&mut self) {
        self.0.retain(|value| Arc::strong_count(value) > 1);
    }

    pub fn kept(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(Arc::as_ref)
    }
}
