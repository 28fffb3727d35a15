//! The numbers of the mix, each of which may be a control in place of a value (MIX-8).

use barline_core::model::score::{Scale, Unit};
use barline_core::time::Duration;

use super::node::{At, FromToml, Node, Shape};
use super::tables::ControlKeys;
use super::values::{Gain, List, Phrase, bounded};
use crate::text::{self, parse_float};
use crate::{Error, Result};

/// A kind of number that a control can move.
pub trait Quantity: FromToml + Copy {
    /// The way from one point to the next.
    const SCALE: Scale = Scale::Straight;

    fn parse(text: &str) -> Result<Self>;

    fn number(self) -> (f64, Unit);

    /// A plain number as a score would write it.
    fn write(number: f64) -> String {
        number.to_string()
    }
}

/// A value, or a control that gives one.
pub enum Movable<T> {
    Fixed(T),
    Control(ControlKeys),
}

/// Gains and controls of gain, which add in decibels.
pub type Gains = List<Movable<Gain>>;

/// A value of a parameter and the number there. They are read once the parameter and the quantity are known.
pub struct ControlPoint(pub At<Phrase>, pub At<Phrase>);

#[derive(Clone, Copy)]
pub struct Hertz(pub f32);

/// A part of a whole, where all of it is 1.
#[derive(Clone, Copy)]
pub struct Share(f32);

/// The 4 of a compressor's 4:1.
#[derive(Clone, Copy)]
pub struct Squeeze(f32);

impl Quantity for Gain {
    const SCALE: Scale = Scale::Geometric;

    fn parse(text: &str) -> Result<Gain> {
        text::parse_gain(text).map(Gain)
    }

    fn number(self) -> (f64, Unit) {
        (self.0.into(), Unit::Plain)
    }

    fn write(factor: f64) -> String {
        text::format_gain(factor as f32)
    }
}

impl Quantity for Hertz {
    const SCALE: Scale = Scale::Geometric;

    fn parse(text: &str) -> Result<Hertz> {
        text::parse_frequency(text).map(Hertz)
    }

    fn number(self) -> (f64, Unit) {
        (self.0.into(), Unit::Plain)
    }

    fn write(hertz: f64) -> String {
        format!("{hertz} Hz")
    }
}

impl Quantity for Share {
    fn parse(text: &str) -> Result<Share> {
        let (number, whole) = text.trim().strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
        parse_float(number)
            .map(|number| Share(number / whole))
            .map_err(|error| error.with_help("write one such as `30%`"))
    }

    fn number(self) -> (f64, Unit) {
        (self.0.into(), Unit::Plain)
    }

    fn write(share: f64) -> String {
        format!("{:.0}%", 100.0 * share)
    }
}

impl Quantity for Squeeze {
    fn parse(text: &str) -> Result<Squeeze> {
        let ratio = parse_float(text.trim().strip_suffix(":1").unwrap_or(text));
        ratio.map(Squeeze).map_err(|error| error.with_help("write one such as `4` or `4:1`"))
    }

    fn number(self) -> (f64, Unit) {
        (self.0.into(), Unit::Plain)
    }
}

impl Quantity for f32 {
    fn parse(text: &str) -> Result<f32> {
        parse_float(text).map_err(|error| error.with_help("write one in digits, such as `-1` or `0.5`"))
    }

    fn number(self) -> (f64, Unit) {
        (self.into(), Unit::Plain)
    }
}

impl Quantity for Duration {
    fn parse(text: &str) -> Result<Duration> {
        bounded(text::parse_duration(text)?)
    }

    fn number(self) -> (f64, Unit) {
        Unit::count(self)
    }

    fn write(seconds: f64) -> String {
        if seconds < 1.0 { format!("{}ms", 1000.0 * seconds) } else { format!("{seconds}s") }
    }
}

impl<T: Quantity> FromToml for Movable<T> {
    const SHAPE: Shape = Shape::Either(&[T::SHAPE, ControlKeys::SHAPE]);
    fn read(node: Node<'_>) -> Result<Self> {
        if node.value().is_table() {
            ControlKeys::read(node).map(Movable::Control)
        } else {
            T::read(node).map(Movable::Fixed)
        }
    }
}

impl FromToml for ControlPoint {
    const SHAPE: Shape = Shape::List(&Shape::Either(&[Shape::Number, Shape::Boolean, Shape::Text(&[])]));
    fn read(node: Node<'_>) -> Result<ControlPoint> {
        match node.items()[..] {
            [value, number] => Ok(ControlPoint(value.at()?, number.at()?)),
            _ => Err(node.refuse(
                Error::invalid("a point is a value of the parameter and the setting there")
                    .with_help("write a list of pairs, such as `[[0, \"-12 dB\"], [1, \"0 dB\"]]`"),
            )),
        }
    }
}
