//! The map between a clock's own frames and the frames that it takes to play them.

use arrayvec::ArrayVec;

use super::{ClockFrame, ClockTime, Count, Exact, Moment, PlayedFrame, Ratio};

/// A ramp of speed is played as this many steady steps, so that every time on it stays exact.
const RAMP_STEPS: i64 = 64;
const MOST_PIECES: usize = 4 * RAMP_STEPS as usize + 8;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece<F> {
    clock: ClockTime,
    played: Moment<F>,
    speed: Ratio,
}

/// A rising, piecewise straight line from clock time to played time, whose slope is one over the speed (STATE-2).
///
/// Voices are placed in clock time, so a change of speed edits this map and nothing else. Pauses are not in it.
/// A named clock has no pauses, so its map leads straight to the output: there `F` is the output's frame.
#[derive(Debug, PartialEq)]
pub struct SpeedMap<F = PlayedFrame> {
    /// In order, and never empty. Four ramps fit; beyond that the oldest pieces go.
    pieces: ArrayVec<Piece<F>, MOST_PIECES>,
}

/// It is 12 KB, and mostly empty. A derived `clone_from` would copy all of that.
impl<F: Clone> Clone for SpeedMap<F> {
    fn clone(&self) -> Self {
        SpeedMap { pieces: self.pieces.clone() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.pieces.clone_from(&other.pieces);
    }
}

impl Default for SpeedMap {
    fn default() -> SpeedMap {
        SpeedMap::through(Moment::ZERO, Moment::ZERO, Ratio::ONE)
    }
}

impl<F: Count> SpeedMap<F> {
    /// The map of one speed on which `clock` is played at `played`.
    pub fn through(clock: ClockTime, played: Moment<F>, speed: Ratio) -> Self {
        SpeedMap { pieces: [Piece { clock, played, speed }].into_iter().collect() }
    }

    fn piece(&self, has_begun: impl Fn(&Piece<F>) -> bool) -> &Piece<F> {
        &self.pieces[self.pieces.partition_point(has_begun).saturating_sub(1)]
    }

    /// When a clock time is played.
    pub fn played_at(&self, clock: ClockTime) -> Moment<F> {
        let piece = self.piece(|piece| piece.clock <= clock);
        piece.played + (clock - piece.clock).scaled(piece.speed.inverse())
    }

    /// The played frame on which a boundary is heard. Audio is placed on whole clock frames before its speed changes.
    pub fn frame_of(&self, clock: ClockTime) -> F {
        self.played_at(clock.nearest().into()).nearest()
    }

    /// The first clock frame that is heard on a played frame or after it.
    pub fn first_heard_from(&self, played: F) -> ClockFrame {
        self.clock_at(Moment::first_on(played) - Exact::TOLERANCE).ceil()
    }

    /// The clock time that is played at a time.
    pub fn clock_at(&self, played: Moment<F>) -> ClockTime {
        let piece = self.piece(|piece| piece.played <= played);
        piece.clock + (played - piece.played).scaled(piece.speed)
    }

    /// The speed just after a clock time.
    pub fn speed_at(&self, clock: ClockTime) -> Ratio {
        self.piece(|piece| piece.clock <= clock.just_after()).speed
    }

    /// The speed once every change has run its course.
    pub fn final_speed(&self) -> Ratio {
        self.piece(|_| true).speed
    }

    /// The played time at which the speed next changes, after `played`.
    pub fn next_change(&self, played: Moment<F>) -> Option<Moment<F>> {
        self.pieces.get(self.pieces.partition_point(|piece| piece.played <= played)).map(|piece| piece.played)
    }

    /// Whether another change can be added without forgetting how the clock runs from a time on.
    pub fn has_room_after(&self, clock: ClockTime) -> bool {
        let ahead = self.pieces.len() - self.pieces.partition_point(|piece| piece.clock <= clock);
        ahead + RAMP_STEPS as usize + 4 < MOST_PIECES
    }

    /// Goes to a speed from a clock time on, evenly over a length of clock time. Later changes are forgotten.
    pub fn change(&mut self, at: ClockTime, speed: Ratio, over: Exact) {
        let from = self.speed_at(at);
        if over >= Exact::frames(RAMP_STEPS) {
            let step = over.scaled(Ratio::new(1, RAMP_STEPS as u64));
            for index in 0..RAMP_STEPS {
                self.push(at + step.repeated(index), from.towards(speed, 2 * index + 1, 2 * RAMP_STEPS));
            }
        }
        self.push(at + over, speed);
    }

    fn push(&mut self, clock: ClockTime, speed: Ratio) {
        let played = self.played_at(clock);
        self.pieces.truncate(self.pieces.partition_point(|piece| piece.clock < clock));
        if self.pieces.is_full() {
            self.pieces.remove(0);
        }
        self.pieces.push(Piece { clock, played, speed });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn state_2_time_after_a_change_passes_at_the_new_speed() {
        let mut map = SpeedMap::default();
        map.change(ClockFrame(48_000).into(), Ratio::new(150, 120), Exact::ZERO);
        assert_eq!(map.played_at(ClockFrame(96_000).into()).nearest(), PlayedFrame(86_400));
        assert_eq!(map.clock_at(PlayedFrame(86_400).into()).nearest(), ClockFrame(96_000));
        assert_eq!(map.played_at(ClockFrame(100).into()).nearest(), PlayedFrame(100));
    }
}
