//! Settings: mods declare them in a stage of their own, and players choose their values.

mod choices;
mod color;
mod declared;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anno_core::Value;
use anno_derive::Reflect;
pub(crate) use choices::resolve;
pub(crate) use declared::{Declared, check_declarations};

use crate::report::Diagnostic;

/// When a setting counts, as its `setting_type` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Reflect)]
#[anno(crate = anno_core, rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SettingType {
    /// Data scripts can read it, so changing it takes a new load.
    #[default]
    Startup,
    /// It counts during play, and is the same for every player.
    RuntimeGlobal,
    /// It counts during play, and each player has their own.
    RuntimePerUser,
}

/// One setting and its value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setting {
    /// When it counts.
    pub setting_type: SettingType,
    /// The player's choice, or else the default. A hidden setting with a `forced_value` always has that.
    pub value: Value,
    /// Its `default_value`.
    pub default: Value,
    /// Its `minimum_value`.
    pub minimum: Option<Value>,
    /// Its `maximum_value`.
    pub maximum: Option<Value>,
    /// Its `allowed_values`.
    pub allowed: Option<Vec<Value>>,
}

/// The settings that the mods declare, with their values. See [`Loader::settings`](crate::Loader::settings).
///
/// ```
/// use anno::mods::{Loader, Source};
/// # #[derive(anno::Reflect)] struct Data {}
///
/// let base = Source::embedded([
///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
///     ("settings.lua", "data:extend{{type = 'int-setting', name = 'stack', default_value = 50}}"),
/// ]);
/// let settings = Loader::<Data>::new().source(base).settings(true).set("stack", 200).load()?.settings;
/// let stack = settings.get("stack").unwrap();
/// assert_eq!((stack.value.as_int(), stack.default.as_int()), (Some(200), Some(50)));
/// # Ok::<(), anno::mods::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    declared: BTreeMap<String, Setting>,
    /// What `mod-settings.json` holds for mods that are not loaded.
    others: BTreeMap<(SettingType, String), Value>,
    declarations: Declarations,
}

/// The rules for each value. [`Setting`] shows what they come to, so they have no part in a comparison.
#[derive(Clone, Default)]
struct Declarations(Arc<Declared>);

impl PartialEq for Declarations {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[derive(Reflect)]
#[anno(crate = anno_core)]
struct Stored {
    #[anno(required)]
    value: Value,
}

impl Settings {
    /// The setting of this name.
    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.declared.get(name)
    }

    /// Every setting, in name order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.declared.iter().map(|(name, setting)| (name.as_str(), setting))
    }

    /// The text of a `mod-settings.json` that gives these values. It keeps those of mods that are not loaded.
    pub fn to_json(&self) -> String {
        let declared = self.iter().map(|(name, it)| (it.setting_type, name, &it.value));
        let others =
            self.others.iter().map(|((setting_type, name), value)| (*setting_type, name.as_str(), value));
        let mut file = BTreeMap::<SettingType, BTreeMap<String, Stored>>::new();
        for (setting_type, name, value) in others.chain(declared) {
            file.entry(setting_type).or_default().insert(name.into(), Stored { value: value.clone() });
        }
        anno_json::to_string_pretty(&file).expect("each value has come from JSON, or is finite")
    }

    /// The value that a setting would get from the choice `value`, or why it cannot have that.
    #[doc(hidden)]
    pub fn checked(&self, name: &str, value: &Value) -> Result<Value, Diagnostic> {
        choices::checked(self, name, value).map(|setting| setting.value)
    }

    /// The values that all players must share.
    #[doc(hidden)]
    pub fn shared(&self) -> BTreeMap<String, Value> {
        let shared = self.iter().filter(|(_, setting)| setting.setting_type != SettingType::RuntimePerUser);
        shared.map(|(name, setting)| (name.into(), setting.value.clone())).collect()
    }

    /// The settings of one type as scripts see them: `{name = {value = ..}}`.
    pub(crate) fn for_scripts(
        &self,
        wanted: SettingType,
    ) -> BTreeMap<String, impl anno_core::Reflect + use<>> {
        let chosen = self.iter().filter(|(_, setting)| setting.setting_type == wanted);
        chosen.map(|(name, setting)| (name.into(), Stored { value: setting.value.clone() })).collect()
    }
}
