use super::rig::*;

#[test]
fn time_1_the_wall_clock_moves_nothing() {
    let mut offline = Rig::clicks().offline("0.3s go b");
    let first = Take::of(&mut offline, BEAT, 512);
    std::thread::sleep(std::time::Duration::from_millis(30));
    let second = Take::of(&mut offline, BAR, 512);
    assert_eq!((onsets(&first.left), onsets(&second.right)), (vec![0], vec![BAR - BEAT]));
}

#[test]
fn time_2_a_beat_is_a_note_or_a_group() {
    for (meter, entry) in [("5/8", 36_000), ("3+2/8", 36_000), ("2+3/8", 60_000), ("2/2", 48_000)] {
        let rig = Rig::clicks().segments(&format!("meter = '{meter}'"), "").rule("at = 'beat'");
        assert_eq!(onsets(&rig.render("20000f go b", BAR).right)[0], entry, "{meter}");
    }
}

#[test]
fn time_3_twenty_four_hours_at_133_7_end_no_frames_off() {
    // A bar is 2400 · rate / 1337 frames. The file is short, so that a day is mostly silence and renders quickly.
    let mut rig =
        Rig::new("tempo = 133.7\nstart = 'a'\nsegments.a = { bars = 1, file = 'a' }").file("a", mono(1, 8000, |_| 0.5));
    rig.rate = 8000;
    let (mut offline, mut block, mut bars) = (rig.offline(""), vec![0.0f32; 2 * 8000], 0u64);
    for second in 0..24 * 3600 {
        offline.render(&mut block).unwrap();
        offline.events().count();
        let due = (2 * bars * 2400 * 8000 + 1337) / (2 * 1337);
        if let Some(at) = due.checked_sub(second * 8000).filter(|&at| at < 8000) {
            assert_eq!(block[2 * at as usize], 0.5, "bar {bars}");
            bars += 1;
        }
    }
    assert_eq!(bars, 48_132);
}

#[test]
fn time_3_exact_time_carries_over_transitions() {
    let rig =
        Rig::clicks().segments("tempo = 131", "tempo = 89").file("a", left(1, |_| 0.5)).file("b", right(1, |_| 0.5));
    let script: Vec<String> = (0..40).map(|turn| format!("{}s go {}", turn * 4 + 1, ["b", "a"][turn % 2])).collect();
    let take = rig.render(&script.join(";"), 160 * 48_000);
    // Every boundary is a whole number of bars of each tempo, in 1/(131·89) frames.
    let (bars, mut time, mut entries) = ([11_520_000u64 * 89, 11_520_000 * 131], 0, Vec::new());
    for turn in 0..40 {
        let frame = |time: u64| (2 * time + 131 * 89) / (2 * 131 * 89);
        while frame(time) < (turn as u64 * 4 + 1) * 48_000 + 4800 {
            time += bars[turn % 2];
        }
        entries.push(frame(time) as usize);
    }
    let mut heard = [onsets(&take.left), onsets(&take.right)].concat();
    heard.sort_unstable();
    assert_eq!(heard[1..], entries);
}

#[test]
fn time_4_a_pass_entered_part_way_has_its_files_placed_whole() {
    let take = Rig::rulers().rule("enter = 'same-position'").render("2.5s go b", 2 * PASS);
    assert_audio(&take.right[2 * BAR..], 0.0, |frame| ruler((frame + 2 * BAR) % PASS));
}

#[test]
fn time_4_the_start_begins_on_frame_0_with_its_pickup() {
    let take = Rig::rulers().segments("pickup = '1 beat'", "").render("0s go b", 2 * BAR);
    assert_eq!(
        (position(&take.left, 0), take.entries("a"), take.entries("b")),
        (Some(0), vec![BEAT], vec![BEAT + BAR])
    );
}

#[test]
fn time_5_every_block_size_gives_the_same_bits() {
    let mut rig = Rig::clicks()
        .file("a", mono(PASS + 5000, 48_000, noise))
        .file("b", mono(PASS, 44_100, noise))
        .rule("at = '1/8'\nfade = '333ms'");
    let script = "0.31s go b; 0.6s go a; 1s pause; 1.07s resume; 1.2s tempo 131 at beat; 1.7s go b";
    let first = rig.render(script, 3 * 48_000);
    assert!(onsets(&first.left).len() > 100_000);
    for block in [1, 63, 441, 20_000] {
        rig.block = block;
        let other = rig.render(script, 3 * 48_000);
        assert!(other.left == first.left && other.right == first.right, "block {block}");
    }
}
