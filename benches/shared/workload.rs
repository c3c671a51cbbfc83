//! What the workloads share.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use anno::Reflect;
use mlua::{FromLua, Lua, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// How many prototypes a job handles.
pub(crate) const COUNT: usize = 10_000;

pub(crate) trait Workload:
    Reflect + Serialize + DeserializeOwned + FromLua + Hash + PartialEq + Debug
{
    const NAME: &str;
    /// The body of a Lua function that returns prototype number `i` of `count`.
    const PROTOTYPE: &str;

    /// A table of prototypes by name.
    fn table(lua: &Lua, count: usize) -> Value {
        let script = format!(
            "local count, all = ..., {{}}
            local function prototype(i) {} end
            for i = 1, count do all['{}-' .. i] = prototype(i) end
            return all",
            Self::PROTOTYPE,
            Self::NAME
        );
        let table = lua.load(script).call(count).expect("the workload runs");
        lua.gc_collect().expect("the collector runs");
        table
    }
}

/// An `f32` that `derive(Hash)` accepts.
#[derive(Reflect, Serialize, Deserialize, PartialEq, Debug, Default)]
#[anno(transparent)]
#[serde(transparent)]
pub(crate) struct Real(f32);

impl Hash for Real {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl FromLua for Real {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        f32::from_lua(value, lua).map(Self)
    }
}

/// Implements `FromLua` as one would by hand, with a `get` for each field.
macro_rules! from_lua_by_hand {
    ($ty:ident { $($field:ident),* $(; $small_vec:ident)? }) => {
        impl mlua::FromLua for $ty {
            fn from_lua(value: mlua::Value, lua: &mlua::Lua) -> mlua::Result<Self> {
                let table = mlua::Table::from_lua(value, lua)?;
                Ok(Self {
                    $($field: table.get(const {
                        let name = stringify!($field);
                        name.split_at(if matches!(name.as_bytes(), [b'r', b'#', ..]) { 2 } else { 0 }).1
                    })?,)*
                    $($small_vec: table.get::<mlua::Table>(stringify!($small_vec))?.sequence_values().collect::<mlua::Result<_>>()?,)?
                })
            }
        }
    };
}

pub(crate) use from_lua_by_hand;
