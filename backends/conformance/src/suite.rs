//! The [`Suite`] trait and the `v!` macro, in which the cases are written.

use std::fmt::Debug;

use anno::{Options, ProblemKind, Reflect, Value};

pub(crate) trait Subject: Reflect + PartialEq + Debug {}

impl<T: Reflect + PartialEq + Debug> Subject for T {}

/// The path of each problem, with lists counted from 0, and its kind.
pub(crate) type Expected = &'static [(&'static str, ProblemKind)];

/// Receives every case. The provided methods are for cases that say nothing about which input is valid, and which a
/// list of inputs can ignore.
pub(crate) trait Suite {
    /// `input` reads as `value`, and `value` survives the format.
    fn reads<T: Subject>(&mut self, name: &'static str, input: Value, value: T);

    /// The same, and `value` is written as `input`.
    fn writes<T: Subject>(&mut self, name: &'static str, input: Value, value: T) {
        self.reads(name, input, value);
    }

    /// `input` has exactly these problems.
    fn refuses<T: Subject>(&mut self, name: &'static str, input: Value, problems: Expected);

    /// With these options, `input` has exactly these errors and warnings.
    fn reports<T: Subject>(&mut self, _name: &'static str, _: Options, _input: Value, _: Expected) {}

    /// The value survives the format.
    fn keeps<T: Subject>(&mut self, _name: &'static str, _value: T) {}

    /// The value survives the format, or else writing it fails at the path.
    fn keeps_or_cannot_write<T: Subject>(&mut self, _name: &'static str, _value: T, _path: &'static str) {}

    /// Writing the value fails at the path.
    fn cannot_write<T: Subject>(&mut self, _name: &'static str, _value: T, _path: &'static str) {}
}

/// A [`Value`], written much like JSON. A negative number or any other expression takes parentheses.
macro_rules! v {
    (null) => { anno::Value::Null };
    ([$($item:tt),* $(,)?]) => { anno::Value::List(vec![$(v!($item)),*]) };
    ({$($key:tt: $value:tt),* $(,)?}) => { anno::Value::Map([$((v!(@key $key), v!($value))),*].into()) };
    (@key $key:ident) => { anno::value::Key::from(stringify!($key)) };
    (@key $key:expr) => { anno::value::Key::from($key) };
    (($scalar:expr)) => { anno::Value::from($scalar) };
    ($scalar:expr) => { anno::Value::from($scalar) };
}

pub(crate) use v;
