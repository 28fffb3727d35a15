//! Writes stereo 32-bit float WAV, and RF64 where that would pass 4 GB.
//!
//! It is written here because `hound` has no RF64, and must seek to finish a header, which a pipe cannot do.

const FRAME_BYTES: u32 = 8;
const IEEE_FLOAT: u16 = 3;

/// The header of a file of so many frames. Exactly that many must follow it.
pub fn header(rate: u32, frames: u64) -> Vec<u8> {
    let chunk = |name: &[u8; 4], size: u32, body: &[&[u8]]| [name, &size.to_le_bytes()[..], &body.concat()].concat();
    let [tag, channels, block, bits, extension] = [IEEE_FLOAT, 2, FRAME_BYTES as u16, 32, 0].map(u16::to_le_bytes);
    let [frames_a_second, bytes_a_second] = [rate, rate * FRAME_BYTES].map(u32::to_le_bytes);
    let format = chunk(b"fmt ", 18, &[&tag, &channels, &frames_a_second, &bytes_a_second, &block, &bits, &extension]);
    let chunks = |frames: u32, data: u32| {
        [&format[..], &chunk(b"fact", 4, &[&frames.to_le_bytes()]), &chunk(b"data", data, &[])].concat()
    };
    let data = frames * u64::from(FRAME_BYTES);
    let size = 4 + chunks(0, 0).len() as u64 + data;
    match u32::try_from(size) {
        Ok(size) => chunk(b"RIFF", size, &[b"WAVE", &chunks(frames as u32, data as u32)]),
        // EBU Tech 3306: each size is all ones, and the real ones are in a first chunk of 36 bytes.
        Err(_) => {
            let sizes = [size + 36, data, frames].map(u64::to_le_bytes).concat();
            chunk(b"RF64", u32::MAX, &[b"WAVE", &chunk(b"ds64", 28, &[&sizes, &[0; 4]]), &chunks(u32::MAX, u32::MAX)])
        }
    }
}

/// Interleaved samples, as they follow the header.
pub fn bytes(samples: &[f32]) -> Vec<u8> {
    samples.iter().map(|sample| sample.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_render_past_4_gb_is_rf64() {
        let most = (u64::from(u32::MAX) - 50) / 8;
        let riff = header(48_000, most);
        assert_eq!(&riff[..4], b"RIFF");
        assert_eq!(riff[4..8], ((riff.len() as u64 + 8 * most - 8) as u32).to_le_bytes());

        let frames = most + 1;
        let rf64 = header(48_000, frames);
        assert_eq!(&rf64[..20], b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0");
        assert_eq!(
            rf64[20..44],
            [rf64.len() as u64 + 8 * frames - 8, 8 * frames, frames].map(u64::to_le_bytes).concat()
        );
        assert!(rf64.ends_with(b"data\xff\xff\xff\xff"));
    }
}
