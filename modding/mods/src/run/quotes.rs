//! Finds the text of a line or a span, to show it in a report.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use anno_backend::Places;
use anno_core::Segment;

use super::{Frame, Run, ScriptId};
use crate::content::Format;
use crate::report::Location;
use crate::syntax::FieldKey;
use crate::text::Text;

/// Quotes files in reports. Their text is read again, so that a clean load keeps none.
pub struct Quotes<'a> {
    run: &'a Run,
    pub(super) texts: Texts,
}

/// The files that have been quoted so far.
#[derive(Default)]
pub(super) struct Texts {
    pub(super) plain: HashMap<ScriptId, Option<Arc<Text>>>,
    places: HashMap<ScriptId, Places>,
}

impl Texts {
    /// Has a file quoted as it is now, whatever becomes of it.
    #[cfg(feature = "runtime")]
    pub(super) fn keep(&mut self, id: ScriptId, text: &str) {
        self.plain.insert(id, Some(Arc::new(Text::new(text.into()))));
    }
}

/// Which half of an entry in a content file to point at.
#[derive(Clone, Copy)]
pub(crate) enum KeyOrValue {
    Key,
    Value,
}

impl<'a> Quotes<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self::with(run, Texts::default())
    }

    pub(super) fn with(run: &'a Run, texts: Texts) -> Self {
        Self { run, texts }
    }

    /// The entry at `path` in a content file, or as much of the way as the file has. Lists count from 1.
    pub(crate) fn in_content(&mut self, id: ScriptId, path: &[FieldKey], part: KeyOrValue) -> Location {
        let script = self.run.script(id);
        let bytes =
            || self.run.plan.set.packages[script.package].files.read(&script.path).unwrap_or_default();
        let places = self.texts.places.entry(id).or_insert_with(|| Format::of(&script.path).places(&bytes()));
        let found = places.find(path.iter().map(|key| match key {
            FieldKey::Index(index) => Segment::Index(index.saturating_sub(1)),
            FieldKey::Name(name) => Segment::Name(name),
        }));
        let position = if matches!(part, KeyOrValue::Key) { found.key } else { found.value };
        self.quote(id, |file, text| Location::of_token(file, text, position))
    }

    pub fn line(&mut self, Frame { script, line }: Frame) -> Location {
        self.quote(script, |file, text| Location::of_line(file, text, line))
    }

    pub(crate) fn span(&mut self, script: ScriptId, span: Range<usize>) -> Location {
        self.quote(script, |file, text| Location::of_span(file, text, span))
    }

    pub fn file(&self, id: ScriptId) -> Location {
        let script = self.run.script(id);
        self.run.plan.set.packages[script.package].files.whole(&script.path)
    }

    pub fn text(&mut self, id: ScriptId) -> Option<&Text> {
        let script = self.run.script(id);
        let files = &self.run.plan.set.packages[script.package].files;
        let kept = || self.run.state().texts.plain.get(&id).cloned().flatten();
        self.texts
            .plain
            .entry(id)
            .or_insert_with(|| kept().or_else(|| files.text(&script.path).map(Arc::new)))
            .as_deref()
    }

    fn quote(&mut self, id: ScriptId, locate: impl FnOnce(String, &Text) -> Option<Location>) -> Location {
        let whole = self.file(id);
        self.text(id).and_then(|text| locate(whole.file().into(), text)).unwrap_or(whole)
    }
}
