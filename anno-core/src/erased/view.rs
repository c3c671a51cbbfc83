//! One level of a value whose type is erased: a scalar, or access to the parts of a struct or a collection.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::{any::Any, fmt::Display, ops::Deref};

use super::{Collection, Dynamic};
use crate::any_entity::AnyEntity;
use crate::names::SortedNames;
use crate::read::Token;
use crate::reflect::Compound;
use crate::shape::{Enum, Field, Fields, FoundField, Kind, Layout, Shape, Tagging, Variant};
use crate::visit::Int;
use crate::{AnyRef, Segment};

/// A value, one level deep.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum View<'a> {
    None,
    Bool(bool),
    Int(Int),
    F32(f32),
    F64(f64),
    Char(char),
    Str(&'a str),
    Flags(u64),
    Ref(&'a AnyRef),
    Entity(AnyEntity),
    Some(&'a dyn Dynamic),
    Pointer(&'a dyn Dynamic),
    Text(&'a dyn Display, CompoundRef<'a>),
    Compound(CompoundRef<'a>),
    List(&'a dyn List),
    Map(&'a dyn Map),
    /// A value that has no written form, and the reason.
    Unwritable(&'a str),
}

/// What can be changed inside a value, short of replacing it.
#[allow(missing_docs)]
pub enum ViewMut<'a> {
    Leaf,
    Number(&'a mut dyn NumberMut),
    Ref(&'a mut AnyRef),
    /// The content of `Some` or of a pointer.
    Inner(&'a mut dyn Dynamic),
    /// An `Rc` or `Arc` with other owners.
    Shared,
    Compound(&'a mut dyn Compound),
    Collection(&'a mut dyn Collection),
}

/// An integer or a float.
pub trait NumberMut {
    /// Sets the number if `token` fits it with no conversion. Otherwise returns `false`, and the `Reader` must judge
    /// the token.
    fn set(&mut self, token: &Token<'_>) -> bool;
}

/// A list, an array or a set.
pub trait List {
    /// How many items there are.
    fn count(&self) -> usize;

    /// One item. A set counts in key order.
    fn item(&self, index: usize) -> Option<&dyn Dynamic>;

    /// The list as a set, if it is one.
    fn as_set(&self) -> Option<&dyn Set> {
        None
    }
}

/// A list whose items are found by their value.
pub trait Set {
    /// All items, in key order.
    fn sorted(&self) -> Vec<&dyn Dynamic>;

    /// All items as the set iterates over them, if it keeps an order of its own. Otherwise there are none.
    fn in_own_order(&self) -> Vec<&dyn Dynamic>;

    /// The item that `copy` was made from.
    fn find(&self, copy: &crate::free_form::Value) -> Option<&dyn Dynamic>;
}

impl dyn List + '_ {
    /// All items.
    pub(crate) fn items(&self) -> Vec<&dyn Dynamic> {
        match self.as_set() {
            Some(set) => set.sorted(),
            None => (0..self.count()).filter_map(|index| self.item(index)).collect(),
        }
    }

    /// In a set, the item that `copy` was made from.
    pub(crate) fn find(&self, copy: &crate::free_form::Value) -> Option<&dyn Dynamic> {
        self.as_set()?.find(copy)
    }
}

/// A map or a table of prototypes.
pub trait Map {
    /// The value of one key.
    fn lookup(&self, key: Segment<'_>) -> Option<&dyn Dynamic>;

    /// All entries, in key order.
    fn entries(&self) -> Vec<(&dyn Dynamic, &dyn Dynamic)>;

    /// All keys as the map iterates over them, if it keeps an order of its own. Otherwise there are none.
    fn in_own_order(&self) -> Vec<&dyn Dynamic> {
        Vec::new()
    }

    /// For prototypes, their names and the prototypes in the same order.
    fn as_prototypes(&self) -> Option<(&SortedNames, &dyn List)> {
        None
    }
}

/// A field's value.
pub enum Part<'a> {
    /// The field itself.
    Plain(&'a dyn Dynamic),
    /// A stand-in made for the moment, and the field itself.
    StandIn(Box<dyn Dynamic>, &'a dyn Any),
}

impl<'a> Part<'a> {
    #[inline]
    pub(crate) fn into_plain(self) -> Option<&'a dyn Dynamic> {
        if let Self::Plain(value) = self { Some(value) } else { None }
    }

    pub(crate) fn real(&self) -> &'a dyn Any {
        match *self {
            Self::Plain(value) => value,
            Self::StandIn(_, real) => real,
        }
    }
}

impl Deref for Part<'_> {
    type Target = dyn Dynamic;

    #[inline]
    fn deref(&self) -> &dyn Dynamic {
        match self {
            Self::Plain(value) => *value,
            Self::StandIn(stand_in, _) => &**stand_in,
        }
    }
}

/// A field's value, to change.
pub enum PartMut<'a> {
    /// The field itself.
    Plain(&'a mut dyn Dynamic),
    /// A field that is changed through its stand-in.
    StandIn(Box<dyn Proxy + 'a>),
}

/// A field that is changed through its stand-in.
pub trait Proxy {
    /// Lends out a stand-in. If `change` returns `true`, it becomes the field, and the old value comes back.
    fn change(
        &mut self,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<Option<Box<dyn Any>>, String>;

    /// The field itself.
    fn real_mut(&mut self) -> &mut dyn Any;

    /// Puts an old value back.
    fn restore(&mut self, old: Box<dyn Any>);
}

impl PartMut<'_> {
    /// As [`Proxy::change`]. A plain field is changed directly, so nothing comes back.
    #[inline]
    pub(crate) fn change(
        self,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<Option<Box<dyn Any>>, String> {
        match self {
            Self::Plain(value) => {
                change(value);
                Ok(None)
            }
            Self::StandIn(mut proxy) => proxy.change(change),
        }
    }
}

/// A struct, tuple or enum, with its shape.
#[derive(Clone, Copy)]
pub struct CompoundRef<'a> {
    pub(crate) shape: &'static Shape,
    value: &'a dyn Compound,
    variant: usize,
}

impl<'a> CompoundRef<'a> {
    /// Erases `value`, whose type has this shape.
    #[inline]
    pub fn new(shape: &'static Shape, value: &'a dyn Compound) -> Self {
        Self { shape, value, variant: value.__variant() }
    }

    #[inline]
    pub(crate) fn variant_index(self) -> usize {
        self.variant
    }

    #[inline]
    pub(crate) fn variant(self) -> Option<&'static Variant> {
        self.shape.variant(self.variant)
    }

    #[inline]
    pub(crate) fn fields(self) -> &'static Fields {
        self.shape.variant_fields(self.variant)
    }

    #[inline]
    pub(crate) fn part(self, index: usize) -> Option<Part<'a>> {
        self.value.__field(index)
    }

    /// The declared fields, with flattened parents as they are.
    pub(crate) fn parts(self) -> impl Iterator<Item = (&'static Field, Part<'a>)> {
        (self.fields().declared().iter().enumerate())
            .filter_map(move |(index, field)| Some((field, self.part(index)?)))
    }

    /// The field that has this slot number, here or in a flattened parent. See [`Fields`].
    #[inline]
    pub(crate) fn slot(self, slot: usize) -> Option<Part<'a>> {
        match self.fields().route(slot) {
            (index, None) => self.part(index),
            (index, Some((_, slot))) => self.slot_of_parent(index, slot),
        }
    }

    #[inline(never)]
    fn slot_of_parent(self, index: usize, slot: usize) -> Option<Part<'a>> {
        self.part(index)?.into_plain()?.compound()?.slot(slot)
    }

    #[inline]
    fn tagging(self) -> Option<Tagging> {
        if let Kind::Enum(choices) = self.shape.kind() { Some(choices.tagging()) } else { None }
    }

    /// The key of the enum's tag, or of the struct's own.
    pub(crate) fn tag(self) -> Option<&'static str> {
        match self.shape.kind() {
            Kind::Enum(choices) => choices.tag(),
            _ => self.fields().tag().map(|(key, _)| key),
        }
    }

    /// The name that stands under the [tag](Self::tag).
    pub(crate) fn tag_value(self) -> Option<&'static str> {
        self.variant().map(Variant::name).or(self.fields().tag().map(|(_, name)| name))
    }

    /// The enum, if its tag stands among the fields.
    pub(crate) fn tagged(self) -> Option<&'static Enum> {
        match self.shape.kind() {
            Kind::Enum(choices) if matches!(choices.tagging(), Tagging::Tag(_)) => Some(choices),
            _ => None,
        }
    }

    /// The number that this is written as, if it is a `numbered` enum.
    pub(crate) fn number(self) -> Option<i64> {
        self.variant()?.number()
    }

    /// The key under which the fields stand: the `Name` in `{Name = ..}`, or the content beside a tag.
    #[inline]
    pub(crate) fn wrapping_name(self) -> Option<&'static str> {
        match self.tagging()? {
            _ if self.fields().layout() == Layout::Unit => None,
            Tagging::ByName => self.variant().map(Variant::name),
            Tagging::Adjacent { content, .. } => Some(content),
            _ => None,
        }
    }

    /// The flattened enum or the `rest` field, if `key` belongs in one.
    pub(crate) fn keyless_field_for(self, key: Segment<'_>) -> Option<FoundField> {
        if let Segment::Name(name) = key
            && let Some(found) = self.fields().enum_for(name.as_bytes())
        {
            return Some(found);
        }
        self.fields().find_rest().filter(|_| match key {
            Segment::Name(name) => !self.fields().reserves(name, self.tagged()),
            Segment::Index(_) => !self.fields().is_positional(),
        })
    }

    /// The steps from this value to its declared field `index`.
    pub(crate) fn steps(
        self,
        index: usize,
        first_index: i64,
    ) -> impl DoubleEndedIterator<Item = Segment<'static>> + use<> {
        let field = &self.fields().declared()[index];
        let own = match self.fields().layout() {
            _ if matches!(self.shape.kind(), Kind::Text(_)) => None,
            Layout::Tuple => Some(Segment::Index(first_index + index as i64)),
            Layout::Named if field.has_key() => Some(Segment::Name(field.key())),
            _ => None,
        };
        self.wrapping_name().map(Segment::Name).into_iter().chain(own)
    }
}
