//! Reading a save, for the runtime to go on from.

use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_core::{ProblemKind, Reflect};
use anno_ecs::Engine;
use anno_mods::{Diagnostic, Diagnostics};

use crate::saves::{
    KEPT, Part, RestoreOptions, Save, not_restored, objects, parts, problems_in, problems_under,
};
use crate::state::State;
use crate::switch::{Game, Past};
use crate::{NoWorld, Runtime, WorldOrNone};

/// A game that has been restored.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored<G> {
    /// The game's own state.
    pub game: G,
    /// A warning, with its path, for everything that was dropped or replaced, and for each value that breaks a rule. A
    /// note for each mod and setting that differs from the save's, and for each migration that ran.
    pub report: Diagnostics,
}

impl<E: Reflect, G: Api + Reflect> Runtime<E, G> {
    /// Goes on from a save, in place of [`start`](Self::start) or of the game that is running.
    ///
    /// Migrations that the save has not had run once. A save that names a prototype which is gone is refused.
    pub fn restore(&mut self, save: &Save) -> Result<Restored<G>, Diagnostics> {
        self.restore_with(save, RestoreOptions::new())
    }

    /// As [`restore`](Self::restore), with the game's choices about what no longer fits.
    ///
    /// A save that is refused changes nothing, and nor does a script that fails.
    pub fn restore_with(
        &mut self,
        save: &Save,
        options: RestoreOptions<'_>,
    ) -> Result<Restored<G>, Diagnostics> {
        self.restore_in(&mut NoWorld, save, options)
    }
}

impl<E: Reflect, G: Api + Reflect, W: Engine> Runtime<E, G, W> {
    /// Goes on from a save, as in a game without a world. `world` gets the saved entities in place of its own.
    pub fn restore(&mut self, world: &mut W, save: &Save) -> Result<Restored<G>, Diagnostics> {
        self.restore_in(world, save, RestoreOptions::new())
    }

    /// The same, with the game's choices about what no longer fits.
    pub fn restore_with(
        &mut self,
        world: &mut W,
        save: &Save,
        options: RestoreOptions<'_>,
    ) -> Result<Restored<G>, Diagnostics> {
        self.restore_in(world, save, options)
    }
}

impl<E: Reflect, G: Api + Reflect, W: WorldOrNone> Runtime<E, G, W> {
    pub(crate) fn restore_in(
        &mut self,
        world: &mut W,
        save: &Save,
        mut options: RestoreOptions<'_>,
    ) -> Result<Restored<G>, Diagnostics> {
        let mut reader = PartReader { save, options: &options, found: Vec::new(), unlisted_warnings: 0 };
        let mut game = None::<G>;
        reader.read_over(Part::Game, &mut game);
        let mut scripts =
            save.scripts().map_err(|report| reader.found.extend(problems_in(Part::Storage, report)));
        if let Ok(State { notes, .. }) = &mut scripts {
            objects::read(self.lua(), notes, |name, bytes, list| reader.read_bytes(name, bytes, list));
        }
        let mut saved_world = self.world.as_ref().map(|world| world.blank());
        match (&mut saved_world, save.part(Part::World)) {
            (_, []) => {}
            (Some(world), _) => reader.read_over(Part::World, &mut **world),
            (None, _) => {
                reader.found.push(Diagnostic::error("the save has a world, and this runtime has none"));
            }
        }
        let PartReader { mut found, unlisted_warnings, .. } = reader;
        let (mut game, scripts) = match (game, scripts, found.iter().all(Diagnostic::is_warning)) {
            (Some(game), Ok(scripts), true) => (game, Some(scripts)),
            (None, _, true) => {
                found.push(Diagnostic::error("the save has no state of the game"));
                return Err(not_restored(found));
            }
            _ => return Err(not_restored(found)),
        };

        let mut origin = save.origin.clone();
        origin.dangling.retain(|_| !options.refuses_broken_rules);
        let past = Past { origin: Some(origin), scripts, saved_world, is_saved: true, ..Past::default() };
        let report =
            self.switch(self.mods.clone(), (Game::reflected(&mut game), world), past, &mut options)?;
        let warnings = found.len() + unlisted_warnings;
        let report = report.and(Diagnostics::out_of(found, 0, warnings)).headed("the save is restored");
        Ok(Restored { game, report })
    }
}

/// Reads the game's state and the world, and gathers what is wrong with them.
struct PartReader<'a, 'o> {
    save: &'a Save,
    options: &'a RestoreOptions<'o>,
    found: Vec<Diagnostic>,
    unlisted_warnings: usize,
}

impl PartReader<'_, '_> {
    fn read_over(&mut self, part: Part, value: &mut dyn Dynamic) {
        self.read_bytes(part.name(), self.save.part(part), value);
    }

    /// `root` begins the path of each problem.
    fn read_bytes(&mut self, root: &str, bytes: &[u8], value: &mut dyn Dynamic) {
        let flaws = match parts::read_over(value, bytes, &self.options.read_options) {
            Ok(flaws) => flaws,
            Err(errors) => return self.found.extend(problems_under(root, errors)),
        };
        self.unlisted_warnings += flaws.warnings.warning_count() - flaws.warnings.problems().len();
        if self.options.refuses_broken_rules && self.unlisted_warnings > 0 {
            self.found.push(Diagnostic::error("the save has more flaws than can be listed (max_problems)"));
        }
        for problem in flaws.warnings.problems().iter().chain(&flaws.too_deep) {
            let path = [root.into()].into_iter().chain(problem.path().segments()).collect();
            let diagnostic = match problem.kind() {
                ProblemKind::UnknownKey => Diagnostic::from_problem(problem),
                _ if self.options.refuses_broken_rules => Diagnostic::error(problem.message()),
                _ => Diagnostic::warning(problem.message()).note(KEPT),
            };
            self.found.push(diagnostic.about(&path));
        }
    }
}
