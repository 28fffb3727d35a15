//! The hall in which the demo plays: eight delays that feed one another through a Householder reflection.

use super::synth::fall;

/// In frames. They are prime, so that their echoes never line up.
const DELAYS: [usize; 8] = [1433, 1777, 2063, 2399, 2749, 3079, 3469, 3907];
const DIFFUSERS: [usize; 4] = [149, 211, 379, 541];
/// The seconds in which the hall falls by 60 dB.
const DECAY: f32 = 1.7;
/// How much of each echo's treble is left.
const BRIGHTNESS: f32 = 0.55;
/// Keeps the bass, below about 150 Hz, out of the hall.
const RUMBLE: f32 = 0.02;

/// Adds the echoes of a mono signal to stereo frames of the same length.
pub fn add(input: &[f32], output: &mut [[f32; 2]]) {
    let mut delays = DELAYS.map(|frames| vec![0.0f32; frames]);
    let mut diffusers = DIFFUSERS.map(|frames| vec![0.0f32; frames]);
    let losses = DELAYS.map(|frames| libm::powf(fall(DECAY), frames as f32));
    let (mut echoes, mut bass) = ([0.0f32; 8], 0.0);
    for (frame, (&sample, output)) in input.iter().zip(output).enumerate() {
        // The offset keeps silence from decaying into subnormal numbers, which are slow.
        bass += RUMBLE * (sample + 1e-15 - bass);
        let mut sound = sample - bass;
        for (line, frames) in diffusers.iter_mut().zip(DIFFUSERS) {
            let delayed = line[frame % frames];
            line[frame % frames] = sound + 0.6 * delayed;
            sound = delayed - 0.6 * line[frame % frames];
        }
        for n in 0..8 {
            echoes[n] += BRIGHTNESS * (losses[n] * delays[n][frame % DELAYS[n]] - echoes[n]);
        }
        let reflection = echoes.iter().sum::<f32>() / 4.0;
        for n in 0..8 {
            delays[n][frame % DELAYS[n]] = sound + echoes[(n + 3) % 8] - reflection;
        }
        output[0] += 0.25 * (echoes[0] - echoes[2] + echoes[4] - echoes[6]);
        output[1] += 0.25 * (echoes[1] - echoes[3] + echoes[5] - echoes[7]);
    }
}
