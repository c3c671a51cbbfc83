//! The checksum of a game during play. Neither addresses in Lua nor the engine's handles have a part in it.

use std::collections::HashMap;

use anno_checksum::__private::{Graph, PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::__private::AnyEntity;
use anno_core::dynamic::Dynamic;

use super::{Datum, ModState, Object};

/// The labels of links.
#[derive(Clone, Copy)]
enum Link {
    Root,
    Metatable,
    ViewedEntity,
    Key,
    Value,
}

/// Gathers the parts of a state as one graph, in which an entity is one node wherever it is kept.
#[derive(Default)]
pub(crate) struct StateHasher {
    graph: Graph,
    hasher: PartHasher,
    /// The node of each entity, by its handle.
    entities: HashMap<u64, usize>,
}

impl StateHasher {
    /// Adds a reflected value, under a name that no mod can have.
    pub(crate) fn add_value(&mut self, name: &str, value: &dyn Dynamic) {
        let name = self.hasher.hash(&format!("/{name}")).0;
        let (hash, entities) = self.hasher.hash(value);
        let (node, entities) = (self.graph.add(mix([name, hash])), entities.to_vec());
        for (entity, place) in entities.into_iter().zip(0..) {
            let entity = self.entity(entity);
            self.graph.link(node, place, entity);
        }
    }

    pub(crate) fn add_mod(&mut self, name: &str, state: &ModState) {
        let nodes: Vec<_> = state.objects.iter().map(|object| self.node(object)).collect();
        let root = self.graph.add(self.hasher.hash(&(name.to_owned(), state.is_off, state.random)).0);
        self.graph.link(root, Link::Root as u64, nodes[0]);
        for (object, &node) in state.objects.iter().zip(&nodes) {
            let Object::Table { entries, metatable, .. } = object else { continue };
            metatable.inspect(|&metatable| self.graph.link(node, Link::Metatable as u64, nodes[metatable]));
            (0..).zip(entries).for_each(|(place, entry)| self.add_entry(node, place, entry, &nodes));
        }
    }

    fn add_entry(&mut self, table: usize, place: u64, (key, value): &(Datum, Datum), nodes: &[usize]) {
        for (datum, link) in [(key, Link::Key), (value, Link::Value)] {
            let label = mix([link as u64, place]);
            match datum {
                Datum::Object(object) => self.graph.link(table, label, nodes[*object]),
                // The sign of a NaN differs between processors.
                Datum::NotANumber(_) => self.graph.add_content(table, label),
                scalar => self.graph.add_content(table, mix([label, self.hasher.hash(scalar).0])),
            }
        }
    }

    fn node(&mut self, object: &Object) -> usize {
        let viewed = match object {
            Object::Table { length, .. } => return self.graph.add(mix([1, (*length).into()])),
            Object::Entity(entity) => return self.entity(*entity),
            Object::Component { entity, .. } => Some(self.entity(*entity)),
            Object::Prototypes { .. } | Object::Gone => None,
        };
        let node = self.graph.add(self.hasher.hash(object).0);
        viewed.inspect(|&entity| self.graph.link(node, Link::ViewedEntity as u64, entity));
        node
    }

    fn entity(&mut self, entity: AnyEntity) -> usize {
        *self.entities.entry(entity.0).or_insert_with(|| self.graph.add(2))
    }

    /// `content_of` gives the hash of an entity's components.
    pub(crate) fn finish<E>(
        mut self,
        mut content_of: impl FnMut(AnyEntity) -> Result<u64, E>,
    ) -> Result<Checksum, E> {
        for (entity, node) in self.entities {
            self.graph.add_content(node, content_of(AnyEntity(entity))?);
        }
        let mut hashes = self.graph.into_hashes();
        hashes.sort_unstable();
        Ok(anno_checksum::of(&hashes))
    }
}
