//! What `barline play` holds of a composer's whole folder, with the default settings.

use std::process::Stdio;

use crate::machine::{BARLINE, Running, private, sound_server};
use crate::takes::words;
use crate::workshop::Workshop;

/// The most bytes that a process has had resident, until it ends.
fn most_resident(process: &mut Running) -> usize {
    let mut most = 0;
    while process.0.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.0.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        most = kilobytes.map_or(most, |kilobytes| 1024 * kilobytes.parse::<usize>().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    most
}

/// Plays a score of every file, with so many to a segment, and asks for another segment in each bar.
fn tour(stems: usize) {
    let Some(shop) = Workshop::with_shared("music") else { return };
    let Some(_server) = sound_server(&shop) else { return };
    let files = walkdir::WalkDir::new(shop.path("")).sort_by_file_name().into_iter().flatten();
    let files = files.map(|file| file.path().strip_prefix(shop.path("")).unwrap().display().to_string());
    let files: Vec<_> = files.filter(|file| file.ends_with(".ogg")).collect();
    let mut score = String::from("tempo = 240\nstart = 's0'\n");
    for (number, files) in files.chunks(stems).enumerate() {
        score += &format!("[segments.s{number}]\nbars = 64\n");
        score
            .extend(files.iter().enumerate().map(|(layer, file)| format!("layers.l{layer} = {{ file = '{file}' }}\n")));
    }
    let count = files.len().div_ceil(stems);
    let script: String = (1..=24).map(|bar| format!("{bar}.5s go s{}\n", bar * 11 % count)).collect();
    shop.write("all.toml", &score).write("tour.txt", &script);

    let mut play = private(&shop, BARLINE);
    play.args(words("play all.toml --script tour.txt --length 26s --rate 48000 --block 4096"));
    let log = std::fs::File::create(shop.path("log")).unwrap();
    let mut play = Running(play.stdout(log).stderr(Stdio::inherit()).spawn().unwrap());
    let (most, log) = (most_resident(&mut play), shop.read("log"));
    println!("{} files, {stems} to a segment: {:.1} MB resident at most", files.len(), most as f64 / 1e6);
    assert!(play.0.wait().unwrap().success() && most <= 48_000_000, "{most} bytes\n{log}");
    assert!(log.matches("entered").count() >= 24 && !log.contains("deferred"), "{log}");
}

#[test]
fn a_score_of_every_file_plays_in_48_mb() {
    tour(1);
}

#[test]
fn a_score_of_every_file_in_three_stems_plays_in_48_mb() {
    tour(3);
}
