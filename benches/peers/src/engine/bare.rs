//! A yardstick for the limit: a vector loop that sums four stems a pass and does nothing else.

use fearless_simd::{Level, dispatch};

use super::Player;
use crate::workload::{Case, Pcm, Workload, gain};

/// `None` unless the case is steady.
pub fn mix(workload: &Workload) -> Option<Player> {
    let (mut floats, mut shorts) = (Vec::new(), Vec::new());
    // Its own copy, as Barline has, so that no other engine warms the cache for it.
    for stem in &workload.stems {
        match stem {
            Pcm::Float(samples) => floats.push(samples.to_vec()),
            Pcm::Short(samples) => shorts.push(samples.to_vec()),
        }
    }
    match workload.case {
        Case::Steady => Some(player(floats, gain())),
        Case::Steady16 => Some(player(shorts, gain() / 32_768.0)),
        Case::Fading | Case::FadingApart | Case::Resampled => None,
    }
}

/// The stems come in fours, and a loop is a whole number of blocks.
fn player<T: Copy + Into<f32> + 'static>(stems: Vec<Vec<T>>, gain: f32) -> Player {
    let (level, mut at) = (Level::new(), 0);
    Box::new(move |out| {
        out.fill(0.0);
        for four in stems.as_chunks::<4>().0 {
            let four = four.each_ref().map(|stem| &stem[at..at + out.len()]);
            dispatch!(level, _ => add_four(out, four, gain));
        }
        at = (at + out.len()) % stems[0].len();
    })
}

#[inline(always)]
fn add_four<T: Copy + Into<f32>>(out: &mut [f32], [a, b, c, d]: [&[T]; 4], gain: f32) {
    for ((((sum, &a), &b), &c), &d) in out.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        *sum = *sum + a.into() * gain + b.into() * gain + c.into() * gain + d.into() * gain;
    }
}
