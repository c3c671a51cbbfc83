//! Every attribute: how it is written, where it may stand, and what it rules out.
//!
//! To add an attribute, add a line to the table below. `expand::flags` then fails to compile until it names the new
//! field of [`Attrs`], and rustc warns for as long as nothing reads that field.

use std::fmt;

use Site::{
    Enum, NamedField, NamedStruct, NamedVariant, TupleField, TupleStruct, TupleVariant, UnitStruct,
    UnitVariant,
};
use proc_macro2::{Span, TokenStream};
use syn::parse::ParseStream;
use syn::{LitStr, Path, Type};

use super::value::{Code, Flag, MaybeCode, Omit, SomeKeys, Texts};
use super::{Annotation, Attr, Override, store};

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    NamedStruct,
    TupleStruct,
    UnitStruct,
    Enum,
    NamedVariant,
    TupleVariant,
    UnitVariant,
    NamedField,
    TupleField,
}

/// The sites where an attribute may stand, and the same in words.
pub(super) type AllowedSites = (&'static [Site], &'static str);

const FIELD: AllowedSites = (&[NamedField, TupleField], "a field");
const KEYED_FIELD: AllowedSites = (&[NamedField], "a named field");
const VARIANT: AllowedSites = (&[NamedVariant, TupleVariant, UnitVariant], "a variant");
const RENAMED: AllowedSites = (
    &[NamedField, NamedVariant, TupleVariant, UnitVariant, NamedStruct, UnitStruct],
    "a named field, a variant, or a struct that has a `tag`",
);
const TAGGED: AllowedSites = (&[Enum, NamedStruct, UnitStruct], "an enum, or a struct with named fields");
const KEYED: AllowedSites =
    (&[NamedField, NamedVariant, TupleVariant, UnitVariant], "a named field or a variant");
const TYPE: AllowedSites = (&[NamedStruct, TupleStruct, UnitStruct, Enum], "the struct or enum itself");
const STRUCT: AllowedSites = (&[NamedStruct, TupleStruct], "a struct that has fields");
const RECORD: AllowedSites = (&[NamedStruct], "a struct with named fields");
const ENUM: AllowedSites = (&[Enum], "an enum");
const TABLE: AllowedSites = (&[NamedStruct, NamedVariant], "a struct or variant with named fields");
const NAMES: AllowedSites =
    (&[NamedStruct, NamedVariant, Enum], "an enum, or a struct or variant with named fields");
const OPEN: AllowedSites =
    (&[NamedStruct, UnitStruct, NamedVariant, Enum], "an enum, or a struct or variant with named fields");
const DEFAULTED: AllowedSites = (
    &[NamedField, TupleField, NamedStruct, TupleStruct, NamedVariant, TupleVariant, UnitVariant],
    "a field, a variant, or a struct that has fields",
);
const VALUE: AllowedSites =
    (&[NamedField, TupleField, NamedStruct, TupleStruct, UnitStruct, Enum], "a field, a struct or an enum");
const LOOSE: AllowedSites = (
    &[NamedField, TupleField, NamedStruct, TupleStruct, NamedVariant, TupleVariant, Enum],
    "a field, or a struct, variant or enum that has fields",
);

macro_rules! vocabulary {
    ($($word:ident $field:ident: $value:ty, $allowed_sites:ident, $usage:literal;)*) => {
        /// Everything written on one type, variant or field.
        #[derive(Default)]
        pub(crate) struct Attrs {
            $(pub(crate) $field: Option<Attr<$value>>,)*
            /// The attributes above that are given, in the order written.
            pub(crate) written: Vec<(Word, Span)>,
            pub(crate) overrides: Vec<Override>,
            pub(crate) annotations: Vec<Annotation>,
            /// A constant `&str`.
            pub(crate) docs: Option<TokenStream>,
            pub(crate) is_deprecated: bool,
        }

        impl Attrs {
            pub(super) fn parse_value(&mut self, word: Word, span: Span, input: ParseStream<'_>) -> syn::Result<bool> {
                match word {
                    $(Word::$word => store(&mut self.$field, span, input),)*
                }
            }
        }

        /// The name of an attribute.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Word {
            $($word,)*
        }

        impl Word {
            pub(super) const ALL: &[Self] = &[$(Self::$word,)*];

            /// How to write the attribute, for messages.
            pub(super) fn usage(self) -> &'static str {
                match self {
                    $(Self::$word => $usage,)*
                }
            }

            pub(super) fn allowed_sites(self) -> AllowedSites {
                match self {
                    $(Self::$word => $allowed_sites,)*
                }
            }
        }
    };
}

vocabulary! {
    Alias alias: Texts, KEYED, "alias = \"old_name\"";
    AllowUnknown allow_unknown: SomeKeys, OPEN, "allow_unknown";
    Checksum checksum: Omit, FIELD, "checksum(omit)";
    Content content: LitStr, ENUM, "content = \"value\"";
    Crate library: Path, TYPE, "crate = my_engine::anno";
    Default default: MaybeCode, DEFAULTED, "default = 100";
    EmptyIsNone empty_is_none: Flag, FIELD, "empty_is_none";
    Family family: Flag, RECORD, "family";
    Flatten flatten: Flag, KEYED_FIELD, "flatten";
    IgnoreCase ignore_case: Flag, NAMES, "ignore_case";
    IgnoreNameCase ignore_name_case: Flag, TYPE, "ignore_name_case";
    Len len: Code, FIELD, "len = 1..=10";
    Lenient lenient: Flag, LOOSE, "lenient";
    Name name: Flag, KEYED_FIELD, "name";
    Numbered numbered: Flag, ENUM, "numbered";
    Object object: MaybeCode, TYPE, "object";
    Positional positional: Flag, TABLE, "positional";
    Range range: Code, FIELD, "range = 0..=100";
    Rename rename: LitStr, RENAMED, "rename = \"key\"";
    RenameAll rename_all: LitStr, NAMES, "rename_all = \"kebab-case\"";
    Required required: Flag, FIELD, "required";
    Rest rest: Flag, KEYED_FIELD, "rest";
    SingleOrList single_or_list: Flag, FIELD, "single_or_list";
    Skip skip: Flag, FIELD, "skip";
    Sparse sparse: Flag, FIELD, "sparse";
    StandIn stand_in: Type, TYPE, "stand_in = StandIn";
    Tag tag: LitStr, TAGGED, "tag = \"type\"";
    Text text: LitStr, STRUCT, "text = \"an example\"";
    Tick tick: Flag, VARIANT, "tick";
    Transparent transparent: Flag, STRUCT, "transparent";
    Truncate truncate: Flag, FIELD, "truncate";
    Untagged untagged: Flag, ENUM, "untagged";
    Validate validate: Code, VALUE, "validate = function";
    With with: Type, FIELD, "with = StandIn";
    Writable writable: Flag, KEYED_FIELD, "writable";
}

impl Word {
    pub(super) fn name(self) -> &'static str {
        let usage = self.usage();
        &usage[..usage.find([' ', '(']).unwrap_or(usage.len())]
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Pairs that cannot stand together, and why.
pub(crate) const CONFLICTS: &[(Word, Word, &str)] = &[
    (Word::Required, Word::Default, "a required field is never absent"),
    (Word::Tag, Word::Untagged, "an enum is written one way"),
    (Word::With, Word::Range, "put the range on the stand-in's field"),
    (Word::With, Word::Len, "put the length on the stand-in's field"),
    (Word::Range, Word::Len, "a number has a range, and a list or a string has a length"),
];

/// An attribute that allows only these others beside it, and why.
pub(crate) const EXCLUSIVE: &[(Word, &[Word], &str)] = {
    use Word::*;
    &[
        (Skip, &[Default], "no backend sees a skipped field"),
        (Flatten, &[Checksum], "a flattened field has no key or value of its own, only its type's fields"),
        (
            Rest,
            &[Checksum, Len, Lenient, Truncate, Validate, With],
            "this map has no key of its own, and is empty if no key is left for it",
        ),
        (StandIn, &[Crate, Validate, IgnoreNameCase], "backends see only the stand-in"),
        (Text, &[Crate, Validate, IgnoreNameCase], "this struct is read from one string"),
        (
            Transparent,
            &[Crate, Object, Validate, Lenient, IgnoreNameCase],
            "this struct is read as its one field",
        ),
        (
            Numbered,
            &[Crate, Object, Validate, RenameAll, IgnoreNameCase],
            "this enum is read from one number",
        ),
    ]
};

/// Attributes that someone who knows serde may try, and what to write in their place.
pub(super) const SERDE_HABITS: &[(&str, &str)] = &[
    ("deny_unknown_fields", "unknown keys are errors already, unless a struct has `allow_unknown`"),
    ("skip_serializing_if", "`None` is left out already"),
    ("serialize_with", "write `with = StandIn`"),
    ("deserialize_with", "write `with = StandIn`"),
    ("try_from", "write `validate = function`, or `stand_in = StandIn` on the type"),
    ("from", "write `stand_in = StandIn` on the type"),
    ("into", "write `stand_in = StandIn` on the type"),
    ("remote", "implement `StandIn`, and write `with = StandIn` on the field"),
    ("skip_serializing", "what is read is also written; write `skip` to do neither"),
    ("skip_deserializing", "what is written is also read; write `skip` to do neither"),
    ("rename_all_fields", "write `rename_all` on each variant"),
    ("other", "for any other value, end an `untagged` enum with a variant that holds a `Value`"),
    ("bound", "write a `where` clause on the type"),
    ("optional", "a field is optional unless it is `required`"),
    ("length", "write `len = 1..=10`"),
    ("repr", "for an enum that is written as its discriminants, write `numbered`"),
    ("omit", "write `checksum(omit)`"),
];
