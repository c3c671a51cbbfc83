//! The input with its attributes parsed and its keys decided.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Ident, Member, Type};

use crate::attr::Attrs;
use crate::case::restyle;
use crate::errors::Errors;
use crate::vocabulary::Place;

pub(crate) struct Item<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a Generics,
    pub(crate) attrs: Attrs,
    pub(crate) is_enum: bool,
    /// A struct has one.
    pub(crate) groups: Vec<Group<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Named,
    Tuple,
    Newtype,
    Unit,
    /// A variant under a tag that holds one struct, which is flattened.
    TaggedStruct,
    /// The parts of a struct with a text form, which are never read one by one.
    Text,
}

/// The fields of a struct or of one variant.
pub(crate) struct Group<'a> {
    pub(crate) variant: Option<Variant<'a>>,
    pub(crate) layout: Layout,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) struct Variant<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) name: Key,
    pub(crate) attrs: Attrs,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    pub(crate) key: Key,
    pub(crate) attrs: Attrs,
    pub(crate) presence: Presence,
}

/// Where a field's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Required,
    Optional,
    Flattened,
    Skipped,
}

/// A written name, and the code that decided it.
pub(crate) struct Key {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Key {
    fn new(ident: &Ident, attrs: &Attrs, owner: &Attrs, is_variant: bool) -> Self {
        let name = ident.unraw().to_string();
        match (attrs.text("rename"), owner.text("rename_all")) {
            (Some(rename), _) => Self { text: rename.value(), span: rename.span() },
            (None, Some(style)) => {
                Self { text: restyle(&name, &style.value(), is_variant), span: ident.span() }
            }
            (None, None) => Self { text: name, span: ident.span() },
        }
    }
}

impl<'a> Item<'a> {
    pub(crate) fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let place = match &input.data {
            Data::Struct(data) => {
                by_style(&data.fields, [Place::NamedStruct, Place::TupleStruct, Place::UnitStruct])
            }
            _ => Place::Enum,
        };
        let attrs = Attrs::parse(&input.attrs, place, errors);
        let groups = match &input.data {
            Data::Struct(data) => vec![Group::of_struct(&data.fields, &attrs, errors)],
            Data::Enum(data) => {
                data.variants.iter().map(|variant| Group::of_variant(variant, &attrs, errors)).collect()
            }
            Data::Union(data) => {
                errors.at(data.union_token.span, "a union cannot be reflected; use an enum");
                Vec::new()
            }
        };
        Self { ident: &input.ident, generics: &input.generics, attrs, is_enum: place == Place::Enum, groups }
    }

    /// Whether the type can be a flattened parent.
    pub(crate) fn is_record(&self) -> bool {
        !self.is_enum && matches!(self.groups[0].layout, Layout::Named | Layout::Unit)
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.groups.iter().flat_map(|group| &group.fields)
    }
}

impl<'a> Group<'a> {
    fn of_struct(fields: &'a syn::Fields, attrs: &Attrs, errors: &mut Errors) -> Self {
        let layout = match () {
            () if attrs.has("text") => Layout::Text,
            () if attrs.has("transparent") => Layout::Newtype,
            () => by_style(fields, [Layout::Named, Layout::Tuple, Layout::Unit]),
        };
        Self { variant: None, layout, fields: parse_fields(fields, layout, attrs, errors) }
    }

    fn of_variant(variant: &'a syn::Variant, owner: &Attrs, errors: &mut Errors) -> Self {
        let place = by_style(&variant.fields, [Place::NamedVariant, Place::TupleVariant, Place::UnitVariant]);
        let attrs = Attrs::parse(&variant.attrs, place, errors);
        let layout = match by_style(&variant.fields, [Layout::Named, Layout::Tuple, Layout::Unit]) {
            Layout::Tuple if variant.fields.len() == 1 && owner.has("tag") => Layout::TaggedStruct,
            Layout::Tuple if variant.fields.len() == 1 => Layout::Newtype,
            layout => layout,
        };
        let fields = parse_fields(&variant.fields, layout, &attrs, errors);
        let name = Key::new(&variant.ident, &attrs, owner, true);
        Self { variant: Some(Variant { ident: &variant.ident, name, attrs }), layout, fields }
    }

    /// The fields that backends see, which is how the core numbers them.
    pub(crate) fn declared(&self) -> impl Iterator<Item = &Field<'a>> + Clone {
        self.fields.iter().filter(|field| field.presence != Presence::Skipped)
    }

    /// Whether a flag is on the variant, or on the type around these fields.
    pub(crate) fn has(&self, item: &Item<'_>, flag: &str) -> bool {
        // On an enum, `ignore_case` is about the names of the variants.
        let inherits = !(item.is_enum && flag == "ignore_case");
        (inherits && item.attrs.has(flag))
            || self.variant.as_ref().is_some_and(|variant| variant.attrs.has(flag))
    }
}

fn by_style<T>(fields: &syn::Fields, [named, tuple, unit]: [T; 3]) -> T {
    match fields {
        syn::Fields::Named(_) => named,
        syn::Fields::Unnamed(_) => tuple,
        syn::Fields::Unit => unit,
    }
}

fn parse_fields<'a>(
    fields: &'a syn::Fields,
    layout: Layout,
    owner: &Attrs,
    errors: &mut Errors,
) -> Vec<Field<'a>> {
    let mut position = 0;
    let parse = |(field, member): (&'a syn::Field, Member)| {
        let place = if field.ident.is_some() { Place::NamedField } else { Place::TupleField };
        let attrs = Attrs::parse(&field.attrs, place, errors);
        let presence = match layout {
            _ if attrs.has("skip") => Presence::Skipped,
            Layout::TaggedStruct => Presence::Flattened,
            Layout::Newtype | Layout::Text => Presence::Required,
            _ if attrs.has("flatten") => Presence::Flattened,
            _ if attrs.has("required") => Presence::Required,
            _ => Presence::Optional,
        };
        let key = match &field.ident {
            Some(ident) => Key::new(ident, &attrs, owner, false),
            None => Key { text: position.to_string(), span: field.ty.span() },
        };
        position += usize::from(presence != Presence::Skipped);
        Field { member, ty: &field.ty, key, attrs, presence }
    };
    fields.iter().zip(fields.members()).map(parse).collect()
}
