//! The order of entities during play, which `find` follows and the runtime's checksum counts.
//!
//! Handles and storage differ between peers, so neither can give the order. It has two parts:
//!
//! 1. The *settled* entities, in a list that is saved. It grows only at moments that all peers share: when a script
//!    spawns an entity, and when the order is [settled](Order::settle), as at each tick.
//! 2. The *newcomers*, which Rust has spawned since. They are sorted anew for each read, so a read leaves no trace. They
//!    go by their content, then by the handles and parents that lead to or from them, and last by their birth.
//!
//! Birth comes last because a game often spawns in the order of a query, which differs between peers. Entities that are
//! still tied stay in storage order. Only those from hecs's own `spawn` can be, since nothing tells of their birth.

use std::any::TypeId;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use anno_checksum::__private::{Graph, PartHasher, mix};
use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;
use hashbrown::HashMap;

use crate::Engine;
use crate::checksum::component_hashes;
use crate::component_hashes::Link;
use crate::components::{Component, type_ids};
use crate::engine::{handle, number};
use crate::entity_list::EntityList;
use crate::hierarchy;
use crate::mod_components::{each_entry, has_entries};
use crate::places::Places;

pub(crate) struct Order<W: Engine> {
    /// The components that count in the checksum, each with the hash of its name. Any map of the mods' is last.
    counted: Vec<(Component<W>, u64)>,
    counted_types: Vec<TypeId>,
    /// Those of them that can hold a handle.
    linking: Vec<Component<W>>,
    /// It may have entities that are gone, and some with no component that counts.
    settled: RwLock<EntityList>,
}

impl<W: Engine> Order<W> {
    pub(crate) fn new(components: &[Component<W>]) -> Self {
        let counted = Vec::from_iter(components.iter().copied().filter(|it| it.is_counted()));
        let mut hasher = PartHasher::default();
        Self {
            counted_types: type_ids(&counted),
            linking: counted.iter().copied().filter(|it| it.can_hold_a_handle()).collect(),
            counted: counted.into_iter().map(|it| (it, hasher.hash_name(it.name()))).collect(),
            settled: RwLock::default(),
        }
    }

    pub(crate) fn settled(&self) -> RwLockReadGuard<'_, EntityList> {
        self.settled.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn settled_mut(&self) -> RwLockWriteGuard<'_, EntityList> {
        self.settled.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Has the engine note the birth of each entity from now on, if it does not yet.
    pub(crate) fn watch_births(&self, world: &mut W) {
        world.__watch_births(&self.counted_types, &|world| {
            self.counted.iter().for_each(|(component, _)| (component.slot.register)(world));
        });
    }

    /// Visits every entity in storage order, and says whether it has a component that counts.
    #[inline]
    pub(crate) fn each_entity(&self, world: &W, mut see: impl FnMut(u64, bool)) {
        world.__each_entity(&self.counted_types, |entity, first| {
            let counts = first.is_some_and(|first| counts_on(self.counted[first].0, world, entity));
            see(number::<W>(entity), counts);
        });
    }

    /// Each handle in a component that counts.
    pub(crate) fn links(&self, world: &W) -> Vec<Link> {
        if self.linking.is_empty() { Vec::new() } else { component_hashes(&self.linking, world).links }
    }

    /// Whether all peers have this entity. Any other is one that a client has spawned for itself.
    pub(crate) fn is_shared(&self, world: &W, entity: W::Entity) -> bool {
        self.settled().contains(number::<W>(entity)) || self.counts(world, entity)
    }

    fn counts(&self, world: &W, entity: W::Entity) -> bool {
        self.counted.iter().any(|&(it, _)| it.is_on(world, entity) && counts_on(it, world, entity))
    }

    /// Puts an entity that a script has spawned after the settled ones.
    pub(crate) fn add(&self, world: &W, entity: W::Entity) {
        let mut settled = self.settled_mut();
        // A game without a tick never settles the order, and the list must not grow for ever.
        if settled.as_slice().len() > 2 * world.__len() + 64 {
            settled.retain(|entity| world.__contains(handle::<W>(entity)));
        }
        if world.__contains(entity) {
            settled.push(number::<W>(entity));
        }
    }

    /// Gives each newcomer its place for good. Every peer must do so at the same moment.
    pub(crate) fn settle(&self, world: &W) {
        let (mut newcomers, mut living, settled) = (Vec::new(), 0, self.settled());
        self.each_entity(world, |entity, counts| match settled.contains(entity) {
            true => living += 1,
            false if counts => newcomers.push(entity),
            false => {}
        });
        self.sort_newcomers(world, &settled, &mut newcomers);
        drop(settled);
        let mut settled = self.settled_mut();
        if living < settled.as_slice().len() {
            settled.retain(|entity| world.__contains(handle::<W>(entity)));
        }
        newcomers.into_iter().for_each(|entity| settled.push(entity));
    }

    /// Puts living entities in order. They must come in storage order.
    pub(crate) fn sort(&self, world: &W, entities: &mut Vec<u64>) {
        let (mut known, mut newcomers) = (Vec::with_capacity(entities.len()), Vec::new());
        let settled = self.settled();
        for entity in entities.drain(..) {
            match settled.position(entity) {
                Some(position) => known.push(position as u32),
                None => newcomers.push(entity),
            }
        }
        if !known.is_sorted() {
            radsort::sort(&mut known);
        }
        self.sort_newcomers(world, &settled, &mut newcomers);
        entities.extend(known.into_iter().map(|position| settled.as_slice()[position as usize]));
        entities.append(&mut newcomers);
    }

    /// As [`sort`](Self::sort), for any handles in any order. Stale ones come last, as they came.
    pub(crate) fn sort_any(&self, world: &W, entities: &mut [W::Entity]) {
        let settled = self.settled();
        let living = entities.iter().filter(|&&entity| world.__contains(entity)).map(|&it| number::<W>(it));
        let mut newcomers = Vec::from_iter(living.filter(|&entity| !settled.contains(entity)));
        newcomers.sort_unstable();
        newcomers.dedup();
        // Only those of unknown birth need their storage order, which takes a pass over the world.
        if newcomers.iter().filter(|&&it| world.__birth(handle::<W>(it)).is_none()).nth(1).is_some() {
            let wanted = std::mem::take(&mut newcomers);
            world.__each_entity(&[], |entity, _| {
                newcomers.extend(wanted.binary_search(&number::<W>(entity)).map(|found| wanted[found]));
            });
        }
        self.sort_newcomers(world, &settled, &mut newcomers);
        let newcomers = HashMap::<_, _>::from_iter(newcomers.into_iter().zip(settled.as_slice().len()..));
        entities.sort_by_cached_key(|&entity| {
            let position = settled.position(number::<W>(entity)).filter(|_| world.__contains(entity));
            position.or_else(|| newcomers.get(&number::<W>(entity)).copied()).unwrap_or(usize::MAX)
        });
    }

    /// The place of each entity that counts.
    pub(crate) fn places(&self, world: &W) -> Places {
        let settled = self.settled();
        let (mut places, mut newcomers) = self.settled_places(world, &settled);
        self.sort_newcomers(world, &settled, &mut newcomers);
        places.add_newcomers(newcomers);
        places
    }

    /// The places of the settled entities, and the newcomers in storage order.
    fn settled_places(&self, world: &W, settled: &EntityList) -> (Places, Vec<u64>) {
        let (mut places, mut newcomers) = (Places::with_room_for(world.__len()), Vec::new());
        let mut is_placed = vec![false; settled.as_slice().len()];
        self.each_entity(world, |entity, counts| {
            places.note_living(entity);
            match settled.position(entity) {
                Some(position) => is_placed[position] = counts,
                None if counts => newcomers.push(entity),
                None => {}
            }
        });
        let placed = settled.as_slice().iter().zip(is_placed).filter(|(_, is_placed)| *is_placed);
        places.add_settled(placed.map(|(entity, _)| *entity));
        (places, newcomers)
    }

    /// No key depends on which other entities are sorted, so every `find` agrees with [`places`](Self::places).
    fn sort_newcomers(&self, world: &W, settled: &EntityList, newcomers: &mut [u64]) {
        if newcomers.len() < 2 {
            return;
        }
        let mut hasher = PartHasher::default();
        let mut keyed =
            Vec::from_iter(newcomers.iter().map(|&it| (self.content(&mut hasher, world, it), it)));
        keyed.sort_by_key(|(content, _)| *content);
        let mut wiring = None;
        for twins in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|twins| twins.len() > 1) {
            let (wired, hashes) = wiring.get_or_insert_with(|| self.wiring(world, settled));
            twins.sort_by_cached_key(|&(_, twin)| {
                let birth = world.__birth(handle::<W>(twin)).unwrap_or(u64::MAX);
                (wired.position(twin).map(|node| hashes[node]), birth)
            });
        }
        newcomers.iter_mut().zip(keyed).for_each(|(newcomer, (_, entity))| *newcomer = entity);
    }

    /// A hash of an entity's own components, without the handles in them.
    fn content(&self, hasher: &mut PartHasher, world: &W, entity: u64) -> u64 {
        let entity = handle::<W>(entity);
        let mut sum = u64::from(world.__is_disabled(entity, &[]));
        for &(component, name) in &self.counted {
            let mut add = |entry: Option<&str>, value: &dyn Dynamic| {
                let name = entry.map_or(name, |entry| hasher.hash_name(entry));
                sum = sum.wrapping_add(mix([name, hasher.hash(value).0]));
            };
            (component.slot.read)(world, entity, &mut |value| match component.is_rest() {
                true => each_entry(value, &mut |name, value| add(Some(name), value)),
                false => add(None, value),
            });
        }
        sum
    }

    /// All newcomers, each with a hash of what it points at and of what points at it. None if nothing points.
    fn wiring(&self, world: &W, settled: &EntityList) -> (EntityList, Vec<u64>) {
        let mut links = self.links(world);
        links.extend(hierarchy::links(world, |entity| self.counts(world, handle::<W>(entity))));
        if links.is_empty() {
            return Default::default();
        }
        let (places, newcomers) = self.settled_places(world, settled);
        let (newcomers, mut hasher) = (EntityList::from_iter(newcomers), PartHasher::default());
        let contents = newcomers.as_slice().iter().map(|&it| self.content(&mut hasher, world, it));
        let mut graph = Graph::new(contents.collect());
        let place = |entity: AnyEntity| places.get(entity).unwrap_or(u64::MAX);
        for Link { from, label, to } in links {
            match (newcomers.position(from.0), newcomers.position(to.0)) {
                (Some(from), Some(to)) => graph.link(from, label, to),
                (Some(from), None) => graph.add_content(from, mix([0, label, place(to)])),
                (None, Some(to)) => graph.add_content(to, mix([1, label, place(from)])),
                (None, None) => {}
            }
        }
        (newcomers, graph.into_hashes())
    }
}

/// For a counted component that the entity has. An empty map of the mods' components is as good as none.
#[inline]
fn counts_on<W: Engine>(component: Component<W>, world: &W, entity: W::Entity) -> bool {
    let mut counts = !component.is_rest();
    if !counts {
        (component.slot.read)(world, entity, &mut |map| counts = has_entries(map));
    }
    counts
}
