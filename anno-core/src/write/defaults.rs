//! The default of a field, which tools show and which decides whether a `None` may be left out.

use super::erased_to_value;
use crate::Value;
use crate::erased::Dynamic;
use crate::shape::{FlatField, Kind};
use crate::visit::Visit;

impl FlatField {
    /// The value when the key is absent, unless the field is required or that value cannot be written.
    pub fn default_value(&self) -> Option<Value> {
        self.with_default(|default| erased_to_value(default).ok())?
    }

    pub(crate) fn with_default<R>(&self, see: impl FnOnce(&dyn Dynamic) -> R) -> Option<R> {
        if self.is_required() {
            return None;
        }
        let outermost =
            self.route.iter().enumerate().find_map(|(level, (fields, _))| Some((level, fields.default?)));
        let Some((level, default)) =
            outermost.filter(|&(level, _)| self.preset_by.is_none_or(|child| level < child))
        else {
            return self.with_own_default(see);
        };
        let whole = default();
        let mut compound = whole.compound()?;
        let (&(_, last), parents) = self.route[level..].split_last()?;
        for &(_, index) in parents {
            compound = compound.part(index)?.into_plain()?.compound()?;
        }
        compound.part(last).map(|part| see(&*part))
    }

    /// As [`with_default`](Self::with_default), where no struct's `Default` decides.
    fn with_own_default<R>(&self, see: impl FnOnce(&dyn Dynamic) -> R) -> Option<R> {
        if !self.holds_default() {
            return (self.ty.part)(&mut *self.make_default()?).map(|part| see(&*part));
        }
        let &(fields, index) = self.route.last()?;
        let ((show, variant), mut see, mut seen) = (fields.held?, Some(see), None);
        show(variant, index, &mut |held| {
            seen = (self.ty.part)(held).zip(see.take()).map(|(part, see)| see(&*part))
        });
        seen
    }

    /// Whether this is a field that may be null, but is something else where its key is absent.
    pub(super) fn needs_explicit_null(&self) -> bool {
        // Getting a held default takes a step for each field of the struct, and that of an `Option` or a `Value` is
        // known to be null.
        let is_plainly_null =
            self.holds_default() && self.route.iter().all(|(fields, _)| fields.default.is_none());
        matches!(self.shape().kind(), Kind::Option(_) | Kind::Value)
            && !is_plainly_null
            && self.with_default(Visit::__omissible) != Some(true)
    }
}
