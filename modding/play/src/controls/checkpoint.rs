//! All that the scripts have at one time, for a rewind: their objects in Lua, and what Rust keeps for them.

use anno_lua::mlua;
use anno_sandbox::__private::heap::{HeapSnapshot, rewind};
use anno_sandbox::__private::with_more_memory;

use super::Controls;
use super::replay::Position;
use super::schedule::ScheduleCheckpoint;

/// It has no handle to a Lua value. That would count against the scripts' memory limit, and tie it to one thread.
#[derive(Default)]
pub(crate) struct ScriptsCheckpoint {
    objects: HeapSnapshot,
    schedule: ScheduleCheckpoint,
    position: Position,
    /// For each mod, whether it is switched off, and the state of its `math.random`.
    mods: Vec<(bool, i64)>,
}

impl Controls {
    /// Fills `checkpoint`, in the room that it has.
    pub(crate) fn fill_checkpoint(&self, checkpoint: &mut ScriptsCheckpoint) -> mlua::Result<()> {
        // The scripts may have used up their memory, and reading their state takes a little more.
        with_more_memory(&self.sandbox, usize::MAX, || {
            checkpoint.schedule = self.schedule.borrow().checkpoint();
            self.timeline.note_end_of_tick();
            checkpoint.position = self.timeline.now.get();
            checkpoint.mods.clear();
            for member in self.members.values() {
                checkpoint.mods.push((member.is_off.get(), self.sandbox.random_state(&member.globals)?));
            }
            checkpoint.objects.take(self.lua(), &self.loaded().baseline)
        })
    }

    /// Whether `checkpoint` comes from these controls.
    pub(crate) fn can_rewind_to(&self, checkpoint: &ScriptsCheckpoint) -> bool {
        checkpoint.objects.is_of(&self.loaded().baseline)
    }

    /// Puts all back as it was. `rewind_world` is called when the scripts have their old entities again.
    pub(crate) fn rewind(
        &self,
        checkpoint: &ScriptsCheckpoint,
        rewind_world: impl FnOnce(),
    ) -> mlua::Result<()> {
        with_more_memory(&self.sandbox, usize::MAX, || {
            rewind(&self.sandbox, &self.loaded().baseline, &checkpoint.objects)?;
            for (member, (is_off, random)) in self.members.values().zip(&checkpoint.mods) {
                member.is_off.set(*is_off);
                self.sandbox.set_random_state(&member.globals, *random)?;
            }
            rewind_world();
            if !self.schedule.borrow().has_handlers_of(&checkpoint.schedule) {
                self.make_schedule(&checkpoint.schedule.handlers())?;
            }
            self.schedule.borrow_mut().rewind(&checkpoint.schedule);
            self.timeline.now.set(checkpoint.position);
            Ok(())
        })
    }
}
