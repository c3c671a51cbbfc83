//! How prototypes are named.

use alloc::{borrow::Cow, string::String, sync::Arc, vec::Vec};
use core::cmp::Ordering;

use crate::dynamic::Dynamic;
use crate::shape::{Layout, Shape};
use crate::write::{KeyText, key_of};

/// The names of one kind, in order. The linker shares them while it changes the data around them.
pub(crate) type Names = Arc<Vec<Arc<str>>>;

#[inline]
pub(crate) fn compare_names(a: &str, b: &str, any_case: bool) -> Ordering {
    if any_case {
        a.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(b.bytes().map(|byte| byte.to_ascii_lowercase()))
    } else {
        a.cmp(b)
    }
}

#[inline]
pub(super) fn canonical(name: &str, any_case: bool) -> Cow<'_, str> {
    if any_case && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// The index of `name` among sorted names, or where it would go.
pub(super) fn search(names: &[Arc<str>], name: &str, any_case: bool) -> Result<usize, usize> {
    names.binary_search_by(|probe| compare_names(probe, name, any_case))
}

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
        } else if is_newtype || field.flattened().is_some() {
            declared_name(&*compound.part(index)?)
        } else {
            None
        }
    })
}
