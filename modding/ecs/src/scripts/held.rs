//! Finds the entities that have no place in the order, but that the shared state points at.
//!
//! A script can ask whether such an entity lives, and the checksum counts that. So a rewind must cover it.

use anno_checksum::__private::PartHasher;
use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use anno_lua::__private::Entities;
use anno_lua::mlua::{Lua, Result};

use crate::Engine;
use crate::engine::can_hold_a_handle;
use crate::entity_list::EntityList;
use crate::order::Order;

/// Those that scripts have been given, or that a handle in `game`, in an object or in a counted component leads to.
pub(super) fn held_entities<W: Engine>(
    (order, world): (&Order<W>, &W),
    (lua, entities): (&Lua, &Entities),
    game: &dyn Dynamic,
) -> Result<EntityList> {
    let (settled, mut placeless) = (order.settled(), Vec::new());
    order.each_entity(world, |entity, counts| {
        if !counts && !settled.contains(entity) {
            placeless.push((entity, false));
        }
    });
    if placeless.is_empty() {
        return Ok(EntityList::default());
    }
    entities.flag_known(lua, &mut placeless)?;

    let positions = EntityList::from_iter(placeless.iter().map(|(entity, _)| *entity));
    let mut flag =
        |target: AnyEntity| _ = positions.position(target.0).map(|found| placeless[found].1 = true);
    order.links(world).into_iter().for_each(|link| flag(link.to));
    let (objects, mut hasher) = (Entities::objects_that_hold_any(lua), PartHasher::default());
    let game = can_hold_a_handle(game.shape()).then_some(game);
    for value in objects.iter().map(|object| object.value()).chain(game) {
        hasher.hash(value).1.iter().copied().for_each(&mut flag);
    }
    Ok(placeless.into_iter().filter_map(|(entity, is_held)| is_held.then_some(entity)).collect())
}
