//! A score's names as constants of a programming language, so that a misspelt one fails to compile.
//!
//! The source is all ASCII, and a name appears only in a string, so no name can end a comment or upset a compiler.
//! Identifiers start with a capital, which no keyword of these languages does.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use barline_runtime::{
    BusId, ClipId, ClockId, CueId, GroupId, Handle, LayerId, ParameterId, Score, SegmentId, StingerId,
};

/// A language in which to write constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A module for each table.
    Rust,
    /// Macros, which serve C++ too.
    C,
    /// A static class for each table.
    CSharp,
    /// An inner class for each table.
    GdScript,
    /// An object for each table.
    TypeScript,
}

/// Identifiers that mean something already. Those of C have a prefix, and TypeScript's are properties.
const GDSCRIPT_CONSTANTS: &[&str] = &["PI", "TAU", "INF", "NAN"];
const CSHARP_MEMBERS: &[&str] =
    &["Equals", "Finalize", "GetHashCode", "GetType", "MemberwiseClone", "ReferenceEquals", "ToString"];

/// One kind of name.
struct Table<'a> {
    /// The word for one of them, and for all.
    nouns: [&'static str; 2],
    /// For each name: what its identifier is made from, and the name.
    names: Vec<(Vec<&'a str>, &'a str)>,
}

fn table<'a, H: Handle>(score: &'a Score, nouns: [&'static str; 2]) -> Table<'a> {
    Table { nouns, names: score.names::<H>().map(|(_, name)| (vec![name], name)).collect() }
}

fn tables(score: &Score) -> Vec<Table<'_>> {
    let states = score.names::<ParameterId>().flat_map(|(id, parameter)| {
        score.states(id).iter().map(move |state| (vec![parameter, state.as_str()], state.as_str()))
    });
    let mut tables = vec![
        table::<SegmentId>(score, ["segment", "segments"]),
        table::<GroupId>(score, ["group", "groups"]),
        table::<ParameterId>(score, ["parameter", "parameters"]),
        Table { nouns: ["state", "states"], names: states.collect() },
        table::<StingerId>(score, ["stinger", "stingers"]),
        table::<ClipId>(score, ["clip", "clips"]),
        table::<ClockId>(score, ["clock", "clocks"]),
        table::<BusId>(score, ["bus", "buses"]),
        table::<LayerId>(score, ["layer", "layers"]),
        table::<CueId>(score, ["cue", "cues"]),
    ];
    tables.retain(|table| !table.names.is_empty());
    tables
}

/// The source of a file of constants. `prefix` keeps those of two scores apart, where the file itself does not.
pub fn source(score: &Score, language: Language, prefix: &str) -> String {
    const NOTICE: &str = "Written by `barline names`. Change the score, and write this again.";
    let (shouted, titled) = (identifier(&[prefix], Language::C), identifier(&[prefix], Language::CSharp));
    let (mut text, last) = match language {
        Language::Rust | Language::TypeScript => (format!("// {NOTICE}\n"), ""),
        Language::C => {
            (format!("/* {NOTICE} */\n#ifndef {shouted}_NAMES_H\n#define {shouted}_NAMES_H\n"), "\n#endif\n")
        }
        Language::CSharp => (format!("// {NOTICE}\npublic static class {titled}Names\n{{"), "}\n"),
        Language::GdScript => (format!("# {NOTICE}\nclass_name {titled}Names\n"), ""),
    };
    for table in tables(score) {
        let [one, all] = table.nouns;
        let class = identifier(&[all], Language::CSharp);
        let (head, foot) = match language {
            Language::Rust => (format!("#[allow(dead_code, missing_docs)]\npub mod {all} {{\n"), "}\n"),
            Language::C => (String::new(), ""),
            Language::CSharp => (format!("    public static class {class}\n    {{\n"), "    }\n"),
            Language::GdScript => (format!("class {class}:\n"), ""),
            Language::TypeScript => (format!("export const {class} = {{\n"), "} as const;\n"),
        };
        text += &format!("\n{head}");
        for (key, name) in constants(&table, language, &class) {
            let value = literal(name, language);
            text += &match language {
                Language::Rust => format!("    pub const {key}: &str = {value};\n"),
                Language::C => format!("#define {shouted}_{}_{key} {value}\n", one.to_uppercase()),
                Language::CSharp => format!("        public const string {key} = {value};\n"),
                Language::GdScript => format!("\tconst {key} = {value}\n"),
                Language::TypeScript => format!("  {key}: {value},\n"),
            };
        }
        text += foot;
    }
    text + last
}

/// Each name by an identifier of its own. Where names would share one, each gets a hash of itself, so that a new name
/// can take an identifier away, which fails to compile, but never gives it another meaning.
fn constants<'a>(table: &Table<'a>, language: Language, class: &str) -> BTreeMap<String, &'a str> {
    let mut taken: HashSet<String> = match language {
        Language::GdScript => GDSCRIPT_CONSTANTS.iter().copied().map(String::from).collect(),
        Language::CSharp => CSHARP_MEMBERS.iter().copied().chain([class]).map(String::from).collect(),
        _ => HashSet::new(),
    };
    let plain: Vec<String> = table.names.iter().map(|(parts, _)| identifier(parts, language)).collect();
    let shared: HashSet<&String> = plain.iter().filter(|&key| !taken.insert(key.clone())).collect();
    let mut constants = BTreeMap::new();
    for (plain, (parts, name)) in plain.iter().zip(&table.names) {
        let mut key = plain.clone();
        if shared.contains(plain) {
            let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
            key += &format!("_{:08X}", parts.join("\n").bytes().fold(0x811c_9dc5, mix));
            while !taken.insert(key.clone()) {
                key.push('X');
            }
        }
        constants.insert(key, *name);
    }
    constants
}

/// `DARK_WOOD`, or `DarkWood`. A letter outside ASCII becomes its code point.
fn identifier(parts: &[&str], language: Language) -> String {
    let mut words: Vec<String> = Vec::new();
    let mut last = ' ';
    for letter in parts.join(" ").chars() {
        let starts_word = !last.is_ascii_alphanumeric() || (last.is_ascii_lowercase() && letter.is_ascii_uppercase());
        match words.last_mut() {
            _ if !letter.is_ascii() => words.push(format!("U{:04X}", u32::from(letter))),
            _ if !letter.is_ascii_alphanumeric() => {}
            Some(word) if !starts_word => word.push(letter.to_ascii_lowercase()),
            _ => words.push(letter.to_ascii_uppercase().into()),
        }
        last = letter;
    }
    let joined = match language {
        Language::CSharp | Language::TypeScript => words.concat(),
        Language::Rust | Language::C | Language::GdScript => words.join("_").to_uppercase(),
    };
    if joined.starts_with(|first: char| first.is_ascii_alphabetic()) { joined } else { format!("N{joined}") }
}

fn literal(name: &str, language: Language) -> String {
    let mut text = String::from('"');
    for letter in name.chars() {
        let code = u32::from(letter);
        // Writing to a string cannot fail.
        let _ = match (letter, language) {
            // Two question marks could start a trigraph.
            ('"' | '\\', _) | ('?', Language::C) => write!(text, "\\{letter}"),
            (' '..='~', _) => write!(text, "{letter}"),
            (_, Language::Rust | Language::TypeScript) => write!(text, "\\u{{{code:x}}}"),
            // Octal, since a hexadecimal escape would take the next letter too.
            (_, Language::C) => letter.to_string().bytes().try_for_each(|byte| write!(text, "\\{byte:03o}")),
            (_, Language::CSharp) => write!(text, "\\U{code:08x}"),
            (_, Language::GdScript) => write!(text, "\\U{code:06x}"),
        };
    }
    text + "\""
}
