//! Gets as much of the game's data as there is, also from mods that do not load.

use std::rc::Rc;
use std::sync::Arc;

use anno_core::value::to_value;
use anno_core::{Options, Reflect, Segment, UnknownKeys, context};
use anno_lua::mlua::{Table, Value};

use super::origins::{self, Origins};
use crate::loader::valid_data;
use crate::packages::{Assets, ModSet};
use crate::run::{Finished, Plan};
use crate::{Diagnostics, Loader};

/// A prototype that fails keeps the checks around it from running, so more may show once it is gone.
const MOST_READS: usize = 4;

/// As much of the game's data as loads, and what was left out.
#[doc(hidden)]
pub struct PartialLoad<T> {
    pub data: Option<T>,
    /// The mods and settings that the data comes from.
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) origins: Origins,
    /// The mods that keep the others from loading.
    pub left_out: Vec<String>,
    /// What a load of all the mods says.
    pub report: Diagnostics,
}

impl<T: Reflect> PartialLoad<T> {
    /// One without data, for a caller that has it already. With `is_run`, the scripts run to find each prototype's origin.
    pub(super) fn of(loader: &Loader<T>, is_run: bool) -> Self {
        let plan = loader.plan().ok().map(|(plan, _)| plan);
        let run = plan.as_ref().filter(|_| is_run).and_then(|plan| origins::run(plan, |_| ()).ok());
        let origins = run.map(|(origins, ())| origins).unwrap_or_default();
        Self { data: None, plan, origins, left_out: Vec::new(), report: Diagnostics::default() }
    }
}

impl<T: Reflect> Loader<T> {
    /// This loader with no other mods than these and the game's own.
    #[doc(hidden)]
    pub fn only(&self, names: &[String]) -> Self {
        let (names, earlier) = (names.to_vec(), self.config.choose.clone());
        let is_wanted = move |found: &crate::InstalledMod| {
            found.info().is_some()
                && names.iter().any(|name| name == found.name())
                && earlier.as_ref().is_none_or(|it| it(found))
        };
        self.clone().choose(is_wanted)
    }

    /// This loader without the values that were chosen for settings, and without the scripts' prints.
    fn with_default_settings(&self) -> Self {
        let mut loader = self.clone().on_print(|_, _| {});
        loader.config.chosen_settings.clear();
        loader.config.settings_given_twice.clear();
        loader
    }

    /// The plan of the base mods alone, and those of their prototypes that have no errors.
    pub(super) fn load_base(&self) -> Option<(Arc<Plan>, anno_core::Value)> {
        let plan = self.with_default_settings().deny_warnings(false).only(&self.base_mods()).plan().ok()?.0;
        let data = plan.run(|finished| to_value(&read_valid_prototypes::<T>(finished)?).ok());
        Some((plan, data.ok()??))
    }
}

impl<T: Reflect + Send> Loader<T> {
    /// Whether a load fails for the values that were chosen for settings, as by `--set`, and not for a mod.
    #[doc(hidden)]
    pub fn fails_for_chosen_settings(&self) -> bool {
        let (chosen, plain) = (self.clone().on_print(|_, _| {}), self.with_default_settings());
        !self.config.chosen_settings.is_empty()
            && match chosen.plan() {
                Ok(_) => chosen.load().is_err() && plain.load().is_ok(),
                Err(_) => plain.plan().is_ok(),
            }
    }

    /// Loads the mods, without those that are broken. If the game's own are, it keeps the prototypes that can be read.
    #[doc(hidden)]
    pub fn load_partly(&self) -> PartialLoad<T> {
        let report = match self.load() {
            Ok(loaded) => {
                return PartialLoad {
                    data: Some(loaded.data),
                    report: loaded.warnings,
                    ..PartialLoad::of(self, true)
                };
            }
            Err(report) => report,
        };
        let mut quiet = self.clone().deny_warnings(false).on_print(|_, _| {});
        if quiet.installed().is_err() {
            // It is a folder of mods, or its list, that cannot be read.
            quiet.config.sources.retain(|source| source.folder_of_mods(&self.config.search()).is_none());
        }
        let installed = quiet.installed().unwrap_or_default();
        let (order, bases) = (quiet.orderable_mods(), self.base_mods());
        // A chosen setting may belong to a mod that is left out.
        let settings = std::mem::take(&mut quiet.config.chosen_settings);
        let (mut kept, others): (Vec<_>, Vec<_>) =
            order.iter().cloned().partition(|name| bases.contains(name));

        let mut load = if quiet.only(&kept).load_if_valid().is_some() {
            quiet.add_those_that_load(&mut kept, &others);
            let mut with_settings = quiet.only(&kept);
            with_settings.config.chosen_settings = settings;
            with_settings.load_if_valid().or_else(|| quiet.only(&kept).load_if_valid())
        } else {
            quiet.only(&order).load_valid_prototypes().or_else(|| quiet.only(&kept).load_valid_prototypes())
        }
        .unwrap_or_else(|| PartialLoad::of(&quiet.only(&kept), false));

        let is_there =
            |name: &str| load.plan.iter().flat_map(|plan| &plan.set.mods).any(|found| found.name() == name);
        let absent = installed.iter().filter(|found| found.is_enabled() && !is_there(found.name()));
        load.left_out = absent.map(|found| found.name().into()).collect();
        load.left_out.dedup();
        PartialLoad { report, ..load }
    }

    /// The mods whose files and dependencies are in order, in load order.
    fn orderable_mods(&self) -> Vec<String> {
        let mut loader = self.clone();
        // Leaving a mod out breaks those that depend on it.
        loop {
            if let Ok((set, _)) = ModSet::open(&loader.config.search()) {
                return set.mods.iter().map(|found| found.name().into()).collect();
            }
            let enabled =
                loader.installed().unwrap_or_default().into_iter().filter(|found| found.is_enabled());
            let (sound, broken): (Vec<_>, Vec<_>) =
                enabled.partition(|found| found.problems().error_count() == 0);
            if broken.iter().all(|found| self.config.first.iter().any(|own| own == found.name())) {
                return self.base_mods();
            }
            loader = self.only(&sound.iter().map(|found| found.name().into()).collect::<Vec<_>>());
        }
    }

    /// Adds to `kept` those of `candidates` with which it still loads. A report may blame a mod that another has
    /// broken, so this finds the broken ones by bisection.
    fn add_those_that_load(&self, kept: &mut Vec<String>, candidates: &[String]) {
        let all = [kept, candidates].concat();
        if self.only(&all).load_if_valid().is_some() {
            *kept = all;
        } else if candidates.len() > 1 {
            let (earlier, later) = candidates.split_at(candidates.len() / 2);
            self.add_those_that_load(kept, earlier);
            self.add_those_that_load(kept, later);
        }
    }

    /// It is `None` unless these mods load.
    fn load_if_valid(&self) -> Option<PartialLoad<T>> {
        let rules = self.rules.clone();
        self.load_and_read(move |finished| valid_data(finished, &rules)).filter(|load| load.data.is_some())
    }

    /// Loads the prototypes that have no errors. It is `None` if a script fails.
    fn load_valid_prototypes(&self) -> Option<PartialLoad<T>> {
        self.load_and_read(read_valid_prototypes)
    }

    fn load_and_read(
        &self,
        read: impl FnOnce(&Finished) -> Option<T> + Send + 'static,
    ) -> Option<PartialLoad<T>> {
        let plan = self.plan().ok()?.0;
        let (origins, data) = origins::run(&plan, read).ok()?;
        Some(PartialLoad {
            data,
            plan: Some(plan),
            origins,
            left_out: Vec::new(),
            report: Diagnostics::default(),
        })
    }
}

/// Reads the data without the prototypes that have errors. References are not linked, so they may dangle.
fn read_valid_prototypes<T: Reflect>(finished: &Finished) -> Option<T> {
    let kinds = finished.plan().root.outline().kinds();
    let kinds: Vec<Vec<_>> =
        kinds.iter().map(|kind| kind.path.iter().map(|it| it.names.written).collect()).collect();
    let options: Options = finished.plan().config.read_options.clone();
    let options = options.link(false).unknown_keys(UnknownKeys::Warn).max_problems(usize::MAX);
    let assets = Rc::new(Assets::new(finished.plan().set.clone()));
    for _ in 0..MOST_READS {
        let read =
            || anno_lua::from_value_with::<T>(&finished.lua, &Value::Table(finished.root.clone()), &options);
        let report = match context::provide(assets.clone(), read) {
            Ok(loaded) => return Some(loaded.value),
            Err(report) => report,
        };
        for problem in report.problems() {
            let path: Vec<_> = problem.path().segments().collect();
            let leads_there = |kind: &&Vec<&str>| {
                kind.iter().map(|key| Segment::Name(key)).eq(path.iter().copied().take(kind.len()))
            };
            let Some(kind) = kinds.iter().find(leads_there) else { continue };
            let table =
                kind.iter().try_fold(finished.root.clone(), |table, key| table.raw_get::<Table>(*key));
            if let (Ok(table), Some(Segment::Name(name))) = (table, path.get(kind.len())) {
                table.raw_set(*name, Value::Nil).ok()?;
            }
        }
    }
    None
}
