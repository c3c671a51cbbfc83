//! `info.json`.

use anno_core::Problem;
use anno_derive::Reflect;

use super::dependency::{Dependency, check_name};
use super::files::{Files, INFO, is_like};
use super::version::Version;
use crate::report::{Diagnostic, Location};

/// A mod that was loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModInfo {
    pub(crate) name: String,
    version: String,
}

impl ModInfo {
    /// The `name` in its `info.json`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `version` in its `info.json`.
    pub fn version(&self) -> &str {
        &self.version
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core, allow_unknown)]
struct InfoFile {
    #[anno(required)]
    name: String,
    #[anno(required)]
    version: String,
    dependencies: Option<Vec<String>>,
}

/// A mod whose `info.json` has been read.
pub(super) struct Mod {
    pub(super) info: ModInfo,
    pub(super) version: Version,
    /// `None` when the key is absent.
    pub(super) dependencies: Option<Vec<Dependency>>,
    pub(super) files: Files,
}

impl Mod {
    pub(super) fn read(mut files: Files, stages: &[String]) -> Result<Self, Vec<Diagnostic>> {
        if !files.has(INFO) {
            return Err(vec![without_info(&files, stages)]);
        }
        let bytes =
            files.read(INFO).map_err(|message| vec![Diagnostic::error(message).at(files.whole(INFO))])?;
        let InfoFile { name, version, dependencies } = anno_json::from_slice(&bytes).map_err(|report| {
            report.problems().iter().map(|problem| json_problem(problem, &files)).collect::<Vec<_>>()
        })?;

        let mut errors = Vec::new();
        let mut refuse =
            |text: &str, message| errors.push(Diagnostic::error(message).at(quote_in_info(&files, text)));
        check_name(&name).unwrap_or_else(|message| refuse(&name, message));
        let parsed = version.parse::<Version>().map_err(|message| refuse(&version, message));
        let dependencies = dependencies.map(|texts| {
            texts
                .iter()
                .filter_map(|text| text.parse().map_err(|message| refuse(text, message)).ok())
                .collect()
        });
        match parsed {
            Ok(parsed) if errors.is_empty() => {
                files.name_embedded(&name);
                Ok(Self { info: ModInfo { name, version }, version: parsed, dependencies, files })
            }
            _ => Err(errors),
        }
    }

    /// An error at a string of the mod's `info.json`.
    pub(super) fn error(&self, text: &str, message: String) -> Diagnostic {
        Diagnostic::error(message).in_mod(&self.info.name).at(quote_in_info(&self.files, text))
    }

    /// Warns of a `Data.lua` or a `data.lua.txt`, which would otherwise do nothing in silence.
    pub(super) fn misnamed_scripts(&self, stages: &[String]) -> impl Iterator<Item = Diagnostic> {
        stages.iter().filter(|stage| !self.files.has(stage)).filter_map(|stage| {
            let found = self.files.lookalike(stage)?;
            let warning = Diagnostic::warning(format!("`{found}` does not run"));
            Some(
                warning
                    .in_mod(&self.info.name)
                    .at(self.files.whole(found))
                    .help(format!("name it exactly `{stage}`")),
            )
        })
    }
}

fn without_info(files: &Files, stages: &[String]) -> Diagnostic {
    let message = format!("`{}` has no {INFO}", files.shown_root());
    if let Some(found) = files.lookalike(INFO) {
        Diagnostic::error(message).help(format!("rename `{found}` to exactly `{INFO}`"))
    } else if let Some(deeper) =
        files.names().find(|name| name.rsplit('/').next().is_some_and(|it| is_like(it, INFO)))
    {
        let warning = Diagnostic::warning(format!("{message}, so it is not loaded as a mod"));
        warning.help(format!(
            "there is one at `{}`: move that folder up, beside the other mods",
            files.shown(deeper)
        ))
    } else if stages.iter().any(|stage| files.lookalike(stage).is_some()) {
        Diagnostic::error(message).help(r#"add one that holds {"name": "my-mod", "version": "1.0.0"}"#)
    } else {
        Diagnostic::warning(format!("{message}, so it is not loaded as a mod"))
    }
}

fn json_problem(problem: &Problem, files: &Files) -> Diagnostic {
    let place = problem.position().zip(files.text(INFO)).and_then(|(position, text)| {
        let line = text.line(position.line)?;
        let before = text.text[line.clone()].chars().take(position.column.saturating_sub(1));
        let start = line.start + before.map(char::len_utf8).sum::<usize>();
        Location::of_span(files.shown(INFO), &text, start..start)
    });
    Diagnostic::from_problem(problem).at(place.unwrap_or_else(|| files.whole(INFO)))
}

fn quote_in_info(files: &Files, string: &str) -> Location {
    let quoted = format!("\"{string}\"");
    let place = files.text(INFO).and_then(|text| {
        let start = text.text.rfind(&quoted)?;
        Location::of_span(files.shown(INFO), &text, start..start + quoted.len())
    });
    place.unwrap_or_else(|| files.whole(INFO))
}
