//! The iterator of a loop over entities. A step allocates nothing once the entity has been met.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::glance::{self, Seen, TextBuffer};
use super::links::Link;
use super::node;
use super::relay::{finish, guard};
use crate::origin::{Origin, Root};

/// The most components that one loop may ask for. LuaJIT and Luau have small stacks.
pub(crate) const MOST_COLUMNS: usize = 200;

/// A userdata of 64-bit words: how many entities are left, the number of columns, each column's
/// component or [`BY_NAME`], and then the entities from last to first.
const PLAN: c_int = ffi::lua_upvalueindex(1);
const ANCHOR: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);
/// A list of the columns' names.
const NAMES: c_int = ffi::lua_upvalueindex(4);

/// A column that the store has no number for, so that the entity is indexed with its name.
const BY_NAME: u64 = u64::MAX;

/// Pushes an iterator. `upvalues` are the indices of a store's anchor, the relay's callback and the names.
///
/// # Safety
/// As for the functions of [`node`]. There must be at most [`MOST_COLUMNS`] columns.
pub(super) unsafe fn push_iterator(
    state: *mut lua_State,
    upvalues: [c_int; 3],
    columns: &[Option<u32>],
    entities: &[u64],
) {
    let counts = [entities.len() as u64, columns.len() as u64];
    let columns = columns.iter().map(|column| column.map_or(BY_NAME, u64::from));
    // SAFETY: the userdata has room for each word, and is aligned to at least eight bytes.
    unsafe {
        let size = (counts.len() + columns.len() + entities.len()) * size_of::<u64>();
        let plan = Link::Parent.new_userdata(state, size).cast::<u64>();
        for (index, word) in
            counts.into_iter().chain(columns).chain(entities.iter().rev().copied()).enumerate()
        {
            plan.add(index).write(word);
        }
        for upvalue in upvalues {
            ffi::lua_pushvalue(state, upvalue);
        }
        ffi::lua_pushcclosure(state, next_row, 4);
    }
}

/// Gives the next entity that still has all the components, and those.
unsafe extern "C-unwind" fn next_row(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing, so any call may raise. The upvalues are as `push_iterator` left
    // them. The plan is read word by word, since the game's code may call this function meanwhile.
    unsafe {
        let plan = ffi::lua_touserdata(state, PLAN).cast::<u64>();
        let (anchor, width) =
            (&*ffi::lua_touserdata(state, ANCHOR).cast::<Anchor<Origin>>(), plan.add(1).read() as usize);
        if width > 4 {
            ffi::luaL_checkstack(state, width as c_int + 14, c"too many components".as_ptr());
        }
        while let Some(left) = plan.read().checked_sub(1) {
            plan.write(left);
            let entity = plan.add(2 + width + left as usize).read();
            ffi::lua_settop(state, 0);
            node::push_entity(state, ANCHOR, entity);
            let mut column = 0;
            while column < width && push_column(state, anchor, entity, column, plan.add(2 + column).read()) {
                column += 1;
            }
            if column == width {
                return width as c_int + 1;
            }
        }
        0
    }
}

/// Pushes a component of the entity at index 1, or says that it has none.
#[inline(always)]
unsafe fn push_column(
    state: *mut lua_State,
    anchor: &Anchor<Origin>,
    entity: u64,
    column: usize,
    component: u64,
) -> bool {
    let (root, mut buffer) = (Root { entity, component: component as u32 }, TextBuffer::new());
    let look = || {
        let seen = if component == BY_NAME {
            Seen::Declined
        } else {
            glance::at_path(anchor, root, &[], &mut buffer)
        };
        if matches!(seen, Seen::Declined) && is_gone(anchor, entity) { Seen::NoComponent } else { seen }
    };
    // SAFETY: as in `next_row`.
    unsafe {
        match guard(look) {
            Ok(seen) if seen.is_table() => node::push_root(state, 1, anchor, root),
            Ok(Seen::NoComponent) => return false,
            Ok(seen) if seen.push_scalar(state, &buffer) => {}
            Ok(_) => {
                ffi::lua_rawgeti(state, NAMES, column as ffi::lua_Integer + 1);
                return ffi::lua_gettable(state, 1) != ffi::LUA_TNIL;
            }
            Err(panic) => return finish(state, RELAY, panic) != 0,
        }
    }
    true
}

#[cold]
fn is_gone(anchor: &Anchor<Origin>, entity: u64) -> bool {
    anchor
        .value()
        .is_some_and(|origin| origin.store().is_some_and(|store| matches!(store.contains(entity), Ok(false))))
}
