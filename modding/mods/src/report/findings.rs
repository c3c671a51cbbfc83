//! What a game's rules over the whole data find.

use std::fmt::Display;

use anno_core::{Path, Segment};

use super::{Diagnostic, Diagnostics};

/// How many errors are kept, and how many warnings. Any more are only counted.
#[doc(hidden)]
pub const MOST_KEPT: usize = 100;

/// Where a [rule](crate::Loader::rule) reports. The loader adds the mod and the line that wrote each path.
///
/// A path is a list of keys, such as `["technology", name, "cost"]`, or of [`Segment`]s. Lists count from 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    pub(crate) kept: Vec<Diagnostic>,
    pub(crate) errors: usize,
    pub(crate) warnings: usize,
}

impl Findings {
    /// Fails the load.
    pub fn error<'a>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'a>>>,
        message: impl Display,
    ) {
        self.push(Diagnostic::error(message.to_string()).about(&collected(path)));
    }

    /// Lets the load go on, unless warnings are denied.
    pub fn warning<'a>(
        &mut self,
        path: impl IntoIterator<Item = impl Into<Segment<'a>>>,
        message: impl Display,
    ) {
        self.push(Diagnostic::warning(message.to_string()).about(&collected(path)));
    }

    /// Whether one more would be kept.
    pub(crate) fn has_room(&self, is_warning: bool) -> bool {
        (if is_warning { self.warnings } else { self.errors }) < MOST_KEPT
    }

    pub(crate) fn push(&mut self, finding: Diagnostic) {
        let is_kept = self.has_room(finding.is_warning());
        *(if finding.is_warning() { &mut self.warnings } else { &mut self.errors }) += 1;
        self.kept.extend(is_kept.then_some(finding));
    }

    pub(crate) fn into_diagnostics(self) -> Diagnostics {
        Diagnostics::out_of(self.kept, self.errors, self.warnings)
    }
}

fn collected<'a>(path: impl IntoIterator<Item = impl Into<Segment<'a>>>) -> Path {
    path.into_iter().map(Into::into).collect()
}
