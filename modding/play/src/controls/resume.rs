//! Makes the schedule of scripts that have just loaded, from what they have declared and from the game's past.

use std::collections::BTreeSet;
use std::sync::Arc;

use anno_lua::mlua;
use anno_mods::Diagnostic;

use super::Controls;
use super::schedule::Schedule;
use crate::state::{Agenda, Progress, Trigger};

impl Controls {
    /// Goes on from the ticks and the tasks of `past`. Gives a warning for each task that has no place any more.
    ///
    /// A declared task takes the place of the one at its position in the same group, so a timer keeps its time and
    /// one that has ended stays so. If the group has another size now, no position can be trusted, and it starts afresh.
    pub(crate) fn resume(&self, past: &Progress) -> mlua::Result<Vec<Diagnostic>> {
        let (old, mut warnings) = (&*past.agenda, Vec::new());
        // A forged save may have tasks that are newer than its newest.
        let newest = old.tasks.keys().next_back().map_or(old.newest, |last| old.newest.max(*last));
        let mut agenda = Agenda { newest, ..Agenda::default() };
        let mut declarations = self.declared.take();
        let mut earlier = vec![0; declarations.all.len()];
        for ((package, group), places) in &declarations.groups {
            let mod_name = self.name_of(*package);
            match old.declared.get(mod_name).and_then(|groups| groups.get(group)) {
                Some(numbers) if numbers.len() == places.len() => {
                    places.iter().zip(numbers).for_each(|(place, number)| earlier[*place] = *number);
                }
                Some(numbers) if numbers.iter().any(|it| *it != 0 && !old.tasks.contains_key(it)) => {
                    warnings.push(starts_afresh(mod_name, group));
                }
                _ => {}
            }
        }
        for (declared, earlier) in declarations.all.iter().zip(earlier) {
            let mut task = declared.new_task(self.members[&declared.package].name.clone(), past.ticks);
            let number = match earlier {
                _ if declared.is_cancelled => 0,
                0 => agenda.next_number(),
                earlier => earlier,
            };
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

    /// Replaces the schedule with one that has the tasks of `progress`.
    pub(super) fn make_schedule(&self, progress: &Progress) -> mlua::Result<Vec<Diagnostic>> {
        let (Agenda { newest, tasks, declared }, mut lost) = (&*progress.agenda, BTreeSet::new());
        let agenda = Arc::new(Agenda { newest: *newest, declared: declared.clone(), ..Agenda::default() });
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

fn starts_afresh(mod_name: &str, group: &str) -> Diagnostic {
    let (function, first) = group.split_once(' ').unwrap_or_default();
    let message = format!(
        "control.lua has another number of `script.{function}` for {first} than it had, so each starts afresh"
    );
    Diagnostic::warning(message).note("one of them had ended, or had been cancelled").in_mod(mod_name)
}
