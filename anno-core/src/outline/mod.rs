//! What a type's input looks like, for tools that describe it: schemas, editor definitions and docs.
//!
//! A [`Shape`] says how a type is declared. Its [`Outline`] says how it is written, with `flatten`,
//! tags, `single_or_list`, `lenient` and `range` worked in, and with a distinct name for each type.
//!
//! ```
//! use anno::Reflect;
//! use anno::outline::{Outline, Syntax};
//!
//! #[derive(Reflect)]
//! struct Recipe {
//!     #[anno(single_or_list)]
//!     tags: Vec<String>,
//! }
//!
//! let outline = Outline::of(Recipe::SHAPE);
//! let Syntax::Table(recipe) = outline.resolve(outline.root()) else { panic!() };
//! let Syntax::Either(ways) = &recipe.entries[0].syntax else { panic!() };
//! assert!(matches!(ways[..], [Syntax::List { .. }, Syntax::String]));
//! ```

mod build;
pub(crate) mod inheritance;
pub(crate) mod play;
mod remarks;
pub(crate) mod rules_hash;
mod syntax;

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::any::TypeId;

use play::{Play, PlayOutline};
pub use syntax::{Entry, Names, Syntax, Table};

use crate::Value;
use crate::annotation::ChecksumOmit;
use crate::shape::{Kind, Shape};

/// The syntax of a type, and of every named type that it leads to.
#[derive(Debug)]
pub struct Outline {
    root: Syntax,
    types: Vec<NamedType>,
    /// The index of each type as it is read with no attribute of a field.
    indices: BTreeMap<TypeId, usize>,
}

/// A struct or an enum.
#[derive(Debug)]
#[non_exhaustive]
pub struct NamedType {
    /// An identifier that no other type of the outline has, in any letter case.
    pub name: String,
    /// The type as declared.
    pub shape: &'static Shape,
    /// How it is written.
    pub syntax: Syntax,
    /// Each struct that is flattened into it or a variant of it, at any depth, as an index of [`Outline::types`].
    pub parents: Vec<usize>,
}

/// A table of prototypes that is reached from the root by keys alone.
#[derive(Debug)]
pub struct KindOutline<'a> {
    /// The entries that lead to the table.
    pub path: Vec<&'a Entry>,
    /// The type of the prototypes.
    pub shape: &'static Shape,
    /// How one of them is written.
    pub prototype: &'a Syntax,
    families: Vec<&'static Shape>,
}

impl NamedType {
    /// What scripts call the type, if it is an object.
    #[doc(hidden)]
    pub fn object_name(&self) -> Option<String> {
        self.shape.is_object().then(|| crate::erased::type_name(self.shape))
    }

    /// The symbol of the unit in which a running script may give a bare number for it.
    #[doc(hidden)]
    pub fn unit(&self) -> Option<char> {
        if let Kind::Text(text) = self.shape.kind() { text.unit() } else { None }
    }

    /// The type's doc comment, up to any example in Rust, which is of no use to someone who writes data.
    #[doc(hidden)]
    pub fn docs(&self) -> &'static str {
        let docs = self.shape.docs();
        match docs.split_once("\n```") {
            Some((prose, example)) if example.contains("anno::") => prose.trim_end(),
            _ => docs,
        }
    }
}

impl KindOutline<'_> {
    /// The key of the table, or the type's name if the table is the root.
    pub fn name(&self) -> &'static str {
        self.path.last().map_or(self.shape.name(), |entry| entry.names.written)
    }

    /// Whether a [`Syntax::Ref`] to `target` may name a prototype of this kind.
    pub fn answers(&self, target: &Shape) -> bool {
        self.families.iter().any(|family| family.id() == target.id())
    }

    /// Whether the checksum omits the whole table.
    pub fn is_omitted(&self) -> bool {
        self.path.iter().any(|entry| entry.is_omitted())
    }
}

impl Entry {
    /// Whether the checksum omits this entry.
    pub fn is_omitted(&self) -> bool {
        self.field.as_ref().is_some_and(|field| field.get::<ChecksumOmit>().is_some())
    }

    /// The value when the entry is absent, unless it is required or that value is null.
    pub fn default_value(&self) -> Option<Value> {
        self.field.as_ref()?.default_value().filter(|value| !matches!(value, Value::Null))
    }

    /// The field's doc comment.
    pub fn docs(&self) -> &'static str {
        self.field.as_ref().map_or("", |field| field.docs())
    }
}

impl Outline {
    /// Works out the syntax of `shape`.
    pub fn of(shape: &'static Shape) -> Self {
        build::outline(shape, Play::default()).0
    }

    /// As [`of`](Self::of), and also describes a script interface, whose types join the outline.
    #[doc(hidden)]
    pub fn with_play(shape: &'static Shape, play: Play) -> (Self, PlayOutline) {
        build::outline(shape, play)
    }

    /// The syntax of the type itself.
    pub fn root(&self) -> &Syntax {
        &self.root
    }

    /// Every struct and enum. [`Syntax::Named`] is an index into these.
    pub fn types(&self) -> &[NamedType] {
        &self.types
    }

    /// Where `shape` is among the [`types`](Self::types).
    #[doc(hidden)]
    pub fn index_of(&self, shape: &Shape) -> Option<usize> {
        self.indices.get(&shape.id()).copied()
    }

    /// Looks through names and options, to what is written when there is a value.
    pub fn resolve<'a>(&'a self, mut syntax: &'a Syntax) -> &'a Syntax {
        // The loop is bounded, since a wrapper can hold itself.
        for _ in 0..=3 * self.types.len() + 2 {
            syntax = match syntax {
                Syntax::Named(index) => &self.types[*index].syntax,
                Syntax::Nullable(inner) | Syntax::Bounded { inner, .. } => inner,
                _ => break,
            };
        }
        syntax
    }

    /// The tables of prototypes, in declaration order.
    pub fn kinds(&self) -> Vec<KindOutline<'_>> {
        let mut kinds = Vec::new();
        self.find_kinds(&self.root, &mut Vec::new(), &mut kinds);
        kinds
    }

    fn find_kinds<'a>(&'a self, at: &'a Syntax, path: &mut Vec<&'a Entry>, kinds: &mut Vec<KindOutline<'a>>) {
        match self.resolve(at) {
            Syntax::Prototypes { shape, prototype, .. } => {
                kinds.push(KindOutline { path: path.clone(), shape, prototype, families: shape.families() });
            }
            Syntax::Table(table) if table.holds_prototypes => {
                for entry in &table.entries {
                    if !path.iter().any(|&passed| core::ptr::eq(passed, entry)) {
                        path.push(entry);
                        self.find_kinds(&entry.syntax, path, kinds);
                        path.pop();
                    }
                }
            }
            _ => {}
        }
    }
}
