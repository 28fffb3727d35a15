//! The `barline` command, run as its users run it.

mod composing;
mod godot;
mod render;
mod takes;
#[allow(dead_code, reason = "each platform's tests use a part of it")]
mod workshop;
