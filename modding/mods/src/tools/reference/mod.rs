//! Hands the game's types, mods and data to `anno-docs`, which writes the modder's reference and a first mod.

mod origins;
mod partial_load;

use std::rc::Rc;
use std::sync::Arc;

use anno_core::outline::Outline;
use anno_core::value::{from_value_with, to_value};
use anno_core::{Options, Path, Reflect, Value, context};
use anno_docs::{ContentFiles, Game, Globals, Mod, Reference, Subject};
pub(crate) use partial_load::PartialLoad;

use super::globals;
use crate::loader::settings_stage;
use crate::packages::Assets;
use crate::run::Plan;
use crate::{Content, Findings, Loader, ModOrder, SettingType};

impl<T: Reflect> Loader<T> {
    /// An HTML page that documents every kind and type for the modders of `game`, and each prototype of `data`.
    ///
    /// Its examples come from the base mods' prototypes where there are any. The others are made up, and one that
    /// does not load is left out. With `data`, the mods' scripts run once more, to tell which adds each prototype and how.
    ///
    /// ```
    /// #[derive(anno::Reflect)]
    /// struct Data {
    ///     /// How many fit in one slot.
    ///     stack_size: anno::Prototypes<u16>,
    /// }
    ///
    /// let page = anno::mods::Loader::<Data>::new().reference("My Game", None);
    /// assert!(page.contains("How many fit in one slot."));
    /// ```
    pub fn reference(&self, game: &str, data: Option<&T>) -> String {
        self.reference_of(game, &PartialLoad::of(self, data.is_some()), data, usize::MAX).page
    }

    /// Prototypes that take more than `most_inline` bytes go into files of their own.
    #[doc(hidden)]
    pub fn reference_of(
        &self,
        game: &str,
        load: &PartialLoad<T>,
        data: Option<&T>,
        most_inline: usize,
    ) -> Reference {
        let data = data.and_then(|data| to_value(data).ok());
        self.with_subject(game, load, data, |subject| anno_docs::reference(subject, most_inline))
    }

    /// The path and the text of each file of a new mod.
    #[doc(hidden)]
    pub fn first_mod(&self, game: &str, load: &PartialLoad<T>, name: &str) -> Vec<(String, String)> {
        let data = load.data.as_ref().and_then(|data| to_value(data).ok());
        self.with_subject(game, load, data, |subject| anno_docs::first_mod(subject, name))
    }

    /// The mods that are a part of the game: those that it names as its own or embeds, and `base`.
    #[doc(hidden)]
    pub fn base_mods(&self) -> Vec<String> {
        let mut embedded = self.clone();
        embedded.config.sources.retain(|source| source.on_disk().is_none());
        let embedded =
            embedded.installed().unwrap_or_default().into_iter().map(|found| found.name().to_owned());
        match &self.config.first[..] {
            [] => embedded.chain(["base".into()]).collect(),
            own => own.to_vec(),
        }
    }

    fn with_subject<R>(
        &self,
        name: &str,
        load: &PartialLoad<T>,
        data: Option<Value>,
        job: impl FnOnce(&Subject<'_>) -> R,
    ) -> R {
        let (config, plan, bases) = (&self.config, load.plan.as_deref(), self.base_mods());
        let mods = plan.iter().flat_map(|plan| &plan.set.mods).map(|found| Mod {
            name: found.name().into(),
            version: found.version().into(),
            is_base: bases.iter().any(|base| base == found.name()),
        });
        let (outline, play) = Outline::with_play(T::SHAPE, config.play);
        let settings = load.plan.as_ref().map(settings).unwrap_or_default();
        let game = Game {
            name,
            has_run_command: config.has_run_command,
            root: &config.root,
            stages: &config.stages,
            defines: &config.defines,
            own_description: config.describer.read.is_some().then_some(&config.describer.file),
            order: match config.order {
                ModOrder::Factorio => "by the length of its chain of dependencies and then by name",
                _ => "by name",
            },
            mods: mods.collect(),
            left_out: load.left_out.clone(),
            report: if load.report.error_count() > 0 { load.report.to_string() } else { String::new() },
            origins: &load.origins,
            settings: config.has_settings.then_some(settings),
            content: config.content.as_ref().map(content_files),
        };
        // An example must load for a modder who has none but the base mods.
        let has_other_mods = data.is_some() && game.mods.iter().any(|found| !found.is_base);
        let (base_plan, base_data) = has_other_mods.then(|| self.load_base()).flatten().unzip();
        let nothing = Value::Map([].into());
        let data = data.as_ref().unwrap_or(&nothing);
        let base_data = if has_other_mods { base_data.as_ref().unwrap_or(&nothing) } else { data };
        let check = |value: &Value| match base_plan.as_deref().or(plan) {
            Some(plan) => context::provide(Rc::new(Assets::new(plan.set.clone())), || self.faults(value)),
            None => self.faults(value),
        };
        let globals = Globals {
            library: globals::LIBRARY,
            control: &globals::control(&play),
            world: globals::WORLD,
            vector: globals::VECTOR,
            tests: globals::TESTS,
        };
        job(&Subject { game, globals, outline, play, data, base_data, check: &check })
    }

    /// The path of all that the reader and the game's rules find wrong with `value`.
    fn faults(&self, value: &Value) -> Vec<Path> {
        let options =
            Options::new().link(true).max_problems(usize::MAX).max_values(usize::MAX).max_memory(usize::MAX);
        match from_value_with::<T>(value, &options) {
            Ok(loaded) => {
                let mut findings = Findings::default();
                self.rules.iter().for_each(|rule| rule(&loaded.value, &mut findings));
                findings.kept.iter().map(|finding| finding.path().cloned().unwrap_or_default()).collect()
            }
            Err(report) => report.problems().iter().map(|problem| problem.path().clone()).collect(),
        }
    }
}

fn settings(plan: &Arc<Plan>) -> Vec<anno_docs::Setting> {
    let Some(settings) = &plan.settings else { return Vec::new() };
    let (kinds, ()) =
        settings_stage(plan).and_then(|stage| origins::run(&stage, |_| ()).ok()).unwrap_or_default();
    let each = settings.iter().map(|(name, setting)| anno_docs::Setting {
        name: name.into(),
        author: kinds.iter().find_map(|kind| kind.get(name)?.author.clone()),
        section: match setting.setting_type {
            SettingType::Startup => Some("startup"),
            SettingType::RuntimeGlobal => Some("global"),
            SettingType::RuntimePerUser if plan.config.play.events.is_some() => Some("player"),
            _ => None,
        },
        value: setting.value.clone(),
        default: setting.default.clone(),
        bounds: [setting.minimum.clone(), setting.maximum.clone()],
        allowed: setting.allowed.clone(),
    });
    each.collect()
}

fn content_files(content: &Content) -> ContentFiles<'_> {
    let filled = |glob: &String| glob.replace("**/", "").replace("**", "*.json").replace('*', "prototypes");
    let is_fit = |path: &String| path.ends_with(".json") && content.holds(path);
    ContentFiles {
        patterns: content.patterns(),
        example_path: content.patterns().iter().map(filled).find(is_fit),
        parent_key: &content.parent_key,
        abstract_key: &content.abstract_key,
        has_modifiers: !content.modifier_keys().is_empty(),
    }
}
