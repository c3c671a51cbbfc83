//! The game's enum of events, as scripts know it.

use anno_core::shape::{Kind, Layout, Shape, Tagging, Variant};
use anno_lua::__private::Payload;
use anno_lua::mlua::{self, Lua, Table};

/// Each event's name, and where its fields are in the value that the enum is written as.
pub(crate) struct EventNames(Vec<(&'static str, Payload)>);

impl EventNames {
    pub(crate) fn of(shape: &'static Shape) -> Result<Self, String> {
        let Kind::Enum(choices) = shape.kind() else {
            return Err(format!("the events must be an enum, and `{}` is none", shape.name()));
        };
        let fields = |variant: &'static Variant| match choices.tagging() {
            _ if variant.fields().layout() == Layout::Unit => Payload::Empty,
            Tagging::ByName | Tagging::Adjacent { .. } => Payload::Content,
            _ => Payload::Whole,
        };
        Ok(Self(choices.variants().iter().map(|variant| (variant.name(), fields(variant))).collect()))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn payload(&self, variant: usize) -> Payload {
        self.0[variant].1
    }

    /// The index of each variant, by its name.
    pub(crate) fn to_lua(&self, lua: &Lua) -> mlua::Result<Table> {
        lua.create_table_from(self.0.iter().enumerate().map(|(index, (name, _))| (*name, index)))
    }
}
