//! The methods of the global `world`.

use std::any::TypeId;
use std::sync::Arc;

use anno_lua::__private::{OpenStore, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE, Store, count_work};
use anno_lua::mlua::{
    BorrowedStr, Error, FromLuaMulti, Function, IntoLuaMulti, Lua, Result, UserData, UserDataMethods, Value,
    Variadic,
};

use super::entity;
use super::handles::CurrentEngine;
use super::session::{Session, unknown};
use crate::Engine;
use crate::engine::number;
use crate::mod_components::has_entries;

/// The names of the methods of `world`.
pub const METHODS: [&str; 8] =
    ["spawn", "despawn", "contains", "add", "remove", "find", "add_system", "remove_system"];

/// Sets the global `world`, and has the handles in fields, arguments and events belong to it.
#[allow(clippy::arc_with_non_send_sync, reason = "it must be both with mlua's `send` feature")]
pub(super) fn open<W: Engine>(lua: &Lua, session: Session<W>) -> Result<(Arc<Session<W>>, OpenStore)> {
    let session = Arc::new(session);
    let opened = session.entities.open(lua, entity::methods(lua, &session)?)?;
    session.entities.make_current(lua)?;
    lua.set_app_data(CurrentEngine(TypeId::of::<W>()));
    lua.globals().set("world", World(session.clone(), opened.clone()))?;
    Ok((session, opened))
}

struct World<W: Engine>(Arc<Session<W>>, #[allow(dead_code, reason = "it is only kept alive")] OpenStore);

impl<W: Engine> UserData for World<W> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        add_method(methods, "spawn", |lua, session, (components, changes): (Value, Value)| {
            session.check_can_change()?;
            count_work(lua, 4 * PRICE_OF_GENERAL_PATH);
            let blueprint = session.blueprint(lua, &components, &changes)?;
            session.entity_to_lua(lua, session.storage.spawn(&blueprint)?)
        });
        add_method(methods, "despawn", |lua, session, entity: Value| {
            session.check_can_change()?;
            let entity = session.entity_from_lua(lua, &entity)?;
            count_work(lua, PRICE_OF_GENERAL_PATH);
            session.storage.check_alive(entity)?;
            session.storage.despawn(entity)
        });
        add_method(methods, "contains", |lua, session, entity: Value| {
            let entity = session.entity_from_lua(lua, &entity)?;
            session.storage.contains(number::<W>(entity))
        });
        add_method(methods, "add", |lua, session, (entity, name, value): (Value, BorrowedStr, Value)| {
            let value = if value.is_nil() { Value::Table(lua.create_table()?) } else { value };
            session.set(lua, session.entity_from_lua(lua, &entity)?, &name, value)
        });
        add_method(methods, "remove", |lua, session, (entity, name): (Value, BorrowedStr)| {
            session.set(lua, session.entity_from_lua(lua, &entity)?, &name, Value::Nil)
        });
        add_method(methods, "find", |lua, session, names: Variadic<BorrowedStr>| find(lua, session, &names));
        add_method(methods, "add_system", |_, session, (name, system): (String, Function)| {
            session.systems.add(name, system)
        });
        add_method(methods, "remove_system", |_, session, name: String| session.systems.remove(&name));
        methods.add_meta_function("__index", |_, (_, name): (Value, BorrowedStr)| {
            Err::<(), _>(unknown("method of the world", &name, METHODS.into_iter()))
        });
    }
}

/// As mlua's `add_method`, with a message that a modder understands for a call with a dot.
fn add_method<W: Engine, A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
    methods: &mut impl UserDataMethods<World<W>>,
    name: &'static str,
    method: fn(&Lua, &Session<W>, A) -> Result<R>,
) {
    methods.add_function(name, move |lua, (world, arguments): (Value, A)| {
        let world = world.as_userdata().and_then(|world| world.borrow::<World<W>>().ok());
        let with_a_dot =
            || Error::runtime(format!("`world:{name}` is called with a colon, and not with a dot"));
        method(lua, &world.ok_or_else(with_a_dot)?.0, arguments)
    });
}

/// The loop holds handles and no borrow, which is what lets it change the world.
fn find<W: Engine>(lua: &Lua, session: &Session<W>, names: &[BorrowedStr]) -> Result<Function> {
    let (storage, keys) = (&session.storage, names.iter().map(|name| session.key_of(name)));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let Some((first, later)) = keys.split_first() else {
        return Err(Error::runtime("`find` needs the name of at least one component"));
    };
    // If the first name is a key in the mods' map, having that map is not enough, so check it too.
    let (to_check, mut matches) = (if first.key.is_some() { &keys } else { later }, Vec::new());
    let (component, mut visited) = (storage.components[first.component as usize], 0);
    // During play, neither the result nor the work may depend on what only this peer has.
    let order = storage.order.as_ref().filter(|_| !session.is_read_only && !component.is_counted());
    storage.world(|world| {
        (component.slot.each)(world, &mut |entity, value| {
            let is_left_over = component.is_rest() && !has_entries(value);
            if is_left_over || order.is_some_and(|order| !order.is_shared(world, entity)) {
                return;
            }
            visited += 1;
            if to_check.iter().all(|&component_key| storage.is_on(world, entity, component_key)) {
                matches.push(number::<W>(entity));
            }
        });
    })?;
    count_work(
        lua,
        4 * PRICE_OF_GENERAL_PATH + visited * (1 + 2 * to_check.len()) + matches.len() * PRICE_OF_VALUE / 2,
    );
    // Storage order depends on components that only one peer may have.
    match &storage.order {
        Some(order) => storage.world(|world| order.sort(world, &mut matches))?,
        None => matches.sort_unstable_by_key(|&entity| entity as u32),
    }
    let numbers =
        keys.iter().map(|component_key| component_key.key.is_none().then_some(component_key.component));
    let columns: Vec<_> = names.iter().map(|name| &**name).zip(numbers).collect();
    session.entities.rows(lua, &columns, &matches)
}
