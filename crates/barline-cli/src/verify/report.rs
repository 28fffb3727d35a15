//! A verdict in words and as JSON.

use std::ops::Range;

use barline::Score;
use serde_json::json;

use super::comparison::{Fault, FaultKind};
use super::verdict::{Measured, Verdict};

/// The most faults that are put into words. The JSON has them all.
const MOST_FAULTS: usize = 20;

pub fn conclusion(verdict: &Verdict) -> String {
    let misplaced = verdict.joins.iter().filter(|join| !join.is_in_place()).count();
    match (verdict.is_found, misplaced, verdict.faults.len()) {
        (false, ..) => "the planned music is not in the capture".into(),
        (true, 0, 0) => "all is in place".into(),
        (true, _, faults) => format!("joins out of place: {misplaced} of {}; faults: {faults}", verdict.joins.len()),
    }
}

/// Everything that is wrong, with its frames.
pub fn findings(verdict: &Verdict, score: &Score) -> Vec<(Range<i64>, String)> {
    let joins =
        verdict.joins.iter().filter(|each| !each.is_in_place()).map(|each| {
            (each.join.frame..each.join.frame, format!("{}: {}", join_name(each, score), error_words(each)))
        });
    joins.chain(verdict.faults.iter().map(|fault| (fault.frames.clone(), fault_words(fault)))).collect()
}

pub fn text(verdict: &Verdict, score: &Score) -> String {
    if !verdict.is_found {
        return format!("FAIL: {}. Are the score and the script the ones that were played?", conclusion(verdict));
    }
    let seconds = |frame: i64| frame as f64 / f64::from(verdict.rate);
    let place = |frame: i64| format!("{:>9.3} s {frame:>10}", seconds(frame));
    let Verdict { latency, frames, .. } = verdict;
    let mut lines = vec![
        format!("latency   {latency} frames ({:.1} ms) at {} Hz", 1e3 * seconds(*latency), verdict.rate),
        format!("gain      {:+.2} dB", decibels(verdict)),
        format!("compared  {:.3} s to {:.3} s of the plan", seconds(frames.start), seconds(frames.end)),
        format!("\n{:>11} {:>10}  {:<28} error", "time", "frame", "join"),
    ];
    for each in &verdict.joins {
        let mark = if each.join.written.is_some() { "" } else { " *" };
        lines.push(format!("{}  {:<28} {}{mark}", place(each.join.frame), join_name(each, score), error_words(each)));
    }
    if verdict.joins.iter().any(|each| each.join.written.is_none()) {
        lines.push("* held against this build's render alone, with no second reading of the score".into());
    }
    if !verdict.faults.is_empty() {
        lines.push(format!("\n{:>11} {:>10}  fault", "time", "frame"));
    }
    let faults = verdict.faults.iter().take(MOST_FAULTS);
    lines.extend(faults.map(|fault| format!("{}  {}", place(fault.frames.start), fault_words(fault))));
    if verdict.faults.len() > MOST_FAULTS {
        lines.push(format!("and {} more, which --json lists", verdict.faults.len() - MOST_FAULTS));
    }
    lines.push(String::new());
    if verdict.ends_in_silence {
        lines
            .push("The capture ends in silence, which is taken as the end of playing; --length states the end.".into());
    }
    if verdict.later_requests > 0 {
        lines.push(format!("Requests after the end of the capture, and so not checked: {}.", verdict.later_requests));
    }
    lines.push(format!("{}: {}", if verdict.is_in_place() { "PASS" } else { "FAIL" }, conclusion(verdict)));
    lines.join("\n")
}

pub fn json(verdict: &Verdict, score: &Score) -> String {
    let joins = verdict.joins.iter().map(|each| {
        json!({
            "frame": each.join.frame,
            "kind": if each.join.is_seam { "seam" } else { "transition" },
            "to": score.target_name(each.join.target),
            "error": each.error,
            "build_error": each.own_error,
            "audited": each.join.written.is_some(),
        })
    });
    let faults = verdict.faults.iter().map(|Fault { frames, kind }| {
        let (kind, shift) = match *kind {
            FaultKind::Dropout => ("dropout", None),
            FaultKind::Gap(shift) => ("gap", Some(shift)),
            FaultKind::Doubled(shift) => ("doubled", Some(shift)),
            FaultKind::Slip(shift) => ("slip", Some(shift)),
            FaultKind::CutShort => ("cut_short", None),
            FaultKind::Mismatch => ("mismatch", None),
        };
        json!({ "frame": frames.start, "frames": frames.end - frames.start, "kind": kind, "shift": shift })
    });
    json!({
        "ok": verdict.is_in_place(),
        "found": verdict.is_found,
        "rate": verdict.rate,
        "latency": verdict.is_found.then_some(verdict.latency),
        "gain_db": verdict.is_found.then(|| decibels(verdict)),
        "from": verdict.frames.start,
        "until": verdict.frames.end,
        "later_requests": verdict.later_requests,
        "joins": joins.collect::<Vec<_>>(),
        "faults": faults.collect::<Vec<_>>(),
    })
    .to_string()
}

/// The gain to a hundredth of a decibel. Adding zero turns -0 into 0.
fn decibels(verdict: &Verdict) -> f64 {
    (2_000.0 * f64::from(verdict.gain).abs().log10()).round() / 100.0 + 0.0
}

fn join_name(each: &Measured, score: &Score) -> String {
    format!("{} {}", if each.join.is_seam { "seam of" } else { "into" }, score.target_name(each.join.target))
}

fn error_words(each: &Measured) -> String {
    let error = each.error.map_or("not found".into(), late_or_early);
    match each.own_error {
        0 => error,
        own => format!("{error}; this build's own render is {} against the score", late_or_early(own)),
    }
}

fn fault_words(fault: &Fault) -> String {
    let length = frames(fault.frames.end - fault.frames.start);
    match fault.kind {
        FaultKind::Dropout => format!("dropout: silence in place of {length}"),
        FaultKind::Gap(shift) => format!("gap: {} of silence, which delays the rest", frames(shift)),
        FaultKind::Doubled(shift) => format!("doubled attack: a second copy, {}", late_or_early(shift)),
        FaultKind::Slip(shift) => format!("slip: the music goes on {}", late_or_early(shift)),
        FaultKind::CutShort => format!("cut short: the capture lacks the last {length}"),
        FaultKind::Mismatch => format!("mismatch: the audio is not as planned for {length}"),
    }
}

/// An error in frames, in words.
pub fn late_or_early(error: i64) -> String {
    let direction = [" early", "", " late"][(error.signum() + 1) as usize];
    format!("{}{direction}", frames(error.abs()))
}

fn frames(count: i64) -> String {
    format!("{count} frame{}", if count == 1 { "" } else { "s" })
}
