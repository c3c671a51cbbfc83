//! Writes diagnostics as JSON, for tools.

use anno_derive::Reflect;

use super::{Diagnostic, Diagnostics, Location};

/// A [`Location`] as the keys `file`, `line` and `column`.
#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Place {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

impl From<&Location> for Place {
    fn from(location: &Location) -> Self {
        let (line, column) = location.position().map(|position| (position.line, position.column)).unzip();
        Self { file: Some(location.file().into()), line, column }
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Related {
    message: String,
    #[anno(flatten)]
    place: Place,
}

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
struct Line {
    level: String,
    message: String,
    path: Option<String>,
    r#mod: Option<String>,
    #[anno(flatten)]
    place: Place,
    help: Option<String>,
    related: Vec<Related>,
}

impl From<&Diagnostic> for Line {
    fn from(diagnostic: &Diagnostic) -> Self {
        let related = |(message, location): (&str, &Location)| Related {
            message: message.into(),
            place: location.into(),
        };
        Self {
            level: if diagnostic.is_warning() { "warning" } else { "error" }.into(),
            message: diagnostic.message().into(),
            path: diagnostic.path().map(ToString::to_string),
            r#mod: diagnostic.mod_name().map(Into::into),
            place: diagnostic.location().map(Place::from).unwrap_or_default(),
            help: diagnostic.advice().map(Into::into),
            related: diagnostic.related().map(related).collect(),
        }
    }
}

impl Line {
    fn text(&self) -> String {
        anno_json::to_string(self).expect("JSON holds any text and any line number") + "\n"
    }
}

pub(super) fn lines(diagnostics: &Diagnostics) -> String {
    let notes =
        diagnostics.footnotes().map(|message| Line { level: "note".into(), message, ..Line::default() });
    diagnostics.iter().map(Line::from).chain(notes).map(|line| line.text()).collect()
}

/// What a mod printed, in the form of a diagnostic.
pub(crate) fn printed_line(mod_name: &str, text: &str) -> String {
    Line { level: "print".into(), message: text.into(), r#mod: Some(mod_name.into()), ..Line::default() }
        .text()
}
