//! Random scores against a second planner, which is slow and simple: it lists every boundary, in whole numbers.
//!
//! Agreement shows that each entry is on a valid boundary, that none is earlier than its lead allows, and that no
//! valid boundary is skipped.

use fastrand::Rng;

use super::rig::*;

/// Tempos in tenths. Time is counted in parts of a frame so small that each of their triplet 16ths is whole.
const TEMPOS: [i128; 5] = [1200, 1337, 970, 1805, 2111];
const PARTS: i128 = 1200 * 1337 * 970 * 1805 * 2111 * 12;

struct Segment {
    tempo: i128,
    /// The eighths in each beat of a bar.
    beats: Vec<i128>,
    bars: i128,
    pickup: i128,
    next: usize,
    /// The grid on which it is left.
    grid: &'static str,
}

fn nearest(time: i128) -> i128 {
    (2 * time + PARTS) / (2 * PARTS)
}

impl Segment {
    fn random(random: &mut Rng, count: usize, own: usize) -> Segment {
        Segment {
            tempo: TEMPOS[random.usize(..TEMPOS.len())],
            beats: (0..random.usize(2..5)).map(|_| random.i128(1..4)).collect(),
            bars: random.i128(1..4),
            pickup: if random.bool() { random.i128(1..900) } else { 0 },
            next: if random.bool() { own } else { random.usize(..count) },
            grid: ["beat", "bar", "2 bars", "1/8", "1/8t", "1/4.", "end", "3 beats"][random.usize(..8)],
        }
    }

    /// Every boundary after bar 1, up to the end.
    fn boundaries(&self, rate: i128) -> Vec<i128> {
        let eighth = 300 * rate * PARTS / self.tempo;
        let bar = self.beats.iter().sum::<i128>() * eighth;
        let beats = self
            .beats
            .iter()
            .cycle()
            .scan(0, |time, eighths| Some(*time + eighths * eighth).inspect(|next| *time = *next));
        let steps = |step: i128| (1..).map(move |count| count * step);
        let points: Box<dyn Iterator<Item = i128>> = match self.grid {
            "beat" => Box::new(beats),
            "3 beats" => Box::new(beats.skip(2).step_by(3)),
            "bar" => Box::new(steps(bar)),
            "2 bars" => Box::new(steps(2 * bar)),
            "1/8" => Box::new(steps(eighth)),
            "1/8t" => Box::new(steps(2 * eighth / 3)),
            "1/4." => Box::new(steps(3 * eighth)),
            _ => Box::new(std::iter::empty()),
        };
        points.take_while(|&time| time < self.bars * bar).chain([self.bars * bar]).collect()
    }
}

/// The frame and segment of every pass, by walking from boundary to boundary.
fn passes(segments: &[Segment], requests: &[(i128, usize)], rate: i128, lead: i128, end: i128) -> Vec<(usize, usize)> {
    let (mut playing, mut origin) = (0, segments[0].pickup * PARTS);
    let (mut passes, mut requests, mut pending) = (Vec::new(), requests.iter().peekable(), None::<(i128, usize)>);
    while nearest(origin) < end {
        passes.push((nearest(origin) as usize, playing));
        let (segment, mut entered) = (&segments[playing], None);
        let boundaries = segment.boundaries(rate);
        for time in boundaries.iter().map(|boundary| origin + boundary) {
            let ramp = if segment.grid == "end" { 0 } else { (rate + 125) / 250 };
            let commit = |(stamp, target): (i128, usize)| {
                let pickup = segments[target].pickup;
                (nearest(time) - pickup >= stamp + lead).then_some(nearest(time) - pickup.max(ramp))
            };
            while let Some(&(stamp, target)) =
                requests.next_if(|request| request.0 <= pending.and_then(commit).unwrap_or(nearest(time)))
            {
                pending = (target != playing).then(|| pending.filter(|old| old.1 == target).unwrap_or((stamp, target)));
            }
            if pending.and_then(commit).is_some() {
                entered = pending.take().map(|(_, target)| (target, time));
                break;
            }
        }
        (playing, origin) = entered.unwrap_or((segment.next, origin + boundaries[boundaries.len() - 1]));
        pending = pending.filter(|pending| pending.1 != playing);
    }
    passes
}

#[test]
fn ask_2_to_6_random_scores_enter_where_a_simple_planner_says() {
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let (count, rate) = (random.usize(2..5), [22_050, 44_100, 48_000][random.usize(..3)]);
        let segments: Vec<Segment> = (0..count).map(|own| Segment::random(random, count, own)).collect();
        let (lead, end) = (random.i128(200..9000), 20 * rate);
        let mut rig = Rig::new(&format!("start = '0'\nlead = '{lead}f'"));
        (rig.rate, rig.block) = (rate as u32, random.usize(16..3000));
        for (id, Segment { tempo, beats, bars, pickup, next, grid }) in segments.iter().enumerate() {
            let meter = beats.iter().map(i128::to_string).collect::<Vec<_>>().join("+");
            let keys = format!(
                "tempo = '{tempo}/10'\nmeter = '{meter}/8'\nbars = {bars}\npickup = '{pickup}f'\nnext = '{next}'"
            );
            rig = rig
                .and(&format!("[segments.{id}]\nfile = '{id}'\n{keys}"))
                .rule(&format!("from = '{id}'\nat = '{grid}'"));
            rig =
                rig.file(
                    &id.to_string(),
                    mono(*pickup as usize + 1, rate as u32, |frame| {
                        if frame == *pickup as usize { id as f32 + 1.0 } else { 0.0 }
                    }),
                );
        }
        let mut requests: Vec<(i128, usize)> =
            (0..random.usize(5..60)).map(|_| (random.i128(..end).rem_euclid(end), random.usize(..count))).collect();
        requests.sort_unstable();
        let script: Vec<String> = requests.iter().map(|(stamp, target)| format!("{stamp}f go {target}")).collect();
        let take = rig.render(&script.join(";"), end as usize);
        let heard: Vec<(usize, usize)> =
            onsets(&take.left).into_iter().map(|frame| (frame, take.left[frame] as usize - 1)).collect();
        assert_eq!(heard, passes(&segments, &requests, rate, lead, end), "seed {seed}");
    }
}
