//! What the settings stage builds, and the bounds that a value must keep.

use std::collections::BTreeMap;

use anno_core::value::{from_value, to_value};
use anno_core::{Prototypes, Reflect, Value};
use anno_derive::Reflect;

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
}

/// The keys that pass are for a game's own menu.
#[derive(Reflect)]
#[anno(crate = anno_core)]
#[anno(allow_unknown(
    "order",
    "hidden",
    "localised_name",
    "localised_description",
    "allow_blank",
    "auto_trim"
))]
struct Declaration<V> {
    setting_type: SettingType,
    #[anno(required)]
    default_value: V,
    minimum_value: Option<V>,
    maximum_value: Option<V>,
    allowed_values: Option<Vec<V>>,
}

/// A declaration of any kind.
pub(super) trait AnyDeclaration {
    /// The setting with `value`, or why that is not allowed.
    fn with(&self, value: &Value) -> Result<Setting, String>;
    fn default_value(&self) -> Value;
}

fn plain(value: &impl Reflect) -> Value {
    to_value(value).unwrap_or_default()
}

impl<V: Reflect + PartialOrd> AnyDeclaration for Declaration<V> {
    fn with(&self, value: &Value) -> Result<Setting, String> {
        let typed: V = from_value(value).map_err(|report| report.problems()[0].message().to_owned())?;
        let [minimum, maximum] = [&self.minimum_value, &self.maximum_value].map(|it| it.as_ref().map(plain));
        let allowed = self.allowed_values.as_ref().map(|values| values.iter().map(plain).collect::<Vec<_>>());
        if value.as_float().is_some_and(|number| !number.is_finite()) {
            return Err(format!("{value} is not a finite number"));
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
}

impl Declared {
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
    }
}

/// The rule of the settings stage: a default keeps its bounds, and a name means one setting.
pub(crate) fn check_declarations(declared: &Declared, findings: &mut Findings) {
    let mut kinds = BTreeMap::new();
    for (kind, name, declaration) in declared.all() {
        if let Err(message) = declaration.with(&declaration.default_value()) {
            findings.error([kind, name, "default_value"], message);
        }
        if let Some(other) = kinds.insert(name, kind) {
            findings.error([kind, name], format!("there is a {other} of this name too"));
        }
    }
}
