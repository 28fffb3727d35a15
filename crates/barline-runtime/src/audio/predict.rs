//! Linear prediction: how a signal would have gone on past the place where it was cut.
//!
//! A resampler that saw silence there would ring, and the join to the next piece would click.

/// The frames from which a prediction is made.
pub const CONTEXT: usize = 1024;
const ORDER: usize = 32;

/// The `count` frames that follow `known`.
pub fn forward(known: &[[f32; 2]], count: usize) -> Vec<[f32; 2]> {
    let channel = |side: usize| extend(known.iter().map(|frame| f64::from(frame[side])).collect(), count);
    channel(0).zip(channel(1)).map(<[f32; 2]>::from).collect()
}

/// The `count` frames that come before `known`.
pub fn backward(known: &[[f32; 2]], count: usize) -> Vec<[f32; 2]> {
    let reversed: Vec<_> = known.iter().rev().copied().collect();
    forward(&reversed, count).into_iter().rev().collect()
}

fn extend(mut signal: Vec<f64>, count: usize) -> impl Iterator<Item = f32> {
    let (filter, known) = (burg(&signal), signal.len());
    // A stable filter can still overshoot after an attack at the very edge.
    let limit = 1.5 * signal.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    for _ in 0..count {
        let next: f64 = filter[1..].iter().zip(signal.iter().rev()).map(|(tap, sample)| -tap * sample).sum();
        signal.push(next.clamp(-limit, limit));
    }
    signal.into_iter().skip(known).map(|sample| sample as f32)
}

/// The prediction-error filter by Burg's method, which is always stable. Its first tap is 1.
fn burg(signal: &[f64]) -> Vec<f64> {
    let (mut ahead, mut behind) = (signal.to_vec(), signal.to_vec());
    // Below the precision of the samples there is only rounding to fit.
    let floor = 1e-14 * signal.iter().map(|sample| sample * sample).sum::<f64>();
    let mut filter = vec![1.0];
    for order in 1..=ORDER.min(signal.len() / 2) {
        let errors = || ahead[order..].iter().zip(&behind);
        let energy: f64 = errors().map(|(a, b)| a * a + b * b).sum();
        if energy <= floor {
            break;
        }
        let reflection = -2.0 * errors().map(|(a, b)| a * b).sum::<f64>() / energy;
        for (a, b) in ahead[order..].iter_mut().zip(&mut behind) {
            (*a, *b) = (*a + reflection * *b, *b + reflection * *a);
        }
        filter.push(0.0);
        filter = filter.iter().zip(filter.iter().rev()).map(|(tap, mirrored)| tap + reflection * mirrored).collect();
    }
    filter
}
