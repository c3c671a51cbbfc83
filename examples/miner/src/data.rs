//! The components and prototypes.

use anno::{Prototypes, Ref, Reflect};
use bevy_ecs::component::Component;

#[derive(Component, Reflect, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) x: u32,
    /// The surface is at 0.
    pub(crate) depth: u32,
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
        let here =
            self.ore.iter().filter(|(_, ore)| depth >= ore.from_depth && (x + depth) % ore.spacing == 0);
        self.ore.reference(here.max_by_key(|(_, ore)| ore.spacing)?.0)
    }
}
