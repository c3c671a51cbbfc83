//! Reads and writes any reflected type as JSON.
//!
//! It reads files as people save them: with a byte order mark, as UTF-16, with comments or with
//! trailing commas. Every problem has its line and column as well as its path.
//!
//! ```
//! #[derive(anno::Reflect)]
//! struct Item {
//!     #[anno(single_or_list)]
//!     tags: Vec<String>,
//!     fuel: Option<anno::units::Joules>,
//! }
//!
//! let item: Item = anno::json::from_str(r#"{"tags": "ore", /* not a fuel */}"#)?;
//! assert_eq!(anno::json::to_string(&item)?, r#"{"tags":["ore"]}"#);
//! # Ok::<(), anno::Report>(())
//! ```
#![forbid(unsafe_code)]

mod escape;
mod number;
mod output;
mod schema;
mod sink;
mod source;
mod text;

use anno_backend::decode;
use anno_core::__private::edit::{Change, edit};
use anno_core::dynamic::Dynamic;
use anno_core::read::from_source;
use anno_core::visit::Visit;
use anno_core::write::to_sink;
use anno_core::{Loaded, Options, Reflect, Report};

pub use schema::schema;
use sink::JsonSink;
use source::JsonSource;

/// Reads a `T` from JSON text.
///
/// Fails if the text is not JSON or breaks a reading rule, as an unknown key does. The report has each problem's
/// path, line and column.
#[inline]
pub fn from_str<T: Reflect>(json: &str) -> Result<T, Report> {
    from_str_with(json, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_str`], with options. It also gives the warnings.
#[inline]
pub fn from_str_with<T: Reflect>(json: &str, options: &Options) -> Result<Loaded<T>, Report> {
    from_source(&mut JsonSource::new(json), options)
}

/// As [`from_str`], from the bytes of a file. It also fails if they are neither UTF-8 nor UTF-16 with a byte order
/// mark.
#[inline]
pub fn from_slice<T: Reflect>(json: &[u8]) -> Result<T, Report> {
    from_slice_with(json, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_slice`], with options. It also gives the warnings.
#[inline]
pub fn from_slice_with<T: Reflect>(json: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
    from_str_with(&decode(json)?, options)
}

/// Changes the parts of `value` that a partial JSON object names.
///
/// Fails if the text is not JSON, or if a reading rule or a validator refuses a change. Then `value` is unchanged.
///
/// ```
/// #[derive(anno::Reflect)]
/// struct Droid {
///     health: u32,
///     speed: u32,
/// }
///
/// let mut droid = Droid { health: 10, speed: 3 };
/// anno::json::patch(&mut droid, r#"{"speed": 4}"#)?;
/// assert_eq!((droid.health, droid.speed), (10, 4));
/// # Ok::<(), anno::Report>(())
/// ```
pub fn patch(value: &mut dyn Dynamic, json: &str) -> Result<(), Report> {
    edit(value, &[], 0, Change::Patch(&mut JsonSource::new(json)), &Options::new()).map(drop)
}

/// Writes `value` as JSON with no white space.
///
/// Fails, with the path, if the value is nested too deeply or would not read back the same, as a NaN would not.
pub fn to_string<T: Visit + ?Sized>(value: &T) -> Result<String, Report> {
    to_string_with(value, &Options::new())
}

/// As [`to_string`], with other limits.
pub fn to_string_with<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<String, Report> {
    to_sink(value, JsonSink::new(false), options).map(JsonSink::finish)
}

/// As [`to_string`], but indented.
pub fn to_string_pretty<T: Visit + ?Sized>(value: &T) -> Result<String, Report> {
    to_string_pretty_with(value, &Options::new())
}

/// As [`to_string_pretty`], with other limits.
pub fn to_string_pretty_with<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<String, Report> {
    to_sink(value, JsonSink::new(true), options).map(JsonSink::finish)
}

/// What anno's own crates use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    use anno_backend::{Places, decode, without_byte_order_mark};
    use anno_core::Report;
    use anno_core::read::Source;

    pub use crate::schema::{ContentKeys, content_schema};
    use crate::source::JsonSource;

    /// Lends `read` a source over the bytes of a file. Fails if they are not text.
    pub fn with_source<R>(json: &[u8], read: impl FnOnce(&mut dyn Source) -> R) -> Result<R, Report> {
        Ok(read(&mut JsonSource::new(&decode(json)?)))
    }

    /// The position of every key and value in a file, up to its first syntax error.
    pub fn places(json: &[u8]) -> Places {
        let text = decode(json).unwrap_or_default();
        Places::new(without_byte_order_mark(&text), &mut JsonSource::new(&text))
    }
}
