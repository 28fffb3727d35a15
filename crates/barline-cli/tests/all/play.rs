//! `barline play` and `barline devices`, judged from what a real sound server gets.

use crate::machine::{Terminal, capture, run, signal, sound_server, wait};
use crate::takes::{clicks, listing, onsets, read_wav, words};
use crate::workshop::Workshop;

const PLAY: &str = "play score.toml --rate 48000 --block 4096";

/// The onsets, counted from the first.
fn pattern(frames: &[[f32; 2]]) -> Vec<(usize, f32)> {
    let onsets = onsets(frames);
    onsets.iter().map(|&(frame, height)| (frame - onsets[0].0, height)).collect()
}

/// Checks that the sink gets the onsets of the script that `play` leaves in a file.
///
/// A busy machine can make the server itself drop out, so this tries again. A fault of ours would show every time.
fn assert_heard_as_rendered(shop: &Workshop, script: &str, play: impl Fn()) -> Vec<(usize, f32)> {
    let take = || {
        let heard = pattern(&capture(shop, &play));
        shop.succeed(&words(&format!("render score.toml --script {script} -o out.wav")));
        (heard, pattern(&read_wav(shop, "out.wav").1))
    };
    // What comes after the end is what was buffered before the last ramp: at most two blocks, so two onsets.
    let is_same =
        |(heard, rendered): &(Vec<_>, Vec<_>)| heard.starts_with(rendered) && heard.len() <= rendered.len() + 2;
    let last = (0..3).map(|_| take()).find(is_same).unwrap_or_else(take);
    assert!(is_same(&last), "heard {:?}\nrendered {:?}", last.0, last.1);
    last.1
}

#[test]
fn a_sound_server_records_the_onsets_of_the_offline_render() {
    let shop = clicks();
    let Some(_server) = sound_server(&shop) else { return };
    shop.write("script.txt", "0.9s go fight\n1.2s set heat 1\n1.3s stinger hit\n2.1s pause\n2.2345s resume\n3.3s end");
    let onsets = assert_heard_as_rendered(&shop, "script.txt", || {
        let (code, log) = run(&shop, &format!("{PLAY} --script script.txt --device speak"));
        assert_eq!(code, 0, "{log}");
        assert!(log.contains("fight entered on frame 48000") && !log.contains(['\x1b', '\r']), "{log}");
    });
    assert!([(48_000, 0.5), (73_000, 0.75), (150_456, 0.5)].iter().all(|onset| onsets.contains(onset)), "{onsets:?}");
}

#[test]
fn an_attack_on_the_frame_where_play_ends_is_not_heard() {
    let shop = clicks();
    let Some(_server) = sound_server(&shop) else { return };
    shop.write("end.txt", "0.5s end").write("gain.txt", "0.2s gain master 0dB at 0.495s over 4ms");
    for (ending, count) in
        [("--length 0.5s", 2), ("--script end.txt", 2), ("--script gain.txt --length 0.5s", 2), ("--length 0s", 0)]
    {
        let heard = capture(&shop, || assert_eq!(run(&shop, &format!("{PLAY} {ending} --record take.txt")).0, 0));
        assert!(onsets(&heard).len() <= count, "{ending}: {:?}", onsets(&heard));
        assert!(!shop.read("take.txt").contains("mute"), "the last ramp is no part of the take");
    }
}

#[test]
fn time_5_keys_that_were_recorded_render_to_what_was_heard() {
    let shop = clicks();
    let (Some(_server), Some(terminal)) = (sound_server(&shop), Terminal::open(&shop)) else { return };
    let onsets = assert_heard_as_rendered(&shop, "take.txt", || {
        terminal.start(&format!("{PLAY} --record take.txt"));
        for (keys, shown) in [
            (&[][..], "playing   calm   bar 1 beat"),
            (&["2"], "playing   fight"),
            (&["Space"], "paused    fight"),
            (&["Right", "Right", "1"], "next      calm at bar"),
            (&["BSpace"], "calm was cancelled"),
            (&["Space"], "● high"),
            (&[":stinger hat", "Enter"], "did you mean `hit`?"),
            (&["Escape"], "q quit"),
            (&["a"], "stinger hit sounded"),
            (&[":go calm at beat", "Enter"], "playing   calm"),
            (&["q"], "exit code 0"),
        ] {
            terminal.press(keys);
            terminal.see(shown);
        }
    });
    assert!([0.25, 0.5, 0.75].iter().all(|&height| onsets.iter().any(|onset| onset.1 == height)), "{onsets:?}");
    assert!(shop.read("take.txt").contains("set heat 0.2"));
}

#[test]
fn however_play_is_ended_the_terminal_is_restored_and_the_recording_is_kept() {
    let shop = clicks();
    let (Some(_server), Some(terminal)) = (sound_server(&shop), Terminal::open(&shop)) else { return };
    let start = |take: &str| {
        terminal.start(&format!("{PLAY} --record {take}"));
        terminal.see("playing   calm");
        terminal.press(&["2"]);
        terminal.see("fight entered");
    };
    for (ending, code) in [("C-c", 0), ("INT", 130), ("TERM", 130), ("QUIT", 130)] {
        start(ending);
        if ending == "C-c" {
            terminal.press(&[ending])
        } else {
            signal(ending, shop.read("pid"))
        }
        terminal.see(&format!("exit code {code}"));
        assert_eq!(terminal.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}"]), "0 1 1\n");
        terminal.press(&["stty -a", "Enter"]);
        assert!(terminal.see("icanon").contains(" icanon"));
        assert!(shop.read(ending).contains("go fight"));
    }
    start("closed");
    terminal.tmux(&["kill-server"]);
    let recording = wait(|| std::fs::read_to_string(shop.path("closed")).map_err(|error| error.to_string()));
    assert!(recording.contains("go fight") && recording.ends_with("end\n"), "{recording}");
}

#[test]
fn devices_lists_what_play_can_be_given() {
    let shop = clicks();
    let Some(_server) = sound_server(&shop) else { return };
    assert_eq!(run(&shop, "devices"), (0, "* Speakers\n".into()));
    let (code, message) = run(&shop, "play score.toml --device Headphones");
    assert!(code == 2 && message.contains("Headphones") && message.contains("Speakers"), "{message}");
}

#[test]
fn with_no_device_play_says_so_and_keeps_an_earlier_recording() {
    let shop = clicks();
    shop.write("take.txt", "an earlier take");
    let (code, message) = run(&shop, &format!("{PLAY} --record take.txt"));
    assert!(code == 2 && message.contains("no sound device"), "{message}");
    assert_eq!(shop.read("take.txt"), "an earlier take");
    assert!(!listing(&shop).iter().any(|name| name.ends_with(".part")));
}
