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
use anno_core::dynamic::{Change, Dynamic, edit};
use anno_core::read::from_source;
use anno_core::visit::Visit;
use anno_core::write::to_sink;
use anno_core::{Loaded, Options, Reflect, Report};

pub use schema::schema;
use sink::JsonSink;
use source::JsonSource;

/// Reads a `T` from JSON text. An unknown key is an error.
#[inline]
pub fn from_str<T: Reflect>(json: &str) -> Result<T, Report> {
    from_str_with(json, &Options::new()).map(|loaded| loaded.value)
}

/// Reads a `T` from JSON text, with options.
#[inline]
pub fn from_str_with<T: Reflect>(json: &str, options: &Options) -> Result<Loaded<T>, Report> {
    from_source(&mut JsonSource::new(json), options)
}

/// Reads a `T` from the bytes of a JSON file. An unknown key is an error.
#[inline]
pub fn from_slice<T: Reflect>(json: &[u8]) -> Result<T, Report> {
    from_slice_with(json, &Options::new()).map(|loaded| loaded.value)
}

/// Reads a `T` from the bytes of a JSON file, with options.
#[inline]
pub fn from_slice_with<T: Reflect>(json: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
    from_str_with(&decode(json)?, options)
}

/// Changes the parts of `value` that a partial JSON object names. After an error, `value` is as it was.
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
pub fn to_string<T: Visit + ?Sized>(value: &T) -> Result<String, Report> {
    to_string_with(value, &Options::new())
}

/// Writes `value` as JSON with no white space, with other limits.
pub fn to_string_with<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<String, Report> {
    to_sink(value, JsonSink::new(false), options).map(JsonSink::finish)
}

/// Writes `value` as indented JSON.
pub fn to_string_pretty<T: Visit + ?Sized>(value: &T) -> Result<String, Report> {
    to_string_pretty_with(value, &Options::new())
}

/// Writes `value` as indented JSON, with other limits.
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
