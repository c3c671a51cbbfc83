//! The two halves of a message such as "expected an integer, found a list", and tests of what a shape may accept.

use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};

use super::object::expected_object;
use super::{Mode, State, Token};
use crate::log::{Choices, Draft};
use crate::shape::{Field, Fields, Kind, Layout, Shape, Tagging};
use crate::{Problem, ProblemKind, words};

/// Describes a token of the wrong type. It owns its text, so that the source can move on.
pub(super) enum Unexpected {
    Null,
    Scalar(String),
    /// A string, as it is shown, and its length.
    Text(String, usize),
    Table(&'static str),
    /// This many bytes that are not UTF-8.
    NotText(usize),
    Broken(Box<Problem>),
}

impl Unexpected {
    #[cold]
    pub(super) fn new(token: Token<'_>) -> Self {
        Self::Scalar(match token {
            Token::Null => return Self::Null,
            Token::Bool(value) => value.to_string(),
            Token::Int(value) => value.to_string(),
            Token::Float(value) => format!("{value:?}"),
            Token::Digits(digits) => words::clip(digits, 60),
            Token::Str(_) | Token::Bytes(_) => match token.as_text() {
                Some(text) => return Self::Text(format!("the string {}", words::quoted(text)), text.len()),
                None => return Self::NotText(token.as_bytes().map_or(0, <[u8]>::len)),
            },
            Token::Other(what) => what.into(),
            Token::List => return Self::Table("a list"),
            Token::Map | Token::Table => return Self::Table("a table"),
            Token::Broken(problem) => return Self::Broken(problem.clone().into()),
        })
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    pub(super) fn into_draft(self, expected: &str, state: &mut State) -> Draft {
        // Describing a string takes time, and millions of entries may share one huge string. Counting its length
        // toward the memory limit ends such a read.
        if let Self::Text(_, len) | Self::NotText(len) = self {
            state.spend_memory(len);
        }
        let found = match &self {
            Self::Null => "null",
            Self::Scalar(found) | Self::Text(found, _) => found,
            Self::Table(found) => *found,
            Self::NotText(_) => {
                let message = "this string is not valid UTF-8; save the file as UTF-8";
                return Draft::new(ProblemKind::Invalid, message);
            }
            Self::Broken(problem) => return Problem::clone(problem).into(),
        };
        Draft::new(ProblemKind::WrongType, format!("expected {expected}, found {found}"))
    }
}

/// The coarse sort of a value, which is enough to pass over most variants of a union.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenClass {
    Null,
    Bool,
    Number,
    Text,
    Table,
    Other,
}

impl TokenClass {
    pub(super) fn of(token: Token<'_>) -> Self {
        match token {
            Token::Null => Self::Null,
            Token::Bool(_) => Self::Bool,
            Token::Int(_) | Token::Float(_) | Token::Digits(_) => Self::Number,
            Token::Str(_) | Token::Bytes(_) => Self::Text,
            Token::List | Token::Map | Token::Table => Self::Table,
            Token::Other(_) | Token::Broken(_) => Self::Other,
        }
    }
}

/// One way in which a type can be written.
#[derive(Clone, Copy)]
enum Notation<'a> {
    Null,
    Fields(&'a Fields),
    UnitName(&'a str),
    Plain(&'a Shape),
}

/// Wrappers can hold themselves, so only this many are looked through.
const WRAPPERS: u8 = 8;

/// Whether `test` holds for any form of `shape`, looking through options, newtypes and unions.
fn any_notation<'a>(
    shape: &'a Shape,
    mode: Mode,
    fuel: u8,
    test: &mut dyn FnMut(Notation<'a>, Mode) -> bool,
) -> bool {
    let Some(fuel) = fuel.checked_sub(1) else { return test(Notation::Plain(shape), mode) };
    match shape.kind() {
        _ if shape.is_object() && mode.has(Mode::OF_SCRIPT) => test(Notation::Plain(shape), mode),
        Kind::Option(inner) => any_notation(inner.get(), mode, fuel, test) || test(Notation::Null, mode),
        Kind::List(list) if mode.has(Mode::SINGLE_OR_LIST) => {
            any_notation(list.item(), mode.for_items(), fuel, test) || test(Notation::Plain(shape), mode)
        }
        Kind::Struct(fields) => any_notation_of_fields(fields, mode, fuel, test),
        Kind::Enum(choices) if choices.tagging() == Tagging::Untagged => {
            choices.variants().iter().any(|variant| match variant.fields().layout() {
                Layout::Unit => test(Notation::UnitName(variant.name()), mode),
                _ => any_notation_of_fields(variant.fields(), mode.for_variants(), fuel, test),
            })
        }
        _ => test(Notation::Plain(shape), mode),
    }
}

fn any_notation_of_fields<'a>(
    fields: &'a Fields,
    mode: Mode,
    fuel: u8,
    test: &mut dyn FnMut(Notation<'a>, Mode) -> bool,
) -> bool {
    match (fields.layout(), fields.declared()) {
        (Layout::Newtype, [only]) => any_notation(only.shape(), newtype_mode(fields, only, mode), fuel, test),
        _ => test(Notation::Fields(fields), mode),
    }
}

pub(crate) fn newtype_mode(fields: &Fields, only: &Field, outer: Mode) -> Mode {
    only.mode.with(outer.for_items()).lenient_if(fields.lenient)
}

/// `false` only if the fields certainly cannot be read from such a value.
pub(super) fn may_accept(fields: &Fields, class: TokenClass) -> bool {
    any_notation_of_fields(fields, Mode::PLAIN, WRAPPERS, &mut |form, mode| match form {
        // A script's entity or object is no token.
        _ if class == TokenClass::Other => fields.layout() == Layout::Newtype,
        Notation::Null => class == TokenClass::Null,
        Notation::Fields(_) => class == TokenClass::Table,
        Notation::UnitName(_) => class == TokenClass::Text,
        Notation::Plain(shape) => match shape.kind() {
            Kind::Bool => {
                class == TokenClass::Bool || (class == TokenClass::Number && mode.has(Mode::LENIENT))
            }
            Kind::Int(_) => {
                class == TokenClass::Number || (class == TokenClass::Text && mode.has(Mode::LENIENT))
            }
            Kind::F32 | Kind::F64 => matches!(class, TokenClass::Number | TokenClass::Text),
            Kind::Char | Kind::String | Kind::Text(_) | Kind::Ref(_) => class == TokenClass::Text,
            Kind::List(_) if mode.has(Mode::SINGLE_OR_LIST) => true,
            Kind::List(_) | Kind::Map(_) | Kind::Prototypes(_) => class == TokenClass::Table,
            _ => true,
        },
    })
}

/// Whether a value of `shape` may itself be written as a list.
pub(super) fn may_be_list(shape: &Shape) -> bool {
    any_notation(shape, Mode::PLAIN, WRAPPERS, &mut |form, _| match form {
        Notation::Null | Notation::UnitName(_) => false,
        Notation::Fields(fields) => fields.is_positional() || fields.layout() == Layout::Tuple,
        Notation::Plain(shape) => match shape.kind() {
            Kind::Enum(choices) => choices.default_variant().is_some_and(|variant| {
                let fields = variant.fields();
                matches!(choices.tagging(), Tagging::Tag(_)) && fields.is_positional()
            }),
            Kind::List(_) | Kind::Flags(_) | Kind::Prototypes(_) | Kind::Value => true,
            Kind::Map(map) => !matches!(map.key().kind(), Kind::String | Kind::Ref(_)),
            _ => false,
        },
    })
}

pub(crate) fn may_be_null(shape: &Shape) -> bool {
    any_notation(shape, Mode::PLAIN, WRAPPERS, &mut |form, _| {
        matches!(form, Notation::Null)
            || matches!(form, Notation::Plain(shape) if matches!(shape.kind(), Kind::Value))
    })
}

/// What `shape` accepts, in words that follow "expected".
pub(super) fn expected(shape: &Shape, mode: Mode) -> String {
    let mut phrases: Vec<String> = vec![];
    any_notation(shape, mode, WRAPPERS, &mut |form, mode| {
        let phrase = match form {
            Notation::Null => return false,
            Notation::Fields(fields) => expected_fields(fields),
            Notation::UnitName(name) => words::quoted(name),
            Notation::Plain(shape) => expected_plain(shape, mode),
        };
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
        false
    });
    words::one_of(phrases)
}

pub(super) fn expected_fields(fields: &Fields) -> String {
    match (fields.layout(), fields.declared().len()) {
        (Layout::Unit, _) => "an empty table".into(),
        (Layout::Tuple, len) => format!("a list of {}", words::count(len, "item")),
        _ if fields.is_positional() => "a table of named or listed fields".into(),
        _ => "a table with named fields".into(),
    }
}

fn expected_plain(shape: &Shape, mode: Mode) -> String {
    match shape.kind() {
        _ if shape.is_object() && mode.has(Mode::OF_SCRIPT) => expected_object(shape),
        Kind::Bool if mode.has(Mode::LENIENT) => "true, false, 0 or 1".into(),
        Kind::Bool => "true or false".into(),
        Kind::Int(_) => "an integer".into(),
        Kind::F32 | Kind::F64 => "a number".into(),
        Kind::Char => "a string of one character".into(),
        Kind::String => "a string".into(),
        Kind::Text(text) if text.example().is_empty() => "a string".into(),
        Kind::Text(text) => format!("a string such as {}", words::quoted(text.example())),
        Kind::Flags(_) => "a list of flag names or an integer".into(),
        Kind::Ref(_) => "a prototype's name".into(),
        Kind::List(list) => match list.fixed_len() {
            Some(len) => format!("a list of {}", words::count(len, "item")),
            None => "a list".into(),
        },
        Kind::Map(_) => "a table".into(),
        Kind::Prototypes(_) => "a table of prototypes by name".into(),
        Kind::Enum(choices) => match choices.tagging() {
            _ if choices.default.is_some() => "a table with named fields".into(),
            Tagging::Tag(tag) | Tagging::Adjacent { tag, .. } => {
                format!("a table with the key {}", words::quoted(tag))
            }
            Tagging::Number => words::one_of(
                (choices.variants().iter())
                    .filter_map(|variant| Some(format!("{} ({})", variant.number()?, variant.name()))),
            ),
            _ => words::one_of(choices.variants().iter().map(|variant| match variant.fields().layout() {
                Layout::Unit => words::quoted(variant.name()),
                _ => format!("a table with the one key {}", words::quoted(variant.name())),
            })),
        },
        Kind::Value | Kind::Option(_) | Kind::Struct(_) => "a boolean, a number, a string or a table".into(),
    }
}

/// The problem of a name that is none of `choices`.
pub(super) fn unknown_name(name: &str, choices: Choices) -> Draft {
    Draft::new(ProblemKind::UnknownName, format!("unknown name {}", words::quoted(name)))
        .misspelt(name, choices)
}
