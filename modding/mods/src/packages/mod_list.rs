//! `mod-list.json`, in which a player turns mods off.

use anno_core::{Options, Segment, UnknownKeys, suggest};
use anno_derive::Reflect;

use super::InstalledMod;
use super::Search;
use super::version::Version;
use crate::report::Diagnostic;

const FILE: &str = "mod-list.json";

#[derive(Default, Reflect)]
#[anno(crate = anno_core)]
pub(super) struct ModList {
    mods: Vec<Listed>,
}

#[derive(Clone, Reflect)]
#[anno(crate = anno_core)]
struct Listed {
    #[anno(required)]
    name: String,
    #[anno(required)]
    enabled: bool,
    /// Which copy to load, if not the newest.
    version: Option<String>,
}

impl ModList {
    /// The lists in all the folders of mods, as one.
    pub(super) fn read(
        search: &Search<'_>,
        installed: &[InstalledMod],
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut all = Self::default();
        for files in search.players_files(FILE, problems) {
            match files.read_as::<Self>(FILE, &Options::new().unknown_keys(UnknownKeys::Warn)) {
                Ok((list, warnings)) => {
                    problems.extend(warnings);
                    for (index, listed) in (0..).zip(&list.mods) {
                        let warnings = list
                            .warning_for(listed, search, installed)
                            .into_iter()
                            .chain(all.conflict(listed));
                        let place =
                            || files.locate(FILE, ["mods".into(), Segment::Index(index), "name".into()]);
                        problems.extend(warnings.map(|warning| warning.at(place())));
                        all.mods.push(listed.clone());
                    }
                }
                Err(errors) => problems.extend(errors),
            }
        }
        all
    }

    /// Why an entry will not do what the player means it to. One for a mod that is long gone is harmless.
    fn warning_for(
        &self,
        listed: &Listed,
        search: &Search<'_>,
        installed: &[InstalledMod],
    ) -> Option<Diagnostic> {
        let name = &listed.name;
        let copies: Vec<_> = installed.iter().filter(|found| found.name() == name).collect();
        if search.first.contains(name) {
            let message = format!("mod `{name}` is a part of the game, so it loads though it is disabled");
            return (!listed.enabled).then(|| Diagnostic::warning(message));
        } else if copies.is_empty() {
            let names = installed.iter().map(InstalledMod::name);
            let closest =
                suggest(name, names.filter(|name| self.mods.iter().all(|other| other.name != *name)))?;
            let message = format!("mod `{name}` is disabled, but none of that name is installed");
            return (!listed.enabled).then(|| Diagnostic::warning(message).suggest(Some(closest)));
        }
        let version = listed.version.as_ref().filter(|_| listed.enabled)?;
        let message = format!("version {version} of mod `{name}` is asked for, and is not installed");
        (!copies.iter().any(|found| listed.names_version_of(found))).then(|| Diagnostic::error(message))
    }

    /// A warning if `later` overrules an entry of this list.
    fn conflict(&self, later: &Listed) -> Option<Diagnostic> {
        let earlier = self.mods.iter().rfind(|listed| listed.name == later.name)?;
        let how = match (earlier.enabled, later.enabled) {
            (true, true) if earlier.version != later.version => "with two versions",
            (true, false) | (false, true) => "as both enabled and disabled",
            _ => return None,
        };
        let message = format!("mod `{}` is listed {how}, and only this later entry counts", later.name);
        Some(Diagnostic::warning(message))
    }

    /// A mod that is not listed is enabled. Of two entries, the later counts.
    pub(super) fn enables(&self, found: &InstalledMod) -> bool {
        let listed = self.mods.iter().rfind(|listed| listed.name == found.name());
        listed.is_none_or(|listed| listed.enabled && listed.names_version_of(found))
    }
}

impl Listed {
    fn names_version_of(&self, found: &InstalledMod) -> bool {
        let Some((wanted, info)) = self.version.as_ref().zip(found.info()) else { return true };
        let versions = wanted.parse::<Version>().ok().zip(info.version().parse().ok());
        versions.is_some_and(|(wanted, found)| wanted.compare(&found).is_eq())
    }
}
