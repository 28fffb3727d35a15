//! What every engine is asked to play.

use std::sync::Arc;

/// The output's rate.
pub const RATE: u32 = 48_000;
/// The length of each stem's loop: four bars at 120 BPM.
pub const LOOP_SECONDS: u32 = 8;
/// The level of each stem.
pub const GAIN_DB: f32 = -6.0;

/// [`GAIN_DB`] as a factor.
pub fn gain() -> f32 {
    10f32.powf(GAIN_DB / 20.0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// Float stems at the output's rate.
    Steady,
    /// 16-bit stems at the output's rate.
    Steady16,
    /// Every stem fades out, all over the same time.
    Fading,
    /// Every stem fades out, each over a different time.
    FadingApart,
    /// Float stems at 44.1 kHz.
    Resampled,
}

impl Case {
    pub fn name(self) -> &'static str {
        match self {
            Case::Steady => "steady",
            Case::Steady16 => "steady, 16-bit",
            Case::Fading => "fading",
            Case::FadingApart => "fading apart",
            Case::Resampled => "resampled",
        }
    }
}

/// Interleaved stereo.
#[derive(Clone)]
pub enum Pcm {
    Float(Arc<[f32]>),
    Short(Arc<[i16]>),
}

impl Pcm {
    pub fn len(&self) -> usize {
        match self {
            Pcm::Float(samples) => samples.len(),
            Pcm::Short(samples) => samples.len(),
        }
    }

    pub fn sample(&self, index: usize) -> f32 {
        match self {
            Pcm::Float(samples) => samples[index],
            Pcm::Short(samples) => f32::from(samples[index]) / 32_768.0,
        }
    }
}

/// Looping stems, each its own noise.
pub struct Workload {
    pub case: Case,
    pub source_rate: u32,
    pub stems: Vec<Pcm>,
}

impl Workload {
    pub fn new(case: Case, count: usize) -> Workload {
        Workload::lasting(case, count, LOOP_SECONDS)
    }

    pub fn lasting(case: Case, count: usize, seconds: u32) -> Workload {
        let source_rate = if case == Case::Resampled { 44_100 } else { RATE };
        let mut rng = fastrand::Rng::with_seed(1);
        // Quiet enough that 128 stems stay under full scale, where kira clamps.
        let mut stem = || {
            let samples = 0..2 * seconds * source_rate;
            match case {
                Case::Steady16 => Pcm::Short(samples.map(|_| rng.i16(-800..=800)).collect()),
                _ => Pcm::Float(samples.map(|_| (rng.f32() - 0.5) * 0.05).collect()),
            }
        };
        Workload { case, source_rate, stems: (0..count).map(|_| stem()).collect() }
    }

    /// How long a stem takes to fade out, which is longer than any measurement.
    pub fn fade_seconds(&self, stem: usize) -> Option<f64> {
        match self.case {
            Case::Fading => Some(60.0),
            Case::FadingApart => Some(60.0 + stem as f64 / 8.0),
            Case::Steady | Case::Steady16 | Case::Resampled => None,
        }
    }
}

/// A click on each beat from 1 to `BEATS`, at a tempo whose beats fall between frames.
pub mod clicks {
    pub const BPM: f64 = 133.7;
    pub const BEATS: u32 = 32;

    /// When a beat is, in frames.
    pub fn exact_frame(beat: u32) -> f64 {
        f64::from(beat) * 60.0 / BPM * f64::from(super::RATE)
    }

    /// One channel of a click: it sounds on its first frame only.
    pub fn sound() -> Vec<f32> {
        let mut samples = vec![0.0; 4096];
        samples[0] = 0.5;
        samples
    }
}

/// Stems in buses, each with a low-pass in motion, and all sent to one reverb and one delay.
///
/// The sends have one level, so every engine sums the buses first and sends that.
pub mod effects {
    pub const STEMS: usize = 32;
    pub const BUSES: usize = 8;
    /// The level of each send.
    pub const SEND_DB: f32 = -12.0;
    pub const DELAY_SECONDS: f64 = 0.375;
    pub const FEEDBACK: f32 = 0.4;
    /// How long the filters take from one end to the other, which is longer than any measurement.
    pub const SWEEP_SECONDS: f64 = 20.0;

    /// Where a bus's filter starts and ends, in hertz.
    pub fn sweep(bus: usize) -> [f64; 2] {
        [8_000.0 + 500.0 * bus as f64, 200.0 + 20.0 * bus as f64]
    }

    #[derive(Clone, Copy, PartialEq)]
    pub struct Effects {
        pub low_pass: bool,
        pub reverb: bool,
        pub delay: bool,
    }

    impl Effects {
        pub const ALL: Effects = Effects { low_pass: true, reverb: true, delay: true };
        pub const NONE: Effects = Effects { low_pass: false, reverb: false, delay: false };

        pub fn and(self, other: Effects) -> Effects {
            Effects {
                low_pass: self.low_pass && other.low_pass,
                reverb: self.reverb && other.reverb,
                delay: self.delay && other.delay,
            }
        }
    }
}
