//! The methods and properties that a Lua state has for each type, and the general path by which a script reaches them.
//!
//! [`Functions`](crate::api::Functions) adds them. `raw::members` puts fast paths in front.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anno_core::__private::object::find_layer;
use anno_core::dynamic::Dynamic;
use anno_core::suggest;
use mlua::{Error, Function, IntoLuaMulti, Lua, Result, Table, Value};

use crate::raw::members::Quick;
use crate::{mistakes, raw};

/// A method, or the functions that read and assign a property. Each takes first what it is used on, unless that is a
/// table of functions.
#[derive(Clone)]
pub(crate) enum Member {
    Method(Function),
    Property { get: Function, set: Option<Function> },
}

/// The members of one type or table.
pub(crate) struct Class {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) members: BTreeMap<&'static str, Member>,
}

/// Whose members a [`Class`] has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Of {
    Type(TypeId),
    Entities,
    Vectors,
}

#[derive(Default)]
struct Classes {
    by_owner: HashMap<Of, Arc<Class>>,
    /// The name of every member, so that most uses of a view need no look at its type.
    names: HashSet<&'static str>,
}

/// Gives a type its members, in place of any that it had.
pub(crate) fn add(lua: &Lua, of: Of, class: Class) -> Result<()> {
    for (name, member) in &class.members {
        let quick = match member {
            Member::Method(method) => Quick::Method(method),
            Member::Property { get, .. } => Quick::Getter(get),
        };
        match of {
            Of::Type(id) => raw::members::add_to_views(lua, Some(id), name, quick)?,
            Of::Vectors => raw::members::add_to_views(lua, None, name, quick)?,
            Of::Entities => raw::members::add_to_entities(lua, name, quick)?,
        }
    }
    if lua.app_data_ref::<Classes>().is_none() {
        lua.set_app_data(Classes::default());
    }
    let mut classes = lua.app_data_mut::<Classes>().expect("they have just been set");
    classes.names.extend(class.members.keys());
    classes.by_owner.insert(of, class.into());
    Ok(())
}

/// Whether any type has a member of this name.
pub(crate) fn is_a_name(lua: &Lua, name: &str) -> bool {
    lua.app_data_ref::<Classes>().is_some_and(|classes| classes.names.contains(name))
}

/// Every method of a Lua state, under a name such as `Tower:upgrade`. A script can keep one, and a save finds it by that.
pub fn methods(lua: &Lua) -> Result<Table> {
    let mut all = Vec::new();
    for class in lua.app_data_ref::<Classes>().iter().flat_map(|classes| classes.by_owner.values()) {
        for (name, member) in &class.members {
            if let Member::Method(method) = member {
                all.push((format!("{}:{name}", class.name), method.clone()));
            }
        }
    }
    all.sort_by(|a, b| a.0.cmp(&b.0));
    lua.create_table_from(all)
}

/// The classes of one value, of which an earlier one hides a later one.
#[derive(Default)]
pub(crate) struct Members(Vec<Arc<Class>>);

impl Members {
    pub(crate) fn only(class: Class) -> Self {
        Self(vec![class.into()])
    }

    pub(crate) fn of_entities(lua: &Lua) -> Self {
        let classes = lua.app_data_ref::<Classes>();
        Self(classes.and_then(|classes| classes.by_owner.get(&Of::Entities).cloned()).into_iter().collect())
    }

    /// Those of the value's own type, and then of what it wraps or flattens.
    pub(crate) fn of(lua: &Lua, value: &dyn Dynamic) -> Self {
        let mut owners = Vec::new();
        find_layer(value, &mut |layer| {
            owners.push(Of::Type(layer.shape().id()));
            owners.extend(layer.shape().is_vector().then_some(Of::Vectors));
            false
        });
        let Some(classes) = lua.app_data_ref::<Classes>() else { return Self::default() };
        Self(owners.iter().filter_map(|owner| classes.by_owner.get(owner).cloned()).collect())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|class| class.members.keys().copied())
    }

    fn find(&self, name: &str) -> Option<(&Class, &Member)> {
        self.0.iter().find_map(|class| Some((&**class, class.members.get(name)?)))
    }

    /// `receiver[name]`, if that is a member.
    pub(crate) fn get(&self, receiver: impl IntoLuaMulti, name: &str) -> Option<Result<Value>> {
        Some(match self.find(name)?.1 {
            Member::Method(method) => Ok(Value::Function(method.clone())),
            Member::Property { get, .. } => get.call(receiver).map_err(own_error),
        })
    }

    /// Assigns the last of `arguments` to `name`, if that is a member.
    pub(crate) fn set(&self, lua: &Lua, name: &str, arguments: impl IntoLuaMulti) -> Option<Result<()>> {
        let (class, member) = self.find(name)?;
        let refusal = match member {
            Member::Property { set: Some(set), .. } => return Some(set.call(arguments).map_err(own_error)),
            Member::Property { .. } => "this property is read-only",
            Member::Method(_) => "this is a method, and cannot be assigned",
        };
        Some(Err(mistakes::error(lua, &format!("{}.{name}", class.name), &[refusal.into()])))
    }

    /// The error for a key that is no member.
    pub(crate) fn unknown(&self, lua: &Lua, owner: &str, key: &Value) -> Error {
        mistakes::unknown(lua, owner, "method or property", key, &Vec::from_iter(self.names()))
    }

    /// `error` says that a view or an entity has no such key. If the key is nearly a member's name, this says so instead.
    pub(crate) fn or_misspelt(&self, lua: &Lua, name: &str, error: Error) -> Error {
        // A field or a component that is near too has been suggested already.
        let is_near = suggest(name, self.names()).is_some() && !error.to_string().contains("did you mean");
        match (self.0.first(), lua.pack(name)) {
            (Some(class), Ok(key)) if is_near => self.unknown(lua, &class.name, &key),
            _ => error,
        }
    }
}

/// The error of an accessor without the call by which it was reached, which no script has made.
fn own_error(error: Error) -> Error {
    crate::traceback::root_cause(&error).clone()
}
