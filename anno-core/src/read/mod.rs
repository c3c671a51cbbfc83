//! The one reading driver. A backend presents its input as a [`Source`], and [`from_source`] applies
//! every rule to it: required fields, unknown keys, unions, limits, paths and suggestions.
//!
//! A game calls a backend's own functions, such as `anno::json::from_str`, which end here.
//!
//! ```
//! use anno::read::{Token, from_source};
//!
//! // A scalar token is the smallest source.
//! let read = |mut token: Token<'static>| from_source::<u8>(&mut token, &anno::Options::new());
//! assert_eq!(read(Token::Float(7.0))?.value, 7);
//! assert_eq!(read(Token::Int(300)).unwrap_err().to_string(), "expected an integer from 0 to 255, found 300");
//! # Ok::<(), anno::Report>(())
//! ```

mod absent;
mod choice;
pub(crate) mod compound;
pub(crate) mod direct;
mod entity;
mod expect;
mod fields;
mod flattened_enum;
pub(crate) mod linker;
mod list;
mod map;
pub(crate) mod number;
mod object;
#[cfg(feature = "packed")]
pub(crate) mod packed;
mod passes;
mod prototypes;
pub(crate) mod reader;
mod reference_union;
mod rest;
pub(crate) mod scalar;
pub(crate) mod slots;
pub(crate) mod some_fields;
mod source;
pub(crate) mod table;
mod tags;
mod value;

pub(crate) use choice::Peek;
pub(crate) use direct::{FieldsJob, ItemsJob};
pub(crate) use expect::{may_be_null, newtype_mode};
pub(crate) use fields::FieldContext;
pub(crate) use list::ListBuilder;
pub(crate) use map::{find_key, key_from_segment};
pub(crate) use prototypes::{References, name_mismatch};
pub(crate) use reader::Reader;
pub(crate) use reader::State;
pub(crate) use reference_union::{set_variant_of_key, target_of_key};
pub(crate) use slots::preset_in_place;
pub(crate) use slots::{Build, Driver, FlattenedPlace, FromToken, MaybeFilled, Slot, Target};
pub use source::{Cursor, Order, Source, Token};

pub(crate) use crate::shape::Mode;
use crate::{Options, Reflect, Report};

/// A value that was read, and the warnings about its input.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The value.
    pub value: T,
    /// Unknown keys, where [`Options::unknown_keys`] made them warnings, and free keys that look misspelt.
    pub warnings: Report,
}

/// Reads a `T` from a backend's input.
///
/// Fails if the input breaks a reading rule or passes a limit. The report lists every problem, each with its path.
//
// Every function that owns a `T` is inline, here and in the backends. Otherwise it would get a codegen unit of its
// own, with one more copy of the drop code of every type inside `T`.
#[inline]
pub fn from_source<T: Reflect>(source: &mut dyn Source, options: &Options) -> Result<Loaded<T>, Report> {
    let mut root = None::<T>;
    let warnings = passes::run(source, options, T::SHAPE, &mut root);
    match root {
        Some(value) if warnings.error_count() == 0 => Ok(Loaded { value, warnings }),
        _ => Err(warnings),
    }
}
