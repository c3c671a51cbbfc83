//! Errors, warnings and notes for modders, and how they are drawn or written as JSON.
//!
//! With the feature `cache` these types are reflected, so that the cache can store them. That form is not stable.

mod draw;
mod findings;
mod json;
mod location;

use std::fmt;

use anno_core::__private::words::{clip, printable};
use anno_core::{Path, Problem};
use anno_sandbox::LimitReached;
pub use findings::Findings;
#[cfg(feature = "runtime")]
pub use findings::MOST_KEPT;
#[cfg(feature = "tools")]
pub use json::{LocationKeys, printed_line};
pub use location::Location;

const LONGEST_MESSAGE: usize = 2000;

/// One error, warning or note about the mods.
///
/// ```
/// use anno::mods::{Loader, Source};
/// # #[derive(anno::Reflect, Debug)] struct Data { price: anno::Prototypes<u32> }
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("data.lua", "data.price.gear = 5\ndata.price.wire = -1"),
/// ]);
/// let report = Loader::<Data>::new().source(base).load().unwrap_err();
/// let error = report.iter().next().unwrap();
/// assert_eq!(error.path().unwrap().to_string(), "price.wire");
/// assert_eq!(error.mod_name(), Some("base"));
/// assert_eq!(error.location().unwrap().to_string(), "__base__/data.lua:2");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cache", derive(anno_derive::Reflect), anno(crate = anno_core))]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cache", derive(anno_derive::Reflect), anno(crate = anno_core))]
struct Details {
    level: Level,
    message: String,
    #[cfg_attr(feature = "cache", anno(with = Option<anno_core::Text<Path>>))]
    path: Option<Path>,
    mod_name: Option<String>,
    location: Option<Location>,
    related: Vec<(String, Location)>,
    notes: Vec<String>,
    help: Option<String>,
    is_local: bool,
}

/// In the order in which a list holds them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cache", derive(anno_derive::Reflect), anno(crate = anno_core))]
enum Level {
    #[default]
    Error,
    Warning,
    Note,
}

/// A script chooses its own error messages, so they may be huge or hold escape codes.
fn tidy(text: &str) -> String {
    printable(clip(text, LONGEST_MESSAGE))
}

impl Diagnostic {
    /// Whether the mods load all the same.
    pub fn is_warning(&self) -> bool {
        self.0.level != Level::Error
    }

    /// Whether this only informs. A note counts as no warning, and `deny_warnings` leaves it a note.
    pub fn is_note(&self) -> bool {
        self.0.level == Level::Note
    }

    /// Whether this may have happened on this machine alone, as running out of time or memory can.
    ///
    /// Every peer meets any other failure of a script at the same point, so all can make the same choice and go on.
    /// After a local one this peer has another state than the rest, and must leave or join again.
    pub fn is_local(&self) -> bool {
        self.0.is_local
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The value that is wrong. Lists count from 1.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_ref()
    }

    /// The mod that was running when it went wrong, or when the value was last written.
    pub fn mod_name(&self) -> Option<&str> {
        self.0.mod_name.as_deref()
    }

    /// The file and line at fault.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// Other places that had a part in it, each with a few words on what happened there.
    pub fn related(&self) -> impl Iterator<Item = (&str, &Location)> {
        self.0.related.iter().map(|(label, location)| (label.as_str(), location))
    }

    /// Further lines: the rest of a script's own message, or why there is no location.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().map(String::as_str)
    }

    /// What to do about it, such as the spelling that was probably meant.
    pub fn advice(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    #[doc(hidden)]
    pub fn error(message: impl AsRef<str>) -> Self {
        let message = clip(message.as_ref(), LONGEST_MESSAGE).replace('\t', "  ");
        let mut lines = message.lines().filter(|line| !line.trim().is_empty()).map(|it| printable(it.into()));
        let message = lines.next().unwrap_or_default();
        Self(Box::new(Details { message, notes: lines.collect(), ..Details::default() }))
    }

    #[doc(hidden)]
    pub fn of_limit(limit: &LimitReached) -> Self {
        let mut error = Self::error(limit.to_string());
        error.0.is_local = limit.is_local();
        error
    }

    #[doc(hidden)]
    pub fn warning(message: impl AsRef<str>) -> Self {
        Self::error(message).with_level(Level::Warning)
    }

    #[doc(hidden)]
    pub fn informing(message: impl AsRef<str>) -> Self {
        Self::error(message).with_level(Level::Note)
    }

    fn with_level(mut self, level: Level) -> Self {
        self.0.level = level;
        self
    }

    #[doc(hidden)]
    pub fn from_problem(problem: &Problem) -> Self {
        let level = if problem.is_warning() { Level::Warning } else { Level::Error };
        Self::error(problem.message()).with_level(level).about(problem.path()).suggest(problem.suggestion())
    }

    #[doc(hidden)]
    pub fn about(mut self, path: &Path) -> Self {
        self.0.path = (!path.is_empty()).then(|| path.clone());
        self
    }

    #[doc(hidden)]
    pub fn in_mod(mut self, name: &str) -> Self {
        self.0.mod_name = Some(name.into());
        self
    }

    #[doc(hidden)]
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    pub(crate) fn see(mut self, label: impl AsRef<str>, location: Location) -> Self {
        self.0.related.push((tidy(label.as_ref()), location));
        self
    }

    #[doc(hidden)]
    pub fn note(mut self, note: impl AsRef<str>) -> Self {
        self.0.notes.push(tidy(note.as_ref()));
        self
    }

    #[doc(hidden)]
    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        self.0.help = Some(tidy(help.as_ref()));
        self
    }

    #[doc(hidden)]
    pub fn suggest(self, closest: Option<&str>) -> Self {
        match closest {
            Some(closest) => self.help(format!("did you mean `{closest}`?")),
            None => self,
        }
    }
}

/// Each [`Diagnostic`] of one load: errors first, then warnings and notes.
///
/// It displays as rustc draws its reports, but with the errors last, where a terminal leaves them in view.
#[derive(Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cache", derive(anno_derive::Reflect), anno(crate = anno_core))]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// How many more were found than the reader keeps.
    unlisted_errors: usize,
    unlisted_warnings: usize,
    /// Why the list has no lines, if they were looked for.
    #[doc(hidden)]
    pub remark: Option<String>,
    /// The summary line, such as "the control scripts failed". A load's has a default.
    #[cfg_attr(feature = "cache", anno(skip))]
    headline: Option<&'static str>,
    #[cfg_attr(feature = "cache", anno(skip))]
    has_no_summary: bool,
}

impl Diagnostics {
    #[doc(hidden)]
    pub fn new(mut list: Vec<Diagnostic>) -> Self {
        list.sort_by_key(|diagnostic| diagnostic.0.level);
        Self { list, ..Self::default() }
    }

    /// `errors` and `warnings` count all that were found, and `list` has those that were kept.
    #[doc(hidden)]
    pub fn out_of(list: Vec<Diagnostic>, errors: usize, warnings: usize) -> Self {
        let kept = Self::new(list);
        Self {
            unlisted_errors: errors - kept.error_count(),
            unlisted_warnings: warnings - kept.warning_count(),
            ..kept
        }
    }

    /// These, and then those of a later part of the load.
    #[doc(hidden)]
    pub fn and(self, later: Self) -> Self {
        Self {
            unlisted_errors: self.unlisted_errors + later.unlisted_errors,
            unlisted_warnings: self.unlisted_warnings + later.unlisted_warnings,
            remark: later.remark.or(self.remark),
            ..Self::new([self.list, later.list].concat())
        }
    }

    #[cfg(feature = "runtime")]
    #[doc(hidden)]
    pub fn headed(self, headline: &'static str) -> Self {
        Self { headline: Some(headline), ..self }
    }

    /// For a report of one small step, which needs no last line that counts the errors.
    #[cfg(feature = "runtime")]
    #[doc(hidden)]
    pub fn without_summary(self) -> Self {
        Self { has_no_summary: true, ..self }
    }

    /// Has each diagnostic show one more line.
    #[cfg(feature = "runtime")]
    #[doc(hidden)]
    pub fn each_with(mut self, label: &str, location: Option<&Location>) -> Self {
        if let Some(location) = location {
            self.list = self.list.into_iter().map(|it| it.see(label, location.clone())).collect();
        }
        self
    }

    #[doc(hidden)]
    pub fn deny_warnings(&mut self) {
        self.list.iter_mut().filter(|it| !it.is_note()).for_each(|it| it.0.level = Level::Error);
        self.unlisted_errors += std::mem::take(&mut self.unlisted_warnings);
    }

    /// The diagnostics that were kept.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// How many errors were found, including any that were not kept.
    pub fn error_count(&self) -> usize {
        self.iter().filter(|diagnostic| !diagnostic.is_warning()).count() + self.unlisted_errors
    }

    /// How many warnings were found, including any that were not kept.
    pub fn warning_count(&self) -> usize {
        self.iter().filter(|diagnostic| diagnostic.0.level == Level::Warning).count() + self.unlisted_warnings
    }

    /// The drawn report, with ANSI colours.
    pub fn to_ansi(&self) -> String {
        draw::draw(self, &annotate_snippets::Renderer::styled())
    }

    /// One JSON object for each diagnostic, each on a line of its own.
    pub fn to_json_lines(&self) -> String {
        json::lines(self)
    }

    /// Notes on the list as a whole: how many are not shown, and why there are no lines.
    fn footnotes(&self) -> impl Iterator<Item = String> {
        let unlisted = self.unlisted_errors + self.unlisted_warnings;
        let unlisted = (unlisted > 0).then(|| format!("{unlisted} more not shown"));
        unlisted.into_iter().chain(self.remark.as_deref().map(tidy))
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&draw::draw(self, &annotate_snippets::Renderer::plain()))
    }
}

/// The same as `Display`, because `unwrap` and `main` print this.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}
