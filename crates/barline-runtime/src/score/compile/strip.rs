//! The master, the buses, and the strips of whatever else needs a signal of its own (MIX-7).

use barline_core::model::score::{Amount, Bus, BusId, Id, Inlet, Role, Route, Strip, StripId, waves};

use super::{Compiler, put};
use crate::Result;
use crate::score::document::{At, BusKeys, Key, Movable, Name, entries, given};
use crate::score::limits::BUSES;
use crate::score::source::{Item, Span};
use crate::text::is_keyword;

impl Compiler<'_> {
    /// The strip of whatever a path names. No name can hold a line break.
    fn strip(&mut self, path: &[&str], strip: Strip) -> StripId {
        let id = self.names.declare(&path.join("\n"));
        put(&mut self.model.strips, id, strip);
        id
    }

    pub(super) fn buses(&mut self) -> Result<()> {
        let (keys, buses) = (self.keys, self.at_most(&self.keys.buses, BUSES, "buses")?);
        self.master = match self.names.home() {
            None => self.strip(&[], Strip::plain(Role::Master, None)),
            Some(_) => self.add_bus("", None),
        };
        self.main = self.add_bus("main", None);
        for (name, keys) in buses {
            self.unreserved(name, &keys.span, &["master"])?;
            let id: BusId = self.declare(name, &keys.span, Item::Bus);
            self.has_room(id.index(), BUSES, "buses", &keys.span)?;
            self.add_bus(name, Some(keys));
        }
        for (name, keys) in buses {
            let id = self.model.buses[self.names.declare::<BusId>(name)].strip;
            let plain = self.model.strips[id].clone();
            let (effects, gain) = (self.effects(&keys.effects)?, self.gain(&[keys.gain.as_ref()])?);
            self.model.strips[id] =
                Strip { effects, gain, pan: self.pan(&keys.pan)?, routes: self.routes(keys)?, ..plain };
        }
        let (effects, gain) = (self.effects(&keys.effects)?, self.gain(&[keys.gain.as_ref()])?);
        let master = &mut self.model.strips[self.master];
        (master.effects, master.gain) = (effects, gain);
        self.refuse_a_cycle()
    }

    fn add_bus(&mut self, name: &str, keys: Option<&BusKeys>) -> StripId {
        let id = self.names.declare(name);
        // The strip of a retired bus that had this place rings on as no bus.
        let earlier =
            self.model.strips.values_mut().filter(|strip| strip.role == Role::Bus(BusId::from_index(Id::index(id))));
        earlier.for_each(|strip| strip.role = Role::Sound);
        let strip = self.strip(&["buses", name], Strip::plain(Role::Bus(id), Some(self.master)));
        let [mute, solo] = keys.map_or([false; 2], |keys| [&keys.mute, &keys.solo].map(|key| given(key) == Some(true)));
        put(&mut self.model.buses, id, Bus { name: name.into(), strip, mute, solo });
        strip
    }

    /// The strip of a bus. The default is `main`.
    pub(super) fn bus(&self, name: Option<&At<Name>>) -> Result<StripId> {
        name.map_or(Ok(self.main), |name| Ok(self.model.buses[self.find::<BusId>(name)?].strip))
    }

    fn destination(&self, name: &str, span: &Span) -> Result<StripId> {
        let named = At { value: Name(name.into()), span: span.clone() };
        if is_keyword(name, "master") { Ok(self.master) } else { self.bus(Some(&named)) }
    }

    fn routes(&mut self, keys: &BusKeys) -> Result<Vec<Route>> {
        let to = keys.to.as_ref().map_or(Ok(self.master), |to| self.destination(&to.0, &to.span))?;
        let mut routes = vec![Route { to, gain: Amount::fixed(1.0) }];
        for (name, gain) in entries(&keys.sends) {
            let to = self.destination(name, &gain.span)?;
            if routes.iter().any(|route| route.to == to) {
                return Err(self.error(&gain.span, &format!("this bus feeds `{name}` already"), "remove the send"));
            }
            routes.push(Route { to, gain: self.gain(&[Some(gain)])? });
        }
        Ok(routes)
    }

    pub(super) fn pan(&mut self, pan: &Key<Movable<f32>>) -> Result<Amount> {
        pan.as_ref().map_or(Ok(Amount::fixed(0.0)), |pan| self.amount(pan, ("pan", -1.0..=1.0)))
    }

    /// The way into the mix for some voices. They get this strip only if a plain gain for each would not do.
    pub(super) fn inlet(&mut self, path: &[&str], strip: Strip, has_pan: bool) -> Inlet {
        if has_pan || !strip.effects.is_empty() || !strip.gain.controls.is_empty() {
            return Inlet { strip: self.strip(path, strip), gain: 1.0 };
        }
        Inlet { strip: strip.routes[0].to, gain: strip.gain.fixed as f32 }
    }

    fn refuse_a_cycle(&self) -> Result<()> {
        let Err(cycle) = waves(&self.model.strips) else { return Ok(()) };
        let name =
            |&id: &StripId| self.model.buses.values().find(|bus| bus.strip == id).map_or("master", |bus| &bus.name);
        let names: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(name).collect();
        // The line that closes it is most likely the last that was written.
        let links = names.windows(2).flat_map(|pair| self.links(pair[0], pair[1]));
        let span = links.max_by_key(|span| span.start).cloned().unwrap_or_default();
        let help = "a bus cannot come back to itself through `to`, `sends` or a compressor's `key`";
        Err(self.error(&span, &format!("the buses form a cycle: `{}`", names.join("` feeds `")), help))
    }

    /// The places that make one bus feed another.
    fn links(&self, from: &str, to: &str) -> Vec<&Span> {
        let keys = |bus: &str| entries(&self.keys.buses).iter().find(|(name, _)| name == bus).map(|(_, keys)| keys);
        let names = |name: &'_ Key<Name>, wanted: &str| name.as_ref().is_some_and(|name| name.0 == wanted);
        let mut links = Vec::new();
        if let Some(keys) = keys(from) {
            links.extend(keys.to.iter().filter(|_| names(&keys.to, to)).map(|to| &to.span));
            links.extend(entries(&keys.sends).iter().filter(|(name, _)| name == to).map(|(_, gain)| &gain.span));
        }
        let effects = keys(to).into_iter().flat_map(|keys| keys.effects.iter()).flat_map(|list| &list.0);
        links.extend(
            effects.filter(|effect| names(&effect.key, from)).flat_map(|effect| &effect.key).map(|key| &key.span),
        );
        links
    }
}
