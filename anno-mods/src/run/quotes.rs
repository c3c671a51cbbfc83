//! Finds the text of a line or a span, to show it in a report.

use std::collections::HashMap;
use std::ops::Range;

use super::{Frame, Run, ScriptId};
use crate::report::Location;
use crate::text::Text;

/// Quotes scripts in reports. Their text is read again, so that a clean load keeps none.
pub(crate) struct Quotes<'a> {
    run: &'a Run,
    texts: HashMap<ScriptId, Option<Text>>,
}

impl<'a> Quotes<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        Self { run, texts: HashMap::new() }
    }

    pub(crate) fn line(&mut self, Frame { script, line }: Frame) -> Location {
        self.quote(script, |file, text| Location::of_line(file, text, line))
    }

    pub(crate) fn span(&mut self, script: ScriptId, span: Range<usize>) -> Location {
        self.quote(script, |file, text| Location::of_span(file, text, span))
    }

    pub(crate) fn file(&self, id: ScriptId) -> Location {
        let script = self.run.script(id);
        self.run.plan.set.packages[script.package].files.whole(&script.path)
    }

    pub(crate) fn text(&mut self, id: ScriptId) -> Option<&Text> {
        let script = self.run.script(id);
        let files = &self.run.plan.set.packages[script.package].files;
        self.texts.entry(id).or_insert_with(|| files.text(&script.path)).as_ref()
    }

    fn quote(&mut self, id: ScriptId, locate: impl FnOnce(String, &Text) -> Option<Location>) -> Location {
        let whole = self.file(id);
        self.text(id).and_then(|text| locate(whole.file().into(), text)).unwrap_or(whole)
    }
}
