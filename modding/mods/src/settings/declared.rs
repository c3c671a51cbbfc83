//! What the settings stage builds, and the bounds that a value must keep.

use std::collections::BTreeMap;

use anno_core::value::{from_value, to_value};
use anno_core::{Prototypes, Reflect, Value};
use anno_derive::Reflect;

use super::color::Color;
use super::{Setting, SettingType};
use crate::Findings;

/// The root of the settings stage.
#[derive(Default, Reflect)]
#[anno(crate = anno_core, rename_all = "kebab-case")]
pub(crate) struct Declared {
    bool_setting: Prototypes<Declaration<bool>>,
    int_setting: Prototypes<Declaration<i64>>,
    double_setting: Prototypes<Declaration<f64>>,
    string_setting: Prototypes<Declaration<String>>,
    color_setting: Prototypes<Declaration<Color>>,
}

/// One setting as a mod declares it. The ignored keys are for a game's own menu.
#[derive(Reflect)]
#[anno(crate = anno_core)]
#[anno(allow_unknown("order", "localised_name", "localised_description"))]
struct Declaration<V> {
    setting_type: SettingType,
    #[anno(required)]
    default_value: V,
    minimum_value: Option<V>,
    maximum_value: Option<V>,
    allowed_values: Option<Vec<V>>,
    /// The value of a hidden setting, whatever the player has chosen.
    forced_value: Option<V>,
    /// Mods write conditions such as `mods["other"]` for this and the two below, so any value is read.
    hidden: Value,
    allow_blank: Value,
    auto_trim: Value,
}

/// Whether Lua would take this value as true.
fn holds(condition: &Value) -> bool {
    !matches!(condition, Value::Null | Value::Bool(false))
}

/// A declaration of any kind.
pub(super) trait AnyDeclaration {
    /// The setting with `value`, or why that is not allowed.
    fn with(&self, value: &Value) -> Result<Setting, String>;
    fn default_value(&self) -> Value;
    /// Its `forced_value`, which counts only if it is hidden.
    fn forced_value(&self) -> Option<Value>;
    fn is_hidden(&self) -> bool;

    /// The value that no choice changes, if there is one.
    fn fixed_value(&self) -> Option<Value> {
        self.forced_value().filter(|_| self.is_hidden())
    }
}

fn plain(value: &impl Reflect) -> Value {
    to_value(value).unwrap_or_default()
}

impl<V: Reflect + PartialOrd> AnyDeclaration for Declaration<V> {
    fn with(&self, value: &Value) -> Result<Setting, String> {
        let trimmed = value.as_str().filter(|_| holds(&self.auto_trim)).map(|text| text.trim().into());
        let value = trimmed.as_ref().unwrap_or(value);
        let typed: V = from_value(value).map_err(|report| report.problems()[0].message().to_owned())?;
        let [minimum, maximum] = [&self.minimum_value, &self.maximum_value].map(|it| it.as_ref().map(plain));
        let allowed = self.allowed_values.as_ref().map(|values| values.iter().map(plain).collect::<Vec<_>>());
        if value.as_float().is_some_and(|number| !number.is_finite()) {
            return Err(format!("{value} is not a finite number"));
        } else if self.allow_blank == false.into()
            && value.as_str() == Some("")
            && typed != self.default_value
        {
            return Err("it cannot be blank".into());
        } else if let Some(least) = self.minimum_value.as_ref().filter(|least| typed < **least) {
            return Err(format!("{value} is below the minimum of {}", plain(least)));
        } else if let Some(most) = self.maximum_value.as_ref().filter(|most| typed > **most) {
            return Err(format!("{value} is above the maximum of {}", plain(most)));
        } else if let Some(values) = self.allowed_values.as_ref().filter(|values| !values.contains(&typed)) {
            return Err(format!("{value} is not one of the allowed values, {}", plain(values)));
        }
        let (value, default) = (plain(&typed), self.default_value());
        Ok(Setting { setting_type: self.setting_type, value, default, minimum, maximum, allowed })
    }

    fn default_value(&self) -> Value {
        plain(&self.default_value)
    }

    fn forced_value(&self) -> Option<Value> {
        self.forced_value.as_ref().map(plain)
    }

    fn is_hidden(&self) -> bool {
        holds(&self.hidden)
    }
}

impl Declared {
    pub(super) fn named(&self, name: &str) -> Option<&dyn AnyDeclaration> {
        self.all().find(|(_, known, _)| *known == name).map(|(.., declaration)| declaration)
    }

    /// Each declaration with its kind and name.
    pub(super) fn all(&self) -> impl Iterator<Item = (&'static str, &str, &dyn AnyDeclaration)> {
        fn of<'a, V: Reflect + PartialOrd>(
            kind: &'static str,
            all: &'a Prototypes<Declaration<V>>,
        ) -> impl Iterator<Item = (&'static str, &'a str, &'a dyn AnyDeclaration)> {
            all.iter().map(move |(name, declaration)| (kind, name, declaration as &dyn AnyDeclaration))
        }
        let numbers = of("int-setting", &self.int_setting).chain(of("double-setting", &self.double_setting));
        of("bool-setting", &self.bool_setting)
            .chain(numbers)
            .chain(of("string-setting", &self.string_setting))
            .chain(of("color-setting", &self.color_setting))
    }
}

/// The rule of the settings stage: a default and a forced value keep their bounds, and a name means one setting.
pub(crate) fn check_declarations(declared: &Declared, findings: &mut Findings) {
    let mut kinds = BTreeMap::new();
    for (kind, name, declaration) in declared.all() {
        if let Err(message) = declaration.with(&declaration.default_value()) {
            findings.error([kind, name, "default_value"], message);
        }
        match declaration.forced_value().map(|forced| declaration.with(&forced)) {
            Some(_) if !declaration.is_hidden() => {
                findings.warning([kind, name, "forced_value"], "this has no effect without `hidden = true`")
            }
            Some(Err(message)) => findings.error([kind, name, "forced_value"], message),
            _ => {}
        }
        if let Some(other) = kinds.insert(name, kind) {
            findings.error([kind, name], format!("there is a {other} of this name too"));
        }
    }
}
