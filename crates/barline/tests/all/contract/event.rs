use barline::{Clock, Conductor, ErrorKind, EventKind, Frame, Mark, Position, Reason, Renderer, Settings, Ticket};

use super::rig::*;

fn live(settings: Settings) -> (Conductor, Renderer) {
    let score = Rig::clicks().segments("cues.lift = '2:2'", "").score();
    let (conductor, renderer) = barline::start(&score, settings).unwrap();
    score.names::<barline::SegmentId>().for_each(|(segment, _)| conductor.wait_until_loaded(segment).unwrap());
    (conductor, renderer)
}

fn render(renderer: &mut Renderer, frames: usize) -> Vec<f32> {
    let mut audio = vec![0.0; 2 * frames];
    audio.chunks_mut(1024).for_each(|block| renderer.render(block));
    audio
}

fn beats(conductor: &mut Conductor) -> Vec<i64> {
    conductor
        .events()
        .filter(|event| matches!(event.kind, EventKind::Mark(Mark::Beat(_))))
        .map(|event| event.frame.0)
        .collect()
}

#[test]
fn event_1_and_scenario_13_beats_arrive_once_each_and_in_order_after_a_stall() {
    let (mut conductor, mut renderer) = live(Settings::default());
    render(&mut renderer, 90_000);
    assert_eq!(beats(&mut conductor), [0, 24_000, 48_000, 72_000]);
    let heard = Take::new(&render(&mut renderer, 60_000), Vec::new(), conductor.score().clone());
    assert_eq!(beats(&mut conductor), [96_000, 120_000, 144_000]);
    assert_eq!(onsets(&heard.left), [6000, 30_000, 54_000]);
    assert_eq!(beats(&mut conductor), [0; 0]);
}

#[test]
fn event_1_a_game_that_never_polls_keeps_its_music_and_its_outcomes() {
    let (mut conductor, mut renderer) = live(Settings::default().requests(8));
    let [a, b] = ["a", "b"].map(|name| conductor.score().segment(name).unwrap());
    for turn in 0..10_000 {
        conductor.go([a, b][turn % 2]).unwrap();
        renderer.render(&mut [0.0; 2]);
    }
    let heard = Take::new(&render(&mut renderer, 2 * BAR), Vec::new(), conductor.score().clone());
    assert_eq!(onsets(&heard.right)[0], BAR - 10_000);
    assert_eq!(conductor.status(Ticket(10_000)).map(|event| event.kind), Some(EventKind::Entered));
    let mut answered: Vec<u64> = conductor
        .events()
        .filter(|event| event.is_outcome())
        .filter_map(|event| event.ticket)
        .map(|ticket| ticket.0)
        .collect();
    answered.sort_unstable();
    assert!(answered.into_iter().eq(1..=10_000) && conductor.lost_events() > 0);
}

#[test]
fn event_1_a_full_queue_refuses_and_a_dropped_renderer_answers_what_was_open() {
    let (mut conductor, mut renderer) = live(Settings::default().requests(2));
    let b = conductor.score().segment("b").unwrap();
    let ticket = conductor.go(b).unwrap();
    assert_eq!(
        conductor.batch(&[barline::Request::Cancel; 2]).err().map(|error| error.kind()),
        Some(ErrorKind::QueueFull)
    );
    render(&mut renderer, 1000);
    assert_eq!(
        conductor.pending().and_then(|pending| pending.landing).map(|landing| landing.frame),
        Some(Frame(96_000))
    );
    drop(renderer);
    assert_eq!(conductor.status(ticket).map(|event| event.kind), Some(EventKind::Dropped(Reason::Closed)));
    assert_eq!(conductor.pause().unwrap_err().kind(), ErrorKind::Closed);
}

#[test]
fn event_1_a_second_conductor_hears_everything_and_has_tickets_of_its_own() {
    let (mut game, mut renderer) = live(Settings::default());
    let mut tool = game.branch().unwrap();
    let b = game.score().segment("b").unwrap();
    let tickets = [game.go(b).unwrap(), tool.go(b).unwrap()];
    render(&mut renderer, 2 * BAR);
    assert_ne!(tickets[0], tickets[1]);
    assert!(game.events().eq(tool.events()) && tool.playhead_at(Clock::Score, Frame(100_000)).segment == Some(b));
}

#[test]
fn event_2_marks_are_told_ahead_on_request_and_again_on_time() {
    let mut offline = Rig::clicks().segments("cues.lift = '1:3'", "tempo = 60").offline("0s foresee 50ms; 1s go b");
    let (mut upcoming, mut marks) = (Vec::new(), Vec::new());
    for block in 0..3 * BAR as i64 / 100 {
        for event in Take::of(&mut offline, 100, 100).events {
            match event.kind {
                EventKind::Upcoming(mark) => upcoming.push((mark, event.frame)),
                EventKind::Mark(mark) => marks.push((mark, event.frame)),
                _ => continue,
            }
            let told = if let EventKind::Mark(_) = event.kind { event.frame.0 } else { (event.frame.0 - 2400).max(0) };
            assert_eq!(told / 100, block);
        }
    }
    let frames: Vec<i64> = marks.iter().map(|mark| mark.1.0).collect();
    assert_eq!(frames, [0, 0, 24_000, 48_000, 48_000, 72_000, 96_000, 96_000, 144_000, 192_000, 240_000]);
    assert_eq!(upcoming[..marks.len()], marks);
}

#[test]
fn event_3_the_audible_clock_is_behind_by_the_latency_and_the_calibration() {
    let (mut conductor, mut renderer) = live(Settings::default());
    renderer.set_latency(2048);
    conductor.set_calibration(0.01);
    render(&mut renderer, 100 * 512);
    assert_eq!(
        (conductor.rendered().frame(), conductor.audible().frame()),
        (Frame(51_200), Frame(50_688 - 2048 - 480))
    );
    assert!(conductor.smoothed() <= conductor.smoothed());
}

#[test]
fn event_3_frames_seconds_and_bars_convert_across_a_transition_and_a_pause() {
    let mut offline = Rig::clicks().segments("", "tempo = 60").offline("1s go b; 2.5s pause; 3s resume");
    let take = Take::of(&mut offline, 2 * BAR, 512);
    let mut at = |frame| {
        let playhead = offline.conductor().playhead_at(Clock::Score, Frame(frame));
        let place = playhead.bar_beat.unwrap();
        (take.score.name(playhead.segment.unwrap()), place.bar, place.beat, playhead.tempo.unwrap())
    };
    assert_eq!(
        [95_999, 96_000, 167_999, 168_000].map(&mut at),
        [("a", 1, 4, 120.0), ("b", 1, 1, 60.0), ("b", 1, 1, 60.0), ("b", 1, 2, 60.0)]
    );
    assert_eq!(offline.conductor().frame_of(Clock::Score, Position::bar(2)), Some(Frame(312_000)));
    assert_eq!((Frame::from_seconds(6.5, 48_000), Frame(312_000).seconds(48_000)), (Frame(312_000), 6.5));
}

#[test]
fn event_1_a_scripts_tickets_count_its_requests_as_they_apply_and_a_clip_finishes_after_its_outcome() {
    let rig = Rig::clicks().top("clips.hit = 'hit'").file("hit", mono(100, 48_000, |_| 0.25));
    let take =
        rig.render("0.1s hitch 1s; 0.2s outage b at 0f for 1s; 3s play hit at 5s; 0.5s go b; 3.5s move 3 at 4s", PASS);
    assert_eq!(take.outcome(1), EventKind::Entered);
    let last: Vec<_> = take.about(2).skip(3).map(|event| (event.frame.0, event.kind, event.is_outcome())).collect();
    assert_eq!(last, [(192_000, EventKind::Applied, true), (192_100, EventKind::Finished, false)]);
}
