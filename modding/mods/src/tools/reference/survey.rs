//! Gets as much of the game's data as there is, also from mods that do not load.

use std::rc::Rc;
use std::sync::Arc;

use anno_core::outline::Outline;
use anno_core::{Options, Reflect, Segment, UnknownKeys, context};
use anno_lua::mlua::{Table, Value};

use super::authors::{self, Authors};
use crate::loader::sound_data;
use crate::packages::{Assets, ModSet};
use crate::run::{Finished, Plan};
use crate::{Diagnostics, Loader};

/// A prototype that fails keeps the checks around it from running, so more may show once it is gone.
const MOST_READS: usize = 4;

/// What the reference can say of the mods.
#[doc(hidden)]
pub struct Survey<T> {
    pub data: Option<T>,
    /// The mods and settings that the data comes from.
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) authors: Authors,
    /// The mods that keep the others from loading.
    pub left_out: Vec<String>,
    /// What a load of all the mods says.
    pub report: Diagnostics,
}

impl<T: Reflect> Survey<T> {
    /// Of a loader whose data the caller has. With `is_run`, the scripts run to tell who adds what.
    pub(super) fn of(loader: &Loader<T>, is_run: bool) -> Self {
        let plan = loader.plan().ok().map(|(plan, _)| plan);
        let run = plan
            .as_ref()
            .filter(|_| is_run)
            .and_then(|plan| authors::run(plan, &Outline::of(T::SHAPE), |_| ()).ok());
        let authors = run.map(|(authors, ())| authors).unwrap_or_default();
        Self { data: None, plan, authors, left_out: Vec::new(), report: Diagnostics::default() }
    }
}

impl<T: Reflect + Send> Loader<T> {
    /// Loads the mods, without those that are broken. If the game's own are, it keeps the prototypes that can be read.
    #[doc(hidden)]
    pub fn survey(&self) -> Survey<T> {
        let report = match self.load() {
            Ok(loaded) => {
                return Survey { data: Some(loaded.data), report: loaded.warnings, ..Survey::of(self, true) };
            }
            Err(report) => report,
        };
        let mut quiet = self.clone().deny_warnings(false).on_print(|_, _| {});
        if quiet.installed().is_err() {
            // It is a folder of mods, or its list, that cannot be read.
            quiet.config.sources.retain(|source| source.folder_of_mods(&self.config.search()).is_none());
        }
        let installed = quiet.installed().unwrap_or_default();
        let (order, bases) = (quiet.sound_mods(), self.base_mods());
        // A chosen setting may belong to a mod that is left out.
        let settings = std::mem::take(&mut quiet.config.chosen_settings);
        let (mut kept, others): (Vec<_>, Vec<_>) =
            order.iter().cloned().partition(|name| bases.contains(name));

        let mut survey = if quiet.only(&kept).sound().is_some() {
            quiet.admit(&mut kept, &others);
            let mut with_settings = quiet.only(&kept);
            with_settings.config.chosen_settings = settings;
            with_settings.sound().or_else(|| quiet.only(&kept).sound())
        } else {
            quiet.only(&order).salvage().or_else(|| quiet.only(&kept).salvage())
        }
        .unwrap_or_else(|| Survey::of(&quiet.only(&kept), false));

        let is_there =
            |name: &str| survey.plan.iter().flat_map(|plan| &plan.set.mods).any(|found| found.name() == name);
        let absent = installed.iter().filter(|found| found.is_enabled() && !is_there(found.name()));
        survey.left_out = absent.map(|found| found.name().into()).collect();
        survey.left_out.dedup();
        Survey { report, ..survey }
    }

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

    /// The mods whose files and dependencies are in order, in load order.
    fn sound_mods(&self) -> Vec<String> {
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

    /// Adds to `kept` those of `candidates` with which it still loads. A report can blame the mod that a broken one
    /// has harmed, so this finds the broken ones by halving.
    fn admit(&self, kept: &mut Vec<String>, candidates: &[String]) {
        let all = [kept, candidates].concat();
        if self.only(&all).sound().is_some() {
            *kept = all;
        } else if candidates.len() > 1 {
            let (earlier, later) = candidates.split_at(candidates.len() / 2);
            self.admit(kept, earlier);
            self.admit(kept, later);
        }
    }

    /// It is `None` unless these mods load.
    fn sound(&self) -> Option<Survey<T>> {
        let rules = self.rules.clone();
        self.survey_by(move |finished| sound_data(finished, &rules)).filter(|survey| survey.data.is_some())
    }

    /// It is `None` if a script fails.
    fn salvage(&self) -> Option<Survey<T>> {
        let outline = Outline::of(T::SHAPE);
        let kinds =
            outline.kinds().into_iter().map(|kind| kind.path.iter().map(|it| it.names.written).collect());
        let kinds: Vec<Vec<_>> = kinds.collect();
        self.survey_by(move |finished| read_the_sound(finished, &kinds))
    }

    fn survey_by(&self, read: impl FnOnce(&Finished) -> Option<T> + Send + 'static) -> Option<Survey<T>> {
        let plan = self.plan().ok()?.0;
        let (authors, data) = authors::run(&plan, &Outline::of(T::SHAPE), read).ok()?;
        Some(Survey { data, plan: Some(plan), authors, left_out: Vec::new(), report: Diagnostics::default() })
    }
}

/// Reads the data without the prototypes that have errors. References are not linked, so they may dangle.
fn read_the_sound<T: Reflect>(finished: &Finished, kinds: &[Vec<&str>]) -> Option<T> {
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
