//! The struct that lists a game's reflected components, and what it can do with a whole world.

mod saved;

use anno_checksum::Checksum;
use anno_core::{Reflect, Report};
pub use saved::{NewHandles, SavedWorld};

use crate::checksum::WorldHashes;
use crate::components::{Component, Slot, pair_up};
use crate::{Engine, Snapshot};

/// A struct from [`components!`](crate::components!) whose components the world `W` can hold.
///
/// Its functions see only those components, and only the entities that have one that counts.
/// They see an entity that Bevy has disabled too, and being disabled counts.
///
/// ```
/// use anno::ecs::ComponentSet;
/// # #[derive(anno::Reflect, Clone)] struct Health { points: u32 }
/// anno::ecs::components! { struct Components { health: Health } }
///
/// let (mut server, mut client) = (hecs::World::new(), hecs::World::new());
/// server.spawn((Health { points: 10 },));
/// client.spawn(("a spark that only the client shows",));
/// client.spawn((Health { points: 10 },));
/// assert_eq!(Components::checksum(&server), Components::checksum(&client));
/// ```
pub trait ComponentSet<W: Engine>: Reflect + Clone + Default {
    /// The checksum of every entity's components, apart from what is `checksum(omit)`.
    ///
    /// It depends neither on storage order nor on the entities' handles, so a client may have
    /// entities of its own for effects. An [`EntityHandle`](crate::EntityHandle) counts as the entity that it
    /// leads to. Components count by name, so two sets may differ in order.
    fn checksum(world: &W) -> Checksum {
        WorldHashes::of(&registered::<W, Self>(), world).checksum()
    }

    /// A record of all that the [checksum](Self::checksum) counts, to compare with a peer's.
    fn snapshot(world: &W) -> Snapshot {
        Snapshot::of(&registered::<W, Self>(), world)
    }

    /// A copy of each entity that has any of these components. It is reflected, so any format can store it.
    fn save(world: &W) -> SavedWorld<Self> {
        SavedWorld::of(world, |_| false)
    }

    /// Despawns each entity that has any of these components, and spawns the saved ones. [`SavedWorld`] has an
    /// example. It fails, and changes no entity, only if a [`StandIn`](anno_core::StandIn) refuses a new handle.
    fn restore(world: &mut W, saved: SavedWorld<Self>) -> Result<NewHandles<W>, Report> {
        saved.restore(world)
    }

    #[doc(hidden)]
    fn __of_entity(world: &W, entity: W::Entity) -> Self;

    #[doc(hidden)]
    const __SLOTS: &'static [Slot<W>];

    #[doc(hidden)]
    const __INSERT: Insert<W> = W::__insert;

    #[doc(hidden)]
    fn __gather(&self, gathered: &mut W::Gathered);
}

/// Gives an entity the components of a blueprint, and says whether it exists.
pub type Insert<W> = fn(&mut W, <W as Engine>::Entity, &<W as Engine>::Prepared) -> bool;

/// The components of `C` in their declared order. Panics if `C` is declared in a way that cannot work.
pub(crate) fn registered<W: Engine, C: ComponentSet<W>>() -> Vec<Component<W>> {
    pair_up(C::SHAPE, C::__SLOTS)
}

/// Clones of the components that are present, in the form in which the engine inserts them.
pub(crate) fn prepared<W: Engine, C: ComponentSet<W>>(components: &C) -> W::Prepared {
    let mut gathered = W::Gathered::default();
    components.__gather(&mut gathered);
    W::__prepare(gathered)
}
