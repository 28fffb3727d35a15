//! Small ways to draw at random.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::case::More;

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Rng::with_seed(seed))
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.0.u8(..100) < percent
    }

    pub fn number(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.0.i64(range)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    pub fn one<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    pub fn maybe<T: Clone>(&mut self, percent: u8, options: &[T]) -> Option<T> {
        self.chance(percent).then(|| self.one(options))
    }

    /// From each list, one option or none.
    pub fn some(&mut self, percent: u8, lists: &[&[&str]]) -> More {
        lists.iter().filter_map(|options| self.maybe(percent, options)).map(String::from).collect()
    }
}
