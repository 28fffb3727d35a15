//! The rules of `docs/contract.md`, each by name, judged from rendered audio.

mod ask;
mod clock;
mod effects;
mod event;
mod form;
mod load;
mod meetings;
mod mix;
mod oracle;
mod random;
mod real_time;
mod reload;
pub mod rig;
mod routing;
mod seams;
mod select;
mod sound;
mod state;
mod time;
