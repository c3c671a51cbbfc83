//! All that the scripts have at one time, for a rewind: their objects in Lua, and what Rust keeps for them.

use anno_lua::mlua;
use anno_sandbox::__private::heap::{HeapSnapshot, rewind};
use anno_sandbox::__private::with_more_memory;

use super::Controls;
use super::replay::Moment;
use super::schedule::ScheduleMemory;

/// It has no handle to a Lua value. That would count against the scripts' memory limit, and tie it to one thread.
#[derive(Default)]
pub(crate) struct Memory {
    objects: HeapSnapshot,
    schedule: ScheduleMemory,
    moment: Moment,
    /// For each mod, whether it is switched off, and the state of its `math.random`.
    mods: Vec<(bool, i64)>,
}

impl Controls {
    /// Fills `memory`, in the room that it has.
    pub(crate) fn remember(&self, memory: &mut Memory) -> mlua::Result<()> {
        // The scripts may have used up their memory, and reading their state takes a little more.
        with_more_memory(&self.sandbox, usize::MAX, || {
            memory.schedule = self.schedule.borrow().remember();
            self.timeline.pause();
            memory.moment = self.timeline.now.get();
            memory.mods.clear();
            for member in self.members.values() {
                memory.mods.push((member.is_off.get(), self.sandbox.random_state(&member.globals)?));
            }
            memory.objects.take(self.lua(), &self.loaded().baseline)
        })
    }

    /// Whether `memory` comes from these controls.
    pub(crate) fn can_recall(&self, memory: &Memory) -> bool {
        memory.objects.is_of(&self.loaded().baseline)
    }

    /// Puts all back as it was. `rewind_world` is called when the scripts have their old entities again, and says
    /// whether any of those has got another handle.
    pub(crate) fn recall(&self, memory: &Memory, rewind_world: impl FnOnce() -> bool) -> mlua::Result<()> {
        with_more_memory(&self.sandbox, usize::MAX, || {
            rewind(&self.sandbox, &self.loaded().baseline, &memory.objects)?;
            for (member, (is_off, random)) in self.members.values().zip(&memory.mods) {
                member.is_off.set(*is_off);
                self.sandbox.set_random_state(&member.globals, *random)?;
            }
            // A filter holds the handles of its entities.
            if rewind_world() || !self.schedule.borrow().has_handlers_of(&memory.schedule) {
                self.make_schedule(&memory.schedule.handlers())?;
            }
            self.schedule.borrow_mut().recall(&memory.schedule);
            self.timeline.now.set(memory.moment);
            Ok(())
        })
    }
}
