//! Objects as Lua values: the values of a type with `#[anno(object)]`.
//!
//! An object is a userdata that stands for a value of the game's, which never changes. Equal values are one Lua value, so an object
//! can be compared and be a key. Each type has a metatable, through which scripts find its [members](crate::members).

use std::any::TypeId;
use std::collections::HashMap;

use anno_core::__private::AnyEntity;
use anno_core::__private::edit::inspect;
use anno_core::__private::object::{AnyObject, check_parts, type_name};
use anno_core::__private::remap::Remapper;
use anno_core::Reflect;
use anno_core::shape::Shape;
use mlua::{Error, Function, Lua, Result, Table, Value};

use crate::members::Members;
use crate::raw::object;
use crate::raw::tree::{self, Sort};
use crate::work::{self, BYTES_IN_A_UNIT, PRICE_OF_GENERAL_PATH, PRICE_OF_VALUE};

/// What a Lua state that is prepared for objects knows of them.
struct Types {
    /// The general path of each metamethod.
    general: [(&'static str, Function); 3],
    /// The types that have been [declared](declare) by their names, with their metatables.
    declared: HashMap<String, (&'static Shape, Table)>,
}

fn new_metatable(lua: &Lua, name: &str, general: &[(&'static str, Function)]) -> Result<Table> {
    let metatable = lua.create_table_from(general.iter().cloned())?;
    metatable.raw_set(if cfg!(feature = "luau") { "__type" } else { "__name" }, name)?;
    metatable.raw_set("__metatable", false)?;
    Ok(metatable)
}

/// Prepares a Lua state for objects, unless it has been.
pub(crate) fn prepare(lua: &Lua) -> Result<()> {
    if lua.app_data_ref::<Types>().is_none() {
        let general = [
            ("__index", lua.create_function(index)?),
            ("__newindex", lua.create_function(new_index)?),
            ("__tostring", lua.create_function(text)?),
        ];
        object::add_metatable(lua, None, &new_metatable(lua, "Object", &general)?)?;
        lua.set_app_data(Types { general, declared: HashMap::new() });
    }
    Ok(())
}

/// Has a save find this object type by its name. Gives its metatable.
pub(crate) fn declare(lua: &Lua, shape: &'static Shape) -> Result<Table> {
    prepare(lua)?;
    let name = type_name(shape);
    let known = lua.app_data_ref::<Types>().and_then(|types| types.declared.get(&name).cloned());
    match known {
        Some((other, metatable)) if other.id() == shape.id() => return Ok(metatable),
        Some(_) => return Err(Error::runtime(format!("two types of object are named `{name}`; rename one"))),
        None => check_parts(shape).map_err(Error::runtime)?,
    }
    let metatable = new_metatable(lua, &name, &general_metamethods(lua))?;
    object::add_metatable(lua, Some(shape), &metatable)?;
    lua.app_data_mut::<Types>().map(|mut types| types.declared.insert(name, (shape, metatable.clone())));
    Ok(metatable)
}

/// `__index`, `__newindex` and `__tostring`, in a state that is prepared.
pub(crate) fn general_metamethods(lua: &Lua) -> [(&'static str, Function); 3] {
    lua.app_data_ref::<Types>().expect("the state has been prepared").general.clone()
}

/// The declared object type that has this name.
pub fn object_type(lua: &Lua, name: &str) -> Option<&'static Shape> {
    Some(lua.app_data_ref::<Types>()?.declared.get(name)?.0)
}

/// The Lua value of an object. It costs the same work whether or not Lua has it already.
pub(crate) fn to_lua(lua: &Lua, object: &AnyObject) -> Result<Value> {
    prepare(lua)?;
    let identity = object.identity();
    work::count(lua, PRICE_OF_GENERAL_PATH + identity.len() / BYTES_IN_A_UNIT);
    object::to_lua(lua, &identity, object)
}

/// What a message calls a value that was not wanted. A modder knows no userdata, but objects, views and entities.
pub fn sort_of(lua: &Lua, value: &Value) -> Result<String> {
    Ok(if let Some(object) = object::of(lua, value)? {
        format!("an object of type {}", type_name(object.value().shape()))
    } else if let Some(view) = tree::address(lua, value, Sort::View)? {
        let name = view.look(|place| type_name(place.value().shape()));
        name.map_or_else(|_| "a view".into(), |name| format!("a view of type {name}"))
    } else {
        tree::address(lua, value, Sort::Entity)?.map_or(value.type_name(), |_| "an entity").into()
    })
}

fn required(lua: &Lua, value: &Value) -> Result<AnyObject> {
    work::count(lua, 2 * PRICE_OF_GENERAL_PATH);
    object::of(lua, value)?
        .ok_or_else(|| Error::runtime(format!("expected an object, found {}", value.type_name())))
}

/// Runs `use_member` on the object's members, with the key as a name. It gives `None` if that is none of them.
fn with_member<R>(
    lua: &Lua,
    (value, key): (&Value, &Value),
    use_member: impl FnOnce(&Members, &str) -> Option<Result<R>>,
) -> Result<R> {
    let object = required(lua, value)?;
    let (members, name) =
        (Members::of(lua, object.value()), key.as_string().and_then(|name| name.to_str().ok()));
    name.and_then(|name| use_member(&members, &name))
        .unwrap_or_else(|| Err(members.unknown(lua, &type_name(object.value().shape()), key)))
}

fn index(lua: &Lua, (object, key): (Value, Value)) -> Result<Value> {
    with_member(lua, (&object, &key), |members, name| members.get(&object, name))
}

fn new_index(lua: &Lua, (object, key, value): (Value, Value, Value)) -> Result<()> {
    with_member(lua, (&object, &key), |members, name| members.set(lua, name, (&object, value)))
}

/// What `tostring` gives, which is the same on every peer.
pub fn object_text(object: &AnyObject) -> String {
    inspect(object.value(), &[], 1, crate::place_text::text).expect("an empty path leads to the value")
}

fn text(lua: &Lua, object: Value) -> Result<String> {
    let text = object_text(&required(lua, &object)?);
    work::count(lua, PRICE_OF_VALUE * text.len());
    Ok(text)
}

/// The objects of a Lua state that hold entities.
pub(crate) struct WithEntities {
    pub(crate) objects: Vec<AnyObject>,
    /// For each type that has been met, how to find its entities, if it can hold any.
    finders: HashMap<TypeId, Option<Remapper>>,
}

impl WithEntities {
    pub(crate) fn of(lua: &Lua) -> Self {
        let mut finders = HashMap::new();
        let mut objects = object::with_all(lua, |all| Vec::from_iter(all.objects())).unwrap_or_default();
        objects.retain(|object| {
            let shape = object.value().shape();
            let holds_any = || shape.reachable().iter().any(|held| held.id() == AnyEntity::SHAPE.id());
            finders
                .entry(shape.id())
                .or_insert_with(|| holds_any().then(|| Remapper::of_entities(shape)))
                .is_some()
        });
        Self { objects, finders }
    }

    /// Each object with what `renumber` makes of it.
    fn each_renumbered(
        &self,
        mut renumber: impl FnMut(u64) -> u64,
    ) -> impl Iterator<Item = (&AnyObject, AnyObject)> {
        self.objects.iter().filter_map(move |object| {
            let finder = self.finders.get(&object.value().shape().id())?.as_ref()?;
            Some((
                object,
                object.changed(|value| _ = finder.entities(value, &mut |old| AnyEntity(renumber(old.0)))),
            ))
        })
    }

    pub(crate) fn entities(&self) -> Vec<u64> {
        let mut entities = Vec::new();
        self.each_renumbered(|entity| *entities.push_mut(entity)).for_each(drop);
        entities
    }

    /// Has the objects follow their entities. Each pair is an entity's old number, and a new one that no entity has had.
    pub(crate) fn renumber(&self, lua: &Lua, pairs: &[(u64, u64)]) {
        if self.objects.is_empty() {
            return;
        }
        let numbers = HashMap::<_, _>::from_iter(pairs.iter().copied());
        for (old, new) in self.each_renumbered(|old| numbers.get(&old).copied().unwrap_or(old)) {
            object::with_all(lua, |all| all.replace(&old.identity(), new));
        }
    }
}
