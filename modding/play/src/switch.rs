//! The one way in which a runtime comes to new scripts: starting, reloading and restoring differ only in their [`Past`].
//!
//! The new scripts are built beside the running ones, and take their place only when every step has succeeded. What
//! the steps do to the game's state and to the world is undone if a later one fails.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use anno_core::__private::api::{Reflected, StateOf};
use anno_core::__private::remap::{RemapProblem, Remapper, revert};
use anno_core::api::Api;
use anno_core::dynamic::Dynamic;
use anno_core::{Reflect, context};
use anno_ecs::__private::{WorldChange, WorldCheckpoint};
use anno_ecs::MovedEntities;
use anno_lua::mlua::{self, Table};
use anno_mods::__private::{CONTROL, Migration, Renames, misplaced_migrations};
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::with_more_memory;

use super::client::ClientStage;
use super::controls::{Controls, Mods, Muted, Restoration, SettingValues, Surroundings};
use super::saves::{Changes, Origin, Relinker, RestoreOptions, dangling_in, parts, refusal};
use super::state::{Graph, Handle, State};
use super::{Runtime, WorldOrNone, in_play, of_world, set_up_failed};

/// What a game brings along. A new game has the default.
#[derive(Default)]
pub(crate) struct Past<'a> {
    /// What it was played with.
    pub(crate) origin: Option<Origin>,
    pub(super) scripts: Option<State<'a>>,
    /// In a reload, the foreign objects of the running scripts.
    pub(super) originals: Option<Table>,
    /// Whether it comes from a save. Otherwise the game's state and the world are those that are running.
    pub(crate) is_saved: bool,
    pub(crate) saved_world: Option<Box<dyn Dynamic>>,
}

/// The game's state, which need not be reflected.
pub(crate) struct Game<'a, G> {
    state: &'a mut G,
    reflect: fn(&mut G) -> Reflected<'_>,
}

impl<'a, G: Api> Game<'a, G> {
    pub(crate) fn of(state: &'a mut G) -> Self {
        Self { state, reflect: G::__reflected }
    }

    pub(crate) fn reflected(state: &'a mut G) -> Self
    where
        G: Reflect,
    {
        Self { state, reflect: |state| StateOf::<G>::NEW.reflected(state) }
    }

    fn data(&mut self) -> Option<&mut dyn Dynamic> {
        (self.reflect)(self.state).map(|(data, _)| data)
    }

    /// The game has not asked for a save, so a state that cannot be written now only goes without a backup.
    fn backup(&mut self) -> Option<Vec<u8>> {
        let data = self.data()?;
        catch_unwind(AssertUnwindSafe(|| parts::write(&*data))).ok()?.ok()
    }

    /// Makes the state what it was when it was written as `backup`, with the handles that entities have now.
    fn revert_to(&mut self, backup: &[u8], moved: &MovedEntities) -> Option<()> {
        let (data, mut copy) = (self.reflect)(self.state)?;
        parts::read_over(&mut *copy, backup, &anno_core::Options::new()).ok()?;
        moved.update(&mut *copy).ok()?;
        revert(data, &mut *copy);
        Some(())
    }
}

/// One switch, from its first step to its last.
struct Switch<'a, G> {
    mods: &'a Mods,
    game: Game<'a, G>,
    past: Past<'a>,
    /// The values of the `runtime-global` settings from now on.
    settings: SettingValues,
    /// The migrations that have yet to run, and the others.
    pending: Vec<Migration>,
    done: Vec<Migration>,
    /// How the mods differ from those of the past, unless nothing does and no migration is pending.
    changes: Option<Changes>,
    report: Vec<Diagnostic>,
}

impl<E: Reflect, G: Api, W: WorldOrNone> Runtime<E, G, W> {
    /// Has the scripts of `mods` go on from `past`. Gives a report of what has changed, and of what was lost.
    pub(crate) fn switch(
        &mut self,
        mods: Mods,
        (mut game, world): (Game<'_, G>, &mut W),
        past: Past<'_>,
        options: &mut RestoreOptions<'_>,
    ) -> Result<Diagnostics, Diagnostics> {
        let has_run =
            |it: &Migration| past.origin.as_ref().is_none_or(|old| old.migrations.contains(&it.name));
        let (done, pending): (Vec<_>, Vec<_>) = Migration::all(&mods.plan).into_iter().partition(has_run);
        let mut migrations = past.origin.as_ref().map(|old| old.migrations.clone()).unwrap_or_default();
        migrations.extend(done.iter().chain(&pending).map(|migration| migration.name.clone()));
        let (settings, mut remarks) =
            mods.settings_after(past.origin.as_ref().map_or(&SettingValues::new(), |old| &old.settings));
        let (changes, report) =
            past.origin.as_ref().map(|old| Changes::between(old, &self.origin(&mods, &settings))).unzip();
        remarks.extend(report.into_iter().flatten());
        let changes = changes.filter(|changes| !changes.is_empty() || !pending.is_empty());
        let backup = if past.is_saved { None } else { game.backup() };

        let mut switch =
            Switch { mods: &mods, game, past, settings, pending, done, changes, report: remarks };
        // The new scripts have the whole memory limit for themselves, beside the running ones.
        let running = self
            .controls
            .as_ref()
            .map_or(0, |_| self.lua().gc_collect().map_or(0, |()| self.lua().used_memory()));
        let mut moved = MovedEntities::default();
        let steps = || {
            with_more_memory(&self.sandbox, running, || {
                self.take_steps_or_rewind(&mut switch, options, &mut moved)
            })
        };
        match world.__lend(&self.stage.scripts, steps).map_err(set_up_failed)? {
            Ok((controls, client)) => {
                let has_run =
                    |it: &Migration| Diagnostic::informing(format!("the migration {} has run", it.name));
                switch.report.extend(switch.pending.iter().map(has_run));
                let report = Diagnostics::new(switch.report);
                (self.controls, self.mods, self.migrations) = (Some(controls), mods, migrations);
                self.client = client;
                Ok(report)
            }
            Err(mut failure) => {
                if backup.is_some_and(|backup| switch.game.revert_to(&backup, &moved).is_none()) {
                    failure.remark =
                        Some("the game's state does not read back, so changes to it stay".into());
                }
                self.change_prototypes(&self.mods).map_err(set_up_failed)?;
                self.controls.iter().try_for_each(Controls::take_over).map_err(set_up_failed)?;
                Err(failure)
            }
        }
    }

    /// Has the references that scripts give to the game and to the world checked against other prototypes.
    fn change_prototypes(&self, new: &Mods) -> mlua::Result<()> {
        self.stage.functions.show_prototypes(self.lua(), &new.prototypes)?;
        let address = Arc::as_ptr(&new.data).addr();
        self.world.iter().try_for_each(|world| world.set_prototypes(self.lua(), address, &new.prototypes))
    }

    /// A [`WorldChange`] undoes what scripts do to the world, and keeps each entity whole. The game's functions spawn and
    /// despawn without its knowledge, so after a failure the world is rewound too.
    fn take_steps_or_rewind(
        &self,
        switch: &mut Switch<'_, G>,
        options: &mut RestoreOptions<'_>,
        moved: &mut MovedEntities,
    ) -> Result<(Controls, Option<ClientStage<G, W>>), Diagnostics> {
        let Some(world) = self.world() else { return self.take_steps(switch, options) };
        let (mut before, lua) = (WorldCheckpoint::default(), self.lua());
        let unlimited = |work: &mut dyn FnMut() -> mlua::Result<()>| {
            with_more_memory(&self.sandbox, usize::MAX, work).map_err(set_up_failed)
        };
        unlimited(&mut || world.fill_checkpoint(lua, switch.running_state(), &mut before))?;
        self.take_steps(switch, options).or_else(|failure| {
            unlimited(&mut || world.rewind(lua, switch.running_state(), &before).map(|it| *moved = it))?;
            Err(failure)
        })
    }

    fn take_steps(
        &self,
        switch: &mut Switch<'_, G>,
        options: &mut RestoreOptions<'_>,
    ) -> Result<(Controls, Option<ClientStage<G, W>>), Diagnostics> {
        let (mods, world, is_saved) = (switch.mods, self.world(), switch.past.is_saved);
        let refused = |error| refusal(vec![of_world(error)], is_saved);
        // A saved world comes in only once its references have been linked, and the running one is needed at once.
        let running_world = world.as_ref().filter(|_| !is_saved);
        let mut change = running_world.map(|world| world.begin_change(None)).transpose().map_err(refused)?;
        if let Some(world) = running_world.filter(|_| switch.past.origin.is_none()) {
            world.begin_order().map_err(refused)?;
        }
        self.change_prototypes(mods).map_err(set_up_failed)?;
        let game_table = &|| self.stage.functions.table(self.lua());
        let around = Surroundings {
            entry: CONTROL,
            sandbox: &self.sandbox,
            events: &self.events,
            running: &self.stage.controls,
            game_table,
            world: world.as_ref(),
        };
        let mut controls = switch.load(around)?;
        controls.set_profiling(self.is_profiling);

        let (state, refusing) = (switch.past.scripts.take(), |error| refusal(vec![error], is_saved));
        let keeps_all = |state: &State<'_>| {
            switch.pending.is_empty() && state.notes.fingerprint == Some(controls.fingerprint())
        };
        let scripts = state.as_ref().map(|state| controls.plan(state, keeps_all(state)));
        let mut scripts = scripts.transpose().map_err(refusing)?;
        scripts.iter().try_for_each(|scripts| switch.note_removed_mods(scripts, options))?;
        switch
            .relink(&self.mods, change.as_deref_mut(), scripts.as_mut(), options)
            .map_err(|errors| refusal(errors, is_saved))?;
        if let Some((world, saved)) = world.as_ref().zip(switch.past.saved_world.take()) {
            let change = change.insert(world.begin_change(Some(saved)).map_err(refused)?);
            switch.renumber(&mut **change, scripts.as_mut()).map_err(refusing)?;
        }
        if let Some(scripts) = scripts {
            let (resets, notes) = (scripts.plan.resets.iter(), scripts.notes);
            switch
                .report
                .extend(resets.filter_map(|reset| controls.warn_of(reset, "now that the mods have changed")));
            switch
                .report
                .extend(controls.put_back(scripts, switch.past.originals.as_ref()).map_err(refusing)?);
            // A mod that was switched off gets another chance in a reload, and once anything has changed.
            let stays_off =
                notes.mods.iter().filter(|(_, notes)| notes.is_off && is_saved && switch.changes.is_none());
            stays_off.for_each(|(name, _)| controls.switch_off(name));
        }
        let progress = state.as_ref().map(|state| state.notes.progress.clone()).unwrap_or_default();
        switch.report.extend(controls.resume(&progress).map_err(refused)?);
        let client = self.load_client(mods, &mut controls)?;
        self.stage.perform_in_lent_world(&controls, switch.game.state, || {
            controls.initialize()?;
            let mut scripts = switch.pending.iter().filter(|migration| migration.is_script);
            scripts.try_for_each(|script| controls.migrate(script, game_table))?;
            switch.changes.as_ref().map_or(Ok(()), |changes| controls.tell_of(changes))
        })?;
        change.into_iter().for_each(|change| change.commit());
        Ok((controls, client))
    }
}

impl<G: Api> Switch<'_, G> {
    /// The game's state, if it is reflected and its handles are those of the running world.
    fn running_state(&mut self) -> &dyn Dynamic {
        let is_saved = self.past.is_saved;
        self.game.data().filter(|_| !is_saved).map_or(&(), |data| &*data)
    }

    /// Loads the new scripts. A script may read a setting while it loads, and the game may have changed that since. So they
    /// are first loaded with the values from then, and kept if they turn out to be the scripts that the past was played with.
    fn load(&self, around: Surroundings<'_>) -> Result<Controls, Diagnostics> {
        let notes = self.past.scripts.as_ref().map(|state| &state.notes).filter(|_| self.pending.is_empty());
        let mut earlier = self.settings.clone();
        for (name, value) in notes.iter().flat_map(|notes| notes.progress.settings_at_load.iter()) {
            earlier.entry(name.clone()).and_modify(|now| *now = value.clone());
        }
        let as_before = (earlier != self.settings)
            .then(|| context::provide(Rc::new(Muted), || Controls::load(around, self.mods, earlier)).ok())
            .flatten()
            .filter(|controls| notes.is_some_and(|notes| notes.fingerprint == Some(controls.fingerprint())));
        let controls =
            as_before.map_or_else(|| Controls::load(around, self.mods, self.settings.clone()), Ok)?;
        controls.put_settings(self.settings.clone());
        Ok(controls)
    }

    /// The `storage` of a mod that has no `control.lua` any more is lost. A reload refuses that unless the game allows it.
    fn note_removed_mods(
        &mut self,
        scripts: &Restoration<'_>,
        options: &RestoreOptions<'_>,
    ) -> Result<(), Diagnostics> {
        let graph = Graph::now(&scripts.image);
        for root in
            graph.mods().into_iter().filter(|it| !self.mods.has_control(it.name) && graph.has_storage(*it))
        {
            let name = root.name;
            if !self.past.is_saved && !options.allows_losses() {
                let message =
                    format!("the mod `{name}` has no control.lua any more, so its `storage` would be lost");
                let advice = "to go on without it, save the game and restore it";
                return Err(in_play(Diagnostic::error(message).in_mod(name).help(advice)));
            }
            let message = format!(
                "the `storage` of the mod `{name}` is dropped, because no such mod has a control.lua"
            );
            self.report.push(Diagnostic::warning(message).in_mod(name));
        }
        Ok(())
    }

    /// Has every reference lead to the new prototypes, by the renames and the game's choices. It runs no script.
    /// `running_world` is given in a reload.
    fn relink(
        &mut self,
        old: &Mods,
        running_world: Option<&mut (dyn WorldChange + '_)>,
        scripts: Option<&mut Restoration<'_>>,
        options: &mut RestoreOptions<'_>,
    ) -> Result<(), Vec<Diagnostic>> {
        let (Some(origin), mods) = (&mut self.past.origin, self.mods) else { return Ok(()) };
        let (renames, mut found) = Renames::read(&mods.plan, &self.pending);
        if !found.iter().all(Diagnostic::is_warning) {
            return Err(found);
        }
        found.extend(self.changes.iter().flat_map(|_| misplaced_migrations(&mods.plan)));
        let mut copy = running_world.as_ref().map(|world| world.copy());
        let world = copy.as_deref_mut().or(self.past.saved_world.as_deref_mut());
        let mut roots = [("game", self.game.data()), ("world", world)];
        if !self.past.is_saved {
            let objects =
                scripts.iter().flat_map(|it| it.handles.values()).filter_map(|it| Some(it.object()?.value()));
            let all = roots.iter().filter_map(|(_, root)| root.as_deref()).chain(objects);
            origin.dangling = dangling_in(all, &old.catalog);
        }

        let earlier = Renames::read(&mods.plan, &self.done).0;
        let mut relinker = Relinker::new(mods, [&renames, &earlier], &origin.dangling, options);
        for (name, root) in roots.iter_mut().filter_map(|(name, root)| Some((*name, root.as_deref_mut()?))) {
            if self.past.is_saved { relinker.relink(name, root) } else { relinker.relink_running(name, root) }
        }
        scripts.into_iter().for_each(|scripts| relinker.relink_scripts(scripts));
        found.extend(relinker.found);
        if !found.iter().all(Diagnostic::is_warning) {
            return Err(found);
        }
        running_world.into_iter().zip(copy).for_each(|(world, copy)| world.update(copy));
        self.report.extend(found);
        Ok(())
    }

    /// Gives each entity outside the restored world its new handle.
    fn renumber(
        &mut self,
        world: &mut dyn WorldChange,
        scripts: Option<&mut Restoration<'_>>,
    ) -> Result<(), Diagnostic> {
        let (mut menders, mut problems) = (HashMap::new(), Vec::new());
        let mut mend = |value: &mut dyn Dynamic| {
            let mender =
                menders.entry(value.shape().id()).or_insert_with(|| Remapper::of_entities(value.shape()));
            problems.extend(mender.entities(value, &mut |saved| world.renumber(saved)));
        };
        for handle in scripts.into_iter().flat_map(|scripts| scripts.handles.values_mut()) {
            match handle {
                Handle::Entity(entity) | Handle::Component { entity, .. } => mend(entity),
                Handle::Object { value: Some(object), .. } => *object = object.changed(&mut mend),
                _ => {}
            }
        }
        self.game.data().into_iter().for_each(mend);
        match problems.pop() {
            Some(RemapProblem::Refused(problem)) => Err(Diagnostic::from_problem(&problem)),
            _ => Ok(()),
        }
    }
}
