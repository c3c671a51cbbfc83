//! The static tables that describe a type.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;

use super::{bounds, build, number, relocated, text_form};
use crate::ast::{Field, Group, Item, Layout, Presence};
use crate::attr::{Annotation, Attr, Attrs};

pub(super) fn shape(item: &Item<'_>) -> TokenStream {
    let (attrs, name) = (&item.attrs, item.ident.unraw().to_string());
    // A collision of keys is a panic in the constructor, so that call is placed on its likely cause.
    let cause =
        attrs.get("tag").or_else(|| item.fields().filter_map(|field| field.attrs.get("flatten")).last());
    let span = Span::call_site().located_at(cause.map_or(item.ident.span(), |attr| attr.span));
    let mut shape = if item.is_enum {
        let choices = choices(item);
        quote_spanned!(span=> __anno::Shape::enumeration::<Self>(#name, #choices))
    } else if let (Some(example), Some(form)) = (attrs.text("text"), text_form(item)) {
        let fields = fields(item, &item.groups[0]);
        quote!(__anno::Shape::text::<Self>(#name, #example, #form::__check, #fields))
    } else {
        let fields = fields(item, &item.groups[0]);
        quote_spanned!(span=> __anno::Shape::structure::<Self>(#name, #fields))
    };
    shape.extend(described(attrs));
    shape.extend(flags(&["family", "ignore_name_case"], |flag| attrs.has(flag)));
    shape.extend(check(&quote!(Self), attrs).map(|check| quote!(.with_check(#check))));
    let arguments = bounds::reflected_parameters(item);
    if !arguments.is_empty() {
        shape.extend(quote!(.with_arguments(const { &[#(__anno::Shape::argument(<#arguments as __anno::Reflect>::__TYPE)),*] })));
    }
    shape
}

fn choices(item: &Item<'_>) -> TokenStream {
    let variants = item.groups.iter().filter_map(|group| Some((group, group.variant.as_ref()?)));
    let buckets = buckets(variants.clone().map(|(_, variant)| &variant.attrs));
    let variants = variants.map(|(group, variant)| {
        let (name, fields, described) = (&variant.name.text, fields(item, group), described(&variant.attrs));
        quote!(__anno::Variant::new(#name, #fields) #described)
    });
    let tagging = match item.attrs.text("tag") {
        Some(tag) => quote!(Tag(#tag)),
        None if item.attrs.has("untagged") => quote!(Untagged),
        None => quote!(ByName),
    };
    let any_case = item.attrs.has("ignore_case");
    quote!(__anno::Enum::new(&__anno::Indexed::<_, _, #buckets>::variants([#(#variants),*]), __anno::Tagging::#tagging, #any_case))
}

fn fields(item: &Item<'_>, group: &Group<'_>) -> TokenStream {
    let struct_default = build::struct_default(item);
    let declared = group.declared().map(|declared| field(declared, struct_default.is_some()));
    let mut fields = match group.layout {
        Layout::Named | Layout::TaggedStruct => {
            let buckets = buckets(group.declared().map(|field| &field.attrs));
            let apart =
                own_names(group).map(|names| quote!(.with_buckets(&__anno::buckets::<#buckets>(&[#names]))));
            quote!(named(&__anno::Indexed::<_, _, #buckets>::fields([#(#declared),*])) #apart)
        }
        Layout::Tuple | Layout::Text => quote!(tuple(&[#(#declared),*])),
        Layout::Newtype => quote!(newtype(&[#(#declared),*])),
        Layout::Unit => quote!(unit()),
    };
    fields.extend(flags(&["positional", "ignore_case", "allow_unknown", "lenient"], |flag| {
        group.has(item, flag)
    }));
    fields.extend(struct_default.map(|default| quote!(.with_default(|| __anno::Box::new(#default)))));
    quote!(&__anno::Fields::#fields)
}

/// For a group with parents, each of its own keys and aliases with the index of the field.
fn own_names(group: &Group<'_>) -> Option<TokenStream> {
    let is_parent = |field: &Field<'_>| field.presence == Presence::Flattened;
    let names = group.declared().zip((0..).map(number)).filter(|(field, _)| !is_parent(field)).map(
        |(field, index)| {
            let (key, aliases) = (&field.key.text, field.attrs.aliases());
            quote!((#key, #index), #((#aliases, #index),)*)
        },
    );
    group.declared().any(is_parent).then(|| names.collect())
}

fn field(field: &Field<'_>, struct_has_default: bool) -> TokenStream {
    let (attrs, key, ty, via) = (&field.attrs, &field.key.text, field.ty, field.via());
    let mut tokens = match (field.presence, attrs.code("default")) {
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
    tokens.extend(flags(&["single_or_list", "sparse", "lenient", "name"], |flag| attrs.has(flag)));
    tokens.extend(range_call(ty, attrs, &quote!(__range), None).map(|call| quote!(.with_range(|| #call))));
    let validated = attrs.has("validate");
    tokens.extend(check(ty, attrs).map(|check| quote!(.with_check(#check, #validated))));
    quote!(__anno::Field::#tokens)
}

/// Docs, aliases and annotations.
fn described(attrs: &Attrs) -> TokenStream {
    let (docs, aliases) = (&attrs.docs, attrs.aliases().collect::<Vec<_>>());
    let annotations: Vec<_> = super::checks::annotations(attrs)
        .map(|Annotation { span, value }| quote_spanned!(Span::call_site().located_at(span)=> &(#value)))
        .collect();
    let docs = docs.as_ref().map(|docs| quote!(.with_docs(#docs)));
    let aliases = (!aliases.is_empty()).then(|| quote!(.with_aliases(&[#(#aliases),*])));
    let annotations =
        (!annotations.is_empty()).then(|| quote!(.with_annotations(const { &[#(#annotations),*] })));
    quote!(#docs #aliases #annotations)
}

/// Each flag is a builder method of the same name.
fn flags(names: &[&str], is_set: impl Fn(&str) -> bool) -> TokenStream {
    let methods = names.iter().filter(|name| is_set(name)).map(|name| format_ident!("{name}"));
    quote!(#(.#methods())*)
}

/// Calls a method of `Number` with the range last. The whole call is placed on the attribute, for errors.
fn range_call(
    ty: &impl ToTokens,
    attrs: &Attrs,
    method: &TokenStream,
    first: Option<TokenStream>,
) -> Option<TokenStream> {
    let Attr { span, code: range, .. } = attrs.get("range")?;
    let method = relocated(&quote!(<#ty as __anno::Number>::#method), *span);
    Some(quote_spanned!(Span::call_site().located_at(*span)=> #method(#first #range)))
}

fn check(ty: &impl ToTokens, attrs: &Attrs) -> Option<TokenStream> {
    let range = range_call(ty, attrs, &quote!(__within), Some(quote!(__value,)));
    let validate = attrs.get("validate").map(|attr| {
        let function = &attr.code;
        let value = quote_spanned!(Span::call_site().located_at(attr.span)=> __value);
        quote_spanned!(Span::call_site().located_at(attr.span)=> __anno::validated((#function)(#value)))
    });
    let body = range.into_iter().chain(validate).reduce(|range, validate| quote!({ #range?; #validate }))?;
    Some(quote!(|__value| __anno::check::<#ty>(__value, |__value| #body)))
}

/// A power of two that leaves the table at most a third full.
fn buckets<'a>(named: impl Iterator<Item = &'a Attrs>) -> syn::Index {
    number((3 * named.map(|attrs| 1 + attrs.aliases().count()).sum::<usize>()).next_power_of_two())
}
