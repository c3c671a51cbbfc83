//! Every mod that the sources hold, and which of them load.

use std::collections::BTreeMap;

use super::Search;
use super::info::{BrokenMod, Mod};
use super::mod_list::ModList;
use super::source::Opened;
use super::{ModInfo, order};
use crate::report::{Diagnostic, Diagnostics};

/// A folder or a zip file that should be a mod, from [`Loader::installed`](crate::Loader::installed).
#[derive(Clone, Debug)]
pub struct InstalledMod {
    name: String,
    location: String,
    described: Option<Mod>,
    problems: Diagnostics,
    /// Why it does not load, as in "disabled in mod-list.json".
    left_out: Option<&'static str>,
}

impl InstalledMod {
    /// Its name. If that cannot be read, the name of its folder or zip file, without any version.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder or zip file, as reports show it.
    pub fn location(&self) -> &str {
        &self.location
    }

    /// Its version and files, unless its description is broken.
    pub fn info(&self) -> Option<&ModInfo> {
        self.described.as_ref().map(|described| &described.info)
    }

    /// What is wrong with its files or, if it is enabled, with its dependencies.
    pub fn problems(&self) -> &Diagnostics {
        &self.problems
    }

    /// Whether a load takes it. One is left out by `mod-list.json`, by the game's choice, or for a newer version.
    pub fn is_enabled(&self) -> bool {
        self.left_out.is_none()
    }

    fn new(Opened { location, files, description }: Opened<'_>, search: &Search<'_>) -> Self {
        let read = files.map_err(|problem| BrokenMod::from(vec![problem]));
        let (name, described, problems) = match read.and_then(|files| Mod::read(files, description, search)) {
            Ok(found) => (found.info.name.clone(), Some(found.clone()), found.misnamed_files(search)),
            Err(BrokenMod { name, problems }) => {
                (name.unwrap_or_else(|| name_from(&location)), None, problems)
            }
        };
        let location = described.as_ref().map_or(location, |found| found.shown_root().into());
        Self { name, location, described, problems: Diagnostics::new(problems), left_out: None }
    }
}

/// `mods/trains_1.2.0.zip` is probably `trains`.
fn name_from(location: &str) -> String {
    let last = std::path::Path::new(location).file_name().unwrap_or_default().to_string_lossy();
    let stem = last.strip_suffix(".zip").unwrap_or(&last);
    let versioned =
        stem.rsplit_once('_').filter(|(_, end)| end.contains('.') && end.starts_with(char::is_numeric));
    versioned.map_or(stem, |(name, _)| name).into()
}

/// What the sources hold.
pub(crate) struct Inventory {
    pub(super) mods: Vec<InstalledMod>,
    /// What concerns no one mod.
    pub(super) problems: Vec<Diagnostic>,
}

impl Inventory {
    pub(crate) fn take(search: &Search<'_>) -> Self {
        let mut problems = Vec::new();
        let opened: Vec<_> =
            search.sources.iter().flat_map(|source| source.open(search, &mut problems)).collect();
        let mut mods: Vec<_> = opened.into_iter().map(|opened| InstalledMod::new(opened, search)).collect();
        let list = ModList::read(search, &mods, &mut problems);
        for found in mods.iter_mut().filter(|found| !search.first.contains(&found.name)) {
            if !list.enables(found) {
                found.left_out = Some("disabled in mod-list.json");
            } else if search.choose.is_some_and(|choose| !choose(found)) {
                found.left_out = Some("not among the chosen mods");
            }
        }
        let mut inventory = Self { mods, problems };
        inventory.keep_newest(search);
        inventory
    }

    /// The game's own mods are never replaced, and neither is a mod by one of the same version.
    fn keep_newest(&mut self, search: &Search<'_>) {
        let mut newest = BTreeMap::<String, Mod>::new();
        for found in self.enabled().filter(|found| !search.first.contains(&found.info.name)) {
            let best = newest.entry(found.info.name.clone()).or_insert_with(|| found.clone());
            if found.version.compare(&best.version).is_gt() {
                *best = found;
            }
        }
        for older in self.mods.iter_mut().filter(|found| found.is_enabled()) {
            if let (Some(old), Some(new)) = (&older.described, newest.get(&older.name))
                && old.version.compare(&new.version).is_lt()
            {
                let [old, new] = [old, new].map(|it| format!("{} in `{}`", it.version, it.shown_root()));
                let message =
                    format!("mod `{}` is installed twice: {new} loads, and {old} does not", older.name);
                self.problems.push(Diagnostic::informing(message));
                older.left_out = Some("older than another copy");
            }
        }
    }

    fn enabled(&self) -> impl Iterator<Item = Mod> {
        self.mods.iter().filter(|found| found.is_enabled()).filter_map(|found| found.described.clone())
    }

    /// The enabled mods in load order.
    pub(super) fn ordered(&self, search: &Search<'_>) -> Result<Vec<order::Placed>, Vec<Diagnostic>> {
        let absence = |name: &str| {
            let found = self.mods.iter().find(|found| found.name == name)?;
            Some(found.left_out.unwrap_or("broken"))
        };
        order::sort(self.enabled().collect(), search, &absence)
    }

    /// Every mod, each with the errors in its dependencies too.
    pub(crate) fn into_list(mut self, search: &Search<'_>) -> Result<Vec<InstalledMod>, Diagnostics> {
        if !self.problems.iter().all(Diagnostic::is_warning) {
            return Err(Diagnostics::new(self.problems));
        }
        let unmet = self.ordered(search).err().unwrap_or_default();
        for found in self.mods.iter_mut().filter(|found| found.is_enabled()) {
            let own = unmet.iter().filter(|error| error.mod_name() == Some(&found.name));
            found.problems = Diagnostics::new(found.problems.iter().chain(own).cloned().collect());
        }
        Ok(self.mods)
    }
}
