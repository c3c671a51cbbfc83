//! Makes the Lua values of an API: its tables of functions, and the methods and properties of its types.

use std::any::Any;
use std::sync::Arc;

use anno_core::__private::api::{lineage, outer_table};
use anno_core::__private::object::type_name;
use anno_core::api::{Group, Interface, Owner};
use anno_core::shape::{Kind, Shape};
use mlua::{Error, Function, Lua, MultiValue, Result, Table, Value};

use super::bound::{Bound, Role, Shared};
use crate::entities::Entities;
use crate::library::extend_library;
use crate::members::{self, Class, Member, Members, Of};
use crate::{mistakes, objects, raw};

/// In a Lua state's data, the functions whose methods and properties it has.
struct Installed(Arc<dyn Any + Send + Sync>);

/// The functions and properties of one group in one Lua state.
#[derive(Default)]
struct Made {
    functions: Vec<(&'static str, Function)>,
    getters: Vec<(&'static str, Arc<Bound>)>,
    setters: Vec<(&'static str, Arc<Bound>)>,
    properties: Vec<(&'static str, Member)>,
}

impl Made {
    /// `home` is as in [`Bound`].
    fn new(lua: &Lua, shared: &Arc<Shared>, group: &Group, home: Option<&Table>) -> Result<Self> {
        let (name, home) = (group.name(&shared.name), home.map_or(0, |table| table.to_pointer().addr()));
        let bind = |function, role| {
            let bound = Bound::new(shared, (group.owner(), &name, home), function, role);
            let general = bound.clone();
            let general =
                lua.create_function(move |lua, given: MultiValue| general.call_with_any(lua, given))?;
            Ok::<_, Error>((raw::function::create(lua, &bound, general)?, bound))
        };
        let mut made = Self::default();
        for &function in group.functions() {
            made.functions.push((function.name(), bind(function, Role::Function)?.0));
        }
        for property in group.properties() {
            let (get, getter) = bind(property.getter(), Role::Getter)?;
            let (set, setter) =
                property.setter().map(|setter| bind(setter, Role::Setter)).transpose()?.unzip();
            made.getters.push((property.name(), getter));
            made.setters.extend(setter.map(|setter| (property.name(), setter)));
            made.properties.push((property.name(), Member::Property { get, set }));
        }
        Ok(made)
    }

    fn class(&self, name: String) -> Class {
        let methods = self.functions.iter().map(|(name, method)| (*name, Member::Method(method.clone())));
        Class { name, members: methods.chain(self.properties.iter().cloned()).collect() }
    }

    /// Adds a parent's members, except where this has one of the same name.
    fn inherit(&mut self, parent: &Self) {
        let own = self.class(String::new()).members;
        self.functions.extend(parent.functions.iter().filter(|it| !own.contains_key(it.0)).cloned());
        self.getters.extend(parent.getters.iter().filter(|it| !own.contains_key(it.0)).cloned());
        self.setters.extend(parent.setters.iter().filter(|it| !own.contains_key(it.0)).cloned());
        self.properties.extend(parent.properties.iter().filter(|it| !own.contains_key(it.0)).cloned());
    }
}

/// Gives objects, views and entities their methods and properties, unless they have these already. `more` are object
/// types that the interface does not mention.
pub(super) fn members(
    lua: &Lua,
    shared: &Arc<Shared>,
    interface: &Interface,
    more: &[&'static Shape],
) -> Result<()> {
    let is_done = |installed: &Installed| std::ptr::addr_eq(Arc::as_ptr(&installed.0), Arc::as_ptr(shared));
    if lua.app_data_ref::<Installed>().is_some_and(|installed| is_done(&installed)) {
        return more.iter().try_for_each(|shape| objects::declare(lua, shape).map(drop));
    }
    interface.__check(&shared.name).map_err(Error::runtime)?;
    extend_library(lua)?;
    let mut of_types = Vec::new();
    for group in interface.groups() {
        let of = match group.owner() {
            Owner::Object(shape) | Owner::View(shape) => Of::Type(shape.id()),
            Owner::Entity => Of::Entities,
            _ => continue,
        };
        let made = Made::new(lua, shared, group, None)?;
        if of == Of::Entities {
            refuse_names_of_components(lua, group)?;
        }
        members::add(lua, of, made.class(group.name(&shared.name)))?;
        of_types.push((of, made));
    }
    for &shape in interface.object_types().iter().chain(more) {
        let mut all = Made::default();
        for layer in lineage(shape) {
            of_types
                .iter()
                .filter(|(of, _)| *of == Of::Type(layer.id()))
                .for_each(|(_, made)| all.inherit(made));
        }
        add_fast_paths(lua, shape, &all)?;
    }
    lua.set_app_data(Installed(shared.clone()));
    Ok(())
}

fn refuse_names_of_components(lua: &Lua, group: &Group) -> Result<()> {
    let world = Entities::current(lua);
    if let Some(name) =
        group.names().find(|name| world.as_ref().is_some_and(|world| world.has_component(name)))
    {
        return Err(Error::runtime(format!(
            "entities have a component and a method or property `{name}`; rename one"
        )));
    }
    Ok(())
}

fn add_fast_paths(lua: &Lua, shape: &'static Shape, made: &Made) -> Result<()> {
    let metatable = objects::declare(lua, shape)?;
    let [(_, index), (_, new_index), _] = objects::general_metamethods(lua);
    metatable.raw_set("__newindex", raw::members::writer(lua, &made.setters, new_index)?)?;
    // What an untagged enum or an `Option` holds is known only from the value.
    let has_variants =
        lineage(shape).iter().any(|layer| matches!(layer.kind(), Kind::Enum(_) | Kind::Option(_)));
    if !made.getters.is_empty() || has_variants {
        return metatable
            .raw_set("__index", raw::members::reader(lua, &made.functions, &made.getters, index)?);
    }
    // Without properties, Lua can find a method with no call at all.
    let (methods, members) =
        (lua.create_table_from(made.functions.iter().cloned())?, Members::only(made.class(String::new())));
    let name = type_name(shape);
    let unknown = move |lua: &Lua, (_, key): (Value, Value)| Err::<(), _>(members.unknown(lua, &name, &key));
    methods.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(unknown)?)])?))?;
    metatable.raw_set("__index", methods)
}

/// The game's table of functions, with those inside it.
pub(super) fn tables(lua: &Lua, shared: &Arc<Shared>, interface: &Interface) -> Result<Table> {
    let of_tables = || {
        interface
            .groups()
            .iter()
            .filter_map(|it| if let Owner::Table(path) = it.owner() { Some((path, it)) } else { None })
    };
    let mut made: Vec<(&str, Table)> = Vec::new();
    for (path, group) in of_tables() {
        let inner =
            of_tables().filter_map(|(inner, _)| outer_table(inner)).filter(|(outer, _)| *outer == path);
        let table = table(lua, shared, group, group.names().chain(inner.map(|(_, key)| key)).collect())?;
        if let Some((outer, key)) = outer_table(path) {
            made.iter()
                .filter(|(path, _)| *path == outer)
                .try_for_each(|(_, outer)| outer.raw_set(key, &table))?;
        }
        made.push((path, table));
    }
    Ok(made.swap_remove(0).1)
}

/// `names` are all the keys that the table will have.
fn table(lua: &Lua, shared: &Arc<Shared>, group: &Group, names: Vec<&'static str>) -> Result<Table> {
    let (table, metatable, name) = (lua.create_table()?, lua.create_table()?, group.name(&shared.name));
    let Made { functions, getters, setters, properties } = Made::new(lua, shared, group, Some(&table))?;
    functions.into_iter().try_for_each(|(name, function)| table.raw_set(name, function))?;
    let class = || Members::only(Class { name: name.clone(), members: properties.iter().cloned().collect() });
    let (for_index, for_new_index) = (class(), class());
    let what = if properties.is_empty() { "function" } else { "function or property" };
    let name_of =
        |key: &Value| key.as_string().and_then(|name| name.to_str().ok()).map(|name| name.to_owned());
    let index = lua.create_function(move |lua, (_, key): (Value, Value)| {
        let found = name_of(&key).and_then(|name| for_index.get((), &name));
        found.unwrap_or_else(|| Err(mistakes::unknown(lua, &name, what, &key, &names)))
    })?;
    if properties.is_empty() {
        metatable.raw_set("__index", index)?;
    } else {
        // A script may add a function of its own. Any other value is meant for a property.
        let (owner, known) = (group.name(&shared.name), Vec::from_iter(properties.iter().map(|it| it.0)));
        let new_index = lua.create_function(move |lua, (table, key, value): (Table, Value, Value)| {
            let assigned = name_of(&key).and_then(|name| for_new_index.set(lua, &name, &value));
            assigned.unwrap_or_else(|| match value {
                Value::Function(_) | Value::Nil => table.raw_set(key, value),
                _ => Err(mistakes::unknown(lua, &owner, "property", &key, &known)),
            })
        })?;
        metatable.raw_set("__index", raw::members::reader(lua, &[], &getters, index)?)?;
        metatable.raw_set("__newindex", raw::members::writer(lua, &setters, new_index)?)?;
    }
    table.set_metatable(Some(metatable))?;
    Ok(table)
}
