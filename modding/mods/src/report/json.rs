//! Writes diagnostics as JSON, for tools.

use anno_derive::Reflect;

use super::{Diagnostic, Diagnostics, Level, Location};

/// A [`Location`] as the keys `file`, `line` and `column`.
#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
#[doc(hidden)]
pub struct LocationKeys {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

impl From<&Location> for LocationKeys {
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
    location: LocationKeys,
}

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
struct Line {
    level: String,
    message: String,
    path: Option<String>,
    r#mod: Option<String>,
    #[anno(flatten)]
    location: LocationKeys,
    notes: Option<Vec<String>>,
    help: Option<String>,
    related: Vec<Related>,
}

impl From<&Diagnostic> for Line {
    fn from(diagnostic: &Diagnostic) -> Self {
        let related = |(message, location): (&str, &Location)| Related {
            message: message.into(),
            location: location.into(),
        };
        Self {
            level: match diagnostic.0.level {
                Level::Error => "error",
                Level::Warning => "warning",
                Level::Note => "note",
            }
            .into(),
            message: diagnostic.message().into(),
            path: diagnostic.path().map(ToString::to_string),
            r#mod: diagnostic.mod_name().map(Into::into),
            location: diagnostic.location().map(LocationKeys::from).unwrap_or_default(),
            notes: Some(diagnostic.0.notes.clone()).filter(|notes| !notes.is_empty()),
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
#[cfg(feature = "tools")]
#[doc(hidden)]
pub fn printed_line(mod_name: &str, text: &str) -> String {
    Line { level: "print".into(), message: text.into(), r#mod: Some(mod_name.into()), ..Line::default() }
        .text()
}
