//! Writes a serde format: the writing rules fill a tree, which is then passed to the serializer.
//!
//! A serializer wants each table's length before its entries, and the rules decide on the way which
//! fields to leave out.

use anno_backend::tree::{Node, Tree, TreeSink};
use anno_core::read::Token;
use anno_core::visit::{Int, Visit};
use anno_core::write::to_sink;
use anno_core::{Options, Report};
use serde_core::{Serialize, Serializer, ser};

/// Writes `value` into a tree. For a text format, infinity becomes the string `"Infinity"`, since serde_json would
/// write it as null.
pub(crate) fn record<T: Visit + ?Sized>(value: &T, is_text: bool) -> Result<Tree, Report> {
    let (value, options) = (value.as_dynamic(), &Options::new());
    if is_text {
        to_sink(value, TreeSink::<false>::new(check_wide), options).map(TreeSink::finish)
    } else {
        to_sink(value, TreeSink::<true>::new(check_wide), options).map(TreeSink::finish)
    }
}

/// MessagePack, for one, writes a wider integer as bytes that do not read back as a number.
fn check_wide(int: Int) -> Result<(), String> {
    match int.to_i128().map(u64::try_from) {
        Some(Ok(_)) => Ok(()),
        _ => Err(format!("{int} has more than 64 bits, which not every serde format reads back")),
    }
}

pub(crate) struct Replay<'a>(pub(crate) Node<'a>);

impl Serialize for Replay<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let node = self.0;
        match node.token() {
            Token::List => serializer.collect_seq(node.children().map(Replay)),
            Token::Map | Token::Table => {
                serializer.collect_map(node.children().map(|entry| (Scalar(entry.key()), Replay(entry))))
            }
            _ if let Some(value) = node.as_f32()
                && (!serializer.is_human_readable() || survives_as_digits(value)) =>
            {
                serializer.serialize_f32(value)
            }
            token => Scalar(token).serialize(serializer),
        }
    }
}

/// A text format reads a float's digits as an `f64`. For a few `f32`s, rounding that gives a neighbour.
fn survives_as_digits(value: f32) -> bool {
    value.to_string().parse::<f64>().is_ok_and(|wide| wide as f32 == value)
}

struct Scalar<'a>(Token<'a>);

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Token::Null if crate::is_ron::<S::Error>() => serializer.serialize_none(),
            // A format with no null refuses a unit, but may leave out a `None` without a word.
            Token::Null => serializer.serialize_unit(),
            Token::Bool(value) => serializer.serialize_bool(value),
            Token::Int(value) => serializer.serialize_i64(value),
            Token::Digits(digits) => serializer.serialize_u64(digits.parse().map_err(ser::Error::custom)?),
            Token::Float(value) => serializer.serialize_f64(value),
            Token::Str(text) => serializer.serialize_str(text),
            other => unreachable!("the writing rules never give the scalar {other:?}"),
        }
    }
}
