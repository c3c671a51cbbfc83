//! Fast paths for a script's commonest reads and writes of a field. They need no `Reader` and do not allocate.
//!
//! No function here reports a problem. Each may decline, and the caller then uses [`inspect`](super::inspect) or
//! [`edit`](super::edit()), which give the result or the error.

use alloc::{borrow::ToOwned, string::String};

use super::Form;
use super::place::{position, scalar};
use crate::erased::{Dynamic, PartMut, View, ViewMut};
use crate::read::Token;
use crate::shape::{Field, Fields, FoundField, Kind, Layout, Shape};
use crate::{Reflect, Segment};

/// Comparing a name with this many constant keys is quicker than hashing it.
const FEW_FIELDS: usize = 12;

/// A scalar, or the sort of a table without its content.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Shallow<'a> {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a str),
    /// A list, a set or a tuple, of this length.
    List(usize),
    Table,
    /// A table that stands in [`Prototypes`](crate::Prototypes).
    Prototype,
}

/// The scalar that `value` is, or its sort of table. Gives `None` where [`inspect`](super::inspect) is needed.
#[inline(always)]
pub fn shallow(value: &dyn Dynamic) -> Option<Shallow<'_>> {
    scalar_or(value, || shallow_at(value, ReachedBy::Plain, None), |found| found)
}

/// As [`shallow`], for the part of `value` under `key`. Lists count from 1.
///
/// It gives a table only where the key is [spelt as it is written](super::Place::written_key).
#[inline(never)]
pub fn shallow_part<'a>(value: &'a dyn Dynamic, key: Segment<'_>) -> Option<Shallow<'a>> {
    let (part, reached_by) = step(value, &key)?;
    let name = if let Segment::Name(name) = key { Some(name.as_bytes()) } else { None };
    scalar_or(part, || shallow_at(part, reached_by, name), |found| found)
}

/// As [`shallow_part`] for a name, and fastest for a field that the struct declares itself. The result is passed to
/// `then`, so that the compiler can specialize `then` for each sort of value.
#[inline(always)]
pub fn shallow_named<'a, R>(
    value: &'a dyn Dynamic,
    name: &[u8],
    then: impl FnOnce(Option<Shallow<'a>>) -> R,
) -> R {
    match own_field(value, name) {
        Some((part, field)) => {
            scalar_or(part, || shallow_at(part, ReachedBy::Field(field), Some(name)), then)
        }
        None => then(str::from_utf8(name).ok().and_then(|name| shallow_part(value, Segment::Name(name)))),
    }
}

/// [`shallow_named`] compiled for one small struct. It gives `None` unless `name` is the key of one of its fields.
#[inline(always)]
pub fn shallow_field<'a, T: Reflect, R>(
    value: &'a T,
    name: &[u8],
    then: impl FnOnce(Option<Shallow<'a>>) -> R,
) -> Option<R> {
    with_field::<T, R>(
        name,
        #[inline(always)]
        |slot, field| {
            let View::Compound(compound) = value.__view() else { return None };
            let part = compound.part(slot)?.into_plain()?;
            Some(scalar_or(part, || shallow_at(part, ReachedBy::Field(field), Some(name)), then))
        },
    )
}

/// The fields of a struct that has few, or else none.
const fn few_fields(shape: &Shape) -> &'static [Field] {
    match shape.fields() {
        Some(fields) if matches!(fields.layout(), Layout::Named) && fields.declared().len() <= FEW_FIELDS => {
            fields.declared()
        }
        _ => &[],
    }
}

/// Calls `then` with the field that has this key, and its index. The search is unrolled, so each field gets an
/// inlined copy of `then` in which its type is known. A loop would need dynamic dispatch.
#[inline(always)]
fn with_field<T: Reflect, R>(
    name: &[u8],
    then: impl FnOnce(usize, &'static Field) -> Option<R>,
) -> Option<R> {
    let fields = const { few_fields(T::SHAPE) };
    macro_rules! try_slots {
        ($($slot:literal)*) => {$(
            if const { few_fields(T::SHAPE).len().saturating_sub($slot) != 0 } {
                let field = &fields[$slot];
                if field.has_key() && field.key().as_bytes() == name {
                    return then($slot, field);
                }
            }
        )*};
    }
    try_slots!(0 1 2 3 4 5 6 7 8 9 10 11);
    None
}

/// The part of `value` under `key`, for a step in the middle of a path.
#[inline]
pub fn part<'a>(value: &'a dyn Dynamic, key: Segment<'_>) -> Option<&'a dyn Dynamic> {
    if let Segment::Name(name) = key
        && let Some((part, _)) = own_field(value, name.as_bytes())
    {
        return Some(part);
    }
    step(value, &key).map(|(part, _)| part)
}

#[inline(always)]
fn own_field<'a>(value: &'a dyn Dynamic, name: &[u8]) -> Option<(&'a dyn Dynamic, &'static Field)> {
    let View::Compound(compound) = &value.__erased() else { return None };
    let fields = compound.shape.fields().filter(|fields| is_named(fields))?;
    let found = fields.find(name).filter(|found| found.slot < fields.declared().len())?;
    Some((compound.part(found.slot)?.into_plain()?, found.field))
}

#[inline(always)]
fn scalar_or<'a, R>(
    value: &'a dyn Dynamic,
    other: impl FnOnce() -> Option<Shallow<'a>>,
    then: impl FnOnce(Option<Shallow<'a>>) -> R,
) -> R {
    match &value.__erased() {
        View::F32(value) => then(Some(Shallow::Float((*value).into()))),
        View::F64(value) => then(Some(Shallow::Float(*value))),
        View::Int(value) => then(value.to_i64().map(Shallow::Int)),
        View::Bool(value) => then(Some(Shallow::Bool(*value))),
        View::Str(text) => then(Some(Shallow::Str(text))),
        _ => then(other()),
    }
}

#[inline(always)]
fn is_named(fields: &Fields) -> bool {
    fields.layout() == Layout::Named
}

/// How the last key of a path led to its value.
#[derive(Clone, Copy)]
enum ReachedBy {
    Plain,
    Field(&'static Field),
    Prototype,
}

/// The value inside any options, pointers and transparent wrappers. Gives `None` for an object.
#[inline(always)]
fn unwrapped(mut value: &dyn Dynamic) -> Option<(&dyn Dynamic, View<'_>)> {
    loop {
        value = match value.__erased() {
            View::Some(inner) | View::Pointer(inner) => inner,
            View::Compound(compound) if compound.shape.is_object() => return None,
            View::Compound(compound) if compound.shape.is_transparent() => compound.part(0)?.into_plain()?,
            view => return Some((value, view)),
        };
    }
}

#[inline(never)]
fn step<'a>(value: &'a dyn Dynamic, key: &Segment<'_>) -> Option<(&'a dyn Dynamic, ReachedBy)> {
    const ABSENT: &dyn Dynamic = &None::<bool>;
    let (value, view) = unwrapped(value)?;
    match (view, value.shape().kind(), *key) {
        (View::Compound(compound), Kind::Struct(_) | Kind::Enum(_), Segment::Name(name))
            if compound.fields().layout() == Layout::Named && compound.wrapping_name().is_none() =>
        {
            let found = compound.fields().find(name.as_bytes())?;
            Some((compound.slot(found.slot)?.into_plain()?, ReachedBy::Field(found.field)))
        }
        (View::Compound(tuple), Kind::Struct(fields), Segment::Index(_))
            if fields.layout() == Layout::Tuple =>
        {
            Some((tuple.part(fields.at(position(*key, 1)?)?.slot)?.into_plain()?, ReachedBy::Plain))
        }
        (View::List(_), Kind::List(list), _) if list.is_set() => None,
        (View::List(list), _, Segment::Index(_)) => {
            Some((position(*key, 1).and_then(|at| list.item(at)).unwrap_or(ABSENT), ReachedBy::Plain))
        }
        (View::Map(map), Kind::Prototypes(of), _) if !of.get().ignores_name_case() => {
            Some((map.lookup(*key).unwrap_or(ABSENT), ReachedBy::Prototype))
        }
        (View::Map(map), Kind::Map(shape), _)
            if matches!(
                (shape.key().kind(), key),
                (Kind::String, Segment::Name(_)) | (Kind::Int(_), Segment::Index(_))
            ) =>
        {
            Some((map.lookup(*key).unwrap_or(ABSENT), ReachedBy::Plain))
        }
        _ => None,
    }
}

#[inline(never)]
fn shallow_at<'a>(value: &'a dyn Dynamic, reached_by: ReachedBy, name: Option<&[u8]>) -> Option<Shallow<'a>> {
    let table = match unwrapped(value)?.1 {
        View::None => return Some(Shallow::None),
        View::Bool(value) => return Some(Shallow::Bool(value)),
        View::Int(value) => return value.to_i64().map(Shallow::Int),
        View::F32(value) => return Some(Shallow::Float(value.into())),
        View::F64(value) => return Some(Shallow::Float(value)),
        View::Str(text) => return Some(Shallow::Str(text)),
        View::List(list) => Shallow::List(list.count()),
        View::Map(_) => Shallow::Table,
        View::Compound(compound) => match (compound.variant(), compound.fields().layout()) {
            _ if let Some(number) = compound.number() => return Some(Shallow::Int(number)),
            (Some(variant), Layout::Unit) if compound.tag().is_none() => {
                return Some(Shallow::Str(variant.name()));
            }
            (_, Layout::Named) | (None, Layout::Unit) => Shallow::Table,
            (None, Layout::Tuple) => Shallow::List(compound.fields().declared().len()),
            _ => return None,
        },
        _ => return None,
    };
    match (reached_by, table) {
        (ReachedBy::Field(field), _) if name != Some(field.key().as_bytes()) => None,
        (ReachedBy::Prototype, Shallow::Table) => Some(Shallow::Prototype),
        (ReachedBy::Prototype, _) => None,
        _ => Some(table),
    }
}

/// The fields of a struct that has no validator to run when one of them changes.
#[inline(always)]
fn unvalidated_fields(shape: &Shape) -> Option<&'static Fields> {
    shape.fields().filter(|fields| is_named(fields) && !fields.validated_parents && !shape.is_validated())
}

#[inline(always)]
fn slot_mut(whole: ViewMut<'_>, slot: usize) -> Option<&mut dyn Dynamic> {
    let ViewMut::Compound(compound) = whole else { return None };
    match compound.__field_mut(slot)? {
        PartMut::Plain(part) => Some(part),
        PartMut::StandIn(_proxy) => None,
    }
}

/// A field that the struct declares itself, if [no validator of the struct](unvalidated_fields) must run. The caller must
/// run the field's own check.
#[inline(always)]
fn field_mut<'a>(value: &'a mut dyn Dynamic, name: &[u8]) -> Option<(&'a mut dyn Dynamic, FoundField)> {
    let fields = unvalidated_fields(value.shape())?;
    let found = fields.find(name).filter(|found| found.slot < fields.declared().len())?;
    Some((slot_mut(value.__erased_mut(), found.slot)?, found))
}

/// The part of `value` under `key`, if a change inside it needs no check here.
#[inline]
pub fn part_mut<'a>(value: &'a mut dyn Dynamic, key: Segment<'_>) -> Option<&'a mut dyn Dynamic> {
    let Segment::Name(name) = key else { return None };
    field_mut(value, name.as_bytes()).filter(|(_, found)| found.field.check.is_none()).map(|(part, _)| part)
}

/// Sets a field of `holder` that is a number, a `bool` or a `String`. Gives `false`, with nothing changed, where
/// [`edit`](super::edit()) is needed.
#[inline(always)]
pub fn set_plain(holder: &mut dyn Dynamic, name: &[u8], token: &Token<'_>) -> bool {
    let Some((value, FoundField { field, .. })) = field_mut(holder, name) else { return false };
    overwrite_field(value, token, field)
}

/// [`set_plain`] compiled for one small struct. It gives `None` unless `name` is the key of one of its fields.
#[inline(always)]
pub fn set_field<T: Reflect>(holder: &mut T, name: &[u8], token: &Token<'_>) -> Option<bool> {
    unvalidated_fields(T::SHAPE)?;
    with_field::<T, bool>(
        name,
        #[inline(always)]
        |slot, field| Some(overwrite_field(slot_mut(holder.__view_mut(), slot)?, token, field)),
    )
}

#[inline(always)]
fn overwrite_field(value: &mut dyn Dynamic, token: &Token<'_>, field: &Field) -> bool {
    if field.check.is_none() { overwrite(value, token) } else { overwrite_checked(value, token, field) }
}

#[inline(always)]
fn overwrite(value: &mut dyn Dynamic, token: &Token<'_>) -> bool {
    match *token {
        Token::Int(_) | Token::Float(_) => match value.__erased_mut() {
            ViewMut::Number(number) => number.set(token),
            _ => false,
        },
        _ => overwrite_other(value, token),
    }
}

#[inline(never)]
fn overwrite_other(value: &mut dyn Dynamic, token: &Token<'_>) -> bool {
    match *token {
        Token::Bool(new) => value.downcast_mut().map(|old| *old = new).is_some(),
        _ => (value.downcast_mut::<String>().zip(token.as_text()))
            .map(|(old, new)| new.clone_into(old))
            .is_some(),
    }
}

/// Sets a number, and puts the old one back if the field's range or validator refuses it.
#[inline(never)]
fn overwrite_checked(value: &mut dyn Dynamic, token: &Token<'_>, field: &Field) -> bool {
    let old = match scalar(value.__erased()) {
        Some(Form::Int(old)) if let Some(old) = old.to_i64() => Token::Int(old),
        Some(Form::Float(old)) if !old.is_nan() => Token::Float(old),
        _ => return false,
    };
    if !overwrite(value, token) {
        return false;
    }
    let is_valid = field.check.is_none_or(|check| check(value).is_ok());
    if !is_valid {
        overwrite(value, &old);
    }
    is_valid
}

/// Which variant of its enum a value is.
#[inline]
pub fn variant_index<T: Reflect>(value: &T) -> Option<usize> {
    match value.__view() {
        View::Compound(compound) => Some(compound.variant_index()),
        _ => <dyn Dynamic>::compound(value).map(|compound| compound.variant_index()),
    }
}
