//! Entities and their components in Lua.

use std::sync::Arc;

use anno_core::dynamic::Dynamic;
use anno_core::{Path, Segment};
use anno_lua::mlua::{BorrowedStr, Error, IntoLua, Lua, Result, UserData, UserDataMethods, Value};
use anno_lua::view::{Owner, View};

use super::session::Session;
use crate::Engine;
use crate::components::Component;
use crate::engine::label;

struct Entity<W: Engine> {
    session: Arc<Session<W>>,
    handle: W::Entity,
}

impl<W: Engine> UserData for Entity<W> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method("__index", |lua, Self { session, handle }, name: BorrowedStr| {
            let component = session.component(&name)?;
            if session.world(|world| component.is_on(world, *handle))? {
                return view(session, *handle, component).into_lua(lua);
            }
            session.check_alive(*handle).map(|()| Value::Nil)
        });
        methods.add_meta_method("__newindex", |lua, this, (name, value): (BorrowedStr, Value)| {
            set(lua, &this.session, this.handle, &name, value)
        });
        methods.add_meta_method("__tostring", |_, this, ()| this.text());
    }
}

impl<W: Engine> Entity<W> {
    /// Printing is how a modder looks for a fault, so it works on a stale handle too.
    fn text(&self) -> Result<String> {
        let Self { session, handle } = self;
        let name = format!("entity {}", label(W::__id(*handle)));
        let present = session.world(|world| {
            let present = session.components.iter().filter(|component| component.is_on(world, *handle));
            world.__contains(*handle).then(|| present.copied().collect::<Vec<_>>())
        });
        let Ok(present) = present else { return Ok(name) };
        let Some(present) = present else { return Ok(name + " (despawned)") };
        let components = present.into_iter().map(|component| {
            Ok(format!("{} = {}", component.name(), view(session, *handle, component).to_text()?))
        });
        Ok(format!("{name} {{{}}}", components.collect::<Result<Vec<_>>>()?.join(", ")))
    }
}

pub(super) fn to_lua<W: Engine>(lua: &Lua, session: &Arc<Session<W>>, handle: W::Entity) -> Result<Value> {
    // A string, because not every Lua has a number that holds 64 bits.
    let (index, generation) = W::__id(handle);
    let key = lua.create_string([index.to_le_bytes(), generation.to_le_bytes()].as_flattened())?;
    let mut entity: Value = session.entities.raw_get(&key)?;
    if entity.is_nil() {
        entity = Entity { session: session.clone(), handle }.into_lua(lua)?;
        session.entities.raw_set(key, &entity)?;
    }
    Ok(entity)
}

pub(super) fn from_lua<W: Engine>(session: &Arc<Session<W>>, value: &Value) -> Result<W::Entity> {
    let own = |entity: &Entity<W>| Arc::ptr_eq(&entity.session, session).then_some(entity.handle);
    match value.as_userdata().and_then(|userdata| userdata.borrow_scoped(own).ok()) {
        Some(Some(handle)) => Ok(handle),
        Some(None) => Err(Error::runtime("this entity belongs to another world")),
        None => Err(Error::runtime(format!("expected an entity, found {}", value.type_name()))),
    }
}

/// Adds or replaces a component, or with nil removes it.
pub(super) fn set<W: Engine>(
    lua: &Lua,
    session: &Arc<Session<W>>,
    entity: W::Entity,
    name: &str,
    value: Value,
) -> Result<()> {
    let component = session.component(name)?;
    session.check_alive(entity)?;
    if value.is_nil() || value.is_null() {
        return session.world_mut(|world| (component.slot.remove)(world, entity));
    }
    let components = Value::Table(lua.create_table_from([(name, &value)])?);
    let blueprint = session.blueprint(lua, &components, &Value::Nil)?;
    session.world_mut(|world| blueprint.insert(world, entity))?;
    view(session, entity, component).note_replaced(lua, &value);
    Ok(())
}

pub(super) fn view<W: Engine>(session: &Arc<Session<W>>, entity: W::Entity, component: Component<W>) -> View {
    let view = View::new(OnEntity { session: session.clone(), entity, component });
    match session.prototypes() {
        Some(prototypes) => view.with_prototypes(&prototypes),
        None => view,
    }
}

/// One component of one entity, which is looked up at each use because the engine moves it about.
struct OnEntity<W: Engine> {
    session: Arc<Session<W>>,
    entity: W::Entity,
    component: Component<W>,
}

impl<W: Engine> OnEntity<W> {
    fn check(&self, was_there: bool) -> Result<()> {
        if was_there {
            return Ok(());
        }
        self.session.check_alive(self.entity)?;
        let (entity, name) = (label(W::__id(self.entity)), self.component.name());
        Err(Error::runtime(format!("entity {entity} no longer has the component {name:?}")))
    }
}

impl<W: Engine> Owner for OnEntity<W> {
    fn read(&self, see: &mut dyn FnMut(&dyn Dynamic)) -> Result<()> {
        self.check(self.session.world(|world| (self.component.slot.read)(world, self.entity, see))?)
    }

    fn write(&self, change: &mut dyn FnMut(&mut dyn Dynamic) -> bool) -> Result<()> {
        self.check(self.session.world_mut(|world| (self.component.slot.write)(world, self.entity, change))?)
    }

    fn path(&self) -> Path {
        Path::from_iter([Segment::Name(self.component.name())])
    }
}
