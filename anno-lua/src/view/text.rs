//! A view as one line of text.

use anno_core::__private::AnyEntity;
use anno_core::__private::edit::{Form, Place};
use anno_core::{Path, Segment};
use mlua::Result;

use super::View;

/// What `tostring` gives: the value on one line, much as Lua would write it.
pub fn view_text(view: &View) -> Result<String> {
    view.0.look(text)
}

fn text(place: &Place<'_>) -> String {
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
