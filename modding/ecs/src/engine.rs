//! What the rest of the crate asks of an ECS. `hecs.rs` and `bevy/world.rs` implement it.

use std::any::{Any, TypeId};

use anno_core::__private::AnyEntity;
use anno_core::Reflect;
use anno_core::dynamic::Dynamic;
use anno_core::shape::Shape;

pub(crate) mod sealed {
    pub trait Sealed {}
}

/// The world of a supported ECS: `hecs::World` or Bevy's `World`.
pub trait Engine: sealed::Sealed + Sized + 'static {
    /// The engine's generational handle.
    type Entity: Copy + Send + Sync + 'static;

    /// A handle that no entity has.
    #[doc(hidden)]
    const __NOBODY: Self::Entity;

    /// Whether the engine tells its systems which components have changed.
    #[doc(hidden)]
    const __DETECTS_CHANGES: bool = false;

    /// Components being gathered for a blueprint.
    #[doc(hidden)]
    type Gathered: Default;

    /// Components that are ready to be cloned onto entities.
    #[doc(hidden)]
    type Prepared: Send + Sync;

    #[doc(hidden)]
    fn __prepare(gathered: Self::Gathered) -> Self::Prepared;

    /// The entity's birth is noted.
    #[doc(hidden)]
    fn __spawn(&mut self, components: &Self::Prepared) -> Self::Entity;

    /// Gives `false` if there is no such entity, as does `__despawn`.
    #[doc(hidden)]
    fn __insert(&mut self, entity: Self::Entity, components: &Self::Prepared) -> bool;

    #[doc(hidden)]
    fn __despawn(&mut self, entity: Self::Entity) -> bool;

    #[doc(hidden)]
    fn __contains(&self, entity: Self::Entity) -> bool;

    /// The index and the generation.
    #[doc(hidden)]
    fn __id(entity: Self::Entity) -> (u32, u32);

    /// The handle with this index and generation, if the engine could have one.
    #[doc(hidden)]
    fn __from_id(id: (u32, u32)) -> Option<Self::Entity>;

    /// About how many entities there are.
    #[doc(hidden)]
    fn __len(&self) -> usize;

    /// Visits every entity in storage order, with the position of the first of `components` that it has.
    #[doc(hidden)]
    fn __each_entity(&self, components: &[TypeId], see: impl FnMut(Self::Entity, Option<usize>));

    #[doc(hidden)]
    fn __spawn_empty(&mut self) -> Self::Entity;

    /// A number that is greater for an entity whose birth was noted later.
    #[doc(hidden)]
    fn __birth(&self, entity: Self::Entity) -> Option<u64>;

    /// Makes an entity the youngest.
    #[doc(hidden)]
    fn __note_birth(&mut self, entity: Self::Entity);

    /// For an engine that tells of spawns: from now on, notes an entity's birth when it first gets one of
    /// `components`. `register` makes those known to the world.
    #[doc(hidden)]
    fn __watch_births(&mut self, _components: &[TypeId], _register: &dyn Fn(&mut Self)) {}

    /// For an engine that does not: moves these entities to the end of its storage, in this order, where new ones stand.
    #[doc(hidden)]
    fn __store_last(&mut self, _entities: &[Self::Entity]) {}

    /// Spawns an empty entity with each of these stale handles, if the engine can without repeating any other handle.
    #[doc(hidden)]
    fn __revive(&mut self, _entities: &[Self::Entity]) {}

    /// The handles that later spawns will get, if the engine tells.
    #[doc(hidden)]
    fn __free_handles(&self) -> Option<Vec<Self::Entity>> {
        None
    }

    /// A new world with these empty entities and free handles, if the engine can make one. Together they have each
    /// index from 0 up once, and `alive` is in that order.
    #[doc(hidden)]
    fn __with_handles(_alive: &[Self::Entity], _free: &[Self::Entity]) -> Option<Self> {
        None
    }

    /// For an engine that reuses handles after the world is cleared: leaves a mark that clearing removes.
    #[doc(hidden)]
    fn __mark(&mut self) {}

    /// Whether the world lacks such a mark.
    #[doc(hidden)]
    fn __is_unmarked(&self) -> bool {
        false
    }

    /// Does `work`, during which the game's observers can tell that entities are only being put back.
    #[doc(hidden)]
    fn __while_restoring<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        work(self)
    }

    /// Despawns an entity, but not those that the engine would despawn with it, such as its children.
    #[doc(hidden)]
    fn __despawn_alone(&mut self, entity: Self::Entity) {
        self.__despawn(entity);
    }

    #[doc(hidden)]
    fn __children(&self, _entity: Self::Entity) -> Vec<Self::Entity> {
        Vec::new()
    }

    /// The entities that have children.
    #[doc(hidden)]
    fn __parents(&self) -> Vec<Self::Entity> {
        Vec::new()
    }

    /// It does nothing unless both live.
    #[doc(hidden)]
    fn __set_parent(&mut self, _child: Self::Entity, _parent: Option<Self::Entity>) {}

    /// Removes components in one step, in an engine whose observers would see the steps.
    #[doc(hidden)]
    fn __remove_together(&mut self, _entity: Self::Entity, _components: &[TypeId]) {}

    /// Whether a component keeps the entity out of queries, and is none of the `ignored` ones.
    #[doc(hidden)]
    fn __is_disabled(&self, _entity: Self::Entity, _ignored: &[TypeId]) -> bool {
        false
    }

    /// The entities that queries pass over.
    #[doc(hidden)]
    fn __disabled(&self) -> Vec<Self::Entity> {
        Vec::new()
    }

    #[doc(hidden)]
    fn __disable(&mut self, _entity: Self::Entity) {}

    /// Removes the components that keep the entity out of queries, apart from the `ignored` ones.
    #[doc(hidden)]
    fn __enable(&mut self, _entity: Self::Entity, _ignored: &[TypeId]) {}
}

/// A world that can hold `C` as a reflected component.
#[diagnostic::on_unimplemented(
    message = "`{C}` cannot be a reflected component of `{Self}`",
    note = "a component needs `Reflect`, `Clone`, `Send` and `Sync`, and for Bevy also a mutable `Component`"
)]
pub trait Stores<C: Reflect>: Engine {
    #[doc(hidden)]
    fn __gather(gathered: &mut Self::Gathered, component: &C);

    /// An empty `Vec<C>`. Only the engine's bounds say that it is `Send` and `Sync`.
    #[doc(hidden)]
    fn __empty_list() -> Box<dyn Any + Send + Sync>;

    #[doc(hidden)]
    fn __register(&mut self) {}

    /// Gives `false` if the entity has no such component, as does `__write`.
    #[doc(hidden)]
    fn __read(&self, entity: Self::Entity, see: &mut dyn FnMut(&dyn Dynamic)) -> bool;

    /// As `__read`, with the type kept. An engine may be quicker with the world to itself.
    #[doc(hidden)]
    fn __peek(&mut self, entity: Self::Entity, see: impl FnOnce(&C)) -> bool;

    #[doc(hidden)]
    fn __has(&self, entity: Self::Entity) -> bool {
        self.__read(entity, &mut |_| {})
    }

    /// `change` returns whether it has changed the component.
    #[doc(hidden)]
    fn __write(&mut self, entity: Self::Entity, change: impl FnOnce(&mut C) -> bool) -> bool;

    #[doc(hidden)]
    fn __remove(&mut self, entity: Self::Entity);

    /// Visits each entity that has the component and that the engine's queries see, in storage order.
    #[doc(hidden)]
    fn __each(&self, see: impl FnMut(Self::Entity, &C));

    /// As `__each`, for a `change` that returns whether it has changed the component.
    #[doc(hidden)]
    fn __each_mut(&mut self, change: impl FnMut(Self::Entity, &mut C) -> bool);

    /// Visits the other entities that have the component. They are part of the game's state too.
    #[doc(hidden)]
    fn __each_disabled(&self, _see: impl FnMut(Self::Entity, &C)) {}
}

/// A clone of an entity's component.
pub fn cloned<W: Stores<C>, C: Reflect + Clone>(world: &W, entity: W::Entity) -> Option<C> {
    let mut clone = None;
    world.__read(entity, &mut |component| clone = component.downcast_ref().cloned());
    clone
}

pub(crate) fn can_hold_a_handle(shape: &'static Shape) -> bool {
    shape.reachable().iter().any(|shape| shape.id() == AnyEntity::SHAPE.id())
}

/// An entity as one number, with its index in the low half.
#[inline]
pub(crate) fn number<W: Engine>(entity: W::Entity) -> u64 {
    let (index, generation) = W::__id(entity);
    u64::from(generation) << 32 | u64::from(index)
}

/// The handle that has this [`number`]. A number from a file may be none that the engine could have.
#[inline]
pub(crate) fn handle<W: Engine>(number: u64) -> W::Entity {
    W::__from_id((number as u32, (number >> 32) as u32)).unwrap_or(W::__NOBODY)
}

pub(crate) fn erased<W: Engine>(entity: W::Entity) -> AnyEntity {
    AnyEntity(number::<W>(entity))
}
