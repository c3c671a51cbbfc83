//! An entity's handle as a reflected field.

use std::fmt;

use anno_core::__private::AnyEntity;
use anno_derive::Reflect;

/// An entity's handle, as a field of a component, an event or the game's state. Scripts read and assign it as an entity.
///
// The derive copies the doc comment into the modder's reference, where these remarks would only puzzle.
#[cfg_attr(
    doc,
    doc = "The world's checksum counts the entity that it leads to, and restoring a world gives it that entity's new handle.",
    doc = "It converts to and from the engine's `Entity`, and stands in for that in `#[anno(with = ..)]`.",
    doc = "",
    doc = "Handles differ between peers, so nothing may be ordered by them. That is why this is neither `Ord` nor `Hash`."
)]
///
/// ```
/// use anno::Reflect;
/// use anno::ecs::{EntityHandle, Scripts};
///
/// #[derive(Reflect, Clone)]
/// struct Turret {
///     target: Option<EntityHandle>,
/// }
/// anno::ecs::components! { struct Components { turret: Turret } }
///
/// let (lua, mut world) = (anno::lua::mlua::Lua::new(), hecs::World::new());
/// let scripts = Scripts::new::<Components>(&lua)?;
/// let aim = "local prey = world:spawn{} world:spawn{turret = {target = prey}} return prey";
/// let prey = scripts.entity_from_lua(&scripts.with_world(&mut world, || lua.load(aim).eval())?)?;
///
/// let turret = world.query_mut::<&Turret>().into_iter().next().unwrap();
/// assert_eq!(turret.target.map(hecs::Entity::from), Some(prey));
/// # Ok::<(), anno::lua::mlua::Error>(())
/// ```
#[derive(Reflect, Clone, Copy, PartialEq, Eq)]
#[anno(crate = anno_core, transparent)]
pub struct EntityHandle(pub(crate) AnyEntity);

impl fmt::Debug for EntityHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EntityHandle({})", self.0)
    }
}

macro_rules! converts_to_and_from {
    ($feature:literal, $world:ty, $entity:ty) => {
        #[cfg(feature = $feature)]
        impl From<$entity> for EntityHandle {
            fn from(entity: $entity) -> Self {
                Self(crate::engine::erased::<$world>(entity))
            }
        }

        #[cfg(feature = $feature)]
        impl From<EntityHandle> for $entity {
            fn from(handle: EntityHandle) -> Self {
                crate::engine::handle::<$world>(handle.0.0)
            }
        }

        #[cfg(feature = $feature)]
        impl anno_core::StandIn<$entity> for EntityHandle {
            fn from_real(entity: &$entity) -> Self {
                (*entity).into()
            }

            fn into_real(self) -> Result<$entity, String> {
                Ok(self.into())
            }
        }
    };
}

converts_to_and_from!("hecs", hecs::World, hecs::Entity);
converts_to_and_from!("bevy", bevy_ecs::world::World, bevy_ecs::entity::Entity);
