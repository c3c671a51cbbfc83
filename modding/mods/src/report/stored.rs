//! Diagnostics as plain data, for the cache. The public types have no written form of their own.

use anno_core::{Position, Segment};
use anno_derive::Reflect;

use super::{Details, Diagnostic, Diagnostics, Level, Location};

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct StoredDiagnostics {
    list: Vec<StoredDiagnostic>,
    unlisted_errors: usize,
    unlisted_warnings: usize,
    remark: Option<String>,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct StoredDiagnostic {
    level: Level,
    message: String,
    path: Option<Vec<StoredSegment>>,
    mod_name: Option<String>,
    location: Option<StoredLocation>,
    related: Vec<(String, StoredLocation)>,
    notes: Vec<String>,
    help: Option<String>,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
enum StoredSegment {
    Index(i64),
    Name(String),
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct StoredLocation {
    file: String,
    position: Option<(usize, usize)>,
    quote: Option<(String, usize, usize)>,
}

impl From<&Diagnostics> for StoredDiagnostics {
    fn from(diagnostics: &Diagnostics) -> Self {
        let Diagnostics { list, unlisted_errors, unlisted_warnings, remark, headline: _ } =
            diagnostics.clone();
        Self { list: list.into_iter().map(Into::into).collect(), unlisted_errors, unlisted_warnings, remark }
    }
}

impl From<StoredDiagnostics> for Diagnostics {
    fn from(
        StoredDiagnostics { list, unlisted_errors, unlisted_warnings, remark }: StoredDiagnostics,
    ) -> Self {
        let list = list.into_iter().map(Into::into).collect();
        Self { list, unlisted_errors, unlisted_warnings, remark, ..Self::default() }
    }
}

impl From<Diagnostic> for StoredDiagnostic {
    fn from(diagnostic: Diagnostic) -> Self {
        let Details { level, message, path, mod_name, location, related, notes, help, .. } = *diagnostic.0;
        let stored = |segment: Segment<'_>| match segment {
            Segment::Index(index) => StoredSegment::Index(index),
            Segment::Name(name) => StoredSegment::Name(name.into()),
        };
        let path = path.map(|path| path.segments().map(stored).collect());
        let related = related.into_iter().map(|(label, location)| (label, location.into())).collect();
        Self { level, message, path, mod_name, location: location.map(Into::into), related, notes, help }
    }
}

impl From<StoredDiagnostic> for Diagnostic {
    fn from(stored: StoredDiagnostic) -> Self {
        let StoredDiagnostic { level, message, path, mod_name, location, related, notes, help } = stored;
        let path = path.map(|path| path.iter().map(StoredSegment::segment).collect());
        let related = related.into_iter().map(|(label, location)| (label, location.into())).collect();
        let location = location.map(Into::into);
        Self(Box::new(Details {
            level,
            message,
            path,
            mod_name,
            location,
            related,
            notes,
            help,
            is_local: false,
        }))
    }
}

impl StoredSegment {
    fn segment(&self) -> Segment<'_> {
        match self {
            Self::Index(index) => Segment::Index(*index),
            Self::Name(name) => Segment::Name(name),
        }
    }
}

impl From<Location> for StoredLocation {
    fn from(Location { file, position, quote }: Location) -> Self {
        let position = position.map(|position| (position.line, position.column));
        Self { file, position, quote: quote.map(|(line, marked)| (line, marked.start, marked.end)) }
    }
}

impl From<StoredLocation> for Location {
    fn from(StoredLocation { file, position, quote }: StoredLocation) -> Self {
        let position = position.map(|(line, column)| Position::new(line, column));
        Self { file, position, quote: quote.map(|(line, start, end)| (line, start..end)) }
    }
}
