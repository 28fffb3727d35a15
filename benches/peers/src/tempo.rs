//! What a change of tempo adds to Barline's callback. It works on the sum, so the number of stems does not matter.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use barline::build::Segment;
use barline::{Audio, Score};
use cpu_time::ThreadTime;

use crate::engine::barline::start_loaded;
use crate::table;
use crate::workload::RATE;

const BLOCK: usize = 128;
const HERTZ: u32 = 1_000;
const ROUNDS: usize = 9;

pub fn report() -> Result<()> {
    let columns = ["Tempo", "ns a frame", "Share of one core", "99th percentile of 128-frame blocks"];
    table::start("A change of tempo from 120", &columns);
    for (name, tempo, keep_pitch) in
        [("unchanged", None, true), ("150, `keep_pitch = false`", Some(150.0), false), ("150", Some(150.0), true)]
    {
        let (cost, slow_block) = measure(tempo, keep_pitch)?;
        let share = 100.0 * cost * f64::from(RATE) / 1e9;
        table::row(&[name.into(), format!("{cost:.1}"), format!("{share:.3}%"), format!("{:.0} µs", slow_block / 1e3)]);
    }
    Ok(())
}

/// Nanoseconds for a frame in the median second, and for a slow block.
fn measure(tempo: Option<f64>, keep_pitch: bool) -> Result<(f64, f64)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let period = RATE / HERTZ;
    let sample = |frame| 0.5 * (TAU * (frame % period) as f32 / period as f32).sin() + 0.01 * (rng.f32() - 0.5);
    let tone = Audio::new((0..2 * RATE).map(sample).collect::<Vec<f32>>(), 1, RATE);
    let score = Score::builder().audio("tone", tone).tempo(120).keep_pitch(keep_pitch).start("music");
    let (mut conductor, mut renderer) =
        start_loaded(&score.segment("music", Segment::new().bars(1).file("tone")).build()?)?;
    tempo.map(|tempo| conductor.tempo(tempo)).transpose()?;

    let mut second = vec![0.0; 2 * RATE as usize];
    (0..3).for_each(|_| renderer.render(&mut second));
    let (mut seconds, mut blocks) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let began = ThreadTime::now();
        second.chunks_mut(2 * BLOCK).for_each(|block| renderer.render(block));
        seconds.push(began.elapsed().as_nanos() as f64 / f64::from(RATE));
        // Apart from the total, since reading this clock costs more than a block with no change of tempo.
        for block in second.chunks_mut(2 * BLOCK) {
            let began = ThreadTime::now();
            renderer.render(block);
            blocks.push(began.elapsed().as_nanos() as f64);
        }
    }

    let speed = tempo.unwrap_or(120.0) / 120.0;
    let wanted = f64::from(HERTZ) * if keep_pitch { 1.0 } else { speed };
    let found = second.windows(3).step_by(2).filter(|three| three[0] < 0.0 && three[2] >= 0.0).count() as f64;
    ensure!((found - wanted).abs() < 0.01 * wanted, "the tone is at {found} Hz and not {wanted} Hz");
    let applied = conductor.events().any(|event| event.kind == barline::EventKind::Applied);
    ensure!(applied == tempo.is_some(), "the tempo did not change");
    Ok((table::quantile(&seconds, 0.5), table::quantile(&blocks, 0.99)))
}
