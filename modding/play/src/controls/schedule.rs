//! The handlers and timers of running scripts: the saved agenda, and the indices that are made from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::listeners::{Listener, Listeners, Rank};
use crate::events::Events;
use crate::state::{Agenda, Progress, Task, Trigger};

/// An event, to look its handlers up by.
#[derive(Clone, Copy)]
pub(super) enum Channel<'a> {
    /// The index of a variant of the game's enum.
    Game(usize),
    /// An event whose name has a colon.
    Named(&'a str),
}

impl<'a> Channel<'a> {
    /// `None` for a name that should be one of the game's, and is not.
    pub(super) fn of(name: &'a str, events: &Events) -> Option<Self> {
        events.position(name).map(Self::Game).or(name.contains(':').then_some(Self::Named(name)))
    }
}

/// A schedule without its index of handlers, which holds Lua values. It shares whatever has not changed since.
#[derive(Default)]
pub(super) struct ScheduleCheckpoint {
    progress: Progress,
    timers: Arc<BTreeSet<(u64, u64)>>,
    handlers_id: Arc<()>,
}

impl ScheduleCheckpoint {
    /// Its handlers without its timers, to index them again.
    pub(super) fn handlers(&self) -> Progress {
        let tasks =
            self.progress.agenda.tasks.iter().filter(|(_, task)| matches!(task.trigger, Trigger::Event(_)));
        let tasks = tasks.map(|(number, task)| (*number, task.clone())).collect();
        Progress { agenda: Agenda { tasks, ..Agenda::default() }.into(), ..self.progress.clone() }
    }
}

pub(super) struct Schedule {
    pub(super) progress: Progress,
    of_game: Vec<Listeners>,
    named: BTreeMap<Arc<str>, Listeners>,
    /// It is replaced whenever a handler is added or removed.
    handlers_id: Arc<()>,
    /// The tick and the number of each timer.
    timers: Arc<BTreeSet<(u64, u64)>>,
}

impl Schedule {
    /// The tasks of `progress` have yet to be [inserted](Self::insert).
    pub(super) fn new(progress: Progress, events: &Events) -> Self {
        let of_game = events.kinds.iter().map(|_| Listeners::default()).collect();
        Self {
            progress,
            of_game,
            named: BTreeMap::new(),
            handlers_id: Arc::default(),
            timers: Arc::default(),
        }
    }

    pub(super) fn checkpoint(&self) -> ScheduleCheckpoint {
        let Self { progress, timers, handlers_id, .. } = self;
        ScheduleCheckpoint {
            progress: progress.clone(),
            timers: timers.clone(),
            handlers_id: handlers_id.clone(),
        }
    }

    pub(super) fn has_handlers_of(&self, checkpoint: &ScheduleCheckpoint) -> bool {
        Arc::ptr_eq(&self.handlers_id, &checkpoint.handlers_id)
    }

    /// The handlers of `checkpoint` must have been indexed.
    pub(super) fn rewind(
        &mut self,
        ScheduleCheckpoint { progress, timers, handlers_id }: &ScheduleCheckpoint,
    ) {
        (self.progress, self.timers, self.handlers_id) =
            (progress.clone(), timers.clone(), handlers_id.clone());
    }

    #[inline]
    pub(super) fn listeners(&self, channel: Channel<'_>) -> Option<&Listeners> {
        match channel {
            Channel::Game(variant) => Some(&self.of_game[variant]).filter(|it| !it.is_empty()),
            Channel::Named(name) => self.named.get(name),
        }
    }

    pub(super) fn next_number(&mut self) -> u64 {
        Arc::make_mut(&mut self.progress.agenda).next_number()
    }

    /// A task that an event triggers needs its `listener`.
    pub(super) fn insert(&mut self, rank: Rank, task: Task, listener: Option<(Channel<'_>, Listener)>) {
        let (.., number) = rank;
        match listener {
            Some((Channel::Game(variant), it)) => self.of_game[variant].insert(rank, it),
            Some((Channel::Named(name), it)) => {
                self.named.entry(name.into()).or_default().insert(rank, it);
            }
            None => {}
        }
        match task.trigger {
            Trigger::Timer { due, .. } => _ = Arc::make_mut(&mut self.timers).insert((due, number)),
            Trigger::Event(_) => self.handlers_id = Arc::new(()),
        }
        Arc::make_mut(&mut self.progress.agenda).tasks.insert(number, task);
    }

    pub(super) fn remove(&mut self, number: u64, events: &Events) {
        let trigger = Arc::make_mut(&mut self.progress.agenda).tasks.remove(&number).map(|task| task.trigger);
        if matches!(trigger, Some(Trigger::Event(_))) {
            self.handlers_id = Arc::new(());
        }
        match trigger {
            Some(Trigger::Timer { due, .. }) => _ = Arc::make_mut(&mut self.timers).remove(&(due, number)),
            Some(Trigger::Event(name)) if let Some(variant) = events.position(&name) => {
                self.of_game[variant].remove(number);
            }
            Some(Trigger::Event(name)) => {
                let named = &mut self.named;
                named.entry(name.clone()).and_modify(|listeners| listeners.remove(number));
                if named.get(&name).is_some_and(Listeners::is_empty) {
                    named.remove(&name);
                }
            }
            None => {}
        }
    }

    /// Takes the next timer whose time has come out of the index. Its task stays in the agenda.
    #[inline]
    pub(super) fn take_due(&mut self) -> Option<(u64, Task)> {
        self.timers.first().filter(|(due, _)| *due <= self.progress.ticks)?;
        let (_, number) = Arc::make_mut(&mut self.timers).pop_first()?;
        Some((number, self.progress.agenda.tasks.get(&number)?.clone()))
    }
}
