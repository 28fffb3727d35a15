//! Renders that take a while: the progress bar, Ctrl-C, and files past 4 GB.

use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use crate::machine::{BARLINE, Running, Terminal, private, signal, wait};
use crate::takes::{clicks, listing, words};

const SLOW: &str = "render score.toml --length 24:00:00 --block 1 -o /dev/null --events out.jsonl";

#[test]
fn a_terminal_gets_a_progress_bar_which_is_cleared() {
    let shop = clicks();
    let Some(terminal) = Terminal::open(&shop) else { return };
    terminal.start(SLOW);
    assert!(terminal.see("rendering").contains("0%"));
    signal("INT", shop.read("pid"));
    assert!(!terminal.see("exit code 130").contains("rendering"));
}

#[test]
fn a_pipe_gets_no_progress_bar_and_ctrl_c_leaves_nothing_behind() {
    let shop = clicks();
    shop.write("out.jsonl", "earlier events");
    let before = listing(&shop);
    let mut render = Running(private(&shop, BARLINE).args(words(SLOW)).stderr(Stdio::piped()).spawn().unwrap());
    wait(|| (listing(&shop) != before).then_some(()).ok_or("no draft of the events".into()));
    std::thread::sleep(Duration::from_secs(1));
    signal("INT", render.0.id());
    assert_eq!(std::io::read_to_string(render.0.stderr.take().unwrap()).unwrap(), "");
    assert_eq!(render.0.wait().unwrap().code(), Some(130));
    assert_eq!((listing(&shop), shop.read("out.jsonl")), (before, "earlier events".into()));
}

#[test]
fn a_render_past_4_gb_starts_as_rf64_and_can_go_to_a_pipe() {
    let shop = clicks();
    let arguments = words("render score.toml --length 4:00:00 -o /dev/stdout");
    let mut render = Running(private(&shop, BARLINE).args(arguments).stdout(Stdio::piped()).spawn().unwrap());
    let mut start = [0; 98];
    render.0.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let frames: u64 = 4 * 3600 * 48_000;
    assert_eq!(&start[..16], b"RF64\xff\xff\xff\xffWAVEds64");
    assert_eq!(start[20..44], [86 + 8 * frames, 8 * frames, frames].map(u64::to_le_bytes).concat());
    assert_eq!(start[86..], [*b"data", [0xff; 4], 0.25f32.to_le_bytes()].concat());
    assert!(render.0.wait().unwrap().success());
}
