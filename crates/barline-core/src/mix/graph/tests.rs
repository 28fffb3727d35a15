use std::sync::Arc;

use super::*;
use crate::model::score::{
    Amount, Bus, Control, Effect, EffectKind, Parameter, ParameterKind, Response, Route, Scale, Score, Strip,
};

const RATE: u32 = 16_000;

/// Nine buses with a filter in motion, which is one more than a vector holds, sent to every other kind of effect.
fn every_effect() -> Score {
    let mut score = Score::default();
    let (name, kind) = ("x".into(), ParameterKind::Number);
    let parameter =
        score.parameters.push(Parameter { name, retired: false, kind, initial: 0.0, glide: Duration::ZERO });
    let mut moving = |from, to| {
        let (points, over) = (vec![(0.0, from), (1.0, to)], Some(Duration::Frames(3_000)));
        let control = score.controls.push(Control { parameter, points, scale: Scale::Geometric, over });
        Amount { controls: vec![control], ..Amount::fixed(1.0) }
    };
    let effect = |kind, amounts| Effect { kind, amounts, mix: Amount::fixed(0.8), key: None };
    let fixed = Amount::fixed;
    let returns = vec![
        effect(EffectKind::Delay, vec![moving(0.002, 0.05), fixed(0.5)]),
        effect(EffectKind::Reverb, vec![moving(0.3, 0.2), fixed(0.5), fixed(0.01)]),
        effect(EffectKind::Compressor, vec![moving(0.1, 0.02), fixed(4.0), fixed(0.002), fixed(0.02)]),
    ];
    let responses = [
        Response::LowPass,
        Response::HighPass,
        Response::BandPass,
        Response::Peak,
        Response::LowShelf,
        Response::HighShelf,
    ];
    let filters = responses.into_iter().cycle().take(9).map(|response| {
        vec![effect(EffectKind::Filter(response), vec![moving(6_000.0, 80.0), fixed(2.0), fixed(3.0)])]
    });
    let chains: Vec<_> = [returns].into_iter().chain(filters).collect();
    let (gain, pan) = (moving(0.5, 0.25), fixed(0.5));
    for (index, effects) in chains.into_iter().enumerate() {
        let plain = Strip::plain(Role::Bus(BusId::from_index(index + 1)), Some(StripId::MASTER));
        let mut strip = Strip { effects, gain: gain.clone(), pan: pan.clone(), ..plain };
        strip.routes.extend((index > 0).then(|| Route { to: StripId::from_index(2), gain: fixed(0.3) }));
        let strip = score.strips.push(strip);
        score.buses.push(Bus { name: index.to_string(), strip, mute: false, solo: false });
    }
    score
}

/// Feeds each filter 4,000 frames of noise, and renders on.
fn render(kernel: Kernel, block: usize, frames: usize) -> (Vec<u32>, Graph) {
    let mut graph = Graph::new(Rack::new(&Arc::new(every_effect()), RATE, None), kernel);
    let (mut meters, mut out, mut now) = (Meters::new(0, RATE), vec![0.0f32; 2 * frames], Frame(0));
    while now.0 < frames as i64 {
        if now == Frame(101) {
            graph.set(ParameterId::default(), 1.0, None, now, |length| {
                length.and_then(|it| it.frames(RATE)).unwrap_or(160)
            });
        }
        let edges = [101, 4_000, frames as i64, now.0 + block as i64].into_iter().filter(|&edge| edge > now.0);
        let until = edges.map(Frame).fold(graph.advance(now, Outputs::Mix, 1, || None), Frame::min);
        let outputs = &mut [&mut out[..]];
        let mut span = graph.open(now, outputs, &(now.0 as usize..until.0 as usize));
        for strip in (3..12).filter(|_| now.0 < 4_000) {
            let samples = span.of(StripId::from_index(strip)).into_iter().flatten().zip(2 * now.0 as u64..);
            samples.for_each(|(sample, at)| *sample += fastrand::Rng::with_seed(16 * at + strip as u64).f32() - 0.5);
        }
        span.mix(Outputs::Mix, &mut meters);
        now = until;
    }
    (out.into_iter().map(f32::to_bits).collect(), graph)
}

#[test]
fn time_5_every_effect_gives_the_same_bits_on_every_instruction_set_and_at_every_block_size() {
    let (expected, _) = render(Kernel::scalar(), 256, 6_000);
    assert!(expected[2 * 5_900..].iter().all(|&bits| (1e-12..1.0).contains(&f32::from_bits(bits).abs())));
    for kernel in Kernel::all() {
        for block in [1, 37, 6_000] {
            let (found, _) = render(kernel, block, 6_000);
            assert_eq!(
                found.iter().zip(&expected).position(|(found, expected)| found != expected),
                None,
                "{kernel:?}, {block}"
            );
        }
    }
}

#[test]
fn mix_10_once_its_effects_have_rung_out_no_strip_is_worked_on() {
    let (out, graph) = render(Kernel::detect(), 512, 3 * RATE as usize);
    assert_eq!((graph.rack.awake.first_from(0), &out[out.len() - 2..]), (None, &[0, 0][..]));
    assert!(render(Kernel::detect(), 512, 6_000).1.rack.awake.first_from(0).is_some());
}
