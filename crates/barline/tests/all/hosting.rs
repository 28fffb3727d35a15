//! What a host in another language needs of the engine.

use std::sync::Arc;

use barline::{Audio, Frame, MemoryFiles, Score, Settings, When};

#[test]
fn once_the_loader_is_joined_no_thread_holds_the_files() {
    for audio in [Audio::new([0.5; 100], 1, 48_000).as_bytes(), b"not audio"] {
        let files = Arc::new(MemoryFiles::new().with("a", audio));
        let text = "tempo = 120\nstart = 'a'\nsegments.a = { bars = 1, file = 'a' }";
        let started = barline::start(&Score::parse(text, files.clone()).unwrap(), Settings::default());
        if let Ok((conductor, renderer)) = started {
            drop(renderer);
            conductor.loader().unwrap().join();
        }
        assert_eq!(Arc::strong_count(&files), 1);
    }
}

#[test]
fn the_delivered_frame_places_a_click_through_a_limiter_and_changes_of_rate() {
    let files = MemoryFiles::new().with("click", Audio::new([0.5], 1, 48_000));
    let score = Score::parse("limiter = true\nclips.click = 'click'", files).unwrap();
    let (mut conductor, mut renderer) = barline::start(&score, Settings::default()).unwrap();
    while !conductor.loader().unwrap().is_idle() {
        std::thread::yield_now();
    }
    for rate in [48_000, 44_100, 96_000, 48_000] {
        renderer.set_output_rate(rate).unwrap();
        let mut block = [0.0; 2 * 4_000];
        renderer.render(&mut block);
        let click: Frame = renderer.delivered() + 1_600;
        conductor.play(score.clip("click").unwrap(), When::Frame(click)).unwrap();
        renderer.render(&mut block);
        let peak = (0..4_000).max_by(|&a, &b| block[2 * a].total_cmp(&block[2 * b])).unwrap();
        assert!(peak.abs_diff(rate as usize / 30) <= usize::from(rate != 48_000) * 2, "{peak} at {rate}");
    }
}

/// A build with no optimisation copies a value at every move, so a large one overflows a game's stack.
#[test]
fn what_a_game_holds_is_small() {
    let sizes = [size_of::<barline::Renderer>(), size_of::<barline::Conductor>(), size_of::<barline::Offline>()];
    assert!(sizes.iter().all(|&size| size <= 2048), "{sizes:?}");
}
