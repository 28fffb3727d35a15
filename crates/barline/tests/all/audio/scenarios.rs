//! Files through the whole engine.

use barline::{Offline, Score, Script, Settings};

use super::*;

fn render(bytes: &[u8], segment: &str, settings: Settings, frames: usize) -> Vec<f32> {
    let score = Score::parse(&format!("start = 'a'\n[segments.a]\nfile = '{NAME}'\n{segment}"), files(bytes)).unwrap();
    let mut offline = Offline::new(&score, &Script::parse("", &score).unwrap(), settings).unwrap();
    let mut out = vec![0.0; 2 * frames];
    out.chunks_mut(2 * 441).for_each(|block| offline.render(block).unwrap());
    out
}

#[test]
fn scenario_8_loop_tags_are_followed_streamed_or_not() {
    let source = wav(&music(460_000, 44_100), 2, 44_100, &[]);
    let encoders = [
        "oggenc -Q -c LOOPSTART=88200 -c LOOPLENGTH=352800 in.wav -o out",
        "flac -s -T LOOPSTART=88200 -T LOOPLENGTH=352800 in.wav -o out",
        "lame --quiet --tv TXXX=LOOPSTART=88200 --tv TXXX=LOOPLENGTH=352800 in.wav out",
    ];
    let sampler = riff_chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 88_200, 440_999, 0, 0]));
    for bytes in
        encoders.into_iter().filter_map(|command| encode(command, &source)).chain([[&source[..], &sampler].concat()])
    {
        let file = decode(&bytes).unwrap();
        let expected = [&file[..2 * 441_000], &file[2 * 88_200..2 * 441_000], &file[2 * 88_200..2 * 100_000]].concat();
        for budget in [256 << 20, 1 << 20] {
            let out = render(&bytes, "loop = 'file'", Settings::new(44_100).memory_budget(budget), expected.len() / 2);
            assert!(out == expected, "{} in {budget} bytes", info(&bytes).unwrap().format);
        }
    }
}

#[test]
fn scenario_8_a_tagged_loop_does_not_click_at_another_rate() {
    // The loop ends between two output frames, and what follows it in the file is loud.
    let tone = |frame| sine(100.0, 44_100, f64::from(frame));
    let source: Vec<f32> = (0..9_000).map(|frame| if frame < 8_379 + 13 { tone(frame) } else { 0.9 }).collect();
    let sampler = riff_chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 1_336, 8_391, 0, 0]));
    let out = render(&wav(&source, 1, 44_100, &[sampler]), "loop = 'file'", Settings::new(48_000), 96_000);
    let steepest = 0.5 * TAU as f32 * 100.0 / 48_000.0;
    let step = largest_difference(&out[200..out.len() - 2], &out[202..]);
    assert!(step < 2.05 * steepest, "a step of {step}");
}

#[test]
fn scenario_18_an_mp3_loops_with_no_gap() {
    let Some(bytes) = encode("lame --quiet in.wav out", &wav(&music(441_000, 44_100), 2, 44_100, &[])) else { return };
    let out = render(&bytes, "length = 'file'", Settings::new(44_100), 2 * 441_000);
    assert!(out == decode(&bytes).unwrap().repeat(2));
}
