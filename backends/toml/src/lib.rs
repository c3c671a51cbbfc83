//! Reads and writes any reflected type as TOML.
//!
//! The rules are those of every backend, and each problem has its line and column as well as its path.
//!
//! ```
//! #[derive(anno::Reflect, Debug)]
//! struct Item {
//!     stack_size: u8,
//!     fuel: Option<anno::units::Joules>,
//! }
//!
//! let item: Item = anno::toml::from_str("stack_size = 50\nfuel = '4 MJ'")?;
//! assert_eq!(anno::toml::to_string(&item)?, "stack_size = 50\nfuel = \"4MJ\"\n");
//!
//! let report = anno::toml::from_str::<Item>("# Coal\nstack_size = 500").unwrap_err();
//! assert_eq!(
//!     report.to_string(),
//!     "stack_size: expected an integer from 0 to 255, found 500 (line 2, column 14)"
//! );
//! # Ok::<(), anno::Report>(())
//! ```
//!
//! # What TOML cannot hold
//!
//! Writing any of these is an error that gives its path:
//!
//! - A root that is not a table with keys.
//! - A null. A field that is `None` is left out, so this concerns a `None` in a list or a map, and one
//!   in a field whose default is `Some`.
//! - An integer outside the range of `i64`.
//! - Lists nested more than 80 deep, where the `toml` crate's parser stops.
//!
//! A date or a time reads as the string that it is written as.
#![forbid(unsafe_code)]

#[cfg(test)]
mod conformance;
mod parse;
mod print;

use anno_backend::tree::TreeSource;
use anno_backend::{decode, without_byte_order_mark};
use anno_core::__private::edit::{Change, edit};
use anno_core::dynamic::Dynamic;
use anno_core::read::from_source;
use anno_core::visit::Visit;
use anno_core::write::to_sink;
use anno_core::{Loaded, Options, Reflect, Report};

/// How deep the `toml` crate lets brackets and braces nest, and how many parts it lets a key have.
const DEEPEST: usize = 80;

/// The text without a byte order mark, and with LF for each CRLF. The `toml` crate would keep a CRLF inside a
/// multi-line string, and so give players on different systems different values.
fn as_typed(toml: &str) -> String {
    without_byte_order_mark(toml).replace("\r\n", "\n")
}

/// Reads a `T` from TOML text.
///
/// Fails if the text is not TOML or breaks a reading rule, as an unknown key does. The report has each problem's
/// path, line and column.
pub fn from_str<T: Reflect>(toml: &str) -> Result<T, Report> {
    from_str_with(toml, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_str`], with options. It also gives the warnings.
pub fn from_str_with<T: Reflect>(toml: &str, options: &Options) -> Result<Loaded<T>, Report> {
    let toml = &as_typed(toml);
    from_source(&mut TreeSource::new(parse::document(toml)?.root()).in_text(toml), options)
}

/// As [`from_str`], from the bytes of a file. It also fails if they are neither UTF-8 nor UTF-16 with a byte order
/// mark.
pub fn from_slice<T: Reflect>(toml: &[u8]) -> Result<T, Report> {
    from_slice_with(toml, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_slice`], with options. It also gives the warnings.
pub fn from_slice_with<T: Reflect>(toml: &[u8], options: &Options) -> Result<Loaded<T>, Report> {
    from_str_with(&decode(toml)?, options)
}

/// Changes the parts of `value` that a partial TOML document names.
///
/// Fails if the text is not TOML, or if a reading rule or a validator refuses a change. Then `value` is unchanged.
///
/// ```
/// #[derive(anno::Reflect)]
/// struct Droid {
///     health: u32,
///     speed: u32,
/// }
///
/// let mut droid = Droid { health: 10, speed: 3 };
/// anno::toml::patch(&mut droid, "speed = 4")?;
/// assert_eq!((droid.health, droid.speed), (10, 4));
/// # Ok::<(), anno::Report>(())
/// ```
pub fn patch(value: &mut dyn Dynamic, toml: &str) -> Result<(), Report> {
    let toml = &as_typed(toml);
    let tree = parse::document(toml)?;
    let source = &mut TreeSource::new(tree.root()).in_text(toml);
    edit(value, &[], 0, Change::Patch(source), &Options::new()).map(drop)
}

/// Writes `value` as a TOML document. Each table gives its plain values first, then its tables.
///
/// Fails, with the path, for what [TOML cannot hold](crate#what-toml-cannot-hold) and for a value that would not read
/// back the same.
pub fn to_string<T: Visit + ?Sized>(value: &T) -> Result<String, Report> {
    to_string_with(value, &Options::new())
}

/// As [`to_string`], with other limits.
pub fn to_string_with<T: Visit + ?Sized>(value: &T, options: &Options) -> Result<String, Report> {
    print::document(to_sink(value, print::sink(), options)?.finish().root())
}

/// What anno's own crates use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    use anno_backend::tree::TreeSource;
    use anno_backend::{Places, decode};
    use anno_core::Report;
    use anno_core::read::{Source, Token};

    use crate::{as_typed, parse};

    /// Lends `read` a source over the bytes of a file. Fails if they are not TOML.
    pub fn with_source<R>(toml: &[u8], read: impl FnOnce(&mut dyn Source) -> R) -> Result<R, Report> {
        let text = &as_typed(&decode(toml)?);
        Ok(read(&mut TreeSource::new(parse::document(text)?.root()).in_text(text)))
    }

    /// The position of every key and value in a file. A file with a syntax error has only that of its root.
    pub fn places(toml: &[u8]) -> Places {
        let text = &as_typed(&decode(toml).unwrap_or_default());
        with_source(toml, |source| Places::new(text, source))
            .unwrap_or_else(|_| Places::new(text, &mut Token::Null))
    }
}
