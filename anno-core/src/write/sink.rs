//! The interface that a format implements in order to be written.

use alloc::string::{String, ToString};

use crate::Segment;
use crate::any_entity::AnyEntity;
use crate::erased::Dynamic;
use crate::shape::Field;
use crate::visit::Int;

/// Output, received one value at a time. After an error nothing more is sent, and tables stay open.
///
/// The [module's page](super) has an example.
pub trait Sink {
    /// Whether the format has infinite numbers. If not, they arrive as the strings `"Infinity"` and
    /// `"-Infinity"`. NaN never arrives.
    const HAS_INFINITY: bool = true;

    /// Whether a key that is an integer reads back as one, and not as its digits. If not, the integer key 7
    /// of a free-form [`Value`](crate::Value) arrives as the string `"$int:7"`. It must agree with
    /// [`Source::has_integer_keys`](crate::read::Source::has_integer_keys).
    const HAS_INTEGER_KEYS: bool = false;

    /// The number of a list's first item in paths.
    const FIRST_INDEX: i64 = 0;

    /// Writes a null.
    fn null(&mut self);

    /// Writes a boolean.
    fn bool(&mut self, value: bool);

    /// Writes an integer exactly, or says why the format cannot.
    fn int(&mut self, value: Int) -> Result<(), String>;

    /// Writes an `f64`.
    fn f64(&mut self, value: f64);

    /// Writes an `f32`, by default widened.
    #[inline]
    fn f32(&mut self, value: f32) {
        self.f64(value.into());
    }

    /// Writes an infinite number of a free-form value, where the format [has none](Self::HAS_INFINITY).
    #[doc(hidden)]
    fn __free_form_infinity(&mut self, _is_negative: bool) -> Result<(), String> {
        Err("infinity in a free-form value would read back as a string".into())
    }

    /// Writes a string.
    fn str(&mut self, value: &str);

    /// Writes an entity's handle, by default as its text.
    #[doc(hidden)]
    fn __entity(&mut self, entity: AnyEntity) {
        self.str(&entity.to_string());
    }

    /// Writes an object as a value of the format's own. After `false` its data is written.
    #[doc(hidden)]
    #[inline]
    fn __object(&mut self, _object: &dyn Dynamic) -> bool {
        false
    }

    /// The same for a key.
    #[doc(hidden)]
    #[inline]
    fn __object_key(&mut self, _object: &dyn Dynamic) -> bool {
        false
    }

    /// Says that the table which has just been started is a [vector](crate::shape::Shape::is_vector).
    #[doc(hidden)]
    #[inline]
    fn __vector(&mut self) {}

    /// Starts a list.
    fn begin_list(&mut self);

    /// Comes before each item of a list.
    #[inline]
    fn item(&mut self) {}

    /// Ends a list.
    fn end_list(&mut self);

    /// Starts a table with keys.
    fn begin_map(&mut self);

    /// Writes the key of the next value, or says why the format cannot.
    fn key(&mut self, key: Segment<'_>) -> Result<(), String>;

    /// Writes a field's key, by default like any other.
    #[inline]
    fn field(&mut self, field: &'static Field) -> Result<(), String> {
        self.key(Segment::Name(field.key()))
    }

    /// Ends a table with keys.
    fn end_map(&mut self);

    /// Whether to write a named field, which is how a format honours an annotation of its own.
    /// The fields of a tuple hold their places, so they are always written.
    #[inline]
    fn includes(&self, field: &'static Field) -> bool {
        let _ = field;
        true
    }
}
