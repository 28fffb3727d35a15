//! The outline of a file's waveform.

use barline_core::supply::{CHUNK_FRAMES, Fit, Samples};
use serde_json::{Value, json};

use barline_runtime::audio::{self, SoundReader};
use barline_runtime::{Error, ErrorKind, Frame, Result, Score};

const COLUMNS_A_SECOND: i64 = 250;

/// The highest sample in each column, as the square root of its share of full scale in 255ths, which keeps quiet
/// music legible in a byte. Only a file that the score names is read.
pub fn peaks(score: &Score, path: &str) -> Result<Value> {
    if !score.named_files().iter().any(|file| file.path == path) {
        return Err(Error::new(ErrorKind::UnknownName, "the studio reads only the files that the score names"));
    }
    let rate = audio::probe(&**score.files(), path)?.rate;
    let mut reader = SoundReader::open(&**score.files(), path, Fit::Free, rate)?;
    let (frames, mut peaks) = (reader.extent().frames, Vec::new());
    for first in (0..frames).step_by(CHUNK_FRAMES as usize) {
        let levels: Vec<f32> = match reader.chunk((first / CHUNK_FRAMES) as u32)?.samples {
            Samples::F32(samples) => samples.to_vec(),
            Samples::I16(samples) => samples.iter().map(|&sample| f32::from(sample) / 32_768.0).collect(),
        };
        for (frame, sides) in (first..).zip(levels.chunks_exact(2)) {
            let column = (frame * COLUMNS_A_SECOND / i64::from(rate)) as usize;
            peaks.resize(column + 1, 0.0_f32);
            peaks[column] = peaks[column].max(sides[0].abs()).max(sides[1].abs());
        }
    }
    let peaks: Vec<u8> = peaks.iter().map(|peak| (peak.sqrt() * 255.0).round() as u8).collect();
    Ok(json!({ "seconds": Frame(frames).seconds(rate), "columnsASecond": COLUMNS_A_SECOND, "peaks": peaks }))
}
