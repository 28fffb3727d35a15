//! Interactive game music that lands on the right sample of the right bar.

mod error;
#[doc(hidden)]
pub mod internal;
mod text;

pub use error::{Error, ErrorKind, Result};
