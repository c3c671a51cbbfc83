//! Typed values attached to fields, variants and types with `#[anno(@expr)]`.
//!
//! Any constant of a `Sync` type is an annotation. A backend finds it by its type.
//!
//! ```
//! use anno::Reflect;
//!
//! struct Tooltip(&'static str);
//!
//! #[derive(Reflect)]
//! struct Machine {
//!     #[anno(@Tooltip("Power draw"))]
//!     power: f32,
//! }
//!
//! let power = &Machine::SHAPE.fields().unwrap().declared()[0];
//! assert_eq!(power.get::<Tooltip>().unwrap().0, "Power draw");
//! ```

use core::any::Any;

pub(crate) type Annotations = &'static [&'static (dyn Any + Sync)];

#[inline(always)]
pub(crate) fn find<A: Any>(annotations: Annotations) -> Option<&'static A> {
    if annotations.is_empty() { None } else { search(annotations) }
}

#[inline(never)]
fn search<A: Any>(annotations: Annotations) -> Option<&'static A> {
    annotations.iter().find_map(|&annotation| (annotation as &dyn Any).downcast_ref())
}

/// The annotation that `#[anno(checksum(omit))]` stands for: the field is no part of the checksum.
#[derive(Clone, Copy, Debug)]
pub struct ChecksumOmit;

/// Marks an annotation that fits only the types for which it implements [`AppliesTo`].
pub trait Restricted {}

/// Lets a [`Restricted`] annotation stand on a field of type `T`, or on the type `T` and its
/// variants. Anywhere else it is a compile error.
///
/// For a message of your own, bound `T` by a trait that has `#[diagnostic::on_unimplemented]`.
///
/// ```compile_fail,E0277
/// use anno::annotation::{AppliesTo, Restricted};
///
/// #[diagnostic::on_unimplemented(message = "a slider needs a float, not `{Self}`")]
/// trait Float {}
/// impl Float for f32 {}
///
/// struct Slider;
/// impl Restricted for Slider {}
/// impl<T: Float> AppliesTo<T> for Slider {}
///
/// #[derive(anno::Reflect)]
/// struct Lamp {
///     #[anno(@Slider)]
///     name: String,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "the annotation `{Self}` does not apply to `{T}`",
    label = "remove this annotation, or change the type"
)]
pub trait AppliesTo<T: ?Sized>: Restricted {}
