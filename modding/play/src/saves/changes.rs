//! How the mods of a save differ from those that are loaded.

use std::collections::{BTreeMap, BTreeSet};

use anno_core::Value;
use anno_derive::Reflect;
use anno_mods::Diagnostic;

use super::Origin;

/// What `script.on_configuration_changed` hands its function.
#[derive(Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Changes {
    /// Each mod that was added or removed, or has another version.
    mods: BTreeMap<String, Versions>,
    settings_changed: bool,
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Versions {
    old_version: Option<String>,
    new_version: Option<String>,
}

/// Each key whose values differ, with both.
fn differing<T: PartialEq>(
    maps: [&BTreeMap<String, T>; 2],
) -> impl Iterator<Item = (&String, [Option<&T>; 2])> {
    let keys: BTreeSet<_> = maps.into_iter().flat_map(BTreeMap::keys).collect();
    keys.into_iter().map(move |key| (key, maps.map(|map| map.get(key)))).filter(|(_, [old, new])| old != new)
}

impl Changes {
    /// Also gives a note for each change.
    pub(crate) fn between(saved: &Origin, now: &Origin) -> (Self, Vec<Diagnostic>) {
        let [old, new] = [saved, now].map(|origin| BTreeMap::from_iter(origin.mods.iter().cloned()));
        let (mut mods, mut notes) = (BTreeMap::new(), Vec::new());
        for (name, [old, new]) in differing([&old, &new]) {
            notes.push(match (old, new) {
                (Some(old), Some(new)) => format!("the mod `{name}` was {old} in the save, and is {new} now"),
                (Some(old), None) => format!("the mod `{name}` {old} of the save is not loaded"),
                _ => format!("the mod `{name}` is new to the save"),
            });
            mods.insert(name.clone(), Versions { old_version: old.cloned(), new_version: new.cloned() });
        }
        let mut settings_changed = false;
        for (name, values) in differing([&saved.settings, &now.settings]) {
            settings_changed = true;
            if let [Some(old), Some(new)] = values.map(|value| value.map(Value::to_string)) {
                notes.push(format!("the setting `{name}` was {old} in the save, and is {new} now"));
            }
        }
        (Self { mods, settings_changed }, notes.into_iter().map(Diagnostic::informing).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.mods.is_empty() && !self.settings_changed
    }
}
