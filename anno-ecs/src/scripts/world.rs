//! The methods of the global `world`.

use std::sync::Arc;

use anno_lua::mlua::{
    BorrowedStr, Error, Function, IntoLua, Lua, MultiValue, Result, UserData, UserDataMethods, Value,
    Variadic,
};

use super::entity;
use super::session::{Session, unknown};
use crate::Engine;
use crate::components::Component;

const METHODS: [&str; 8] =
    ["spawn", "despawn", "contains", "add", "remove", "find", "add_system", "remove_system"];

pub(super) struct World<W: Engine>(pub(super) Arc<Session<W>>);

impl<W: Engine> UserData for World<W> {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("spawn", |lua, Self(session), (components, changes): (Value, Value)| {
            let blueprint = session.blueprint(lua, &components, &changes)?;
            entity::to_lua(lua, session, session.world_mut(|world| blueprint.spawn(world))?)
        });
        methods.add_method("despawn", |_, Self(session), entity: Value| {
            let entity = entity::from_lua(session, &entity)?;
            session.check_alive(entity)?;
            session.world_mut(|world| world.__despawn(entity)).map(drop)
        });
        methods.add_method("contains", |_, Self(session), entity: Value| {
            let entity = entity::from_lua(session, &entity)?;
            session.world(|world| world.__contains(entity))
        });
        methods.add_method(
            "add",
            |lua, Self(session), (entity, name, value): (Value, BorrowedStr, Value)| {
                let value = if value.is_nil() { Value::Table(lua.create_table()?) } else { value };
                entity::set(lua, session, entity::from_lua(session, &entity)?, &name, value)
            },
        );
        methods.add_method("remove", |lua, Self(session), (entity, name): (Value, BorrowedStr)| {
            entity::set(lua, session, entity::from_lua(session, &entity)?, &name, Value::Nil)
        });
        methods.add_method("find", |lua, Self(session), names: Variadic<BorrowedStr>| {
            find(
                lua,
                session.clone(),
                names.iter().map(|name| session.component(name)).collect::<Result<_>>()?,
            )
        });
        methods.add_method("add_system", |_, Self(session), (name, system): (String, Function)| {
            // A script that is run again replaces its systems and keeps their order.
            let systems = &mut session.state().systems;
            match systems.iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) => *known = system,
                None => systems.push((name, system)),
            }
            Ok(())
        });
        methods.add_method("remove_system", |_, Self(session), name: String| {
            let systems = &mut session.state().systems;
            let position = systems.iter().position(|(known, _)| *known == name);
            let known = systems.iter().map(|(known, _)| &**known);
            systems.remove(position.ok_or_else(|| unknown("system", &name, known))?);
            Ok(())
        });
        methods.add_meta_function("__index", |_, (_, name): (Value, BorrowedStr)| {
            Err::<(), _>(unknown("method of the world", &name, METHODS.into_iter()))
        });
    }
}

/// The loop holds handles and no borrow, which is what lets it change the world.
fn find<W: Engine>(lua: &Lua, session: Arc<Session<W>>, wanted: Vec<Component<W>>) -> Result<Function> {
    let Some((first, rest)) = wanted.split_first() else {
        return Err(Error::runtime("`find` needs the name of at least one component"));
    };
    let mut matches = Vec::new();
    session.world(|world| {
        (first.slot.each)(world, &mut |entity, _| {
            matches.extend(rest.iter().all(|component| component.is_on(world, entity)).then_some(entity));
        });
    })?;
    // Storage order depends on components that only one peer may have.
    matches.sort_unstable_by_key(|&entity| W::__id(entity));
    let mut matches = matches.into_iter();
    lua.create_function_mut(move |lua, ()| {
        let next = session.world(|world| {
            matches.find(|&entity| wanted.iter().all(|component| component.is_on(world, entity)))
        })?;
        let Some(next) = next else { return Ok(MultiValue::new()) };
        let components =
            wanted.iter().map(|&component| entity::view(&session, next, component).into_lua(lua));
        [entity::to_lua(lua, &session, next)].into_iter().chain(components).collect()
    })
}
