//! Builds an [`Outline`] from shapes. It mirrors the rules of the module `read`, so a new rule there needs its syntax
//! here.

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::any::TypeId;

use hashbrown::{HashMap, HashSet};

use super::play::{FunctionOutline, GroupOutline, Passed, Play, PlayOutline, PropertyOutline};
use super::{Entry, NamedType, Names, Outline, Syntax, Table};
use crate::any_entity::AnyEntity;
use crate::api::{Function, Group, Owner, Parameter, Property, ValueType};
use crate::impls::duration::{self, DurationText};
use crate::link::name_keys;
use crate::read::{may_be_null, newtype_mode};
use crate::shape::{
    Enum, Field, Fields, FlatField, HolderTypes, IntType, Kind, Layout, Mode, Range, Shape, Tagging, Variant,
};
use crate::units::{Joules, PREFIXES, Watts};

struct Builder {
    types: Vec<NamedType>,
    /// The mode in which each of `types` is read. A type that inherits `lenient` from its field is listed once for
    /// each mode.
    modes: Vec<Mode>,
    indices: HashMap<(TypeId, Mode), usize>,
    lower_case_names: HashSet<String>,
    holders_of_prototypes: HolderTypes,
}

pub(super) fn outline(shape: &'static Shape, play: Play) -> (Outline, PlayOutline) {
    let mut builder = Builder {
        types: Vec::new(),
        modes: Vec::new(),
        indices: HashMap::new(),
        lower_case_names: HashSet::new(),
        holders_of_prototypes: HolderTypes::new(shape, |shape| matches!(shape.kind(), Kind::Prototypes(_))),
    };
    let root = builder.syntax(shape, Mode::PLAIN, None);
    builder.define_from(0);
    // The root's types come first, so that their names do not depend on the types of events and functions.
    let (first_of_play, play) = (builder.types.len(), builder.play(play));
    builder.define_from(first_of_play);
    let plain = builder.indices.into_iter().filter(|((_, mode), _)| *mode == Mode::PLAIN);
    let indices = plain.map(|((id, _), index)| (id, index)).collect();
    (Outline { root, types: builder.types, indices }, play)
}

impl Builder {
    /// Describing a type queues the types that it uses, so that a long chain of types needs no recursion.
    fn define_from(&mut self, mut next: usize) {
        while let Some(&mode) = self.modes.get(next) {
            let shape = self.types[next].shape;
            self.types[next].syntax = self.definition(shape, mode);
            self.types[next].parents =
                shape.field_groups().into_iter().flat_map(|fields| self.parents(fields)).collect();
            next += 1;
        }
    }

    fn play(&mut self, declared: Play) -> PlayOutline {
        let events = match declared.events.map(Shape::kind) {
            Some(Kind::Enum(choices)) => {
                choices.variants().iter().map(|variant| (variant, self.event(choices, variant))).collect()
            }
            _ => Vec::new(),
        };
        let interface = declared.interface.map(|interface| interface());
        let groups = interface.iter().flat_map(|it| it.groups()).map(|group| self.group(group)).collect();
        let components = declared.components.map(|shape| self.syntax(shape, Mode::PLAIN, None));
        PlayOutline { declared, events, groups, components }
    }

    /// A handler gets the variant's fields, without the name that they would stand under.
    fn event(&mut self, choices: &Enum, variant: &'static Variant) -> Syntax {
        match choices.tagging() {
            _ if variant.fields().layout() == Layout::Unit => Syntax::Table(keyed_table(Vec::new())),
            Tagging::Tag(_) => self.variant(choices, variant),
            _ => self.fields(variant.fields(), Mode::PLAIN),
        }
    }

    fn group(&mut self, group: &Group) -> GroupOutline {
        if let Owner::Object(shape) | Owner::View(shape) = group.owner() {
            // The type may stand nowhere else.
            self.syntax(shape, Mode::PLAIN, None);
        }
        let functions = group.functions().iter().map(|function| self.function(function)).collect();
        let property = |property: &Property| PropertyOutline {
            getter: property.getter(),
            value: property.getter().result().map_or(Passed::Data(Syntax::Any), |ty| self.passed(ty)),
            setter: property.setter().map(|setter| self.function(setter)),
        };
        let properties = group.properties().iter().map(property).collect();
        GroupOutline {
            owner: group.owner(),
            name: group.name("game"),
            docs: group.docs().into(),
            functions,
            properties,
        }
    }

    fn function(&mut self, function: &'static Function) -> FunctionOutline {
        let parameter = |parameter: &'static Parameter| match parameter.field() {
            Some(field) => (parameter, Passed::Data(self.field(field, field.mode))),
            None => (parameter, self.passed(parameter.value_type())),
        };
        let parameters = function.parameters().iter().map(parameter).collect();
        FunctionOutline {
            function,
            parameters,
            results: function.results().into_iter().map(|ty| self.passed(ty)).collect(),
        }
    }

    fn passed(&mut self, ty: ValueType) -> Passed {
        match ty {
            ValueType::Reflected(shape) => Passed::Data(self.syntax(shape, Mode::PLAIN, None)),
            ValueType::Handle { name: "Entity", is_optional: false } => Passed::Data(Syntax::Entity),
            ValueType::Handle { name: "Entity", .. } => Passed::Data(Syntax::Nullable(Syntax::Entity.into())),
            ValueType::Handle { name, .. } => Passed::Handle(name),
        }
    }

    fn syntax(&mut self, shape: &'static Shape, mode: Mode, range: Option<Range>) -> Syntax {
        let or_if_lenient = |strict, loose| match mode.has(Mode::LENIENT) {
            true => Syntax::Either(vec![strict, loose]),
            false => strict,
        };
        let mut item = |shape| Box::new(self.syntax(shape, mode.for_items(), None));
        match shape.kind() {
            Kind::Value => Syntax::Any,
            Kind::Bool => or_if_lenient(Syntax::Bool, Syntax::Integer { min: 0, max: Some(1) }),
            Kind::Int(ty) => {
                let is_integer = !mode.has(Mode::TRUNCATE);
                let number = match integer(*ty, range) {
                    whole @ Syntax::Integer { min, max } if !is_integer => {
                        Syntax::Either(vec![whole, Syntax::Fraction { min, max }])
                    }
                    whole => whole,
                };
                or_if_lenient(number, Syntax::Digits { is_integer })
            }
            Kind::F32 | Kind::F64 => or_if_lenient(
                Syntax::Float { is_single: matches!(shape.kind(), Kind::F32), range },
                Syntax::Digits { is_integer: false },
            ),
            Kind::Char => Syntax::Char,
            Kind::String if shape.id() == TypeId::of::<AnyEntity>() => Syntax::Entity,
            Kind::String => Syntax::String,
            Kind::Text(text) if text.example().is_empty() => Syntax::String,
            Kind::Flags(flags) => Syntax::Flags(flags),
            Kind::Ref(target) => Syntax::Ref(target.get()),
            Kind::Option(inner) if mode.has(Mode::EMPTY_IS_NONE) => {
                let empty = Syntax::Word(Names { written: "", aliases: &[], ignores_case: false });
                Syntax::Nullable(Syntax::Either(vec![*item(inner.get()), empty]).into())
            }
            Kind::Option(inner) => Syntax::Nullable(self.syntax(inner.get(), mode, range).into()),
            Kind::List(list) => {
                let (len, is_set, is_sparse) = (list.fixed_len(), list.is_set(), mode.has(Mode::SPARSE));
                let whole = Syntax::List { item: item(list.item()), len, is_set, is_sparse };
                match mode.has(Mode::SINGLE_OR_LIST) {
                    true => Syntax::Either(vec![whole, *item(list.item())]),
                    false => whole,
                }
            }
            Kind::Map(map) => {
                let key = self.syntax(map.key(), mode.for_keys(), None).into();
                Syntax::Map { key, value: self.syntax(map.value(), mode.for_items(), None).into() }
            }
            Kind::Prototypes(of) => {
                let (shape, prototype) = (of.get(), self.syntax(of.get(), Mode::PLAIN, None).into());
                Syntax::Prototypes { shape, prototype, name_keys: name_keys(shape) }
            }
            Kind::Struct(fields) if fields.is_library_wrapper() => self.fields(fields, mode),
            Kind::Struct(fields) if fields.layout() == Layout::Tuple && fields.inherits_lenient => {
                self.fields(fields, mode)
            }
            Kind::Struct(fields) if fields.inherits_lenient => {
                Syntax::Named(self.index(shape, mode.for_items()))
            }
            Kind::Struct(_) | Kind::Enum(_) | Kind::Text(_) => Syntax::Named(self.index(shape, Mode::PLAIN)),
        }
    }

    fn index(&mut self, shape: &'static Shape, mode: Mode) -> usize {
        *self.indices.entry((shape.id(), mode)).or_insert_with(|| {
            let prefix = |flag, word| if mode.has(flag) { word } else { "" };
            let wanted =
                [prefix(Mode::LENIENT, "Lenient"), prefix(Mode::TRUNCATE, "Truncated"), &spelt(shape)]
                    .concat();
            let (mut name, mut number) = (wanted.clone(), 1);
            while !self.lower_case_names.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{wanted}_{number}");
            }
            self.types.push(NamedType { name, shape, syntax: Syntax::Any, parents: Vec::new() });
            self.modes.push(mode);
            self.types.len() - 1
        })
    }

    fn definition(&mut self, shape: &'static Shape, mode: Mode) -> Syntax {
        match shape.kind() {
            Kind::Text(text) => Syntax::Text { example: text.example(), pattern: unit_pattern(shape) },
            Kind::Enum(choices) => Syntax::Variants(
                choices.variants().iter().map(|variant| (variant, self.variant(choices, variant))).collect(),
            ),
            _ => self.fields(shape.variant_fields(0), mode),
        }
    }

    fn variant(&mut self, choices: &Enum, variant: &'static Variant) -> Syntax {
        let names = names_of(choices, variant);
        let (fields, is_unit) = (variant.fields(), variant.fields().layout() == Layout::Unit);
        match choices.tagging() {
            Tagging::Tag(_) | Tagging::Adjacent { .. } => self
                .with_enums(&|this| this.tagged_table(choices, variant), &enums_beside_tag(choices, variant)),
            Tagging::Number => Syntax::Number(variant.number().unwrap_or_default()),
            _ if is_unit => Syntax::Word(names),
            Tagging::Untagged => self.fields(fields, Mode::PLAIN),
            Tagging::ByName => {
                Syntax::Table(keyed_table(vec![required(names, self.fields(fields, Mode::PLAIN))]))
            }
        }
    }

    /// The table of a variant that has a tag, without the keys of any enum that the variant flattens.
    fn tagged_table(&mut self, choices: &Enum, variant: &'static Variant) -> Table {
        let key = |written| Names { written, aliases: &[], ignores_case: choices.ignores_case() };
        let fields = variant.fields();
        let mut table = match choices.content_key() {
            None => self.table(fields, Mode::PLAIN),
            Some(_) if fields.layout() == Layout::Unit => keyed_table(Vec::new()),
            Some(content) => keyed_table(vec![Entry {
                is_required: !fields.wrapped().is_some_and(may_be_null),
                ..required(key(content), self.fields(fields, Mode::PLAIN))
            }]),
        };
        let is_default = choices.default_variant().is_some_and(|default| default.name() == variant.name());
        let name = Syntax::Word(names_of(choices, variant));
        let tag = required(key(choices.tag().unwrap_or_default()), name);
        table.entries.insert(0, Entry { is_required: !is_default, ..tag });
        table
    }

    /// Combines the table that `own` makes with each variant of its flattened `enums`. The result has one table for
    /// each combination.
    fn with_enums(&mut self, own: &dyn Fn(&mut Self) -> Table, enums: &[&'static Enum]) -> Syntax {
        let [choices, later @ ..] = enums else { return Syntax::Table(own(self)) };
        let variant = |variant: &'static Variant| {
            let joined = |this: &mut Self| {
                let (mut table, added) = (own(this), this.tagged_table(choices, variant));
                table.entries.extend(added.entries);
                table.flattened.extend(added.flattened);
                table.allowed_keys.extend(added.allowed_keys);
                table.by_position = false;
                table
            };
            (variant, self.with_enums(&joined, &[&enums_beside_tag(choices, variant), later].concat()))
        };
        Syntax::Variants(choices.variants().iter().map(variant).collect())
    }

    fn field(&mut self, field: &Field, mode: Mode) -> Syntax {
        let syntax = self.syntax(field.shape(), mode, field.range());
        if let Some((min, max)) = field.len_bounds() { bounded(syntax, min, max) } else { syntax }
    }

    fn fields(&mut self, fields: &'static Fields, mode: Mode) -> Syntax {
        match (fields.layout(), fields.declared()) {
            (Layout::Newtype, [only]) => self.field(only, newtype_mode(fields, only, mode)),
            _ => self.with_enums(&|this| this.table(fields, mode), &enums_of(fields)),
        }
    }

    fn table(&mut self, fields: &'static Fields, mode: Mode) -> Table {
        let own_key = |written| Names { written, aliases: &[], ignores_case: fields.any_case };
        let tag = fields.tag().map(|(key, name)| {
            let syntax = Syntax::Word(own_key(name));
            Entry { names: own_key(key), syntax, is_required: false, field: None, parent: None }
        });
        let mut entry = |field: FlatField, owner: Option<&'static Shape>| Entry {
            names: Names {
                written: field.key(),
                aliases: field.aliases(),
                ignores_case: field.ignores_case(),
            },
            syntax: self
                .field(&field, field.mode.with(fields.shared_mode(mode)).lenient_if(field.is_lenient())),
            is_required: field.is_required(),
            parent: owner.map(|owner| self.index(owner, Mode::PLAIN)),
            field: Some(field),
        };
        let keyed =
            fields.flat().into_iter().zip(owners(fields, None)).map(|(field, owner)| entry(field, owner));
        let entries = tag.into_iter().chain(keyed).collect();
        let rest = fields.rest().map(|rest| entry(rest, None).into());
        let is_tuple = fields.layout() == Layout::Tuple;
        let parents = fields.declared().iter().filter(|field| field.flattened().is_some());
        Table {
            entries,
            flattened: parents.map(|field| self.index(field.shape(), Mode::PLAIN)).collect(),
            by_key: !is_tuple,
            by_position: is_tuple || fields.is_positional(),
            allows_unknown: fields.allows_unknown() && !fields.has_rest,
            allowed_keys: fields.allowed_keys().into_iter().map(own_key).collect(),
            rest,
            holds_prototypes: fields
                .declared()
                .iter()
                .any(|field| self.holders_of_prototypes.includes(field.shape())),
        }
    }

    fn parents(&mut self, fields: &'static Fields) -> Vec<usize> {
        let mut parents = Vec::new();
        for field in fields.declared() {
            if let Some(inner) = field.flattened() {
                parents.push(self.index(field.shape(), Mode::PLAIN));
                parents.extend(self.parents(inner));
            }
        }
        parents
    }
}

fn enums_of(fields: &Fields) -> Vec<&'static Enum> {
    fields.flattened_enums().into_iter().map(|(_, choices)| choices).collect()
}

/// The enums that a variant flattens into the table that has its tag.
fn enums_beside_tag(choices: &Enum, variant: &Variant) -> Vec<&'static Enum> {
    if choices.content_key().is_none() { enums_of(variant.fields()) } else { Vec::new() }
}

fn names_of(choices: &Enum, variant: &Variant) -> Names {
    Names { written: variant.name(), aliases: variant.aliases(), ignores_case: choices.ignores_case() }
}

/// A required entry that is no field.
fn required(names: Names, syntax: Syntax) -> Entry {
    Entry { names, syntax, is_required: true, field: None, parent: None }
}

/// A table of just these keys.
fn keyed_table(entries: Vec<Entry>) -> Table {
    Table {
        entries,
        flattened: Vec::new(),
        by_key: true,
        by_position: false,
        allows_unknown: false,
        allowed_keys: Vec::new(),
        rest: None,
        holds_prototypes: false,
    }
}

fn bounded(syntax: Syntax, min: usize, max: Option<usize>) -> Syntax {
    match syntax {
        Syntax::Nullable(inner) => Syntax::Nullable(bounded(*inner, min, max).into()),
        // This is `single_or_list`, where one item alone has a length of 1.
        Syntax::Either(mut ways) => {
            let list = bounded(ways.remove(0), min, max);
            if min > 1 || max == Some(0) {
                list
            } else {
                Syntax::Either([list].into_iter().chain(ways).collect())
            }
        }
        inner => Syntax::Bounded { inner: inner.into(), min, max },
    }
}

/// For each flat field, the flattened struct that declares it.
fn owners(fields: &'static Fields, owner: Option<&'static Shape>) -> Vec<Option<&'static Shape>> {
    let each = fields.declared().iter().map(|field| match field.flattened() {
        Some(parent) => owners(parent, Some(field.shape())),
        None if !field.has_key() => Vec::new(),
        None => vec![owner],
    });
    each.flatten().collect()
}

fn integer(ty: IntType, range: Option<Range>) -> Syntax {
    let (min, max) = range.map_or((None, None), |range| range.integers());
    let (min, max) = (min.unwrap_or(ty.min()), max.or(ty.max().try_into().ok()));
    if ty.has_zero() {
        return Syntax::Integer { min, max };
    }
    let below = Syntax::Integer { min, max: Some(max.map_or(-1, |max| max.min(-1))) };
    let above = Syntax::Integer { min: min.max(1), max };
    match (min < 0, max.is_none_or(|max| max > 0)) {
        (true, true) => Syntax::Either(vec![above, below]),
        (true, false) => below,
        (false, _) => above,
    }
}

/// A type's name with those of its arguments, as in `PairOfItemAndU8`.
fn spelt(shape: &Shape) -> String {
    let arguments = match shape.kind() {
        Kind::Option(inner) | Kind::Ref(inner) | Kind::Prototypes(inner) => vec![inner.get()],
        Kind::List(list) => vec![list.item()],
        _ => shape.arguments().iter().map(|argument| argument.get()).collect(),
    };
    let mut letters = shape.name().chars().filter(|&c| c.is_alphanumeric() || c == '_');
    // A capital also keeps a name apart from those that tools know, such as `table`.
    let mut name: String =
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect();
    for (position, argument) in arguments.into_iter().enumerate() {
        name += if position == 0 { "Of" } else { "And" };
        name += &spelt(argument);
    }
    name
}

fn unit_pattern(shape: &Shape) -> Option<String> {
    if shape.id() == TypeId::of::<DurationText>() {
        let symbols = duration::UNITS.map(|(symbol, _)| symbol).join("|");
        return Some(format!(r"^\s*(([0-9]+\.?[0-9]*|\.[0-9]+)\s*({symbols})\s*)+$"));
    }
    let is_unit = [TypeId::of::<Watts>(), TypeId::of::<Joules>()].contains(&shape.id());
    let Kind::Text(text) = shape.kind() else { return None };
    let (prefixes, symbol) = (PREFIXES.concat(), text.example().chars().last().filter(|_| is_unit)?);
    Some(format!(r"^\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*[{prefixes}]?{symbol}\s*$"))
}
