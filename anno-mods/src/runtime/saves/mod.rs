//! Saving a game, and restoring it under mods and types that may have changed.

mod changes;
mod choices;
mod file;
mod migrations;
mod references;
mod restore;

use anno_core::api::Api;
use anno_core::visit::Visit;
use anno_core::{Path, Reflect, Report, Segment};
pub(super) use changes::Changes;
pub use choices::{Gone, Remedy, RestoreOptions};
pub(super) use file::Origin;
use file::Part;
pub use file::Save;
pub(super) use migrations::{Migration, Renames};
pub use restore::Restored;

use super::{Runtime, of_world};
use crate::Diagnostics;
use crate::report::Diagnostic;
use crate::rules::MOST_KEPT;

impl<E: Reflect, G: Api + Reflect> Runtime<E, G> {
    /// Saves `game`, each mod's `storage` and random numbers, and the world of `anno::ecs::Scripts` if there is one.
    /// That world must be lent. The [module](super) has an example.
    ///
    /// Saving changes nothing. It fails, with the path, for a value that is no data, such as a function.
    pub fn save(&self, game: &G) -> Result<Save, Diagnostics> {
        let states = self.started()?.states(&self.mods).map_err(|error| not_saved(vec![error]))?;
        let world =
            self.world().map(|world| world.save()).transpose().map_err(|it| not_saved(vec![of_world(it)]))?;
        let origin = self.origin();
        let parts = [
            written(Part::Origin, &origin)?,
            written(Part::Game, game)?,
            written(Part::Storage, &states)?,
            world.map_or(Ok(Vec::new()), |world| written(Part::World, &*world))?,
        ];
        Ok(Save::of_parts(origin, parts.each_ref().map(Vec::as_slice)))
    }

    /// What this game is played with now.
    fn origin(&self) -> Origin {
        let plan = &self.mods.plan;
        Origin {
            mods: plan.set.mods.iter().map(|found| (found.name().into(), found.version().into())).collect(),
            settings: plan.settings.as_ref().map(|settings| settings.shared()).unwrap_or_default(),
            migrations: self.migrations.clone(),
        }
    }
}

fn written<T: Visit + ?Sized>(part: Part, value: &T) -> Result<Vec<u8>, Diagnostics> {
    anno_binary::to_vec(value).map_err(|report| not_saved(problems_in(part, report)))
}

fn problems_in(part: Part, report: Report) -> Vec<Diagnostic> {
    report
        .under(&Path::from_iter([Segment::Name(part.name())]))
        .problems()
        .iter()
        .map(Diagnostic::from_problem)
        .collect()
}

fn not_saved(errors: Vec<Diagnostic>) -> Diagnostics {
    Diagnostics::new(errors).headed("the game is not saved")
}

fn not_restored(mut errors: Vec<Diagnostic>) -> Diagnostics {
    errors.retain(|found| !found.is_warning());
    let count = errors.len();
    errors.truncate(MOST_KEPT);
    Diagnostics::out_of(errors, count, 0).headed("the save is not restored")
}
