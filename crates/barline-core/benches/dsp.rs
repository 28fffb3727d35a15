//! What each stage of signal processing costs: `cargo bench -p barline-core --bench dsp`.

use std::hint::black_box;
use std::time::Instant;

use barline_core::dsp::{Limiter, Resampler, SpeedStage};
use barline_core::model::score::{Id, StripId};
use barline_core::time::{ClockFrame, Exact, PlayedFrame, Ratio, SpeedMap};

const RATE: u32 = 48_000;
const BLOCK: usize = 4_096;

/// Prints the quickest of many rounds, which is the one least disturbed by other programs.
fn report(name: &str, mut render_block: impl FnMut(i64)) {
    let rounds = (0..200).map(|round| {
        let began = Instant::now();
        (0..4).for_each(|block| render_block((4 * round + block) * BLOCK as i64));
        began.elapsed()
    });
    let nanoseconds = rounds.min().unwrap_or_default().as_nanos() as f64 / (4 * BLOCK) as f64;
    println!("{name:<36}{nanoseconds:>7.1} ns a frame");
}

fn main() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<f32> = (0..8 * BLOCK).map(|_| random.f32() - 0.5).collect();
    let mut out = vec![0.0; 2 * BLOCK];

    for from in [44_100, 96_000, 44_101] {
        let resampler = Resampler::new(from, RATE);
        report(&format!("resampler, {from} to {RATE} Hz"), |first| {
            resampler.process(first, &noise, black_box(&mut out))
        });
    }

    let mut limiter = Limiter::new(RATE);
    let mut source = |out: &mut [f32]| out.copy_from_slice(&noise[..out.len()]);
    report("limiter", |_| limiter.render(0.4, black_box(&mut out), &mut source));

    let mut map = SpeedMap::default();
    map.change(ClockFrame(200).into(), Ratio::new(5, 4), Exact::ZERO);
    for (keep_pitch, buses) in [(false, 1), (false, 4), (true, 1), (true, 4)] {
        let (mut stage, mut read, mut next) = (SpeedStage::new(RATE, buses), 0, PlayedFrame(0));
        stage.engage(PlayedFrame(0), ClockFrame(0), keep_pitch);
        report(&format!("speed, keep_pitch {keep_pitch}, {buses} bus(es)"), |first| {
            while next.0 < first + BLOCK as i64 {
                next = stage.prepare(next, &map, &mut |signals, frames| {
                    read = (read + 2 * frames) % (4 * BLOCK);
                    for strip in (0..buses).map(StripId::from_index) {
                        signals
                            .of(strip)
                            .into_iter()
                            .for_each(|signal| signal.copy_from_slice(&noise[read..][..2 * frames]));
                    }
                });
            }
        });
    }
}
