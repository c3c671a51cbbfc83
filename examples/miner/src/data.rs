//! The components and prototypes.

use anno::{Prototypes, Ref, Reflect};
use bevy_ecs::component::Component;

#[derive(Component, Reflect, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) x: u32,
    /// The surface is at 0.
    pub(crate) depth: u32,
}

impl Position {
    /// This cell and its neighbours.
    pub(crate) fn around(self) -> impl Iterator<Item = Self> {
        let near = |middle: u32| middle.saturating_sub(1)..=middle.saturating_add(1);
        near(self.x).flat_map(move |x| near(self.depth).map(move |depth| Self { x, depth }))
    }
}

/// A move burns one litre.
#[derive(Component, Reflect, Clone)]
pub(crate) struct Tank {
    pub(crate) litres: u32,
    capacity: u32,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Hull {
    pub(crate) strength: u32,
    capacity: u32,
}

impl Hull {
    pub(crate) fn take(&mut self, damage: u32) {
        self.strength = self.strength.saturating_sub(damage);
    }
}

/// Only the control script knows what this does.
#[derive(Component, Reflect, Clone)]
pub(crate) struct Plating {
    thickness: u32,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Drill {
    pub(crate) power: u32,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Hold {
    pub(crate) capacity: usize,
    pub(crate) ores: Vec<Ref<Ore>>,
}

#[derive(Component, Reflect, Clone)]
pub(crate) struct Wallet {
    pub(crate) credits: u32,
}

anno::ecs::components! {
    pub(crate) struct Components {
        position: Position,
        tank: Tank,
        hull: Hull,
        plating: Plating,
        drill: Drill,
        hold: Hold,
        wallet: Wallet,
    }
}

#[derive(Reflect)]
pub(crate) struct Ore {
    #[anno(required)]
    price: u32,
    from_depth: u32,
    /// It lies where `x + depth` is a multiple of this, unless a rarer ore does.
    #[anno(required, range = 1..)]
    spacing: u32,
    /// The drill power that it takes.
    #[anno(default = 1)]
    pub(crate) hardness: u32,
    /// What digging it does to the hull.
    pub(crate) damage: u32,
}

#[derive(Reflect)]
pub(crate) struct Upgrade {
    #[anno(required)]
    pub(crate) price: u32,
    /// Components that take the place of the vehicle's.
    #[anno(required)]
    pub(crate) installs: Components,
}

#[derive(Reflect)]
pub(crate) struct Data {
    pub(crate) vehicle: Prototypes<Components>,
    pub(crate) ore: Prototypes<Ore>,
    pub(crate) upgrade: Prototypes<Upgrade>,
}

impl Data {
    /// The ore in ground that has not been dug.
    pub(crate) fn ore_at(&self, Position { x, depth }: Position) -> Option<Ref<Ore>> {
        let sum = u64::from(x) + u64::from(depth);
        let lies_here = |ore: &Ore| depth >= ore.from_depth.max(1) && sum % u64::from(ore.spacing) == 0;
        let here = self.ore.iter().filter(|(_, ore)| lies_here(ore));
        self.ore.reference(here.max_by_key(|(_, ore)| ore.spacing)?.0)
    }
}
