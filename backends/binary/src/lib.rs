//! Reads and writes any reflected type as compact bytes that survive a change of the type.
//!
//! A file holds its types once, and then bare values. So it is about as small as one with no names in it,
//! and still reads after fields and variants were added, moved or renamed, or numbers widened.
//!
//! ```
//! #[derive(anno::Reflect)]
//! struct OldDroid {
//!     hp: u8,
//! }
//!
//! #[derive(anno::Reflect)]
//! struct Droid {
//!     #[anno(default = 3)]
//!     speed: u8,
//!     #[anno(alias = "hp")]
//!     health: u32,
//! }
//!
//! let save = anno::binary::to_vec(&OldDroid { hp: 10 })?;
//! let droid: Droid = anno::binary::from_slice(&save)?;
//! assert_eq!((droid.health, droid.speed), (10, 3));
//!
//! // A tool needs no Rust type at all.
//! assert_eq!(anno::binary::from_slice::<anno::Value>(&save)?.to_string(), r#"{"hp": 10}"#);
//! # Ok::<(), anno::Report>(())
//! ```
//!
//! [`Packets`] leaves the types out, for messages between two programs that have the same ones.
//! `docs/binary.md` in the repository specifies the bytes.
#![forbid(unsafe_code)]

mod encoder;
mod packets;
mod planner;
mod schema;
mod source;

use anno_core::__private::packed::Bytes;
use anno_core::read::from_source;
use anno_core::visit::Visit;
use anno_core::{Loaded, Options, Problem, ProblemKind, Reflect, Report};

use encoder::EntryOrder;
pub use packets::Packets;
use planner::Planner;
use schema::{Description, Schema};
use source::BinarySource;

/// The start of every file. The first byte is not ASCII, so that an editor does not take the file for text.
const MAGIC: &[u8] = b"\x89ANNO";
const VERSION: u8 = 1;

/// Writes `value` with its types.
///
/// Fails, with the path, if the value is nested too deeply or would not read back the same, as a NaN would not.
pub fn to_vec<T: Visit + ?Sized>(value: &T) -> Result<Vec<u8>, Report> {
    to_vec_with(value, &Options::new())
}

/// As [`to_vec`], with other limits.
pub fn to_vec_with<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<Vec<u8>, Report> {
    write_file(value, EntryOrder::ByKey, options)
}

fn write_file<T: Visit + ?Sized>(value: &T, order: EntryOrder, options: &Options) -> Result<Vec<u8>, Report> {
    let description = Description::of(value.as_dynamic().shape());
    let mut bytes = [MAGIC, &[VERSION]].concat();
    description.schema.encode(&mut bytes);
    encoder::append(value, description.needs_review, order, bytes, options)
}

/// Reads a `T` from what [`to_vec`] wrote of this type or of an earlier version of it.
///
/// Fails if the bytes are malformed or from a later version of the format, or if the value breaks a reading rule, as
/// a stored field that `T` lacks does.
pub fn from_slice<T: Reflect>(bytes: &[u8]) -> Result<T, Report> {
    from_slice_with(bytes, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_slice`], with options. It also gives the warnings.
pub fn from_slice_with<T: Reflect>(bytes: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
    let (schema, value) = header(bytes)?;
    from_source(&mut BinarySource::new(&schema, &mut Planner::default(), value), options)
}

/// A file's types, and the bytes of its value.
fn header(file: &[u8]) -> Result<(Schema, &[u8]), Problem> {
    match file.strip_prefix(MAGIC) {
        Some([VERSION, rest @ ..]) => {
            let mut bytes = Bytes(rest);
            let schema = Schema::decode(&mut bytes);
            Ok((schema.ok_or_else(|| syntax("the file's list of types is damaged or cut short"))?, bytes.0))
        }
        Some(&[version, ..]) if version > VERSION => Err(syntax(format!(
            "this file has version {version} of anno's binary format, and this program reads up to version {VERSION}"
        ))),
        _ if file.is_empty() => Err(syntax("the file is empty")),
        _ => Err(syntax("this is not a file in anno's binary format")),
    }
}

fn syntax(message: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::Syntax, message)
}

/// What anno's own crates use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    use anno_core::__private::edit::{Change, edit};
    use anno_core::dynamic::Dynamic;
    use anno_core::visit::Visit;
    use anno_core::{Options, Report};

    use crate::{BinarySource, EntryOrder, Planner, header, write_file};

    /// As [`to_vec_with`](crate::to_vec_with), but an `IndexMap` or an `IndexSet` keeps its own order.
    pub fn to_vec_in_own_order<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<Vec<u8>, Report> {
        write_file(value, EntryOrder::Own, options)
    }

    /// Replaces `value` with the one in a file, for a caller that does not know its type. Gives the warnings.
    pub fn read_over(value: &mut dyn Dynamic, bytes: &[u8], options: &Options) -> Result<Report, Report> {
        let (schema, bytes) = header(bytes)?;
        edit(
            value,
            &[],
            0,
            Change::Set(&mut BinarySource::new(&schema, &mut Planner::default(), bytes)),
            options,
        )
    }
}
