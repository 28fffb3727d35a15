//! Why a request lands where it does.

use barline_core::model::event::{Landing, Reason, Skipped};
use barline_core::time::Grid;

use super::words::{boundary, span};
use crate::Score;
use crate::script::format_grid;

pub(super) fn explain(score: &Score, landing: &Landing, rate: u32) -> String {
    if landing.is_written {
        return "the music gets there by itself, before any boundary that the request could take".into();
    }
    let grid = |grid: Grid| format!("at \"{}\"", format_grid(grid, score));
    let rule = landing.rule.and(landing.quote);
    let mut clauses = vec![match rule {
        Some(rule) => {
            let (from, to) = (score.scope_name(rule.from), score.scope_name(rule.to));
            format!("transition {} (from {from} to {to}) is {}", rule.transition + 1, grid(rule.at))
        }
        None => grid(landing.grid),
    }];
    // Only `late = "join"` follows a missed boundary with no grid at all (LOAD-1).
    let is_joined =
        landing.grid == Grid::Now && landing.skipped.is_some_and(|missed| missed.reason == Reason::NotReady);
    if is_joined {
        clauses.push("late = \"join\" brings it in at once".into());
    } else if landing.is_off_grid {
        clauses.push("no boundary is in reach of its frame, so it arrives off the grid".into());
    } else if landing.is_hurried {
        clauses.push(format!("max_wait brought it forward to the next {}", format_grid(landing.grid, score)));
    } else if rule.is_some_and(|rule| rule.at != landing.grid) {
        clauses.push(format!("this request is {}", grid(landing.grid)));
    }
    let (share, way) =
        ((landing.bend.abs() * 1e4).round() / 100.0, if landing.bend > 0.0 { "faster" } else { "slower" });
    clauses.extend((share > 0.0).then(|| format!("the music goes {share}% {way} to arrive on time")));
    clauses.extend(landing.skipped.map(|skipped| passed_over(score, landing, &skipped, rate)));
    clauses.join("; ")
}

fn passed_over(score: &Score, landing: &Landing, skipped: &Skipped, rate: u32) -> String {
    let place = boundary(score, skipped.end_of, skipped.bar_beat, skipped.frame);
    let distance = skipped.frame - (landing.frame - landing.wait);
    let (mut away, mut lead) = (span(distance, rate), span(landing.lead, rate));
    // A deadline that was missed by a hair must not read as if it had been met.
    if away == lead && distance != landing.lead {
        (away, lead) = (format!("{distance} frames"), format!("{} frames", landing.lead));
    }
    let why = match skipped.reason {
        Reason::NotReady => format!("the audio was not ready for {place}"),
        Reason::LeadIn if landing.lead_in > 0 => {
            let early = span(landing.lead_in, rate);
            format!("{place} was {away} away; lead is {lead}, and a pickup or fade starts {early} before the boundary")
        }
        Reason::LeadIn => format!("{place} was {away} away; lead is {lead}, and a pickup or fade starts before it"),
        _ => format!("{place} was {away} away; lead is {lead}"),
    };
    match skipped.count {
        0 | 1 => why,
        count => format!("{why} ({count} boundaries were passed over)"),
    }
}
