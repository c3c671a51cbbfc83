//! The attributes that few fields have. They stand behind a pointer, so that every other field is small.

use alloc::boxed::Box;
use core::any::Any;

use super::{Check, Range};
use crate::annotation::Annotations;

/// A field's aliases, annotations, bounds, validator, and the default that is made only when it is needed.
#[derive(Clone, Copy)]
pub struct Extras {
    pub(super) aliases: &'static [&'static str],
    pub(super) annotations: Annotations,
    pub(super) default: Option<fn() -> Box<dyn Any>>,
    /// The `range`, or the `len` if `bounds_length` is set.
    pub(super) range: Option<fn() -> Range>,
    /// Checks the bounds, and then runs the validator.
    pub(super) check: Option<Check>,
    pub(super) validator: Option<Check>,
    pub(super) is_default_custom: bool,
    pub(super) bounds_length: bool,
    pub(super) is_writable: bool,
}

#[allow(missing_docs, reason = "each method stands for the attribute that it names")]
impl Extras {
    pub const NONE: Self = Self {
        aliases: &[],
        annotations: &[],
        default: None,
        range: None,
        check: None,
        validator: None,
        is_default_custom: false,
        bounds_length: false,
        is_writable: false,
    };

    pub(crate) const fn of_type_default(default: fn() -> Box<dyn Any>) -> Self {
        Self { default: Some(default), ..Self::NONE }
    }

    pub const fn with_aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    pub const fn with_annotations(mut self, annotations: Annotations) -> Self {
        self.annotations = annotations;
        self
    }

    pub const fn with_default(mut self, default: fn() -> Box<dyn Any>) -> Self {
        (self.default, self.is_default_custom) = (Some(default), true);
        self
    }

    pub const fn writable(mut self) -> Self {
        self.is_writable = true;
        self
    }

    pub const fn with_validator(mut self, validator: Check) -> Self {
        (self.validator, self.check) = (Some(validator), Some(validator));
        self
    }

    /// Adds a `range`. `check` replaces the validator as the field's check, so it must call the validator too.
    pub const fn with_range(mut self, range: fn() -> Range, check: Check) -> Self {
        (self.range, self.check) = (Some(range), Some(check));
        self
    }

    pub const fn with_len(mut self, range: fn() -> Range, check: Check) -> Self {
        self.bounds_length = true;
        self.with_range(range, check)
    }
}
