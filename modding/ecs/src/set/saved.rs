//! Saves a world's entities as plain data, and restores them.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::marker::PhantomData;

use anno_core::__private::AnyEntity;
use anno_core::__private::remap::{Remapper, is_same};
use anno_core::dynamic::Dynamic;
use anno_core::{Problem, ProblemKind, Reflect, Report};
use anno_derive::Reflect;

use super::{ComponentSet, prepared, registered};
use crate::Engine;
use crate::components::{Component, strip, type_ids};
use crate::engine::{erased, handle, number};
use crate::entity_list::EntityList;
use crate::hierarchy::parentages;
use crate::moves::renumber;

/// The entities of a world with their components `C`, from [`ComponentSet::save`]. Any format can store it.
///
/// ```
/// use anno::ecs::{ComponentSet, SavedWorld};
/// # #[derive(anno::Reflect, Clone)] struct Health { points: u32 }
/// # anno::ecs::components! { struct Components { health: Health } }
///
/// let mut world = hecs::World::new();
/// world.spawn((Health { points: 7 },));
/// let file = anno::json::to_string(&Components::save(&world))?;
///
/// let (saved, mut restored): (SavedWorld<Components>, _) = (anno::json::from_str(&file)?, hecs::World::new());
/// Components::restore(&mut restored, saved)?;
/// assert_eq!(Components::checksum(&restored), Components::checksum(&world));
/// # Ok::<(), anno::Report>(())
/// ```
#[derive(Reflect, Clone, Debug, Default)]
#[anno(crate = anno_core, validate = has_each_index_once)]
pub struct SavedWorld<C> {
    /// In storage order, which the engine's queries follow.
    #[anno(required)]
    entities: Vec<SavedEntity<C>>,
    /// The entities that have none of the components. One comes back, empty, only if a handle leads to it.
    others: Vec<AnyEntity>,
    /// The handles that later spawns would get, if the engine tells.
    free: Option<Vec<AnyEntity>>,
    /// The entities whose birth is known, oldest first.
    born: Vec<AnyEntity>,
    /// Each child with its parent, in an engine that has those.
    parents: Vec<(AnyEntity, AnyEntity)>,
    /// The settled entities of the order during play.
    #[anno(rename = "met")]
    pub(crate) settled: Vec<AnyEntity>,
}

#[derive(Reflect, Clone, Debug)]
#[anno(crate = anno_core)]
struct SavedEntity<C> {
    #[anno(required)]
    handle: AnyEntity,
    /// Whether a component that is not saved keeps it out of queries.
    is_disabled: bool,
    #[anno(required)]
    components: C,
}

impl<C> SavedEntity<C> {
    /// Gives the entity with this handle these components, and none of the others.
    fn put_into<W: Engine>(&self, world: &mut W, components: &[Component<W>])
    where
        C: ComponentSet<W>,
    {
        let entity = handle::<W>(self.handle.0);
        C::__INSERT(world, entity, &prepared(&self.components));
        // Bevy adds a required component that the saved entity may have lost.
        for component in components {
            if component.is_on(world, entity) && !component.is_in(&self.components) {
                (component.slot.remove)(world, entity);
            }
        }
    }
}

fn index(entity: AnyEntity) -> u32 {
    entity.0 as u32
}

fn has_each_index_once<C>(world: &SavedWorld<C>) -> Result<(), String> {
    let mut seen = HashSet::new();
    let twice = world.handles().find(|entity| !seen.insert(index(*entity)));
    twice.map_or(Ok(()), |entity| Err(format!("the index of entity {entity} is listed twice")))
}

impl<C> SavedWorld<C> {
    fn handles(&self) -> impl Iterator<Item = AnyEntity> {
        let rest = self.others.iter().chain(self.free.iter().flatten());
        self.entities.iter().map(|entity| entity.handle).chain(rest.copied())
    }

    /// It has the parents among the saved entities, and among any that have no component but are shared.
    pub(crate) fn of<W: Engine>(world: &W, is_shared: impl Fn(u64) -> bool) -> Self
    where
        C: ComponentSet<W>,
    {
        let (saved, others) = with_and_without::<W, C>(world);
        let saved_types = type_ids(&registered::<W, C>());
        let save = |entity| SavedEntity {
            handle: erased::<W>(entity),
            is_disabled: world.__is_disabled(entity, &saved_types),
            components: C::__of_entity(world, entity),
        };
        let all_erased = |entities: Vec<_>| entities.into_iter().map(erased::<W>).collect();
        let (others, free) = (all_erased(others), world.__free_handles().map(all_erased));
        let mut born = Vec::from_iter(saved.iter().filter_map(|&it| Some((world.__birth(it)?, it))));
        born.sort_unstable_by_key(|(birth, _)| *birth);
        let born = born.into_iter().map(|(_, entity)| erased::<W>(entity)).collect();
        let members = EntityList::from_iter(saved.iter().map(|&entity| number::<W>(entity)));
        let parents = parentages(world, |entity| members.contains(entity) || is_shared(entity));
        let parents =
            parents.into_iter().map(|(child, parent)| (AnyEntity(child), AnyEntity(parent))).collect();
        Self {
            entities: saved.into_iter().map(save).collect(),
            others,
            free,
            born,
            parents,
            settled: Vec::new(),
        }
    }

    pub(crate) fn restore<W: Engine>(self, world: &mut W) -> Result<NewHandles<W>, Report>
    where
        C: ComponentSet<W>,
    {
        self.replace(world, &mut W::__despawn_alone).map(|(handles, _)| handles)
    }

    /// Puts these entities in place of the world's. Either `take_out` is called for each old entity, or the
    /// whole world is replaced and the old world is returned.
    pub(crate) fn replace<W: Engine>(
        mut self,
        world: &mut W,
        take_out: &mut dyn FnMut(&mut W, W::Entity),
    ) -> Result<(NewHandles<W>, Option<W>), Report>
    where
        C: ComponentSet<W>,
    {
        // A runtime reads its saves without running validators, so check here too.
        has_each_index_once(&self).map_err(|message| Problem::new(ProblemKind::Invalid, message))?;
        let (old, bystanders) = with_and_without::<W, C>(world);
        let mut by_index: Vec<_> = self.entities.iter().map(|entity| entity.handle).collect();
        by_index.sort_unstable_by_key(|entity| index(*entity));
        world.__while_restoring(|world| {
            let (mut handles, old_world) =
                match bystanders.is_empty().then(|| self.with_same_handles(&by_index)).flatten() {
                    Some(new) => (
                        NewHandles { changed: None, engine: PhantomData },
                        Some(std::mem::replace(world, new)),
                    ),
                    None => {
                        let handles = self.take_new_handles(world, &by_index)?;
                        old.into_iter().for_each(|entity| take_out(world, entity));
                        (handles, None)
                    }
                };
            let born = Vec::from_iter(self.born.iter().filter_map(|old| handles.known(*old)));
            born.into_iter().map(|new| handle::<W>(new.0)).for_each(|entity| {
                if world.__contains(entity) {
                    world.__note_birth(entity);
                }
            });
            let components = registered::<W, C>();
            for saved in &self.entities {
                saved.put_into(world, &components);
                if saved.is_disabled {
                    world.__disable(handle::<W>(saved.handle.0));
                }
            }
            // Only a forged save lists a child twice.
            let mut children = HashSet::new();
            for &(child, parent) in self.parents.iter().filter(|(child, _)| children.insert(child.0)) {
                let [child, parent] = [child, parent].map(|old| handle::<W>(handles.of(world, old).0));
                world.__set_parent(child, Some(parent));
            }
            Ok((handles, old_world))
        })
    }

    /// Gives the world's own entities the components that they have here. One that has them already is not touched.
    pub(crate) fn write_back<W: Engine>(&self, world: &mut W)
    where
        C: ComponentSet<W>,
    {
        let components = registered::<W, C>();
        world.__while_restoring(|world| {
            for saved in &self.entities {
                let entity = handle::<W>(saved.handle.0);
                if !is_same(&C::__of_entity(world, entity), &saved.components) {
                    // Inserting would keep the entries that the map has now.
                    components
                        .iter()
                        .filter(|it| it.is_rest())
                        .for_each(|map| (map.slot.remove)(world, entity));
                    saved.put_into(world, &components);
                }
            }
            for other in &self.others {
                if components.iter().any(|component| component.is_on(world, handle::<W>(other.0))) {
                    strip(&components, world, handle::<W>(other.0));
                }
            }
        });
    }

    /// A new world with an empty entity at each saved handle, if the engine can make one and no handle is left out.
    fn with_same_handles<W: Engine>(&self, by_index: &[AnyEntity]) -> Option<W> {
        let free = self.free.as_ref().filter(|_| self.others.is_empty())?;
        let is_usable = |entity: AnyEntity| {
            (index(entity) as usize) < by_index.len() + free.len()
                && erased::<W>(handle::<W>(entity.0)) == entity
        };
        let typed = |entities: &[AnyEntity]| Vec::from_iter(entities.iter().map(|it| handle::<W>(it.0)));
        self.handles().all(is_usable).then(|| W::__with_handles(&typed(by_index), &typed(free)))?
    }

    /// Spawns an empty entity for each saved one, in the same order of indices, and has all handles lead to those.
    fn take_new_handles<W: Engine>(
        &mut self,
        world: &mut W,
        by_index: &[AnyEntity],
    ) -> Result<NewHandles<W>, Report>
    where
        C: Reflect,
    {
        let mut new: Vec<_> = by_index.iter().map(|_| erased::<W>(world.__spawn_empty())).collect();
        new.sort_unstable_by_key(|entity| index(*entity));
        let known = by_index.iter().map(|old| old.0).zip(new).collect();
        let changed = Changed { known, others: self.others.iter().map(|other| other.0).collect() };
        let mut handles = NewHandles { changed: Some(changed), engine: PhantomData };
        if let Err(report) = handles.update(world, &mut self.entities) {
            handles.despawn_all(world);
            return Err(report);
        }
        Ok(handles)
    }
}

/// The entities that have some component of `C`, and the rest.
fn with_and_without<W: Engine, C: ComponentSet<W>>(world: &W) -> (Vec<W::Entity>, Vec<W::Entity>) {
    let (mut with, mut without) = (Vec::new(), Vec::new());
    world.__each_entity(&type_ids(&registered::<W, C>()), |entity, first| {
        if first.is_some() { with.push(entity) } else { without.push(entity) }
    });
    (with, without)
}

/// The handles that the entities of a save have got, from [`ComponentSet::restore`].
///
/// Handles in components have been changed already. This is for any that the game keeps outside the world.
pub struct NewHandles<W> {
    /// `None` if every handle is what it was.
    changed: Option<Changed>,
    engine: PhantomData<fn(W)>,
}

struct Changed {
    /// The new handle for each saved one that has got one so far.
    known: HashMap<u64, AnyEntity>,
    /// The saved entities that had none of the components.
    others: HashSet<u64>,
}

impl<W: Engine> NewHandles<W> {
    /// Changes each [`EntityHandle`](crate::EntityHandle) in a value that was saved beside the world. One that was
    /// stale stays so. It fails only if a [`StandIn`](anno_core::StandIn) refuses the change.
    pub fn update(&mut self, world: &mut W, value: &mut dyn Dynamic) -> Result<(), Report> {
        renumber(&Remapper::of_entities(value.shape()), value, &mut |old| self.of(world, old))
    }

    fn known(&self, old: AnyEntity) -> Option<AnyEntity> {
        self.changed.as_ref().map_or(Some(old), |changed| changed.known.get(&old.0).copied())
    }

    /// Despawns the entities that were made to have these handles.
    pub(crate) fn despawn_all(&self, world: &mut W) {
        let mut spawned: Vec<_> =
            self.changed.iter().flat_map(|it| it.known.values()).map(|it| it.0).collect();
        spawned.sort_unstable();
        spawned.into_iter().for_each(|entity| _ = world.__despawn(handle::<W>(entity)));
    }

    pub(crate) fn of(&mut self, world: &mut W, old: AnyEntity) -> AnyEntity {
        let Some(Changed { known, others }) = &mut self.changed else { return old };
        *known.entry(old.0).or_insert_with(|| {
            // Two stale handles must still differ, since a script may have both as keys.
            let new = world.__spawn_empty();
            if !others.contains(&old.0) {
                world.__despawn(new);
            }
            erased::<W>(new)
        })
    }
}

impl<W> fmt::Debug for NewHandles<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewHandles").finish_non_exhaustive()
    }
}
