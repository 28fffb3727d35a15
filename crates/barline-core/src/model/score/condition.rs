//! Tests on the game's parameters.

use super::{ParameterId, Table};

/// How a parameter is held against a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

/// A `when`. A range is `All` of two comparisons, and `!=` is `Not` of `Equal`. Its depth is limited when it is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// The parameter, on the left, against a value.
    Compare(ParameterId, Comparison, f32),
    /// `not`
    Not(Box<Condition>),
    /// `and`
    All(Vec<Condition>),
    /// `or`
    Any(Vec<Condition>),
}

impl Condition {
    /// Whether it holds, with every threshold moved by `slack` in its favour. That is hysteresis.
    pub fn holds(&self, values: &Table<ParameterId, f32>, slack: f32) -> bool {
        match self {
            Condition::Not(inner) => !inner.holds(values, -slack),
            Condition::All(parts) => parts.iter().all(|part| part.holds(values, slack)),
            Condition::Any(parts) => parts.iter().any(|part| part.holds(values, slack)),
            &Condition::Compare(parameter, comparison, threshold) => match comparison {
                Comparison::Less => values[parameter] < threshold + slack,
                Comparison::AtMost => values[parameter] <= threshold + slack,
                Comparison::Equal => values[parameter] == threshold,
                Comparison::AtLeast => values[parameter] >= threshold - slack,
                Comparison::Greater => values[parameter] > threshold - slack,
            },
        }
    }
}
