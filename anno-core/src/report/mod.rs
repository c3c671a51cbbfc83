//! The error type of every read, write and link: a [`Report`] that lists [`Problem`]s.

mod problem;

use alloc::{format, vec, vec::Vec};
use core::{fmt, str::FromStr};

pub use problem::{Position, Problem, ProblemKind};

use crate::Path;
use crate::words::{count, quoted};

/// Every problem that one read, write or link found, in an order that depends on the input alone.
///
/// ```
/// #[derive(anno::Reflect, Debug)]
/// struct Item {
///     #[anno(required)]
///     name: String,
///     stack_size: u8,
/// }
///
/// let report = anno::json::from_str::<Item>(r#"{"stack_size": 300}"#).unwrap_err();
/// assert_eq!(report.to_string(), "\
/// found 2 errors:
///   error: name: this required field is missing (line 1, column 1)
///   error: stack_size: expected an integer from 0 to 255, found 300 (line 1, column 16)");
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Report {
    pub(crate) problems: Vec<Problem>,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
}

impl Report {
    /// A report that lists `problems`, errors first, out of this many errors and warnings in all.
    #[doc(hidden)]
    pub fn from_parts(problems: Vec<Problem>, errors: usize, warnings: usize) -> Self {
        Self { problems, errors, warnings }
    }

    /// The problems that were kept: errors first, then warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// How many errors were found, including any past [`max_problems`](crate::Options::max_problems).
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// How many warnings were found, including any that were not kept.
    pub fn warning_count(&self) -> usize {
        self.warnings
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// Puts `prefix` in front of every path, for a value that is part of a larger one.
    #[must_use]
    pub fn under(mut self, prefix: &Path) -> Self {
        for problem in &mut self.problems {
            problem.path.steps.splice(..0, prefix.steps.iter().cloned());
        }
        self
    }
}

impl From<Problem> for Report {
    fn from(problem: Problem) -> Self {
        let warnings = usize::from(problem.is_warning());
        Self { problems: vec![problem], errors: 1 - warnings, warnings }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.problems[..], self.errors, self.warnings) {
            ([], ..) => return f.write_str("no problems"),
            ([only], 1, 0) => return only.fmt(f),
            (_, errors, 0) => write!(f, "found {}:", count(errors, "error"))?,
            (_, 0, warnings) => write!(f, "found {}:", count(warnings, "warning"))?,
            (_, errors, warnings) => {
                write!(f, "found {} and {}:", count(errors, "error"), count(warnings, "warning"))?;
            }
        }
        for problem in &self.problems {
            write!(f, "\n  {}: {problem}", if problem.is_warning() { "warning" } else { "error" })?;
        }
        match self.errors + self.warnings - self.problems.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

/// The same as `Display`, because `unwrap` and `main` print this.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Report {}

impl FromStr for Path {
    type Err = Report;

    fn from_str(text: &str) -> Result<Self, Report> {
        Self::parse(text).map_err(|rest| {
            let (text, rest) = (quoted(text), quoted(rest));
            let message = format!("{text} is not a path: at {rest}, expected .name, [0] or [\"name\"]");
            Problem::new(ProblemKind::Syntax, message).into()
        })
    }
}
