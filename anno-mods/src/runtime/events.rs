//! The game's enum of events, as scripts know it.

use anno_core::shape::{Kind, Layout, Shape, Tagging, Variant};
use anno_lua::mlua::{self, Lua, Table};

/// Each event's name, and where its fields are in the value that the enum is written as.
pub(super) struct EventNames(Vec<(&'static str, Payload)>);

#[derive(Clone, Copy)]
enum Payload {
    None,
    Whole,
    Under(&'static str),
}

impl EventNames {
    pub(super) fn of(shape: &'static Shape) -> Result<Self, String> {
        let Kind::Enum(choices) = shape.kind() else {
            return Err(format!("the events must be an enum, and `{}` is none", shape.name()));
        };
        let fields = |variant: &'static Variant| match choices.tagging() {
            _ if variant.fields().layout() == Layout::Unit => Payload::None,
            Tagging::ByName => Payload::Under(variant.name()),
            Tagging::Adjacent { content, .. } => Payload::Under(content),
            _ => Payload::Whole,
        };
        Ok(Self(choices.variants().iter().map(|variant| (variant.name(), fields(variant))).collect()))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The `Event`s of `script.lua`, by name.
    pub(super) fn to_lua(&self, lua: &Lua) -> mlua::Result<Table> {
        let events = lua.create_table()?;
        for (index, (name, fields)) in self.0.iter().enumerate() {
            let event = lua.create_table_from([("index", index)])?;
            match fields {
                Payload::None => event.set("is_empty", true)?,
                Payload::Under(key) => event.set("key", *key)?,
                Payload::Whole => {}
            }
            events.set(*name, event)?;
        }
        Ok(events)
    }
}
