//! The segments that `init` found, and the commented score that it writes for them.

use std::collections::{BTreeMap, HashSet};

use barline_core::time::{Meter, Tempo};
use barline_runtime::text::{format_meter, format_tempo};
use toml_edit::{Array, InlineTable, Table, Value};

use super::grouping::{self, FileFacts};
use super::names::{is_generic, joined};
use super::scan::ScannedFile;
use crate::draft::{NamePool, ScoreDraft, counted, set, set_layer, set_with};

/// A tail shorter than this, in seconds, is not worth a word.
const SHORTEST_TAIL: f64 = 0.005;

/// How long a segment is, or a layer that repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// So many bars, and so many seconds of tail.
    Bars(u32, f64),
    /// So many beats.
    Beats(u32),
    /// As long as its file.
    File,
    /// Up to the end of its file's loop.
    Loop,
}

impl Length {
    fn entry(self) -> (&'static str, Value) {
        match self {
            Length::Bars(bars, _) => ("bars", i64::from(bars).into()),
            Length::Beats(beats) => ("length", counted(beats.into(), "beat").into()),
            Length::File => ("length", "file".into()),
            Length::Loop => ("loop", "file".into()),
        }
    }
}

/// A layer or a stinger.
pub struct DraftLayer {
    /// Its name.
    pub name: String,
    /// Its files, by their places among those found.
    pub files: Vec<usize>,
    /// The length at which it repeats.
    pub length: Option<Length>,
}

/// A segment.
pub struct DraftSegment {
    /// Its name.
    pub name: String,
    /// Its layers.
    pub layers: Vec<DraftLayer>,
    /// Its tempo.
    pub tempo: Option<Tempo>,
    /// Its meter.
    pub meter: Meter,
    /// Its length.
    pub length: Length,
    /// What is doubtful about it.
    pub remarks: Vec<String>,
}

impl DraftSegment {
    /// Every file of every layer.
    pub fn files(&self) -> impl Iterator<Item = usize> {
        self.layers.iter().flat_map(|layer| layer.files.iter().copied())
    }

    /// Its length, tempo and layers in a line.
    pub fn summary(&self) -> String {
        let length = match self.length {
            Length::Bars(bars, tail) if tail > SHORTEST_TAIL => {
                format!("{} and a tail of {tail:.2} s", counted(bars.into(), "bar"))
            }
            Length::Bars(bars, _) => counted(bars.into(), "bar"),
            Length::Beats(beats) => counted(beats.into(), "beat"),
            Length::File => "as long as its file".into(),
            Length::Loop => "looped at its file's loop points".into(),
        };
        let tempo = self.tempo.map(|tempo| format!(", at {} BPM in {}", format_tempo(tempo), format_meter(self.meter)));
        let names: Vec<&str> = self.layers.iter().map(|layer| layer.name.as_str()).collect();
        let layers = (names.len() > 1).then(|| format!("; layers {}", names.join(", ")));
        format!("{length}{}{}", tempo.unwrap_or_default(), layers.unwrap_or_default())
    }
}

/// Parts one folder's files if their names give several tempos, since those cannot sound together.
fn by_tempo(items: Vec<FileFacts>, files: &[ScannedFile]) -> Vec<Vec<FileFacts>> {
    let mut tempos: BTreeMap<Option<u64>, Vec<FileFacts>> = BTreeMap::new();
    for item in &items {
        tempos.entry(files[item.file].name.tempo.map(f64::to_bits)).or_default().push(item.clone());
    }
    if tempos.keys().flatten().count() > 1 { tempos.into_values().collect() } else { vec![items] }
}

/// Groups each folder's files, and names the segments and stingers that result.
pub fn arrange(files: &[ScannedFile]) -> (Vec<DraftSegment>, Vec<DraftLayer>) {
    let mut folders: BTreeMap<&str, Vec<FileFacts>> = BTreeMap::new();
    for (index, file) in files.iter().enumerate() {
        let item = FileFacts { file: index, words: file.name.words.clone(), seconds: file.info.seconds() };
        folders.entry(file.path.rsplit_once('/').map_or("", |(folder, _)| folder)).or_default().push(item);
    }
    let named = |layer: grouping::LayerFiles, names: &mut NamePool, fallback: &str| DraftLayer {
        name: names.claim(&layer.name, fallback),
        files: layer.takes.iter().map(|take| take.file).collect(),
        length: None,
    };
    let (mut segments, mut stingers) = (Vec::new(), Vec::new());
    let [mut segment_names, mut stinger_names] = [NamePool::default(), NamePool::default()];
    for items in folders.into_values().flat_map(|items| by_tempo(items, files)) {
        let folder = files[items[0].file].folder.as_ref().map(|folder| joined(&folder.words));
        let folder = folder.filter(|folder| !is_generic(folder));
        let grouping = grouping::group(items, folder.is_some());
        let is_alone = grouping.sections.len() == 1;
        for section in grouping.sections {
            let wanted = match &folder {
                Some(folder) if is_alone || section.name.is_empty() => folder.clone(),
                Some(folder) if !section.name.starts_with(folder) => format!("{folder}_{}", section.name),
                None if section.name.is_empty() => grouping.title.clone(),
                _ => section.name,
            };
            let mut layer_names = NamePool::default();
            segments.push(DraftSegment {
                name: segment_names.claim(&wanted, "main"),
                layers: section.layers.into_iter().map(|layer| named(layer, &mut layer_names, "main")).collect(),
                tempo: None,
                meter: Meter::default(),
                length: Length::File,
                remarks: Vec::new(),
            });
        }
        stingers.extend(grouping.stingers.into_iter().map(|stinger| named(stinger, &mut stinger_names, "stinger")));
    }
    (segments, stingers)
}

/// The value that most segments have.
fn usual<T: PartialEq + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for value in values {
        match counts.iter_mut().find(|(known, _)| *known == value) {
            Some((_, count)) => *count += 1,
            None => counts.push((value, 1)),
        }
    }
    counts.into_iter().rev().max_by_key(|count| count.1).map(|count| count.0)
}

fn tempo_value(tempo: Option<Tempo>) -> Value {
    let text = tempo.map_or("none".into(), format_tempo);
    text.parse().unwrap_or_else(|_| text.into())
}

/// An intro leads to its loop, and an outro to silence.
fn next(name: &str, names: &HashSet<&str>) -> Option<String> {
    let (piece, part) = name.split_at(name.rfind('_').map_or(0, |gap| gap + 1));
    let bodies =
        [format!("{piece}loop"), format!("{piece}main"), piece.trim_end_matches('_').into(), format!("{piece}a")];
    match part {
        "intro" => bodies.into_iter().find(|body| names.contains(body.as_str())),
        "outro" | "ending" | "end" => Some("stop".into()),
        _ => None,
    }
}

/// An array with an item on each line.
fn list<'a>(items: impl Iterator<Item = &'a str>) -> Array {
    let mut list = Array::new();
    items.for_each(|item| list.push_formatted(Value::from(item).decorated("\n  ", "")));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
    list
}

fn audio(layer: &DraftLayer, files: &[ScannedFile]) -> InlineTable {
    let mut paths = layer.files.iter().map(|&file| files[file].path.as_str());
    let mut entries = match layer.files.len() {
        1 => vec![("file", paths.next().unwrap_or_default().into())],
        _ => vec![("files", list(paths).into()), ("order", "shuffle".into())],
    };
    entries.extend(layer.length.map(Length::entry));
    entries.into_iter().collect()
}

/// The score's text.
pub fn write(segments: &[DraftSegment], stingers: &[DraftLayer], files: &[ScannedFile], guesses: &[String]) -> String {
    let mut draft = ScoreDraft::default();
    let tempo = usual(segments.iter().filter_map(|segment| segment.tempo));
    let meter = usual(segments.iter().map(|segment| segment.meter)).unwrap_or_default();
    if tempo.is_some() {
        draft.set_with("tempo", tempo_value(tempo), "quarter notes a minute; a segment can have its own");
    }
    draft.set("meter", format_meter(meter));
    let names: HashSet<&str> = segments.iter().map(|segment| segment.name.as_str()).collect();
    let leads_on = |segment: &&DraftSegment| next(&segment.name, &names).is_some_and(|next| next != "stop");
    if let Some(start) = segments.iter().find(leads_on).or(segments.first()) {
        draft.set_with("start", &start.name, "what plays first");
    }
    for segment in segments {
        let mut table = Table::new();
        match (segment.length, segment.length.entry()) {
            (Length::Bars(_, tail), (key, bars)) if tail > SHORTEST_TAIL => {
                set_with(
                    &mut table,
                    key,
                    bars,
                    &format!("the last {tail:.2} s is a tail, which rings over what follows"),
                );
            }
            (_, (key, length)) => set(&mut table, key, length),
        }
        if segment.tempo != tempo {
            set(&mut table, "tempo", tempo_value(segment.tempo));
        }
        if segment.meter != meter {
            set(&mut table, "meter", format_meter(segment.meter));
        }
        if let Some(next) = next(&segment.name, &names) {
            set_with(&mut table, "next", next, "guessed from the names; without it, the segment loops");
        }
        match &segment.layers[..] {
            [DraftLayer { files: only, .. }] if only.len() == 1 => set(&mut table, "file", &files[only[0]].path),
            layers => layers.iter().for_each(|layer| set_layer(&mut table, &layer.name, audio(layer, files))),
        }
        draft.add("segments", &segment.name, table, &segment.remarks);
    }
    for stinger in stingers {
        draft.add("stingers", &stinger.name, audio(stinger, files).into_table(), &[]);
    }
    let heading = "Written by `barline init`. Each segment loops until the game asks for another.".to_owned();
    draft.text(&[&[heading], guesses].concat()) + EXAMPLES
}

const EXAMPLES: &str = r#"
# With no rule, a transition is a cut on the next bar. This one would wait for the end of the pass, and fade:
#
# [[transitions]]
# at = "end"
# fade_out = "1 beat"

# To let the game bring a layer in, declare a parameter, and write the layer as
# `layers.drums = { file = "drums.ogg", when = "intensity >= 0.5" }`.
#
# [parameters]
# intensity = 0
"#;
