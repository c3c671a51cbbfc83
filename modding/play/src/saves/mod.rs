//! Saving a game, and restoring it under mods and types that may have changed.

mod changes;
mod choices;
mod file;
pub(super) mod parts;
mod references;
mod scripts;

use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_core::visit::Visit;
use anno_core::{Options, Path, Reflect, Report, Segment, context};
use anno_mods::__private::MOST_KEPT;
use anno_mods::{Diagnostic, Diagnostics};
pub(super) use changes::Changes;
pub use choices::{Gone, Remedy, RestoreOptions};
pub(super) use file::Origin;
pub(super) use file::Part;
pub use file::Save;
pub(super) use references::{KEPT, Relinker, dangling_in};

use super::controls::Mods;
use super::{Runtime, of_world};

impl<E: Reflect, G: Api + Reflect> Runtime<E, G> {
    /// Saves `game`, all that the scripts have, and the world of `anno::ecs::Scripts` if there is one.
    /// That world must be lent. The [module](super) has an example.
    ///
    /// Saving changes nothing. A value that breaks a rule of reading, such as a NaN or a number outside its `range`, is
    /// saved as it is. Saving fails, with the path, for a value of the game's own that could not be restored.
    pub fn save(&self, game: &G) -> Result<Save, Diagnostics> {
        let scripts = self.started()?.state(true).map_err(|error| not_saved(vec![error]))?;
        let world = self.world().map(|world| Ok((world.save()?, world.blank()?))).transpose();
        let world = world.map_err(|error| not_saved(vec![of_world(error)]))?;
        let roots = [game as &dyn Dynamic].into_iter().chain(world.iter().map(|(world, _)| &**world));
        let origin = Origin { dangling: dangling_in(roots, &self.mods.catalog), ..self.origin(&self.mods) };
        let parts = [
            anno_binary::to_vec(&origin).map_err(unsaved(Part::Origin))?,
            proven(game, &mut None::<G>).map_err(unsaved(Part::Game))?,
            anno_binary::to_vec(&scripts.notes).map_err(unsaved(Part::Storage))?,
            world
                .map_or(Ok(Vec::new()), |(world, mut blank)| proven(&*world, &mut *blank))
                .map_err(unsaved(Part::World))?,
        ];
        let [first, game, notes, world] = parts.each_ref().map(Vec::as_slice);
        Ok(Save::of_parts(origin, [first, game, notes, world, &scripts.loaded, &scripts.played]))
    }
}

impl<E: Reflect, G: Api> Runtime<E, G> {
    /// What this game is played with under `mods`.
    pub(super) fn origin(&self, mods: &Mods) -> Origin {
        let plan = &mods.plan;
        Origin {
            mods: plan.set.mods.iter().map(|found| (found.name().into(), found.version().into())).collect(),
            settings: plan.settings.as_ref().map(|settings| settings.shared()).unwrap_or_default(),
            migrations: self.migrations.clone(),
            dangling: Default::default(),
        }
    }
}

/// Writes `value` and reads it back into `room`. Only that shows whether each of its stand-ins converts back, and a save
/// that does not open must not take the place of one that does.
fn proven<T: Visit + ?Sized>(value: &T, room: &mut dyn Dynamic) -> Result<Vec<u8>, Report> {
    let bytes = parts::write(value)?;
    // A context that was provided for writing need not suit reading.
    context::if_none_is_needed(|| parts::read_over(room, &bytes, &Options::new())).transpose()?;
    Ok(bytes)
}

fn unsaved(part: Part) -> impl Fn(Report) -> Diagnostics {
    move |report| not_saved(problems_in(part, report).into_iter().filter(|it| !it.is_warning()).collect())
}

pub(super) fn problems_in(part: Part, report: Report) -> Vec<Diagnostic> {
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

pub(super) fn not_restored(errors: Vec<Diagnostic>) -> Diagnostics {
    refusal(errors, true)
}

/// The report of a restore or a reload that cannot be done.
pub(super) fn refusal(mut errors: Vec<Diagnostic>, is_restore: bool) -> Diagnostics {
    errors.retain(|found| !found.is_warning());
    let count = errors.len();
    errors.truncate(MOST_KEPT);
    let headline = if is_restore { "the save is not restored" } else { "the mods are not reloaded" };
    Diagnostics::out_of(errors, count, 0).headed(headline)
}
