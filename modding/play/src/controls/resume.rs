//! Makes the schedule of scripts that have just loaded, from what they have declared and from the game's past.

use std::collections::BTreeSet;
use std::sync::Arc;

use anno_lua::mlua;
use anno_mods::Diagnostic;
use anno_sandbox::__private::{uncounted, with_more_memory};

use super::Controls;
use super::predecessors::{Described, predecessors};
use super::schedule::Schedule;
use crate::state::{Agenda, Progress, Trigger};

impl Controls {
    /// Goes on from the ticks and the tasks of `past`. Gives a warning for each task that has no place any more.
    ///
    /// A declared task takes the place of its [predecessor](predecessors), so a timer keeps its time and one that has
    /// ended stays so.
    pub(crate) fn resume(&self, past: &Progress) -> mlua::Result<Vec<Diagnostic>> {
        let old = &*past.agenda;
        // A forged save may have tasks that are newer than its newest.
        let newest = old.tasks.keys().next_back().map_or(old.newest, |last| old.newest.max(*last));
        let mut agenda = Agenda { newest, ..Agenda::default() };
        let mut declarations = self.declared.take();
        let described = declarations.all.iter().map(|it| {
            let mod_name = self.name_of(it.package);
            (!it.is_cancelled).then_some(Described {
                mod_name,
                group: &it.group,
                signature: Some(it.signature),
            })
        });
        let (earlier, mut warnings) = predecessors(described.collect(), old);
        for (declared, earlier) in declarations.all.iter().zip(earlier) {
            let mut task = declared.new_task(self.members[&declared.package].name.clone(), past.ticks);
            let number = match earlier {
                _ if declared.is_cancelled => 0,
                0 => agenda.next_number(),
                earlier => earlier,
            };
            agenda.signatures.extend((number != 0).then_some((number, declared.signature)));
            let groups = agenda.declared.entry(task.mod_name.to_string()).or_default();
            groups.entry(declared.group.clone()).or_default().push(number);
            let before = old.tasks.get(&earlier).map(|task| &task.trigger);
            if let (Trigger::Timer { due, .. }, Some(Trigger::Timer { due: saved, .. })) =
                (&mut task.trigger, before)
            {
                *due = *saved;
            }
            if number != 0 && (earlier == 0 || before.is_some()) {
                agenda.tasks.insert(number, task);
                declarations.by_number.insert(number, declared.payload.clone());
            }
        }
        self.declared.replace(declarations);

        let were_declared: BTreeSet<_> =
            old.declared.values().flat_map(|groups| groups.values().flatten()).collect();
        for (number, task) in old.tasks.iter().filter(|(number, _)| !were_declared.contains(number)) {
            agenda.tasks.entry(*number).or_insert_with(|| task.clone());
        }
        let progress = &mut self.schedule.borrow().progress.clone();
        (progress.ticks, progress.agenda) = (past.ticks, Arc::new(agenda));
        warnings.extend(self.make_schedule(progress)?);
        Ok(warnings)
    }

    /// A filter holds the handles of its entities, so the index is made again if any handle has changed since it was made.
    #[inline]
    pub(super) fn follow_handles(&self, changes: u64) -> mlua::Result<()> {
        if self.handle_changes.replace(changes) == changes { Ok(()) } else { self.index_again() }
    }

    /// No script can tell, and so peers may do it at different times.
    #[cold]
    pub(super) fn index_again(&self) -> mlua::Result<()> {
        let index = || self.make_schedule(&self.progress()).map(drop);
        uncounted(&self.sandbox, || with_more_memory(&self.sandbox, usize::MAX, index))
    }

    /// Replaces the schedule with one that has the tasks of `progress`.
    pub(super) fn make_schedule(&self, progress: &Progress) -> mlua::Result<Vec<Diagnostic>> {
        let (mut agenda, mut lost) = ((*progress.agenda).clone(), BTreeSet::new());
        let (tasks, agenda) = (&std::mem::take(&mut agenda.tasks), Arc::new(agenda));
        self.schedule.replace(Schedule::new(Progress { agenda, ..progress.clone() }, &self.events));
        for (&number, task) in tasks {
            let Some(package) = self.package_of(&task.mod_name) else {
                lost.insert((&task.mod_name, "no such mod has a control.lua".to_owned()));
                continue;
            };
            // The restore has reported a function that is gone.
            let payload = self.payload_of(package, number)?;
            match payload
                .map(|(payload, _)| self.schedule_task(package, number, task.clone(), &payload))
                .transpose()?
            {
                Some(Ok(())) => continue,
                Some(Err(reason)) => _ = lost.insert((&task.mod_name, reason)),
                None => {}
            }
            self.end_task(package, number)?;
        }
        let warning = |(mod_name, reason): (&Arc<str>, String)| {
            Diagnostic::warning(format!("a handler or a timer is dropped, because {reason}")).in_mod(mod_name)
        };
        Ok(lost.into_iter().map(warning).collect())
    }
}
