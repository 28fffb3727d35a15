//! The integration tests, in one binary so that they link once.

mod audio;
#[cfg(feature = "check")]
mod check;
mod contract;
mod disk;
mod files;
mod score;
mod script;
mod stores;
mod values;
