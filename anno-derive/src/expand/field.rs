//! Generates the constant that describes one field, and those for what a child changes about its parent's fields.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use super::flags::flags;
use super::shape::aliases_and_annotations;
use super::{keys, number, relocated};
use crate::ast::{Field, Group, Presence};
use crate::attr::{Attrs, Change, Override};

pub(super) fn field(field: &Field<'_>, struct_has_default: bool) -> TokenStream {
    let (attrs, ty, via) = (&field.attrs, field.ty, field.via());
    let (mut base, mut extras) = (None, aliases_and_annotations(attrs));
    let constructor = match (field.presence, attrs.default_code()) {
        (Presence::Flattened, _) => quote!(parent),
        (Presence::Required, _) => quote!(required),
        _ if struct_has_default => quote!(optional),
        _ if field.is_held => quote!(held),
        (_, Some(_)) => {
            let default = field.absent_value();
            extras.extend(quote!(.with_default(|| __anno::Box::new(#default))));
            quote!(optional)
        }
        (_, None) => {
            base = Some(quote!(<#ty as __anno::Optional>));
            quote!(optional)
        }
    };
    extras.extend(validator(ty, attrs).map(|validator| quote!(.with_validator(#validator))));
    extras.extend(bounds(ty, attrs));
    extras.extend(attrs.writable.as_ref().map(|_| quote!(.writable())));
    let extras = match base {
        _ if extras.is_empty() => base.map(|base| quote!(.with(#base::__SHARED_EXTRAS))),
        Some(base) => Some(quote!(.with(&#base::__EXTRAS #extras))),
        None => Some(quote!(.with(&__anno::Extras::NONE #extras))),
    };
    let (key, flags) = (&field.key.text, flags(attrs).on_field);
    let (key_bytes, hash) = (keys::key_bytes(key), Literal::u32_unsuffixed(keys::hash(key)));
    let of_type = if field.presence == Presence::Flattened { quote!(__PARENT) } else { quote!(__TYPE) };
    let docs = attrs.docs.clone().unwrap_or_else(|| "".to_token_stream());
    quote!(__anno::#constructor(#key, #key_bytes, #hash, #via::#of_type, #docs) #extras #flags)
}

/// `range` or `len`. Its check takes the validator's place, and so ends by calling that.
fn bounds(ty: &syn::Type, attrs: &Attrs) -> Option<TokenStream> {
    let (attr, bounded, builder) = match (&attrs.range, &attrs.len) {
        (Some(range), _) => (range, quote!(Number), quote!(with_range)),
        (_, len) => (len.as_ref()?, quote!(Length), quote!(with_len)),
    };
    // Each whole call is placed on the attribute, for errors.
    let call = |method: TokenStream, first: TokenStream| {
        let (method, range) =
            (relocated(&quote!(<#ty as __anno::#bounded>::#method), attr.span), &attr.value.0);
        quote_spanned!(Span::call_site().located_at(attr.span)=> #method(#first #range))
    };
    let (range, within) = (call(quote!(__range), quote!()), call(quote!(__within), quote!(__value,)));
    let body = validation(attrs).map_or_else(|| within.clone(), |validate| quote!({ #within?; #validate }));
    let check = erased_check(ty, &body);
    Some(quote!(.#builder(|| #range, #check)))
}

/// The `validate` attribute of a field or a type, as a function of `&dyn Any`.
pub(super) fn validator(ty: &impl ToTokens, attrs: &Attrs) -> Option<TokenStream> {
    Some(erased_check(ty, &validation(attrs)?))
}

fn validation(attrs: &Attrs) -> Option<TokenStream> {
    let attr = attrs.validate.as_ref()?;
    let function = &attr.value.0;
    Some(quote_spanned!(Span::call_site().located_at(attr.span)=> __anno::validated((#function)(__value))))
}

fn erased_check(ty: &impl ToTokens, body: &TokenStream) -> TokenStream {
    quote!(|__value| __anno::check::<#ty>(__value, |__value| #body))
}

/// One `Override` for each inherited field that the group changes.
pub(super) fn overrides(group: &Group<'_>) -> Vec<TokenStream> {
    let mut all = Vec::new();
    for (index, parent) in group.declared().enumerate() {
        let changes = &parent.attrs.overrides;
        for (position, first) in changes.iter().enumerate() {
            if changes[..position].iter().all(|earlier| earlier.path != first.path) {
                let of_field = changes.iter().filter(|change| change.path == first.path);
                all.push(overridden(index, parent, first, of_field));
            }
        }
    }
    all
}

fn overridden<'a>(
    index: usize,
    parent: &Field<'_>,
    Override { path, .. }: &Override,
    changes: impl Iterator<Item = &'a Override>,
) -> TokenStream {
    let span = Span::call_site().located_at(path[path.len() - 1].span());
    let (index, ty, via) = (number(index), parent.ty, parent.via());
    let members = path.iter().map(|member| member.unraw().to_string());
    let inherited =
        quote_spanned!(span=> __anno::OverrideDraft::of(#index, #via::__PARENT, &[#(#members),*]));
    // The derive cannot name the field's type, so this function tells it to the compiler.
    let typed = quote_spanned!(span=> __anno::Inherited::at(|__parent: &#ty| &__parent #(.#path)*));
    let calls = changes.map(|Override { change, .. }| {
        let bounds = |builder: TokenStream, bounds: TokenStream| {
            let check = quote!(|__value| #bounds.check(__value, const { #inherited.validator() }));
            quote!(.#builder(|| #bounds.range(), #check))
        };
        match change {
            Change::Required => quote_spanned!(span=> .required(|| #typed.exists())),
            Change::Default(code) => {
                let value = match code {
                    Some(code) => quote_spanned!(span=> #typed.value(#code)),
                    None => quote_spanned!(span=> #typed.default()),
                };
                quote!(.with_default(|| __anno::Box::new(#value), |__slot| __anno::preset(__slot, #value)))
            }
            Change::Range(range) => bounds(quote!(with_range), quote_spanned!(span=> #typed.number(#range))),
            Change::Len(range) => bounds(quote!(with_len), quote_spanned!(span=> #typed.length(#range))),
        }
    });
    let calls: Vec<_> = calls.collect();
    quote!(__anno::Override::new(const { &#inherited #(#calls)* }))
}
