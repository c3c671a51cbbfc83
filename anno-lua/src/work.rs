//! Tells the owner of a Lua state how much work was done for its scripts, so that a budget can cover views and copies.
//!
//! A unit is about one of Lua's instructions. An amount follows from the values alone, and never from a cache.

use mlua::Lua;

/// The fixed cost of the general path: a call through mlua's safe API, before any value is looked at.
pub const PRICE_OF_GENERAL_PATH: usize = 60;
/// Reading, writing or listing one value.
pub const PRICE_OF_VALUE: usize = 12;

/// Checking and copying this many bytes of a string is one unit.
pub(crate) const BYTES_IN_A_UNIT: usize = 8;

struct Counter(fn(&Lua, u64));

/// Has `count` called with each amount from now on.
pub fn count_with(lua: &Lua, count: fn(&Lua, u64)) {
    lua.set_app_data(Counter(count));
}

/// Counts work. It does nothing in a state that has no counter.
pub fn count(lua: &Lua, units: usize) {
    if let Some(count) = lua.app_data_ref::<Counter>().map(|counter| counter.0) {
        count(lua, units as u64);
    }
}
