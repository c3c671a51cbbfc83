//! A load from start to end: run the scripts, read what they built, and trace what is wrong.

use std::sync::Arc;

use anno_core::{Difference, Loaded, Path, Problem, ProblemKind, Reflect, Report, UnknownKeys};
use anno_lua::mlua::Value;

use crate::kinds::root_kinds;
use crate::loader::Loader;
use crate::mods::{ModInfo, ModSet};
use crate::report::{Diagnostic, Diagnostics};
use crate::run::{Finished, Plan};
use crate::trace::{self, Change};

/// The result of a good load.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoadedMods<T> {
    /// The prototypes, linked.
    pub data: T,
    /// The mods, in the order in which they ran.
    pub mods: Vec<ModInfo>,
    /// Unknown keys, and anything else that did not stop the load.
    pub warnings: Diagnostics,
}

impl<T: Reflect + Send> Loader<T> {
    /// Runs the mods, and reads and links what they built.
    ///
    /// The scripts run on a thread of their own, so that this returns by the time limit whatever
    /// they do.
    pub fn load(&self) -> Result<LoadedMods<T>, Diagnostics> {
        let plan = self.plan()?;
        let (outcome, memory) = plan.run(|finished| (read::<T>(finished), finished.lua.used_memory()))?;
        let (data, report) = match outcome {
            Ok(Loaded { value, warnings, .. }) => (Some(value), warnings),
            Err(report) => (None, report),
        };
        let diagnostics = self.explain(&plan, report, memory);
        match data {
            Some(data) if diagnostics.error_count() == 0 => {
                Ok(LoadedMods { data, mods: plan.set.mods.clone(), warnings: diagnostics })
            }
            _ => Err(diagnostics),
        }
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
    pub fn why(&self, path: &Path) -> Result<Vec<Change>, Diagnostics> {
        let path = path.clone();
        Ok(trace::replay(&self.plan()?, move |_, mut trace| trace.changes(&path))?)
    }

    fn plan(&self) -> Result<Arc<Plan>, Diagnostics> {
        let set = ModSet::open(&self.settings)?;
        Ok(Arc::new(Plan { settings: self.settings.clone(), set, kinds: root_kinds(T::SHAPE) }))
    }

    fn explain(&self, plan: &Arc<Plan>, report: Report, memory: usize) -> Diagnostics {
        let mut list: Vec<_> = report.problems().iter().map(describe).collect();
        let kept_warnings = report.problems().iter().filter(|problem| problem.is_warning()).count();
        let unlisted =
            (report.error_count() - (list.len() - kept_warnings), report.warning_count() - kept_warnings);

        let wants_warnings = self.settings.locate_warnings || self.settings.deny_warnings;
        let is_past_a_limit = report.problems().iter().any(|problem| problem.kind() == ProblemKind::Limit);
        let mut remark = None;
        // A replay of so much data would take many times the load, to blame whichever value came last.
        if is_past_a_limit && memory > self.settings.memory_limit / 4 {
            remark = Some("no lines are shown, because the data is so large".into());
        } else if list.iter().any(|diagnostic| wants_warnings || !diagnostic.is_warning()) {
            match locate::<T>(plan, report) {
                Ok(located) => list = located,
                Err(reason) => remark = Some(format!("no lines are shown, because {reason}")),
            }
        }
        list.extend(plan.set.warnings.iter().cloned());
        let mut diagnostics = Diagnostics::new(list).and_unlisted(unlisted.0, unlisted.1);
        diagnostics.remark = remark;
        if self.settings.deny_warnings {
            diagnostics.deny_warnings();
        }
        diagnostics
    }
}

fn read<T: Reflect>(finished: &Finished) -> Result<Loaded<T>, Report> {
    let options = finished.plan().settings.read_options.clone().unknown_keys(UnknownKeys::Warn).link(true);
    anno_lua::from_value_with(&finished.lua, &Value::Table(finished.root.clone()), &options)
}

fn describe(problem: &Problem) -> Diagnostic {
    // Passing over a whole kind would lose too much for a warning.
    if problem.kind() == ProblemKind::UnknownKey && problem.path().segments().len() == 1 {
        return Diagnostic::error("unknown kind of prototype")
            .about(problem.path())
            .suggest(problem.suggestion());
    }
    Diagnostic::from_problem(problem)
}

/// Describes each problem with the line that caused it, or says why that cannot be done.
fn locate<T: Reflect>(plan: &Arc<Plan>, report: Report) -> Result<Vec<Diagnostic>, String> {
    let located = trace::replay(plan, move |finished, mut trace| {
        if read::<T>(finished).map_or_else(|again| again, |loaded| loaded.warnings) != report {
            return Ok(None);
        }
        report.problems().iter().map(|problem| trace.locate(problem, describe(problem)).map(Some)).collect()
    });
    match located {
        Ok(Some(list)) => Ok(list),
        Ok(None) => Err("the scripts gave another result when they ran again".into()),
        Err(failure) => Err(format!("running the scripts again failed: {}", failure.message())),
    }
}
