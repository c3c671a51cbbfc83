//! Finds the files that control scripts can run, without running any.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Migration;
use super::{CLIENT, CONTROL};
use crate::report::Diagnostic;
use crate::run::{Plan, Quotes, Run, Script, ScriptId, TESTS};
use crate::syntax::required_names;

/// The text of each file that control scripts can run and of each migration, by names such as `__base__/control.lua`.
pub(crate) fn control_scripts(plan: &Arc<Plan>) -> BTreeMap<String, String> {
    let run = Run::for_play(plan.clone());
    let named = |(id, reached): (_, Reached)| (run.name_of(id), reached.text);
    let renames = Migration::all(plan).into_iter().filter(|it| !it.is_script).map(|migration| {
        let text = plan.set.packages[migration.package].files.text(&migration.path);
        (migration.name, text.map(|text| text.text).unwrap_or_default())
    });
    reachable(&run, true).into_iter().map(named).chain(renames).collect()
}

/// An error for each `control.lua`, `client.lua`, migration, or file that they require by name, that does not compile or read.
pub fn syntax_errors(plan: &Arc<Plan>) -> crate::Diagnostics {
    let (run, lua) = (Run::for_play(plan.clone()), anno_lua::mlua::Lua::new());
    let error = |(id, reached): (_, Reached)| {
        run.set_running(reached.first_user);
        run.syntax_error(&lua, id)
    };
    let migrations = Migration::all(plan);
    let of_renames = super::Renames::read(plan, &migrations).1;
    let found = reachable(&run, false)
        .into_iter()
        .filter_map(error)
        .chain(of_renames)
        .chain(misplaced_migrations(plan));
    let mut found = crate::Diagnostics::new(found.collect());
    if plan.config.deny_warnings {
        found.deny_warnings();
    }
    found
}

/// A warning for each file in a folder below `migrations` that no script requires.
pub fn misplaced_migrations(plan: &Arc<Plan>) -> Vec<Diagnostic> {
    let (run, mut files) = (Run::for_play(plan.clone()), Migration::at_any_depth(plan));
    files.retain(Migration::is_nested);
    if !files.is_empty() {
        let required: BTreeSet<_> = reachable(&run, false).into_keys().map(|id| run.name_of(id)).collect();
        files.retain(|file| !required.contains(&file.name));
    }
    let warning = |file: Migration| {
        let package = &plan.set.packages[file.package];
        Diagnostic::warning("this file is in a folder below `migrations`, so it never runs")
            .in_mod(&package.name)
            .at(Quotes::new(&run).file(run.identify(Script { package: file.package, path: file.path })))
            .help("move it into `migrations` itself")
    };
    files.into_iter().map(warning).collect()
}

struct Reached {
    /// A mod that runs it.
    first_user: usize,
    text: String,
    /// What it requires, or `None` where that is computed.
    required: Vec<Option<String>>,
}

/// Each `control.lua` and migration, and what they require. A `require` of a computed name may mean any script.
/// With `with_computed`, all the scripts of that file's mod are then included, apart from its tests and client scripts.
/// Without, each `client.lua` is a start too.
fn reachable(run: &Run, with_computed: bool) -> BTreeMap<ScriptId, Reached> {
    let (packages, mut found) = (&run.plan.set.packages, BTreeMap::new());
    let each = |file: &'static str| {
        (0..run.plan.set.mods.len())
            .filter(move |package| packages[*package].files.has(file))
            .map(move |package| (package, file.into()))
    };
    let migrations = Migration::all(&run.plan).into_iter().filter(|migration| migration.is_script);
    let starts = each(CONTROL)
        .chain(migrations.map(|it| (it.package, it.path)))
        .chain(each(CLIENT).filter(|_| !with_computed));
    for (running, path) in starts {
        run.set_running(running);
        let (mut pending, mut seen) =
            (vec![run.identify(Script { package: running, path })], BTreeSet::new());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let Script { package, path } = run.script(id);
            let files = &packages[package].files;
            let Reached { required, .. } = found.entry(id).or_insert_with(|| {
                let text = files.text(&path).map(|text| text.text).unwrap_or_default();
                let required = required_names(&text).map(|name| name.map(String::from)).collect();
                Reached { first_user: running, text, required }
            });
            pending.extend(required.iter().flatten().filter_map(|name| run.resolve_from(id, name)));
            if with_computed && required.contains(&None) {
                let scripts = files.names().filter(|name| name.ends_with(".lua") && !name.starts_with(TESTS));
                let scripts = scripts.map(|path| Script { package, path: path.into() });
                pending
                    .extend(scripts.filter(|it| !it.is_for_client(&run.plan.set)).map(|it| run.identify(it)));
            }
        }
    }
    found
}
