//! Makes a field whose type is not `Reflect` give one compile error, though the generated code uses it in five
//! places.
//!
//! The constant that describes the fields gives that error. The other uses avoid further errors in one of two ways:
//!
//! - A use through `<Type as Reflect>::method` repeats the same error, which rustc prints once. This works for
//!   every type, but is a lot to compile.
//! - A value whose type is `__Checked<T>` is a plain `T`, unless the table has an error. Then rustc takes the
//!   type for erroneous, and says nothing about its uses. This needs a static, so a generic type cannot have it.
//!   Nor can an enum, since a pattern gives its bindings their real types again.

use proc_macro2::TokenStream;
use quote::quote;

use crate::ast::{Field, Item};

impl Item<'_> {
    /// Whether `__Checked` is declared beside the impls.
    pub(super) fn has_gate(&self) -> bool {
        self.generics.params.is_empty() && !self.is_enum && self.groups[0].declared().next().is_some()
    }

    /// Whether `field` is used as it is, with no qualified path.
    pub(super) fn gates(&self, field: &Field<'_>) -> bool {
        self.has_gate() && field.attrs.with.is_none()
    }
}

pub(super) fn declaration(item: &Item<'_>) -> Option<TokenStream> {
    item.has_gate().then(|| {
        quote!(
            type __Checked<__T> = <[(); __anno::zero(&__SHAPE)] as __anno::Gate<__T>>::Passed;
        )
    })
}

/// Binds `__this` to `self`, which is borrowed as `borrow`.
pub(super) fn this(item: &Item<'_>, borrow: &TokenStream) -> TokenStream {
    let checked = item.has_gate().then(|| quote!(: #borrow __Checked<Self>));
    quote!(let __this #checked = self;)
}
