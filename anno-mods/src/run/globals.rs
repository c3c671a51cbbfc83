//! Warns of a mod that uses a global from a mod that it does not depend on. Such a mod works until a player
//! removes the other one, or until the order changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::rc::Rc;

use anno_lua::mlua::{Lua, Value};

use super::{Quotes, Run, ScriptId};
use crate::report::Diagnostic;
use crate::syntax::{survey, tokens};

/// Which mod brought each global, and which files each mod ran.
#[derive(Default)]
pub(super) struct GlobalsLog {
    /// The mod during whose stage each global appeared, or `None` for the game's own.
    providers: BTreeMap<String, Option<usize>>,
    /// Each stage script, and the globals of other mods that were there when it began.
    stages: Vec<(ScriptId, usize, BTreeSet<String>)>,
    /// Each file that was loading, with a file that it required.
    pub(super) requires: BTreeSet<(ScriptId, ScriptId)>,
}

impl GlobalsLog {
    /// Notes the globals that have appeared since the last call.
    pub(super) fn note(&mut self, lua: &Lua, provider: Option<usize>) {
        for (name, _) in lua.globals().pairs::<Value, Value>().flatten() {
            if let Some(name) = name.as_string() {
                self.providers.entry(name.to_string_lossy()).or_insert(provider);
            }
        }
    }

    pub(super) fn begin_stage(&mut self, run: &Run, script: ScriptId, package: usize) {
        let is_foreign = |provider: usize| !run.plan.set.relies_on(package, provider);
        let foreign = self.providers.iter().filter(|(_, provider)| provider.is_some_and(is_foreign));
        self.stages.push((script, package, foreign.map(|(name, _)| name.clone()).collect()));
    }

    /// The files that these stage scripts required, directly or not, and the scripts themselves.
    fn reached(&self, stages: impl Iterator<Item = ScriptId>) -> BTreeSet<ScriptId> {
        let (mut reached, mut pending): (BTreeSet<_>, Vec<_>) = (BTreeSet::new(), stages.collect());
        while let Some(script) = pending.pop() {
            if reached.insert(script) {
                pending
                    .extend(self.requires.range((script, 0)..(script + 1, 0)).map(|(_, required)| required));
            }
        }
        reached
    }

    pub(super) fn warnings(&self, run: &Run) -> Vec<Diagnostic> {
        let (mut quotes, mut warnings, mut warned) = (Quotes::new(run), Vec::new(), HashSet::new());
        let mut surveyed = BTreeMap::new();
        let mut uses_of = |script: ScriptId, quotes: &mut Quotes<'_>| -> Rc<GlobalUses> {
            surveyed
                .entry(script)
                .or_insert_with(|| Rc::new(GlobalUses::of(quotes.text(script).map_or("", |it| &it.text))))
                .clone()
        };
        for (stage, package, foreign) in self.stages.iter().filter(|(_, _, foreign)| !foreign.is_empty()) {
            let own = self
                .reached([*stage].into_iter())
                .into_iter()
                .filter(|it| run.script(*it).package == *package);
            for script in own {
                for (name, span) in
                    uses_of(script, &mut quotes).read.iter().filter(|(name, _)| foreign.contains(*name))
                {
                    if !warned.insert((*package, name.clone())) {
                        continue;
                    }
                    // A name that the mod or its dependencies assign, in any file that they run, is theirs too.
                    let relied =
                        self.stages.iter().filter(|(_, other, _)| run.plan.set.relies_on(*package, *other));
                    let mut files = self.reached(relied.map(|(stage, ..)| *stage)).into_iter();
                    if !files.any(|file| uses_of(file, &mut quotes).written.contains(name)) {
                        let [user, provider] = [Some(*package), self.providers[name]]
                            .map(|it| it.map_or("", |package| &run.plan.set.packages[package].name));
                        let message = format!(
                            "the global `{name}` comes from mod `{provider}`, which is no dependency"
                        );
                        let help = format!(
                            "add \"{provider}\" to the dependencies, or \"? {provider}\" if it is optional"
                        );
                        warnings.push(
                            Diagnostic::warning(message)
                                .in_mod(user)
                                .at(quotes.span(script, span.clone()))
                                .help(help),
                        );
                    }
                }
            }
        }
        warnings
    }
}

/// The globals in one file's source.
#[derive(Default)]
struct GlobalUses {
    /// Each with its first use.
    read: BTreeMap<String, Range<usize>>,
    written: BTreeSet<String>,
}

impl GlobalUses {
    fn of(source: &str) -> Self {
        let tokens: Vec<_> = tokens(source).collect();
        let survey = survey(&tokens).unwrap_or_default();
        Self {
            read: survey.globals_read.into_iter().rev().map(|(name, span)| (name.into(), span)).collect(),
            written: survey.globals_written.into_iter().map(Into::into).collect(),
        }
    }
}
