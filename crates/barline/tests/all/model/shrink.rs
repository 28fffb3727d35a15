//! Makes a failing case as small as it can be while it still fails.

use super::case::*;

pub fn shrink(mut case: Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    loop {
        let before = case.clone();
        let mut tried = 0;
        while let Some(smaller) = simpler(&case).into_iter().nth(tried) {
            if fails(&smaller) { case = smaller } else { tried += 1 }
        }
        if case == before {
            return case;
        }
    }
}

/// Cases that each differ from one by a single simplification.
struct Variants<'a> {
    case: &'a Case,
    all: Vec<Case>,
}

impl Variants<'_> {
    fn edit(&mut self, edit: impl FnOnce(&mut Case)) {
        let mut case = self.case.clone();
        edit(&mut case);
        if case != *self.case {
            self.all.push(case);
        }
    }

    /// Without each item of a list in turn, the last first.
    fn thin<T>(&mut self, list: impl Fn(&mut Case) -> &mut Vec<T>) {
        for place in (0..list(&mut self.case.clone()).len()).rev() {
            self.edit(|case| drop(list(case).remove(place)));
        }
    }
}

fn simpler(case: &Case) -> Vec<Case> {
    let mut variants = Variants { case, all: Vec::new() };
    variants.edit(|case| {
        case.frames = BAR.max(case.frames - BAR);
        case.steps.retain(|step| step.frame < case.frames);
    });
    variants.thin(|case| &mut case.steps);
    variants.thin(|case| &mut case.rules);
    variants.thin(|case| &mut case.select);
    for target in case.named() {
        match target {
            Target::Segment(id) => segment(&mut variants, id),
            Target::Group(id) => group(&mut variants, id),
            Target::Stop | Target::Return => {}
        }
    }
    (0..case.rules.len()).for_each(|id| rule(&mut variants, id));
    for id in 0..case.select.len() {
        variants.edit(|case| case.select[id].min_time = None);
        variants.edit(|case| case.select[id].hold = None);
    }
    (0..case.steps.len()).for_each(|id| step(&mut variants, id));
    variants.edit(|case| case.start = None);
    variants.edit(|case| case.has_buses = false);
    variants.thin(|case| &mut case.more);
    variants.all
}

fn segment(variants: &mut Variants, id: usize) {
    variants.edit(|case| (case.segments[id].next, case.segments[id].plays) = (None, None));
    variants.edit(|case| case.segments[id].plays = None);
    variants.edit(|case| case.segments[id].lead = None);
    variants.edit(|case| case.segments[id].pickup = 0);
    variants.edit(|case| case.segments[id].tail = 0);
    variants.edit(|case| case.segments[id].split = None);
    variants.thin(|case| &mut case.segments[id].more);
    variants.thin(|case| &mut case.segments[id].layers);
    for layer in 0..variants.case.segments[id].layers.len() {
        variants.thin(|case| &mut case.segments[id].layers[layer]);
    }
}

fn group(variants: &mut Variants, id: usize) {
    variants.edit(|case| (case.groups[id].order, case.groups[id].avoid_repeats) = (Order::Sequence, None));
    variants.edit(|case| case.groups[id].avoid_repeats = None);
    variants.edit(|case| case.groups[id].plays = None);
    variants.edit(|case| case.groups[id].next = None);
    variants.edit(|case| case.groups[id].rest = None);
    variants.edit(|case| case.groups[id].is_nested = false);
    for &member in &variants.case.groups[id].members {
        let replace = |target: &mut Target| {
            if *target == Target::Group(id) {
                *target = Target::Segment(member);
            }
        };
        variants.edit(|case| case.start.iter_mut().for_each(replace));
        variants.edit(|case| case.select.iter_mut().map(|line| &mut line.play).for_each(replace));
        variants.edit(|case| case.steps.iter_mut().filter_map(go).map(|go| &mut go.target).for_each(replace));
    }
}

fn rule(variants: &mut Variants, id: usize) {
    variants.edit(|case| case.rules[id].at = None);
    variants.edit(|case| case.rules[id].enter = None);
    variants.edit(|case| case.rules[id].via = None);
    variants.edit(|case| case.rules[id].late = None);
    variants.thin(|case| &mut case.rules[id].more);
    // Two rules with the same sides would be a case that is never drawn.
    if variants.case.rules.len() == 1 {
        variants.edit(|case| case.rules[id].from = None);
        variants.edit(|case| case.rules[id].to = None);
        variants.edit(|case| case.rules[id].when = None);
    }
}

fn go(step: &mut Step) -> Option<&mut Go> {
    match &mut step.request {
        Request::Go(go) | Request::Want(go) | Request::Push(go, _) => Some(go),
        _ => None,
    }
}

fn step(variants: &mut Variants, id: usize) {
    let edits: [fn(&mut Go); 6] = [
        |go| go.arrive = None,
        |go| go.at = None,
        |go| go.enter = None,
        |go| go.restart = false,
        |go| go.direct = false,
        |go| go.more.clear(),
    ];
    for edit in edits {
        variants.edit(|case| go(&mut case.steps[id]).into_iter().for_each(edit));
    }
    variants.edit(|case| match &mut case.steps[id].request {
        Request::Push(_, priority) => *priority = 0,
        Request::Pop(target) => *target = None,
        _ => {}
    });
    variants.edit(|case| {
        let earliest = case.steps[..id].last().map_or(0, |step| step.frame + 1);
        let round = case.steps[id].frame / 100 * 100;
        if round >= earliest {
            case.steps[id].frame = round;
        }
    });
    variants.edit(|case| {
        if case.steps[id].frame > BAR + case.steps[..id].last().map_or(0, |step| step.frame) {
            case.steps[id..].iter_mut().for_each(|step| step.frame -= BAR);
        }
    });
}
