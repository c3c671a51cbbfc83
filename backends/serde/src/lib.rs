//! Takes a reflected type through any serde format that describes itself, such as RON, MessagePack,
//! CBOR or YAML, with anno's rules and all of its errors.
//!
//! In a type that derives serde's traits, name this module on the field:
//!
//! ```
//! #[derive(anno::Reflect, Debug, PartialEq)]
//! struct Item {
//!     #[anno(default = 50, range = 1..=100)]
//!     stack_size: u8,
//!     fuel: Option<anno::units::Joules>,
//! }
//!
//! #[derive(serde::Serialize, serde::Deserialize, Debug)]
//! struct Save {
//!     #[serde(with = "anno::serde")]
//!     item: Item,
//! }
//!
//! let save: Save = ron::from_str(r#"(item: (fuel: "4MJ"))"#)?;
//! assert_eq!(ron::to_string(&save)?, r#"(item:{"stack_size":50,"fuel":"4MJ"})"#);
//!
//! let error = ron::from_str::<Save>("(item: (stack_size: 0, feul: 1))").unwrap_err();
//! assert!(error.to_string().contains("found 2 errors"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a whole document, call [`serialize`] and [`from_deserializer`] with the format's own serializer
//! and deserializer.
//!
//! [`Serde`] goes the other way: it makes a field of a type that has only serde's impls.
//!
//! # Limits
//!
//! - A format sees what JSON would: a struct is a map, and a variant is its name. So in RON a variant is
//!   written `"Fire"`. A bare `Fire` is an error, since RON does not pass the name on.
//! - A format that does not describe itself, such as postcard or bincode, cannot be read. serde gives no
//!   way to tell such a format while writing, so the error comes on reading.
//! - Problems have paths but no lines. Integers are written with at most 64 bits.
#![forbid(unsafe_code)]

mod foreign;
mod gather;
mod replay;

use anno_backend::tree::TreeSource;
use anno_core::read::from_source;
use anno_core::visit::Visit;
use anno_core::{Loaded, Options, Problem, ProblemKind, Reflect, Report};
use serde_core::{Deserializer, Serialize, Serializer, de, ser};

pub use foreign::Serde;
use gather::{Failure, Gathered};
use replay::Replay;

/// Writes `value` into a serde format.
///
/// Fails if the serializer does, or if the value would not read back the same, as a NaN would not.
///
/// ```
/// let mut bytes = Vec::new();
/// anno::serde::serialize(&(1_u8, true), &mut rmp_serde::Serializer::new(&mut bytes))?;
/// assert_eq!(bytes, [0x92, 0x01, 0xc3]);
/// # Ok::<(), rmp_serde::encode::Error>(())
/// ```
pub fn serialize<T: Visit + ?Sized, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    let tree = replay::record(value, serializer.is_human_readable()).map_err(ser::Error::custom)?;
    Replay(tree.root()).serialize(serializer)
}

/// Reads a `T` from a serde format. Fails if the deserializer does, or if the value breaks a reading rule, as an
/// unknown key does.
///
/// The whole [`Report`] becomes the message of the format's error. Some formats drop such messages;
/// [`from_deserializer`] gives the report itself.
pub fn deserialize<'de, T: Reflect, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let options = &Options::new();
    match gather::gather(deserializer, options) {
        Ok(gathered) => read(gathered, options).map(|loaded| loaded.value).map_err(de::Error::custom),
        Err(Failure::Format(error)) => Err(error),
        Err(failure) => Err(de::Error::custom(failure)),
    }
}

/// As [`deserialize`], with options. It gives the warnings, and fails with anno's own report.
///
/// It reads one value. Whether anything may follow is for the deserializer to say, as with `end` here.
///
/// ```
/// use anno::{Options, UnknownKeys};
///
/// #[derive(anno::Reflect)]
/// struct Droid {
///     health: u32,
/// }
///
/// let mut ron = ron::Deserializer::from_str("(helth: 9)")?;
/// let options = Options::new().unknown_keys(UnknownKeys::Warn);
/// let loaded = anno::serde::from_deserializer::<Droid, _>(&mut ron, &options)?;
/// ron.end()?;
/// assert_eq!(loaded.warnings.problems()[0].suggestion(), Some("health"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn from_deserializer<'de, T: Reflect, D: Deserializer<'de>>(
    deserializer: D,
    options: &Options,
) -> Result<Loaded<T>, Report> {
    match gather::gather(deserializer, options) {
        Ok(gathered) => read(gathered, options),
        Err(failure) => Err(Problem::new(ProblemKind::Syntax, failure.to_string()).into()),
    }
}

fn read<T: Reflect>(gathered: Gathered, options: &Options) -> Result<Loaded<T>, Report> {
    from_source(&mut TreeSource::new(gathered.tree.root()).cut_short(gathered.limit), options)
}

/// Whether `Error` is the error of the RON format.
///
/// RON presents a bare name, such as `Fire`, as a unit, which every other format uses for null. Taking
/// that for null would turn `Some(Fire)` into `None` without a word, and serde has no other way to ask
/// which format this is.
fn is_ron<Error>() -> bool {
    std::any::type_name::<Error>().starts_with("ron::")
}
