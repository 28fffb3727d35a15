//! A run: the passes that follow one another from one transition to the next, under that transition's fades.

use super::gate::Gate;
use super::place::Placer;
use crate::arrangement::Arrangement;
use crate::mix::{Ramp, Slot, Voice};
use crate::model::request::Ticket;
use crate::model::score::SegmentId;
use crate::plan::{Arrival, Boundary, Departure, Pass};
use crate::time::{Exact, Frame, Stamp};

/// A committed end of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub boundary: Exact,
    pub departure: Departure,
    /// The segment that is playing on the boundary.
    pub segment: Option<SegmentId>,
}

impl Exit {
    /// Gives its ramp to a voice that it ends. A fade takes the whole run; a cut leaves other segments' tails alone.
    pub fn apply(&self, run: u64, voice: &mut Voice) {
        let (Some(tag), Some(ramp)) = (voice.layer(), self.departure.ramp()) else { return };
        let is_cut = matches!(self.departure, Departure::Cut(_));
        // A cut just after a join has its ramp begin in the pass before.
        let is_under_ramp = !is_cut || voice.pass_end > ramp.start;
        if Some(tag.segment) == self.segment && tag.run <= run || tag.run == run && is_under_ramp {
            voice.end_with(Slot::FadeOut, ramp);
        }
    }

    fn last_frame(&self) -> Frame {
        self.departure.ramp().map_or(self.boundary.nearest(), |ramp| ramp.end)
    }
}

/// One layer of the segment that a run is playing.
#[derive(Clone, Copy, Debug)]
pub(super) struct LayerState {
    pub gate: Gate,
    /// The gain that follows its parameter.
    pub level: Ramp,
    /// For a layer with a length of its own, the first repeat in this pass that has no voice yet.
    pub next_repeat: i64,
}

pub(super) struct Run {
    pub id: u64,
    pub pass: Pass,
    /// Whether its first pass has voices.
    pub is_placed: bool,
    /// Whether the clock has reached its first boundary.
    pub has_begun: bool,
    /// The pass that will follow, unless a change pre-empts it.
    pub next: Option<Pass>,
    /// Whether that pass has voices already, for its pickup. They commit nothing (SOUND-3).
    pub next_is_placed: bool,
    /// Whether the audio of that pass has been looked for.
    pub has_looked: bool,
    /// The request that it answers, until its target enters.
    pub ticket: Option<Ticket>,
    pub entry: Option<(Boundary, Stamp)>,
    pub fade_in: Option<Ramp>,
    pub exit: Option<Exit>,
    pub layers: Vec<LayerState>,
    /// The layers of `next`, if it is placed and is not a loop.
    pub next_layers: Vec<LayerState>,
}

impl Run {
    pub fn with_room(layers: usize) -> Run {
        Run {
            id: 0,
            pass: Pass::default(),
            is_placed: false,
            has_begun: false,
            next: None,
            next_is_placed: false,
            has_looked: false,
            ticket: None,
            entry: None,
            fade_in: None,
            exit: None,
            layers: Vec::with_capacity(layers),
            next_layers: Vec::with_capacity(layers),
        }
    }

    /// A new run in this one's memory.
    pub fn reused(mut self, id: u64, pass: Pass) -> Run {
        self.layers.clear();
        Run { id, pass, layers: self.layers, next_layers: self.next_layers, ..Run::with_room(0) }
    }

    pub fn owns(&self, voice: &Voice, pass: &Pass) -> bool {
        voice.layer().is_some_and(|tag| tag.run == self.id && tag.pass == pass.start.nearest())
    }

    /// Whether nothing is left for it to do. Its voices may ring on.
    pub fn is_over(&self, now: Frame) -> bool {
        self.has_begun && self.exit.is_some_and(|exit| now >= exit.last_frame())
    }

    pub fn next_due(&self, arrangement: &Arrangement) -> Frame {
        let turn = match self.next {
            _ if !self.has_begun => self.pass.start.nearest(),
            Some(next) => next.start.nearest(),
            None => Frame::NEVER,
        };
        let over = self.exit.filter(|_| self.has_begun).map_or(Frame::NEVER, |exit| exit.last_frame());
        let layers = self.layers.iter().enumerate().map(|(index, layer)| {
            let repeat = self.next_repeat(arrangement, index).unwrap_or(Frame::NEVER);
            repeat.min(layer.gate.next_due())
        });
        layers
            .chain([turn, over, self.next_needs_voices(arrangement), self.next_look(arrangement)])
            .min()
            .unwrap_or(turn)
    }

    /// The last frame on which this pass can still ramp out, should the next have no audio.
    pub fn next_look(&self, arrangement: &Arrangement) -> Frame {
        let next = self.next.filter(|_| self.is_placed && !self.has_looked && !self.next_is_placed);
        next.map_or(Frame::NEVER, |next| next.start.nearest() - arrangement.ramp)
    }

    /// The frame on which the next pass is first heard, unless it has its voices.
    fn next_needs_voices(&self, arrangement: &Arrangement) -> Frame {
        self.next.filter(|_| !self.next_is_placed).map_or(Frame::NEVER, |next| {
            let ramps_in = next.is_part_way() && next.arrival != Arrival::Loop;
            next.start.nearest() - if ramps_in { arrangement.ramp } else { next.pickup(arrangement) }
        })
    }

    /// The frame on which a layer's next repeat is first heard, if this pass has another.
    fn next_repeat(&self, arrangement: &Arrangement, layer: usize) -> Option<Frame> {
        let layout = self.pass.layout(arrangement)?;
        let start = self.pass.origin + layout.layers.get(layer)?.period?.repeated(self.layers[layer].next_repeat);
        let is_cut_off = |exit: Exit| start.nearest() >= exit.last_frame();
        let is_heard = start + Exact::INSTANT < self.pass.origin + layout.length && !self.exit.is_some_and(is_cut_off);
        is_heard.then(|| start.nearest() - layout.pickup.nearest().0)
    }

    /// Gives voices to whatever is about to be heard.
    pub fn place_what_is_due(&mut self, placer: &mut Placer<'_>) {
        if !std::mem::replace(&mut self.is_placed, true) {
            placer.open_layers(&self.pass, &mut self.layers);
            self.place_first_pass(placer);
        }
        for layer in 0..self.layers.len() {
            if self.next_repeat(placer.arrangement, layer).is_some_and(|frame| frame <= placer.now) {
                placer.place_repeat(self, layer);
                self.layers[layer].next_repeat += 1;
            }
        }
        if let Some(next) = self.next.filter(|_| self.next_needs_voices(placer.arrangement) <= placer.now) {
            if next.arrival != Arrival::Loop {
                placer.open_layers(&next, &mut self.next_layers);
            }
            placer.place_pass(self, true);
            self.next_is_placed = true;
        }
        let is_left_open = match self.next {
            Some(next) => self.next_is_placed && next.is_part_way() && next.arrival != Arrival::Loop,
            None => self.exit.is_some_and(|exit| match exit.departure {
                Departure::Butt | Departure::Overlap(_) => false,
                Departure::RingOut => true,
                Departure::Cut(ramp) | Departure::Fade(ramp) => ramp.end > self.pass.end.nearest(),
            }),
        };
        if is_left_open {
            self.ramp_out_at_end(placer, |_| true);
        }
    }

    pub fn place_first_pass(&mut self, placer: &mut Placer<'_>) {
        placer.place_pass(self, false);
        self.count_repeats_from(placer.opening(self, false).0, placer.arrangement);
    }

    pub fn ramp_out_at_end(&self, placer: &mut Placer<'_>, is_chosen: impl Fn(u32) -> bool) {
        let is_last = |voice: &Voice| {
            voice.layer().is_some_and(|tag| is_chosen(tag.layer))
                && self.owns(voice, &self.pass)
                && voice.pass_end >= self.pass.end.nearest()
        };
        if placer.mixer.voices().iter().any(|voice| is_last(voice) && !voice.ends_ramped) {
            placer
                .mixer
                .voices_mut()
                .iter_mut()
                .filter(|voice| is_last(voice))
                .for_each(|voice| voice.ends_ramped = true);
        }
    }

    fn count_repeats_from(&mut self, frame: Frame, arrangement: &Arrangement) {
        let layouts = self.pass.layout(arrangement).map_or(&[][..], |layout| &layout.layers);
        for (layer, layout) in self.layers.iter_mut().zip(layouts) {
            layer.next_repeat = layout.repeat_at(Exact::from(frame) - self.pass.origin) + 1;
        }
    }

    /// Changes the pass that will follow. A pickup that is no longer wanted ramps out.
    pub fn follow_with(&mut self, next: Option<Pass>, placer: &mut Placer<'_>) {
        let sound = |pass: Pass| (pass.route.segment, pass.arrival, pass.origin, pass.start);
        if let Some(placed) = self.next.filter(|&old| self.next_is_placed && Some(sound(old)) != next.map(sound)) {
            placer.withdraw(self, &placed);
            self.next_is_placed = false;
        }
        self.next = next;
    }

    /// Moves on to the next pass, and gives the one that has ended.
    pub fn turn(&mut self, placer: &mut Placer<'_>) -> Option<Pass> {
        let next = self.next.filter(|next| self.has_begun && next.start.nearest() <= placer.now)?;
        if let Some(overlap) = placer.overlap(&self.pass) {
            let ending = placer.mixer.voices_mut().iter_mut().filter(|voice| self.owns(voice, &self.pass));
            ending.for_each(|voice| voice.end_with(Slot::PassOut, Ramp { from: 1.0, to: 0.0, ..overlap }));
        }
        let from = placer.opening(self, true).0;
        if next.arrival != Arrival::Loop {
            std::mem::swap(&mut self.layers, &mut self.next_layers);
        }
        (self.next, self.next_is_placed, self.has_looked) = (None, false, false);
        let ended = std::mem::replace(&mut self.pass, next);
        self.count_repeats_from(from, placer.arrangement);
        Some(ended)
    }

    /// Commits its end. A fade-in that is still running stops where the fade-out begins (SOUND-5).
    pub fn depart(&mut self, exit: Exit, placer: &mut Placer<'_>) {
        let now = placer.now;
        let held = self.fade_in.zip(exit.departure.ramp()).filter(|(fade_in, out)| fade_in.end > out.start);
        let held = held.filter(|(fade_in, _)| fade_in.start < now);
        let held =
            held.map(|(fade_in, out)| Ramp::linear(now, out.start, fade_in.value_at(now), fade_in.value_at(out.start)));
        self.fade_in = held.or(self.fade_in);
        for voice in placer.mixer.voices_mut() {
            exit.apply(self.id, voice);
            if let Some(held) = held.filter(|_| voice.layer().is_some_and(|tag| tag.run == self.id)) {
                voice.set(Slot::FadeIn, held);
            }
        }
        self.layers.iter_mut().for_each(|layer| layer.gate.forget_from(exit.last_frame()));
        self.exit = Some(exit);
    }
}
