//! Tells the loader what will be read, so that it never waits for the game; and tells the game how things stand.

use super::Sequencer;
use super::place::sounding_option;
use crate::arrangement::Arrangement;
use crate::model::score::SegmentId;
use crate::outlook::Outlook;
use crate::plan::{Arrival, Pass, Plan};
use crate::supply::Need;
use crate::time::{Exact, Frame};

impl Sequencer {
    /// What each layer of a pass reads first, if it sounds from a frame on.
    pub(super) fn each_read(
        &self,
        arrangement: &Arrangement,
        pass: &Pass,
        from: Frame,
        mut each: impl FnMut(SegmentId, Need),
    ) {
        let Some(segment) = pass.route.segment else { return };
        let (score, layout) = (&arrangement.score, &arrangement.segments[segment]);
        let is_reload = !std::ptr::eq(arrangement, &*self.arrangement);
        for (layer, placed) in score.segments[segment].layers.iter().zip(&layout.layers) {
            let into_pass = Exact::from(from) - pass.origin;
            let into_repeat = into_pass - placed.period.unwrap_or_default().repeated(placed.repeat_at(into_pass));
            let position = (into_repeat + layout.pickup).nearest().0.max(0);
            let origin = (Exact::from(from) - into_repeat).nearest() - layout.pickup.nearest().0;
            let kept =
                || sounding_option(&self.mixer, &self.arrangement, self.playing(), &layer.files, origin, self.now);
            let option =
                is_reload.then(kept).flatten().unwrap_or_else(|| self.course.memory.peek(score, &layer.files).0);
            if let Some(&sound) = placed.sounds.get(option) {
                each(segment, Need { sound, position, wait: (from - self.now).max(0) });
            }
        }
    }

    fn each_first_read(&self, pass: &Pass, each: impl FnMut(SegmentId, Need)) {
        let early = if pass.is_part_way() { self.arrangement.ramp } else { pass.pickup(&self.arrangement) };
        self.each_read(&self.arrangement, pass, pass.start.nearest() - early, each);
    }

    /// The same for what a plan brings in, and for what its bridge leads to.
    pub(super) fn each_entry_of(&self, plan: &Plan, mut each: impl FnMut(SegmentId, Need)) {
        self.each_read(&self.arrangement, &plan.entering, plan.boundary.commit(), &mut each);
        if plan.entering.route.leads_to.is_some() {
            self.planner().forecast(plan.entering).nth(1).inspect(|target| self.each_first_read(target, each));
        }
    }

    /// Lists every need, and gives the segment that is playing.
    pub fn list_needs(&self, mut each: impl FnMut(Need)) -> Option<SegmentId> {
        self.mixer.voices().iter().for_each(|voice| each(voice.need(self.now)));
        if let Some(plan) = self.pending.as_ref().and_then(|pending| pending.plan.as_ref()) {
            self.each_entry_of(plan, |_, need| each(need));
        }
        for run in &self.runs {
            let next = self.planner().forecast(run.pass).nth(1).filter(|_| run.exit.is_none()).or(run.next);
            let unplaced = [(!run.is_placed).then_some(run.pass), next.filter(|_| !run.next_is_placed)];
            unplaced.iter().flatten().for_each(|pass| self.each_first_read(pass, |_, need| each(need)));
        }
        if let [.., under, _] = &self.course.memory.claims[..] {
            let (playing, forecast) = (&self.course.playing, self.planner().forecast(self.course.playing));
            let (route, soon) =
                (forecast.route(&under.go, under.id), Exact::from(self.now + self.arrangement.rate.into()));
            let position = forecast.position(&route, under.go.enter.unwrap_or_default(), playing, soon);
            self.each_first_read(&Pass::new(&self.arrangement, route, Arrival::Return, soon, position), |_, need| {
                each(need)
            });
        }
        self.list_stinger_needs(&mut each);
        self.each_reloaded_read(|_, need| each(need));
        self.course.playing.route.segment
    }

    pub fn describe(&self, outlook: &mut Outlook) {
        outlook.arrangement.clone_from(&self.arrangement);
        outlook.course.copy_from(&self.course);
        outlook.values.copy_from(&self.parameters.values);
        outlook.heard = self.heard;
        let (top, run) = (self.course.memory.top(), self.playing());
        outlook.pending = match &self.pending {
            Some(pending) => {
                Some((top.go.target, top.ticket, pending.firm_plan().map(|plan| (plan.boundary, pending.stamp))))
            }
            None if run.has_begun || run.entry.is_none() => None,
            None => Some((run.pass.route.way_back().target, run.ticket, run.entry)),
        };
        outlook.plan = self.pending.as_ref().and_then(|pending| pending.firm_plan().copied());
        let heard = self.runs.iter().rfind(|run| run.has_begun).unwrap_or(run);
        outlook.layers.clear();
        outlook
            .layers
            .extend(heard.layers.iter().map(|layer| (layer.gate.is_in(), layer.level.to, layer.gate.changes_at())));
    }
}
