//! Warns of a mod that uses a global from a mod that it does not depend on. Such a mod works until a player
//! removes the other one, or until the order changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::rc::Rc;

use anno_lua::mlua::{Lua, Value};

use super::{Quotes, Run, Script, ScriptId};
use crate::report::Diagnostic;
use crate::syntax::{survey, tokens};

/// Which mod brought each global, and which files each mod ran.
#[derive(Default)]
pub(super) struct GlobalsLog {
    /// The stage script during which each global appeared, or `None` for the game's own.
    providers: BTreeMap<String, Option<Script>>,
    /// Each stage script, and the globals of other mods that were there when it began.
    stages: Vec<(ScriptId, usize, BTreeSet<String>)>,
    /// Each file that was loading, with a file that it required.
    pub(super) requires: BTreeSet<(ScriptId, ScriptId)>,
}

impl GlobalsLog {
    /// Notes the globals that have appeared since the last call.
    pub(super) fn note(&mut self, lua: &Lua, provider: Option<Script>) {
        for (name, _) in lua.globals().pairs::<Value, Value>().flatten() {
            if let Some(name) = name.as_string() {
                self.providers.entry(name.to_string_lossy()).or_insert_with(|| provider.clone());
            }
        }
    }

    pub(super) fn begin_stage(&mut self, run: &Run, id: ScriptId, script: &Script) {
        let is_foreign = |provider: &Script| !counts_on(run, script, provider);
        let foreign = self.providers.iter().filter(|(_, provider)| provider.as_ref().is_some_and(is_foreign));
        self.stages.push((id, script.package, foreign.map(|(name, _)| name.clone()).collect()));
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
                    let user = run.script(*stage);
                    let relied =
                        self.stages.iter().filter(|(other, ..)| counts_on(run, &user, &run.script(*other)));
                    let mut files = self.reached(relied.map(|(stage, ..)| *stage)).into_iter();
                    if !files.any(|file| uses_of(file, &mut quotes).written.contains(name))
                        && let Some(provider) = &self.providers[name]
                    {
                        let warning = warning(run, name, *package, provider.package);
                        warnings.push(warning.at(quotes.span(script, span.clone())));
                    }
                }
            }
        }
        warnings
    }
}

/// Whether the stage script `user` can count on the stage script `provider`, which has run before it.
fn counts_on(run: &Run, user: &Script, provider: &Script) -> bool {
    let set = &run.plan.set;
    set.relies_on(user.package, provider.package)
        || (user.path != provider.path && set.needs(user.package, provider.package))
}

fn warning(run: &Run, global: &str, user: usize, provider: usize) -> Diagnostic {
    let is_unordered = run.plan.set.needs(user, provider);
    let [user, provider] = [user, provider].map(|package| &run.plan.set.packages[package].name);
    let (fault, help) = if is_unordered {
        (
            "may run later in this stage",
            format!("depend on \"{provider}\" without `~`, or use it in a later stage"),
        )
    } else {
        (
            "is no dependency",
            format!("add \"{provider}\" to the dependencies, or \"? {provider}\" if it is optional"),
        )
    };
    let message = format!("the global `{global}` comes from mod `{provider}`, which {fault}");
    Diagnostic::warning(message).in_mod(user).help(help)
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
