//! The wait-free connection between a tool and the renderer: voices and levels one way, silenced layers the other.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use barline_core::survey::Survey;

use crate::{Frame, SegmentId};

/// A survey is taken once in this many frames at most, however short the blocks are.
const SURVEY_FRAMES: i64 = 256;

/// The highest samples, left and right, as bits. Floats that are not negative have the order of their bits.
type Peaks = Arc<[AtomicU32; 2]>;

/// The tool's end.
pub struct Monitor {
    surveys: triple_buffer::Output<Survey>,
    hushed: triple_buffer::Input<Vec<(SegmentId, u32)>>,
    peaks: Peaks,
}

/// The renderer's end.
pub(crate) struct Tap {
    surveys: triple_buffer::Input<Survey>,
    hushed: triple_buffer::Output<Vec<(SegmentId, u32)>>,
    peaks: Peaks,
    due: Frame,
}

pub(crate) fn new(survey: &Survey) -> (Monitor, Tap) {
    let (written, read) = triple_buffer::triple_buffer(survey);
    let (chosen, taken) = triple_buffer::triple_buffer(&Vec::new());
    let peaks = Peaks::default();
    let tap = Tap { surveys: written, hushed: taken, peaks: peaks.clone(), due: Frame(0) };
    (Monitor { surveys: read, hushed: chosen, peaks }, tap)
}

impl Monitor {
    /// Takes in the renderer's latest survey, and gives whether there was a new one.
    pub fn update(&mut self) -> bool {
        self.surveys.update()
    }

    /// The survey as of the last update.
    pub fn survey(&self) -> &Survey {
        self.surveys.output_buffer()
    }

    /// The highest samples since the last call.
    pub fn take_peaks(&self) -> [f32; 2] {
        self.peaks.each_ref().map(|peak| f32::from_bits(peak.swap(0, Relaxed)))
    }

    /// Silences these layers and no others. This is no request, so it is not in a recording.
    pub fn hush(&mut self, mut layers: Vec<(SegmentId, u32)>) {
        layers.sort_unstable();
        self.hushed.write(layers);
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.hush(Vec::new());
    }
}

impl Tap {
    /// Does its part after a stretch of rendering, whose outputs these are.
    pub fn listen(&mut self, core: &mut barline_core::Renderer, outputs: &[&mut [f32]]) {
        if self.hushed.update() {
            core.swap_hushed(self.hushed.output_buffer_mut());
        }
        if Arc::strong_count(&self.peaks) == 1 {
            return;
        }
        for (side, peak) in self.peaks.iter().enumerate() {
            let samples = outputs.iter().flat_map(|output| output.iter().skip(side).step_by(2));
            peak.fetch_max(samples.map(|sample| sample.abs().to_bits()).max().unwrap_or(0), Relaxed);
        }
        if core.now() >= self.due {
            self.due = core.now() + SURVEY_FRAMES;
            core.survey(self.surveys.input_buffer_mut());
            self.surveys.publish();
        }
    }
}
