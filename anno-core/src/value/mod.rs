//! Free-form data, for fields with no fixed type and for tools.
//!
//! ```
//! use anno::value::{from_value, to_value};
//!
//! let value = to_value(&vec![(1, true)])?;
//! assert_eq!(value.to_string(), "[[1, true]]");
//! assert_eq!(from_value::<Vec<(u8, bool)>>(&value)?, [(1, true)]);
//! # Ok::<(), anno::Report>(())
//! ```

mod source;

pub(crate) use source::ValueSource;

pub use crate::free_form::{Key, Value};
use crate::read::from_source;
use crate::visit::Visit;
use crate::write::erased_to_value;
use crate::{Loaded, Options, Reflect, Report};

/// Converts any reflected value, by the same rules as the text formats.
///
/// Fails if the value would not read back the same, as a NaN would not.
pub fn to_value<T: Visit + ?Sized>(value: &T) -> Result<Value, Report> {
    erased_to_value(value.as_dynamic())
}

/// Reads a `T` from a [`Value`]. Fails if it breaks a reading rule, as an unknown key does.
pub fn from_value<T: Reflect>(value: &Value) -> Result<T, Report> {
    from_value_with(value, &Options::new()).map(|loaded| loaded.value)
}

/// As [`from_value`], with options. It also gives the warnings.
pub fn from_value_with<T: Reflect>(value: &Value, options: &Options) -> Result<Loaded<T>, Report> {
    from_source(&mut ValueSource::new(value), options)
}
