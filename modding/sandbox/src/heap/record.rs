//! One Lua object as bytes: its [`Kind`], and then its [`Part`]s.
//!
//! A part begins with an unsigned LEB128 number. Its lowest two bits say what the others are:
//!
//! | Bits | The rest is |
//! |---|---|
//! | 0 | the end of the record, nil, `false`, `true` or null; or 5 for a float and 6 for an integer, in the next 8 bytes |
//! | 1 | a small integer, zigzag encoded |
//! | 2 | the number of a string |
//! | 3 | the number of an object |

/// What an object is. Each variant lists the parts that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Its metatable, its length, that many items, and then each other key with its value, in the order of `pairs`.
    /// One that is read-only has `true` for its metatable.
    Table,
    /// Its source, its number among that source's functions, and its first line. Then for each upvalue: the variable,
    /// its name, and its place. That is 0 for a function's local, 1 for `_ENV`, and counts on for the file's own locals.
    Function,
    /// A local that functions have captured. Its one part is its value.
    Variable,
    /// Lua's status, the number of frames, and for each its function, next instruction and number of extra arguments.
    /// Then the number of values on the stack, those values, and the offset and variable of each that is captured, from
    /// the top. After an error there are no frames, and the error and the values to be closed follow.
    Coroutine,
    /// A function that the library has made. The first part says [which](Builtin).
    Builtin,
    /// Anything else: the library's and the host's functions, and userdata. It has no parts.
    Foreign,
}

/// The functions that the library makes for scripts, with their further parts. Each holds only those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Builtin {
    /// From `coroutine.wrap`: the coroutine.
    Wrap,
    /// From `string.gmatch`: the text, the pattern, the next offset, and 1 if it has matched.
    Gmatch,
    /// An iterator that has ended with its run.
    Expired,
    /// A function, and the first arguments that it is called with.
    Bound,
    /// The message handler of an `xpcall` that is under way.
    Handler,
}

/// A Lua value in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Part {
    Nil,
    Bool(bool),
    /// What anno writes for a null in a list.
    Null,
    Integer(i64),
    /// The bits of a float.
    Float(u64),
    /// The number of a string.
    Text(u32),
    /// The number of an object.
    Object(u32),
}

pub(crate) const END: u8 = 0;

#[inline]
pub(crate) fn write_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number > 0x7F {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub(crate) fn read_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

impl Part {
    /// The number of the object, if it is one.
    pub fn object(self) -> Option<u32> {
        if let Self::Object(number) = self { Some(number) } else { None }
    }

    /// The integer, or 0 for any other part.
    pub fn integer(self) -> i64 {
        if let Self::Integer(number) = self { number } else { 0 }
    }

    /// The most bytes that one part takes.
    pub(crate) const LONGEST: usize = 9;

    /// The number that it begins with, and the 8 bytes that may follow.
    #[inline(always)]
    pub(crate) fn encode(self) -> (u64, Option<u64>) {
        match self {
            Self::Nil => (1 << 2, None),
            Self::Bool(flag) => ((2 + u64::from(flag)) << 2, None),
            Self::Null => (4 << 2, None),
            Self::Float(bits) => (5 << 2, Some(bits)),
            Self::Integer(number) if number.unsigned_abs() >> 48 > 0 => (6 << 2, Some(number as u64)),
            Self::Integer(number) => (((number << 1 ^ number >> 63) as u64) << 2 | 1, None),
            Self::Text(number) => (u64::from(number) << 2 | 2, None),
            Self::Object(number) => (u64::from(number) << 2 | 3, None),
        }
    }

    #[inline(always)]
    pub(crate) fn write(self, bytes: &mut Vec<u8>) {
        let (first, bits) = self.encode();
        write_number(bytes, first);
        if let Some(bits) = bits {
            bytes.extend_from_slice(&bits.to_le_bytes());
        }
    }
}

/// The parts of a record that are still to come.
#[derive(Clone, Copy)]
pub struct Parts<'a>(pub(crate) &'a [u8]);

impl Iterator for Parts<'_> {
    type Item = Part;

    /// It also ends at bytes that are no part.
    #[inline(always)]
    fn next(&mut self) -> Option<Part> {
        let mut rest = self.0;
        let first = read_number(&mut rest)?;
        let mut bits = || Some(u64::from_le_bytes(*rest.split_off(..8)?.first_chunk()?));
        let part = match (first & 3, first >> 2) {
            (1, zigzag) => Part::Integer((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)),
            (2, number) => Part::Text(number.try_into().ok()?),
            (3, number) => Part::Object(number.try_into().ok()?),
            (_, 1) => Part::Nil,
            (_, flag @ (2 | 3)) => Part::Bool(flag == 3),
            (_, 4) => Part::Null,
            (_, 5) => Part::Float(bits()?),
            (_, 6) => Part::Integer(bits()? as i64),
            _ => return None,
        };
        self.0 = rest;
        Some(part)
    }
}

impl Parts<'_> {
    /// The next part, or nil.
    #[inline(always)]
    pub fn take_one(&mut self) -> Part {
        self.next().unwrap_or(Part::Nil)
    }

    /// The rest, so many at a time.
    pub fn groups<const N: usize>(mut self) -> impl Iterator<Item = [Part; N]> {
        std::iter::from_fn(move || (!self.0.is_empty()).then(|| [(); N].map(|()| self.take_one())))
    }
}

/// One object. A peer may have written it, so any part may be missing or of another type than its kind has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record<'a> {
    /// What it is.
    pub kind: Kind,
    /// How many parts it has.
    pub count: u32,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Record<'a> {
    /// All its parts.
    pub fn parts(self) -> Parts<'a> {
        Parts(self.bytes)
    }

    /// The part at `index`, or nil.
    pub fn part(self, index: usize) -> Part {
        self.parts().nth(index).unwrap_or(Part::Nil)
    }

    /// Which builtin it is, if it is one.
    pub fn builtin(self) -> Option<Builtin> {
        use Builtin::{Bound, Expired, Gmatch, Handler, Wrap};
        let index = usize::try_from(self.part(0).integer()).ok().filter(|_| self.kind == Kind::Builtin)?;
        [Wrap, Gmatch, Expired, Bound, Handler].get(index).copied()
    }

    /// The length of a table.
    #[inline]
    pub fn length(self) -> u32 {
        self.part(1).integer().clamp(0, self.count.saturating_sub(2).into()) as u32
    }

    /// The keys and values of a table, in the order of `pairs`. A hole in its list has nil. Other kinds have none.
    pub fn entries(self) -> impl Iterator<Item = (Part, Part)> {
        let mut parts = Parts(if self.kind == Kind::Table { self.bytes } else { &[] });
        let mut indices = (1..=i64::from(self.length())).map(Part::Integer);
        parts.nth(1);
        std::iter::from_fn(move || Some((indices.next().or_else(|| parts.next())?, parts.next()?)))
    }
}

/// A record that owns its bytes.
pub struct RecordBuf(Kind, u32, Vec<u8>);

impl RecordBuf {
    /// An object of this kind with these parts.
    pub fn new(kind: Kind, parts: impl IntoIterator<Item = Part>) -> Self {
        let mut bytes = Vec::new();
        let count = parts.into_iter().map(|part| part.write(&mut bytes)).count();
        Self(kind, count as u32, bytes)
    }

    /// A table. The first `length` of its entries must have the keys from 1.
    pub fn table(metatable: Part, length: u32, entries: impl IntoIterator<Item = (Part, Part)>) -> Self {
        let entries =
            (0..).zip(entries).flat_map(|(at, (key, value))| [(at >= length).then_some(key), Some(value)]);
        Self::new(Kind::Table, [metatable, Part::Integer(length.into())].into_iter().chain(entries.flatten()))
    }

    /// Lends it as a record.
    pub fn as_record(&self) -> Record<'_> {
        Record { kind: self.0, count: self.1, bytes: &self.2 }
    }
}
