//! The values that a builder holds, and the TOML that they become.

use std::fmt::Write;

use barline_core::model::score::Enter;
use barline_core::time::{Duration, Grid, Meter, Position, Tempo};

use crate::text;

/// What a key can be set to. Text, numbers, booleans, lists, pairs and Barline's own types all turn into one.
///
/// A cue has no handle until the score is built, so name it in text: `"cue lift"`.
#[derive(Clone, Debug)]
pub struct Value(Content);

#[derive(Clone, Debug)]
enum Content {
    /// As TOML writes it.
    Single(String),
    List(Vec<Value>),
    Table(BuiltTable),
}

#[derive(Clone, Debug, Default)]
pub struct BuiltTable(Vec<(String, Value)>);

impl BuiltTable {
    pub fn set(&mut self, key: &str, value: Value) {
        self.0.retain(|(other, _)| other != key);
        self.0.push((key.into(), value));
    }

    /// Adds to the table under a key or, with no name, to the list there.
    pub fn add(&mut self, key: &str, name: Option<&str>, value: Value) {
        match (self.0.iter_mut().find(|(other, _)| other == key), name) {
            (Some((_, Value(Content::Table(table)))), Some(name)) => table.0.push((name.into(), value)),
            (Some((_, Value(Content::List(list)))), None) => list.push(value),
            (_, Some(name)) => self.set(key, BuiltTable(vec![(name.into(), value)]).into()),
            (_, None) => self.set(key, Value(Content::List(vec![value]))),
        }
    }

    /// The whole score, with one key a line so that a message can quote the one at fault.
    pub fn to_toml(&self) -> String {
        let (mut top, mut sections) = (String::new(), String::new());
        for (key, value) in &self.0 {
            match &value.0 {
                Content::List(items) if items.iter().all(Value::is_table) => {
                    sections.extend(items.iter().map(|item| format!("\n[[{key}]]\n{}", item.lines())));
                }
                Content::Table(table) if table.0.iter().all(|(_, item)| item.is_table()) => {
                    sections.extend(
                        table.0.iter().map(|(name, item)| format!("\n[{key}.{}]\n{}", bare(name), item.lines())),
                    );
                }
                Content::Table(_) => sections += &format!("\n[{key}]\n{}", value.lines()),
                _ => top += &(entry(key, value) + "\n"),
            }
        }
        top + &sections
    }
}

impl Value {
    /// Silence, among the `files` of a layer.
    pub fn rest() -> Value {
        BuiltTable(vec![("rest".into(), true.into())]).into()
    }

    fn is_table(&self) -> bool {
        matches!(self.0, Content::Table(_))
    }

    /// The keys of a table, one a line.
    fn lines(&self) -> String {
        let Content::Table(table) = &self.0 else { return String::new() };
        let line = |(key, value): &(String, Value)| match &value.0 {
            Content::Table(inner) if !inner.0.is_empty() => {
                inner.0.iter().map(|(name, value)| format!("{}.{}\n", bare(key), entry(name, value))).collect()
            }
            _ => entry(key, value) + "\n",
        };
        table.0.iter().map(line).collect()
    }

    fn inline(&self) -> String {
        match &self.0 {
            Content::Single(toml) => toml.clone(),
            Content::List(items) => format!("[{}]", items.iter().map(Value::inline).collect::<Vec<_>>().join(", ")),
            Content::Table(table) => {
                format!("{{ {} }}", table.0.iter().map(|(key, value)| entry(key, value)).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn entry(key: &str, value: &Value) -> String {
    format!("{} = {}", bare(key), value.inline())
}

/// A key, in quotes only if it needs them.
fn bare(key: &str) -> String {
    let is_bare =
        !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
    if is_bare { key.into() } else { quoted(key) }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        if character.is_control() || matches!(character, '"' | '\\') {
            let _ = write!(quoted, "\\u{:04X}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}

macro_rules! singles {
    ($($($type:ty),* => $toml:expr;)*) => {$($(
        impl From<$type> for Value {
            fn from(value: $type) -> Value {
                let toml: fn($type) -> String = $toml;
                Value(Content::Single(toml(value)))
            }
        }
    )*)*};
}

singles! {
    &str, &String => |text| quoted(text);
    String => |text| quoted(&text);
    bool, i32, i64, u32, u64, usize => |value| value.to_string();
    // TOML spells "not a number" in lower case.
    f32, f64 => |number| number.to_string().to_ascii_lowercase();
    Duration => |duration| quoted(&text::format_duration(duration));
    Position => |position| quoted(&text::format_position(position));
    Tempo => |tempo| quoted(&text::format_tempo(tempo));
    Meter => |meter| quoted(&text::format_meter(meter));
    Grid => |grid| quoted(&text::format_grid(grid, |cue| format!("{cue:?}")));
    Enter => |enter| quoted(&text::format_enter(enter, |cue| format!("{cue:?}")));
}

#[doc(hidden)]
impl From<BuiltTable> for Value {
    fn from(table: BuiltTable) -> Value {
        Value(Content::Table(table))
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value(Content::List(items.into_iter().map(Into::into).collect()))
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Value {
        Vec::from(items).into()
    }
}

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((first, second): (A, B)) -> Value {
        [first.into(), second.into()].into()
    }
}
