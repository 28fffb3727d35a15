//! The integration tests, in one binary so that they link once.

mod audio;
mod disk;
mod files;
mod script;
mod stores;
