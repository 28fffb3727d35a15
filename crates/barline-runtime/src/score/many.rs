//! A score with others added to it, and the handles that were looked up in those (MANY-1, MANY-4).

use std::sync::{Arc, Mutex, PoisonError};

use barline_core::model::request::Request;
use barline_core::model::score::{self as model, AddedId, AnyId, Id, Kind, ParameterId, ParameterKind, Removal, Tag};

use super::names::{Handle, Names};
use super::shelf::{Lent, Shelf};
use super::{Compiled, Score, compile, limits};
use crate::text::{is_keyword, nfc};
use crate::{Error, Result};

/// The most scores whose handles are known for theirs. Beyond that, those that have gone are forgotten.
const MOST_GUESTS: usize = 128;

/// A score as the game opened it, which was then added or reloaded.
#[derive(Clone)]
pub(super) struct Guest {
    origin: u16,
    /// The name under which it was added.
    name: Option<String>,
    /// Its own tables, unless another has taken its place.
    model: Option<Arc<model::Score>>,
    files: Lent,
}

impl Score {
    /// The names of the scores that have been [added](crate::Conductor::add) to this one, and not removed.
    pub fn added(&self) -> impl Iterator<Item = &str> {
        self.names::<AddedId>().map(|(_, name)| name)
    }

    /// The same score, in which every id of `previous` keeps its name, and what is gone is retired.
    #[doc(hidden)]
    pub fn rebased(&self, previous: &Score) -> Result<Score> {
        let (model, names, notes) = previous.compile_guest(self, None)?;
        let own = Compiled { notes: notes.into(), guests: previous.guests_with(self, None), ..(*self.0).clone() };
        Score::of_tables(model, names, own)
    }

    pub(crate) fn added_id(&self, name: &str) -> Result<AddedId> {
        self.0.names.find(name)
    }

    /// This score with another added, or put in place of the one of that name.
    pub(crate) fn with(&self, name: &str, other: &Score) -> Result<Score> {
        let name = &*nfc(name);
        let is_odd = |letter: char| letter.is_control() || "/:".contains(letter);
        let is_taken = ["stop", "return", "any", "master", "score"].iter().any(|word| is_keyword(name, word));
        if name.trim().is_empty() || name.len() > limits::NAME_BYTES || name.contains(is_odd) || is_taken {
            let error = Error::invalid(format!("`{}` cannot be the name of an added score", name.escape_debug()));
            return Err(error.with_help("use a short name with no `/` or `:`, such as `cave`"));
        }
        let (model, names, _) = self.compile_guest(other, Some(name))?;
        Score::of_tables(model, names, Compiled { guests: self.guests_with(other, Some(name)), ..(*self.0).clone() })
    }

    /// This score, in which nothing more can be asked of one that was added.
    pub(crate) fn without(&self, added: AddedId) -> Result<Score> {
        let (mut model, mut names) = ((*self.0.model).clone(), self.0.names.clone());
        model.added[added].removal = Some(Removal::default());
        names.hide(added);
        Score::of_tables(model, names, (*self.0).clone())
    }

    /// Lets go of the files of each removed score that has fallen silent.
    pub(crate) fn release_files(&self) {
        for added in
            self.0.model.added.values().filter(|added| added.removal.as_ref().is_some_and(Removal::is_finished))
        {
            let own = self.0.guests.iter().filter(|guest| guest.name.as_ref() == Some(&added.name));
            own.for_each(|guest| drop(guest.files.lock().unwrap_or_else(PoisonError::into_inner).take()));
        }
    }

    fn compile_guest(&self, guest: &Score, name: Option<&str>) -> Result<(model::Score, Names, super::Notes)> {
        let (names, previous) =
            (self.0.names.retired(name, guest.0.names.origin), Some((&*self.0.model, &self.0.names)));
        names.home().map_or(Ok(()), |added| refuse_a_clash(&names, added))?;
        compile::compile(&guest.0.source, &*guest.0.own_files, names, previous)
    }

    fn guests_with(&self, score: &Score, name: Option<&str>) -> Vec<Guest> {
        let mut guests = self.0.guests.clone();
        for replaced in guests.iter_mut().filter(|guest| guest.name.as_deref() == name) {
            (replaced.model, replaced.files) = Default::default();
        }
        if let Some(oldest) =
            guests.iter().position(|guest| guest.model.is_none()).filter(|_| guests.len() >= MOST_GUESTS)
        {
            guests.remove(oldest);
        }
        let (model, files) =
            (Some(score.0.model.clone()), Arc::new(Mutex::new(name.map(|_| score.0.own_files.clone()))));
        guests.push(Guest { origin: score.0.names.origin, name: name.map(String::from), model, files });
        guests
    }

    fn of_tables(mut model: model::Score, mut names: Names, mut rest: Compiled) -> Result<Score> {
        compile::sweep(&mut model, &mut names);
        let present = || model.added.iter().filter(|(_, added)| !added.name.is_empty());
        present().try_for_each(|(added, _)| refuse_a_clash(&names, added))?;
        let is_present = |name: &String| present().any(|(_, added)| added.name == *name);
        for gone in rest.guests.iter_mut().filter(|guest| !guest.name.as_ref().is_none_or(is_present)) {
            (gone.model, gone.files) = Default::default();
        }
        let current = rest.guests.iter().filter(|guest| guest.model.is_some());
        let added: Vec<_> = current.filter_map(|guest| Some((guest.name.clone()?, guest.files.clone()))).collect();
        let first = rest.own_files.clone();
        let files = if added.is_empty() { first } else { Arc::new(Shelf { first, added }) };
        Ok(Score(Arc::new(Compiled { model: model.into(), names, files, ..rest })))
    }

    /// Whether all that a request names can still be asked for.
    pub(crate) fn has_all_of(&self, request: Request) -> bool {
        let mut has_all = true;
        request.map_handles(&mut |id| {
            has_all &= self.0.names.is_live(id);
            id
        });
        has_all
    }

    fn guest(&self, origin: u16) -> Option<&Guest> {
        self.0.guests.iter().rfind(|guest| guest.origin == origin).filter(|_| origin != self.0.names.origin)
    }

    /// A handle from any score, as this one knows its name. If it does not, no renderer of this one will.
    fn adopt_any(&self, id: AnyId) -> AnyId {
        let outer = self.guest(id.tag.origin).and_then(|guest| guest.name.as_deref()).filter(|_| !id.kind.is_shared());
        let mark = outer.map_or(id.tag.mark, |outer| Tag::mark_within(outer, id.tag.mark));
        let known = (id.tag.mark != 0).then(|| self.0.names.marked(id, mark)).flatten();
        known.unwrap_or(AnyId { tag: Tag { mark, ..id.tag }, ..id })
    }

    /// The same for one handle. It is `None` if this score has never had the name.
    pub(crate) fn adopt<H: Handle>(&self, handle: H) -> Option<H> {
        let id = self.adopt_any(AnyId { kind: H::KIND.0, index: handle.index(), tag: handle.tag() });
        (id.tag.mark == 0 || self.0.names.marked(id, id.tag.mark).is_some()).then(|| H::tagged(id.index, id.tag))
    }

    /// The same, or else a handle that no table has.
    pub(crate) fn own<H: Handle>(&self, handle: H) -> H {
        self.adopt(handle).unwrap_or(H::from_index(usize::MAX))
    }

    /// The same for all that a request names. A state is numbered as in `source`, or else in its parameter's score.
    pub(crate) fn adopt_request(&self, request: Request, source: Option<&Score>) -> Request {
        let mut adopted = request.map_handles(&mut |id| self.adopt_any(id));
        if let (Request::Set(theirs, ..), Request::Set(ours, value, _)) = (request, &mut adopted) {
            let own = || self.guest(theirs.tag().origin)?.model.as_ref();
            let state = source.map(Score::model).or_else(own).and_then(|source| state_name(source, theirs, *value));
            if let Some(index) = state.and_then(|state| self.states(*ours).iter().position(|other| other == state)) {
                *value = index as f32;
            }
        }
        adopted
    }
}

fn state_name(score: &model::Score, parameter: ParameterId, value: f32) -> Option<&String> {
    let ParameterKind::State(states) = &score.parameters.get(parameter)?.kind else { return None };
    states.get(value as usize).filter(|_| value >= 0.0 && value.fract() == 0.0)
}

fn refuse_a_clash(names: &Names, added: AddedId) -> Result<()> {
    let Some((noun, name)) = names.clash(added) else { return Ok(()) };
    let outer = names.name(Kind::Added, added.index());
    let error =
        Error::invalid(format!("the {noun} `{}` would be taken for part of the score `{outer}`", name.escape_debug()));
    Err(error.with_help("add that score under another name"))
}
