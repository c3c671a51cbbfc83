//! The iterator of a loop over entities. A row is an entity and its components, and a column is one component.
//!
//! A step allocates nothing if Lua has the userdata of that entity and its components already.

use std::ffi::c_int;

use mlua::ffi::{self, lua_State};

use super::anchor::Anchor;
use super::links::{Link, push_children};
use super::node;
use super::quick::ask_root;
use super::relay::{finish, guard};
use crate::origin::{Origin, Root};
use crate::probe::{Question, Seen, TextBuffer};

/// The most components that one loop may ask for. LuaJIT and Luau have small stacks.
pub(crate) const MOST_COLUMNS: usize = 200;

/// A userdata that holds a [`Plan`], then a [`Column`] for each component, and then the entities from last to first.
const PLAN: c_int = ffi::lua_upvalueindex(1);
const ANCHOR: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);
/// A list of the columns' names.
const NAMES: c_int = ffi::lua_upvalueindex(4);

/// The anchor's table of children.
const ENTITIES: c_int = ffi::lua_upvalueindex(5);

#[derive(Clone, Copy)]
#[repr(C)]
struct Plan {
    /// The store's revision when the entities were chosen.
    revision: Option<u64>,
    anchor: *const Anchor<Origin>,
    /// How many entities are left.
    left: usize,
    /// How many columns there are, and how many of those are not known to hold structs.
    width: usize,
    unknown: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Column {
    /// Without a number, the entity is indexed with the component's name.
    component: Option<u32>,
    /// A struct reaches Lua as a view whatever it holds, so there is no need to look at it.
    is_struct: bool,
}

/// Where the columns and the entities of a plan start.
#[inline(always)]
unsafe fn lists(plan: *mut Plan) -> (*mut Column, *mut u64) {
    const COLUMNS: usize = size_of::<Plan>().next_multiple_of(8);
    // SAFETY: they are in the same userdata.
    unsafe {
        let columns = plan.byte_add(COLUMNS).cast::<Column>();
        (columns, columns.add((*plan).width).cast())
    }
}

/// Pushes an iterator. `upvalues` are the indices of a store's anchor, the relay's callback and the names.
///
/// # Safety
/// As for the functions of [`node`]. There must be at most [`MOST_COLUMNS`] columns.
pub(super) unsafe fn push_iterator(
    state: *mut lua_State,
    upvalues: [c_int; 3],
    columns: &[Option<u32>],
    entities: &[u64],
    revision: Option<u64>,
) {
    let (left, width) = (entities.len(), columns.len());
    let size = size_of::<Plan>().next_multiple_of(8) + width * size_of::<Column>() + size_of_val(entities);
    // SAFETY: the userdata has room for all of it, and is aligned to at least eight bytes.
    unsafe {
        let anchor = ffi::lua_touserdata(state, upvalues[0]).cast();
        let plan = Link::Parent.new_userdata(state, size).cast::<Plan>();
        plan.write(Plan { revision, anchor, left, width, unknown: width });
        let (column_list, entity_list) = lists(plan);
        for (index, &component) in columns.iter().enumerate() {
            column_list.add(index).write(Column { component, is_struct: false });
        }
        for (index, &entity) in entities.iter().rev().enumerate() {
            entity_list.add(index).write(entity);
        }
        for upvalue in upvalues {
            ffi::lua_pushvalue(state, upvalue);
        }
        push_children(state, upvalues[0], true);
        ffi::lua_pushcclosure(state, next_row, 5);
    }
}

/// Gives the next entity that still has all the components, and those.
unsafe extern "C-unwind" fn next_row(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing, so any call may raise. The upvalues are as `push_iterator` left
    // them. No reference into the plan is kept, since the game's code may call this function meanwhile.
    unsafe {
        let plan = ffi::lua_touserdata(state, PLAN).cast::<Plan>();
        let (Plan { revision, anchor, width, unknown, .. }, (columns, entities)) = (*plan, lists(plan));
        if width > 4 {
            ffi::luaL_checkstack(state, width as c_int + 14, c"too many components".as_ptr());
        }
        let is_unchanged = || {
            revision.is_some() && (*anchor).value().and_then(|origin| origin.store()?.revision()) == revision
        };
        let is_sure = unknown == 0 && guard(is_unchanged) == Ok(true);
        while let Some(left) = (*plan).left.checked_sub(1) {
            (*plan).left = left;
            let entity = entities.add(left).read();
            if (is_sure && push_known_row(state, entity, columns, width)) || push_row(state, plan, entity) {
                return width as c_int + 1;
            }
        }
        0
    }
}

/// Pushes an entity that is sure to have the components, and their views, if Lua has all of those already.
#[inline(always)]
unsafe fn push_known_row(state: *mut lua_State, entity: u64, columns: *const Column, width: usize) -> bool {
    // SAFETY: as in `next_row`. The stack is the entity, its table of children, and then the row.
    unsafe {
        // An earlier row that failed may have left values behind.
        ffi::lua_settop(state, 0);
        let first = 1;
        if ffi::lua_rawgeti(state, ENTITIES, node::entity_key(entity)) != ffi::LUA_TUSERDATA
            || node::at(state, first).root().entity != entity
            || Link::Children.push(state, first) != ffi::LUA_TTABLE
        {
            return false;
        }
        ffi::lua_pushvalue(state, first);
        (0..width).all(|column| {
            let root = Root { entity, component: columns.add(column).read().component.unwrap_or(0) };
            ffi::lua_rawgeti(state, first + 1, node::root_key(root)) == ffi::LUA_TUSERDATA
        })
    }
}

/// Pushes an entity and its components, or says that it lacks one.
#[inline(never)]
unsafe fn push_row(state: *mut lua_State, plan: *mut Plan, entity: u64) -> bool {
    // SAFETY: as in `next_row`.
    unsafe {
        ffi::lua_settop(state, 0);
        node::push_entity(state, ANCHOR, entity);
        (0..(*plan).width).all(|index| push_column(state, plan, entity, index))
    }
}

/// Pushes a component of the entity at index 1, or says that it has none.
#[inline(always)]
unsafe fn push_column(state: *mut lua_State, plan: *mut Plan, entity: u64, index: usize) -> bool {
    let mut buffer = TextBuffer::new();
    // SAFETY: as in `next_row`.
    unsafe {
        let (anchor, column) = (&*(*plan).anchor, lists(plan).0.add(index));
        let component = (*column).component;
        let root = Root { entity, component: component.unwrap_or(0) };
        let look = || {
            let seen = component
                .map_or(Seen::Declined, |_| ask_root(anchor, root, Question::WholeOrStruct, &mut buffer));
            if matches!(seen, Seen::Declined) && is_gone(anchor, entity) { Seen::NoComponent } else { seen }
        };
        match guard(look) {
            Ok(seen) if seen.is_table() => {
                if matches!(seen, Seen::Struct) && !(*column).is_struct {
                    (*column).is_struct = true;
                    (*plan).unknown -= 1;
                }
                node::push_root(state, 1, anchor, root);
            }
            Ok(Seen::NoComponent) => return false,
            Ok(seen) if seen.push_scalar(state, &buffer) => {}
            Ok(_) => {
                ffi::lua_rawgeti(state, NAMES, index as ffi::lua_Integer + 1);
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
