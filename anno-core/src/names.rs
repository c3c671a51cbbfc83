//! How the names of prototypes are stored and compared.

use alloc::{borrow::Cow, sync::Arc, vec::Vec};
use core::cmp::Ordering;

/// The names of one kind, sorted. They are in an `Arc` so that the linker can hold them while it changes the data.
pub(crate) type SortedNames = Arc<Vec<Arc<str>>>;

#[inline]
pub(crate) fn compare_names(a: &str, b: &str, any_case: bool) -> Ordering {
    if any_case {
        a.bytes().map(|byte| byte.to_ascii_lowercase()).cmp(b.bytes().map(|byte| byte.to_ascii_lowercase()))
    } else {
        a.cmp(b)
    }
}

#[inline]
pub(crate) fn canonical(name: &str, any_case: bool) -> Cow<'_, str> {
    if any_case && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// The index of `name` among sorted names, or where it would go.
pub(crate) fn search(names: &[Arc<str>], name: &str, any_case: bool) -> Result<usize, usize> {
    names.binary_search_by(|probe| compare_names(probe, name, any_case))
}
