//! Static visitors: the typed walk over a value that writing and hashing are built on.
//!
//! For a format that stores tables and scalars, implement [`Sink`](crate::write::Sink) instead and
//! get the writing rules with it.
//!
//! ```
//! use anno::Reflect;
//! use anno::shape::Field;
//! use anno::visit::{FieldVisitor, Visit, VisitFields};
//!
//! #[derive(Reflect)]
//! struct Lamp {
//!     radius: f32,
//!     on: bool,
//! }
//!
//! struct Inspector(Vec<String>);
//!
//! impl FieldVisitor for Inspector {
//!     fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
//!         self.0.push(format!("{} = {}", field.key(), anno::json::to_string(value).unwrap()));
//!     }
//! }
//!
//! let mut inspector = Inspector(Vec::new());
//! Lamp { radius: 2.5, on: true }.visit_fields(&mut inspector);
//! assert_eq!(inspector.0, ["radius = 2.5", "on = true"]);
//! ```

use alloc::string::ToString;
use core::fmt::Display;

use crate::any_entity::AnyEntity;
use crate::erased::Dynamic;
pub use crate::int::Int;
use crate::int::IntType;
use crate::reflect::HasFields;
use crate::shape::{Field, Shape, Variant};
use crate::{AnyRef, Reflect, Value};

pub(crate) mod sealed {
    pub trait Visit {}
    pub trait VisitFields {}
}

/// A value that a [`Visitor`] can walk: any [`Reflect`] type, or a [`dyn Dynamic`](Dynamic).
pub trait Visit: sealed::Visit {
    /// Calls the one method of `visitor` that matches this value.
    fn visit<V: Visitor>(&self, visitor: &mut V);

    /// This value with its type erased, to downcast or to inspect.
    fn as_dynamic(&self) -> &dyn Dynamic;

    #[doc(hidden)]
    fn __omissible(&self) -> bool;
}

impl<T: Reflect> sealed::Visit for T {}

impl<T: Reflect> Visit for T {
    #[inline]
    fn visit<V: Visitor>(&self, visitor: &mut V) {
        self.__visit(visitor);
    }

    #[inline]
    fn as_dynamic(&self) -> &dyn Dynamic {
        self
    }

    #[inline]
    fn __omissible(&self) -> bool {
        self.__is_none()
    }
}

/// A value with fields: a derived struct or enum, or a tuple.
pub trait VisitFields: sealed::VisitFields {
    /// Shows `visitor` each field in declaration order, apart from skipped ones.
    fn visit_fields<V: FieldVisitor>(&self, visitor: &mut V);
}

impl<T: HasFields> sealed::VisitFields for T {}

impl<T: HasFields> VisitFields for T {
    #[inline]
    fn visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        self.__visit_fields(visitor);
    }
}

/// The fields of a value, where generic code cannot know that it has some.
pub(crate) struct FieldsOf<'a, T>(pub(crate) &'a T);

impl<T> sealed::VisitFields for FieldsOf<'_, T> {}

impl<T: Reflect> VisitFields for FieldsOf<'_, T> {
    #[inline]
    fn visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        self.0.__visit_fields(visitor);
    }
}

/// Sees the fields of one value. To change them, see
/// [`visit_fields_mut`](crate::dynamic::visit_fields_mut).
pub trait FieldVisitor: Sized {
    /// Sees one field.
    fn field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T);

    /// Sees a flattened struct. By default its fields count as those of the struct around it. A flattened enum
    /// comes to [`field`](Self::field).
    #[inline]
    fn flattened<P: VisitFields>(&mut self, field: &'static Field, parent: &P) {
        let _ = field;
        parent.visit_fields(self);
    }

    /// Sees a field that is `rest`, `empty_is_none` or a flattened enum, for which writing has rules of its own.
    #[doc(hidden)]
    #[inline]
    fn __unusual_field<T: Visit + ?Sized>(&mut self, field: &'static Field, value: &T) {
        self.field(field, value);
    }
}

/// Sees one value. A visitor that can fail keeps its error in itself.
///
/// Maps and sets arrive in key order: numbers ascending, text by its bytes.
pub trait Visitor: Sized {
    /// Sees a `bool`.
    fn bool(&mut self, value: bool);

    /// Sees an integer of any width.
    fn int(&mut self, value: Int);

    /// Sees an `f32`.
    fn f32(&mut self, value: f32);

    /// Sees an `f64`.
    fn f64(&mut self, value: f64);

    /// Sees a string.
    fn str(&mut self, value: &str);

    /// Sees `None`.
    fn none(&mut self);

    /// Sees the content of `Some`.
    fn some<T: Visit + ?Sized>(&mut self, value: &T);

    /// Sees a list, an array or a set.
    fn list<'a, T: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        items: impl ExactSizeIterator<Item = &'a T>,
    );

    /// Sees a map or [`Prototypes`](crate::Prototypes).
    fn map<'a, K: Visit + ?Sized + 'a, V: Visit + ?Sized + 'a>(
        &mut self,
        shape: &'static Shape,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    );

    /// Sees a struct or a tuple, or an enum with its current `variant`.
    fn compound<S: VisitFields>(
        &mut self,
        shape: &'static Shape,
        variant: Option<&'static Variant>,
        fields: &S,
    );

    /// Sees a free-form [`Value`].
    fn value(&mut self, value: &Value);

    /// Sees a `char`, by default as a string.
    fn char(&mut self, value: char) {
        self.str(value.encode_utf8(&mut [0; 4]));
    }

    /// Sees a struct that has a text form, by default as its fields.
    #[inline]
    fn text<S: VisitFields>(&mut self, shape: &'static Shape, text: &dyn Display, fields: &S) {
        let _ = text;
        self.compound(shape, None, fields);
    }

    /// Sees a `transparent` struct, by default like any other.
    #[inline]
    fn transparent<S: VisitFields>(&mut self, shape: &'static Shape, field: &S) {
        self.compound(shape, None, field);
    }

    /// Sees a [`Ref`](crate::Ref), by default as its name.
    #[inline]
    fn reference(&mut self, reference: &AnyRef) {
        self.str(reference.name());
    }

    /// Sees a set of bit flags, by default as a `u64`.
    fn flags(&mut self, shape: &'static Shape, bits: u64) {
        let _ = shape;
        self.int(Int::new(bits.into(), IntType::new(8, false)));
    }

    /// Sees an entity's handle, by default as its text.
    #[doc(hidden)]
    fn __entity(&mut self, entity: AnyEntity) {
        self.str(&entity.to_string());
    }

    /// Is offered an object. Unless it gives `true`, it then sees the object's data.
    #[doc(hidden)]
    #[inline]
    fn __object(&mut self, _object: &dyn Dynamic) -> bool {
        false
    }

    /// Whether a map or a set that has an order of its own is wanted in that, and not in key order.
    #[doc(hidden)]
    #[inline]
    fn __wants_own_order(&self) -> bool {
        false
    }

    /// Sees a value that has no written form. A writer fails with `reason`.
    #[doc(hidden)]
    fn __unwritable(&mut self, reason: &str) {
        self.str(reason);
    }
}
