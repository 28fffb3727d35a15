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
use firewheel::node::{AudioNode, NodeID, StreamStatus};
use firewheel::nodes::sampler::{RepeatMode, SamplerNode};
use firewheel::nodes::volume::VolumeNode;
use firewheel::sample_resource::{SampleResource, SampleResourceInfo};
use firewheel::{ActivateInfo, FirewheelConfig, FirewheelContext, Volume};

use super::{Engine, Player};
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
            let sampler = SamplerNode {
                // One multiplication a stem: the volume node's, if there is one.
                volume: if fade.is_some() { Volume::UNITY_GAIN } else { Volume::Decibels(GAIN_DB) },
                repeat_mode: RepeatMode::RepeatEndlessly,
                speed: f64::from(workload.source_rate) / f64::from(RATE),
                ..SamplerNode::default()
            };
            let mut last = add(&mut context, sampler)?;
            let samples = match stem {
                Pcm::Float(samples) => SamplerNode::set_sample_event(Vec::from(planar(samples))),
                Pcm::Short(samples) => SamplerNode::set_sample_event(Shorts(planar(samples))),
            };
            context.queue_event_for(last, samples);
            play(&mut context, last, sampler, None);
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
