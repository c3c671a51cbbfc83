//! The part of the scripts' state that Rust keeps: the count of ticks, the handlers and timers, and the settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use anno_core::Value;
use anno_derive::Reflect;

/// Saves hold this type. A clone shares all that has not changed since.
#[derive(Clone, Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Progress {
    /// How many tick events there have been.
    pub(crate) ticks: u64,
    pub(crate) agenda: Arc<Agenda>,
    /// The values of the `runtime-global` settings.
    pub(crate) settings: Arc<BTreeMap<String, Value>>,
    /// Those that scripts read while they loaded, as they were then. A peer that joins must load with the same.
    pub(crate) settings_at_load: Arc<BTreeMap<String, Value>>,
}

/// The handlers and timers, which together are called tasks. Their functions are in Lua.
#[derive(Clone, Default, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Agenda {
    /// The number of the newest task.
    pub(crate) newest: u64,
    /// Each task that has neither ended nor been cancelled, by its number.
    pub(crate) tasks: BTreeMap<u64, Task>,
    /// The numbers of the tasks that loading has declared: by mod, then by a name such as `every 60`, then in order.
    /// One that was cancelled during the loading has 0.
    pub(crate) declared: BTreeMap<String, BTreeMap<String, Vec<u64>>>,
    /// For each of those numbers, a hash of the task's function and arguments. It tells which task is which after an update.
    pub(crate) signatures: BTreeMap<u64, u64>,
}

impl Agenda {
    /// The number for a new task.
    pub(crate) fn next_number(&mut self) -> u64 {
        // With a key 1, a mod's table of tasks would become a list, which keeps room for each item that it has ever had.
        self.newest = self.newest.clamp(1, i64::MAX as u64 - 1) + 1;
        self.newest
    }
}

/// The key in a mod's root of the table that has the functions of the tasks which it has added during play.
pub(crate) const PENDING: &str = "pending";

#[derive(Clone, Reflect)]
#[anno(crate = anno_core)]
pub(crate) struct Task {
    #[anno(required)]
    pub(crate) mod_name: Arc<str>,
    #[anno(required)]
    pub(crate) trigger: Trigger,
}

#[derive(Clone, Reflect)]
#[anno(crate = anno_core, rename_all = "snake_case")]
pub(crate) enum Trigger {
    /// The name of an event: the game's, a mod's own, or [`SETTING_CHANGED`].
    Event(#[anno(required)] Arc<str>),
    Timer {
        /// The value of [`Progress::ticks`] at which it fires next.
        due: u64,
        /// It fires only once without this.
        period: Option<u64>,
    },
}

/// The event of `script.on_setting_changed`. No mod can raise it, since no mod's name is empty.
pub(crate) const SETTING_CHANGED: &str = ":setting_changed";
