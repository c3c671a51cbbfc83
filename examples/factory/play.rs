//! The game during play: one of each machine crafts from one store.

use std::collections::BTreeMap;

use anno::mods::Diagnostics;
use anno::mods::cli::Simulation;
use anno::runtime::Runtime;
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

/// The store that all machines share.
#[anno::api]
impl Game {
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

    /// Puts a recipe's results into the store, if it has room for them all.
    fn deliver(&mut self, recipe: &Recipe) -> bool {
        let results = items(&recipe.results);
        let fits = results.iter().all(|(item, amount)| *amount <= ROOM - self.count(item));
        for (item, amount) in results.into_iter().filter(|_| fits) {
            self.set(item.clone(), self.count(item) + amount);
        }
        fits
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
        for (name, prototype) in data.machine.iter() {
            let machine = Ref::new(name);
            let Some(mut job) = self.jobs.remove(&machine).or_else(|| self.begin(data, prototype)) else {
                continue;
            };
            job.ticks_left = job.ticks_left.saturating_sub(1);
            if job.ticks_left == 0 && self.deliver(&data.recipe[&job.recipe]) {
                runtime.emit(self, &Event::Crafted { machine, recipe: job.recipe, tick })?;
            } else {
                self.jobs.insert(machine, job);
            }
        }
        Ok(())
    }

    fn summary(&self) -> Vec<String> {
        self.store.iter().map(|(item, count)| format!("{item} {count}")).collect()
    }
}
