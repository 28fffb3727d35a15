//! The far ends of the renderer's connections. One that is dropped waits here for its next user, so the renderer's end
//! need never be taken down.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) struct Pool<T>(Arc<Mutex<Vec<T>>>);

/// An end that goes back to its pool when it is dropped.
pub(crate) struct Lease<T> {
    /// `None` only while it is being dropped.
    end: Option<T>,
    pool: Arc<Mutex<Vec<T>>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(Arc::default())
    }
}

impl<T> Pool<T> {
    pub fn lease(&self, end: T) -> Lease<T> {
        Lease { end: Some(end), pool: Arc::clone(&self.0) }
    }

    /// An end that was dropped, if there is one.
    pub fn reuse(&self) -> Option<Lease<T>> {
        let end = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        end.map(|end| self.lease(end))
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner).extend(self.end.take());
    }
}

impl<T> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.end.as_ref().expect("a lease has its end until it is dropped")
    }
}

impl<T> DerefMut for Lease<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.end.as_mut().expect("a lease has its end until it is dropped")
    }
}
