//! The derive's input, with its attributes parsed and its keys decided. `validate` checks it, and `expand` generates
//! code from it.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Ident, Member, Type};

use crate::attr::{Attr, Attrs, Site};
use crate::case::restyle;
use crate::errors::Errors;

/// The struct or enum that derives `Reflect`.
pub(crate) struct Item<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a Generics,
    pub(crate) attrs: Attrs,
    pub(crate) is_enum: bool,
    /// One group for each variant of an enum, or a single one for a struct.
    pub(crate) groups: Vec<Group<'a>>,
}

/// How a group of fields is written.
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
    pub(crate) name: WrittenName,
    pub(crate) attrs: Attrs,
}

pub(crate) struct Field<'a> {
    /// It is `None` for a type with a `stand_in`, whose one field is the whole value.
    pub(crate) member: Option<Member>,
    pub(crate) ty: &'a Type,
    pub(crate) key: WrittenName,
    pub(crate) attrs: Attrs,
    pub(crate) presence: Presence,
    /// Whether the field is optional, and its slot holds its default from the start.
    pub(crate) is_held: bool,
}

impl Field<'_> {
    /// Whether it is a `PhantomData`, and so holds nothing.
    pub(crate) fn is_marker(&self) -> bool {
        quote::ToTokens::to_token_stream(self.ty).to_string().contains("PhantomData")
    }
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
pub(crate) struct WrittenName {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl WrittenName {
    fn new(ident: &Ident, attrs: &Attrs, owner: &Attrs, is_variant: bool) -> Self {
        let name = ident.unraw().to_string();
        match (&attrs.rename, &owner.rename_all) {
            (Some(Attr { value: rename, .. }), _) => Self { text: rename.value(), span: rename.span() },
            (None, Some(Attr { value: style, .. })) => {
                Self { text: restyle(&name, &style.value(), is_variant), span: ident.span() }
            }
            (None, None) => Self { text: name, span: ident.span() },
        }
    }
}

impl<'a> Item<'a> {
    /// `this` is the type `Self`.
    pub(crate) fn parse(input: &'a DeriveInput, this: &'a Type, errors: &mut Errors) -> Self {
        let site = match &input.data {
            Data::Struct(data) => {
                by_style(&data.fields, [Site::NamedStruct, Site::TupleStruct, Site::UnitStruct])
            }
            _ => Site::Enum,
        };
        let attrs = Attrs::parse(&input.attrs, site, errors);
        if let Some(stand_in) = &attrs.stand_in {
            refuse_inner_attributes(&input.data, errors);
            let groups = vec![Group::standing_in(stand_in, this)];
            return Self { ident: &input.ident, generics: &input.generics, attrs, is_enum: false, groups };
        }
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
        Self { ident: &input.ident, generics: &input.generics, attrs, is_enum: site == Site::Enum, groups }
    }

    /// Whether the type is a struct that can be a flattened parent.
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
            () if attrs.text.is_some() => Layout::Text,
            () if attrs.transparent.is_some() => Layout::Newtype,
            () => by_style(fields, [Layout::Named, Layout::Tuple, Layout::Unit]),
        };
        Self { variant: None, layout, fields: parse_fields(fields, layout, attrs, errors) }
    }

    /// A type with a `stand_in` is a `transparent` struct around itself, with that stand-in as its `with`.
    fn standing_in(stand_in: &Attr<Type>, this: &'a Type) -> Self {
        let attrs = Attrs {
            with: Some(Attr { span: stand_in.span, value: stand_in.value.clone() }),
            ..Attrs::default()
        };
        let key = WrittenName { text: "0".into(), span: stand_in.span };
        let whole =
            Field { member: None, ty: this, key, attrs, presence: Presence::Required, is_held: false };
        Self { variant: None, layout: Layout::Newtype, fields: vec![whole] }
    }

    fn of_variant(variant: &'a syn::Variant, owner: &Attrs, errors: &mut Errors) -> Self {
        let site = by_style(&variant.fields, [Site::NamedVariant, Site::TupleVariant, Site::UnitVariant]);
        let attrs = Attrs::parse(&variant.attrs, site, errors);
        let layout = match by_style(&variant.fields, [Layout::Named, Layout::Tuple, Layout::Unit]) {
            Layout::Tuple if variant.fields.len() == 1 && owner.tag.is_some() && owner.content.is_none() => {
                Layout::TaggedStruct
            }
            Layout::Tuple if variant.fields.len() == 1 => Layout::Newtype,
            layout => layout,
        };
        let fields = parse_fields(&variant.fields, layout, &attrs, errors);
        let name = WrittenName::new(&variant.ident, &attrs, owner, true);
        Self { variant: Some(Variant { ident: &variant.ident, name, attrs }), layout, fields }
    }

    /// The fields that backends see, which is how the core numbers them.
    pub(crate) fn declared(&self) -> impl Iterator<Item = &Field<'a>> + Clone {
        self.fields.iter().filter(|field| field.presence != Presence::Skipped)
    }

    /// The fields that have a key of their own, with their numbers among the declared ones.
    pub(crate) fn keyed(&self) -> impl Iterator<Item = (usize, &Field<'a>)> + Clone {
        let has_key = |field: &Field<'_>| field.presence != Presence::Flattened && field.attrs.rest.is_none();
        self.declared().enumerate().filter(move |(_, field)| has_key(field))
    }

    /// The attributes of the variant, or of the struct.
    pub(crate) fn attrs<'s>(&'s self, item: &'s Item<'_>) -> &'s Attrs {
        self.variant.as_ref().map_or(&item.attrs, |variant| &variant.attrs)
    }
}

fn refuse_inner_attributes(data: &Data, errors: &mut Errors) {
    let inner: Vec<&syn::Attribute> = match data {
        Data::Struct(data) => data.fields.iter().flat_map(|field| &field.attrs).collect(),
        Data::Union(data) => data.fields.named.iter().flat_map(|field| &field.attrs).collect(),
        Data::Enum(data) => (data.variants.iter())
            .flat_map(|variant| {
                variant.attrs.iter().chain(variant.fields.iter().flat_map(|field| &field.attrs))
            })
            .collect(),
    };
    for attribute in inner.into_iter().filter(|attribute| attribute.path().is_ident("anno")) {
        errors.at(attribute.path().span(), "backends see only the stand-in; move this attribute there");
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
        let site = if field.ident.is_some() { Site::NamedField } else { Site::TupleField };
        let mut attrs = Attrs::parse(&field.attrs, site, errors);
        if let Some(with) = &mut attrs.with {
            crate::mirror::wrap_plain_parts(&mut with.value, &field.ty);
        }
        let presence = match layout {
            _ if attrs.skip.is_some() => Presence::Skipped,
            Layout::TaggedStruct => Presence::Flattened,
            Layout::Newtype | Layout::Text => Presence::Required,
            _ if attrs.flatten.is_some() => Presence::Flattened,
            _ if attrs.required.is_some() => Presence::Required,
            _ => Presence::Optional,
        };
        let key = match &field.ident {
            Some(ident) => WrittenName::new(ident, &attrs, owner, false),
            None => WrittenName { text: position.to_string(), span: field.ty.span() },
        };
        position += usize::from(presence != Presence::Skipped);
        let is_held = presence == Presence::Optional && crate::held::holds_default(&field.ty, &attrs);
        Field { member: Some(member), ty: &field.ty, key, attrs, presence, is_held }
    };
    fields.iter().zip(fields.members()).map(parse).collect()
}
