//! A Rust value as one line of text, much as Lua would write it.

use anno_core::__private::AnyEntity;
use anno_core::__private::edit::{Form, Place};
use anno_core::__private::object::type_name;
use anno_core::{Path, Segment};

/// An object begins with its type, as in `Tower(7)`.
pub(crate) fn text(place: &Place<'_>) -> String {
    match (place.object().map(|object| type_name(object.shape())), data(place)) {
        (None, data) => data,
        (Some(name), data) if data.starts_with('{') => name + &data,
        (Some(name), data) => format!("{name}({data})"),
    }
}

fn data(place: &Place<'_>) -> String {
    match place.form() {
        Form::None => "nil".into(),
        Form::Bool(value) => value.to_string(),
        Form::Int(value) => value.to_string(),
        Form::Float(_) if let Some(narrow) = place.value().downcast_ref::<f32>() => format!("{narrow:?}"),
        Form::Float(value) => format!("{value:?}"),
        Form::Text(text) => format!("{text:?}"),
        Form::Ref(reference) => format!("{:?}", reference.name()),
        Form::List(_) => table(place, |_| String::new()),
        Form::Table => table(place, |key| format!("{} = ", Path::from_iter([key]))),
        // A handle differs between peers, and a script must not see that.
        _ if place.value().downcast_ref::<AnyEntity>().is_some() => "entity".into(),
        _ => place.to_value().map_or_else(|report| format!("({report})"), |value| value.to_string()),
    }
}

fn table(place: &Place<'_>, label: fn(Segment<'_>) -> String) -> String {
    let keys = place.keys();
    let entries = keys.iter().filter_map(|key| {
        place.child(key.segment(), |child| label(key.segment()) + &text(child)).ok().flatten()
    });
    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
}
