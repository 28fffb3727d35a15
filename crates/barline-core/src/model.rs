//! The plain data that everything else speaks: what music there is, what a game asks, and what it is told.

pub mod event;
pub(crate) mod operation;
pub mod request;
pub mod score;
