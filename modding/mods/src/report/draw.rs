//! Draws diagnostics as rustc does.

use anno_core::__private::words::count;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Diagnostics, Location, tidy};

/// Fewer like warnings than this are each drawn in full.
const FEWEST_GROUPED: usize = 4;
const MOST_LISTED: usize = 8;

/// Errors come last, because a terminal shows the end.
pub(super) fn draw(diagnostics: &Diagnostics, renderer: &Renderer) -> String {
    let mut alike: Vec<Vec<&Diagnostic>> = Vec::new();
    for warning in diagnostics.iter().filter(|diagnostic| diagnostic.is_warning()) {
        let likeness = |it: &Diagnostic| (it.0.message.clone(), it.0.help.clone(), it.0.mod_name.clone());
        match alike.iter_mut().find(|others| likeness(others[0]) == likeness(warning)) {
            Some(others) => others.push(warning),
            None => alike.push(vec![warning]),
        }
    }
    let warnings = alike.iter().flat_map(|alike| match alike.len() {
        ..FEWEST_GROUPED => alike.iter().map(|warning| group(warning)).collect(),
        _ => vec![group(alike[0]).element(Level::NOTE.message(list_of(&alike[1..])))],
    });
    let errors = diagnostics.iter().filter(|diagnostic| !diagnostic.is_warning()).map(group);
    let groups = warnings.chain(errors).chain(summary(diagnostics));
    groups.map(|group| renderer.render(&[group])).collect::<Vec<_>>().join("\n\n")
}

/// Further warnings of one sort, in a line each.
fn list_of(others: &[&Diagnostic]) -> String {
    let mut list = format!("and {} more like it:", others.len());
    for other in others.iter().take(MOST_LISTED) {
        let parts =
            [other.path().map(|path| tidy(&path.to_string())), other.location().map(Location::to_string)];
        list += &format!("\n{}", parts.into_iter().flatten().collect::<Vec<_>>().join(" at "));
    }
    if others.len() > MOST_LISTED { list + "\n…" } else { list }
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.0.level {
        super::Level::Error => Level::ERROR,
        super::Level::Warning => Level::WARNING,
        super::Level::Note => Level::NOTE,
    };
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
    elements.extend(diagnostic.notes().map(|note| Level::NOTE.message(note).into()));
    elements.extend(diagnostic.advice().map(|advice| Level::HELP.message(advice).into()));
    level.primary_title(title).elements(elements)
}

/// The quoted line with its label, or as much of that as is known.
fn show(location: Option<&Location>, kind: AnnotationKind, label: Option<String>) -> Vec<Element<'_>> {
    let mut elements = Vec::new();
    if let Some(location) = location {
        let origin = Origin::path(location.file());
        match (location.position(), &location.quote) {
            (Some(position), Some((line, start, end))) => {
                let snippet = Snippet::source(line).path(location.file()).line_start(position.line);
                return vec![snippet.annotation(kind.span(*start..*end).label(label)).into()];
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
        _ if diagnostics.has_no_summary && diagnostics.footnotes().next().is_none() => return None,
        (0, _) if let Some(headline) = diagnostics.headline => {
            Level::WARNING.primary_title(format!("{headline}: {}", count(warnings, "warning")))
        }
        (0, _) => Level::WARNING.primary_title(format!("the mods load with {}", count(warnings, "warning"))),
        _ if let Some(headline) = diagnostics.headline => {
            Level::ERROR.primary_title(format!("{headline}: {}", count(errors, "error")))
        }
        (_, 0) => Level::ERROR.primary_title(format!("the mods do not load: {}", count(errors, "error"))),
        _ => Level::ERROR.primary_title(format!(
            "the mods do not load: {} and {}",
            count(errors, "error"),
            count(warnings, "warning")
        )),
    };
    Some(title.elements(diagnostics.footnotes().map(|note| Level::NOTE.message(note))))
}
