//! Matches stored types with Rust types once, so that each value can be read with no look at a key.
//!
//! The planner declines whatever is unusual, and the general reader then reads that value. So a plan need not cover
//! every rule, but a value that it does read must be what the general reader would give.

use std::any::TypeId;
use std::collections::HashMap;

use anno_core::__private::packed::{Container, Op, Plans, Record, is_reference, without_wrappers};
use anno_core::shape::{Enum, Fields, Kind, Layout, Shape, Tagging, Variant};

use crate::schema::{Entry, MOST_FLAGS, Role, Schema, Type, TypeRef};

/// Planning declines what lies deeper than this, so a hostile schema cannot exhaust the stack.
const DEEPEST: usize = 48;

/// The plans for one schema.
#[derive(Default)]
pub(crate) struct Planner {
    pub(crate) plans: Plans,
    known: HashMap<(TypeRef, TypeId), Op>,
    /// The most recent plan and what it was for. Most calls ask for it again, for the next item of a list.
    last: Option<((TypeRef, TypeId), Op)>,
}

impl Planner {
    /// How to read what is `stored` as `shape`.
    pub(crate) fn plan(&mut self, schema: &Schema, stored: TypeRef, shape: &'static Shape) -> Op {
        let question = (stored, shape.id());
        if let Some((_, op)) = self.last.filter(|(last, _)| *last == question) {
            return op;
        }
        let op = Planning { planner: self, schema, depth: 0 }.op(stored, shape);
        self.last = Some((question, op));
        op
    }
}

struct Planning<'a> {
    planner: &'a mut Planner,
    schema: &'a Schema,
    depth: usize,
}

impl<'a> Planning<'a> {
    fn op(&mut self, stored: TypeRef, shape: &'static Shape) -> Op {
        let Some((shape, true)) = without_wrappers(shape).filter(|_| self.depth < DEEPEST) else {
            return Op::Decline;
        };
        if let Some(&op) = self.planner.known.get(&(stored, shape.id())) {
            return op;
        }
        self.depth += 1;
        let op = self.new_op(stored, shape);
        self.depth -= 1;
        self.planner.known.insert((stored, shape.id()), op);
        op
    }

    fn new_op(&mut self, stored: TypeRef, shape: &'static Shape) -> Op {
        let (schema, pair) = (self.schema, (stored, shape.id()));
        let mut container = |make: fn(u32) -> Op, len, parts: &[(TypeRef, &'static Shape)]| {
            let index = self.planner.plans.containers.len();
            self.planner.plans.containers.push(Container::default());
            let op = self.announce(pair, make, index);
            let ops: Vec<Op> = parts.iter().map(|&(stored, shape)| self.op(stored, shape)).collect();
            self.planner.plans.containers[index] = Container { key: ops[0], item: ops[ops.len() - 1], len };
            op
        };
        match (&schema.types[stored], shape.kind()) {
            (&Type::Option(inner), Kind::Option(wanted)) => {
                container(Op::Option, None, &[(inner, wanted.get())])
            }
            // A choice can hold a null, which the rules would take for `None`.
            (Type::Choice(variants), Kind::Option(_))
                if variants.iter().any(|&(_, ty)| may_be_null(&schema.types[ty])) =>
            {
                Op::Decline
            }
            (_, Kind::Option(wanted)) => container(Op::Some, None, &[(stored, wanted.get())]),
            (&Type::List(item), Kind::List(list)) => container(Op::List, None, &[(item, list.item())]),
            (&Type::Array(len, item), Kind::List(list)) => {
                container(Op::List, Some(len), &[(item, list.item())])
            }
            (&Type::Map(key, value), Kind::Map(map)) => {
                container(Op::Map, None, &[(key, map.key()), (value, map.value())])
            }
            (Type::Record(_) | Type::Tuple(_), Kind::Struct(fields)) => {
                let index = self.planner.plans.records.len();
                self.planner.plans.records.push(None);
                let op = self.announce(pair, Op::Record, index);
                self.planner.plans.records[index] = self.table(stored, fields, fields.tag());
                op
            }
            (Type::Choice(variants), Kind::Enum(choices)) => {
                let index = self.planner.plans.choices.len();
                self.planner.plans.choices.push(Vec::new());
                let op = self.announce(pair, Op::Choice, index);
                self.planner.plans.choices[index] =
                    variants.iter().map(|(name, ty)| self.variant(name, *ty, choices)).collect();
                op
            }
            (Type::Flags(stored), Kind::Flags(flags)) => {
                let named = flags.flags().filter(|(name, _)| !name.is_empty()).take(MOST_FLAGS);
                let is_same = stored
                    .iter()
                    .map(|&(name, bits)| (schema.word(name), bits))
                    .eq(named.map(|(name, bits)| (Some(name), bits)));
                if is_same { Op::Unsigned } else { Op::Decline }
            }
            (Type::Bool, _) => Op::Bool,
            (Type::Byte, _) => Op::Byte,
            (Type::SignedByte, _) => Op::SignedByte,
            (Type::Unsigned, _) => Op::Unsigned,
            (Type::Signed, _) => Op::Signed,
            (Type::F32, _) => Op::F32,
            (Type::F64, _) => Op::F64,
            (Type::String, _) => Op::String,
            _ => Op::Decline,
        }
    }

    /// Registers a plan before its parts are planned, since a recursive type leads back to it.
    fn announce(&mut self, pair: (TypeRef, TypeId), make: fn(u32) -> Op, index: usize) -> Op {
        let op = index.try_into().map_or(Op::Decline, make);
        self.planner.known.insert(pair, op);
        op
    }

    /// The index of the variant called `name` and its plan, if `ty` is tagged as that variant would be now.
    fn variant(&mut self, name: &str, ty: TypeRef, choices: &Enum) -> Option<(usize, Record)> {
        let index = choices
            .variants()
            .iter()
            .position(|variant| variant.name() == name || variant.aliases().contains(&name))?;
        let variant: &'static Variant = &choices.variants()[index];
        let (schema, fields) = (self.schema, variant.fields());
        let is_unit = fields.layout() == Layout::Unit;
        let no_fields = || Record::new(fields, []);
        let record = match (choices.tagging(), &schema.types[ty]) {
            (Tagging::Tag(tag), _) => self.table(ty, fields, Some((tag, name))),
            (Tagging::Number, &Type::Number(number)) if variant.number() == Some(number) => no_fields(),
            (Tagging::ByName | Tagging::Untagged, Type::Word(word)) if is_unit && **word == *name => {
                no_fields()
            }
            (Tagging::ByName, Type::Record(entries)) if let Some(ty) = only(entries, name) => {
                self.content(ty, fields)
            }
            (Tagging::Adjacent { tag, content }, Type::Record(entries)) => {
                match self.without_tag(entries, Some((tag, name)))? {
                    [] if is_unit => no_fields(),
                    entries => self.content(only(entries, content)?, fields),
                }
            }
            (Tagging::Untagged, _) if !is_unit && !is_reference(fields) => self.content(ty, fields),
            _ => None,
        };
        Some((index, record?))
    }

    /// The fields of a variant, apart from any tag.
    fn content(&mut self, stored: TypeRef, fields: &'static Fields) -> Option<Record> {
        match (fields.layout(), fields.declared()) {
            (Layout::Newtype, [only]) => {
                Record::new(fields, [(fields.flat().pop()?, self.op(stored, only.shape()))])
            }
            _ => self.table(stored, fields, fields.tag()),
        }
    }

    fn table(
        &mut self,
        stored: TypeRef,
        fields: &'static Fields,
        tag: Option<(&str, &str)>,
    ) -> Option<Record> {
        let (schema, flat) = (self.schema, fields.flat());
        let found: Vec<_> = match &schema.types[stored] {
            Type::Tuple(types) if fields.layout() == Layout::Tuple && types.len() <= flat.len() => {
                flat.iter().zip(types.iter().copied()).collect()
            }
            Type::Record(entries) if fields.layout() != Layout::Tuple && entries.len() <= flat.len() + 1 => {
                let find = |entry: &Entry| {
                    let field = flat
                        .iter()
                        .find(|field| field.key() == &*entry.key || field.aliases().contains(&&*entry.key));
                    field
                        .filter(|_| matches!(entry.role, Role::Plain | Role::AbsentIfNull))
                        .map(|field| (field, entry.ty))
                };
                self.without_tag(entries, tag)?.iter().map(find).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let steps: Vec<_> =
            found.into_iter().map(|(field, ty)| (field.clone(), self.op(ty, field.shape()))).collect();
        Record::new(fields, steps)
    }

    /// The entries after the first, if that is the given tag's key and name.
    fn without_tag(&self, entries: &'a [Entry], tag: Option<(&str, &str)>) -> Option<&'a [Entry]> {
        let Some((key, name)) = tag else { return Some(entries) };
        let (first, rest) = entries.split_first()?;
        (*first.key == *key && self.schema.word(first.ty) == Some(name)).then_some(rest)
    }
}

/// The type of the only entry, if it is a plain one with this key.
fn only(entries: &[Entry], key: &str) -> Option<TypeRef> {
    match entries {
        [entry] if *entry.key == *key && entry.role == Role::Plain => Some(entry.ty),
        _ => None,
    }
}

fn may_be_null(ty: &Type) -> bool {
    matches!(ty, Type::Null | Type::Option(_) | Type::Choice(_))
}
