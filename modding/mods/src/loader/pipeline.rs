//! A load from start to end: run the scripts, read what they built, and trace what is wrong.

use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

use anno_core::{Difference, Loaded, Options, Path, Reflect, context};
use anno_lua::mlua::{Table, Value};

use super::explain::{Judge, Verdict, explain, options};
use super::unknown_kinds::with_unknown_kinds_as_errors;
use super::{Loader, Rule};
use crate::blame::{self, Change};
use crate::config::{Config, SETTINGS_SCRIPTS};
use crate::packages::{AssetPath, Assets, ModInfo, ModSet};
use crate::report::{Diagnostic, Diagnostics, Findings};
use crate::run::{Finished, Plan, Root};
use crate::settings::{self, Declared, Settings};

/// The result of a good load. [`Loader`] has an example.
#[non_exhaustive]
pub struct LoadedMods<T> {
    /// The prototypes, linked.
    pub data: T,
    /// The mods, in the order in which they ran.
    pub mods: Vec<ModInfo>,
    /// Unknown keys, and anything else that did not stop the load.
    pub warnings: Diagnostics,
    /// The mods' settings. There are none unless the game has [turned them on](Loader::settings).
    pub settings: Settings,
    #[cfg(feature = "cache")]
    is_from_cache: bool,
    /// The runtime finds the mods' files and the game's choices here. Nothing in it changes.
    #[cfg(feature = "runtime")]
    #[doc(hidden)]
    pub plan: Arc<Plan>,
}

impl<T: fmt::Debug> fmt::Debug for LoadedMods<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { data, mods, warnings, settings, .. } = self;
        let mut fields = f.debug_struct("LoadedMods");
        fields
            .field("data", data)
            .field("mods", mods)
            .field("warnings", warnings)
            .field("settings", settings)
            .finish()
    }
}

impl<T> LoadedMods<T> {
    /// The same load with its data in an `Arc`, so that the game and its scripts can both keep it.
    pub fn into_shared(self) -> LoadedMods<Arc<T>> {
        LoadedMods {
            data: Arc::new(self.data),
            mods: self.mods,
            warnings: self.warnings,
            settings: self.settings,
            #[cfg(feature = "cache")]
            is_from_cache: self.is_from_cache,
            #[cfg(feature = "runtime")]
            plan: self.plan,
        }
    }

    /// Whether the data came from the [cache](Loader::cache), so that no data script ran.
    #[cfg(feature = "cache")]
    pub fn is_from_cache(&self) -> bool {
        self.is_from_cache
    }

    /// Reads the file that a prototype names.
    pub fn read(&self, asset: &AssetPath) -> io::Result<Vec<u8>> {
        let found = self.mods.iter().find(|found| found.name() == asset.mod_name());
        let absent =
            || io::Error::new(io::ErrorKind::NotFound, format!("no mod `{}` is loaded", asset.mod_name()));
        found.ok_or_else(absent)?.read(asset.path())
    }
}

impl<T: Reflect + Send> Loader<T> {
    /// Runs the mods, and reads and links what they built.
    ///
    /// The scripts run on a thread of their own, so that this returns by the time limit whatever
    /// they do.
    pub fn load(&self) -> Result<LoadedMods<T>, Diagnostics> {
        let (plan, warnings) = self.plan()?;
        let built = match &plan.config {
            // `check` warns of things that show only while the scripts run, so it uses no cache.
            #[cfg(feature = "cache")]
            Config { cache: Some(cache), is_checking: false, .. } => {
                super::cache::fetch_or_build(cache, &plan, &self.rules)?
            }
            _ => build(&plan, &self.rules)?,
        };
        #[cfg(feature = "cache")]
        let is_from_cache = built.is_from_cache;
        let (data, warnings) = built.conclude(&plan.config, warnings)?;
        Ok(LoadedMods {
            #[cfg(feature = "cache")]
            is_from_cache,
            data,
            mods: plan.set.mods.clone(),
            warnings,
            settings: plan.settings.clone().unwrap_or_default(),
            #[cfg(feature = "runtime")]
            plan,
        })
    }

    /// Loads again. A good load replaces `loaded` and says what changed; a bad one leaves it alone.
    ///
    /// A [`Ref`](anno_core::Ref) from before finds the new prototype of its name, or else
    /// [`try_get`](anno_core::Prototypes::try_get) gives an error.
    pub fn reload(&self, loaded: &mut LoadedMods<T>) -> Result<Vec<Difference>, Diagnostics> {
        let before = std::mem::replace(loaded, self.load()?);
        Ok(anno_core::diff(&before.data, &loaded.data))
    }

    /// Each write of the value at `path`, or of anything inside it, oldest first. Lists count from 1.
    ///
    /// The scripts must run to their end, but what they build need not be valid.
    ///
    /// ```
    /// use anno::mods::{Loader, Source};
    /// # #[derive(anno::Reflect)] struct Data { price: anno::Prototypes<u32> }
    ///
    /// let base = Source::embedded([
    ///     ("info.json", r#"{"name": "base", "version": "1.0.0"}"#),
    ///     ("data.lua", "data.price.gear = 5"),
    ///     ("data-updates.lua", "data.price.gear = data.price.gear * 2"),
    /// ]);
    /// let changes = Loader::<Data>::new().source(base).why(&"price.gear".parse()?)?;
    /// assert_eq!(changes[1].value.as_deref(), Some("10"));
    /// assert_eq!(changes[1].location.as_ref().unwrap().to_string(), "__base__/data-updates.lua:1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn why(&self, path: &Path) -> Result<Vec<Change>, Diagnostics> {
        let path = path.clone();
        blame::replay(&self.plan()?.0, move |_, mut trace| trace.changes(&path))
    }
}

impl<T: Reflect> Loader<T> {
    /// Finds the mods and their settings. Gives the warnings so far too.
    pub(crate) fn plan(&self) -> Result<(Arc<Plan>, Diagnostics), Diagnostics> {
        let (set, mut warnings) = ModSet::open(&self.config.search())?;
        let (config, root) = (self.config.clone(), Root::of(T::SHAPE));
        let mut plan = Plan { config, set: Arc::new(set), root, set_up_kinds: Vec::new(), settings: None };
        if self.config.has_settings {
            let settings;
            (settings, warnings) = run_settings_stage(&plan, warnings)?;
            plan.settings = Some(settings);
        } else if let Some((name, _)) = self.config.chosen_settings.first() {
            return Err(
                Diagnostic::error(format!("cannot set `{name}`, because this game has no settings")).into()
            );
        }
        Ok((Arc::new(plan), warnings))
    }
}

/// The plan that runs the mods' settings scripts, if they have any.
pub(crate) fn settings_stage(data: &Plan) -> Option<Arc<Plan>> {
    let has_script = |script: &&str| data.set.packages.iter().any(|package| package.files.has(script));
    SETTINGS_SCRIPTS.iter().any(has_script).then(|| {
        Arc::new(Plan {
            config: Config {
                stages: SETTINGS_SCRIPTS.map(String::from).into(),
                content: None,
                ..data.config.clone()
            },
            set: data.set.clone(),
            root: Root::of(Declared::SHAPE),
            set_up_kinds: data.root.kinds.iter().map(|kind| kind.key).collect(),
            settings: None,
        })
    })
}

fn run_settings_stage(data: &Plan, warnings: Diagnostics) -> Result<(Settings, Diagnostics), Diagnostics> {
    let (declared, warnings) = if let Some(plan) = settings_stage(data) {
        build(&plan, &[Arc::new(settings::check_declarations)])?.conclude(&data.config, warnings)?
    } else {
        (Declared::default(), warnings)
    };
    let mut problems = Vec::new();
    let settings = settings::resolve(declared, &data.config, &mut problems);
    let warnings = warnings.and(Diagnostics::new(problems));
    if warnings.error_count() == 0 { Ok((settings, warnings)) } else { Err(warnings) }
}

/// What a plan's scripts have built, with its errors and warnings.
pub(super) struct Built<T> {
    pub(super) data: Option<T>,
    pub(super) diagnostics: Diagnostics,
    /// What the rules alone have found, without lines.
    #[cfg(feature = "cache")]
    pub(super) findings: Diagnostics,
    #[cfg(feature = "cache")]
    pub(super) is_from_cache: bool,
}

impl<T> Built<T> {
    /// Decides whether the load is good. The diagnostics include the `earlier` ones.
    fn conclude(self, config: &Config, earlier: Diagnostics) -> Result<(T, Diagnostics), Diagnostics> {
        let mut diagnostics = self.diagnostics.and(earlier);
        if config.deny_warnings {
            diagnostics.deny_warnings();
        }
        match self.data {
            Some(data) if diagnostics.error_count() == 0 => Ok((data, diagnostics)),
            _ => Err(diagnostics),
        }
    }
}

/// Runs a plan's scripts and reads what they built.
pub(super) fn build<T: Reflect + Send>(
    plan: &Arc<Plan>,
    rules: &[Arc<Rule<T>>],
) -> Result<Built<T>, Diagnostics> {
    let (first_rules, later_rules) = (rules.to_vec(), rules.to_vec());
    let judge: Judge = Arc::new(move |finished: &Finished, root: &Table, options: Options| {
        // A rule may count on what only the whole of the data has.
        let rules = if root == &finished.root { &later_rules[..] } else { &[] };
        read(finished, root, &options, rules).1
    });
    let (data, verdict, remarks, used_memory) = plan.run(move |finished| {
        let (data, verdict) = read(finished, &finished.root, &options(finished.plan()), &first_rules);
        (data, verdict, finished.warnings.clone(), finished.lua.used_memory())
    })?;
    Ok(Built {
        data,
        #[cfg(feature = "cache")]
        findings: verdict.findings.clone().into_diagnostics(),
        #[cfg(feature = "cache")]
        is_from_cache: false,
        diagnostics: explain(plan, judge, verdict, used_memory).and(remarks),
    })
}

fn read<T: Reflect>(
    finished: &Finished,
    root: &Table,
    options: &Options,
    rules: &[Arc<Rule<T>>],
) -> (Option<T>, Verdict) {
    let assets = Rc::new(Assets::new(finished.plan().set.clone()));
    let read = || anno_lua::from_value_with::<T>(&finished.lua, &Value::Table(root.clone()), options);
    let (data, report) = match context::provide(assets, read) {
        Ok(Loaded { value, warnings, .. }) => (Some(value), warnings),
        Err(report) => (None, report),
    };
    let report = with_unknown_kinds_as_errors::<T>(&finished.lua, root, report);
    let data = data.filter(|_| report.error_count() == 0);
    let findings = data.as_ref().map(|data| apply_rules(data, rules)).unwrap_or_default();
    (data, Verdict { report, findings })
}

/// What the scripts built, if a load would accept it. This does not say what is wrong, which takes far longer.
#[cfg(feature = "tools")]
pub(crate) fn valid_data<T: Reflect>(finished: &Finished, rules: &[Arc<Rule<T>>]) -> Option<T> {
    let (data, verdict) = read(finished, &finished.root, &options(finished.plan()), rules);
    data.filter(|_| verdict.findings.errors + finished.warnings.error_count() == 0)
}

pub(super) fn apply_rules<T>(data: &T, rules: &[Arc<Rule<T>>]) -> Findings {
    let mut findings = Findings::default();
    rules.iter().for_each(|rule| rule(data, &mut findings));
    findings
}
