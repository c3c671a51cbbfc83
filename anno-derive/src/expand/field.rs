//! The table of one field, and of what a child changes about its parent's.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use super::flags::flags;
use super::shape::described;
use super::{number, relocated};
use crate::ast::{Field, Group, Presence};
use crate::attr::{Attrs, Change, Override};

pub(super) fn field(field: &Field<'_>, struct_has_default: bool) -> TokenStream {
    let (attrs, key, ty, via) = (&field.attrs, &field.key.text, field.ty, field.via());
    let mut tokens = match (field.presence, attrs.default_code()) {
        (Presence::Flattened, _) => quote!(flatten(#key, #via::__PARENT)),
        (Presence::Required, _) => quote!(new(#key, #via::__TYPE).required()),
        _ if struct_has_default => quote!(new(#key, #via::__TYPE)),
        (_, Some(_)) => {
            let default = field.absent_value();
            quote!(new(#key, #via::__TYPE).with_default(|| __anno::Box::new(#default)))
        }
        (_, None) => quote!(new(#key, #via::__TYPE).optional(<#ty as __anno::Optional>::__BOXED)),
    };
    tokens.extend(described(attrs));
    tokens.extend(flags(attrs).on_field);
    tokens.extend(validator(ty, attrs).map(|validator| quote!(.with_validator(#validator))));
    tokens.extend(bounds(ty, attrs));
    quote!(__anno::Field::#tokens)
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
    let inherited = quote_spanned!(span=> __anno::Override::of(#index, #via::__PARENT.1, &[#(#members),*]));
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
    quote!(#inherited #(#calls)*)
}
