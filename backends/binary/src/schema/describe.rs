//! Derives the schema of a file from the shape of a Rust type.

use std::any::TypeId;
use std::collections::{HashMap, VecDeque};

use anno_core::__private::packed::without_wrappers;
use anno_core::Value;
use anno_core::shape::{Enum, Fields, FlatField, Kind, Layout, Shape, Tagging, Variant};

use super::{Entry, MOST_FLAGS, Role, Schema, Type, TypeRef, scalar};

/// The variants of the choice that a free-form `Value` is.
pub(crate) mod any {
    pub(crate) const NULL: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const INT: u8 = 2;
    pub(crate) const FLOAT: u8 = 3;
    pub(crate) const STRING: u8 = 4;
    pub(crate) const LIST: u8 = 5;
    pub(crate) const MAP: u8 = 6;
}

pub(crate) struct Description {
    pub(crate) schema: Schema,
    /// Whether the type has a part that the writing rules may refuse for a reason that the encoder does not
    /// look for, such as a `rest` map that has a field's key.
    pub(crate) needs_review: bool,
}

impl Description {
    pub(crate) fn of(shape: &'static Shape) -> Self {
        let mut describer = Describer {
            schema: Schema::new(),
            known: HashMap::new(),
            pending: VecDeque::new(),
            needs_review: false,
        };
        describer.schema.root = describer.reference(shape);
        // Defining one type adds those that it uses, so that long chains of types need no stack.
        while let Some((ty, shape)) = describer.pending.pop_front() {
            describer.schema.types[ty] = describer.definition(ty, shape);
        }
        Self { schema: describer.schema, needs_review: describer.needs_review }
    }
}

struct Describer {
    schema: Schema,
    known: HashMap<TypeId, TypeRef>,
    pending: VecDeque<(TypeRef, &'static Shape)>,
    needs_review: bool,
}

impl Describer {
    fn add(&mut self, ty: Type) -> TypeRef {
        self.schema.types.push(ty);
        self.schema.types.len() - 1
    }

    fn word(&mut self, text: &str) -> TypeRef {
        self.add(Type::Word(text.into()))
    }

    fn reference(&mut self, shape: &'static Shape) -> TypeRef {
        // A wrapper that holds only itself has no values.
        let Some((shape, is_plain)) = without_wrappers(shape) else {
            return self.add(Type::Choice(Vec::new()));
        };
        self.needs_review |= !is_plain;
        match shape.kind() {
            Kind::Bool => scalar::BOOL,
            Kind::Int(int) => {
                (if int.min() < 0 { scalar::I8 } else { scalar::U8 }) + int.bytes().ilog2() as usize
            }
            Kind::F32 => scalar::F32,
            Kind::F64 => scalar::F64,
            Kind::Char | Kind::String | Kind::Text(_) | Kind::Ref(_) => scalar::STRING,
            _ if let Some(&ty) = self.known.get(&shape.id()) => ty,
            _ => {
                let ty = self.add(Type::Null);
                self.known.insert(shape.id(), ty);
                self.pending.push_back((ty, shape));
                ty
            }
        }
    }

    /// The definition of the type that `this` refers to.
    fn definition(&mut self, this: TypeRef, shape: &'static Shape) -> Type {
        match shape.kind() {
            Kind::Option(inner) => {
                self.needs_review |= may_be_null(inner.get());
                Type::Option(self.reference(inner.get()))
            }
            Kind::List(list) => match list.fixed_len() {
                Some(len) => Type::Array(len, self.reference(list.item())),
                None => Type::List(self.reference(list.item())),
            },
            Kind::Map(map) => {
                self.needs_review |= !is_plain_key(map.key());
                Type::Map(self.reference(map.key()), self.reference(map.value()))
            }
            Kind::Prototypes(of) => Type::Map(scalar::STRING, self.reference(of.get())),
            Kind::Struct(fields) => self.table(fields, fields.tag()),
            Kind::Enum(choices) => Type::Choice(
                choices
                    .variants()
                    .iter()
                    .map(|variant| (variant.name().into(), self.variant(choices, variant)))
                    .collect(),
            ),
            Kind::Flags(flags) => {
                let named = flags.flags().filter(|(name, _)| !name.is_empty()).take(MOST_FLAGS);
                Type::Flags(named.map(|(name, bits)| (self.word(name), bits)).collect())
            }
            Kind::Value => {
                let (list, map) = (self.add(Type::List(this)), self.add(Type::Map(this, this)));
                let variants =
                    [scalar::NULL, scalar::BOOL, scalar::I128, scalar::F64, scalar::STRING, list, map];
                Type::Choice(variants.map(|ty| ("".into(), ty)).into())
            }
            other => unreachable!("the binary format has no type for {other:?}"),
        }
    }

    /// A variant as it is written, with its tag or under its name.
    fn variant(&mut self, choices: &Enum, variant: &'static Variant) -> TypeRef {
        let (name, fields) = (variant.name(), variant.fields());
        let is_unit = fields.layout() == Layout::Unit;
        let ty = match choices.tagging() {
            Tagging::Tag(tag) => self.table(fields, Some((tag, name))),
            Tagging::Adjacent { tag, content } => {
                let mut entries = vec![plain(tag, self.word(name))];
                entries.extend((!is_unit).then(|| plain(content, self.content(fields))));
                Type::Record(entries)
            }
            Tagging::Number => Type::Number(variant.number().expect("a numbered variant has a number")),
            Tagging::ByName | Tagging::Untagged if is_unit => Type::Word(name.into()),
            Tagging::ByName => Type::Record(vec![plain(name, self.content(fields))]),
            Tagging::Untagged => return self.content(fields),
            other => unreachable!("the binary format has no type for {other:?}"),
        };
        self.add(ty)
    }

    /// The fields of a variant, apart from any tag.
    fn content(&mut self, fields: &'static Fields) -> TypeRef {
        if let (Layout::Newtype, [only]) = (fields.layout(), fields.declared()) {
            self.needs_review |= only.takes_empty_as_none();
            return self.reference(only.shape());
        }
        let ty = self.table(fields, fields.tag());
        self.add(ty)
    }

    fn table(&mut self, fields: &'static Fields, tag: Option<(&str, &str)>) -> Type {
        let flat = fields.flat_with_rest();
        self.needs_review |= flat.iter().any(|field| field.is_rest() || field.takes_empty_as_none());
        if fields.layout() == Layout::Tuple {
            return Type::Tuple(flat.iter().map(|field| self.reference(field.shape())).collect());
        }
        let mut entries = Vec::from_iter(tag.map(|(key, name)| plain(key, self.word(name))));
        for field in &flat {
            entries.push(Entry {
                key: field.key().into(),
                ty: self.reference(field.shape()),
                role: role(field),
            });
        }
        Type::Record(entries)
    }
}

fn plain(key: &str, ty: TypeRef) -> Entry {
    Entry { key: key.into(), ty, role: Role::Plain }
}

fn role(field: &FlatField) -> Role {
    match field.shape().kind() {
        _ if field.is_rest() => Role::Rest,
        _ if field.flattened_enum().is_some() => Role::Flattened,
        Kind::Option(_) | Kind::Value if field.default_value() == Some(Value::Null) => Role::AbsentIfNull,
        _ => Role::Plain,
    }
}

/// Whether a value of this type might be written as a null. It errs towards yes.
fn may_be_null(shape: &'static Shape) -> bool {
    without_wrappers(shape).is_some_and(|(shape, _)| match shape.kind() {
        Kind::Enum(choices) => choices.tagging() == Tagging::Untagged,
        kind => matches!(kind, Kind::Option(_) | Kind::Value),
    })
}

/// Whether every value of this type is a string or an integer, and no two are the same one.
fn is_plain_key(shape: &'static Shape) -> bool {
    match shape.kind() {
        Kind::Enum(choices) => {
            matches!(choices.tagging(), Tagging::ByName | Tagging::Number)
                && choices.variants().iter().all(|variant| variant.fields().layout() == Layout::Unit)
        }
        kind => matches!(kind, Kind::Bool | Kind::Int(_) | Kind::Char | Kind::String | Kind::Ref(_)),
    }
}
