//! The `runtime-global` settings, whose values belong to the game that is played and not to the peer.

use std::collections::BTreeMap;
use std::sync::Arc;

use anno_core::Value;
use anno_derive::Reflect;
use anno_mods::{Diagnostic, Diagnostics, SettingType};

use super::{Controls, Mods};
use crate::state::SETTING_CHANGED;

const NOT_CHANGED: &str = "the setting is not changed";

pub(crate) type SettingValues = BTreeMap<String, Value>;

/// What `script.on_setting_changed` hands its function.
#[derive(Reflect)]
#[anno(crate = anno_core)]
struct SettingChanged {
    name: String,
    value: Value,
    old_value: Value,
}

impl Mods {
    /// The values for a game that has had `played`. A setting that is new, or no longer allows its value, gets the
    /// loader's. Also gives a remark for each on which the two differ.
    pub(crate) fn settings_after(&self, played: &SettingValues) -> (SettingValues, Vec<Diagnostic>) {
        let (mut values, mut remarks) = (BTreeMap::new(), Vec::new());
        let Some(settings) = &self.plan.settings else { return (values, remarks) };
        for (name, setting) in settings.iter().filter(|(_, it)| it.setting_type == SettingType::RuntimeGlobal)
        {
            let (loaded, played) =
                (&setting.value, played.get(name).filter(|played| **played != setting.value));
            let value = match played.map(|played| (played, settings.checked(name, played))) {
                None => loaded.clone(),
                Some((_, Ok(played))) => {
                    let message = format!(
                        "the setting `{name}` stays {played}, as in the game, and {loaded} does not count"
                    );
                    remarks.push(Diagnostic::informing(message));
                    played
                }
                Some((played, Err(refusal))) => {
                    let message =
                        format!("the setting `{name}` was {played} in the game, and becomes {loaded}");
                    remarks.push(Diagnostic::warning(message).note(refusal.message()));
                    loaded.clone()
                }
            };
            values.insert(name.to_owned(), value);
        }
        (values, remarks)
    }
}

impl Controls {
    pub(crate) fn setting(&self, name: &str) -> Option<Value> {
        self.schedule.borrow().progress.settings.get(name).cloned()
    }

    /// The value for a script. While the scripts load, it becomes a part of what they are.
    pub(super) fn read_setting(&self, name: &str) -> Option<Value> {
        let value = self.setting(name)?;
        if self.loaded.is_none() {
            Arc::make_mut(&mut self.schedule.borrow_mut().progress.settings_at_load)
                .insert(name.into(), value.clone());
        }
        Some(value)
    }

    /// Gives the settings these values, and tells no script.
    pub(crate) fn put_settings(&self, values: SettingValues) {
        self.schedule.borrow_mut().progress.settings = Arc::new(values);
    }

    /// The value that a setting would get during play, or why it cannot.
    pub(crate) fn checked_setting(&self, name: &str, value: &Value) -> Result<Value, Diagnostics> {
        let refused = |message: &str| Diagnostics::from(Diagnostic::error(message)).headed(NOT_CHANGED);
        let settings = self.mods.plan.settings.as_ref();
        let settings = settings
            .ok_or_else(|| refused(&format!("cannot set `{name}`, because this game has no settings")))?;
        let why = match settings.get(name).map(|setting| setting.setting_type) {
            Some(SettingType::Startup) => "counts at startup, so changing it takes a new load",
            Some(SettingType::RuntimePerUser) => "is each player's own, so it is no part of the shared game",
            _ => {
                // That a value is forced is only a note to the loader.
                let as_error = |why: Diagnostic| {
                    if why.is_warning() {
                        refused(why.message())
                    } else {
                        Diagnostics::from(why).headed(NOT_CHANGED)
                    }
                };
                return settings.checked(name, value).map_err(as_error);
            }
        };
        Err(refused(&format!("the setting `{name}` {why}")))
    }

    /// Changes a setting, and calls the handlers if its value is another now.
    pub(crate) fn set_setting(&self, name: &str, value: Value) -> Result<(), Diagnostic> {
        let old_value = self.setting(name).unwrap_or_default();
        if value == old_value {
            return Ok(());
        }
        Arc::make_mut(&mut self.schedule.borrow_mut().progress.settings).insert(name.into(), value.clone());
        self.tell(SETTING_CHANGED, &SettingChanged { name: name.into(), value, old_value })
    }
}
