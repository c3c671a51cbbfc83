//! The types that a file lists before its value.
//!
//! They say how a value would be written in a text format, and nothing of Rust: a tag is an entry whose
//! type is one fixed word, and a flattened parent's fields are plain entries. So a reader needs no
//! knowledge of the attributes that the writer had.

mod bytes;
mod describe;

pub(crate) use bytes::{put_signed, put_text, put_unsigned};
pub(crate) use describe::{Description, any};

/// An index into a [`Schema`]. The [`scalar`] types come first, and are never listed.
pub(crate) type TypeRef = usize;

/// The references to the types that every schema has.
pub(crate) mod scalar {
    use super::TypeRef;

    pub(crate) const NULL: TypeRef = 0;
    pub(crate) const BOOL: TypeRef = 1;
    /// The wider unsigned integers follow it, up to 128 bits.
    pub(crate) const U8: TypeRef = 2;
    /// The wider signed integers follow it, up to 128 bits.
    pub(crate) const I8: TypeRef = 7;
    pub(crate) const I128: TypeRef = 11;
    pub(crate) const F32: TypeRef = 12;
    pub(crate) const F64: TypeRef = 13;
    pub(crate) const STRING: TypeRef = 14;
}

/// More flags than this are not listed, which bounds the work that one value can ask for.
pub(crate) const MOST_FLAGS: usize = 256;

#[derive(Debug)]
pub(crate) enum Type {
    Null,
    Bool,
    Byte,
    SignedByte,
    Unsigned,
    Signed,
    F32,
    F64,
    String,
    /// A fixed string, which takes no bytes.
    Word(Box<str>),
    /// A fixed integer, which takes no bytes.
    Number(i64),
    Option(TypeRef),
    List(TypeRef),
    Array(usize, TypeRef),
    Tuple(Vec<TypeRef>),
    Map(TypeRef, TypeRef),
    Record(Vec<Entry>),
    /// One of several types, each with its variant's name.
    Choice(Vec<(Box<str>, TypeRef)>),
    /// Each flag's name, as a `Word`, and its bits.
    Flags(Vec<(TypeRef, u64)>),
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) key: Box<str>,
    pub(crate) ty: TypeRef,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A text format leaves this entry out if it is null.
    AbsentIfNull,
    /// A `Map`, whose entries count as the record's own.
    Rest,
    /// A `Choice` of records. The entries of the chosen one count as the record's own.
    Flattened,
}

#[derive(Debug)]
pub(crate) struct Schema {
    /// Every reference in these is in range.
    pub(crate) types: Vec<Type>,
    pub(crate) root: TypeRef,
}

impl Schema {
    /// A schema of the [`scalar`] types alone.
    fn new() -> Self {
        use Type::{Bool, Byte, F32, F64, Null, Signed, SignedByte, String, Unsigned};
        let mut types = vec![Null, Bool, Byte, Unsigned, Unsigned, Unsigned, Unsigned];
        types.extend([SignedByte, Signed, Signed, Signed, Signed, F32, F64, String]);
        Self { types, root: scalar::NULL }
    }

    /// The text of `ty`, if it is a `Word`.
    pub(crate) fn word(&self, ty: TypeRef) -> Option<&str> {
        if let Type::Word(word) = &self.types[ty] { Some(word) } else { None }
    }
}
