//! The static tables that describe a type.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Member;
use syn::ext::IdentExt;

use super::field::{field, overrides, validator};
use super::flags::flags;
use super::{bounds, build, number, text_form};
use crate::ast::{Field, Group, Item, Layout, Presence};
use crate::attr::{Annotation, Attr, Attrs};

pub(super) fn shape(item: &Item<'_>) -> TokenStream {
    let (attrs, name) = (&item.attrs, item.ident.unraw().to_string());
    // A collision of keys is a panic in the constructor, so that call is placed on its likely cause.
    let last_parent = item.fields().filter_map(|field| field.attrs.flatten.as_ref()).last();
    let cause = attrs.tag.as_ref().map(|tag| tag.span).or(last_parent.map(|flatten| flatten.span));
    let span = Span::call_site().located_at(cause.unwrap_or(item.ident.span()));
    let mut shape = if item.is_enum {
        let choices = choices(item);
        quote_spanned!(span=> __anno::Shape::enumeration::<Self>(#name, #choices))
    } else if let (Some(Attr { value: example, .. }), Some(form)) = (&attrs.text, text_form(item)) {
        let fields = fields(item, &item.groups[0]);
        quote!(__anno::Shape::text::<Self>(#name, #example, #form::__check, #fields))
    } else {
        let fields = fields(item, &item.groups[0]);
        quote_spanned!(span=> __anno::Shape::structure::<Self>(#name, #fields))
    };
    shape.extend(described(attrs));
    shape.extend(flags(attrs).on_type);
    shape.extend(validator(&quote!(Self), attrs).map(|check| quote!(.with_check(#check))));
    let arguments = bounds::reflected_parameters(item);
    if !arguments.is_empty() {
        shape.extend(quote!(.with_arguments(const { &[#(__anno::Shape::argument(<#arguments as __anno::Reflect>::__TYPE)),*] })));
    }
    shape
}

fn choices(item: &Item<'_>) -> TokenStream {
    let attrs = &item.attrs;
    let variants = item.groups.iter().filter_map(|group| Some((group, group.variant.as_ref()?)));
    let buckets = buckets(variants.clone().map(|(_, variant)| &variant.attrs));
    let default = variants.clone().position(|(_, variant)| variant.attrs.default.is_some()).map(number);
    let default = default.map(|index| quote!(.with_default(#index)));
    let variants = variants.map(|(group, variant)| {
        let (name, fields, described) = (&variant.name.text, fields(item, group), described(&variant.attrs));
        let ident = variant.ident;
        let number = attrs.numbered.as_ref().map(|_| {
            quote_spanned!(Span::call_site().located_at(ident.span())=> .with_number(Self::#ident as __anno::i128))
        });
        quote!(__anno::Variant::new(#name, #fields) #number #described)
    });
    let tagging = match (&attrs.tag, &attrs.content) {
        (Some(Attr { value: tag, .. }), None) => quote!(Tag(#tag)),
        (Some(Attr { value: tag, .. }), Some(Attr { value: content, .. })) => {
            quote!(Adjacent { tag: #tag, content: #content })
        }
        _ if attrs.untagged.is_some() => quote!(Untagged),
        _ if attrs.numbered.is_some() => quote!(Number),
        _ => quote!(ByName),
    };
    let any_case = attrs.ignore_case.is_some();
    quote!(__anno::Enum::new(&__anno::Indexed::<_, _, #buckets>::variants([#(#variants),*]), __anno::Tagging::#tagging, #any_case) #default)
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
    let own = flags(group.attrs(item));
    fields.extend(item.is_enum.then(|| flags(&item.attrs).on_fields));
    fields.extend([own.on_fields, own.on_own_fields]);
    fields.extend(struct_default.map(|default| quote!(.with_default(|| __anno::Box::new(#default)))));
    let overrides = overrides(group);
    fields.extend((!overrides.is_empty()).then(|| quote!(.with_overrides(const { &[#(#overrides),*] }))));
    fields.extend(item.is_record().then(|| record(item, group)));
    quote!(&__anno::Fields::#fields)
}

/// What only a struct with named fields has: a tag of its own, and fields that a child can name.
fn record(item: &Item<'_>, group: &Group<'_>) -> TokenStream {
    let tag = item.attrs.tag.as_ref().map(|Attr { value: key, .. }| {
        let name = item
            .attrs
            .rename
            .as_ref()
            .map_or_else(|| item.ident.unraw().to_string(), |name| name.value.value());
        quote!(.with_tag(&(#key, #name)))
    });
    let member = |field: &Field<'_>| match &field.member {
        Some(Member::Named(ident)) => ident.unraw().to_string(),
        _ => String::new(),
    };
    let members = group.declared().any(|field| member(field) != field.key.text).then(|| {
        let members = group.declared().map(member).collect::<Vec<_>>().join(" ");
        quote!(.with_members(#members))
    });
    quote!(#tag #members)
}

/// For a group with parents, each of its own keys and aliases with the index of the field.
fn own_names(group: &Group<'_>) -> Option<TokenStream> {
    let names = group.keyed().map(|(index, field)| {
        let (key, aliases, index) = (&field.key.text, field.attrs.aliases(), number(index));
        quote!((#key, #index), #((#aliases, #index),)*)
    });
    group.declared().any(|field| field.presence == Presence::Flattened).then(|| names.collect())
}

/// Docs, aliases and annotations.
pub(super) fn described(attrs: &Attrs) -> TokenStream {
    let (docs, aliases) = (&attrs.docs, attrs.aliases());
    let annotations: Vec<_> = super::checks::annotations(attrs)
        .map(|Annotation { span, value }| quote_spanned!(Span::call_site().located_at(span)=> &(#value)))
        .collect();
    let docs = docs.as_ref().map(|docs| quote!(.with_docs(#docs)));
    let aliases = (!aliases.is_empty()).then(|| quote!(.with_aliases(&[#(#aliases),*])));
    let annotations =
        (!annotations.is_empty()).then(|| quote!(.with_annotations(const { &[#(#annotations),*] })));
    quote!(#docs #aliases #annotations)
}

/// A power of two that leaves the table at most a third full.
fn buckets<'a>(named: impl Iterator<Item = &'a Attrs>) -> syn::Index {
    number((3 * named.map(|attrs| 1 + attrs.aliases().len()).sum::<usize>()).next_power_of_two())
}
