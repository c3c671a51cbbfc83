//! What control scripts can handle and call.

use std::collections::BTreeSet;

use anno::Reflect;
use anno::ecs::EntityHandle;
use anno::runtime::Play;
use bevy_ecs::prelude::*;

use crate::data::{Data, Hull, Position};

const BLAST_DAMAGE: u32 = 6;

#[derive(Reflect)]
#[anno(rename_all = "snake_case")]
pub(crate) enum Event {
    /// Comes after each of the player's orders.
    #[anno(tick)]
    Tick,
    /// A vehicle has come to another cell.
    Moved {
        #[anno(required)]
        vehicle: EntityHandle,
        depth: u32,
    },
    /// A vehicle has left a stick of dynamite in this cell.
    DynamiteLit {
        #[anno(required)]
        at: Position,
    },
    /// A vehicle's hull is about to take damage.
    BeforeDamage {
        #[anno(required)]
        vehicle: EntityHandle,
        #[anno(writable)]
        amount: u32,
    },
}

/// The game's state outside the world.
#[derive(Resource, Reflect, Default)]
pub(crate) struct Mine {
    pub(crate) tunnels: BTreeSet<Position>,
}

#[anno::api]
impl Mine {
    /// Tells the player something.
    fn say(text: &str) {
        println!("{}", text.escape_debug());
    }

    /// Clears a cell and the eight around it, and damages the vehicles there. Gives how much ore is lost.
    fn blast(&mut self, play: &mut Play<Event, Mine, World>, at: Position) -> Result<u32, String> {
        let (data, mut lost) = (play.prototypes::<Data>(), 0);
        for cell in at.around() {
            lost += u32::from(self.tunnels.insert(cell) && data.ore_at(cell).is_some());
        }
        let world = play.world_mut(self);
        let mut vehicles = world.query_filtered::<(&Position, Entity), With<Hull>>();
        let caught = vehicles.iter(world).filter(|(there, _)| at.around().any(|cell| cell == **there));
        let mut caught = Vec::from_iter(caught.map(|(_, vehicle)| vehicle));
        // Scripts get an event for each, and the order of a query would differ in a restored game.
        play.sort(&mut caught);
        for vehicle in caught.into_iter().map(EntityHandle::from) {
            let answer = play.ask(self, Event::BeforeDamage { vehicle, amount: BLAST_DAMAGE })?;
            if let Event::BeforeDamage { amount, .. } = answer
                && let Some(mut hull) = play.world_mut(self).get_mut::<Hull>(vehicle.into())
            {
                hull.take(amount);
            }
        }
        Ok(lost)
    }
}
