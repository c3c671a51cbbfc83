//! The entities of a [`Store`] as Lua values, with views of their components. `anno-ecs` is built on this.
//!
//! This module is in `anno-lua` because entities are nodes in the same tree as views.

use std::sync::Arc;

use anno_core::__private::object::AnyObject;
use anno_core::Segment;
use mlua::{AnyUserData, Error, Function, Lua, Result, Value};

use crate::address::Address;
use crate::members::{self, Members};
use crate::objects::WithEntities;
use crate::origin::{Origin, PrototypeSource, Root, Store, Values};
use crate::raw::ENTITY_MAKER;
use crate::raw::tree::{self, Sort};
use crate::view::{View, metatable};

/// Entities that are stale for ever get indices from here up, which no world reaches.
pub const FIRST_STALE_INDEX: u32 = 1 << 31;

/// The entities of one [`Store`]. Each is one Lua value for as long as a script holds it.
#[derive(Clone)]
pub struct Entities(Arc<Origin>);

/// The metamethods of an entity. A component that the store has a number for is read without them.
#[allow(missing_docs)]
pub struct EntityMethods {
    pub index: Function,
    pub new_index: Function,
    pub to_string: Function,
}

/// Keeps a store's entities usable in a Lua state. The metamethods must not hold it.
#[derive(Clone)]
pub struct OpenStore(#[allow(dead_code, reason = "it is only kept alive")] AnyUserData);

impl Entities {
    /// The entities of `store`, with no prototypes yet.
    pub fn new(store: Arc<dyn Store>) -> Self {
        let address = Arc::as_ptr(&store).addr();
        Self(Origin::new(Values::Store(store), address, PrototypeSource::None))
    }

    /// Makes the entities usable in a Lua state.
    pub fn open(&self, lua: &Lua, methods: EntityMethods) -> Result<OpenStore> {
        let EntityMethods { index, new_index, to_string } = methods;
        let methods = [("__index", index), ("__newindex", new_index), ("__tostring", to_string)];
        tree::open_store(lua, &self.0, View::hidden_metatable(lua, "Entity", methods)?, metatable)
            .map(OpenStore)
    }

    /// Makes the references in components lead to the prototypes of `data`, in old views too.
    pub fn set_prototypes(&self, data: &View) {
        self.0
            .set_prototypes(data.0.origin.prototypes().map_or(PrototypeSource::None, PrototypeSource::Other));
    }

    /// Says that the game may have changed any component since scripts last ran.
    pub fn note_changed(&self) {
        self.0.forget_set_orders();
    }

    /// The Lua value of an entity, which need not exist.
    pub fn to_lua(&self, lua: &Lua, entity: u64) -> Result<Value> {
        tree::entity(lua, &self.0, entity).map(Value::UserData)
    }

    /// Sets the flag of each entity that Lua has a value or a view of. It may be one that scripts have let go of.
    pub fn flag_known(&self, lua: &Lua, entities: &mut [(u64, bool)]) -> Result<()> {
        tree::flag_entities(lua, &self.0, entities)
    }

    /// The objects of a Lua state whose types can hold an entity, with some that scripts have let go of.
    pub fn objects_that_hold_any(lua: &Lua) -> Vec<AnyObject> {
        WithEntities::of(lua).objects
    }

    /// Makes each entity that Lua has stale for ever, apart from those that are `spared`. It is for an engine that has
    /// begun to give out its handles again. Gives the old and the new number of each.
    pub fn make_stale(&self, lua: &Lua, spared: &dyn Fn(u64) -> bool) -> Result<Vec<(u64, u64)>> {
        // An entity that only an object holds gets a Lua value for now, so that it becomes stale with the others.
        let objects = WithEntities::of(lua);
        let _held = lua.create_table_from(
            objects.entities().into_iter().filter_map(|it| Some((self.to_lua(lua, it).ok()?, true))),
        )?;
        // The new numbers must differ, since the entities may be keys.
        let (mut last, mut stale) = (FIRST_STALE_INDEX, Vec::new());
        tree::renumber(lua, &self.0, &mut |entity| {
            // The engines' own placeholders have the highest index.
            last = last.max(entity as u32 % u32::MAX);
            entity
        })?;
        tree::renumber(lua, &self.0, &mut |entity| {
            if entity as u32 >= FIRST_STALE_INDEX || spared(entity) {
                return entity;
            }
            last = last.saturating_add(1);
            let number = 1 << 32 | u64::from(last);
            stale.push((entity, number));
            number
        })?;
        objects.renumber(lua, &stale);
        Ok(stale)
    }

    /// Has entities, with all their views and the objects that hold them, go by other numbers. Each pair is an old number, and one that none has had.
    pub fn renumber(&self, lua: &Lua, pairs: &[(u64, u64)]) -> Result<()> {
        tree::renumber_some(lua, &self.0, pairs)?;
        if !pairs.is_empty() {
            WithEntities::of(lua).renumber(lua, pairs);
        }
        Ok(())
    }

    /// Assigns the property `name` of an entity. Gives `None` if entities have no such method or property.
    pub fn set_member(lua: &Lua, entity: &Value, name: &str, value: &Value) -> Option<Result<()>> {
        members::is_a_name(lua, name)
            .then(|| Members::of_entities(lua).set(lua, name, (entity, value)))
            .flatten()
    }

    /// `error` says that no component is named `name`. If that is nearly a method or a property, this says so instead.
    pub fn or_misspelt(lua: &Lua, name: &str, error: Error) -> Error {
        Members::of_entities(lua).or_misspelt(lua, name, error)
    }

    /// Whether the game has declared a component of this name.
    pub(crate) fn has_component(&self, name: &str) -> bool {
        self.0.store().is_some_and(|store| store.component(name).is_some())
    }

    /// If `value` is an entity, its store's `Entities` and its number.
    pub fn of(lua: &Lua, value: &Value) -> Result<Option<(Self, u64)>> {
        Ok(tree::address(lua, value, Sort::Entity)?.map(|entity| (Self(entity.origin), entity.root.entity)))
    }

    /// A view of one component, or of the entry `key` in it.
    pub fn view(&self, entity: u64, component: u32, key: Option<&str>) -> View {
        let path = key.map(Segment::Name).into_iter().collect();
        View(Address { path, ..Address::of_root(self.0.clone(), Root { entity, component }) })
    }

    /// The entities that the handles in fields, arguments and events belong to.
    pub fn current(lua: &Lua) -> Option<Self> {
        Origin::current_store(lua).map(Self)
    }

    /// Makes these the [current](Self::current) entities of a Lua state, in place of any others.
    pub fn make_current(&self, lua: &Lua) -> Result<()> {
        let entities = self.clone();
        let maker = lua.create_function(move |lua, (index, generation): (u32, u32)| {
            entities.to_lua(lua, u64::from(generation) << 32 | u64::from(index))
        })?;
        lua.set_named_registry_value(&ENTITY_MAKER.to_string_lossy(), maker)?;
        tree::make_current(lua, &self.0)?;
        self.0.make_current_store(lua)
    }

    pub(crate) fn holds(&self, view: &Address) -> bool {
        Arc::ptr_eq(&self.0, &view.origin)
    }

    pub(crate) fn view_by_name(&self, entity: u64, name: &str) -> Option<View> {
        let store = self.0.store()?;
        let declared = store.component(name).map(|component| self.view(entity, component, None));
        declared.or_else(|| Some(self.view(entity, store.rest()?, Some(name))))
    }

    /// An iterator for a `for` loop. It gives each of `entities` that has all the `columns` when its turn
    /// comes, with their values. A column is a component's name, and the store's number for it if it has one.
    pub fn rows(&self, lua: &Lua, columns: &[(&str, Option<u32>)], entities: &[u64]) -> Result<Function> {
        crate::iterators::wrapped(lua, tree::rows(lua, &self.0, columns, entities)?)
    }
}

impl PartialEq for Entities {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
