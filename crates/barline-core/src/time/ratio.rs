//! Fractions, for what people write as decimals.

use std::cmp::Ordering;

/// A fraction that is not negative, in lowest terms. `133.7` is 1337/10, exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ratio {
    numerator: u64,
    denominator: u64,
}

impl Ratio {
    /// The least speed at which a score can keep its pitch (STATE-6).
    pub(crate) const SLOWEST_SPEED: Ratio = Ratio { numerator: 1, denominator: 4 };

    /// Nought.
    pub const ZERO: Ratio = Ratio::whole(0);
    /// One.
    pub const ONE: Ratio = Ratio::whole(1);

    /// A whole number.
    pub const fn whole(number: u32) -> Ratio {
        Ratio { numerator: number as u64, denominator: 1 }
    }

    /// The fraction in lowest terms. A denominator of 0 counts as 1.
    ///
    /// Terms that need more than 48 bits are rounded, so that products of two fit in 128 bits with a rate.
    pub fn new(numerator: u64, denominator: u64) -> Ratio {
        Ratio::reduced(numerator.into(), denominator.into())
    }

    pub(crate) fn reduced(numerator: u128, denominator: u128) -> Ratio {
        let denominator = denominator.max(1);
        let (mut divisor, mut rest) = (numerator, denominator);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let (numerator, denominator) = (numerator / divisor, denominator / divisor);
        let excess = (u128::BITS - numerator.max(denominator).leading_zeros()).saturating_sub(48);
        if excess > 0 {
            // Rounded terms may have a common factor again.
            return Ratio::reduced(numerator >> excess, denominator >> excess);
        }
        Ratio { numerator: numerator as u64, denominator: denominator as u64 }
    }

    /// The nearest decimal of six places. What is negative or not a number gives 0.
    pub fn from_f64(value: f64) -> Ratio {
        Ratio::new((value * 1e6 + 0.5) as u64, 1_000_000)
    }

    /// The number above the line.
    pub fn numerator(self) -> u64 {
        self.numerator
    }

    /// The number below the line; never 0.
    pub fn denominator(self) -> u64 {
        self.denominator
    }

    /// The nearest float, for display.
    pub fn to_f64(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    /// The product.
    #[doc(hidden)]
    pub fn times(self, other: Ratio) -> Ratio {
        let wide = |a: u64, b: u64| u128::from(a) * u128::from(b);
        Ratio::reduced(wide(self.numerator, other.numerator), wide(self.denominator, other.denominator))
    }

    /// The difference, or 0 if the other is greater.
    #[doc(hidden)]
    pub fn less(self, other: Ratio) -> Ratio {
        let wide = |a: u64, b: u64| u128::from(a) * u128::from(b);
        let above = wide(self.numerator, other.denominator).saturating_sub(wide(other.numerator, self.denominator));
        Ratio::reduced(above, wide(self.denominator, other.denominator))
    }

    /// One over this. The inverse of 0 is 1.
    #[doc(hidden)]
    pub fn inverse(self) -> Ratio {
        Ratio { numerator: self.denominator, denominator: self.numerator.max(1) }
    }

    /// The value `part` of `parts` of the way to `other`, to six decimal places.
    pub(crate) fn towards(self, other: Ratio, part: i64, parts: i64) -> Ratio {
        let (from, to) = (i128::from(self.of(1_000_000)), i128::from(other.of(1_000_000)));
        Ratio::new((from + (to - from) * i128::from(part) / i128::from(parts)) as u64, 1_000_000)
    }

    /// This fraction of a whole number, to the nearest one, and at most 2^56.
    pub(crate) fn of(self, whole: i64) -> i64 {
        let (numerator, denominator) = (i128::from(self.numerator), i128::from(self.denominator));
        (2 * i128::from(whole) * numerator + denominator).div_euclid(2 * denominator).min(1 << 56) as i64
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Ratio) -> Ordering {
        let cross = |a: &Ratio, b: &Ratio| u128::from(a.numerator) * u128::from(b.denominator);
        cross(self, other).cmp(&cross(other, self))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
