//! Generates the constant `Shape` that describes a type.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Member;
use syn::ext::IdentExt;

use super::field::{field, overrides, validator};
use super::flags::flags;
use super::{bounds, build, keys, number, relocated, text_form};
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
        let fields = fields(item, 0);
        quote!(__anno::Shape::text::<Self>(#name, #example, #form::__check, #fields))
    } else {
        let fields = fields(item, 0);
        quote_spanned!(span=> __anno::Shape::structure::<Self>(#name, #fields))
    };
    shape.extend(described(attrs));
    shape.extend(flags(attrs).on_type);
    shape.extend(attrs.object.as_ref().map(|object| {
        let this = relocated(&quote!(Self), object.span);
        let name = object.value.0.as_ref().map_or(quote!(__anno::None), |name| quote!(__anno::Some(#name)));
        quote!(.object(const { &__anno::ObjectType::of::<#this>(#name) }))
    }));
    let skips_data = item.fields().any(|field| field.presence == Presence::Skipped && !field.is_marker());
    shape.extend(skips_data.then(|| quote!(.skips_data())));
    shape.extend(validator(&quote!(Self), attrs).map(|check| quote!(.with_check(#check))));
    let arguments = bounds::reflected_parameters(item);
    if !arguments.is_empty() {
        shape.extend(quote!(.with_arguments(const { &[#(__anno::Shape::argument(<#arguments as __Reflect>::__TYPE)),*] })));
    }
    shape
}

fn choices(item: &Item<'_>) -> TokenStream {
    let attrs = &item.attrs;
    let variants = item.groups.iter().filter_map(|group| Some((group, group.variant.as_ref()?)));
    let buckets = buckets(
        variants.clone().enumerate().map(|(index, (_, variant))| (index, &variant.name.text, &variant.attrs)),
    );
    let default = variants.clone().position(|(_, variant)| variant.attrs.default.is_some()).map(number);
    let default = default.map(|index| quote!(.with_default(#index)));
    let variants = variants.enumerate().map(|(index, (group, variant))| {
        let (name, described) = (&variant.name.text, described(&variant.attrs));
        let ident = variant.ident;
        let number = attrs.numbered.as_ref().map(|_| {
            quote_spanned!(Span::call_site().located_at(ident.span())=> .with_number(Self::#ident as __anno::i128))
        });
        let tick = variant.attrs.tick.as_ref().map(|_| quote!(.tick()));
        if group.layout == Layout::Unit && builders(item, index).is_empty() {
            return quote!(__anno::Variant::unit(#name) #number #tick #described);
        }
        let fields = fields(item, index);
        quote!(__anno::Variant::new(#name, #fields) #number #tick #described)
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
    quote!(__anno::Enum::new(&[#(#variants),*], #buckets, __anno::Tagging::#tagging, #any_case) #default)
}

fn fields(item: &Item<'_>, variant: usize) -> TokenStream {
    let group = &item.groups[variant];
    let declared = group.declared().map(|declared| field(declared, item.attrs.default.is_some()));
    let fields = match group.layout {
        Layout::Named | Layout::TaggedStruct => {
            let buckets = buckets(group.keyed().map(|(index, field)| (index, &field.key.text, &field.attrs)));
            quote!(named(&[#(#declared),*], #buckets))
        }
        Layout::Tuple | Layout::Text => quote!(tuple(&[#(#declared),*])),
        Layout::Newtype => quote!(newtype(&[#(#declared),*])),
        Layout::Unit => quote!(unit()),
    };
    let builders = builders(item, variant);
    quote!(&__anno::Fields::#fields #builders)
}

/// The calls that follow the constructor of a group's `Fields`.
fn builders(item: &Item<'_>, variant: usize) -> TokenStream {
    let group = &item.groups[variant];
    let (mut calls, own) = (TokenStream::new(), flags(group.attrs(item)));
    calls.extend(item.is_enum.then(|| flags(&item.attrs).on_fields));
    calls.extend([own.on_fields, own.on_own_fields]);
    if let Some(default) = build::struct_default(item) {
        calls.extend(quote!(.with_default(|| __anno::Box::new(#default))));
    } else if group.declared().any(|field| field.is_held) {
        let variant = number(variant);
        calls.extend(quote!(.with_held(<Self as __Reflect>::__show_held, #variant)));
    }
    let overrides = overrides(group);
    calls.extend((!overrides.is_empty()).then(|| quote!(.with_overrides(const { &[#(#overrides),*] }))));
    calls.extend(item.is_record().then(|| record(item, group)));
    calls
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

/// Docs, aliases and annotations.
fn described(attrs: &Attrs) -> TokenStream {
    let (docs, rest) = (attrs.docs.iter(), aliases_and_annotations(attrs));
    quote!(#(.with_docs(#docs))* #rest)
}

pub(super) fn aliases_and_annotations(attrs: &Attrs) -> TokenStream {
    let aliases = attrs.aliases();
    let annotations: Vec<_> = super::checks::annotations(attrs)
        .map(|Annotation { span, value }| quote_spanned!(Span::call_site().located_at(span)=> &(#value)))
        .collect();
    let aliases = (!aliases.is_empty()).then(|| quote!(.with_aliases(&[#(#aliases),*])));
    let annotations =
        (!annotations.is_empty()).then(|| quote!(.with_annotations(const { &[#(#annotations),*] })));
    quote!(#aliases #annotations)
}

/// The hash table over the name and the aliases of each field or variant, which comes with its index.
fn buckets<'a>(named: impl Iterator<Item = (usize, &'a String, &'a Attrs)>) -> Literal {
    let mut names = Vec::new();
    for (index, name, attrs) in named {
        names.push((keys::hash(name), index));
        names.extend(attrs.aliases().iter().map(|alias| (keys::hash(&alias.value()), index)));
    }
    keys::buckets(&names)
}
