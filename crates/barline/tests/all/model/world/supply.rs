//! Which segments' audio can be had. Loading takes real time, so this counts frames of output, paused or not.

use super::requests::LAST_RAMP;
use super::*;

#[derive(Clone, PartialEq)]
pub struct Supply {
    stocks: Vec<Stock>,
    /// The segment that has been playing since it could last be had.
    in_hand: Option<usize>,
}

#[derive(Clone, Default, PartialEq)]
struct Stock {
    is_missing: bool,
    /// How long it will take once a request needs it.
    cold_for: Option<i64>,
    warm_from: i64,
    out_until: i64,
}

impl Supply {
    pub fn new(case: &Case) -> Supply {
        Supply { stocks: vec![Stock::default(); case.segments.len()], in_hand: None }
    }
}

impl World<'_> {
    pub(super) fn trouble(&mut self, step: &Step) {
        let is_its = |sound: Option<&Sound>| match (sound, &step.request) {
            (Some(Sound::Music { segment, .. }), Request::Outage(id, _) | Request::Missing(id)) => segment == id,
            _ => false,
        };
        if is_its(self.ahead.back()) && !is_its(self.ahead.front()) {
            self.ways.open(LAST_RAMP);
        }
        let stocks = &mut self.supply.stocks;
        match step.request {
            Request::Outage(id, frames) => stocks[id].out_until = stocks[id].out_until.max(self.frame + frames),
            Request::Cold(id, frames) => stocks[id].cold_for = Some(frames),
            Request::Missing(id) => stocks[id].is_missing = true,
            Request::Retry(id) => stocks[id] = Stock { out_until: stocks[id].out_until, ..Stock::default() },
            _ => unreachable!("{step:?} is no trouble"),
        }
    }

    /// LOAD-3: what cannot be had is silent, and keeps its place. But what was playing may go on, from memory.
    pub(super) fn supplied(&mut self, sound: Sound) -> Expected {
        let Sound::Music { segment, .. } = sound else {
            self.supply.in_hand = None;
            return Expected { sound, may_starve: false };
        };
        let is_ready = self.is_ready(segment);
        let is_in_hand = is_ready || self.supply.in_hand == Some(segment);
        self.supply.in_hand = is_in_hand.then_some(segment);
        Expected { sound: if is_in_hand { sound } else { Sound::Silence }, may_starve: is_in_hand && !is_ready }
    }

    /// Starts to load what a request needs.
    pub(super) fn need(&mut self, segment: Option<usize>) {
        let Some(stock) = segment.map(|id| &mut self.supply.stocks[id]) else { return };
        if let Some(frames) = stock.cold_for.take() {
            stock.warm_from = self.frame + frames;
        }
    }

    pub(super) fn is_missing(&self, segment: usize) -> bool {
        self.supply.stocks[segment].is_missing
    }

    pub(super) fn is_ready(&self, segment: usize) -> bool {
        self.is_ready_on(segment, self.frame)
    }

    pub(super) fn is_ready_on(&self, segment: usize, frame: i64) -> bool {
        let stock = &self.supply.stocks[segment];
        !stock.is_missing && stock.cold_for.is_none() && frame >= stock.warm_from.max(stock.out_until)
    }

    /// Whether it is ready, and no trouble is coming within any `lead`.
    pub(super) fn will_be_ready(&self, segment: usize) -> bool {
        let mut soon = self.steps.iter().take_while(|step| step.frame <= self.frame + 2 * BAR);
        let is_trouble =
            |step: &Step| matches!(step.request, Request::Outage(id, _) | Request::Missing(id) if id == segment);
        self.is_ready(segment) && !soon.any(is_trouble)
    }
}
