//! The player's choices, from `mod-settings.json` and from the game.

use std::collections::{BTreeMap, BTreeSet};

use anno_core::value::from_value;
use anno_core::{Options, Segment, Value, suggest};

use super::{Declarations, Declared, Setting, SettingType, Settings};
use crate::config::Config;
use crate::packages::Files;
use crate::report::Diagnostic;

const FILE: &str = "mod-settings.json";

struct Resolver<'a> {
    settings: Settings,
    /// The settings that a file has given a value so far.
    given: BTreeSet<String>,
    problems: &'a mut Vec<Diagnostic>,
}

/// Gives each declared setting its value. The game's choices override the file's.
pub(crate) fn resolve(declared: Declared, config: &Config, problems: &mut Vec<Diagnostic>) -> Settings {
    let defaults = declared.all().filter_map(|(_, name, it)| {
        Some((name.into(), it.with(&it.fixed_value().unwrap_or_else(|| it.default_value())).ok()?))
    });
    let settings = Settings {
        declared: defaults.collect(),
        declarations: Declarations(declared.into()),
        ..Settings::default()
    };
    let folders = config.search().players_files(FILE, problems);
    let mut resolver = Resolver { settings, given: BTreeSet::new(), problems };
    folders.iter().for_each(|files| resolver.read_file(files));
    for (name, value) in &config.chosen_settings {
        // The command line has only text, which stands for another value unless the setting is a string.
        let wants_text = resolver.settings.get(name).is_none_or(|setting| setting.default.as_str().is_some());
        let parsed = value.as_str().filter(|_| !wants_text).and_then(parse);
        let refusal = resolver.choose(name, parsed.as_ref().unwrap_or(value)).err();
        resolver.problems.extend(refusal);
    }
    for name in &config.settings_given_twice {
        let message = format!("`--set` gives setting `{name}` twice, and only the later value counts");
        resolver.problems.push(Diagnostic::warning(message));
    }
    resolver.settings
}

/// The setting with `value`. The error for a setting whose value is forced is only a note.
pub(super) fn checked(settings: &Settings, name: &str, value: &Value) -> Result<Setting, Diagnostic> {
    let Some(declaration) = settings.declarations.0.named(name) else {
        let closest = suggest(name, settings.iter().map(|(name, _)| name));
        return Err(Diagnostic::error(format!("no mod has a setting `{name}`")).suggest(closest));
    };
    let setting =
        declaration.with(value).map_err(|why| Diagnostic::error(format!("setting `{name}`: {why}")))?;
    match settings
        .get(name)
        .filter(|fixed| declaration.fixed_value().is_some() && fixed.value != setting.value)
    {
        Some(Setting { value: fixed, .. }) => Err(Diagnostic::informing(format!(
            "a mod forces setting `{name}` to {fixed}, so {value} has no effect"
        ))),
        None => Ok(setting),
    }
}

fn parse(text: &str) -> Option<Value> {
    let text = text.trim();
    let flag = text.to_ascii_lowercase().parse().map(Value::Bool).ok();
    flag.or(text.parse().map(Value::Int).ok())
        .or(text.parse().map(Value::Float).ok())
        .or_else(|| anno_json::from_str(text).ok())
}

impl Resolver<'_> {
    fn closest(&self, name: &str) -> Option<&str> {
        suggest(name, self.settings.iter().map(|(name, _)| name))
    }

    fn choose(&mut self, name: &str, value: &Value) -> Result<(), Diagnostic> {
        let setting = checked(&self.settings, name, value)?;
        self.settings.declared.insert(name.into(), setting);
        Ok(())
    }

    /// The file is `{"startup": {"name": {"value": 1}}}`. People leave out the outer and the inner table.
    fn read_file(&mut self, files: &Files) {
        let file = match files.read_as::<BTreeMap<String, Value>>(FILE, &Options::new()) {
            Ok((file, _)) => file,
            Err(errors) => return self.problems.extend(errors),
        };
        for (key, value) in &file {
            match (from_value::<SettingType>(&key.as_str().into()), value) {
                (Ok(setting_type), Value::Map(section)) => {
                    for (name, value) in section {
                        self.read_entry(files, &[key, name.as_str()], setting_type, value);
                    }
                }
                _ => self.read_entry(files, &[key], SettingType::Startup, value),
            }
        }
    }

    fn read_entry(&mut self, files: &Files, path: &[&str], setting_type: SettingType, value: &Value) {
        let (name, value) = (path[path.len() - 1], value.get("value").unwrap_or(value));
        let problem = if self.settings.get(name).is_some() {
            self.choose(name, value).err()
        } else {
            self.settings.others.insert((setting_type, name.into()), value.clone());
            // A mod that is turned off leaves its settings behind, so only a near miss is a warning.
            let message = format!("no mod that is loaded has a setting `{name}`");
            Some(match self.closest(name) {
                Some(closest) => Diagnostic::warning(message).suggest(Some(closest)),
                None => Diagnostic::informing(message),
            })
        };
        let locate =
            |problem: Diagnostic| problem.at(files.locate(FILE, path.iter().map(|key| Segment::Name(key))));
        let repeat = (!self.given.insert(name.into())).then(|| {
            Diagnostic::warning(format!("setting `{name}` is given twice, and only this value counts"))
        });
        self.problems.extend(problem.into_iter().chain(repeat).map(locate));
    }
}
