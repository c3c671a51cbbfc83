//! A load from start to end: run the scripts, read what they built, and trace what is wrong.

use std::sync::Arc;

use anno_core::{Difference, Loaded, Path, Reflect};

use super::Loader;
use super::explain::{Reading, explain};
use crate::blame::{self, Change};
use crate::kinds::root_kinds;
use crate::packages::{ModInfo, ModSet};
use crate::report::Diagnostics;
use crate::run::Plan;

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
        let (outcome, warnings, memory) = plan.run(|finished| {
            (Reading::of::<T>(finished), finished.warnings.clone(), finished.lua.used_memory())
        })?;
        let (data, report) = match outcome {
            Ok(Loaded { value, warnings, .. }) => (Some(value), warnings),
            Err(report) => (None, report),
        };
        let diagnostics = explain(&plan, Reading::new::<T>(), report, warnings, memory);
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
        Ok(blame::replay(&self.plan()?, move |_, mut trace| trace.changes(&path))?)
    }

    fn plan(&self) -> Result<Arc<Plan>, Diagnostics> {
        let set = Arc::new(ModSet::open(&self.config)?);
        Ok(Arc::new(Plan { config: self.config.clone(), set, kinds: root_kinds(T::SHAPE) }))
    }
}
