//! What the scripts are told when the mods have changed.

use anno_core::Reflect;
use anno_lua::__private::{Argument, Payload};
use anno_lua::mlua::{self, Function, Table, Value};
use anno_mods::__private::{Migration, Script};
use anno_mods::Diagnostic;

use super::Controls;
use super::profiler::Role;
use crate::host_error;

impl Controls {
    /// Runs a migration with its mod's `storage`, among globals of its own.
    pub(crate) fn migrate(
        &self,
        migration: &Migration,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> Result<(), Diagnostic> {
        let (package, member) = (migration.package, self.members.get(&migration.package));
        let script = self.run.identify(Script { package, path: migration.path.clone() });
        let prepare = || {
            let without_control =
                member.is_none().then(|| self.new_globals(script, game_table)).transpose()?;
            let (globals, provided) = without_control.unzip();
            self.lua_half.get::<Function>("prepare_migration")?.call((package, script, globals, provided))
        };
        let (main, globals): (Function, Table) = prepare().map_err(host_error)?;
        self.run_file(package, script, || main.call(()))?;
        let keep = |own: &Table| own.raw_set("storage", globals.raw_get::<Value>("storage")?);
        member.map_or(Ok(()), |member| keep(&member.globals)).map_err(host_error)
    }

    /// Calls each mod's `on_configuration_changed`.
    pub(crate) fn tell_of(&self, changes: &impl Reflect) -> Result<(), Diagnostic> {
        let callbacks = self.callbacks("on_configuration_changed").map_err(host_error)?;
        let mut argument = Argument::default();
        argument.set(changes, Payload::Whole).map_err(host_error)?;
        let role = Role("on_configuration_changed", "");
        callbacks.iter().try_for_each(|callback| self.call(callback, role, &argument).map(drop))
    }
}
