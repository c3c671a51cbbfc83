//! Draws diagnostics as rustc does.

use anno_core::words::count;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Diagnostics, Location, tidy};

pub(super) fn draw(diagnostics: &Diagnostics, renderer: &Renderer) -> String {
    let groups = diagnostics.iter().map(group).chain(summary(diagnostics));
    groups.map(|group| renderer.render(&[group])).collect::<Vec<_>>().join("\n\n")
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = if diagnostic.is_warning() { Level::WARNING } else { Level::ERROR };
    let title = match diagnostic.path() {
        Some(path) => format!("{}: {}", tidy(&path.to_string()), diagnostic.message()),
        None => diagnostic.message().into(),
    };
    let culprit = diagnostic.mod_name().map(|name| match diagnostic.path() {
        Some(_) => format!("written by mod `{name}`"),
        None => format!("in mod `{name}`"),
    });
    let mut elements = show(diagnostic.location(), AnnotationKind::Primary, culprit);
    for (label, location) in diagnostic.related() {
        elements.extend(show(Some(location), AnnotationKind::Context, Some(label.into())));
    }
    elements.extend(diagnostic.advice().map(|advice| Level::HELP.message(advice).into()));
    level.primary_title(title).elements(elements)
}

/// The quoted line with its label, or as much of that as is known.
fn show(location: Option<&Location>, kind: AnnotationKind, label: Option<String>) -> Vec<Element<'_>> {
    let mut elements = Vec::new();
    if let Some(location) = location {
        let origin = Origin::path(location.file());
        match (location.position(), &location.quote) {
            (Some(position), Some((line, marked))) => {
                let snippet = Snippet::source(line).path(location.file()).line_start(position.line);
                return vec![snippet.annotation(kind.span(marked.clone()).label(label)).into()];
            }
            (Some(position), None) => {
                elements.push(origin.line(position.line).char_column(position.column).into())
            }
            (None, _) => elements.push(origin.into()),
        }
    }
    elements.extend(label.map(|label| Level::NOTE.message(label).into()));
    elements
}

fn summary(diagnostics: &Diagnostics) -> Option<Group<'_>> {
    let (errors, warnings) = (diagnostics.error_count(), diagnostics.warning_count());
    let title = match (errors, warnings) {
        (0, 0) => return None,
        (0, _) => Level::WARNING.primary_title(format!("the mods load with {}", count(warnings, "warning"))),
        (_, 0) => Level::ERROR.primary_title(format!("the mods do not load: {}", count(errors, "error"))),
        _ => Level::ERROR.primary_title(format!(
            "the mods do not load: {} and {}",
            count(errors, "error"),
            count(warnings, "warning")
        )),
    };
    Some(title.elements(diagnostics.footnotes().map(|note| Level::NOTE.message(note))))
}
