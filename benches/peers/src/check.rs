//! Proof that an engine did the work that it was timed for.

use anyhow::{Result, ensure};

use crate::workload::{Case, RATE, Workload, gain};

/// The frames at the end of each round that are compared with the plain sum of the stems.
pub const WINDOW: usize = 512;

/// How a window of output compares with the plain sum.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    level: f64,
    pub correlation: f64,
}

/// Checks windows of output, each with its first frame, in the order in which they were rendered.
pub fn output(workload: &Workload, windows: &[(usize, Vec<f32>)]) -> Result<()> {
    // Each engine has its own fade curve and its own interpolation, so only steady output has one right answer.
    let (levels, least_correlation) = match workload.case {
        Case::Steady | Case::Steady16 => (0.999..1.001, 0.999_999),
        Case::Fading => (0.1..1.0, 0.999_9),
        Case::FadingApart => (0.1..1.0, 0.99),
        Case::Resampled => (0.9..1.3, 0.85),
    };
    let mut last_level = f64::INFINITY;
    for (first, window) in windows {
        let fit = best_fit(workload, *first, window);
        ensure!(levels.contains(&fit.level) && fit.correlation > least_correlation, "at frame {first}: {fit:?}");
        ensure!(workload.fade_seconds(0).is_none() || fit.level < last_level, "the fade stopped by frame {first}");
        last_level = fit.level;
    }
    Ok(())
}

fn best_fit(workload: &Workload, first: usize, window: &[f32]) -> Fit {
    // Some resamplers are late or early by a frame or two.
    let reach = if workload.case == Case::Resampled { 8 } else { 0 };
    (-reach..=reach).map(|quarters| fit(workload, first, f64::from(quarters) / 4.0, window)).fold(
        Fit { level: 0.0, correlation: 0.0 },
        |best, fit| if fit.correlation > best.correlation { fit } else { best },
    )
}

pub fn fit(workload: &Workload, first: usize, shift: f64, window: &[f32]) -> Fit {
    let (mut cross, mut wanted_power, mut found_power) = (0.0, 0.0, 0.0);
    for (index, &found) in window.iter().enumerate() {
        let position = (first + index / 2) as f64 * f64::from(workload.source_rate) / f64::from(RATE) + shift;
        let sum_at = |frame: usize| -> f64 {
            workload.stems.iter().map(|stem| f64::from(stem.sample((2 * frame + index % 2) % stem.len()))).sum()
        };
        let (before, after) = (sum_at(position as usize), sum_at(position as usize + 1));
        let wanted = (before + (after - before) * position.fract()) * f64::from(gain());
        cross += wanted * f64::from(found);
        wanted_power += wanted * wanted;
        found_power += f64::from(found).powi(2);
    }
    Fit { level: cross / wanted_power, correlation: cross / (wanted_power * found_power).sqrt() }
}
