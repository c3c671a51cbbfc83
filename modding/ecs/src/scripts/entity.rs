//! Entities and their components in Lua.

use std::sync::Arc;

use anno_core::{Path, Segment};
use anno_lua::__private::{
    Entities, EntityMethods, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE, Store, count_work, note_replaced,
    sort_of, view_text,
};
use anno_lua::mlua::{BorrowedStr, Error, IntoLua, Lua, Result, Value};
use anno_lua::view::View;

use super::session::Session;
use super::storage::ComponentKey;
use crate::Engine;
use crate::engine::{handle, number};
use crate::mod_components::each_entry;

pub(super) fn methods<W: Engine>(lua: &Lua, session: &Arc<Session<W>>) -> Result<EntityMethods> {
    let [for_index, for_new_index, for_text] = [(); 3].map(|()| session.clone());
    Ok(EntityMethods {
        index: lua.create_function(move |lua, (entity, name): (Value, BorrowedStr)| {
            for_index.get(lua, for_index.entity_from_lua(lua, &entity)?, &name)
        })?,
        new_index: lua.create_function(move |lua, (entity, name, value): (Value, BorrowedStr, Value)| {
            Entities::set_member(lua, &entity, &name, &value).unwrap_or_else(|| {
                for_new_index.set(lua, for_new_index.entity_from_lua(lua, &entity)?, &name, value)
            })
        })?,
        to_string: lua.create_function(move |lua, entity| {
            let text = for_text.text(for_text.entity_from_lua(lua, &entity)?)?;
            count_work(lua, PRICE_OF_GENERAL_PATH + PRICE_OF_VALUE * text.len());
            Ok(text)
        })?,
    })
}

/// The handle of an entity that a script has given, if it is one of `entities`.
pub(super) fn from_lua<W: Engine>(lua: &Lua, entities: &Entities, value: &Value) -> Result<W::Entity> {
    match Entities::of(lua, value)? {
        Some((home, entity)) if home == *entities => Ok(handle::<W>(entity)),
        Some(_) => Err(Error::runtime("this entity belongs to another world")),
        None => Err(Error::runtime(format!("expected an entity, found {}", sort_of(lua, value)?))),
    }
}

impl<W: Engine> Session<W> {
    pub(super) fn entity_to_lua(&self, lua: &Lua, entity: W::Entity) -> Result<Value> {
        self.entities.to_lua(lua, number::<W>(entity))
    }

    pub(super) fn entity_from_lua(&self, lua: &Lua, value: &Value) -> Result<W::Entity> {
        from_lua::<W>(lua, &self.entities, value)
    }

    fn view(&self, entity: W::Entity, component_key: ComponentKey<'_>) -> View {
        self.entities.view(number::<W>(entity), component_key.component, component_key.key)
    }

    /// `entity[name]`.
    fn get(&self, lua: &Lua, entity: W::Entity, name: &str) -> Result<Value> {
        count_work(lua, 2 * PRICE_OF_GENERAL_PATH);
        let component_key = self.key_of(name).map_err(|error| Entities::or_misspelt(lua, name, error))?;
        if self.storage.world(|world| self.storage.is_on(world, entity, component_key))? {
            return self.view(entity, component_key).into_lua(lua);
        }
        self.storage.check_alive(entity).map(|()| Value::Nil)
    }

    /// Adds or replaces a component, or with nil removes it.
    pub(super) fn set(&self, lua: &Lua, entity: W::Entity, name: &str, value: Value) -> Result<()> {
        self.check_can_change()?;
        count_work(lua, 4 * PRICE_OF_GENERAL_PATH);
        let component_key = self.key_of(name).map_err(|error| Entities::or_misspelt(lua, name, error))?;
        self.storage.check_alive(entity)?;
        if value.is_nil() || value.is_null() {
            self.storage.world_mut(|world| self.storage.remove(world, entity, component_key))?;
        } else {
            let components = Value::Table(lua.create_table_from([(name, &value)])?);
            let blueprint = self.blueprint(lua, &components, &Value::Nil)?;
            self.storage.world_mut(|world| blueprint.insert(world, entity))?;
        }
        note_replaced(&self.view(entity, component_key), lua, &value);
        Ok(())
    }

    /// Printing is how a modder looks for a fault, so it works on a stale handle too.
    fn text(&self, entity: W::Entity) -> Result<String> {
        let name = self.storage.name(entity);
        match self.storage.contains(number::<W>(entity)) {
            Ok(true) => {}
            Ok(false) => return Ok(name + " (despawned)"),
            Err(_) => return Ok(name),
        }
        let mut names = Vec::<String>::new();
        for (component, index) in self.storage.components.iter().zip(0..) {
            self.storage.read(number::<W>(entity), index, &mut |value| {
                if component.is_rest() {
                    each_entry(value, &mut |name, _| names.push(name.into()));
                } else {
                    names.push(component.name().into());
                }
            })?;
        }
        let component = |name: &String| {
            Ok(format!(
                "{} = {}",
                Path::from_iter([Segment::Name(name)]),
                view_text(&self.view(entity, self.key_of(name)?))?
            ))
        };
        Ok(format!("{name} {{{}}}", names.iter().map(component).collect::<Result<Vec<_>>>()?.join(", ")))
    }
}
