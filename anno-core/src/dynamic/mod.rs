//! Reflection at run time: reading and changing a value by path, without knowing its type.
//!
//! A path names a value as a text format would write it, and counts list items from 0. A change
//! follows the reading rules, validation included, and one that fails leaves the value as it was.
//!
//! ```
//! use anno::{Reflect, dynamic};
//!
//! #[derive(Reflect, Default)]
//! struct Collision {
//!     mask: u8,
//! }
//!
//! #[derive(Reflect)]
//! struct Machine {
//!     collision: Vec<Collision>,
//! }
//!
//! let mut machine = Machine { collision: vec![Collision::default()] };
//! dynamic::set(&mut machine, "collision[0].mask", &5)?;
//! assert!(dynamic::set(&mut machine, "collision[0].mask", &300).is_err());
//! assert_eq!(dynamic::get::<u8>(&machine, "collision[0].mask")?, 5);
//! # Ok::<(), anno::Report>(())
//! ```

pub(crate) mod edit;
mod erased;
mod place;
mod shortcut;
mod undo;
pub(crate) mod view;

use alloc::{boxed::Box, vec::Vec};
use core::any::Any;
use core::mem::needs_drop;

pub use edit::{Change, edit};
pub use place::{Form, Place, inspect};
pub use shortcut::{get_scalar, set_scalar};
use view::{CompoundRef, PartMut, View, ViewMut};

use crate::impls::{read_boxed, slot_in};
use crate::read::{Mode, Reader};
use crate::shape::{Field, Kind, Shape};
use crate::value::{ValueSource, from_value, to_value};
use crate::visit::{Visit, sealed};
use crate::{Options, Path, Problem, ProblemKind, Reflect, Report, Segment};

/// Any [`Reflect`] type, with the type erased. Every backend can write a `dyn Dynamic`.
pub trait Dynamic: Any + sealed::Visit {
    /// The shape of the value's type.
    fn shape(&self) -> &'static Shape;

    #[doc(hidden)]
    fn __erased(&self) -> View<'_>;

    #[doc(hidden)]
    fn __erased_mut(&mut self) -> ViewMut<'_>;

    /// Replaces the value with one from `reader`, and gives the old one if `keep` is set.
    #[doc(hidden)]
    fn __assign(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Option<Option<Box<dyn Any>>>;

    #[doc(hidden)]
    fn __swap(&mut self, boxed: &mut dyn Any);
}

impl<T: Reflect> Dynamic for T {
    fn shape(&self) -> &'static Shape {
        T::SHAPE
    }

    fn __erased(&self) -> View<'_> {
        self.__view()
    }

    fn __erased_mut(&mut self) -> ViewMut<'_> {
        self.__view_mut()
    }

    fn __assign(&mut self, reader: &mut Reader<'_>, mode: Mode, keep: bool) -> Option<Option<Box<dyn Any>>> {
        // Structs, enums and lists go through a box, so that each gets no more copies of its drop code.
        if const {
            !matches!(T::SHAPE.kind(), Kind::Struct(_) | Kind::Enum(_) | Kind::List(_)) || !needs_drop::<T>()
        } && !keep
        {
            *self = T::__read(reader, mode)?;
            return Some(None);
        }
        assign_through_box(self, read_boxed::<T>(reader, mode), keep)
    }

    fn __swap(&mut self, boxed: &mut dyn Any) {
        if let Some(other) = slot_in(boxed) {
            core::mem::swap(self, other);
        }
    }
}

#[inline(never)]
fn assign_through_box(
    value: &mut dyn Dynamic,
    new: Option<Box<dyn Any>>,
    keep: bool,
) -> Option<Option<Box<dyn Any>>> {
    let mut boxed = new?;
    value.__swap(&mut *boxed);
    Some(keep.then_some(boxed))
}

impl dyn Dynamic {
    /// The value, if it is a `T`.
    #[inline]
    pub fn downcast_ref<T: Any>(&self) -> Option<&T> {
        (self as &dyn Any).downcast_ref()
    }

    /// The value to change, if it is a `T`.
    #[inline]
    pub fn downcast_mut<T: Any>(&mut self) -> Option<&mut T> {
        (self as &mut dyn Any).downcast_mut()
    }

    /// The value inside any `Box`, `Rc` or `Arc`.
    pub(crate) fn unboxed(&self) -> &dyn Dynamic {
        if let View::Pointer(inner) = self.__erased() { inner.unboxed() } else { self }
    }

    pub(crate) fn compound(&self) -> Option<CompoundRef<'_>> {
        match self.unboxed().__erased() {
            View::Compound(compound) | View::Text(_, compound) => Some(compound),
            _ => None,
        }
    }
}

/// Copies out the value at `path`, as a `T` that can read it: its own type, or a [`Value`](crate::Value).
pub fn get<T: Reflect>(root: &dyn Dynamic, path: &str) -> Result<T, Report> {
    let path: Path = path.parse()?;
    let segments: Vec<Segment<'_>> = path.segments().collect();
    let value = inspect(root, &segments, 0, |place| place.to_value())?;
    value.and_then(|value| from_value(&value)).map_err(|report| report.under(&path))
}

/// Replaces the value at `path`. It may be a new key of a map, or the place after a list's last item.
pub fn set<T: Visit + ?Sized>(root: &mut dyn Dynamic, path: &str, value: &T) -> Result<(), Report> {
    let path: Path = path.parse()?;
    let segments: Vec<Segment<'_>> = path.segments().collect();
    let value = to_value(value).map_err(|report| report.under(&path))?;
    edit(root, &segments, 0, Change::Set(&mut ValueSource::new(&value)), &Options::new()).map(drop)
}

/// Shows `visit` each field of a struct, a tuple or the current variant, to change it directly.
///
/// The fields of flattened parents count as the value's own. Nothing is validated, so this fails
/// only where a changed [`StandIn`](crate::StandIn) does not convert back.
///
/// ```
/// struct Scaled;
///
/// #[derive(anno::Reflect)]
/// struct Hitbox {
///     #[anno(@Scaled)]
///     radius: f32,
///     mass: f32,
/// }
///
/// let mut hitbox = Hitbox { radius: 1.5, mass: 4.0 };
/// anno::dynamic::visit_fields_mut(&mut hitbox, &mut |field, value| {
///     if let (Some(Scaled), Some(length)) = (field.get(), value.downcast_mut::<f32>()) {
///         *length *= 2.0;
///     }
/// })?;
/// assert_eq!((hitbox.radius, hitbox.mass), (3.0, 4.0));
/// # Ok::<(), anno::Report>(())
/// ```
pub fn visit_fields_mut(
    value: &mut dyn Dynamic,
    visit: &mut dyn FnMut(&'static Field, &mut dyn Dynamic),
) -> Result<(), Report> {
    let shape = value.shape();
    let compound = match value.__erased_mut() {
        ViewMut::Compound(compound) => compound,
        ViewMut::Inner(inner) => return visit_fields_mut(inner, visit),
        _ => return Ok(()),
    };
    for (index, field) in shape.variant_fields(compound.__variant()).declared().iter().enumerate() {
        match compound.__field_mut(index) {
            Some(PartMut::Plain(parent)) if field.flattened().is_some() => visit_fields_mut(parent, visit)?,
            Some(part) => {
                let changed = part.change(&mut |value| {
                    visit(field, value);
                    true
                });
                changed.map_err(|message| {
                    Report::from(Problem::new(ProblemKind::Invalid, message))
                        .under(&Path::from_iter([Segment::Name(field.key())]))
                })?;
            }
            None => {}
        }
    }
    Ok(())
}
