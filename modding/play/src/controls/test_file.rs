//! One file of a mod's tests, loaded into a running game.

use anno_lua::mlua::{self, Function, LuaString, Table};
use anno_mods::__private::{Frame, Quotes, Script, ScriptId};
use anno_mods::{Diagnostic, Location};
use anno_sandbox::__private::no_such;

use super::Controls;
use crate::host_error;

pub(crate) struct TestFile {
    package: usize,
    script: ScriptId,
    go_on: Function,
    /// Its tests, in the order of their declaration.
    pub(crate) names: Vec<Vec<u8>>,
}

/// What a call of `test.play` asks for.
pub(crate) struct Pause {
    pub(crate) ticks: u64,
    pub(crate) location: Option<Location>,
}

impl Controls {
    /// Runs the file's top level, which sees its mod's globals and `test`.
    pub(crate) fn load_tests(
        &self,
        file: Script,
        game_table: &dyn Fn() -> mlua::Result<Table>,
    ) -> Result<TestFile, Diagnostic> {
        let (lua, package, script) = (self.lua(), file.package, self.run.identify(file));
        let prepare = || {
            let chunk = lua.load(include_str!("../mod_tests.lua")).set_name("=[test]");
            let (test, names, go_on): (Table, Table, Function) =
                chunk.call((&self.on_error, lua.create_function(no_such)?))?;
            let has_control = self.members.contains_key(&package);
            let (globals, provided) =
                (!has_control).then(|| self.new_globals(script, game_table)).transpose()?.unzip();
            let prepare: Function = self.lua_half.get("prepare_test")?;
            let main: Function = prepare.call((package, script, test, globals, provided))?;
            Ok::<_, mlua::Error>((main, names, go_on))
        };
        let (main, names, go_on) = prepare().map_err(host_error)?;
        self.run_file(package, script, || main.call(()))?;
        let names = names.sequence_values::<LuaString>().map(|name| Ok(name?.as_bytes().to_vec()));
        let names = names.collect::<mlua::Result<_>>().map_err(host_error)?;
        Ok(TestFile { package, script, go_on, names })
    }

    /// Runs a test as one call, until it ends or wants ticks played.
    pub(crate) fn go_on_with_test(&self, file: &TestFile, name: &[u8]) -> Result<Option<Pause>, Diagnostic> {
        let pause =
            self.run_file(file.package, file.script, || file.go_on.call(self.lua().create_string(name)?))?;
        pause.as_table().map(|pause| self.read_pause(pause)).transpose().map_err(host_error)
    }

    fn read_pause(&self, pause: &Table) -> mlua::Result<Pause> {
        let script =
            self.run.named(pause.get::<LuaString>("file")?.to_string_lossy().trim_start_matches('@'));
        let line = usize::try_from(pause.get::<i64>("line")?).ok();
        let location =
            script.zip(line).map(|(script, line)| Quotes::new(&self.run).line(Frame { script, line }));
        Ok(Pause { ticks: pause.get("ticks")?, location })
    }
}
