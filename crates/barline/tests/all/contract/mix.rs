use barline::Settings;

use super::rig::*;

fn following() -> Rig {
    Rig::levels().text(
        "start = 'a'\nparameters.x = 0\nsegments.a = { length = 'file', layers.pad = { file = 'a', follow = 'x' } }",
    )
}

fn on_buses() -> Rig {
    let layers = "layers.pad = 'a', layers.kit = { file = 'b', bus = 'drums' }";
    Rig::levels().text(&format!(
        "tempo = 120\nstart = 'a'\nbuses.drums = {{ gain = '0.5x' }}\nsegments.a = {{ bars = 4, {layers} }}"
    ))
}

#[test]
fn mix_1_and_scenario_7_no_change_of_gain_clicks() {
    let master = Rig::levels().top("gain = 'off'");
    for (mut rig, request) in
        [(following(), "set x 1"), (following(), "set x 1 over 480f"), (master, "gain master 0 dB over 480f")]
    {
        for block in [1, 100, 512] {
            rig.block = block;
            let take = rig.render(&format!("1000f {request}"), 3000);
            assert_audio(&take.left, 1e-6, |frame| progress(frame, 1000, 480));
            assert!(largest_step(&take.left).0 <= 1.0 / 480.0 + f32::EPSILON);
        }
    }
}

#[test]
fn mix_1_a_gain_follows_a_glide_along_its_curve_and_through_a_loop() {
    let rig = following().replace("follow = 'x'", "follow = { parameter = 'x', points = [[0.5, 'off'], [1, '0.5x']] }");
    assert_audio(&rig.render("0s set x 1 over 10s", 6 * BAR).left, 1e-5, |frame| {
        0.5 * progress(frame, 240_000, 240_000)
    });
}

#[test]
fn mix_2_buses_have_gains_mutes_and_solos() {
    let take = on_buses().render(
        "1s solo drums; 2s mute drums; 3s unsolo drums; 4s unmute drums; 4.1s gain bus drums 0 dB at bar",
        4 * BAR,
    );
    let at = |second: usize| (take.left[second * 48_000 + 480], take.right[second * 48_000 + 480]);
    assert_eq!([0, 1, 2, 3, 5, 6].map(at), [(1.0, 0.5), (0.0, 0.5), (0.0, 0.0), (1.0, 0.0), (1.0, 0.5), (1.0, 1.0)]);
    assert!(largest_step(&take.left).0 < 0.0021 && largest_step(&take.right).0 < 0.0021);
}

#[test]
fn mix_2_a_host_can_take_each_bus_or_any_number_of_channels() {
    let score = on_buses().score();
    let (mut conductor, mut renderer) = barline::start(&score, Settings::default()).unwrap();
    conductor.wait_until_loaded(score.segment("a").unwrap()).unwrap();
    let (mut main, mut drums, mut one, mut four) = ([9.0; 4], [9.0; 4], [9.0; 2], [9.0; 4]);
    renderer.render_buses(&mut [&mut main, &mut drums]);
    assert_eq!((main, drums), ([1.0, 0.0, 1.0, 0.0], [0.0, 0.5, 0.0, 0.5]));
    renderer.render_channels(&mut one, 1);
    renderer.render_channels(&mut four, 4);
    renderer.render_planar(&mut main, &mut drums);
    assert_eq!((one, four, main, drums), ([0.75; 2], [1.0, 0.5, 0.0, 0.0], [1.0; 4], [0.5; 4]));
    conductor.tempo(150.0).unwrap();
    let (mut main, mut drums) = (vec![0.0; 4 * BAR], vec![0.0; 4 * BAR]);
    renderer.render_buses(&mut [&mut main, &mut drums]);
    let last = |bus: &[f32]| [bus[4 * BAR - 2], bus[4 * BAR - 1]].map(|sample| (sample * 100.0).round());
    assert_eq!((last(&main), last(&drums)), ([100.0, 0.0], [0.0, 50.0]));
}

#[test]
fn mix_3_a_stinger_ducks_the_music_while_it_sounds() {
    let rig = Rig::levels().file("hit", right(BEAT, |_| 1.0));
    let rig = rig.and("[stingers.hit]\nfile = 'hit'\nduck = { gain = '0.25x', attack = '10ms', release = '100ms' }");
    let take = rig.render("0s stinger hit", BAR);
    assert_audio(&take.left, 1e-6, |frame| 1.0 - 0.75 * (progress(frame, BEAT, 480) - progress(frame, 2 * BEAT, 4800)));
    assert_audio(&take.right, 0.0, |frame| f32::from((BEAT..2 * BEAT).contains(&frame)));
}

#[test]
fn mix_4_every_curve_goes_smoothly_from_one_end_to_the_other() {
    for (curve, middle) in [("linear", 0.5), ("equal-power", 0.707), ("s-curve", 0.5), ("logarithmic", 0.031)] {
        let take = Rig::levels().rule(&format!("fade = '1 bar'\ncurve = '{curve}'")).render("1s go b", 3 * BAR);
        assert_eq!([take.right[BAR], take.right[2 * BAR], take.left[BAR], take.left[2 * BAR]], [0.0, 1.0, 1.0, 0.0]);
        assert!((take.right[BAR + BAR / 2] - middle).abs() < 0.002 && largest_step(&take.right).0 < 1e-4, "{curve}");
    }
}

#[test]
fn mix_5_the_limiter_holds_its_ceiling_and_moves_nothing() {
    let take = Rig::clicks().top("limiter = '0.4x'").render("283200f go b", 4 * BAR);
    assert_eq!((onsets(&take.left), onsets(&take.right)), (every(BEAT, 0, 3 * BAR), every(BEAT, 3 * BAR, 4 * BAR)));
    assert!(take.left.iter().all(|sample| sample.abs() <= 0.4));
}

#[test]
fn mix_6_with_no_room_for_a_voice_the_oldest_gives_way_and_says_so() {
    let score = Rig::levels().text("clips.one = 'a'\nclips.two = 'b'").score();
    let script = barline::Script::parse("0s play one\n1s play two\n2s play two", &score).unwrap();
    let take =
        Take::of(&mut barline::Offline::new(&score, &script, Settings::default().voices(2)).unwrap(), 2 * BAR, 512);
    assert_audio(&take.left, 0.0, |frame| f32::from(frame < BAR));
    assert_eq!(take.frames(|event| event.kind == barline::EventKind::Stolen), [BAR]);
}

#[test]
fn mix_1_a_fade_of_a_bus_ends_on_time_at_any_speed() {
    for speed in ["0.5", "2"] {
        let rig = Rig::levels().top("keep_pitch = false");
        let take = rig.render(&format!("0s speed {speed} at beat; 1s gain bus main off over 2s"), 2 * BAR);
        let last = take.left.iter().rposition(|sample| sample.abs() > 1e-4).unwrap();
        assert!(last.abs_diff(144_000) < 48, "{last}");
    }
}
