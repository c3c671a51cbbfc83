//! Entities as arguments and results of reflected functions.

use std::any::TypeId;

use anno_lua::__private::Entities;
use anno_lua::mlua::{Error, Lua, Result};

use crate::Engine;

/// In a Lua state, the type of the world that its current entities belong to.
pub(super) struct CurrentEngine(pub(super) TypeId);

fn current<W: Engine>(lua: &Lua) -> Result<Entities> {
    let is_of_this_engine = lua.app_data_ref::<CurrentEngine>().is_some_and(|it| it.0 == TypeId::of::<W>());
    Entities::current(lua)
        .filter(|_| is_of_this_engine)
        .ok_or_else(|| Error::runtime("this Lua state has no `Scripts` for this engine's world"))
}

/// Lets this crate implement a trait of the core for an engine's type.
pub struct Marker;

macro_rules! entity_is_a_handle {
    ($feature:literal, $world:ty, $entity:ty) => {
        #[cfg(feature = $feature)]
        impl anno_core::__private::api::Handle<Marker> for $entity {
            const NAME: &'static str = "Entity";

            fn read(call: &mut dyn anno_core::__private::api::Call, index: usize) -> Option<Self> {
                anno_lua::__private::read_handle(call, index, |lua, value| {
                    super::entity::from_lua::<$world>(lua, &current::<$world>(lua)?, value)
                })
            }

            fn give(self, call: &mut dyn anno_core::__private::api::Call) {
                let entity = crate::engine::number::<$world>(self);
                anno_lua::__private::give_handle(call, move |lua| {
                    current::<$world>(lua)?.to_lua(lua, entity)
                });
            }
        }
    };
}

entity_is_a_handle!("hecs", hecs::World, hecs::Entity);
entity_is_a_handle!("bevy", bevy_ecs::world::World, bevy_ecs::entity::Entity);
