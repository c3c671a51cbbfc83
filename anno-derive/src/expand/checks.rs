//! Generates the checks that depend on types, such as that a `sparse` field is a list. As trait bounds, they see
//! through aliases.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::flags::needs;
use super::relocated;
use crate::ast::{Field, Item, Presence};
use crate::attr::{Annotation, Attrs};

/// The user's annotations, and those that attributes stand for.
pub(super) fn annotations(attrs: &Attrs) -> impl Iterator<Item = Annotation> {
    let omit = attrs
        .checksum
        .as_ref()
        .map(|attr| Annotation { span: attr.span, value: quote!(__anno::ChecksumOmit) });
    omit.into_iter().chain(attrs.annotations.iter().cloned())
}

/// A closure that is type-checked and never called.
pub(super) fn statements(item: &Item<'_>) -> Option<TokenStream> {
    let mut checks = annotation_checks(&item.attrs, &quote!(Self));
    for variant in item.groups.iter().filter_map(|group| group.variant.as_ref()) {
        checks.extend(annotation_checks(&variant.attrs, &quote!(Self)));
    }
    checks.extend(lenient_check(item, &item.attrs, item.fields()));
    for group in &item.groups {
        checks.extend(
            group
                .variant
                .as_ref()
                .and_then(|variant| lenient_check(item, &variant.attrs, group.fields.iter())),
        );
    }
    for field in item.fields() {
        for (span, needed) in needs(&field.attrs) {
            let ty = relocated(field.seen_type(), span);
            checks.extend(quote!(<#ty as __anno::#needed>::__check();));
        }
        checks.extend(annotation_checks(&field.attrs, field.ty));
    }
    (!checks.is_empty()).then(|| quote!(let _ = || { use __anno::Unchecked as _; #checks };))
}

/// Checks that `lenient` on a struct, an enum or a variant changes some field. It is skipped for generic types and
/// those with parents, whose fields are not known here.
fn lenient_check<'a>(
    item: &Item<'_>,
    attrs: &Attrs,
    fields: impl Iterator<Item = &'a Field<'a>>,
) -> Option<TokenStream> {
    let span = Span::call_site().located_at(attrs.lenient.as_ref()?.span);
    let fields: Vec<_> = fields.filter(|field| field.presence != Presence::Skipped).collect();
    if !item.generics.params.is_empty() || fields.iter().any(|field| field.presence == Presence::Flattened) {
        return None;
    }
    let types = fields.iter().map(|field| field.seen_type());
    Some(quote_spanned!(span=> {
        use __anno::Unreached as _;
        let __found = __anno::NoField;
        #(let __found = __anno::LenientProbe::<#types>::ASK.after(__found);)*
        __anno::reaches(__found);
    }))
}

fn annotation_checks(attrs: &Attrs, ty: &impl ToTokens) -> TokenStream {
    let (mut checks, all) = (TokenStream::new(), annotations(attrs).collect::<Vec<_>>());
    for (position, Annotation { span, value }) in
        all.iter().enumerate().skip(all.len() - attrs.annotations.len())
    {
        let (ty, span) = (relocated(ty, *span), Span::call_site().located_at(*span));
        checks.extend(quote_spanned!(span=> __anno::probe(&(#value), &(#value)).applies_to::<#ty>();));
        for Annotation { value: earlier, .. } in &all[..position] {
            checks.extend(quote_spanned!(span=> __anno::probe(&(#earlier), &(#value)).distinct::<()>();));
        }
    }
    checks
}
