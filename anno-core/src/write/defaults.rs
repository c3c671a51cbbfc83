//! The default of a field, which tools show and which decides whether a `None` may be left out.

use super::erased_to_value;
use crate::Value;
use crate::erased::Dynamic;
use crate::shape::FlatField;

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
            return (self.ty.part)(&*self.default?()).map(|part| see(&*part));
        };
        let whole = default();
        let mut compound = whole.compound()?;
        let (&(_, last), parents) = self.route[level..].split_last()?;
        for &(_, index) in parents {
            compound = compound.part(index)?.into_plain()?.compound()?;
        }
        compound.part(last).map(|part| see(&*part))
    }
}
