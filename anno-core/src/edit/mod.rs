//! Reads and changes the parts of a value by path. The module `dynamic` exports what games use of it.
//!
//! `place` reads and `editor` changes, both by the rules of a text format. `fast_path` serves the commonest cases of
//! both.

mod collections;
mod editor;
pub(crate) mod fast_path;
mod place;
pub(crate) mod remap;
mod set_orders;
mod undo;

use alloc::vec::Vec;

pub use editor::{Change, edit, fill_in_place};
pub use place::{Form, Place, inspect, inspect_with};
pub use set_orders::SetOrders;

use crate::erased::{Dynamic, Part, PartMut, ViewMut, is_same};
use crate::shape::Field;
use crate::value::{ValueSource, from_value, to_value};
use crate::visit::Visit;
use crate::{Options, Path, Problem, ProblemKind, Reflect, Report, Segment};

/// Copies out the value at `path`, as a `T` that can read it: its own type, or a [`Value`](crate::Value).
///
/// Fails if `path` is malformed or leads nowhere, or if the value there does not read as a `T`.
pub fn get<T: Reflect>(root: &dyn Dynamic, path: &str) -> Result<T, Report> {
    let path: Path = path.parse()?;
    let segments: Vec<Segment<'_>> = path.segments().collect();
    let value = inspect(root, &segments, 0, |place| place.to_value())?;
    value.and_then(|value| from_value(&value)).map_err(|report| report.under(&path))
}

/// Replaces the value at `path`. It may be a new key of a map, or the place after a list's last item.
///
/// Fails if `path` is malformed or leads nowhere, or if the reading rules or a validator refuse `value`. Then `root`
/// is unchanged.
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
        // A stand-in can lose information, so it is converted back only if `visit` has changed it.
        let before = if let Some(Part::StandIn(stand_in, _)) = compound.__field(index) {
            Some(stand_in)
        } else {
            None
        };
        match compound.__field_mut(index) {
            Some(PartMut::Plain(parent)) if field.flattened().is_some() => visit_fields_mut(parent, visit)?,
            Some(part) => {
                let changed = part.change(&mut |value| {
                    visit(field, value);
                    !before.as_deref().is_some_and(|before| is_same(before, value))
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
