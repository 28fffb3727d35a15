//! A thousand changes of level, live. It counts the heap, so it has a process to itself.

use barline::{Audio, MemoryFiles, Score, Settings};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RATE: u32 = 8_000;
const BAR: usize = 4_000;
const LEAD: usize = 800;

/// The level's own number, as a sample.
fn mark(level: usize) -> f32 {
    (level + 1) as f32 / 2048.0
}

/// No two have a name or a length in common. Its left channel is its mark, and its right one feeds an echo.
fn level(n: usize) -> Score {
    let steady = |left, right| Audio::new([left, right].repeat((2 + n % 3) * BAR), 2, RATE);
    let files = MemoryFiles::new().with(&format!("{n}.wav"), steady(mark(n), 0.0)).with("wet.wav", steady(0.0, 0.1));
    let text = format!(
        "tempo = 480\nstart = 's{n}'\nparameters.p{n} = 0\nclocks.k{n} = {{}}\nclips.c{n} = 'wet.wav'\nstingers.t{n} = 'wet.wav'
        buses.b{n}.effects = {{ type = 'delay', time = '20ms', mix = {{ parameter = 'p{n}', points = [[0, 0.5], [{}, 1]] }} }}
        groups.g{n}.segments = ['s{n}']\ntransitions = [{{ from = 's{n}', at = 'bar' }}]
        [segments.s{n}]\nbars = {}\ncues.q{n} = '1:2'
        layers.dry{n} = '{n}.wav'\nlayers.wet{n} = {{ file = 'wet.wav', bus = 'b{n}', pan = 0.5 }}",
        n + 1,
        2 + n % 3
    );
    Score::parse(&text, files).unwrap()
}

#[test]
fn many_6_a_thousand_swaps_leave_memory_flat_and_every_join_on_its_bar() {
    let menu = Score::parse("tempo = 480", MemoryFiles::new()).unwrap();
    let (mut music, mut renderer) = barline::start(&menu, Settings::new(RATE).requests(64)).unwrap();
    let (mut dice, mut heap, mut now) = (fastrand::Rng::with_seed(6), Vec::with_capacity(1000), 0);
    for n in 0..1000 {
        let (level, name) = (level(n), format!("level {n}"));
        music.add(&name, &level).unwrap();
        music.wait_until_loaded(level.segment(&format!("s{n}")).unwrap()).unwrap();
        music.go(music.score().target(&name).unwrap()).unwrap();
        n.checked_sub(1).map(|last| music.remove(&format!("level {last}")).unwrap());
        music
            .ask(barline::Request::Gain(
                barline::Fader::Layer(level.layer(&format!("wet{n}")).unwrap()),
                0.5,
                barline::When::Now,
                None,
            ))
            .unwrap();

        let mut audio = vec![0.0; 2 * dice.usize(2 * BAR..3 * BAR)];
        audio.chunks_mut(2 * 256).for_each(|block| renderer.render(block));
        // The first level enters `lead` after frame 0, so that is where bar lines are.
        let bar = LEAD + usize::next_multiple_of(now, BAR);
        let heard = (0..audio.len() / 2).filter(|frame| audio[2 * frame] == mark(n));
        assert!(
            heard.map(|frame| now + frame).eq(bar..now + audio.len() / 2),
            "level {n} is not heard from frame {bar} on"
        );
        now += audio.len() / 2;
        assert!(
            music
                .events()
                .all(|event| !matches!(event.kind, barline::EventKind::Failed(_) | barline::EventKind::Dropped(_)))
        );
        drop(audio);
        music.wait_until_all_loaded().unwrap();
        // Whether the last level's audio has been freed yet is up to the loader's threads, so audio is counted apart.
        assert!(music.memory_used() < 1 << 20, "level {n} has {} bytes of audio", music.memory_used());
        heap.push(HEAP.current_usage() - music.memory_used());
    }
    let usual = |first: usize| *heap[first..first + 200].to_vec().select_nth_unstable(100).1;
    let (early, late) = (usual(200), usual(800));
    // A hash table may double once in that time.
    assert!(late < early + (48 << 10), "the heap grew from {early} to {late} bytes");
}
