//! The values of the objects that scripts hold, in a save.
//!
//! Those of one type are one list in the binary format, in the order of their handles. So a type is described once, and can
//! change as the game's state can.

use std::collections::BTreeMap;

use anno_core::__private::object::AnyObject;
use anno_core::dynamic::Dynamic;
use anno_core::shape::Shape;
use anno_core::{Path, Problem, ProblemKind, Report, Segment};
use anno_lua::__private::object_type;
use anno_lua::mlua::Lua;

use super::parts::proven;
use crate::state::{Handle, Notes};

/// Fills the lists of `notes`, and fails for a type that a restore would not find.
pub(super) fn write(lua: &Lua, notes: &mut Notes) -> Result<(), Report> {
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for handle in notes.handles.values() {
        if let Handle::Object { type_name, value } = handle {
            by_type.entry(type_name).or_default().extend(value.clone());
        }
    }
    for (name, objects) in by_type {
        let is_theirs = |shape: &&Shape| objects.iter().all(|it| it.value().shape().id() == shape.id());
        let lists = object_type(lua, name)
            .filter(is_theirs)
            .and_then(|shape| AnyObject::gather(shape, &objects).zip(AnyObject::gather(shape, &[])));
        let Some((list, mut room)) = lists else {
            let message = format!(
                "a script holds an object of type {name}, which no function, event, component or prototype of the game has"
            );
            return Err(Problem::new(ProblemKind::Unwritable, message).into());
        };
        let bytes = proven(&*list, &mut *room)
            .map_err(|report| report.under(&Path::from_iter([Segment::Name(name)])))?;
        notes.objects.insert(name.clone(), bytes);
    }
    Ok(())
}

/// Gives each handle of an object its value, if the game still has its type. `read_over` reads the list of the type with
/// that name.
pub(crate) fn read(lua: &Lua, notes: &mut Notes, mut read_over: impl FnMut(&str, &[u8], &mut dyn Dynamic)) {
    let mut lists = BTreeMap::new();
    for (name, bytes) in std::mem::take(&mut notes.objects) {
        if let Some(mut list) = object_type(lua, &name).and_then(|shape| AnyObject::gather(shape, &[])) {
            read_over(&name, &bytes, &mut *list);
            lists.insert(name, AnyObject::scatter(&*list).into_iter());
        }
    }
    for handle in notes.handles.values_mut() {
        if let Handle::Object { type_name, value } = handle {
            *value = lists.get_mut(type_name).and_then(Iterator::next);
        }
    }
}
