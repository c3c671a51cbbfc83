//! Spawning from prototypes.

use std::fmt;

use crate::set::{Insert, prepared, registered};
use crate::{ComponentSet, Engine};

/// A prototype's components, prepared once so that they spawn quickly many times.
///
/// It holds clones, so make it again after a reload.
///
/// ```
/// # #[derive(anno::Reflect, Clone)] struct Speed { max: f32 }
/// # anno::ecs::components! { struct Components { speed: Speed } }
/// let goblin: Components = anno::json::from_str(r#"{"speed": {"max": 2.5}}"#)?;
/// let (goblin, mut world) = (anno::ecs::Blueprint::new(&goblin), hecs::World::new());
/// for _ in 0..3 {
///     goblin.spawn(&mut world);
/// }
/// assert_eq!(world.query_mut::<&Speed>().into_iter().count(), 3);
/// # Ok::<(), anno::Report>(())
/// ```
pub struct Blueprint<W: Engine> {
    components: W::Prepared,
    insert: Insert<W>,
}

impl<W: Engine> Blueprint<W> {
    /// Clones the components that are present.
    ///
    /// # Panics
    /// If two components of `C` have one type.
    pub fn new<C: ComponentSet<W>>(components: &C) -> Self {
        registered::<W, C>();
        Self::of_checked_set(components)
    }

    pub(crate) fn of_checked_set<C: ComponentSet<W>>(components: &C) -> Self {
        Self { components: prepared(components), insert: C::__INSERT }
    }

    /// Makes an entity with clones of the components.
    #[inline]
    pub fn spawn(&self, world: &mut W) -> W::Entity {
        world.__spawn(&self.components)
    }

    /// Gives an entity clones of the components, in place of any that it has of their names.
    /// Returns `false` if the entity no longer exists.
    pub fn insert(&self, world: &mut W, entity: W::Entity) -> bool {
        (self.insert)(world, entity, &self.components)
    }
}

impl<W: Engine> fmt::Debug for Blueprint<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blueprint").finish_non_exhaustive()
    }
}
