//! From shapes to syntax, following the rules of `read`.

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::any::TypeId;
use core::ops::Bound;

use hashbrown::{HashMap, HashSet};

use super::{Entry, NamedType, Names, Outline, Syntax, Table};
use crate::Value;
use crate::link::name_keys;
use crate::read::newtype_mode;
use crate::shape::{Enum, Fields, IntType, Kind, Layout, Mode, Range, Reach, Shape, Tagging, Variant};
use crate::units::{Joules, PREFIXES, Watts};

struct Builder {
    types: Vec<NamedType>,
    /// The mode of each of `types`. One that takes on `lenient` from its field is there twice.
    modes: Vec<Mode>,
    indices: HashMap<(TypeId, Mode), usize>,
    lower_case_names: HashSet<String>,
    holders_of_prototypes: Reach,
}

pub(super) fn outline(shape: &'static Shape) -> Outline {
    let mut builder = Builder {
        types: Vec::new(),
        modes: Vec::new(),
        indices: HashMap::new(),
        lower_case_names: HashSet::new(),
        holders_of_prototypes: Reach::new(shape, |shape| matches!(shape.kind(), Kind::Prototypes(_))),
    };
    let root = builder.syntax(shape, Mode::PLAIN, None);
    // Working on one type adds those that it uses, so that long chains of types need no stack.
    let mut next = 0;
    while let Some(&mode) = builder.modes.get(next) {
        let shape = builder.types[next].shape;
        builder.types[next].syntax = builder.definition(shape, mode);
        builder.types[next].parents =
            shape.field_groups().into_iter().flat_map(|fields| builder.parents(fields)).collect();
        next += 1;
    }
    Outline { root, types: builder.types }
}

impl Builder {
    fn syntax(&mut self, shape: &'static Shape, mode: Mode, range: Option<Range>) -> Syntax {
        let or_if_lenient = |strict, loose| match mode.has(Mode::LENIENT) {
            true => Syntax::Either(vec![strict, loose]),
            false => strict,
        };
        let mut item = |shape| Box::new(self.syntax(shape, mode.for_items(), None));
        match shape.kind() {
            Kind::Value => Syntax::Any,
            Kind::Bool => or_if_lenient(Syntax::Bool, Syntax::Integer { min: 0, max: Some(1) }),
            Kind::Int(ty) => or_if_lenient(integer(*ty, range), Syntax::Digits { is_integer: true }),
            Kind::F32 | Kind::F64 => or_if_lenient(
                Syntax::Float { is_single: matches!(shape.kind(), Kind::F32), range },
                Syntax::Digits { is_integer: false },
            ),
            Kind::Char => Syntax::Char,
            Kind::String => Syntax::String,
            Kind::Flags(flags) => Syntax::Flags(flags),
            Kind::Ref(target) => Syntax::Ref(target.get()),
            Kind::Option(inner) => Syntax::Nullable(self.syntax(inner.get(), mode, range).into()),
            Kind::List(list) => {
                let (len, is_set, is_sparse) = (list.fixed_len(), list.is_set(), mode.has(Mode::SPARSE));
                let whole = Syntax::List { item: item(list.item()), len, is_set, is_sparse };
                match mode.has(Mode::SINGLE_OR_LIST) {
                    true => Syntax::Either(vec![whole, *item(list.item())]),
                    false => whole,
                }
            }
            Kind::Map(map) => Syntax::Map { key: item(map.key()), value: item(map.value()) },
            Kind::Prototypes(of) => {
                let (shape, prototype) = (of.get(), self.syntax(of.get(), Mode::PLAIN, None).into());
                Syntax::Prototypes { shape, prototype, name_keys: name_keys(shape) }
            }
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
            let wanted = format!("{}{}", if mode.has(Mode::LENIENT) { "Lenient" } else { "" }, spelt(shape));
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
        let ignores_case = choices.ignores_case();
        let names = Names { written: variant.name(), aliases: variant.aliases(), ignores_case };
        let required = |names, syntax| Entry { names, syntax, is_required: true, field: None, parent: None };
        match choices.tagging() {
            Tagging::Tag(written) => {
                let mut table = self.table(variant.fields(), Mode::PLAIN);
                let tag = Names { written, aliases: &[], ignores_case };
                table.entries.insert(0, required(tag, Syntax::Word(names)));
                Syntax::Table(table)
            }
            _ if variant.fields().layout() == Layout::Unit => Syntax::Word(names),
            Tagging::Untagged => self.fields(variant.fields(), Mode::PLAIN),
            Tagging::ByName => Syntax::Table(Table {
                entries: vec![required(names, self.fields(variant.fields(), Mode::PLAIN))],
                by_key: true,
                by_position: false,
                allows_unknown: false,
                holds_prototypes: false,
            }),
        }
    }

    fn fields(&mut self, fields: &'static Fields, mode: Mode) -> Syntax {
        match (fields.layout(), fields.declared()) {
            (Layout::Newtype, [only]) => {
                self.syntax(only.shape(), newtype_mode(fields, only, mode), only.range())
            }
            _ => Syntax::Table(self.table(fields, mode)),
        }
    }

    fn table(&mut self, fields: &'static Fields, mode: Mode) -> Table {
        let inherited = fields.inherits_lenient && mode.has(Mode::LENIENT);
        let mut entries = Vec::new();
        for (field, owner) in fields.flat().into_iter().zip(owners(fields, None)) {
            let mode = field.mode.lenient_if(field.is_lenient() || inherited);
            entries.push(Entry {
                names: Names {
                    written: field.key(),
                    aliases: field.aliases(),
                    ignores_case: field.ignores_case(),
                },
                syntax: self.syntax(field.shape(), mode, field.range()),
                is_required: field.is_required(),
                parent: owner.map(|owner| self.index(owner, Mode::PLAIN)),
                field: Some(field),
            });
        }
        let is_tuple = fields.layout() == Layout::Tuple;
        Table {
            entries,
            by_key: !is_tuple,
            by_position: is_tuple || fields.is_positional(),
            allows_unknown: fields.allows_unknown(),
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

/// For each flat field, the flattened struct that declares it.
fn owners(fields: &'static Fields, owner: Option<&'static Shape>) -> Vec<Option<&'static Shape>> {
    let each = fields.declared().iter().map(|field| match field.flattened() {
        Some(parent) => owners(parent, Some(field.shape())),
        None => vec![owner],
    });
    each.flatten().collect()
}

fn integer(ty: IntType, range: Option<Range>) -> Syntax {
    let inclusive = |bound: Bound<&Value>, inward: i128| match bound {
        Bound::Included(end) => end.as_int(),
        Bound::Excluded(end) => end.as_int()?.checked_add(inward),
        Bound::Unbounded => None,
    };
    let min = range.as_ref().and_then(|range| inclusive(range.start(), 1));
    let max = range.as_ref().and_then(|range| inclusive(range.end(), -1));
    Syntax::Integer { min: min.unwrap_or(ty.min()), max: max.or(ty.max().try_into().ok()) }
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
    let is_unit = [TypeId::of::<Watts>(), TypeId::of::<Joules>()].contains(&shape.id());
    let Kind::Text(text) = shape.kind() else { return None };
    let (prefixes, symbol) = (PREFIXES.concat(), text.example().chars().last().filter(|_| is_unit)?);
    Some(format!(r"^\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*[{prefixes}]?{symbol}\s*$"))
}
