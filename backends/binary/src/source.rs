//! Presents bare bytes to the reading driver as the tokens that their schema says they are.
//!
//! This reads any file as any type, with every rule and message. Where the [`Planner`] has a plan for a type, the
//! driver tries the fast path of `anno_core::__private::packed` first, and falls back to these tokens after any problem.

use std::collections::HashSet;

use anno_core::__private::packed::{Bytes, Op, Unpack};
use anno_core::Problem;
use anno_core::read::{Cursor, Order, Source, Token};
use anno_core::shape::Shape;

use crate::planner::Planner;
use crate::schema::{Entry, Role, Schema, Type, TypeRef};
use crate::syntax;

/// How many options and choices may stand directly inside each other. Every look at a value walks them.
const MOST_WRAPPERS: usize = 256;

/// Where a value begins, and its type.
#[derive(Clone, Copy)]
struct ValueStart<'a> {
    bytes: Bytes<'a>,
    ty: TypeRef,
}

/// What an open table has yet to give.
enum Remaining<'a> {
    Items {
        left: usize,
        ty: TypeRef,
    },
    Tuple(&'a [TypeRef]),
    /// The pairs of a map, or of a record's `rest` map, and then the record's further entries.
    Entries {
        pairs: Pairs,
        entries: &'a [Entry],
        /// While `entries` are those of a flattened enum, what is left of each record around it.
        outer: Vec<&'a [Entry]>,
        skips_nulls: bool,
    },
    Flags {
        unnamed: u64,
        bits: u64,
        flags: &'a [(TypeRef, u64)],
    },
}

#[derive(Default)]
struct Pairs {
    left: usize,
    key: TypeRef,
    value: TypeRef,
}

struct Open<'a> {
    /// The table itself, to go back to.
    start: ValueStart<'a>,
    remaining: Remaining<'a>,
    key: Scalar<'a>,
}

/// A token, or an integer that is too wide for one and has yet to be spelt.
#[derive(Clone, Copy)]
enum Scalar<'a> {
    Token(Token<'a>),
    Unsigned(u128),
    Signed(i128),
}

/// A mark is the number of open tables, since the driver goes back only to the current value of one.
pub(crate) struct BinarySource<'a> {
    schema: &'a Schema,
    planner: &'a mut Planner,
    /// The plans that have failed in this read, and are not tried again.
    failed_plans: HashSet<Op>,
    bytes: Bytes<'a>,
    /// The current value as it was before any of it was taken.
    current: ValueStart<'a>,
    open: Vec<Open<'a>>,
    digits: String,
    fault: Option<Problem>,
}

impl<'a> BinarySource<'a> {
    pub(crate) fn new(schema: &'a Schema, planner: &'a mut Planner, bytes: &'a [u8]) -> Self {
        let (bytes, failed_plans) = (Bytes(bytes), HashSet::new());
        let current = ValueStart { bytes, ty: schema.root };
        Self {
            schema,
            planner,
            failed_plans,
            bytes,
            current,
            open: Vec::new(),
            digits: String::new(),
            fault: None,
        }
    }

    #[cold]
    fn damaged(&mut self) -> &Problem {
        self.fault.insert(syntax("the data is damaged or cut short here"))
    }

    /// Moves past any options and choices, to the type of what they hold.
    fn unwrap(&mut self, mut ty: TypeRef) -> Option<&'a Type> {
        for _ in 0..MOST_WRAPPERS {
            ty = match &self.schema.types[ty] {
                Type::Option(inner) => match self.bytes.bool()? {
                    true => *inner,
                    false => return Some(&Type::Null),
                },
                Type::Choice(variants) => variants.get(self.bytes.size()?)?.1,
                other => return Some(other),
            };
        }
        None
    }

    /// Takes a scalar of the type `ty`, or says which sort of table it is.
    #[inline(always)]
    fn take(&mut self, ty: TypeRef) -> Option<Scalar<'a>> {
        let ty = self.unwrap(ty)?;
        let bytes = &mut self.bytes;
        Some(Scalar::Token(match ty {
            Type::Null => Token::Null,
            Type::Bool => Token::Bool(bytes.bool()?),
            Type::Byte => Token::Int(bytes.byte()?.into()),
            Type::SignedByte => Token::Int(bytes.byte()?.cast_signed().into()),
            Type::Unsigned => return Some(unsigned(bytes.unsigned()?)),
            Type::Signed => {
                let value = bytes.signed()?;
                return Some(
                    i64::try_from(value)
                        .map_or(Scalar::Signed(value), |value| Scalar::Token(Token::Int(value))),
                );
            }
            Type::F32 => Token::Float(f32::from_le_bytes(bytes.array()?).into()),
            Type::F64 => Token::Float(f64::from_le_bytes(bytes.array()?)),
            Type::String => Token::Bytes(bytes.string()?),
            Type::Word(word) => Token::Str(word),
            Type::Number(number) => Token::Int(*number),
            Type::Flags(flags) => {
                // As in a text format, flags are a list of names unless some bits have none.
                let bits = u64::try_from(bytes.unsigned()?).ok()?;
                let named = flags
                    .iter()
                    .filter(|&&(_, flag)| bits & flag == flag)
                    .fold(0, |all, (_, flag)| all | flag);
                if named == bits { Token::List } else { return Some(unsigned(bits.into())) }
            }
            Type::List(_) | Type::Array(..) | Type::Tuple(_) => Token::List,
            Type::Map(..) | Type::Record(_) => Token::Map,
            Type::Option(_) | Type::Choice(_) => unreachable!("these were unwrapped"),
        }))
    }

    #[inline(always)]
    fn token(&mut self, scalar: Option<Scalar<'a>>) -> Token<'_> {
        if let Some(Scalar::Token(token)) = scalar { token } else { self.unusual_token(scalar) }
    }

    #[cold]
    fn unusual_token(&mut self, scalar: Option<Scalar<'a>>) -> Token<'_> {
        self.digits = match scalar {
            None => return Token::Broken(self.damaged()),
            Some(Scalar::Token(token)) => return token,
            Some(Scalar::Unsigned(wide)) => wide.to_string(),
            Some(Scalar::Signed(wide)) => wide.to_string(),
        };
        Token::Digits(&self.digits)
    }

    /// As in a text format, a key is a string unless it is an `i64`.
    #[inline(always)]
    fn key_token(&mut self, key: Option<Scalar<'a>>) -> Token<'_> {
        match self.token(key) {
            Token::Bool(value) => Token::Str(if value { "true" } else { "false" }),
            Token::Digits(digits) => Token::Str(digits),
            other => other,
        }
    }

    fn pairs(&mut self, map: &Type) -> Option<Pairs> {
        let &Type::Map(key, value) = map else { return None };
        Some(Pairs { left: self.bytes.size()?, key, value })
    }

    /// Enters the current table.
    fn enter(&mut self, order: Order) -> Option<Remaining<'a>> {
        // A free-form value or a map, which asks for sorted keys, gets what a text format would write. A
        // struct gets every null, so that a `None` does not turn into a default that has changed since.
        let skips_nulls = order == Order::Sorted;
        Some(match self.unwrap(self.current.ty)? {
            &Type::List(ty) => Remaining::Items { left: self.bytes.size()?, ty },
            &Type::Array(left, ty) => Remaining::Items { left, ty },
            Type::Tuple(types) => Remaining::Tuple(types),
            Type::Record(entries) => {
                Remaining::Entries { pairs: Pairs::default(), entries, outer: Vec::new(), skips_nulls }
            }
            Type::Flags(flags) => {
                let bits = self.bytes.unsigned()?.try_into().ok()?;
                Remaining::Flags { unnamed: bits, bits, flags }
            }
            map => {
                Remaining::Entries { pairs: self.pairs(map)?, entries: &[], outer: Vec::new(), skips_nulls }
            }
        })
    }

    /// Moves to the next value of the innermost table of `open`, and gives its key. At the table's end it closes the
    /// table and gives `None`. `Some(None)` means that the bytes are malformed.
    #[inline]
    fn step(&mut self, open: &mut Vec<Open<'a>>, position: usize) -> Option<Option<Scalar<'a>>> {
        let table = open.last_mut()?;
        let Some(next) = self.advance(&mut table.remaining, position) else { return Some(None) };
        let Some((key, ty)) = next else {
            self.current = table.start;
            open.pop();
            return None;
        };
        (self.current, table.key) = (ValueStart { bytes: self.bytes, ty }, key);
        Some(Some(key))
    }

    /// Moves to a table's next value, and gives its key and type. `Some(None)` is the table's end, and `None` means
    /// that the bytes are malformed.
    fn advance(
        &mut self,
        remaining: &mut Remaining<'a>,
        position: usize,
    ) -> Option<Option<(Scalar<'a>, TypeRef)>> {
        let item = match remaining {
            Remaining::Items { left, ty } => left.checked_sub(1).map(|fewer| *left = fewer).map(|()| *ty),
            Remaining::Tuple(types) => types.split_off_first().copied(),
            Remaining::Flags { unnamed, bits, flags } => std::iter::from_fn(|| flags.split_off_first())
                .find(|&&(_, flag)| *bits & flag == flag && *unnamed & flag != 0)
                .map(|&(name, flag)| {
                    *unnamed &= !flag;
                    name
                }),
            Remaining::Entries { pairs, entries, outer, skips_nulls } => {
                return self.next_entry(pairs, entries, outer, *skips_nulls);
            }
        };
        Some(item.map(|ty| (Scalar::Token(Token::Int(position as i64)), ty)))
    }

    fn next_entry(
        &mut self,
        pairs: &mut Pairs,
        entries: &mut &'a [Entry],
        outer: &mut Vec<&'a [Entry]>,
        skips_nulls: bool,
    ) -> Option<Option<(Scalar<'a>, TypeRef)>> {
        while pairs.left == 0 {
            let Some(entry) = entries.split_off_first() else {
                let Some(left) = outer.pop() else { return Some(None) };
                *entries = left;
                continue;
            };
            match entry.role {
                Role::Flattened => match self.unwrap(entry.ty)? {
                    Type::Record(chosen) if outer.len() < MOST_WRAPPERS => {
                        outer.push(std::mem::replace(entries, chosen));
                    }
                    _ => return None,
                },
                Role::Rest => *pairs = self.pairs(&self.schema.types[entry.ty])?,
                Role::AbsentIfNull if skips_nulls && self.skip_null(entry.ty) => {}
                _ => return Some(Some((Scalar::Token(Token::Str(&entry.key)), entry.ty))),
            }
        }
        pairs.left -= 1;
        match self.take(pairs.key)? {
            Scalar::Token(Token::List | Token::Map) => None,
            key => Some(Some((key, pairs.value))),
        }
    }

    /// Moves past a null that takes some bytes. Skipping nulls that take none would be work without a limit.
    fn skip_null(&mut self, ty: TypeRef) -> bool {
        let before = self.bytes;
        let is_null = matches!(self.unwrap(ty), Some(Type::Null)) && self.bytes.0.len() < before.0.len();
        if !is_null {
            self.bytes = before;
        }
        is_null
    }
}

fn unsigned(value: u128) -> Scalar<'static> {
    i64::try_from(value).map_or(Scalar::Unsigned(value), |value| Scalar::Token(Token::Int(value)))
}

impl Source for BinarySource<'_> {
    fn value(&mut self) -> Token<'_> {
        self.bytes = self.current.bytes;
        let scalar = self.take(self.current.ty);
        self.token(scalar)
    }

    fn open(&mut self, cursor: &mut Cursor, order: Order) -> Result<(), &Problem> {
        self.bytes = self.current.bytes;
        let Some(remaining) = self.enter(order) else { return Err(self.damaged()) };
        cursor.start = self.mark();
        // The driver reserves room by this, so it is given only where the input could hold that much.
        cursor.len = match remaining {
            Remaining::Items { left, .. } | Remaining::Entries { pairs: Pairs { left, .. }, .. } => {
                Some(left).filter(|len| (1..=self.bytes.0.len()).contains(len))
            }
            _ => None,
        };
        self.open.push(Open { start: self.current, remaining, key: Scalar::Token(Token::Null) });
        Ok(())
    }

    fn entry(&mut self, cursor: &mut Cursor) -> Option<Token<'_>> {
        self.open.truncate(cursor.start + 1);
        // `open` is taken out of `self` so that both can be borrowed. That is cheaper than popping one table and
        // pushing it back.
        let mut open = std::mem::take(&mut self.open);
        let next = self.step(&mut open, cursor.seen);
        self.open = open;
        next.map(|key| self.key_token(key))
    }

    fn key(&mut self, cursor: &Cursor) -> Token<'_> {
        self.key_token(self.open.get(cursor.start).map(|table| table.key))
    }

    fn mark(&self) -> usize {
        self.open.len()
    }

    fn rewind(&mut self, mark: usize) {
        if let Some(table) = self.open.drain(mark.min(self.open.len())..).next() {
            self.current = table.start;
        }
        self.bytes = self.current.bytes;
    }

    fn has_integer_keys(&self) -> bool {
        true
    }

    fn identity(&self) -> usize {
        // A table can take no bytes, so its offset alone does not tell it from its neighbour.
        self.current.bytes.0.len().wrapping_mul(self.schema.types.len()).wrapping_add(self.current.ty)
    }

    fn end(&mut self) -> Result<(), &Problem> {
        if self.bytes.0.is_empty() {
            Ok(())
        } else {
            Err(self.fault.insert(syntax("more bytes follow the value")))
        }
    }

    fn __variant_name(&mut self, depth: usize) -> Option<&str> {
        let (mut bytes, mut ty, mut choices) = (self.current.bytes, self.current.ty, 0);
        for _ in 0..MOST_WRAPPERS {
            ty = match &self.schema.types[ty] {
                Type::Option(inner) if bytes.bool()? => *inner,
                Type::Choice(variants) => {
                    let (name, ty) = variants.get(bytes.size()?)?;
                    if choices == depth {
                        return Some(name);
                    }
                    choices += 1;
                    *ty
                }
                _ => break,
            };
        }
        None
    }

    fn __enter_empty_some(&mut self) -> bool {
        let ValueStart { mut bytes, mut ty } = self.current;
        for _ in 0..MOST_WRAPPERS {
            match &self.schema.types[ty] {
                Type::Choice(variants)
                    if let Some(variant) = bytes.size().and_then(|at| variants.get(at)) =>
                {
                    ty = variant.1;
                }
                &Type::Option(ty) if bytes.bool() == Some(true) => {
                    self.bytes = bytes;
                    let is_empty =
                        matches!(self.take(ty), Some(Scalar::Token(Token::Null | Token::Bytes([]))));
                    if is_empty {
                        self.current = ValueStart { bytes, ty };
                    }
                    self.bytes = self.current.bytes;
                    return is_empty;
                }
                _ => break,
            }
        }
        false
    }

    fn __unpack(&mut self, shape: &'static Shape, unpack: Unpack<'_>) -> bool {
        let op = self.planner.plan(self.schema, self.current.ty, shape);
        if op == Op::Decline || self.failed_plans.contains(&op) {
            return false;
        }
        let mut bytes = self.current.bytes;
        let is_read = unpack(&mut bytes, &self.planner.plans, op);
        if is_read {
            self.bytes = bytes;
        } else {
            self.failed_plans.insert(op);
        }
        is_read
    }
}
