//! Restoring a save: first all that can refuse it, and only then anything that changes the game.

use std::collections::BTreeMap;

use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_core::dynamic::mend::{Mender, Mishap};
use anno_core::{Loaded, Options, Reflect};

use super::references::Relinker;
use super::{Changes, Migration, Part, Renames, RestoreOptions, Save, not_restored, problems_in};
use crate::Diagnostics;
use crate::report::Diagnostic;
use crate::runtime::controls::Controls;
use crate::runtime::storage::{ModState, Object};
use crate::runtime::{Runtime, of_world, set_up_failed};

/// A game that has been restored.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored<G> {
    /// The game's own state.
    pub game: G,
    /// A warning, with its path, for everything that was dropped or replaced. A note for each mod and setting that
    /// differs from the save's, and for each migration that ran.
    pub report: Diagnostics,
}

/// What a save holds, with its references leading to today's prototypes.
struct Contents<G> {
    game: G,
    states: BTreeMap<String, ModState>,
    world: Option<Box<dyn Dynamic>>,
}

impl<E: Reflect, G: Api + Reflect> Runtime<E, G> {
    /// Goes on from a save, in place of [`start`](Self::start) or of the game that is running. The world of
    /// `anno::ecs::Scripts`, if there is one, must be lent, and gets the saved entities in place of its own.
    ///
    /// Migrations that the save has not had run once. A save that names a prototype which is gone is refused.
    pub fn restore(&mut self, save: &Save) -> Result<Restored<G>, Diagnostics> {
        self.restore_with(save, RestoreOptions::new())
    }

    /// As [`restore`](Self::restore), with the game's choices about what no longer fits.
    ///
    /// A save that is refused changes nothing. Nor does a script that fails, unless there is a world: its entities
    /// may have been replaced by then, so the runtime stops until it is started or restored again.
    pub fn restore_with(
        &mut self,
        save: &Save,
        mut options: RestoreOptions<'_>,
    ) -> Result<Restored<G>, Diagnostics> {
        let mut pending = Migration::all(&self.mods.plan);
        pending.retain(|migration| !save.origin.migrations.contains(&migration.name));
        let (changes, mut report) = Changes::between(&save.origin, &self.origin());
        let contents = self.read(save, &pending, &mut options, &mut report).map_err(not_restored)?;

        let outcome = self.load_controls(&self.mods).and_then(|mut controls| {
            let Contents { mut game, mut states, world } = contents;
            if let Some(world) = world {
                self.controls = None;
                self.replace_world(world, &mut game, &mut states)
                    .map_err(|error| not_restored(vec![error]))?;
            }
            let is_changed = !changes.is_empty() || !pending.is_empty();
            for (name, mut state) in states {
                // A mod that was switched off gets another chance once anything has changed.
                state.is_off &= !is_changed;
                report.extend(controls.put_back(&name, &state, &self.mods, None).map_err(set_up_failed)?);
            }
            self.catch_up(&controls, &mut game, &pending, is_changed.then_some(&changes))?;
            Ok((controls, game))
        });
        let (controls, game) =
            outcome.inspect_err(|_| self.controls.iter().for_each(|old| _ = old.take_over()))?;

        report.extend(
            pending.iter().map(|it| Diagnostic::informing(format!("the migration {} has run", it.name))),
        );
        self.migrations =
            save.origin.migrations.iter().cloned().chain(pending.into_iter().map(|it| it.name)).collect();
        self.controls = Some(controls);
        Ok(Restored { game, report: Diagnostics::new(report).headed("the save is restored") })
    }

    /// Runs no script. Whatever is lost goes into `report`.
    fn read(
        &self,
        save: &Save,
        pending: &[Migration],
        options: &mut RestoreOptions<'_>,
        report: &mut Vec<Diagnostic>,
    ) -> Result<Contents<G>, Vec<Diagnostic>> {
        let (renames, mut found) = Renames::read(&self.mods.plan, pending);
        let limits = save.with_room(options.read_options.clone().link(false));
        let game = read_part::<G>(save, Part::Game, &limits, &mut found);
        let states = read_part(save, Part::Storage, &save.with_room(Options::new()), &mut found);
        let mut world =
            self.world().map(|world| world.blank()).transpose().map_err(|it| vec![of_world(it)])?;
        match (&mut world, save.part(Part::World)) {
            (_, []) => {}
            (Some(world), bytes) => {
                let (Ok(problems) | Err(problems)) = anno_binary::read_over(&mut **world, bytes, &limits);
                found.extend(problems_in(Part::World, problems));
            }
            (None, _) => {
                found.push(Diagnostic::error("the save has a world, and this runtime has no `Scripts`"))
            }
        }
        let (Some(game), Some(states), true) = (game, states, found.iter().all(Diagnostic::is_warning))
        else {
            return Err(found);
        };

        let mut contents = Contents { game, states, world };
        let mut relinker = Relinker::new((&self.mods.catalog, &*self.mods.data), &renames, options);
        relinker.relink(Part::Game.name(), &mut contents.game);
        contents.world.iter_mut().for_each(|world| relinker.relink(Part::World.name(), &mut **world));
        for (name, state) in contents.states.iter_mut().filter(|(name, _)| self.mods.has_control(name)) {
            relinker.relink_storage(name, state);
        }
        found.extend(relinker.found);
        if !found.iter().all(Diagnostic::is_warning) {
            return Err(found);
        }
        report.extend(found);
        Ok(contents)
    }

    /// Also gives each entity outside the world its new handle.
    fn replace_world(
        &self,
        saved: Box<dyn Dynamic>,
        game: &mut G,
        states: &mut BTreeMap<String, ModState>,
    ) -> Result<(), Diagnostic> {
        let Some(world) = self.world() else { return Ok(()) };
        let mut renumber = world.restore(saved).map_err(of_world)?;
        for object in states.values_mut().flat_map(|state| &mut state.objects) {
            if let Object::Entity(entity) | Object::Component { entity, .. } = object {
                *entity = renumber(*entity);
            }
        }
        match Mender::of_entities(G::SHAPE).entities(game, &mut renumber).pop() {
            Some(Mishap::Refused(problem)) => Err(Diagnostic::from_problem(&problem)),
            _ => Ok(()),
        }
    }

    /// Starts the mods that are new, runs the scripts among `pending`, and tells all mods of any changes.
    fn catch_up(
        &mut self,
        controls: &Controls,
        game: &mut G,
        pending: &[Migration],
        changes: Option<&Changes>,
    ) -> Result<(), Diagnostics> {
        let game_table = || self.functions.table(self.sandbox.lua());
        self.functions.lend(game, || {
            controls.initialize()?;
            let mut scripts = pending.iter().filter(|migration| migration.is_script);
            scripts.try_for_each(|script| controls.migrate(script, &self.mods, &game_table))?;
            changes.map_or(Ok(()), |changes| controls.tell_of(changes))
        })
    }
}

/// Its warnings or errors go into `found`.
fn read_part<T: Reflect>(
    save: &Save,
    part: Part,
    options: &Options,
    found: &mut Vec<Diagnostic>,
) -> Option<T> {
    let (value, problems) = match anno_binary::from_slice_with(save.part(part), options) {
        Ok(Loaded { value, warnings, .. }) => (Some(value), warnings),
        Err(errors) => (None, errors),
    };
    found.extend(problems_in(part, problems));
    value
}
