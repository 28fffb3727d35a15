//! The rules of `docs/contract.md`, each by name, judged from rendered audio.

mod arrive;
mod ask;
mod clock;
mod effects;
mod event;
mod form;
mod groups;
mod load;
mod many;
mod meetings;
mod mix;
mod oracle;
mod patched;
mod random;
mod real_time;
mod regions;
mod reload;
pub mod rig;
mod routing;
mod rules;
mod seams;
mod select;
mod sound;
mod state;
mod story;
mod time;
mod turns;
