//! Which file a `require` means.

use anno_core::suggest;

use super::scripts::is_client_path;
use super::{Run, Script, ScriptId};
use crate::packages::ModSet;

const LONGEST_NAME: usize = 1024;

/// Why a name leads to no file.
pub(super) enum Unresolved {
    TooLong,
    LeavesItsMod,
    NoMod(String),
    NoFile { folders: Vec<Folder>, stem: String, file: String, is_asker_personal: bool },
}

/// A package, and a folder in it that is empty or ends in `/`.
type Folder = (usize, String);

impl Unresolved {
    /// Whether the name is allowed, so that the host's fallback may know it.
    pub(super) fn is_absent(&self) -> bool {
        matches!(self, Self::NoMod(_) | Self::NoFile { .. })
    }

    pub(super) fn message(&self, set: &ModSet, name: &str) -> String {
        let why = match self {
            Self::TooLong => return format!("cannot require a name of more than {LONGEST_NAME} bytes"),
            Self::LeavesItsMod => {
                "a path cannot leave its mod; another mod's file is \"__name__/file\"".into()
            }
            Self::NoMod(other) => {
                let closest = suggest(other, set.mods.iter().map(|found| found.name()));
                format!("there is no mod `{other}`{}", did_you_mean(closest))
            }
            Self::NoFile { file, is_asker_personal: false, .. } if is_client_path(file) => {
                format!(
                    "there is no shared file `{file}`; only client scripts can require those of the client"
                )
            }
            Self::NoFile { folders, stem, file, is_asker_personal } => {
                let nearby = folders.iter().flat_map(|(package, folder)| {
                    let names = set.packages[*package].files.names();
                    let is_shared = move |name: &&str| {
                        !Script { package: *package, path: (*name).into() }.may_be_personal()
                    };
                    names
                        .filter(move |name| *is_asker_personal || is_shared(name))
                        .filter_map(move |name| name.strip_prefix(folder)?.strip_suffix(".lua"))
                });
                format!("there is no file `{file}`{}", did_you_mean(suggest(&stem.replace('.', "/"), nearby)))
            }
        };
        format!("cannot require {name:?}: {why}")
    }
}

/// `asking` is the file that calls `require`.
pub(super) fn resolve(run: &Run, asking: Option<ScriptId>, name: &str) -> Result<ScriptId, Unresolved> {
    let asking = asking.or(run.loading()).map(|id| run.script(id));
    find(&run.plan.set, asking.as_ref(), run.running_package(), name).map(|script| run.identify(script))
}

/// The file that `name` means to the script `asking`, while the mod `running` runs.
pub(super) fn find(
    set: &ModSet,
    asking: Option<&Script>,
    running: Option<usize>,
    name: &str,
) -> Result<Script, Unresolved> {
    if name.len() > LONGEST_NAME {
        return Err(Unresolved::TooLong);
    }
    let slashed = name.replace('\\', "/");
    let slashed = slashed.trim_start_matches("./");
    if slashed.starts_with('/') || slashed.contains("..") || slashed.contains(':') {
        return Err(Unresolved::LeavesItsMod);
    }
    let (folders, path) = match in_other_mod(slashed) {
        None => (search_folders(set, asking, running), slashed),
        Some((other, path)) => match set.mods.iter().position(|found| found.name() == other) {
            Some(package) => (vec![(package, String::new())], path),
            None => return Err(Unresolved::NoMod(other.into())),
        },
    };

    // Dots part folders too, but a name with slashes may have real dots in it.
    let stem = path.strip_suffix(".lua").unwrap_or(path);
    let spellings = stem.contains('/').then(|| stem.into()).into_iter().chain([stem.replace('.', "/")]);
    let mut spellings: Vec<_> = spellings.map(|stem| stem + ".lua").collect();
    // Peers may differ in their client scripts, so a shared script must not find out which there are.
    let is_asker_personal = asking.is_some_and(Script::may_be_personal);
    for (package, folder) in &folders {
        let paths = spellings.iter().map(|spelling| format!("{folder}{spelling}"));
        let mut scripts = paths.filter(|path| set.packages[*package].files.has(path)).map(|path| {
            let (package, path) = set.home_of(*package, path);
            Script { package, path }
        });
        if let Some(script) = scripts.find(|script| is_asker_personal || !script.is_for_client(set)) {
            return Ok(script);
        }
    }
    Err(Unresolved::NoFile { folders, stem: stem.into(), file: spellings.swap_remove(0), is_asker_personal })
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
fn search_folders(set: &ModSet, asking: Option<&Script>, running: Option<usize>) -> Vec<Folder> {
    let beside = asking
        .map(|script| (script.package, script.path[..script.path.rfind('/').map_or(0, |at| at + 1)].into()));
    let libraries = set.mods.len()..set.packages.len();
    let roots = asking.map(|script| script.package).into_iter().chain(running).chain(libraries);
    beside.into_iter().chain(roots.map(|package| (package, String::new()))).collect()
}
