//! Reading an object: a script's own value for it, or else its data.

use alloc::{format, string::String};
use core::any::Any;

use super::Reader;
use super::expect::Unexpected;
use super::reader::Role;
use crate::ProblemKind;
use crate::erased::{clone_object, type_name};
use crate::log::Draft;
use crate::shape::Shape;

/// What a running script must give for an object of this type, in words that follow "expected".
pub(super) fn expected_object(shape: &Shape) -> String {
    format!("an object of type {}", type_name(shape))
}

fn other_type(wanted: &Shape, found: &Shape, role: &str) -> Draft {
    let message =
        format!("expected {}{role}, found one of type {}", expected_object(wanted), type_name(found));
    Draft::new(ProblemKind::WrongType, message)
}

impl Reader<'_> {
    /// Reads into `slot`, which is an `Option` of the type, and stays empty after a problem. Gives `false`, and takes
    /// nothing, if the object is to be read from its data.
    pub(crate) fn object(&mut self, shape: &'static Shape, slot: &mut dyn Any) -> bool {
        if let Some(object) = self.source.__object() {
            if !clone_object(object.value(), shape, slot) {
                self.refuse::<()>(other_type(shape, object.value().shape(), ""));
            }
            return true;
        }
        // Data would make any number a tower, and `{}` the tower with the default id.
        let is_refused = self.state.options.is_from_script && self.state.role == Role::Value;
        if is_refused {
            let found = Unexpected::new(self.source.value());
            self.unexpected::<()>(found, &expected_object(shape));
        }
        is_refused
    }

    /// Whether the objects among the open table's keys all have this type. A source spells such a key as its data.
    pub(super) fn check_object_keys(&mut self, shape: &Shape) -> bool {
        let other = self.source.__types_of_keys().iter().copied().find(|found| found.id() != shape.id());
        other.is_none_or(|found| self.refuse::<()>(other_type(shape, found, " as each key")).is_some())
    }
}
