//! Taking the mods' state out of their scripts, and putting a saved one back.

use std::collections::BTreeMap;

use anno_lua::__private::{Argument, Payload};
use anno_lua::mlua::{self, Function, Table, Value};
use anno_mods::__private::{Migration, Script};
use anno_mods::{Diagnostic, Diagnostics};
use anno_sandbox::__private::shared;

use super::{Controls, Member, Mods};
use crate::saves::Changes;
use crate::storage::{Captured, METATABLE, ModState, capture, rebuild};
use crate::{in_play, set_up_failed};

impl Controls {
    pub(super) fn capture(&self, member: &Member, mods: &Mods) -> mlua::Result<Captured> {
        let (storage, random) =
            (member.globals.raw_get("storage")?, self.sandbox.random_state(&member.globals)?);
        let read_only = shared(&self.sandbox).get("is_read_only")?;
        capture(
            self.sandbox.lua(),
            (storage, &member.homes),
            (&mods.prototypes, &read_only),
            (member.is_off, random),
        )
    }

    /// What each mod keeps, and the Lua values that it was made from. Those let a reload keep what no save could.
    pub(crate) fn states_for_reload(
        &self,
        mods: &Mods,
    ) -> mlua::Result<(BTreeMap<String, ModState>, BTreeMap<String, Table>)> {
        let both = |(package, member): (&usize, &Member)| {
            let (name, Captured { state, values, .. }) =
                (self.name_of(*package), self.capture(member, mods)?);
            Ok(((name.into(), state), (name.into(), values)))
        };
        self.members.iter().map(both).collect()
    }

    /// What each mod keeps, by its name.
    pub(crate) fn states(&self, mods: &Mods) -> Result<BTreeMap<String, ModState>, Diagnostic> {
        let state = |(package, member): (&usize, &Member)| {
            let name = self.name_of(*package);
            let failed = |error| Diagnostic::error(format!("cannot read `storage`: {error}")).in_mod(name);
            let captured = self.capture(member, mods).map_err(failed)?;
            match captured.first_misfit() {
                None => Ok((name.into(), captured.state)),
                Some((path, value)) => Err(self.refusal(&path, &value).in_mod(name)),
            }
        };
        self.members.iter().map(state).collect()
    }

    fn refusal(&self, path: &anno_core::Path, value: &Value) -> Diagnostic {
        let what = match value {
            Value::Thread(_) => "a coroutine",
            Value::Function(_) => "a function",
            Value::Table(_) => "a read-only table",
            _ => "this userdata",
        };
        let advice = if value.is_table() {
            "keep a copy there, from `table.deepcopy`"
        } else if path.segments().any(|step| step == METATABLE.into()) {
            "a save cannot hold methods; keep a plain table there, and pass it to functions"
        } else {
            "keep only data there, such as a name that stands for it"
        };
        let error = Diagnostic::error(format!("{what} cannot be kept in `storage`")).about(path).help(advice);
        value
            .as_function()
            .and_then(|function| self.run.definition_of(function))
            .into_iter()
            .fold(error, Diagnostic::at)
    }

    /// Gives a mod its saved state. The result has a warning for whatever has no place in this game.
    /// `originals` is for [`rebuild`].
    pub(crate) fn put_back(
        &mut self,
        name: &str,
        state: &ModState,
        mods: &Mods,
        originals: Option<&Table>,
    ) -> mlua::Result<Vec<Diagnostic>> {
        let Some(member) = self.package_of(name).and_then(|package| self.members.get_mut(&package)) else {
            let message = format!(
                "the `storage` of the mod `{name}` is dropped, because no such mod has a control.lua"
            );
            return Ok(Vec::from_iter(
                (!state.is_empty()).then(|| Diagnostic::warning(message).in_mod(name)),
            ));
        };
        let (storage, gone) = rebuild(
            self.sandbox.lua(),
            state,
            member.globals.raw_get("storage")?,
            (&mods.prototypes, &shared(&self.sandbox).get("is_read_only")?),
            originals,
        )?;
        member.globals.raw_set("storage", storage)?;
        member.is_new = false;
        self.sandbox.set_random_state(&member.globals, state.random)?;
        if state.is_off {
            self.switch_off(name);
        }
        let routes = (!gone.is_empty()).then(|| state.routes());
        let paths = routes.iter().flat_map(|routes| gone.iter().map(|object| routes.path_of(*object)));
        let warning =
            Diagnostic::warning("this view is dropped, because the game no longer has what it showed");
        Ok(paths.map(|path| warning.clone().in_mod(name).about(&path)).collect())
    }

    /// Runs a migration with its mod's `storage`. Its other globals are its own, since only this peer runs it.
    pub(crate) fn migrate(
        &self,
        migration: &Migration,
        mods: &Mods,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> Result<(), Diagnostics> {
        let (package, member) = (migration.package, self.members.get(&migration.package));
        let script = self.run.identify(Script { package, path: migration.path.clone() });
        let prepare = || {
            let (globals, provided) = self.new_globals(script, mods, game_table)?;
            if let Some(member) = member {
                globals.raw_set("storage", member.globals.raw_get::<Value>("storage")?)?;
            }
            let prepare = self.lua_half.get::<Function>("prepare_migration")?;
            Ok::<_, mlua::Error>((prepare.call::<Function>((package, script, &globals, provided))?, globals))
        };
        let (main, globals) = prepare().map_err(set_up_failed)?;
        self.protected_in(package, || script, || main.call(())).map_err(in_play)?;
        let keep = |member: &Member| member.globals.raw_set("storage", globals.raw_get::<Value>("storage")?);
        member.map_or(Ok(()), keep).map_err(set_up_failed)
    }

    /// Calls each mod's `on_configuration_changed`.
    pub(crate) fn tell_of(&self, changes: &Changes) -> Result<(), Diagnostics> {
        let callbacks = self.callbacks("on_configuration_changed").map_err(set_up_failed)?;
        let mut argument = Argument::default();
        argument.set(changes, Payload::Whole).map_err(set_up_failed)?;
        callbacks.iter().try_for_each(|callback| self.call(callback, &argument).map(drop)).map_err(in_play)
    }
}
