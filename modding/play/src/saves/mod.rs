//! Saving a game, and restoring it under mods and types that may have changed.

mod changes;
mod choices;
mod file;
pub(super) mod objects;
pub(super) mod parts;
mod references;
mod scripts;

use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_core::{Path, Reflect, Report, Segment};
use anno_mods::__private::MOST_KEPT;
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::with_more_memory;
pub(super) use changes::Changes;
pub use choices::{Gone, Remedy, RestoreOptions};
pub(super) use file::Origin;
pub(super) use file::Part;
pub use file::Save;
pub(super) use references::{KEPT, Relinker, dangling_in};

use super::controls::{Mods, SettingValues};
use super::{Runtime, WorldOrNone, of_world};

impl<E: Reflect, G: Api + Reflect, W: WorldOrNone> Runtime<E, G, W> {
    /// Saves the game, all that the scripts have, and any world. The [module](super) has an example.
    ///
    /// Saving changes nothing. A value that breaks a rule of reading, such as a NaN or a number outside its `range`, is
    /// saved as it is. Saving fails, with the path, for a value of the game's own that could not be restored.
    pub fn save(&self, game: W::Shown<'_, G>) -> Result<Save, Diagnostics> {
        let (game, world) = W::__split_shown(game);
        self.showing(world, || self.save_with_lent_world(game))
    }

    fn save_with_lent_world(&self, game: &G) -> Result<Save, Diagnostics> {
        let mut scripts = self.started()?.state(true).map_err(|error| not_saved(vec![error]))?;
        objects::write(self.lua(), &mut scripts.notes).map_err(unsaved(Part::Storage))?;
        let of_played = || self.world().map(|world| Ok((world.save(self.lua(), game)?, world.blank())));
        let world = with_more_memory(&self.sandbox, usize::MAX, of_played).transpose();
        let world = world.map_err(|error| not_saved(vec![of_world(error)]))?;
        let roots = [game as &dyn Dynamic].into_iter().chain(world.iter().map(|(world, _)| &**world));
        let roots = roots.chain(scripts.notes.handles.values().filter_map(|it| Some(it.object()?.value())));
        let origin = self.origin(&self.mods, &scripts.notes.progress.settings);
        let origin = Origin { dangling: dangling_in(roots, &self.mods.catalog), ..origin };
        let parts = [
            anno_binary::to_vec(&origin).map_err(unsaved(Part::Origin))?,
            parts::proven(game, &mut None::<G>).map_err(unsaved(Part::Game))?,
            anno_binary::to_vec(&scripts.notes).map_err(unsaved(Part::Storage))?,
            world
                .map_or(Ok(Vec::new()), |(world, mut blank)| parts::proven(&*world, &mut *blank))
                .map_err(unsaved(Part::World))?,
        ];
        let [first, game, notes, world] = parts.each_ref().map(Vec::as_slice);
        Ok(Save::of_parts(origin, [first, game, notes, world, &scripts.loaded, &scripts.played]))
    }
}

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// What this game is played with under `mods`, where the `runtime-global` settings have the values `global`.
    pub(super) fn origin(&self, mods: &Mods, global: &SettingValues) -> Origin {
        let plan = &mods.plan;
        let mut settings = plan.settings.as_ref().map(|settings| settings.shared()).unwrap_or_default();
        settings.extend(global.clone());
        Origin {
            mods: plan.set.mods.iter().map(|found| (found.name().into(), found.version().into())).collect(),
            settings,
            migrations: self.migrations.clone(),
            dangling: Default::default(),
        }
    }
}

fn unsaved(part: Part) -> impl Fn(Report) -> Diagnostics {
    move |report| not_saved(problems_in(part, report).into_iter().filter(|it| !it.is_warning()).collect())
}

pub(super) fn problems_in(part: Part, report: Report) -> Vec<Diagnostic> {
    problems_under(part.name(), report)
}

pub(super) fn problems_under(root: &str, report: Report) -> Vec<Diagnostic> {
    report
        .under(&Path::from_iter([Segment::Name(root)]))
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
