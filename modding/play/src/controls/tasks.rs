//! Adding and cancelling handlers and timers, which together are called tasks.
//!
//! Rust has each task's trigger. Its function, with its filter or its arguments, is in a Lua table that is called its
//! payload. A task that a `control.lua` *declares* while it loads gets a new payload from each load. The payload of one
//! that is added during play stands in its mod's table `pending`, where a save finds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anno_lua::__private::{PRICE_OF_GENERAL_PATH, count_work};
use anno_lua::mlua::{self, Function, Table};
use anno_sandbox::__private::uncounted;

use super::listeners::{Condition, Listener};
use super::schedule::Channel;
use super::{Callback, Controls};
use crate::state::{PENDING, Task, Trigger};

/// In bytes, for a mod's own event and its fields. Rust has a copy of those names, which no memory limit covers.
pub(super) const LONGEST_NAME: usize = 200;

/// A task that a `control.lua` has declared.
pub(super) struct Declared {
    pub(super) package: usize,
    /// The name of the tasks like it, such as `on_event tick` or `every 60`.
    pub(super) group: String,
    /// A timer's `due` counts from the end of the loading.
    pub(super) trigger: Trigger,
    pub(super) payload: Table,
    pub(super) is_cancelled: bool,
    /// A hash of its function's text, and of its arguments or its filter.
    pub(super) signature: u64,
}

/// What a script's handle knows of its task: the number, or for a declared one its group and its place in that.
pub(super) type TaskId = (u64, Option<String>);

/// The outer error is Lua's. The inner one is a mistake of the script's, which `tasks.lua` raises at its line.
pub(super) type Checked<T> = mlua::Result<Result<T, String>>;

impl Controls {
    pub(super) fn add_handler(&self, package: usize, event: &str, payload: Table) -> Checked<TaskId> {
        if let Some(channel) = Channel::of(event, &self.events)
            && let Err(mistake) = self.copy_filter(channel, &payload)?
        {
            return Ok(Err(mistake));
        }
        self.add_task(package, Trigger::Event(event.into()), payload)
    }

    pub(super) fn add_timer(
        &self,
        package: usize,
        ticks: u64,
        repeats: bool,
        payload: Table,
    ) -> Checked<TaskId> {
        if self.events.tick.is_none() {
            return Ok(Err("this game has no tick, and so no timers".into()));
        }
        let now = if self.loaded.is_some() { self.schedule.borrow().progress.ticks } else { 0 };
        let trigger = Trigger::Timer { due: now.saturating_add(ticks), period: repeats.then_some(ticks) };
        self.add_task(package, trigger, payload)
    }

    fn add_task(&self, package: usize, trigger: Trigger, payload: Table) -> Checked<TaskId> {
        count_work(self.lua(), 4 * PRICE_OF_GENERAL_PATH);
        let Some(member) = self.members.get(&package) else {
            return Ok(Err("only a mod that has a control.lua can have handlers and timers".into()));
        };
        if self.loaded.is_none() {
            return Ok(Ok(self.declare(package, trigger, payload)));
        }
        let (number, task) =
            (self.schedule.borrow_mut().next_number(), Task { mod_name: member.name.clone(), trigger });
        let pending = self.pending_of(package)?.map_or_else(|| self.lua().create_table(), Ok)?;
        member.root.raw_set(PENDING, &pending)?;
        pending.raw_set(number, &payload)?;
        Ok(self.schedule_task(package, number, task, &payload)?.map(|()| (number, None)))
    }

    fn declare(&self, package: usize, trigger: Trigger, payload: Table) -> TaskId {
        let group = match &trigger {
            Trigger::Event(name) => format!("on_event {name}"),
            Trigger::Timer { due, period: None } => format!("after {due}"),
            Trigger::Timer { due, period: Some(_) } => format!("every {due}"),
        };
        let Declarations { all, groups, .. } = &mut *self.declared.borrow_mut();
        let places = groups.entry((package, group.clone())).or_default();
        places.push(all.len());
        all.push(Declared {
            package,
            group: group.clone(),
            trigger,
            payload,
            is_cancelled: false,
            signature: 0,
        });
        (places.len() as u64 - 1, Some(group))
    }

    /// Puts a task into the schedule, unless its event or its filter does not fit this game.
    pub(super) fn schedule_task(
        &self,
        package: usize,
        number: u64,
        task: Task,
        payload: &Table,
    ) -> Checked<()> {
        let (rank, trigger) = (
            (package, !self.declared.borrow().by_number.contains_key(&number), number),
            task.trigger.clone(),
        );
        let listener = match &trigger {
            Trigger::Timer { .. } => None,
            Trigger::Event(name) => {
                let Some(channel) = Channel::of(name, &self.events) else {
                    return Ok(Err(format!("the game has no event named {name:?}")));
                };
                let filter = match self.filter_of(channel, payload)? {
                    Ok(filter) => filter,
                    Err(mistake) => return Ok(Err(mistake)),
                };
                Some((channel, self.listener(package, channel, payload, filter)?))
            }
        };
        self.schedule.borrow_mut().insert(rank, task, listener);
        Ok(Ok(()))
    }

    fn listener(
        &self,
        package: usize,
        channel: Channel<'_>,
        payload: &Table,
        filter: Vec<Condition>,
    ) -> mlua::Result<Listener> {
        let body: Function = payload.raw_get("body")?;
        // What this costs depends on which places of Lua's registry are free.
        let callback = uncounted(&self.sandbox, || {
            let called = match channel {
                Channel::Game(variant) if self.events.kinds[variant].has_writable_fields => {
                    self.lua_half.get::<Function>("asking")?.call(&body)?
                }
                _ => body.clone(),
            };
            Callback::new(self, package, body, &called)
        })?;
        Ok(Listener { callback, filter })
    }

    /// Does nothing for a task that has ended, or is not this mod's.
    pub(super) fn cancel(&self, mod_name: &str, (number, group): TaskId) -> mlua::Result<()> {
        count_work(self.lua(), 2 * PRICE_OF_GENERAL_PATH);
        let Some(package) = self.package_of(mod_name) else { return Ok(()) };
        let number = match group {
            None => Some(number),
            Some(group) if self.loaded.is_none() => {
                let declared = &mut *self.declared.borrow_mut();
                let place =
                    declared.groups.get(&(package, group)).and_then(|places| places.get(number as usize));
                place.into_iter().for_each(|place| declared.all[*place].is_cancelled = true);
                None
            }
            Some(group) => {
                let agenda = self.schedule.borrow().progress.agenda.clone();
                agenda
                    .declared
                    .get(mod_name)
                    .and_then(|groups| groups.get(&group)?.get(number as usize))
                    .copied()
            }
        };
        let is_own = |number: &u64| {
            self.schedule
                .borrow()
                .progress
                .agenda
                .tasks
                .get(number)
                .is_some_and(|task| *task.mod_name == *mod_name)
        };
        number.filter(is_own).map_or(Ok(()), |number| self.end_task(package, number))
    }

    pub(super) fn end_task(&self, package: usize, number: u64) -> mlua::Result<()> {
        self.schedule.borrow_mut().remove(number, &self.events);
        self.pending_of(package)?.map_or(Ok(()), |pending| pending.raw_set(number, mlua::Nil))
    }

    fn pending_of(&self, package: usize) -> mlua::Result<Option<Table>> {
        let pending: mlua::Value = self.members[&package].root.raw_get(PENDING)?;
        Ok(pending.as_table().cloned())
    }

    /// `None` if a restore has dropped it, or its function.
    pub(super) fn payload_of(&self, package: usize, number: u64) -> mlua::Result<Option<(Table, Function)>> {
        let declared = self.declared.borrow().by_number.get(&number).cloned();
        let payload = match (declared, self.pending_of(package)?) {
            (None, Some(pending)) => pending.raw_get::<mlua::Value>(number)?.as_table().cloned(),
            (declared, _) => declared,
        };
        let Some(payload) = payload else { return Ok(None) };
        Ok(payload.raw_get::<mlua::Value>("body")?.as_function().cloned().map(|body| (payload, body)))
    }
}

/// All the tasks that loading has declared.
#[derive(Default)]
pub(super) struct Declarations {
    /// In the order of their declaration.
    pub(super) all: Vec<Declared>,
    /// For each mod and group, its places in `all`.
    pub(super) groups: BTreeMap<(usize, String), Vec<usize>>,
    /// The payloads by the numbers that the tasks have in this game.
    pub(super) by_number: BTreeMap<u64, Table>,
}

impl Declared {
    /// The task as it begins when `now` ticks have passed.
    pub(super) fn new_task(&self, mod_name: Arc<str>, now: u64) -> Task {
        let trigger = match self.trigger {
            Trigger::Timer { due, period } => Trigger::Timer { due: now.saturating_add(due), period },
            ref event => event.clone(),
        };
        Task { mod_name, trigger }
    }
}
