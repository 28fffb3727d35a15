//! Miniaudio's engine with no device, and with pitch and spatialisation off.

#![allow(unsafe_code, reason = "miniaudio is a C library")]

use std::ffi::{CStr, CString};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use maudio_sys::ffi::*;

use super::{Engine, Player};
use crate::workload::effects::{BUSES, DELAY_SECONDS, Effects, FEEDBACK, SEND_DB, SWEEP_SECONDS, sweep};
use crate::workload::{Pcm, RATE, Workload, clicks, gain};

pub struct Miniaudio;

const PLAIN: u32 = (ma_sound_flags_MA_SOUND_FLAG_NO_PITCH | ma_sound_flags_MA_SOUND_FLAG_NO_SPATIALIZATION) as _;
const STREAM: u32 = ma_sound_flags_MA_SOUND_FLAG_STREAM as _;

pub fn version() -> String {
    // SAFETY: it gives a string constant.
    unsafe { CStr::from_ptr(ma_version_string()) }.to_string_lossy().into_owned()
}

fn check(result: ma_result) -> Result<()> {
    ensure!(result == ma_result_MA_SUCCESS, "miniaudio failed with code {result}");
    Ok(())
}

/// Room for a C struct at a fixed address. The few hundred bytes are never freed, as miniaudio keeps the pointer.
fn room<T>() -> *mut T {
    Box::into_raw(Box::<T>::new_zeroed()).cast()
}

/// An initialised engine, its initialised sounds and the samples that they read.
struct Graph {
    engine: *mut ma_engine,
    sounds: Vec<*mut ma_sound>,
    samples: Vec<Pcm>,
}

impl Graph {
    fn new(block: usize) -> Result<Graph> {
        let engine = room();
        // SAFETY: the configuration is miniaudio's default but for plain numbers, and `engine` has room.
        check(unsafe {
            let config = ma_engine_config {
                noDevice: 1,
                channels: 2,
                sampleRate: RATE,
                periodSizeInFrames: block as u32,
                ..ma_engine_config_init()
            };
            ma_engine_init(&config, engine)
        })?;
        Ok(Graph { engine, sounds: Vec::new(), samples: Vec::new() })
    }

    /// Starts a sound from memory. It stays valid until the graph is dropped.
    fn play(&mut self, pcm: &Pcm, rate: u32) -> Result<*mut ma_sound> {
        let (format, data) = match pcm {
            Pcm::Float(samples) => (ma_format_ma_format_f32, samples.as_ptr().cast()),
            Pcm::Short(samples) => (ma_format_ma_format_s16, samples.as_ptr().cast()),
        };
        self.samples.push(pcm.clone());
        let (buffer, sound) = (room(), room());
        // SAFETY: `self.samples` keeps `data` alive for longer than the sound, and both structs have room.
        unsafe {
            check(ma_audio_buffer_ref_init(format, 2, data, pcm.len() as u64 / 2, buffer))?;
            (*buffer).sampleRate = rate;
            check(ma_sound_init_from_data_source(self.engine, buffer.cast(), PLAIN, null_mut(), sound))?;
        }
        self.start(sound)
    }

    fn stream(&mut self, path: &CString) -> Result<*mut ma_sound> {
        let (sound, flags) = (room(), PLAIN | STREAM);
        // SAFETY: the path ends in a NUL and is copied, and `sound` has room.
        check(unsafe { ma_sound_init_from_file(self.engine, path.as_ptr(), flags, null_mut(), null_mut(), sound) })?;
        self.start(sound)
    }

    fn start(&mut self, sound: *mut ma_sound) -> Result<*mut ma_sound> {
        self.sounds.push(sound);
        // SAFETY: both callers have just initialised the sound.
        unsafe {
            ma_sound_set_volume(sound, gain());
            check(ma_sound_start(sound))?;
        }
        Ok(sound)
    }

    /// Where a bus's sounds go so as to reach the output and, if it is wanted, a delay.
    fn outlet(&mut self, has_delay: bool) -> Result<*mut ma_node> {
        let (splitter, delay) = (room::<ma_splitter_node>(), room::<ma_delay_node>());
        // SAFETY: the engine is initialised, and each node has room and is initialised before it is attached.
        unsafe {
            let (graph, output) = (ma_engine_get_node_graph(self.engine), ma_engine_get_endpoint(self.engine));
            if !has_delay {
                return Ok(output);
            }
            let echoes = ma_delay_node_config_init(2, RATE, (DELAY_SECONDS * f64::from(RATE)) as u32, FEEDBACK);
            check(ma_delay_node_init(graph, &echoes, null(), delay))?;
            check(ma_splitter_node_init(graph, &ma_splitter_node_config_init(2), null(), splitter))?;
            check(ma_node_attach_output_bus(splitter.cast(), 0, output, 0))?;
            check(ma_node_attach_output_bus(splitter.cast(), 1, delay.cast(), 0))?;
            check(ma_node_set_output_bus_volume(splitter.cast(), 1, 10f32.powf(SEND_DB / 20.0)))?;
            check(ma_node_attach_output_bus(delay.cast(), 0, output, 0))?;
        }
        Ok(splitter.cast())
    }

    fn low_pass(&mut self, hertz: f64, outlet: *mut ma_node) -> Result<*mut ma_lpf_node> {
        let (filter, graph) = (room(), self.engine.cast());
        // SAFETY: an engine starts with its graph, the filter has room, and the outlet is a node of that graph.
        unsafe {
            check(ma_lpf_node_init(graph, &ma_lpf_node_config_init(2, RATE, hertz, 2), null(), filter))?;
            check(ma_node_attach_output_bus(filter.cast(), 0, outlet, 0))?;
        }
        Ok(filter)
    }

    fn render(&mut self, out: &mut [f32]) {
        // SAFETY: the engine writes two floats for each frame, and `out` holds that many.
        unsafe { ma_engine_read_pcm_frames(self.engine, out.as_mut_ptr().cast(), out.len() as u64 / 2, null_mut()) };
    }

    fn into_player(mut self) -> Player {
        Box::new(move |out| self.render(out))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: each was initialised once, and the sounds go before their engine.
        unsafe {
            self.sounds.iter().for_each(|&sound| ma_sound_uninit(sound));
            ma_engine_uninit(self.engine);
        }
    }
}

impl Engine for Miniaudio {
    fn name(&self) -> &'static str {
        "miniaudio"
    }

    fn mix(&self, workload: &Workload, block: usize) -> Result<Player> {
        let mut graph = Graph::new(block)?;
        for (index, stem) in workload.stems.iter().enumerate() {
            let sound = graph.play(stem, workload.source_rate)?;
            // SAFETY: the graph keeps the sound valid.
            unsafe {
                ma_sound_set_looping(sound, 1);
                if let Some(seconds) = workload.fade_seconds(index) {
                    ma_sound_set_fade_in_pcm_frames(sound, 1.0, 0.0, (seconds * f64::from(RATE)) as u64);
                }
            }
        }
        Ok(graph.into_player())
    }

    fn has(&self) -> Effects {
        Effects { reverb: false, ..Effects::ALL }
    }

    /// A bus with no filter is no node, and the sends share one splitter. Nothing glides, so a filter is set each
    /// block.
    fn effects(&self, workload: &Workload, effects: Effects, block: usize) -> Result<Player> {
        let mut graph = Graph::new(block)?;
        let outlet = graph.outlet(effects.delay)?;
        let buses = (0..BUSES).filter(|_| effects.low_pass);
        let filters = buses.map(|bus| graph.low_pass(sweep(bus)[0], outlet)).collect::<Result<Vec<_>>>()?;
        for (index, stem) in workload.stems.iter().enumerate() {
            let (sound, bus) =
                (graph.play(stem, RATE)?, filters.get(index % BUSES).map_or(outlet, |filter| filter.cast()));
            // SAFETY: the graph keeps the sound and the node valid.
            unsafe {
                ma_sound_set_looping(sound, 1);
                check(ma_node_attach_output_bus(sound.cast(), 0, bus, 0))?;
            }
        }
        let mut share = 0.0;
        Ok(Box::new(move |out| {
            share += (out.len() / 2) as f64 / f64::from(RATE) / SWEEP_SECONDS;
            for (&filter, [from, to]) in filters.iter().zip((0..).map(sweep)) {
                let hertz = from + (to - from) * share;
                // SAFETY: the filter is initialised, with this format and order.
                unsafe { ma_lpf_node_reinit(&ma_lpf_config_init(ma_format_ma_format_f32, 2, RATE, hertz, 2), filter) };
            }
            graph.render(out);
        }))
    }

    /// It has no musical clock, so the game works out each frame.
    fn clicks(&self, block: usize) -> Result<Player> {
        let mut graph = Graph::new(block)?;
        let click = Pcm::Float(clicks::sound().into_iter().flat_map(|sample| [sample; 2]).collect());
        for beat in 1..=clicks::BEATS {
            let sound = graph.play(&click, RATE)?;
            // SAFETY: the graph keeps the sound valid.
            unsafe { ma_sound_set_start_time_in_pcm_frames(sound, clicks::exact_frame(beat).round() as u64) };
        }
        Ok(graph.into_player())
    }

    fn stream(&self, files: &[PathBuf], block: usize) -> Result<Option<Player>> {
        let mut graph = Graph::new(block)?;
        for file in files {
            graph.stream(&CString::new(file.to_str().context("the temporary folder's name is not UTF-8")?)?)?;
        }
        Ok(Some(graph.into_player()))
    }
}
