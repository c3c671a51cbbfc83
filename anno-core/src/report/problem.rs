//! One error or warning, with its kind, its path and its position in a text.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

use crate::{Path, words};

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// The input is not well formed, so nothing after it was read.
    Syntax,
    /// A value has the wrong type.
    WrongType,
    /// A value has the right type but is not allowed: out of range, badly spelt, or refused by a validator.
    Invalid,
    /// A required field, a tag or a list item is absent. The path ends in what is absent.
    Missing,
    /// A key that its table does not have.
    UnknownKey,
    /// A name that is no variant or flag.
    UnknownName,
    /// A key, a field, a set's item or a prototype's name is given twice.
    Repeated,
    /// A reference that leads nowhere.
    Dangling,
    /// A limit was passed, so nothing more was read.
    Limit,
    /// A value that the format cannot hold so that it reads back the same.
    Unwritable,
}

/// A place in a text. Both numbers count from 1, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Position {
    /// A place at this line and column.
    pub const fn new(line: usize, column: usize) -> Self {
        Self { line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// One error or warning. It displays as one line, with any control characters escaped.
///
/// ```
/// use anno::ProblemKind;
///
/// let report = anno::json::from_str::<Vec<u8>>("[1, true]").unwrap_err();
/// let problem = &report.problems()[0];
/// assert_eq!(problem.kind(), ProblemKind::WrongType);
/// assert_eq!(problem.path().to_string(), "[1]");
/// assert_eq!(problem.message(), "expected an integer, found true");
/// assert_eq!(problem.position().unwrap().column, 5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub(crate) kind: ProblemKind,
    pub(crate) path: Path,
    pub(crate) message: String,
    pub(crate) warning: bool,
    pub(crate) suggestion: Option<String>,
    pub(crate) position: Option<Position>,
    pub(crate) first_position: Option<Box<Position>>,
    pub(crate) dangling: Option<Box<(String, Vec<String>)>>,
}

impl Problem {
    /// An error at the root of a value; [`Report::under`](super::Report::under) moves it.
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            path: Path::default(),
            message: words::printable(message.into()),
            warning: false,
            suggestion: None,
            position: None,
            first_position: None,
            dangling: None,
        }
    }

    /// Adds the spelling that was probably meant.
    #[must_use]
    pub fn with_suggestion(mut self, suggestion: Option<&str>) -> Self {
        self.suggestion = suggestion.map(String::from);
        self
    }

    /// Adds the place in the input's text.
    #[must_use]
    pub fn with_position(mut self, position: Position) -> Self {
        self.position = Some(position);
        self
    }

    /// What sort of problem this is.
    pub fn kind(&self) -> ProblemKind {
        self.kind
    }

    /// Where the value is, as it was typed: Lua counts from 1, and JSON and Rust from 0.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What is wrong, without the path, the position or the suggestion.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether the value could be read all the same.
    pub fn is_warning(&self) -> bool {
        self.warning
    }

    /// The key or name that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// The line and column, for input that is text.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// For something repeated in a text, where it first stands.
    pub fn first_position(&self) -> Option<Position> {
        self.first_position.as_deref().copied()
    }

    /// For a dangling reference, the name and the kinds that were searched for it.
    pub fn dangling(&self) -> Option<(&str, &[String])> {
        self.dangling.as_deref().map(|(name, kinds)| (&**name, &**kinds))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        if let Some(suggestion) = &self.suggestion {
            write!(f, "; did you mean {}?", words::quoted(suggestion))?;
        }
        match (self.position, self.first_position()) {
            (Some(position), Some(first)) => write!(f, " ({position}; first at {first})"),
            (Some(position), None) => write!(f, " ({position})"),
            (None, _) => Ok(()),
        }
    }
}
