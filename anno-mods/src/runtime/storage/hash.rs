//! The checksum of a game during play. Neither addresses in Lua nor the engine's handles have a part in it.

use std::collections::HashMap;

use anno_checksum::__private::{Graph, PartHasher, mix};
use anno_checksum::Checksum;
use anno_core::dynamic::{AnyEntity, Dynamic};

use super::{Datum, ModState, Object};

/// The labels of links that no key of a table makes.
#[derive(Clone, Copy)]
enum Link {
    Root,
    Metatable,
    ViewedEntity,
    Entry,
    Key,
    Value,
}

/// Gathers the parts of a state as one graph, in which an entity is one node wherever it is kept.
#[derive(Default)]
pub(in crate::runtime) struct StateHasher {
    graph: Graph,
    hasher: PartHasher,
    /// The node of each entity, by its handle.
    entities: HashMap<u64, usize>,
}

impl StateHasher {
    /// Adds a reflected value, under a name that no mod can have.
    pub(in crate::runtime) fn add_value(&mut self, name: &str, value: &dyn Dynamic) {
        let name = self.hasher.hash(&format!("/{name}")).0;
        let (hash, entities) = self.hasher.hash(value);
        let (node, entities) = (self.graph.add(mix([name, hash])), entities.to_vec());
        for (entity, place) in entities.into_iter().zip(0..) {
            let entity = self.entity(entity);
            self.graph.link(node, place, entity);
        }
    }

    pub(in crate::runtime) fn add_mod(&mut self, name: &str, state: &ModState) {
        let nodes: Vec<_> = state.objects.iter().map(|object| self.node(object)).collect();
        let root = self.graph.add(self.hasher.hash(&(name.to_owned(), state.is_off, state.random)).0);
        self.graph.link(root, Link::Root as u64, nodes[0]);
        for (object, &node) in state.objects.iter().zip(&nodes) {
            let Object::Table { entries, metatable } = object else { continue };
            metatable.inspect(|&metatable| self.graph.link(node, Link::Metatable as u64, nodes[metatable]));
            entries.iter().for_each(|entry| self.add_entry(node, entry, &nodes));
        }
    }

    fn add_entry(&mut self, table: usize, entry: &(Datum, Datum), nodes: &[usize]) {
        match entry {
            (Datum::Object(key), Datum::Object(value)) => {
                let entry = self.graph.add(0);
                self.graph.link(table, Link::Entry as u64, entry);
                self.graph.link(entry, Link::Key as u64, nodes[*key]);
                self.graph.link(entry, Link::Value as u64, nodes[*value]);
            }
            (Datum::Object(key), value) => {
                self.graph.link(table, mix([Link::Key as u64, self.hasher.hash(value).0]), nodes[*key]);
            }
            (key, Datum::Object(value)) => self.graph.link(table, self.hasher.hash(key).0, nodes[*value]),
            // The sign of a NaN differs between processors.
            (key, Datum::NotANumber(_)) => self.graph.add_content(table, self.hasher.hash(key).0),
            scalars => self.graph.add_content(table, self.hasher.hash(scalars).0),
        }
    }

    fn node(&mut self, object: &Object) -> usize {
        let viewed = match object {
            Object::Table { .. } => return self.graph.add(1),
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
    pub(in crate::runtime) fn finish<E>(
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
