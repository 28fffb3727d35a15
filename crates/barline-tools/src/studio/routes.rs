//! Who is answered, and with what. These routes serve the page that is built in with them, and are not promised.

use std::sync::{Mutex, MutexGuard};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::http::{HttpRequest, HttpResponse};
use super::session::Session;
use super::{assets, catalog, edit, lock, saving, takes, waveform};
use crate::check;
use barline_runtime::{Error, ErrorKind, Result, Score};

/// As much as the longest script.
const MOST_BODY_BYTES: u64 = 64 << 20;

pub struct Site {
    pub session: Mutex<Session>,
    port: u16,
    token: String,
    /// Held through a save, so that two pages cannot both pass the test for a change made elsewhere.
    saving: Mutex<()>,
    /// The last check and its score's revision. Held through a check, so that only one runs.
    findings: Mutex<Option<(u64, Value)>>,
}

#[derive(Deserialize)]
struct NameBody {
    name: String,
}

#[derive(Deserialize)]
struct Save {
    /// The fingerprint of the text that the page last saw.
    base: String,
    #[serde(flatten)]
    content: Revision,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Revision {
    Text(String),
    Changes(Vec<edit::KeyEdit>),
}

impl Site {
    pub fn new(session: Session, port: u16, token: String) -> Site {
        Site { session: Mutex::new(session), port, token, saving: Mutex::default(), findings: Mutex::default() }
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub fn answer(&self, request: &mut HttpRequest<'_>) -> HttpResponse {
        let route = match self.admit(request) {
            Ok(route) => route,
            Err(refusal) => return HttpResponse::text(403, refusal),
        };
        let found = match (request.method, route.strip_prefix("api/")) {
            ("GET", None) => Ok(assets::find(route).or_else(|| self.download(route))),
            ("POST", Some(call)) => match request.body(MOST_BODY_BYTES) {
                Some(body) => self.call(call, &body).map(|found| found.map(|value| reply(&json!({ "value": value })))),
                None => return HttpResponse::text(413, "This is too long for the studio, or it was cut short."),
            },
            _ => Ok(None),
        };
        // A mistake in a score or a request is an answer like any other, which the page shows in its place.
        let found = found.unwrap_or_else(|error| Some(reply(&json!({ "error": catalog::fault(&error) }))));
        found.unwrap_or_else(|| HttpResponse::text(404, "The studio has no such page."))
    }

    /// The path after the secret. `Host` defeats a name that is rebound to this machine, and `Origin` any other page.
    fn admit<'a>(&self, request: &HttpRequest<'a>) -> std::result::Result<&'a str, &'static str> {
        let is_ours = |host: &&[u8]| {
            ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{}", self.port).as_bytes())
        };
        let host = request.header("host").filter(is_ours).ok_or("The studio answers only at its own address.")?;
        if request.header("origin").is_some_and(|origin| origin.strip_prefix(b"http://") != Some(host)) {
            return Err("The studio answers only to its own page.");
        }
        let parts = request.path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let route = parts.filter(|(token, _)| is_same_secret(token, &self.token)).map(|(_, route)| route);
        route.ok_or("Open the whole address that the studio printed. It is new each time the studio starts.")
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        lock(&self.session)
    }

    /// Whatever may take long works on this, and leaves the session free.
    fn score(&self) -> (Score, u32, u64) {
        let session = self.session();
        (session.conductor.score().clone(), session.conductor.rate(), session.revision)
    }

    fn call(&self, name: &str, body: &[u8]) -> Result<Option<Value>> {
        let (score, rate, revision) = self.score();
        Ok(Some(match name {
            "state" => self.session().state(read(body)?),
            "ask" => json!(self.session().ask(&read::<Vec<String>>(body)?)?),
            "stall" => json!(self.session().stall()),
            "listen" => json!(self.session().listen(read(body)?)),
            "audition" => json!(self.session().audition(&read(body)?)?),
            "take" => self.session().keep_take()?,
            "new-take" => json!(self.session().begin_take()),
            "script" => takes::trace_of(&score, body, rate)?,
            "routes" => catalog::routes(&score, rate, score.segment(&read::<NameBody>(body)?.name)?),
            "waveform" => waveform::peaks(&score, &read::<NameBody>(body)?.name)?,
            "save" => json!(self.save(&score, read(body)?)?),
            "score" => {
                let error = self.session().error.clone();
                catalog::describe(&score, revision, error.as_ref())
            }
            "findings" => {
                let mut last = lock(&self.findings);
                last.take_if(|(checked, _)| *checked != revision);
                last.get_or_insert_with(|| (revision, json!(check::check(&score, rate, |_, _| ()).findings))).1.clone()
            }
            _ => return Ok(None),
        }))
    }

    /// Gives the fingerprint of what was saved.
    fn save(&self, score: &Score, save: Save) -> Result<String> {
        let _alone = lock(&self.saving);
        let saved = saving::save(score, &save.base, |old| match save.content {
            Revision::Text(text) => Ok(text),
            Revision::Changes(changes) => {
                changes.iter().try_fold(old.to_owned(), |text, each| edit::apply(&text, each))
            }
        })?;
        let fingerprint = saving::fingerprint(saved.text());
        self.session().take_saved(Ok(saved));
        Ok(fingerprint)
    }

    fn download(&self, route: &str) -> Option<HttpResponse> {
        let (number, extension) = route.strip_prefix("take-")?.split_once('.')?;
        let take = self.session().takes.get(number.parse().ok()?)?;
        match extension {
            "txt" => Some(HttpResponse::text(200, take.text())),
            "wav" => Some(take.audio()),
            _ => None,
        }
    }
}

fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let unread = |cause| Error::new(ErrorKind::Invalid, format!("the studio cannot read this request: {cause}"));
    serde_json::from_slice(body).map_err(unread)
}

fn reply(value: &Value) -> HttpResponse {
    HttpResponse::new(200, "application/json", value.to_string().into_bytes())
}

/// It looks at every byte, so that the time of a refusal does not say how many were right.
fn is_same_secret(given: &str, secret: &str) -> bool {
    let differences = given.bytes().zip(secret.bytes()).fold(0, |all, (one, other)| all | (one ^ other));
    given.len() == secret.len() && std::hint::black_box(differences) == 0
}
