//! Definitions for the values that a script is given, as copies or as views.
//!
//! In those no field with a default is absent, as it may be in what a script writes. Each type with a table in it
//! therefore has a second definition, `play.Name`. An object's is `object.Name`, and has none of its fields.

use anno_core::outline::{Entry, Syntax};
use anno_core::shape::Shape;

use super::source::{comment, key};
use super::writer::{Definitions, Side, inner_name};

/// The type of a place in a view. A script may assign a table that leaves fields out, which LuaLS allows only beside
/// an empty table type.
pub(super) fn assignable(ty: &str, side: Side) -> String {
    let takes_table = side == Side::View && ty.starts_with("play.") && !ty.ends_with("|string");
    format!("{ty}{}", if takes_table { "|{}" } else { "" })
}

pub(super) fn is_writable(entry: &Entry) -> bool {
    entry.field.as_ref().is_some_and(|field| field.is_writable())
}

impl Definitions<'_> {
    /// Adds the second definition of each type that has one.
    pub fn add_views(&mut self) {
        for (index, named) in self.outline.types().iter().enumerate() {
            let name = self.name_on(Side::View, index);
            if named.shape.is_object() {
                let parents =
                    named.parents.iter().filter(|&&parent| self.outline.types()[parent].shape.is_object());
                let bases: String =
                    parents.map(|&parent| format!(", {}", self.name_on(Side::View, parent))).collect();
                self.text += &format!("\n{}---@class {name}: userdata{bases}\n", comment(named.docs()));
            } else if name != named.name {
                self.define(&name, &comment(named.docs()), &named.syntax, Side::View);
                self.add_name_field(index);
            }
        }
    }

    /// The name of a type's definition on one side.
    pub fn name_on(&self, side: Side, index: usize) -> String {
        fn differs(syntax: &Syntax) -> bool {
            matches!(syntax, Syntax::Table(_) | Syntax::Named(_) | Syntax::Ref(_) | Syntax::Either(_))
                || syntax.parts().into_iter().any(differs)
        }
        let named = &self.outline.types()[index];
        match named.object_name() {
            _ if side == Side::Input => named.name.clone(),
            Some(name) => inner_name("object", &name, index),
            None => format!("{}{}", if differs(&named.syntax) { "play." } else { "" }, named.name),
        }
    }

    /// The type of a value of a named type on one side.
    pub(super) fn named_on(&self, side: Side, index: usize) -> String {
        let (named, name) = (&self.outline.types()[index], self.name_on(side, index));
        match side {
            Side::View | Side::Argument if named.unit().is_some() => format!("{name}|number"),
            Side::Argument if name != named.name && !named.shape.is_object() => {
                format!("{}|{name}", named.name)
            }
            _ => name,
        }
    }

    /// The classes that a view of a type may be of: one for a struct, and one for each variant that is a table.
    pub fn classes_of_view(&self, index: usize) -> Vec<String> {
        fn classes(name: String, syntax: &Syntax) -> Vec<String> {
            match syntax {
                Syntax::Table(_) => vec![name],
                Syntax::Variants(variants) => {
                    let each = variants.iter().enumerate();
                    each.flat_map(|(at, (variant, syntax))| {
                        classes(inner_name(&name, variant.name(), at), syntax)
                    })
                    .collect()
                }
                _ => Vec::new(),
            }
        }
        let types = self.outline.types();
        if types[index].shape.is_object() {
            return vec![self.name_on(Side::View, index)];
        }
        // A wrapper is an alias of what it wraps.
        let resolved = self.outline.resolve(&types[index].syntax);
        let inner = types.iter().position(|named| std::ptr::eq(&named.syntax, resolved));
        inner.map_or_else(Vec::new, |inner| classes(self.name_on(Side::View, inner), resolved))
    }

    /// A reference in a view: it reads as its prototype, and takes a name too.
    pub(super) fn followed(&self, target: &Shape) -> String {
        let is_class = |&index: &usize| matches!(self.outline.types()[index].syntax, Syntax::Table(_));
        match self.outline.index_of(target).filter(is_class) {
            Some(index) => format!("{}|string", self.name_on(Side::View, index)),
            None => "any".into(),
        }
    }

    pub(super) fn given_field(
        &self,
        entry: &Entry,
        by_key: bool,
        place: usize,
        ty: &str,
        side: Side,
    ) -> String {
        let key = if by_key { key(entry.names.written) } else { format!("[{place}]") };
        let mark = if matches!(entry.syntax, Syntax::Nullable(_)) { "?" } else { "" };
        let docs =
            comment(entry.docs()) + if is_writable(entry) { "--- A handler may change it.\n" } else { "" };
        format!("{docs}---@field {key}{mark} {}\n", assignable(ty, side))
    }

    /// Continues the class of a prototype, whose view has a `name` even if its type has none.
    fn add_name_field(&mut self, index: usize) {
        let named = &self.outline.types()[index];
        if let Syntax::Table(table) = &named.syntax
            && table.entries.iter().all(|entry| entry.names.written != "name")
            && self.kinds.iter().any(|kind| kind.answers(named.shape))
        {
            self.text += "--- The prototype's name.\n---@field name string\n";
        }
    }
}
