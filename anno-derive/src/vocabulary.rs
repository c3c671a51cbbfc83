//! Every attribute: how it is written, where it may stand, and what it rules out.

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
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

/// What follows an attribute's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    Flag,
    Text,
    Expr,
    OptionalExpr,
    Type,
    Path,
    /// `(omit)`.
    Omit,
}

pub(crate) struct Word {
    pub(crate) name: &'static str,
    pub(crate) syntax: Syntax,
    /// How to write it, for messages.
    pub(crate) usage: &'static str,
    pub(crate) home: Home,
}

/// The places where an attribute may stand, and the same in words.
pub(crate) type Home = (&'static [Place], &'static str);

use Place::{
    Enum, NamedField, NamedStruct, NamedVariant, TupleField, TupleStruct, TupleVariant, UnitStruct,
    UnitVariant,
};
use Syntax::{Expr, Flag, Omit, OptionalExpr, Path, Text, Type};

const FIELD: Home = (&[NamedField, TupleField], "a field");
const KEYED_FIELD: Home = (&[NamedField], "a named field");
const KEYED: Home = (&[NamedField, NamedVariant, TupleVariant, UnitVariant], "a named field or a variant");
const TYPE: Home = (&[NamedStruct, TupleStruct, UnitStruct, Enum], "the struct or enum itself");
const STRUCT: Home = (&[NamedStruct, TupleStruct], "a struct that has fields");
const RECORD: Home = (&[NamedStruct], "a struct with named fields");
const ENUM: Home = (&[Enum], "an enum");
const TABLE: Home = (&[NamedStruct, NamedVariant], "a struct or variant with named fields");
const NAMES: Home = (&[NamedStruct, NamedVariant, Enum], "an enum, or a struct or variant with named fields");
const OPEN: Home =
    (&[NamedStruct, UnitStruct, NamedVariant, Enum], "an enum, or a struct or variant with named fields");
const DEFAULTED: Home =
    (&[NamedField, TupleField, NamedStruct, TupleStruct], "a field, or a struct that has fields");
const VALUE: Home =
    (&[NamedField, TupleField, NamedStruct, TupleStruct, UnitStruct, Enum], "a field, a struct or an enum");
const LOOSE: Home = (
    &[NamedField, TupleField, NamedStruct, TupleStruct, NamedVariant, TupleVariant, Enum],
    "a field, or a struct, variant or enum that has fields",
);

const fn word(name: &'static str, syntax: Syntax, usage: &'static str, home: Home) -> Word {
    Word { name, syntax, usage, home }
}

pub(crate) const WORDS: &[Word] = &[
    word("alias", Text, "alias = \"old_name\"", KEYED),
    word("allow_unknown", Flag, "allow_unknown", OPEN),
    word("checksum", Omit, "checksum(omit)", FIELD),
    word("crate", Path, "crate = my_engine::anno", TYPE),
    word("default", OptionalExpr, "default = 100", DEFAULTED),
    word("family", Flag, "family", RECORD),
    word("flatten", Flag, "flatten", KEYED_FIELD),
    word("ignore_case", Flag, "ignore_case", NAMES),
    word("ignore_name_case", Flag, "ignore_name_case", TYPE),
    word("lenient", Flag, "lenient", LOOSE),
    word("name", Flag, "name", KEYED_FIELD),
    word("positional", Flag, "positional", TABLE),
    word("range", Expr, "range = 0..=100", FIELD),
    word("rename", Text, "rename = \"key\"", KEYED),
    word("rename_all", Text, "rename_all = \"kebab-case\"", NAMES),
    word("required", Flag, "required", FIELD),
    word("single_or_list", Flag, "single_or_list", FIELD),
    word("skip", Flag, "skip", FIELD),
    word("sparse", Flag, "sparse", FIELD),
    word("tag", Text, "tag = \"type\"", ENUM),
    word("text", Text, "text = \"an example\"", STRUCT),
    word("transparent", Flag, "transparent", STRUCT),
    word("untagged", Flag, "untagged", ENUM),
    word("validate", Expr, "validate = function", VALUE),
    word("with", Type, "with = StandIn", FIELD),
];

/// Pairs that cannot stand together, and why.
pub(crate) const CONFLICTS: &[(&str, &str, &str)] = &[
    ("required", "default", "a required field is never absent"),
    ("tag", "untagged", "an enum is written one way"),
    ("with", "range", "put the range on the stand-in's field"),
];

/// An attribute that allows only these others beside it, and why.
pub(crate) const EXCLUSIVE: &[(&str, &[&str], &str)] = &[
    ("skip", &["default"], "no backend sees a skipped field"),
    ("flatten", &["checksum"], "a flattened field has no key or value of its own, only its type's fields"),
    ("text", &["crate", "validate", "ignore_name_case"], "this struct is read from one string"),
    (
        "transparent",
        &["crate", "validate", "lenient", "ignore_name_case"],
        "this struct is read as its one field",
    ),
];

/// What to write for habits from serde.
pub(crate) const HABITS: &[(&str, &str)] = &[
    ("deny_unknown_fields", "unknown keys are errors already, unless a struct has `allow_unknown`"),
    ("skip_serializing_if", "`None` is left out already"),
    ("serialize_with", "write `with = StandIn`"),
    ("deserialize_with", "write `with = StandIn`"),
    ("try_from", "write `validate = function`, or `with = StandIn` on the field"),
    ("from", "write `with = StandIn` on the field"),
    ("into", "write `with = StandIn` on the field"),
    ("remote", "implement `StandIn`, and write `with = StandIn` on the field"),
    ("skip_serializing", "what is read is also written; write `skip` to do neither"),
    ("skip_deserializing", "what is written is also read; write `skip` to do neither"),
    ("rename_all_fields", "write `rename_all` on each variant"),
    ("content", "a variant's fields stand beside the tag, so give each variant a named field"),
    ("other", "for any other value, end an `untagged` enum with a variant that holds a `Value`"),
    ("bound", "write a `where` clause on the type"),
    ("optional", "a field is optional unless it is `required`"),
    ("omit", "write `checksum(omit)`"),
];
