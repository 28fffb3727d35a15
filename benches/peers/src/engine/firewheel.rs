//! Firewheel: planar samples into sampler nodes, with a volume node only where a stem fades.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use audioadapter_buffers::direct::InterleavedSlice;
use firewheel::backend::BackendProcessInfo;
use firewheel::clock::{EventInstant, InstantMusical, MusicalTransport, StaticTransport, TransportState};
use firewheel::diff::{Diff, PathBuilder};
use firewheel::dsp::coeff_update::CoeffUpdateFactor;
use firewheel::node::{AudioNode, NodeID, StreamStatus};
use firewheel::nodes::freeverb::FreeverbNode;
use firewheel::nodes::sampler::{RepeatMode, SamplerNode};
use firewheel::nodes::svf::SvfNode;
use firewheel::nodes::volume::VolumeNode;
use firewheel::sample_resource::{SampleResource, SampleResourceInfo};
use firewheel::{ActivateInfo, FirewheelConfig, FirewheelContext, Volume};

use super::{Engine, Player};
use crate::workload::effects::{BUSES, Effects, SEND_DB, SWEEP_SECONDS, sweep};
use crate::workload::{GAIN_DB, Pcm, RATE, Workload, clicks};

pub struct Firewheel;

/// Planar 16-bit stereo, for which firewheel has no type of its own.
struct Shorts([Vec<i16>; 2]);

impl SampleResourceInfo for Shorts {
    fn num_channels(&self) -> std::num::NonZeroUsize {
        std::num::NonZeroUsize::MIN.saturating_add(1)
    }

    fn len_frames(&self) -> u64 {
        self.0[0].len() as u64
    }
}

impl SampleResource for Shorts {
    fn fill_buffers(&self, buffers: &mut [&mut [f32]], range: Range<usize>, start: u64) -> usize {
        for (buffer, channel) in buffers.iter_mut().zip(&self.0) {
            for (out, &sample) in buffer[range.clone()].iter_mut().zip(&channel[start as usize..]) {
                *out = f32::from(sample) / 32_768.0;
            }
        }
        range.len().min(self.0[0].len() - start as usize)
    }
}

fn planar<T: Copy>(interleaved: &[T]) -> [Vec<T>; 2] {
    [0, 1].map(|channel| interleaved[channel..].iter().step_by(2).copied().collect())
}

fn context() -> FirewheelContext {
    FirewheelContext::new(FirewheelConfig { immediate_event_capacity: 2048, ..FirewheelConfig::default() })
}

fn add(context: &mut FirewheelContext, node: impl AudioNode + 'static) -> Result<NodeID> {
    context.add_node(node, None).map_err(|error| anyhow!("{}", error.0))
}

fn play(context: &mut FirewheelContext, id: NodeID, before: SamplerNode, time: Option<EventInstant>) {
    let mut playing = before;
    playing.start_or_restart();
    playing.diff(&before, PathBuilder::default(), &mut context.event_queue_scheduled(id, time));
}

fn looped(context: &mut FirewheelContext, stem: &Pcm, rate: u32, volume: Volume) -> Result<NodeID> {
    let speed = f64::from(rate) / f64::from(RATE);
    let sampler = SamplerNode { volume, repeat_mode: RepeatMode::RepeatEndlessly, speed, ..SamplerNode::default() };
    let id = add(context, sampler)?;
    let samples = match stem {
        Pcm::Float(samples) => SamplerNode::set_sample_event(Vec::from(planar(samples))),
        Pcm::Short(samples) => SamplerNode::set_sample_event(Shorts(planar(samples))),
    };
    context.queue_event_for(id, samples);
    play(context, id, sampler, None);
    Ok(id)
}

/// `after_first_block` makes the changes that have to wait until something sounds.
fn player(
    mut context: FirewheelContext,
    block: usize,
    after_first_block: impl FnOnce(&mut FirewheelContext) + 'static,
) -> Result<Player> {
    let mut processor = context.activate(ActivateInfo {
        sample_rate: NonZeroU32::new(RATE).context("no rate")?,
        max_block_frames: NonZeroU32::new(block as u32).context("an empty block")?,
        num_stream_in_channels: 0,
        num_stream_out_channels: 2,
        input_to_output_latency_seconds: 0.0,
    })?;
    context.update()?;
    let (began, mut rendered, mut after_first_block) = (Instant::now(), 0, Some(after_first_block));
    Ok(Box::new(move |out| {
        let frames = out.len() / 2;
        let info = BackendProcessInfo {
            frames,
            process_timestamp: Some(began),
            duration_since_stream_start: Duration::from_secs_f64(rendered as f64 / f64::from(RATE)),
            input_stream_status: StreamStatus::empty(),
            output_stream_status: StreamStatus::empty(),
            dropped_frames: 0,
            process_to_playback_delay: None,
        };
        let input = InterleavedSlice::new(&[], 0, 0).expect("no frames fit in no samples");
        processor.process(&input, &mut InterleavedSlice::new_mut(out, 2, frames).expect("it is stereo"), info);
        rendered += frames;
        if let Some(change) = after_first_block.take() {
            change(&mut context);
            context.update().expect("the queue has room");
        }
    }))
}

impl Engine for Firewheel {
    fn name(&self) -> &'static str {
        "firewheel"
    }

    fn mix(&self, workload: &Workload, block: usize) -> Result<Player> {
        let mut context = context();
        let mut faders = Vec::new();
        for (index, stem) in workload.stems.iter().enumerate() {
            let fade = workload.fade_seconds(index);
            // One multiplication a stem: the volume node's, if there is one.
            let volume = if fade.is_some() { Volume::UNITY_GAIN } else { Volume::Decibels(GAIN_DB) };
            let mut last = looped(&mut context, stem, workload.source_rate, volume)?;
            if let Some(seconds) = fade {
                let fader = VolumeNode { smooth_seconds: seconds as f32, ..VolumeNode::from_decibels(GAIN_DB) };
                let id = add(&mut context, fader)?;
                context.connect_stereo(last, id, false)?;
                faders.push((id, fader));
                last = id;
            }
            context.connect_stereo(last, context.graph_out_node_id(), false)?;
        }
        // A volume node jumps to its target while its input is silent.
        player(context, block, |context| {
            for (id, fader) in faders {
                let silent = VolumeNode { volume: Volume::SILENT, ..fader };
                silent.diff(&fader, PathBuilder::default(), &mut context.event_queue(id));
            }
        })
    }

    fn has(&self) -> Effects {
        Effects { delay: false, ..Effects::ALL }
    }

    /// A bus with no filter is no node, and the sends share one volume node.
    fn effects(&self, workload: &Workload, effects: Effects, block: usize) -> Result<Player> {
        let (mut context, mut filters) = (context(), Vec::new());
        let mut outlets = vec![context.graph_out_node_id()];
        if effects.reverb {
            let send = add(&mut context, VolumeNode::from_decibels(SEND_DB))?;
            let reverb = add(&mut context, FreeverbNode::default())?;
            context.connect_stereo(send, reverb, false)?;
            context.connect_stereo(reverb, outlets[0], false)?;
            outlets.push(send);
        }
        for bus in (0..BUSES).filter(|_| effects.low_pass) {
            let [from, to] = sweep(bus).map(|hertz| hertz as f32);
            // Its coefficients change once a block, which is the least that still moves.
            let (smooth_seconds, coeff_update_factor) = (SWEEP_SECONDS as f32, CoeffUpdateFactor(block.ilog2()));
            let filter = SvfNode::<2> { cutoff_hz: from, smooth_seconds, coeff_update_factor, ..SvfNode::default() };
            let id = add(&mut context, filter)?;
            outlets.iter().try_for_each(|&outlet| context.connect_stereo(id, outlet, false).map(drop))?;
            filters.push((id, filter, to));
        }
        for (index, stem) in workload.stems.iter().enumerate() {
            let id = looped(&mut context, stem, RATE, Volume::Decibels(GAIN_DB))?;
            let inlets = filters.get(index % BUSES).map_or(&outlets[..], |filter| std::slice::from_ref(&filter.0));
            inlets.iter().try_for_each(|&inlet| context.connect_stereo(id, inlet, false).map(drop))?;
        }
        player(context, block, |context| {
            for (id, filter, cutoff_hz) in filters {
                SvfNode { cutoff_hz, ..filter }.diff(&filter, PathBuilder::default(), &mut context.event_queue(id));
            }
        })
    }

    fn clicks(&self, block: usize) -> Result<Player> {
        let mut context = context();
        let tempo = MusicalTransport::Static(StaticTransport { beats_per_minute: clicks::BPM });
        let mut transport = TransportState { transport: Some(tempo), ..TransportState::default() };
        *transport.playing = true;
        context.sync_transport(&transport)?;
        for beat in 1..=clicks::BEATS {
            let sampler = SamplerNode::default();
            let id = add(&mut context, sampler)?;
            context.connect_stereo(id, context.graph_out_node_id(), false)?;
            context.queue_event_for(id, SamplerNode::set_sample_event(vec![clicks::sound(); 2]));
            play(&mut context, id, sampler, Some(EventInstant::AtClockMusical(InstantMusical(beat.into()))));
        }
        player(context, block, |_| {})
    }

    /// It has an interface for streamed samples, but no decoder behind it.
    fn stream(&self, _files: &[PathBuf], _block: usize) -> Result<Option<Player>> {
        Ok(None)
    }
}
