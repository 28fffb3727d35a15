//! The studio: a page in the browser on which to see, hear and tune a running engine.
//!
//! One thread keeps a `session` up with the renderer, and writes what it sees into a `trace`. The page polls for what
//! has changed in that, so a slow or closed browser holds up nothing but its own connection.

mod assets;
mod audition;
mod catalog;
mod edit;
mod http;
mod routes;
mod saving;
mod session;
mod takes;
mod trace;
mod waveform;

use std::fmt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use routes::Site;
use session::Session;

use barline_runtime::{Conductor, Error, ErrorKind, Result, Watcher};

/// Between two looks at the renderer.
const TICK: Duration = Duration::from_millis(10);

/// Serves the studio's page for a running engine, until it is dropped. It needs the cargo feature `studio`.
///
/// It listens on the loopback address alone, and answers only to the secret in its [address](Studio::address).
/// Whoever has that can make requests and edit the score. It also reloads the score whenever that or its audio is
/// saved, so the game needs no [`Watcher`] beside it. Any thread but the audio thread may hold it.
///
/// ```no_run
/// # mod barline { pub use {barline_runtime::*, barline_tools::studio::Studio}; }
/// # let score = barline::Score::open("music/score.toml")?;
/// let (mut music, renderer) = barline::start(&score, barline::Settings::default())?;
/// let studio = barline::Studio::serve(&mut music)?;
/// println!("The music is at {}", studio.address());
/// # Ok::<(), barline::Error>(())
/// ```
pub struct Studio {
    address: String,
    site: Arc<Site>,
    _server: http::Server,
    /// Dropping the sender ends the thread.
    follower: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Studio {
    /// Serves on any free port. The studio is one of the renderer's four [conductors](Conductor::branch).
    ///
    /// # Errors
    /// If the renderer has had four conductors, or the system refuses a port or a thread.
    pub fn serve(conductor: &mut Conductor) -> Result<Studio> {
        Studio::serve_on(conductor, 0)
    }

    /// Serves on one port, such as one that is forwarded from another machine. Port 0 is any that is free.
    ///
    /// # Errors
    /// As for [`Studio::serve`], and if the port is in use.
    pub fn serve_on(conductor: &mut Conductor, port: u16) -> Result<Studio> {
        let listener = http::Listener::bind(port).map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot listen on port {port}: {cause}")).with_help("use another port")
        })?;
        let watcher = Watcher::new(conductor.score())?;
        let site = Arc::new(Site::new(Session::new(conductor.branch()?)?, listener.port(), token()?));
        let (followed, served) = (site.clone(), site.clone());
        let (stop, stopped) = mpsc::channel();
        let follower = thread::Builder::new().name("barline-studio".into()).spawn(move || {
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let mut session = lock(&followed.session);
                if let Some(saved) = watcher.poll() {
                    session.take_saved(saved);
                }
                session.follow();
            }
        });
        let no_thread = |cause| Error::new(ErrorKind::Io, format!("cannot start a thread for the studio: {cause}"));
        let follower = Some((stop, follower.map_err(no_thread)?));
        let server = listener.serve(move |request| served.answer(request)).map_err(no_thread)?;
        Ok(Studio { address: site.address(), site, _server: server, follower })
    }

    /// The address to open in a browser. It holds the secret, which is new each time.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Tells the page what the music is playing on.
    #[doc(hidden)]
    pub fn set_output(&self, words: &str) {
        lock(&self.site.session).output = words.into();
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.follower.take() {
            drop(stop);
            // If it panicked, that has been printed, and there is nothing left to stop.
            thread.join().ok();
        }
        // A connection may hold the session a little longer, and the game should not have to wait to be heard whole.
        lock(&self.site.session).listen(session::Listening::default());
    }
}

/// The address is left out, since it is a secret.
impl fmt::Debug for Studio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Studio").finish_non_exhaustive()
    }
}

fn token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make a secret: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
