//! The resource through which a game asks for music, and the system that keeps it on its asset.

use std::collections::VecDeque;
use std::fmt::Display;
use std::thread::{self, JoinHandle};

use barline::script::parse_request;
use barline::{Conductor, Error, Playhead, Renderer, Result, Score, Ticket};
use bevy_asset::{Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;

use crate::engine::{Engine, Setup};
use crate::{Beat, ScoreAsset};

/// Asks for music by name. No method waits or panics.
///
/// A request gives the [`Ticket`] that its [`Outcome`](crate::Outcome) will carry. It gives `None` if it is refused,
/// which is logged and written as a [`MusicError`](crate::MusicError), and while the score is loading, when it is kept
/// and made as soon as the music starts.
#[derive(Resource)]
pub struct Music {
    setup: Setup,
    handle: Option<Handle<ScoreAsset>>,
    /// The version of the asset that the engine was last given.
    given: Option<Score>,
    starting: Option<JoinHandle<Result<Engine>>>,
    pub(crate) engine: SyncCell<Option<Engine>>,
    /// How many scores have started.
    pub(crate) starts: u64,
    /// Requests made before the music started, each after its subject. Only the last on a subject is kept.
    early: Vec<(String, String)>,
    pub(crate) errors: Vec<Error>,
    pub(crate) unheard_beats: VecDeque<Beat>,
    pub(crate) playhead: Playhead,
    pub(crate) score: Option<Score>,
}

impl Music {
    pub(crate) fn new(setup: Setup) -> Music {
        Music {
            setup,
            handle: None,
            given: None,
            starting: None,
            engine: SyncCell::new(None),
            starts: 0,
            early: Vec::new(),
            errors: Vec::new(),
            unheard_beats: VecDeque::new(),
            playhead: Playhead::default(),
            score: None,
        }
    }

    /// Plays another score once it has loaded. The last one is cut off now, and its open tickets get no outcome.
    pub fn play(&mut self, score: Handle<ScoreAsset>) {
        if self.handle.as_ref() == Some(&score) {
            return;
        }
        // Requests that were made before there was any score are for this one.
        let early = if self.handle.is_none() { std::mem::take(&mut self.early) } else { Vec::new() };
        // Closing a device can take half a second.
        if let Some(engine) = self.engine.get().take() {
            thread::spawn(move || drop(engine));
        }
        *self = Music { handle: Some(score), starts: self.starts, early, ..Music::new(self.setup) };
    }

    /// Asks for a segment or a group, under the score's rules. On every frame, use [`want`](Self::want).
    pub fn go(&mut self, target: &str) -> Option<Ticket> {
        self.request("go", &format!("go {target:?}"))
    }

    /// `go`, for a system that asks on every frame: an intro plays once, and an ending stays over.
    pub fn want(&mut self, target: &str) -> Option<Ticket> {
        self.request("go", &format!("want {target:?}"))
    }

    /// Asks for silence, under the score's rules.
    pub fn stop(&mut self) -> Option<Ticket> {
        self.go("stop")
    }

    /// Sets a parameter to a number, a `bool` or the name of a state.
    pub fn set(&mut self, parameter: &str, value: impl Display) -> Option<Ticket> {
        let subject = format!("set {parameter:?}");
        self.request(&subject, &format!("{subject} {:?}", value.to_string()))
    }

    /// Plays a stinger on its grid.
    pub fn stinger(&mut self, stinger: &str) -> Option<Ticket> {
        self.ask(&format!("stinger {stinger:?}"))
    }

    /// Makes any request, written as in a script: `"pause"`, `"push boss at beat fade 1s"`, `"gain master -6 dB"`.
    pub fn ask(&mut self, request: &str) -> Option<Ticket> {
        self.request(request, request)
    }

    fn request(&mut self, subject: &str, text: &str) -> Option<Ticket> {
        let Some(conductor) = self.conductor() else {
            self.early.retain(|(earlier, _)| earlier != subject);
            self.early.push((subject.into(), text.into()));
            return None;
        };
        let ticket =
            parse_request(text, conductor.score(), conductor.rate()).and_then(|request| conductor.ask(request));
        ticket.map_err(|error| self.errors.push(error)).ok()
    }

    /// The score that is playing, which turns the handles in messages into names. It is `None` while it loads.
    pub fn score(&self) -> Option<&Score> {
        self.score.as_ref()
    }

    /// The segment, bar and beat that were being heard when this frame began.
    pub fn playhead(&self) -> Playhead {
        self.playhead
    }

    /// Barline's whole interface, such as typed requests, previews and saved states. It is `None` while the score
    /// loads.
    ///
    /// Leave [`Conductor::events`] to the plugin, since what is taken there does not become a message.
    pub fn conductor(&mut self) -> Option<&mut Conductor> {
        self.engine.get().as_mut().map(|engine| &mut engine.conductor)
    }

    /// With [`without_device`](crate::BarlinePlugin::without_device): the renderer, once for each score that starts.
    pub fn take_renderer(&mut self) -> Option<Renderer> {
        self.engine.get().as_mut()?.renderer.take()
    }

    fn finish_starting(&mut self) -> Result<()> {
        let Some(thread) = self.starting.take_if(|thread| thread.is_finished()) else { return Ok(()) };
        let mut engine = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        self.errors.extend(engine.device_error.take());
        *self.engine.get() = Some(engine);
        self.starts += 1;
        for (_, request) in std::mem::take(&mut self.early) {
            self.ask(&request);
        }
        Ok(())
    }

    /// Starts a score, or has a new version take over. Each version is tried once.
    fn give(&mut self, score: &Score) -> Result<()> {
        let is_given = self.given.as_ref().is_some_and(|given| std::sync::Arc::ptr_eq(given.model(), score.model()));
        if is_given || self.starting.is_some() {
            return Ok(());
        }
        self.given = Some(score.clone());
        if let Some(conductor) = self.conductor() {
            return conductor.reload(score);
        }
        let (score, setup) = (score.clone(), self.setup);
        self.starting = Some(thread::spawn(move || Engine::start(&score, setup)));
        Ok(())
    }
}

pub(crate) fn follow_asset(mut music: ResMut<Music>, scores: Res<Assets<ScoreAsset>>) {
    let started = music.finish_starting();
    let asset = music.handle.as_ref().and_then(|handle| scores.get(handle));
    let given = asset.map_or(Ok(()), |ScoreAsset(score)| music.give(score));
    music.errors.extend(started.err().into_iter().chain(given.err()));
}
