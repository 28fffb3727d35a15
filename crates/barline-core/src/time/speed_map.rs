//! The map between a clock's own frames and the frames that it takes to play them.

use arrayvec::ArrayVec;

use super::{Exact, Frame, Ratio};

/// A ramp of speed is played as this many steady steps, so that every time on it stays exact.
const RAMP_STEPS: i64 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    clock: Exact,
    played: Exact,
    speed: Ratio,
}

/// A rising, piecewise straight line from clock time to played time, whose slope is one over the speed (STATE-2).
///
/// Voices are placed in clock time, so a change of speed edits this map and nothing else. Pauses are not in it.
#[derive(Clone, Debug, PartialEq)]
pub struct SpeedMap {
    /// In order, and never empty. Two ramps fit; beyond that the oldest pieces go.
    pieces: ArrayVec<Piece, { 2 * RAMP_STEPS as usize + 8 }>,
}

impl Default for SpeedMap {
    fn default() -> SpeedMap {
        SpeedMap::through(Exact::ZERO, Exact::ZERO, Ratio::ONE)
    }
}

impl SpeedMap {
    /// The map of one speed on which `clock` is played at `played`.
    pub fn through(clock: Exact, played: Exact, speed: Ratio) -> SpeedMap {
        SpeedMap { pieces: [Piece { clock, played, speed }].into_iter().collect() }
    }

    fn piece(&self, has_begun: impl Fn(&Piece) -> bool) -> &Piece {
        &self.pieces[self.pieces.partition_point(has_begun).saturating_sub(1)]
    }

    /// When a clock time is played.
    pub fn played_at(&self, clock: Exact) -> Exact {
        let piece = self.piece(|piece| piece.clock <= clock);
        piece.played + (clock - piece.clock).scaled(piece.speed.inverse())
    }

    /// The played frame on which a boundary is heard. Audio is placed on whole clock frames before its speed changes.
    pub fn frame_of(&self, clock: Exact) -> Frame {
        self.played_at(clock.nearest().into()).nearest()
    }

    /// The first clock frame that is heard on a played frame or after it.
    pub fn first_heard_from(&self, played: Frame) -> Frame {
        self.clock_at(Exact::from(played) - Exact::HALF - Exact::TOLERANCE).ceil()
    }

    /// The clock time that is played at a time.
    pub fn clock_at(&self, played: Exact) -> Exact {
        let piece = self.piece(|piece| piece.played <= played);
        piece.clock + (played - piece.played).scaled(piece.speed)
    }

    /// The speed just after a clock time.
    pub fn speed_at(&self, clock: Exact) -> Ratio {
        self.piece(|piece| piece.clock <= clock + Exact::INSTANT).speed
    }

    /// The speed once every change has run its course.
    pub fn final_speed(&self) -> Ratio {
        self.piece(|_| true).speed
    }

    /// The played time at which the speed next changes, after `played`.
    pub fn next_change(&self, played: Exact) -> Option<Exact> {
        self.pieces.get(self.pieces.partition_point(|piece| piece.played <= played)).map(|piece| piece.played)
    }

    /// Goes to a speed from a clock time on, evenly over a length of clock time. Later changes are forgotten.
    pub fn change(&mut self, at: Exact, speed: Ratio, over: Exact) {
        let from = self.speed_at(at);
        if over >= Exact::frames(RAMP_STEPS) {
            let step = over.scaled(Ratio::new(1, RAMP_STEPS as u64));
            for index in 0..RAMP_STEPS {
                self.push(at + step.repeated(index), from.towards(speed, 2 * index + 1, 2 * RAMP_STEPS));
            }
        }
        self.push(at + over, speed);
    }

    fn push(&mut self, clock: Exact, speed: Ratio) {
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
        map.change(Exact::frames(48_000), Ratio::new(150, 120), Exact::ZERO);
        assert_eq!(map.played_at(Exact::frames(96_000)).nearest(), Frame(86_400));
        assert_eq!(map.clock_at(Exact::frames(86_400)).nearest(), Frame(96_000));
        assert_eq!(map.played_at(Exact::frames(100)).nearest(), Frame(100));
    }
}
