//! Reads a JSON or TOML file of a mod or a player, with each problem at its line.

use anno_core::{Options, Position, Problem, Reflect, Report, Segment};

use super::Files;
use crate::content::Format;
use crate::report::{Diagnostic, Location};

impl Files {
    /// The file's value and its warnings, or all its problems.
    pub(crate) fn read_as<T: Reflect>(
        &self,
        name: &str,
        options: &Options,
    ) -> Result<(T, Vec<Diagnostic>), Vec<Diagnostic>> {
        self.parse(name, options, false)
    }

    /// Reads a content file, without its comments.
    pub(crate) fn read_content(
        &self,
        name: &str,
        options: &Options,
    ) -> Result<anno_core::Value, Vec<Diagnostic>> {
        self.parse(name, options, true).map(|(value, _)| value)
    }

    fn parse<T: Reflect>(
        &self,
        name: &str,
        options: &Options,
        drops_comments: bool,
    ) -> Result<(T, Vec<Diagnostic>), Vec<Diagnostic>> {
        let bytes =
            self.read(name).map_err(|message| vec![Diagnostic::error(message).at(self.whole(name))])?;
        let loaded = Format::of(name)
            .read(&bytes, options, drops_comments)
            .map_err(|report| self.problems_in(name, &report))?;
        Ok((loaded.value, self.problems_in(name, &loaded.warnings)))
    }

    /// The problems that reading a file gave.
    pub(super) fn problems_in(&self, name: &str, report: &Report) -> Vec<Diagnostic> {
        let text = report.problems().first().and_then(|_| self.text(name));
        let describe = |problem: &Problem| {
            let found = problem.position().zip(text.as_ref());
            let location =
                found.and_then(|(position, text)| Location::of_token(self.shown(name), text, position));
            Diagnostic::from_problem(problem).at(location.unwrap_or_else(|| self.whole(name)))
        };
        report.problems().iter().map(describe).collect()
    }

    /// Where the key at a path stands.
    pub(crate) fn locate<'a>(&self, name: &str, path: impl IntoIterator<Item = Segment<'a>>) -> Location {
        let position: Option<Position> =
            self.read(name).ok().map(|it| Format::of(name).places(&it).find(path).key);
        let location = position.and_then(|it| Location::of_token(self.shown(name), &self.text(name)?, it));
        location.unwrap_or_else(|| self.whole(name))
    }
}
