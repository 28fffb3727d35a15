//! A stress run in words.

use barline::{Event, EventKind, Score};

use super::game::{Transcript, Trial};
use super::judge::Judgement;
use super::speaker::Heard;

const MOST_FAULTS: usize = 20;

pub fn conclusion(judgement: &Judgement) -> String {
    match judgement.faults.len() {
        0 => format!("every sound is in place ({})", judgement.checked),
        faults => format!("faults: {faults}, in {}", judgement.checked),
    }
}

pub fn text(judgement: &Judgement, score: &Score, log: &Transcript, heard: &Heard) -> String {
    let rate = heard.capture.rate;
    let milliseconds = |frames: i64| 1e3 * frames as f64 / f64::from(rate);
    let story = |trial: &Trial| -> Vec<&Event> {
        log.events.iter().filter(|event| event.ticket == Some(trial.ticket)).collect()
    };
    let row = |[trial, to, stamp, due, response, error, naive]: [&str; 7]| {
        format!("{trial:<29} {to:<10} {stamp:>9} {due:>9} {response:>10} {error:>8} {naive:>12}")
    };
    let mut lines =
        vec![String::new(), row(["request", "to", "stamp", "boundary", "response", "error", "naive error"])];
    let (mut responses, mut errors, mut naive_errors) = (Vec::new(), Vec::new(), Vec::new());
    for trial in &log.trials {
        let (Some(asked), Some(entry)) = (story(trial).first().copied(), judgement.entries.get(&trial.ticket)) else {
            continue;
        };
        let response = milliseconds(entry.due + entry.error.unwrap_or(0) - asked.frame.0);
        let naive = heard.naive_onsets.iter().find(|&&onset| onset >= entry.due).map(|onset| onset - entry.due);
        let signed =
            |error: Option<i64>| error.map_or("unheard".into(), |error| format!("{error:+}").replace("+0", "0"));
        let [stamp, due] = [asked.frame.0, entry.due].map(|frame| frame.to_string());
        let to = score.target_name(trial.target.into());
        lines.push(row([
            trial.name,
            to,
            &stamp,
            &due,
            &format!("{response:.0} ms"),
            &signed(entry.error),
            &signed(naive),
        ]));
        responses.push(response);
        errors.extend(entry.error.map(|error| error.abs() as f64));
        naive_errors.extend(naive.map(|error| error as f64));
    }
    lines.push("Errors are in frames. The naive player starts each sound when the game is told of its beat.\n".into());

    for trial in log.trials.iter().filter(|trial| trial.is_late_load) {
        let told =
            story(trial).into_iter().filter(|event| event.is_outcome() || matches!(event.kind, EventKind::Deferred(_)));
        let told: Vec<String> = told.map(|event| score.describe(event, rate)).collect();
        lines.extend((!told.is_empty()).then(|| format!("{}: {}", trial.name, told.join("; "))));
    }
    let answers = log.trials.iter().filter_map(|trial| trial.answered_in).map(|time| 1e3 * time.as_secs_f64());
    let requests = log.events.iter().filter(|event| matches!(event.kind, EventKind::Asked(_))).count();
    lines.push(format!("\n{:<34} {:>7} {:>7} {:>7}", format!("{requests} requests"), "least", "median", "most"));
    let render_times = heard.render_times.iter().map(|time| 1e6 * time.as_secs_f64());
    lines.extend(spread("time to render a block (µs)", render_times.collect()));
    lines.extend(spread("request to answer, at 60 Hz (ms)", answers.collect()));
    lines.extend(spread("request to sound (ms)", responses));
    lines.extend(spread("error of Barline (frames)", errors));
    lines.extend(spread("error of the naive player (frames)", naive_errors));

    lines.push(String::new());
    let faults = judgement.faults.iter().take(MOST_FAULTS);
    lines.extend(faults.map(|(frames, words)| format!("frame {}: {words}", frames.start)));
    lines.push(format!("{}: {}", if judgement.faults.is_empty() { "PASS" } else { "FAIL" }, conclusion(judgement)));
    lines.join("\n")
}

fn spread(name: &str, mut values: Vec<f64>) -> Option<String> {
    values.sort_by(f64::total_cmp);
    let (least, median, most) = (values.first()?, values[values.len() / 2], values.last()?);
    Some(format!("{name:<34} {least:>7.0} {median:>7.0} {most:>7.0}"))
}
