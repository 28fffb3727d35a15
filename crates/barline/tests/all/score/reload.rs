//! A score that replaces another keeps its ids.

use barline::{ErrorKind, Handle, Score};
use barline_core::arrangement::Arrangement;
use barline_core::model::score::*;

use super::{EVERYTHING, parse};

/// Puts something new ahead of each thing that `EVERYTHING` has.
const NEWCOMERS: &str = "
[parameters.new]
[segments.new]
bars = 1
layers.new = ['new.wav', 'hit.wav']
cues.new = '1:1'
[groups.fresh]
segments = 'new'
[stingers.new]
file = 'new.wav'
[clips.new]
file = 'new.wav'
[clocks.new]
[buses.new]
[parameters]";

#[track_caller]
fn keeps<H: Handle>(old: &Score, new: &Score) {
    assert!(old.names::<H>().count() > 0);
    old.names::<H>().for_each(|(handle, name)| assert_eq!(new.name(handle), name));
}

#[track_caller]
fn keeps_every_id(old: &Score, new: &Score) {
    let kinds = [keeps::<SegmentId>, keeps::<GroupId>, keeps::<ParameterId>, keeps::<StingerId>, keeps::<ClipId>];
    let more = [keeps::<ClockId>, keeps::<BusId>, keeps::<CueId>, keeps::<FileId>, keeps::<ChoiceId>];
    kinds.into_iter().chain(more).for_each(|keeps| keeps(old, new));
    Arrangement::new(new.model().clone(), 48_000, Some(&Arrangement::new(old.model().clone(), 48_000, None)));
}

#[test]
fn new_names_come_after_the_old() {
    let old = parse(EVERYTHING).unwrap();
    let edited = EVERYTHING.replace("[parameters]", NEWCOMERS).replace("[\"forest\", \"cave\"]", "['sea', 'cave']");
    let new = parse(&edited).unwrap().rebased(&old).unwrap();
    keeps_every_id(&old, &new);
    let calm = old.segment("calm").unwrap();
    assert_eq!((&new.model().segments[calm], &new.model().rules), (&old.model().segments[calm], &old.model().rules));
    let area = old.parameter("area").unwrap();
    assert_eq!((new.state(area, "cave"), new.state(area, "sea")), (Ok(1.0), Ok(2.0)));
    assert_eq!(new.model().parameters[area].initial, 1.0);
}

#[test]
fn what_is_gone_is_retired_until_it_comes_back() {
    let old = parse(EVERYTHING).unwrap();
    let empty = parse("").unwrap().rebased(&old).unwrap();
    keeps_every_id(&old, &empty);
    let model = empty.model();
    assert!(model.segments.values().all(|segment| segment.retired && segment.layers.is_empty()));
    assert!(model.groups.values().all(|group| group.retired) && model.stingers.values().all(|stinger| stinger.retired));
    assert!(model.clips.values().all(|clip| clip.retired) && model.parameters.values().all(|each| each.retired));
    assert!(model.buses.values().all(|bus| !bus.solo), "a retired bus must not silence the others");
    assert!(empty.segment("calm").is_err() && empty.named_files().is_empty() && empty.check_files().is_ok());
    assert_eq!(old.rebased(&empty).unwrap().model(), old.model());
}

#[test]
fn retired_buses_count_towards_the_limit() {
    let buses = |prefix| parse(&(0..32).map(|index| format!("[buses.{prefix}{index}]\n")).collect::<String>()).unwrap();
    assert_eq!(buses("a").rebased(&buses("b")).unwrap_err().kind(), ErrorKind::Limit);
}
