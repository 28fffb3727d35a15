//! Holds the score's clock and lets it go on, under a fade or not (STATE-1, STATE-7).

use crate::scene::Scene;
use crate::time::Duration;

pub(super) fn pause(fade: Duration, scene: &mut Scene<'_>) {
    let (now, run_on) = (scene.present.stamp.output, scene.course.arrangement.pause_ramp());
    let frames = scene.planner().played_frames(fade).max(run_on);
    // A fade is a pause that is stamped at its end, and a gain until then.
    let stamp = now + (frames - run_on);
    if scene.course.transport.would_pause(stamp) {
        let course = scene.course.edit();
        course.transport.pause(stamp, run_on);
        if frames > run_on {
            course.pause_fade.turn(0.0, course.transport.played_at(now), frames);
        }
    }
}

pub(super) fn resume(fade: Duration, scene: &mut Scene<'_>) {
    let Some(held) = scene.course.transport.held_at() else { return };
    let (now, frames) = (scene.present.stamp.output, scene.planner().played_frames(fade));
    let course = scene.course.edit();
    course.transport.resume(now);
    let played = course.transport.played_at(now);
    if course.transport.holds().any(|(_, hold)| hold == held) {
        course.pause_fade.rise(played, held, frames);
    } else if course.pause_fade.from(played).is_some() {
        course.pause_fade.turn(1.0, played, frames.max(course.arrangement.smoothing()));
    }
}
