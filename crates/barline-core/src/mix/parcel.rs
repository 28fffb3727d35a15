//! Hands the audio thread something that it will change, with no lock.

use crossbeam_utils::atomic::AtomicCell;

/// Holds a box, or none. The audio thread swaps what it had for what is inside, so that the giver frees that.
///
/// Thread-safe: yes. Real-time-safe: yes, but for `new`.
pub struct Parcel<T>(AtomicCell<Option<Box<T>>>);

impl<T> Parcel<T> {
    /// A parcel of something, or an empty one.
    pub fn new(content: Option<T>) -> Parcel<T> {
        debug_assert!(AtomicCell::<Option<Box<T>>>::is_lock_free());
        Parcel(AtomicCell::new(content.map(Box::new)))
    }

    pub(crate) fn swap(&self, content: Option<Box<T>>) -> Option<Box<T>> {
        self.0.swap(content)
    }
}
