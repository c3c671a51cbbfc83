//! Definitions for the values that a script is given, as copies or as views.
//!
//! In those no field with a default is absent, as it may be in what a script writes. Each type with a table in it
//! therefore has a second definition, `play.Name`.

use anno_core::outline::{Entry, Syntax};
use anno_core::shape::Shape;

use super::source::{comment, key};
use super::writer::{Definitions, Side};

/// The type of a place in a view. A script may assign a table that leaves fields out, which LuaLS allows only beside
/// an empty table type.
pub(super) fn assignable(ty: &str, side: Side) -> String {
    let takes_table = side == Side::View && ty.starts_with("play.") && !ty.ends_with("|string");
    format!("{ty}{}", if takes_table { "|{}" } else { "" })
}

impl Definitions<'_> {
    /// Adds the second definition of each type that has one.
    pub fn add_views(&mut self) {
        for (index, named) in self.outline.types().iter().enumerate() {
            let name = self.name_on(Side::View, index);
            if name != named.name {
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
        let is_apart = side != Side::Input && differs(&named.syntax);
        format!("{}{}", if is_apart { "play." } else { "" }, named.name)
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
        format!("{}---@field {key}{mark} {}\n", comment(entry.docs()), assignable(ty, side))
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
