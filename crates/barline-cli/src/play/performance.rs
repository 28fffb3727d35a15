//! A score and a script, playing on a device.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use barline::script::{Action, Line};
use barline::{BusId, Conductor, ErrorKind, Event, Fader, Frame, Output, OutputOptions, OutputStatus, Request, Script};
use barline::{ScriptPlayer, Settings, Ticket, When};
use barline_tools::verify::closing_frames;

use crate::input::Inputs;
use crate::log::Log;

/// The script is handed over this many seconds ahead, so that a stall of this thread moves nothing.
const SECONDS_AHEAD: i64 = 3;
/// Also this many frames ahead, for a device that asks for its largest blocks two at a time.
const FRAMES_AHEAD: i64 = 2 << 16;
/// The most of a script's requests that there is room for at once, beside the usual room for the user's.
const MOST_AHEAD: usize = 1 << 16;
/// How long a device may render nothing before the last ramp is given up.
const PATIENCE: Duration = Duration::from_millis(500);

/// The engine, its device, and the frame on which it ends.
pub struct Performance {
    pub conductor: Conductor,
    pub is_recorded: bool,
    output: Output,
    player: ScriptPlayer,
    ending: LastRamp,
    /// The frames that have been rendered, and when that last changed.
    progress: (Frame, Instant),
}

/// The ramp to silence, without which closing the device would click.
///
/// It is over by a stated end, as a cut is by its boundary (SOUND-4), so that an attack on that frame is not heard.
struct LastRamp {
    /// The ramp's first frame. Nothing from here on is asked for, logged or recorded.
    ramp: Frame,
    end: Frame,
    /// The last of the ramp's requests, once they are made.
    ticket: Option<Ticket>,
}

impl Performance {
    /// Starts the sound, for so many frames or until [`finish`](Performance::finish).
    pub fn start(
        input: &Inputs,
        rate: u32,
        options: &OutputOptions,
        frames: Option<i64>,
        is_recorded: bool,
    ) -> barline::Result<Performance> {
        let requests = 4096 + input.script.lines().len().min(MOST_AHEAD);
        let settings = Settings::new(rate).requests(requests).record(is_recorded);
        let (mut conductor, mut renderer) = barline::start(&input.score, settings)?;
        let (end, ramp_frames) = (frames.map_or(Frame::NEVER, Frame), closing_frames(rate));
        let mut ending = LastRamp { ramp: (end - ramp_frames).max(Frame(0)), end, ticket: None };
        let mut player = ScriptPlayer::new(&input.script, rate);
        hand_over(&mut player, &mut ending, &mut conductor)?;
        if end.0 < ramp_frames {
            // The ramp would run past the end, so the device gets none of it.
            renderer.render(&mut vec![0.0; 2 * ramp_frames as usize]);
        }
        let output = Output::open_with(renderer, options)?;
        Ok(Performance { conductor, is_recorded, output, player, ending, progress: (Frame(0), Instant::now()) })
    }

    /// Keeps the script ahead of the renderer, and passes on what has happened.
    pub fn advance(&mut self, log: &mut Log, mut listen: impl FnMut(&Event)) -> Result<()> {
        hand_over(&mut self.player, &mut self.ending, &mut self.conductor)?;
        let (rendered, score) = (self.note_progress(), self.conductor.score().clone());
        for event in self.conductor.events().filter(|event| event.frame < self.ending.ramp) {
            log.add(&event, &score);
            listen(&event);
        }
        log.reach(rendered);
        self.conductor.load_errors().iter().for_each(|error| log.note(format!("{error:#}")));
        Ok(())
    }

    /// The device, unless it is lost.
    pub fn device(&self) -> Option<OutputStatus> {
        self.output.status()
    }

    /// Whether [`advance`](Performance::advance) has passed on everything before the end.
    pub fn is_over(&self) -> bool {
        self.progress.0 >= self.ending.end
    }

    /// How long it is since the device asked for audio.
    pub fn stalled(&self) -> Duration {
        self.progress.1.elapsed()
    }

    /// Ends here if it is not over, lets the last of it be heard, and gives the recording if there is one.
    pub fn finish(mut self) -> Option<Script> {
        let rendered = self.note_progress();
        if rendered < self.ending.ramp {
            let ticket = silence(rendered, &mut self.conductor).ok();
            self.ending = LastRamp { ramp: rendered, end: rendered, ticket };
        }
        while !self.is_silent() && self.stalled() < PATIENCE + self.buffered() {
            thread::sleep(super::TICK);
            self.note_progress();
        }
        let (recording, rate) = (self.conductor.recording()?, self.conductor.rate());
        let is_within = |line: &&Line| line.action != Action::End && line.time.frames(rate) < Some(self.ending.ramp.0);
        let end = Line::new(barline::Duration::Frames(self.ending.end.0 as u64), Action::End);
        let lines = recording.lines().iter().take_while(is_within).copied().chain([end]).collect();
        Some(recording.with_lines(lines))
    }

    fn is_silent(&mut self) -> bool {
        let Some(ramp) = self.ending.ticket else { return true };
        let a_ramp_ago = self.conductor.audible().frame() - i64::from(self.conductor.rate() / 50);
        self.conductor.status(ramp).is_some_and(|event| event.is_outcome() && event.frame < a_ramp_ago)
    }

    fn buffered(&self) -> Duration {
        self.device().map_or(Duration::ZERO, |device| Duration::from_secs(device.latency.into()) / device.rate.max(1))
    }

    fn note_progress(&mut self) -> Frame {
        let rendered = self.conductor.rendered().frame();
        if rendered != self.progress.0 {
            self.progress = (rendered, Instant::now());
        }
        rendered
    }
}

/// Makes the script's requests that are near, and then asks for the ramp at the end.
fn hand_over(player: &mut ScriptPlayer, ending: &mut LastRamp, conductor: &mut Conductor) -> barline::Result<()> {
    let horizon = conductor.rendered().frame() + FRAMES_AHEAD.max(SECONDS_AHEAD * i64::from(conductor.rate()));
    let asked = player.ask_until(horizon.min(ending.ramp - 1), conductor).and_then(|()| {
        if ending.ticket.is_none() && ending.ramp <= horizon {
            ending.ticket = Some(silence(ending.ramp, conductor)?);
        }
        Ok(())
    });
    // What there was no room for is asked for next time.
    asked.or_else(|error| if error.kind() == ErrorKind::QueueFull { Ok(()) } else { Err(error) })
}

/// Ramps everything out from a stamp.
fn silence(stamp: Frame, conductor: &mut Conductor) -> barline::Result<Ticket> {
    // A gain that the script has left waiting for a bar would bring the master back, but it cannot undo a mute.
    for (bus, _) in conductor.score().clone().names::<BusId>() {
        conductor.ask_at(stamp, Request::Mute(bus, true))?;
    }
    conductor.ask_at(stamp, Request::Gain(Fader::Master, 0.0, When::Now, None))
}
