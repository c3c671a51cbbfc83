//! The id by which a link leads to a part of the reference, and the title under which a search finds it.

use anno_core::outline::{NamedType, Syntax, Table};
use anno_core::shape::{Kind, Tagging, Variant};
use anno_lua::__private::quoted;

use crate::html::{anchor, escaped, link};

/// A page, a variant or a field. What stands inside it has an id and a title that begin with its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub(crate) id: String,
    pub(crate) title: String,
}

impl Owner {
    pub(crate) fn event(variant: &Variant) -> Self {
        Self {
            id: format!("events.{}", anchor(variant.name())),
            title: format!("event {}", quoted(variant.name())),
        }
    }

    pub(crate) fn inner(&self, name: &str) -> Self {
        Self { id: format!("{}.{}", self.id, anchor(name)), title: format!("{}.{name}", self.title) }
    }

    /// A variant, under the title that its page gives it. An untagged one is `Form` and its number.
    pub(crate) fn variant(&self, variant: &Variant, syntax: &Syntax, form: Option<usize>) -> Self {
        let inner = self.inner(variant.name());
        let title = match (syntax, form) {
            (Syntax::Word(names), _) => format!("{} {}", self.title, quoted(names.written)),
            (Syntax::Number(number), _) => format!("{} {number} ({})", self.title, variant.name()),
            (_, Some(number)) => format!("{} (Form {number})", self.title),
            _ => return inner,
        };
        Self { title, ..inner }
    }

    /// The entry for the keys that are the modder's to choose. No field has this id, since `anchor` escapes a colon.
    pub(crate) fn rest(&self) -> Self {
        Self { id: format!("{}:rest", self.id), title: format!("{}.*", self.title) }
    }

    /// Where a type's methods and properties stand. An object's may have the names of its fields.
    pub(crate) fn during_play(self) -> Self {
        Self { id: format!("{}:play", self.id), ..self }
    }

    /// The start of an element that can be linked to and searched for.
    pub(crate) fn open(&self, class: &str) -> String {
        format!("<div class=\"{class}\" id=\"{}\" data-title=\"{}\">", self.id, escaped(&self.title))
    }

    /// A field or a parameter. All but `name` are HTML.
    pub(crate) fn row(&self, name: &str, ty: &str, badges: &str, details: &str) -> String {
        format!(
            "{}<h3>{}<span class=\"type\">{ty}</span><span class=\"badges\">{badges}</span></h3>{details}</div>\n",
            self.open("field"),
            link(&self.id, name),
        )
    }
}

/// Whether a script writes the type's variants without their names.
pub(crate) fn is_untagged(named: &NamedType) -> bool {
    matches!(named.shape.kind(), Kind::Enum(it) if it.tagging() == Tagging::Untagged)
}

/// The heading of a table's entry: its key, or else its position.
pub(crate) fn heading(table: &Table, position: usize, key: &str) -> String {
    if table.by_key { key.into() } else { format!("[{}]", position + 1) }
}
