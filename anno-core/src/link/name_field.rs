//! The fields by which a prototype names itself.

use alloc::{string::String, vec::Vec};

use crate::erased::Dynamic;
use crate::key_text::{KeyText, key_of};
use crate::shape::{Layout, Shape};

/// The keys and aliases of the fields that are marked `name`, in any variant or parent.
pub(crate) fn name_keys(shape: &'static Shape) -> Vec<&'static str> {
    let (mut keys, mut pending, mut seen) = (Vec::new(), alloc::vec![shape], Vec::new());
    while let Some(shape) = pending.pop() {
        seen.push(shape.id());
        for fields in shape.field_groups() {
            for field in fields.flat().iter().filter(|field| field.is_name()) {
                keys.push(field.key());
                keys.extend(field.aliases());
            }
            pending.extend(fields.flattened_enums().iter().map(|(found, _)| found.field.shape()));
            if fields.layout() == Layout::Newtype {
                pending.extend(
                    fields
                        .declared()
                        .iter()
                        .map(|only| only.shape())
                        .filter(|inner| !seen.contains(&inner.id())),
                );
            }
        }
    }
    keys
}

/// The first of a value's `name` fields that is set.
pub(crate) fn declared_name(value: &dyn Dynamic) -> Option<String> {
    let compound = value.compound()?;
    let is_newtype = compound.fields().layout() == Layout::Newtype;
    let mut fields = compound.fields().declared().iter().enumerate();
    fields.find_map(|(index, field)| {
        if field.is_name() {
            let part = compound.part(index)?;
            let KeyText::Text(name) = key_of(&*part)? else { return None };
            (!name.is_empty()).then(|| name.into_owned())
        } else if is_newtype || field.ty.parent.is_some() {
            declared_name(&*compound.part(index)?)
        } else {
            None
        }
    })
}
