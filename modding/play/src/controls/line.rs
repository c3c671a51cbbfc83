//! Runs a line of the console as one call of a mod's script.

use anno_core::suggest;
use anno_lua::mlua::{self, Function, LuaString, Table, Value};
use anno_mods::__private::CONTROL;
use anno_mods::Diagnostic;
use anno_sandbox::__private::{run_part, shared};

use super::Controls;
use crate::host_error;

/// What Lua's messages call a line.
const CONSOLE: &str = "console";

impl Controls {
    /// A mod has globals that a save keeps only if it has a `control.lua`.
    pub(crate) fn member_named(&self, mod_name: &str) -> Result<usize, Diagnostic> {
        self.package_of(mod_name).ok_or_else(|| {
            let names = || self.run.plan.set.mods.iter().map(|found| found.name());
            if names().any(|name| name == mod_name) {
                let error =
                    Diagnostic::error(format!("the mod `{mod_name}` has no {CONTROL} to run lines in"));
                return error.help("add one, which may be empty");
            }
            let all = format!("the mods are {}", names().collect::<Vec<_>>().join(", "));
            Diagnostic::error(format!("no mod is named `{mod_name}`"))
                .help(all)
                .suggest(suggest(mod_name, names()))
        })
    }

    pub(crate) fn globals_of(&self, package: usize) -> &Table {
        &self.members[&package].globals
    }

    /// Gives the text of each value.
    pub(crate) fn run_line(&self, package: usize, line: &str) -> Result<Vec<String>, Diagnostic> {
        let run_line = self.console_function().map_err(host_error)?;
        let texts = self.run_file(package, None, || {
            match run_line.call((line, format!("={CONSOLE}"), self.globals_of(package)))? {
                (false, Value::String(message)) => {
                    let message = message.as_bytes();
                    let bare = message.strip_prefix(format!("{CONSOLE}:1: ").as_bytes()).unwrap_or(&message);
                    Ok((false, Value::String(self.lua().create_string(bare)?)))
                }
                outcome => Ok(outcome),
            }
        })?;
        let texts: Vec<LuaString> = self.lua().unpack(texts).map_err(host_error)?;
        Ok(texts.iter().map(LuaString::to_string_lossy).collect())
    }

    /// It is made for each line, so that a game without a console pays nothing.
    fn console_function(&self) -> mlua::Result<Function> {
        let console = self.lua().create_table()?;
        run_part(
            self.lua(),
            include_str!("../console.lua"),
            (shared(&self.sandbox), &self.on_error, &console),
        )?;
        console.get("run_line")
    }
}
