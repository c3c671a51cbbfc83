//! The part of the scripts' state that is outside Lua's objects, for a snapshot.

use anno_lua::mlua;

use super::Controls;
use super::schedule::Schedule;

/// It shares whatever has not changed with the running scripts.
pub(crate) struct Memory {
    schedule: Schedule,
    /// For each mod, whether it is switched off, and the state of its `math.random`.
    mods: Vec<(bool, i64)>,
}

impl Controls {
    pub(crate) fn remember(&self) -> mlua::Result<Memory> {
        let mods =
            self.members.values().map(|it| Ok((it.is_off.get(), self.sandbox.random_state(&it.globals)?)));
        Ok(Memory { schedule: self.schedule.borrow().clone(), mods: mods.collect::<mlua::Result<_>>()? })
    }

    /// `memory` must come from these controls, and Lua's objects be put back to the same moment.
    pub(crate) fn recall(&self, memory: &Memory) -> mlua::Result<()> {
        self.schedule.replace(memory.schedule.clone());
        self.members.values().zip(&memory.mods).try_for_each(|(member, (is_off, random))| {
            member.is_off.set(*is_off);
            self.sandbox.set_random_state(&member.globals, *random)
        })
    }
}
