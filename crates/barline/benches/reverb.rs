//! Draws the reverb's impulse response, its echo density and its decay by octave, as SVG on standard output.

use barline::{Audio, MemoryFiles, Offline, Result, Score, Script, Settings};

const RATE: usize = 48_000;
const OCTAVES: [f32; 9] = [63.0, 125.0, 250.0, 500.0, 1_000.0, 2_000.0, 4_000.0, 8_000.0, 16_000.0];
const COLOURS: [&str; 3] = ["#2a6fb0", "#d07a1f", "#3a8f4a"];

/// The left channel of a click through a reverb with a decay of 2 s, and then through more effects.
fn response(damping: f32, more: &str) -> Result<Vec<f32>> {
    let text = format!("clips.c = 'c'\neffects = [{{ type = 'reverb', decay = '2s', damping = {damping} }}, {more}]");
    let score = Score::parse(&text, MemoryFiles::new().with("c", Audio::new([1.0], 1, RATE as u32)))?;
    let mut audio = vec![0.0; 2 * 4 * RATE];
    Offline::new(&score, &Script::parse("0s play c", &score)?, Settings::new(RATE as u32))?.render(&mut audio)?;
    Ok(audio.into_iter().step_by(2).collect())
}

fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|sample| sample * sample).sum()
}

/// The share of samples that lie outside their deviation, over that share for noise.
fn density(window: &[f32]) -> f32 {
    let deviation = (energy(window) / window.len() as f32).sqrt();
    window.iter().filter(|sample| sample.abs() > deviation).count() as f32 / window.len() as f32 / 0.3173
}

/// Twice the time in which the energy still to come falls from -5 dB to -35 dB.
fn decay(damping: f32, hertz: f32) -> Result<f32> {
    let band = response(damping, &format!("{{ type = 'band-pass', frequency = {hertz}, q = 1 }},").repeat(4))?;
    let frames: Vec<usize> = (0..band.len()).collect();
    let fallen = |decibels: f32| {
        frames.partition_point(|&frame| energy(&band[frame..]) > energy(&band) * 10f32.powf(decibels / 10.0))
    };
    Ok(2.0 * (fallen(-35.0) - fallen(-5.0)) as f32 / RATE as f32)
}

/// Draws curves whose points are evenly spaced from one edge to the other.
fn panel(place: usize, title: &str, [low, high]: [f32; 2], marks: [&str; 3], curves: &[Vec<f32>]) {
    println!(r#"<g transform="translate({},30)"><text y="-10">{title}</text>"#, 45 + 310 * place);
    println!(r##"<rect width="250" height="150" fill="none" stroke="#999"/>"##);
    for (step, mark) in marks.iter().enumerate() {
        let level = low + (high - low) * step as f32 / 2.0;
        println!(r#"<text x="{}" y="166" text-anchor="middle">{mark}</text>"#, 125 * step);
        println!(r#"<text x="-5" y="{}" text-anchor="end">{level}</text>"#, 154 - 75 * step);
    }
    for (curve, colour) in curves.iter().zip(COLOURS) {
        let point = |(at, value): (usize, &f32)| {
            format!("{:.1},{:.1} ", 250.0 * at as f32 / (curve.len() - 1) as f32, 150.0 * (high - value) / (high - low))
        };
        println!(
            r#"<polyline fill="none" stroke="{colour}" points="{}"/>"#,
            curve.iter().enumerate().map(point).collect::<String>()
        );
    }
    println!("</g>");
}

fn main() -> Result<()> {
    let click = &response(0.5, "")?[..RATE / 2];
    let extremes = |piece: &[f32]| [f32::min, f32::max].map(|pick| piece.iter().copied().fold(0.0, pick));
    let decays = |damping| OCTAVES.iter().map(|&hertz| decay(damping, hertz)).collect::<Result<_>>();
    let (times, densities) = (["0", "0.25", "0.5 s"], click.windows(RATE / 50).step_by(RATE / 250).map(density));
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 950 210" font-family="sans-serif" font-size="12">"#
    );
    println!(r#"<rect width="950" height="210" fill="white"/>"#);
    panel(0, "Impulse response", [-0.1, 0.1], times, &[click.chunks(96).flat_map(extremes).collect()]);
    panel(1, "Echo density; noise is 1", [0.0, 2.0], times, &[densities.collect()]);
    let title = "Decay in s, at damping 0, 50 and 100%";
    panel(2, title, [0.0, 4.0], ["63 Hz", "1 kHz", "16 kHz"], &[decays(0.0)?, decays(0.5)?, decays(1.0)?]);
    println!("</svg>");
    Ok(())
}
