//! Finds the files that control scripts can run, without running any.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::CONTROL;
use crate::run::{Plan, Run, Script, ScriptId};
use crate::syntax::{Class, tokens};

/// The text of each file that control scripts can run, by names such as `__base__/control.lua`.
pub(crate) fn control_scripts(plan: &Arc<Plan>) -> BTreeMap<String, String> {
    let run = Run::for_play(plan.clone());
    let named = |(id, (_, text))| {
        let Script { package, path } = run.script(id);
        (format!("__{}__/{path}", plan.set.packages[package].name), text)
    };
    reachable(&run, true).into_iter().map(named).collect()
}

/// An error for each `control.lua`, or file that it requires by name, that does not compile.
#[cfg(feature = "tools")]
pub(crate) fn syntax_errors(plan: &Arc<Plan>) -> crate::Diagnostics {
    let (run, lua) = (Run::for_play(plan.clone()), anno_lua::mlua::Lua::new());
    let error = |(id, (package, _))| {
        run.set_running(package);
        run.syntax_error(&lua, id)
    };
    crate::Diagnostics::new(reachable(&run, false).into_iter().filter_map(error).collect())
}

/// Each `control.lua` and what it requires, with a mod that does so and the file's text. A file that computes a
/// name may mean any script, and with `is_wary` all those of its mod then count.
fn reachable(run: &Run, is_wary: bool) -> BTreeMap<ScriptId, (usize, String)> {
    let (packages, mut found) = (&run.plan.set.packages, BTreeMap::new());
    for running in (0..run.plan.set.mods.len()).filter(|package| packages[*package].files.has(CONTROL)) {
        run.set_running(running);
        let mut pending = vec![run.identify(Script { package: running, path: CONTROL.into() })];
        let mut seen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let Script { package, path } = run.script(id);
            let files = &packages[package].files;
            let text = files.text(&path).map(|text| text.text).unwrap_or_default();
            let names = required_names(&text);
            pending.extend(names.iter().flatten().filter_map(|name| run.resolve_from(id, name)));
            if is_wary && names.contains(&None) {
                let scripts = files.names().filter(|name| name.ends_with(".lua"));
                pending.extend(scripts.map(|path| run.identify(Script { package, path: path.into() })));
            }
            found.entry(id).or_insert((running, text));
        }
    }
    found
}

/// The argument of each `require`, or `None` where that is not one plain string.
fn required_names(source: &str) -> Vec<Option<&str>> {
    let tokens: Vec<_> = tokens(source).collect();
    let name = |at: usize| {
        let literal = match &tokens[at + 1..] {
            [open, literal, close, ..] if open.text == "(" && close.text == ")" => literal,
            [literal, ..] => literal,
            [] => return None,
        };
        let is_plain = literal.class == Class::Text
            && literal.text.starts_with(['"', '\''])
            && !literal.text.contains('\\');
        literal.text.get(1..literal.text.len() - 1).filter(|_| is_plain)
    };
    (0..tokens.len()).filter(|at| tokens[*at].text == "require").map(name).collect()
}
