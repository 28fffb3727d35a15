//! Text on its way to a terminal.

use std::io::{self, Write};

/// The text with control characters spelled out, so that a name in a score cannot send commands to a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Prints a line on standard output. Unlike `println!`, it does not panic on a closed pipe.
pub fn say(line: impl AsRef<str>) -> io::Result<()> {
    writeln!(io::stdout(), "{}", printable(line.as_ref()))
}

/// Prints a warning on standard error.
pub fn warn(line: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "warning: {}", printable(line.as_ref()));
}
