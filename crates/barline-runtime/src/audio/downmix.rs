//! From any channels to two, by the coefficients of ITU-R BS.775.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use super::{AudioInfo, fault};
use crate::Result;

const LEFT: [f32; 2] = [HALF_POWER, 0.0];
const RIGHT: [f32; 2] = [0.0, HALF_POWER];
const MIDDLE: [f32; 2] = [0.5, 0.5];

/// The left and right gains of each speaker, in the order of WAV's mask.
#[rustfmt::skip]
const GAINS: [[f32; 2]; 18] = [
    [1.0, 0.0], [0.0, 1.0], [HALF_POWER; 2], [0.0; 2], // front left, right and centre; low frequencies
    LEFT, RIGHT, [1.0, 0.0], [0.0, 1.0],               // back; either side of centre
    MIDDLE, LEFT, RIGHT,                               // back centre; sides
    MIDDLE, LEFT, MIDDLE, RIGHT, LEFT, MIDDLE, RIGHT,  // top; top front; top back
];

/// The speakers that FLAC, Vorbis and Opus assign to one to eight channels.
const USUAL: [u32; 8] = [0x4, 0x3, 0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f];

/// The stated mask if it names a speaker for every channel, or else the usual one.
pub(super) fn speakers(channels: u32, stated: u32) -> Result<u32> {
    let stated = stated & ((1 << GAINS.len()) - 1);
    if (1..=stated.count_ones()).contains(&channels) {
        return Ok(stated);
    }
    let cause = || format!("it has {channels} channels, and does not say which speakers they feed");
    let usual = USUAL.get((channels as usize).wrapping_sub(1));
    usual.copied().ok_or_else(|| fault::unfit(cause()).with_help("export it in stereo"))
}

/// Mixes interleaved frames into as many stereo ones. Mono and stereo keep their bits (SOUND-1).
pub(super) fn to_stereo(info: &AudioInfo, samples: &[f32], stereo: &mut [[f32; 2]]) {
    match info.channels {
        1 => stereo.iter_mut().zip(samples).for_each(|(frame, &sample)| *frame = [sample; 2]),
        2 => stereo.as_flattened_mut().copy_from_slice(samples),
        channels => {
            let present = GAINS.iter().enumerate().filter(|(bit, _)| info.speakers >> bit & 1 == 1);
            let gains: Vec<[f32; 2]> = present.map(|(_, gains)| *gains).collect();
            for (mixed, frame) in stereo.iter_mut().zip(samples.chunks_exact(channels as usize)) {
                let add =
                    |[left, right]: [f32; 2], (x, gain): (&f32, &[f32; 2])| [left + x * gain[0], right + x * gain[1]];
                *mixed = frame.iter().zip(&gains).fold([0.0; 2], add);
            }
        }
    }
}
