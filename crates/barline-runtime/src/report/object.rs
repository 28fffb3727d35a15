//! Writes a JSON object with its members in order. `serde_json::Value` would sort them, and its tables for printing
//! floats would add 12 KB to the web's download.

use std::fmt::Display;

/// The members of an object, in the order in which a person would read them.
#[derive(Default)]
pub struct Members(Vec<String>);

impl Members {
    /// Adds a boolean or a finite number.
    pub fn add(&mut self, key: &'static str, value: impl Display) {
        self.0.push(format!("\"{key}\":{value}"));
    }

    /// Adds one if there is one.
    pub fn add_some(&mut self, key: &'static str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.add(key, value);
        }
    }

    /// Adds a string.
    pub fn add_text(&mut self, key: &'static str, text: &str) {
        self.add(key, string(text));
    }

    /// Adds a string if there is one.
    pub fn add_some_text(&mut self, key: &'static str, text: Option<&str>) {
        self.add_some(key, text.map(string));
    }

    /// Adds a list of strings.
    pub fn add_texts(&mut self, key: &'static str, texts: impl Iterator<Item = impl AsRef<str>>) {
        let strings: Vec<_> = texts.map(|text| string(text.as_ref())).collect();
        self.add(key, format!("[{}]", strings.join(",")));
    }

    /// The object, on one line.
    pub fn finish(self) -> String {
        format!("{{{}}}", self.0.join(","))
    }
}

fn string(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
