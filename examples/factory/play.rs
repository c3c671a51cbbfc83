//! The game during play: one of each machine crafts from one store.

use std::collections::{BTreeMap, BTreeSet};

use anno::mods::Diagnostics;
use anno::mods::cli::Simulation;
use anno::runtime::{Play, Runtime};
use anno::{Ref, Reflect, StandIn};

use crate::game::{Data, Item, Machine, Recipe, Stack};

const TICKS_PER_SECOND: f64 = 60.0;
/// How many of each item the store holds.
const ROOM: u32 = 1_000_000;

/// What control scripts can handle.
#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    /// Comes 60 times a second, before the machines work.
    #[anno(tick)]
    Tick {
        /// It counts from 1.
        tick: u64,
    },
    /// A machine has taken the ingredients of a recipe, and is about to begin.
    BeforeCraft {
        #[anno(required)]
        machine: Ref<Machine>,
        #[anno(required)]
        recipe: Ref<Recipe>,
        /// How long it will take.
        #[anno(writable)]
        ticks: u64,
    },
    /// A machine has put the results of a recipe into the store.
    Crafted {
        #[anno(required)]
        machine: Ref<Machine>,
        #[anno(required)]
        recipe: Ref<Recipe>,
        tick: u64,
    },
}

/// All that changes during play, apart from the mods' `storage`.
#[derive(Default, Reflect)]
pub(crate) struct Game {
    tick: u64,
    #[anno(with = SavedStore)]
    store: BTreeMap<Ref<Item>, u32>,
    jobs: BTreeMap<Ref<Machine>, Job>,
    paused: BTreeSet<Ref<Machine>>,
}

/// The store as a list, so that when a migration makes two items one, their counts add up.
#[derive(Reflect)]
#[anno(transparent)]
struct SavedStore(Vec<(Ref<Item>, u32)>);

impl StandIn<BTreeMap<Ref<Item>, u32>> for SavedStore {
    fn from_real(store: &BTreeMap<Ref<Item>, u32>) -> Self {
        Self(store.clone().into_iter().collect())
    }

    fn into_real(self) -> Result<BTreeMap<Ref<Item>, u32>, String> {
        let mut store = BTreeMap::<_, u32>::new();
        for (item, count) in self.0 {
            let full = format!("the store has no room for so many {item}");
            let total = store.entry(item).or_default();
            *total = total.checked_add(count).filter(|total| *total <= ROOM).ok_or(full)?;
        }
        Ok(store)
    }
}

/// A recipe whose ingredients a machine has taken.
#[derive(Reflect)]
struct Job {
    #[anno(required)]
    recipe: Ref<Recipe>,
    ticks_left: u64,
}

/// The machines, and the store that they share.
#[anno::api(include(PlacedMachine))]
impl Game {
    /// How many ticks have begun.
    #[anno(get)]
    fn tick(&self) -> u64 {
        self.tick
    }

    /// The factory's one machine of a prototype.
    fn machine(name: Ref<Machine>) -> PlacedMachine {
        PlacedMachine(name)
    }

    /// Puts items into the store, which has room for a million of each.
    fn insert(&mut self, item: Ref<Item>, count: u32) -> Result<(), String> {
        let total = self.count(&item).checked_add(count).filter(|total| *total <= ROOM);
        let total = total.ok_or_else(|| format!("the store is too full for {count} more {item}"))?;
        self.set(item, total);
        Ok(())
    }

    /// How many of an item the store has.
    fn count(&self, item: &Ref<Item>) -> u32 {
        self.store.get(item).copied().unwrap_or(0)
    }
}

/// A machine in the factory.
#[derive(Clone, Reflect)]
#[anno(object, transparent)]
struct PlacedMachine(Ref<Machine>);

#[anno::api(game = Game)]
impl PlacedMachine {
    /// What sort of machine it is.
    #[anno(get)]
    fn prototype(&self) -> Ref<Machine> {
        self.0.clone()
    }

    /// While this is true, it begins no job and does not work on the one that it has.
    #[anno(get)]
    fn paused(&self, game: &Game) -> bool {
        game.paused.contains(&self.0)
    }

    #[anno(set)]
    fn set_paused(&self, game: &mut Game, paused: bool) {
        _ = if paused { game.paused.insert(self.0.clone()) } else { game.paused.remove(&self.0) };
    }

    /// Delivers its job at once, and sends `crafted`. Gives false if it has no job, or the store has no room.
    fn finish(&self, game: &mut Game, play: &mut Play<Event, Game>) -> Result<bool, String> {
        let Some(crafted) = game.deliver(play.prototypes(), &self.0) else { return Ok(false) };
        play.emit(game, &crafted).map(|()| true)
    }
}

/// How many of each item there are in some stacks. Fluids come from pipes and go into them without limit.
fn items(stacks: &[Stack]) -> BTreeMap<&Ref<Item>, u32> {
    let mut totals = BTreeMap::<_, u32>::new();
    for stack in stacks {
        if let Stack::Item { item, amount } = stack {
            let total = totals.entry(item).or_default();
            *total = total.saturating_add((*amount).into());
        }
    }
    totals
}

impl Game {
    fn set(&mut self, item: Ref<Item>, count: u32) {
        if count == 0 {
            self.store.remove(&item);
        } else {
            self.store.insert(item, count);
        }
    }

    /// Takes the ingredients of the first recipe, by name, that the machine can make.
    fn begin(&mut self, data: &Data, machine: &Machine) -> Option<Job> {
        let (name, recipe) = data.recipe.iter().find(|(_, recipe)| {
            machine.recipe_categories.contains(&recipe.category)
                && items(&recipe.ingredients).into_iter().all(|(item, amount)| self.count(item) >= amount)
        })?;
        for (item, amount) in items(&recipe.ingredients) {
            self.set(item.clone(), self.count(item) - amount);
        }
        let ticks = (recipe.seconds * TICKS_PER_SECOND / machine.crafting_speed).ceil();
        Some(Job { recipe: Ref::new(name), ticks_left: ticks as u64 })
    }

    /// Ends a machine's job, if the store has room for all its results. Gives the event that says so.
    fn deliver(&mut self, data: &Data, machine: &Ref<Machine>) -> Option<Event> {
        let results = items(&data.recipe[&self.jobs.get(machine)?.recipe].results);
        if results.iter().any(|(item, amount)| *amount > ROOM - self.count(item)) {
            return None;
        }
        for (item, amount) in results {
            self.set(item.clone(), self.count(item) + amount);
        }
        Some(Event::Crafted {
            machine: machine.clone(),
            recipe: self.jobs.remove(machine)?.recipe,
            tick: self.tick,
        })
    }

    /// One tick of one machine. Each event's handlers may pause it or finish its job.
    fn work(
        &mut self,
        data: &Data,
        runtime: &mut Runtime<Event, Self>,
        machine: Ref<Machine>,
    ) -> Result<(), Diagnostics> {
        if !self.paused.contains(&machine)
            && !self.jobs.contains_key(&machine)
            && let Some(job) = self.begin(data, &data.machine[&machine])
        {
            let mut event = Event::BeforeCraft {
                machine: machine.clone(),
                recipe: job.recipe.clone(),
                ticks: job.ticks_left,
            };
            self.jobs.insert(machine.clone(), job);
            runtime.ask(self, &mut event)?;
            if let (Event::BeforeCraft { ticks, .. }, Some(job)) = (event, self.jobs.get_mut(&machine)) {
                job.ticks_left = ticks;
            }
        }
        let Some(job) = self.jobs.get_mut(&machine).filter(|_| !self.paused.contains(&machine)) else {
            return Ok(());
        };
        job.ticks_left = job.ticks_left.saturating_sub(1);
        let crafted = if job.ticks_left == 0 { self.deliver(data, &machine) } else { None };
        crafted.map_or(Ok(()), |crafted| runtime.emit(self, &crafted))
    }
}

impl Simulation for Game {
    type Data = Data;
    type Event = Event;

    fn new(_: &Data) -> Self {
        Self::default()
    }

    fn tick(&mut self, data: &Data, runtime: &mut Runtime<Event, Self>) -> Result<(), Diagnostics> {
        self.tick += 1;
        let tick = self.tick;
        runtime.emit(self, &Event::Tick { tick })?;
        data.machine.iter().try_for_each(|(name, _)| self.work(data, runtime, Ref::new(name)))
    }

    fn summary(&self) -> Vec<String> {
        self.store.iter().map(|(item, count)| format!("{item} {count}")).collect()
    }
}
