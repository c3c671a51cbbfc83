//! Encodes and decodes a schema, and the integers and strings of the format. A change here changes the format.

use anno_core::__private::packed::Bytes;

use super::{Entry, MOST_FLAGS, Role, Schema, Type, TypeRef, scalar};

const WORD: u8 = 0;
const NUMBER: u8 = 1;
const OPTION: u8 = 2;
const LIST: u8 = 3;
const ARRAY: u8 = 4;
const TUPLE: u8 = 5;
const MAP: u8 = 6;
const RECORD: u8 = 7;
const CHOICE: u8 = 8;
const FLAGS: u8 = 9;

/// In the order of their codes.
const ROLES: [Role; 4] = [Role::Plain, Role::AbsentIfNull, Role::Rest, Role::Flattened];

const FIRST_LISTED: TypeRef = scalar::STRING + 1;

/// Seven bits in each byte, the lowest first. The high bit says that more follow.
#[inline]
pub(crate) fn put_unsigned(out: &mut Vec<u8>, value: u128) {
    match value {
        ..0x80 => out.push(value as u8),
        0x80..0x4000 => out.extend_from_slice(&[value as u8 | 0x80, (value >> 7) as u8]),
        _ => put_long(out, value),
    }
}

#[inline(never)]
fn put_long(out: &mut Vec<u8>, mut value: u128) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// 0, -1, 1, -2 become 0, 1, 2, 3, so that a small number of either sign is short.
#[inline]
pub(crate) fn put_signed(out: &mut Vec<u8>, value: i128) {
    put_unsigned(out, ((value << 1) ^ (value >> 127)).cast_unsigned());
}

#[inline]
pub(crate) fn put_text(out: &mut Vec<u8>, text: &str) {
    put_size(out, text.len());
    out.extend_from_slice(text.as_bytes());
}

#[inline]
fn put_size(out: &mut Vec<u8>, size: usize) {
    put_unsigned(out, size as u128);
}

fn put_all<T>(out: &mut Vec<u8>, items: &[T], put: fn(&mut Vec<u8>, &T)) {
    put_size(out, items.len());
    items.iter().for_each(|item| put(out, item));
}

/// Takes a count and that many items. It reserves nothing for the count, which is not trusted.
fn take_all<T>(bytes: &mut Bytes<'_>, mut take: impl FnMut(&mut Bytes<'_>) -> Option<T>) -> Option<Vec<T>> {
    (0..bytes.size()?).map(|_| take(bytes)).collect()
}

impl Schema {
    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        put_all(out, &self.types[FIRST_LISTED..], put_type);
        put_size(out, self.root);
    }

    /// Gives `None` for a schema that is cut short or that no writer makes.
    pub(crate) fn decode(bytes: &mut Bytes<'_>) -> Option<Self> {
        let count = Bytes(bytes.0).size()?.checked_add(FIRST_LISTED)?;
        let reference = &|bytes: &mut Bytes<'_>| bytes.size().filter(|&ty| ty < count);
        let mut schema = Self::new();
        schema.types.extend(take_all(bytes, |bytes| take_type(bytes, reference))?);
        schema.root = reference(bytes)?;
        schema.types.iter().all(|ty| schema.has_fitting_parts(ty)).then_some(schema)
    }

    fn has_fitting_parts(&self, ty: &Type) -> bool {
        match ty {
            Type::Record(entries) => entries.iter().all(|entry| match entry.role {
                Role::Rest => matches!(self.types[entry.ty], Type::Map(..)),
                Role::Flattened => matches!(self.types[entry.ty], Type::Choice(_)),
                Role::Plain | Role::AbsentIfNull => true,
            }),
            Type::Flags(flags) => {
                flags.len() <= MOST_FLAGS && flags.iter().all(|&(name, _)| self.word(name).is_some())
            }
            _ => true,
        }
    }
}

fn put_type(out: &mut Vec<u8>, ty: &Type) {
    let mut begin = |code: u8, sizes: &[usize]| {
        out.push(code);
        sizes.iter().for_each(|&size| put_size(out, size));
    };
    match ty {
        Type::Word(word) => {
            begin(WORD, &[]);
            put_text(out, word);
        }
        Type::Number(number) => {
            begin(NUMBER, &[]);
            put_signed(out, (*number).into());
        }
        Type::Option(inner) => begin(OPTION, &[*inner]),
        Type::List(item) => begin(LIST, &[*item]),
        Type::Array(len, item) => begin(ARRAY, &[*len, *item]),
        Type::Tuple(items) => begin(TUPLE, &[&[items.len()], &items[..]].concat()),
        Type::Map(key, value) => begin(MAP, &[*key, *value]),
        Type::Record(entries) => {
            begin(RECORD, &[]);
            put_all(out, entries, |out, entry| {
                put_text(out, &entry.key);
                put_size(out, entry.ty);
                out.push(entry.role as u8);
            });
        }
        Type::Choice(variants) => {
            begin(CHOICE, &[]);
            put_all(out, variants, |out, (name, ty)| {
                put_text(out, name);
                put_size(out, *ty);
            });
        }
        Type::Flags(flags) => {
            begin(FLAGS, &[]);
            put_all(out, flags, |out, &(name, bits)| {
                put_size(out, name);
                put_unsigned(out, bits.into());
            });
        }
        scalar => unreachable!("{scalar:?} is never listed"),
    }
}

fn take_type(bytes: &mut Bytes<'_>, reference: &dyn Fn(&mut Bytes<'_>) -> Option<TypeRef>) -> Option<Type> {
    let text = |bytes: &mut Bytes<'_>| str::from_utf8(bytes.string()?).ok().map(Box::from);
    Some(match bytes.byte()? {
        WORD => Type::Word(text(bytes)?),
        NUMBER => Type::Number(bytes.signed()?.try_into().ok()?),
        OPTION => Type::Option(reference(bytes)?),
        LIST => Type::List(reference(bytes)?),
        ARRAY => Type::Array(bytes.size()?, reference(bytes)?),
        TUPLE => Type::Tuple(take_all(bytes, reference)?),
        MAP => Type::Map(reference(bytes)?, reference(bytes)?),
        RECORD => Type::Record(take_all(bytes, |bytes| {
            Some(Entry {
                key: text(bytes)?,
                ty: reference(bytes)?,
                role: *ROLES.get(usize::from(bytes.byte()?))?,
            })
        })?),
        CHOICE => Type::Choice(take_all(bytes, |bytes| Some((text(bytes)?, reference(bytes)?)))?),
        FLAGS => Type::Flags(take_all(bytes, |bytes| {
            Some((reference(bytes)?, bytes.unsigned()?.try_into().ok()?))
        })?),
        _ => return None,
    })
}
