//! Changes one value in a score's text, and leaves every other byte as it was.
//!
//! `toml_edit` says where each value is, and writes the new one. It does not write the whole text again, since that
//! would gather dotted keys that the composer had kept apart.

#[cfg(test)]
mod tests;

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value as Json;
use toml_edit::{Document, Item, Key, Table, Value};

use barline_runtime::text::{is_keyword, nfc};
use barline_runtime::{Error, Result};

/// A new value, or with `None` the removal of a key.
#[derive(Deserialize)]
pub struct Change {
    path: Vec<Step>,
    value: Option<Json>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    /// A place in a list. The one after the last adds a table to it.
    Index(usize),
    /// A key of the format, which may be written in any letter case.
    Key(String),
    /// A name that the composer chose.
    Name { name: String },
}

impl Step {
    fn matches(&self, written: &str) -> bool {
        match self {
            Step::Index(_) => false,
            Step::Key(key) => is_keyword(written, key),
            Step::Name { name } => nfc(written) == nfc(name),
        }
    }
}

#[derive(Clone, Copy)]
enum Node<'a> {
    Table(&'a Table),
    Tables(&'a toml_edit::ArrayOfTables),
    Value(&'a Value),
}

impl<'a> Node<'a> {
    fn of(item: &'a Item) -> Option<Node<'a>> {
        let tables = || item.as_array_of_tables().map(Node::Tables);
        item.as_table().map(Node::Table).or_else(tables).or_else(|| item.as_value().map(Node::Value))
    }

    fn entries(self) -> Option<Vec<(&'a str, Node<'a>)>> {
        match self {
            Node::Table(table) => table.iter().map(|(key, item)| Some((key, Node::of(item)?))).collect(),
            Node::Value(Value::InlineTable(table)) => {
                Some(table.iter().map(|(key, each)| (key, Node::Value(each))).collect())
            }
            _ => None,
        }
    }

    fn members(self) -> Option<Vec<Node<'a>>> {
        match self {
            Node::Tables(tables) => Some(tables.iter().map(Node::Table).collect()),
            Node::Value(Value::Array(values)) => Some(values.iter().map(Node::Value).collect()),
            _ => None,
        }
    }

    /// Whether it has a header or braces of its own, inside which a key can be added.
    fn holds_keys(self) -> bool {
        match self {
            Node::Table(table) => !table.is_implicit() && !table.is_dotted(),
            Node::Value(value) => value.as_inline_table().is_some_and(|table| !table.is_dotted()),
            Node::Tables(_) => false,
        }
    }

    /// The spans of the values that are written inside its header or its braces, in order.
    fn spans(self) -> Vec<Range<usize>> {
        let values = match self {
            Node::Table(table) => table.get_values(),
            Node::Value(Value::InlineTable(table)) => table.get_values(),
            _ => Vec::new(),
        };
        let mut spans: Vec<_> = values.into_iter().filter_map(|(_, value)| value.span()).collect();
        spans.sort_by_key(|span| span.start);
        spans
    }

    fn json(self) -> Json {
        match (self.entries(), self.members(), self) {
            (Some(entries), ..) => entries.into_iter().map(|(key, node)| (nfc(key), node.json())).collect(),
            (_, Some(members), _) => members.into_iter().map(Node::json).collect(),
            (.., Node::Value(Value::String(text))) => text.value().as_str().into(),
            (.., Node::Value(Value::Integer(number))) => (*number.value()).into(),
            (.., Node::Value(Value::Float(number))) => (*number.value()).into(),
            (.., Node::Value(Value::Boolean(truth))) => (*truth.value()).into(),
            _ => Json::Null,
        }
    }
}

/// A score's keys and values as they were written.
pub fn as_json(text: &str) -> Json {
    Document::parse(text).map_or(Json::Null, |document| Node::Table(document.as_table()).json())
}

pub fn apply(text: &str, change: &Change) -> Result<String> {
    let document = Document::parse(text).map_err(|cause| Error::invalid(cause.message().to_owned()))?;
    let refusal = || {
        Error::invalid("the studio cannot make this change to the score as it is written").with_help("edit its text")
    };
    let (span, new) = splice(text, document.as_table(), change).ok_or_else(refusal)?;
    Ok([&text[..span.start], &new, &text[span.end..]].concat())
}

/// The bytes to replace, and what replaces them.
fn splice(text: &str, root: &Table, change: &Change) -> Option<(Range<usize>, String)> {
    let (mut node, mut holder, mut dotted, mut rest) =
        (Node::Table(root), Node::Table(root), Vec::new(), &change.path[..]);
    while let Some((step, later)) = rest.split_first() {
        let child = match step {
            Step::Index(index) => node.members()?.get(*index).map(|&member| ("", member)),
            _ => node.entries().into_iter().flatten().find(|(key, _)| step.matches(key)),
        };
        let Some((key, child)) = child else { break };
        (node, rest) = (child, later);
        dotted.push(key);
        if child.holds_keys() && !rest.is_empty() {
            (holder, dotted) = (child, Vec::new());
        }
    }
    let Some(value) = &change.value else {
        return if rest.is_empty() && matches!(change.path.last(), Some(Step::Index(_))) {
            Some((member_removal(text, node)?, String::new()))
        } else if rest.is_empty() {
            Some((removal(text, holder, node)?, String::new()))
        } else {
            Some((0..0, String::new()))
        };
    };
    match (rest, node) {
        ([], Node::Value(old)) => Some((old.span()?, toml(value)?.to_string())),
        ([Step::Index(_)], Node::Value(Value::Array(list))) => {
            let last = list.iter().last().and_then(Value::span);
            let (at, comma) = last.map_or((list.span()?.start + 1, ""), |last| (last.end, ", "));
            Some((at..at, format!("{comma}{}", toml(value)?)))
        }
        ([Step::Index(_)], Node::Tables(tables)) => {
            let at = end_of_lines(text, Node::Table(tables.iter().last()?))?;
            Some((at..at, format!("\n\n{}", table_in_list(dotted.last()?, value)?)))
        }
        ([Step::Key(key), Step::Index(0)], _) if change.path.len() == 2 => {
            let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
            Some((text.len()..text.len(), format!("{gap}{}\n", table_in_list(key, value)?)))
        }
        // `drums = "drums.ogg"` is short for a table with that `file`.
        (_, Node::Value(short @ (Value::String(_) | Value::Array(_)))) => {
            let (span, key) = (short.span()?, if short.is_str() { "file" } else { "files" });
            Some((span.clone(), format!("{{ {key} = {}, {} }}", &text[span], entry(&[], rest, value)?)))
        }
        ([_, ..], _) => insertion(text, holder, &entry(&dotted, rest, value)?),
        ([], _) => None,
    }
}

fn toml(value: &Json) -> Option<Value> {
    Some(match value {
        Json::String(text) => text.into(),
        Json::Array(values) => Value::Array(values.iter().map(toml).collect::<Option<_>>()?),
        Json::Object(entries) => {
            Value::InlineTable(entries.iter().map(|(key, each)| Some((key, toml(each)?))).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// `a.b = value`, for the keys that are there and the steps that are not.
fn entry(known: &[&str], steps: &[Step], value: &Json) -> Option<String> {
    let new = steps.iter().map(|step| match step {
        Step::Key(name) | Step::Name { name } => Some(name.as_str()),
        Step::Index(_) => None,
    });
    let keys = known.iter().copied().map(Some).chain(new).map(|key| Some(Key::new(key?).to_string()));
    Some(format!("{} = {}", keys.collect::<Option<Vec<_>>>()?.join("."), toml(value)?))
}

fn table_in_list(list: &str, table: &Json) -> Option<String> {
    let lines = table.as_object()?.iter().map(|(key, value)| entry(&[key], &[], value).map(|line| format!("\n{line}")));
    Some(format!("[[{}]]{}", Key::new(list), lines.collect::<Option<String>>()?))
}

/// The end of the last line under a header. The top level may have none.
fn end_of_lines(text: &str, table: Node<'_>) -> Option<usize> {
    let header = || if let Node::Table(table) = table { table.span().filter(|span| !span.is_empty()) } else { None };
    let last = table.spans().pop().or_else(header)?.end;
    Some(text[last..].find('\n').map_or(text.len(), |offset| last + offset))
}

fn insertion(text: &str, holder: Node<'_>, entry: &str) -> Option<(Range<usize>, String)> {
    let (at, new) = match (holder, holder.spans().pop()) {
        (Node::Value(_), Some(last)) => (last.end, format!(", {entry}")),
        (Node::Value(empty), None) => (empty.span()?.start + 1, format!(" {entry} ")),
        _ => end_of_lines(text, holder).map_or((0, format!("{entry}\n")), |end| (end, format!("\n{entry}"))),
    };
    Some((at..at, new))
}

/// The bytes of one table of a list, with its comma if it has one. Comments above it stay.
fn member_removal(text: &str, member: Node<'_>) -> Option<Range<usize>> {
    match member {
        Node::Table(table) => Some(table.span()?.start..text.len().min(end_of_lines(text, member)? + 1)),
        Node::Value(value) => {
            let span = value.span()?;
            let rest = text[span.end..].trim_start().strip_prefix(',').unwrap_or(&text[span.end..]);
            Some(span.start..text.len() - rest.len())
        }
        Node::Tables(_) => None,
    }
}

/// The bytes of a key and its value. A comment beside them stays.
fn removal(text: &str, holder: Node<'_>, node: Node<'_>) -> Option<Range<usize>> {
    let Node::Value(value) = node else { return None };
    let span = value.span()?;
    let after = text.len() - text[span.end..].trim_start_matches([' ', '\t']).len();
    let Node::Value(braces) = holder else {
        let line = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
        return Some(line..after + usize::from(text[after..].starts_with('\n')));
    };
    let before = holder.spans().into_iter().rfind(|other| other.end <= span.start);
    let from = before.as_ref().map_or(braces.span()?.start + 1, |other| other.end);
    if before.is_some() && !text[from..span.start].contains('\n') {
        return Some(from..span.end);
    }
    let mut key = &text[from..];
    loop {
        key = key.trim_start_matches([' ', '\t', '\n', ',']);
        let Some(comment) = key.strip_prefix('#') else { break };
        key = comment.split_once('\n')?.1;
    }
    let rest = text[after..].strip_prefix(',').map_or(&text[after..], |rest| rest.trim_start_matches(' '));
    Some(text.len() - key.len()..text.len() - rest.len())
}
