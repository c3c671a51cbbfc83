//! Which file a `require` means.

use anno_core::suggest;
use anno_lua::mlua::Lua;

use super::{Run, Script, ScriptId};

/// Why a name leads to no file.
pub(super) struct Unresolved {
    pub(super) message: String,
    /// The name is allowed, so the host's fallback may know it.
    pub(super) is_absent: bool,
}

/// A package, and a folder in it that is empty or ends in `/`.
type Folder = (usize, String);

/// `asking` is the file that calls `require`.
pub(super) fn resolve(run: &Run, asking: Option<ScriptId>, name: &str) -> Result<ScriptId, Unresolved> {
    let refuse =
        |is_absent, why: String| Unresolved { message: format!("cannot require {name:?}: {why}"), is_absent };
    if name.len() > 1024 {
        return Err(Unresolved {
            message: "cannot require a name of more than 1024 bytes".into(),
            is_absent: false,
        });
    }
    let slashed = name.replace('\\', "/");
    let slashed = slashed.trim_start_matches("./");
    if slashed.starts_with('/') || slashed.contains("..") || slashed.contains(':') {
        return Err(refuse(
            false,
            "a path cannot leave its mod; another mod's file is \"__name__/file\"".into(),
        ));
    }
    let set = &run.plan.set;
    let (folders, path) = match in_other_mod(slashed) {
        None => (search_folders(run, asking), slashed),
        Some((other, path)) => match set.mods.iter().position(|found| found.name() == other) {
            Some(package) => (vec![(package, String::new())], path),
            None => {
                let closest = suggest(other, set.mods.iter().map(|found| found.name()));
                return Err(refuse(true, format!("there is no mod `{other}`{}", did_you_mean(closest))));
            }
        },
    };

    // Dots part folders too, but a name with slashes may have real dots in it.
    let stem = path.strip_suffix(".lua").unwrap_or(path);
    let spellings = stem.contains('/').then(|| stem.into()).into_iter().chain([stem.replace('.', "/")]);
    let spellings: Vec<_> = spellings.map(|stem| stem + ".lua").collect();
    for (package, folder) in &folders {
        let mut paths = spellings.iter().map(|spelling| format!("{folder}{spelling}"));
        if let Some(path) = paths.find(|path| set.packages[*package].files.has(path)) {
            return Ok(run.identify(Script { package: *package, path }));
        }
    }
    let nearby = folders.iter().flat_map(|(package, folder)| {
        set.packages[*package]
            .files
            .names()
            .filter_map(move |name| name.strip_prefix(folder)?.strip_suffix(".lua"))
    });
    let closest = suggest(&stem.replace('.', "/"), nearby);
    Err(refuse(true, format!("there is no file `{}`{}", spellings[0], did_you_mean(closest))))
}

fn did_you_mean(closest: Option<&str>) -> String {
    closest.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default()
}

/// Splits `__other__/a` and `__other__.a`.
fn in_other_mod(name: &str) -> Option<(&str, &str)> {
    let name = name.strip_prefix("__")?;
    name.split_once("__/").or_else(|| name.split_once("__."))
}

/// Beside the file that asks, at its root, at the running mod's root, and in the libraries.
fn search_folders(run: &Run, asking: Option<ScriptId>) -> Vec<Folder> {
    let asking = asking.or(run.loading()).map(|id| run.script(id));
    let asking = asking.as_ref();
    let beside = asking
        .map(|script| (script.package, script.path[..script.path.rfind('/').map_or(0, |at| at + 1)].into()));
    let libraries = run.plan.set.mods.len()..run.plan.set.packages.len();
    let roots = asking.map(|script| script.package).into_iter().chain(run.running_package()).chain(libraries);
    beside.into_iter().chain(roots.map(|package| (package, String::new()))).collect()
}

/// The file that called `require`, unless a tail call has taken it off the stack.
pub(super) fn asking_script(run: &Run, lua: &Lua) -> Option<ScriptId> {
    let levels =
        (1..8).map_while(|level| lua.inspect_stack(level, |level| (run.frame(level), level.is_tail_call())));
    levels
        .take_while(|(frame, is_tail_call)| frame.is_some() || !is_tail_call)
        .find_map(|(frame, _)| Some(frame?.script))
}
