//! What a score plays of each file, and where that meets other audio.

use std::collections::HashMap;
use std::ops::Range;

use barline_core::arrangement::Arrangement;
use barline_core::supply::Fit;
use barline_core::time::Exact;
use barline_runtime::{FileId, Score};

/// The rate at which a place that is written in output frames is taken for a seam.
const USUAL_RATE: u32 = 48_000;

/// The uses of one file. Times are in seconds from its first frame.
#[derive(Default)]
pub struct Uses {
    /// What is played; it may run past the file's end.
    pub spans: Vec<Range<f64>>,
    /// Where it may start or stop with no fade, besides the file's own ends.
    pub seams: Vec<f64>,
    /// What repeats.
    pub loops: Vec<Loop>,
}

pub struct Loop {
    pub span: Range<f64>,
    /// Whether what comes before its start is a pickup, which is added to its end (SOUND-3).
    pub has_pickup: bool,
}

const WHOLE: Range<f64> = 0.0..f64::INFINITY;

/// Every audio file is a key.
pub fn by_path(score: &Score) -> HashMap<&str, Uses> {
    let (mut usual, other) = (at_rate(score, USUAL_RATE), at_rate(score, 8_000));
    let of_file = |(file, path)| {
        let mut uses: Uses = usual.remove(&file).unwrap_or_default();
        // A place in output frames is elsewhere in the file at each rate, so nothing can be left out.
        let is_near = |one: f64, other: f64| one == other || (one - other).abs() < 1e-6;
        let is_same =
            |(one, other): (&Range<f64>, &Range<f64>)| is_near(one.start, other.start) && is_near(one.end, other.end);
        let is_fixed =
            |other: &Uses| uses.spans.len() == other.spans.len() && uses.spans.iter().zip(&other.spans).all(is_same);
        if !other.get(&file).is_some_and(is_fixed) {
            uses.spans = vec![WHOLE];
        }
        (path, uses)
    };
    score.names::<FileId>().map(of_file).collect()
}

fn at_rate(score: &Score, rate: u32) -> HashMap<FileId, Uses> {
    let seconds = |time: Exact| time.to_f64() / f64::from(rate);
    let mut files: HashMap<FileId, Uses> = HashMap::new();
    for sound in Arrangement::new(score.model().clone(), rate, None).sounds.values() {
        let uses = files.entry(sound.file).or_default();
        match sound.fit {
            Fit::Free => uses.spans.push(WHOLE),
            Fit::Pass { start, end, loops } => {
                uses.spans.push(WHOLE);
                uses.seams.push(seconds(start));
                uses.loops.extend(loops.then(|| Loop { span: seconds(start)..seconds(end), has_pickup: true }));
            }
            Fit::LoopPoints { start, end } => {
                uses.spans.push(0.0..seconds(end));
                uses.seams.extend([start, end].map(seconds));
                uses.loops.push(Loop { span: seconds(start)..seconds(end), has_pickup: false });
            }
            // Regions share such a sound, so each is taken from the score.
            Fit::Part { .. } => {}
        }
    }
    for segment in score.model().segments.values() {
        let timeline = segment.timeline(rate);
        for region in segment.layers.iter().flat_map(|layer| &layer.regions) {
            let ((_, from, length), uses) = (region.measure(&timeline), files.entry(region.file).or_default());
            let edges = [from, from + length].map(seconds);
            uses.spans.push(edges[0]..edges[1]);
            let is_bare = region.fades.map(|(fade, _)| timeline.measure(fade, Exact::ZERO) == Exact::ZERO);
            uses.seams.extend(edges.into_iter().zip(is_bare).filter_map(|(edge, is_bare)| is_bare.then_some(edge)));
        }
    }
    files
}
