//! `barline demo`. The piece takes a second to synthesise, so few tests ask for it.

use crate::takes::{of_kind, read_events, read_wav, words};
use crate::workshop::Workshop;

/// Renders the demo as it does with no device, where a test can be sure that there is none.
fn render_demo(shop: &Workshop) -> String {
    #[cfg(target_os = "linux")]
    let (code, printed) = crate::machine::run(shop, "demo");
    #[cfg(not(target_os = "linux"))]
    let (code, printed) = (0, shop.succeed(&words("demo -o barline-demo.wav")).out);
    assert_eq!(code, 0, "{printed}");
    printed
}

#[test]
fn the_demo_says_where_each_request_lands_and_what_it_saves_is_the_same_clean_music() {
    let shop = Workshop::new();
    let printed = render_demo(&shop).split_whitespace().collect::<Vec<_>>().join(" ");
    for line in [
        "5.300 s go trail trail will enter at bar 4 (frame 288000)",
        "6.000 s trail entered on frame 288000",
        "19.910 s set thunder true storm will enter after clouds, which starts at the end of trail (frame 1056000)",
        "bar 4 was 90 ms away; lead is 100 ms",
        "stinger treasure sounded on frame 600000",
        "home will enter at the end of storm (frame 1905600)",
        "the music goes 3.95% faster to arrive on time",
        "barline-demo.wav",
    ] {
        assert!(printed.contains(line), "{line}\n{printed}");
    }

    shop.succeed(&words("demo --save saved"));
    assert!(shop.succeed(&words("check saved/score.toml")).out.contains("No faults found"));
    shop.succeed(&words("render saved/score.toml --script saved/script.txt -o out.wav --events out.jsonl"));
    let (music, events) = (read_wav(&shop, "barline-demo.wav").1, read_events(&shop, "out.jsonl"));
    assert!(music.len() == 48 * 48_000 && music == read_wav(&shop, "out.wav").1);
    let peak = music.as_flattened().iter().fold(0.0f32, |peak, sample| peak.max(sample.abs()));
    assert!((0.4..0.8).contains(&peak), "{peak}");
    assert_eq!(of_kind(&events, "joined"), [(480_000, "drums"), (1_536_000, "horn")]);
    // Its joins are under drums, which hide a click. There is none, since every stem starts and ends in silence.
    let files = std::fs::read_dir(shop.path("saved")).unwrap().map(|file| file.unwrap().file_name());
    let stems: Vec<_> =
        files.filter_map(|name| name.into_string().ok()).filter(|name| name.ends_with(".wav")).collect();
    assert!(stems.len() >= 10);
    for name in stems {
        let stem = read_wav(&shop, &format!("saved/{name}")).1;
        assert!([stem[0], stem[stem.len() - 1]].as_flattened().iter().all(|sample| sample.abs() < 1e-4), "{name}");
    }

    let treble = |second: usize| -> f32 {
        music[second * 48_000..][..48_000].windows(2).map(|pair| (pair[1][0] - pair[0][0]).powi(2)).sum()
    };
    assert!(treble(27) < treble(25) / 10.0 && treble(31) > 10.0 * treble(27), "the shelter does not muffle");

    // The request at 5.3 s is first heard a beat before 6 s. The pickup's first sample is 0.
    let meadow = shop.render("saved/score.toml", "", "6s", 48_000);
    assert_eq!(music.iter().zip(&meadow).position(|(with, without)| with != without), Some(264_001));

    shop.write("saved/score.toml", "# my own");
    assert!(shop.refuse(&words("demo --save saved")).contains("score.toml is already there"));
    assert_eq!(shop.read("saved/score.toml"), "# my own");
}
