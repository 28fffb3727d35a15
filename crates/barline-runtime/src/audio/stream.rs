//! Any range of a file's frames, in stereo, with the same bits whatever was read before.

use std::ops::Range;

use super::format::{self, Decoder};
use super::input::Input;
use super::{AudioInfo, downmix, fault, predict};
use crate::Result;

/// A gap shorter than this is decoded through, which costs less than a seek and its pre-roll.
const SHORT_GAP: i64 = 8192;
/// No music is this loud, and sums of anything quieter stay finite.
const LOUDEST_FLOAT: f32 = 4e9;
/// 12 dB over full scale. A lossy codec overshoots by far less, so more than this is taken for noise.
const LOUDEST_LOSSY: f32 = 4.0;

/// An open file and the place that its decoder has reached.
pub(super) struct FrameReader {
    pub(super) info: AudioInfo,
    pub(super) decoder: Box<dyn Decoder>,
    /// The decoder's last block, interleaved.
    block: Vec<f32>,
    /// The frames of `block` that can be trusted; `None` if the decoder must seek.
    held: Option<Range<i64>>,
    /// The last frames that were read, since a resampler's windows overlap.
    recent: Vec<[f32; 2]>,
    recent_end: i64,
}

impl FrameReader {
    pub(super) fn open(input: Input) -> Result<FrameReader> {
        let (info, decoder) = format::open(input)?;
        Ok(FrameReader { info, decoder, block: Vec::new(), held: None, recent: Vec::new(), recent_end: 0 })
    }

    pub(super) fn frames(&self) -> i64 {
        self.info.frames as i64
    }

    /// Fills `out` from frame `from`. What is outside the file is silent.
    pub(super) fn read(&mut self, from: i64, out: &mut [[f32; 2]]) -> Result<()> {
        let (from, out) = self.within_file(from, out);
        if out.is_empty() {
            return Ok(());
        }
        let back = usize::try_from(self.recent_end - from).ok().filter(|&back| back <= self.recent.len());
        let known = &self.recent[self.recent.len() - back.unwrap_or(0)..];
        let reused = known.len().min(out.len());
        out[..reused].copy_from_slice(&known[..reused]);
        if reused < out.len() {
            self.decode(from + reused as i64, &mut out[reused..])?;
            self.recent.truncate(back.map_or(0, |back| self.recent.len() - back));
            let kept = out.len().min(predict::CONTEXT);
            self.recent.drain(..(self.recent.len() + kept).saturating_sub(predict::CONTEXT));
            self.recent.extend_from_slice(&out[out.len() - kept..]);
            self.recent_end = from + out.len() as i64;
        }
        Ok(())
    }

    /// The same for a few frames that may be far ahead, without reading what lies between.
    ///
    /// Its bits depend only on its arguments, but may differ from those of [`FrameReader::read`].
    pub(super) fn glimpse(&mut self, from: i64, out: &mut [[f32; 2]]) -> Result<()> {
        let (from, out) = self.within_file(from, out);
        if out.is_empty() {
            return Ok(());
        }
        self.held = None;
        self.decoder.leap(from)?;
        let mut done = 0;
        while done < out.len() {
            let block = self.next_block()?;
            done += self.copy(&block, from + done as i64, &mut out[done..])?;
        }
        Ok(())
    }

    /// Silences the parts of `out` that are outside the file, and gives the rest.
    fn within_file<'a>(&self, from: i64, out: &'a mut [[f32; 2]]) -> (i64, &'a mut [[f32; 2]]) {
        let [start, end] = [0, self.frames()].map(|frame| (frame - from).clamp(0, out.len() as i64) as usize);
        out[..start].fill([0.0; 2]);
        out[end..].fill([0.0; 2]);
        (from.max(0), &mut out[start..end])
    }

    fn decode(&mut self, from: i64, out: &mut [[f32; 2]]) -> Result<()> {
        let mut done = 0;
        while done < out.len() {
            let frame = from + done as i64;
            let run = self.decoder.run_at(frame);
            // Taken, so that a failure leaves nothing to trust.
            let near = self.held.take().filter(|held| {
                (held.start..held.end + SHORT_GAP).contains(&frame) && self.decoder.run_at(held.start) == run
            });
            let mut held = match near {
                Some(held) => held,
                None => {
                    let start = run.as_ref().map_or(frame, |run| run.start);
                    self.decoder.seek(start)?;
                    start..start
                }
            };
            while held.end <= frame {
                let block = self.next_block()?;
                held = block.start.max(held.end)..block.end.max(held.end);
            }
            let wanted = run.map_or(out.len(), |run| out.len().min((run.end - from) as usize));
            done += self.copy(&held, frame, &mut out[done..wanted])?;
            self.held = Some(held);
        }
        Ok(())
    }

    fn next_block(&mut self) -> Result<Range<i64>> {
        let end = self.decoder.next(&mut self.block)?;
        Ok(end - (self.block.len() / self.info.channels as usize) as i64..end)
    }

    /// Copies what the block has from `frame` on, and says how many frames that was.
    fn copy(&self, block: &Range<i64>, frame: i64, out: &mut [[f32; 2]]) -> Result<usize> {
        let seconds = |frame: i64| frame as f64 / f64::from(self.info.rate);
        if frame < block.start {
            return Err(fault::damaged(format_args!("audio is missing at {:.3} s", seconds(frame))));
        }
        let (left, channels) = ((block.end - frame).max(0) as usize, self.info.channels as usize);
        let count = left.min(out.len());
        let samples = &self.block[self.block.len() - left * channels..][..count * channels];
        let (loudest, help) = match self.info.format {
            "WAV" | "AIFF" | format::packed::NAME => {
                (LOUDEST_FLOAT, "a plug-in may have failed there; export it again")
            }
            _ => (LOUDEST_LOSSY, "it is damaged, or over 12 dB past full scale; export it again, within full scale"),
        };
        let is_sound = |sample: &f32| sample.abs() <= loudest;
        // A fold has no early exit, so it is vectorised.
        if self.info.bits.is_none() && !samples.iter().fold(true, |all, sample| all & is_sound(sample)) {
            let index = samples.iter().take_while(|sample| is_sound(sample)).count();
            let frame = frame + (index / channels) as i64;
            let cause = format!("frame {frame} ({:.3} s) has a sample of {:e}", seconds(frame), samples[index]);
            return Err(fault::unfit(cause).with_help(help));
        }
        downmix::to_stereo(&self.info, samples, &mut out[..count]);
        Ok(count)
    }
}
