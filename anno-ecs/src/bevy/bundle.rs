//! Inserting components that are chosen at run time as one bundle, which Bevy allows only through `unsafe`.
//!
//! If they went in one at a time, an observer would see the default of a required component in place of
//! the prototype's value.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;

/// Components to clone onto entities. Each has another type.
#[derive(Default)]
pub struct Bundle(Vec<Box<dyn Part>>);

type Then<'a> = &'a mut dyn FnMut(Vec<OwningPtr<'_>>);

trait Part: Send + Sync {
    fn register(&self, world: &mut World) -> ComponentId;

    /// Calls `then` once, with a clone of the component after the `earlier` ones.
    fn add_clone(&self, earlier: Vec<OwningPtr<'_>>, then: Then<'_>);
}

impl<C: Component + Clone> Part for C {
    fn register(&self, world: &mut World) -> ComponentId {
        world.register_component::<C>()
    }

    fn add_clone(&self, earlier: Vec<OwningPtr<'_>>, then: Then<'_>) {
        OwningPtr::make(self.clone(), |clone| {
            let mut clones = earlier;
            clones.push(clone);
            then(clones);
        });
    }
}

impl Bundle {
    pub(super) fn push<C: Component + Clone>(&mut self, component: C) {
        self.0.push(Box::new(component));
    }

    /// Gives `false` if there is no such entity.
    pub(super) fn insert(&self, world: &mut World, entity: Entity) -> bool {
        let ids: Vec<_> = self.0.iter().map(|part| part.register(world)).collect();
        let Ok(mut entity) = world.get_entity_mut(entity) else { return false };
        with_clones(&self.0, Vec::with_capacity(ids.len()), &mut |clones| {
            // SAFETY: the ids come from this world. Each part has given one id and one pointer, in the
            // same order, and both are those of its own type.
            unsafe { entity.insert_by_ids(&ids, clones.into_iter()) };
        });
        true
    }
}

/// Each clone lives in a frame of the stack, until Bevy has moved it.
fn with_clones(parts: &[Box<dyn Part>], earlier: Vec<OwningPtr<'_>>, then: Then<'_>) {
    match parts {
        [] => then(earlier),
        [part, later @ ..] => part.add_clone(earlier, &mut |clones| with_clones(later, clones, then)),
    }
}
