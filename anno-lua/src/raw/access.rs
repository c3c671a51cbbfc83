//! The metamethods that scripts use most, as C functions.
//!
//! Each does the common cases itself, and hands the rest to a general function in safe Rust, which
//! also gives every error. Its upvalues are the metatable, that function, and the relay's callback.
//! These frames own nothing, so any Lua call in them may raise. The game's code runs under [`guard`].

use std::ffi::{CStr, c_int};

use anno_core::Segment;
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};

use super::links::Link;
use super::members;
use super::node::{self, Node};
use super::quick::{self, string_at};
use super::relay::{finish, guard};
use super::stack::{decode, token_at};
use crate::address::MAX_DEPTH;
use crate::origin::Root;
use crate::probe::{Question, Seen, TextBuffer};

const METATABLE: c_int = ffi::lua_upvalueindex(1);
const GENERAL: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);

pub(super) type QuickMethods = &'static [(&'static CStr, ffi::lua_CFunction)];

pub(super) const OF_VIEWS: QuickMethods = &[(c"__index", index), (c"__newindex", new_index), (c"__len", len)];
pub(super) const OF_ENTITIES: QuickMethods = &[(c"__index", component)];

/// Puts the fast paths in front of the general ones that the table at `metatable` has.
///
/// # Safety
/// Only nodes may get this metatable, and `relay` must be the index of the relay's callback. Three
/// slots must be free, and an error must skip no destructor.
pub(super) unsafe fn add_fast_paths(
    state: *mut lua_State,
    metatable: c_int,
    relay: c_int,
    methods: QuickMethods,
) {
    for &(name, method) in methods {
        // SAFETY: these are the three upvalues, in order.
        unsafe {
            ffi::lua_pushvalue(state, metatable);
            ffi::lua_getfield(state, metatable, name.as_ptr());
            ffi::lua_pushvalue(state, relay);
            ffi::lua_pushcclosure(state, method, 3);
            ffi::lua_setfield(state, metatable, name.as_ptr());
        }
    }
}

/// The first argument, if it is a node. A hook can get hold of a metamethod and call it with anything.
///
/// It leaves a value on the stack, so the other arguments must be looked at first.
#[inline(always)]
unsafe fn receiver<'a>(state: *mut lua_State) -> Option<&'a Node> {
    // SAFETY: only nodes have this metatable, and an argument stays on the stack for the whole call.
    unsafe {
        let is_node = ffi::lua_getmetatable(state, 1) != 0
            && ffi::lua_topointer(state, -1) == ffi::lua_topointer(state, METATABLE);
        is_node.then(|| node::at(state, 1))
    }
}

/// Calls the general function with the first `count` arguments.
#[cold]
unsafe fn general(state: *mut lua_State, count: c_int) -> c_int {
    // SAFETY: a C function has room for these few values.
    unsafe {
        ffi::lua_settop(state, count);
        ffi::lua_pushvalue(state, GENERAL);
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, count, 1);
    }
    1
}

/// `view[key]`.
unsafe extern "C-unwind" fn index(state: *mut lua_State) -> c_int {
    let mut buffer = TextBuffer::new();
    // SAFETY: see the module. With a key there are at least two arguments.
    unsafe {
        let Some(name) = string_at(state, 2) else { return item(state) };
        let Some(view) = receiver(state) else { return general(state, 2) };
        match guard(|| quick::ask(view, Question::Named(name), &mut buffer)) {
            Ok(seen) if seen.push_scalar(state, &buffer) => 1,
            Ok(seen) if seen.is_table() && name.is_ascii() => {
                give_part(state, Segment::Name(str::from_utf8_unchecked(name)), seen)
            }
            Ok(_) if members::push_of_view(state, view, RELAY) => 1,
            Ok(_) => general(state, 2),
            Err(panic) => finish(state, RELAY, panic),
        }
    }
}

/// `view[key]`, where the key is no string.
#[inline(never)]
unsafe fn item(state: *mut lua_State) -> c_int {
    let mut buffer = TextBuffer::new();
    // SAFETY: as in `index`.
    unsafe {
        let Token::Int(index) = token_at(state, 2, true) else { return general(state, 2) };
        let Some(view) = receiver(state) else { return general(state, 2) };
        match guard(|| quick::ask(view, Question::Numbered(index), &mut buffer)) {
            Ok(seen) if seen.push_scalar(state, &buffer) => 1,
            Ok(seen) if seen.is_table() => give_part(state, Segment::Index(index), seen),
            Ok(_) => general(state, 2),
            Err(panic) => finish(state, RELAY, panic),
        }
    }
}

/// Gives the view of a part of the view at index 1, whose key is at index 2.
#[inline(never)]
unsafe fn give_part(state: *mut lua_State, key: Segment<'_>, seen: Seen) -> c_int {
    // SAFETY: see the module. A table of children holds only nodes.
    unsafe {
        let is_known = Link::Children.push(state, 1) == ffi::LUA_TTABLE && {
            ffi::lua_pushvalue(state, 2);
            ffi::lua_rawget(state, -2) == ffi::LUA_TUSERDATA
        };
        if !is_known {
            if usize::from(node::at(state, 1).depth) >= MAX_DEPTH {
                return general(state, 2);
            }
            ffi::lua_settop(state, 2);
            node::key_to_part(state, 1, key);
        }
        if let Seen::Prototype = seen {
            node::at(state, -1).is_prototype.set(true);
        }
    }
    1
}

/// `view[key] = value`.
unsafe extern "C-unwind" fn new_index(state: *mut lua_State) -> c_int {
    // SAFETY: see the module. A string in the token is an argument, so it stays alive.
    unsafe {
        let Some(name) = string_at(state, 2) else { return general(state, 3) };
        let mut value = std::mem::MaybeUninit::uninit();
        decode(state, 3, false, value.as_mut_ptr());
        let value = value.assume_init_ref();
        if matches!(value, Token::Table | Token::Null | Token::Other(_)) {
            return general(state, 3);
        }
        let Some(view) = receiver(state) else { return general(state, 3) };
        match guard(|| quick::set(view, name, value)) {
            Ok(true) => 0,
            Ok(false) => general(state, 3),
            Err(panic) => finish(state, RELAY, panic),
        }
    }
}

/// `#view`.
unsafe extern "C-unwind" fn len(state: *mut lua_State) -> c_int {
    // SAFETY: see the module.
    unsafe {
        let Some(view) = receiver(state) else { return general(state, 1) };
        match guard(|| quick::ask(view, Question::Whole, &mut TextBuffer::new())) {
            Ok(Seen::List(len)) if let Ok(len) = len.try_into() => {
                ffi::lua_pushinteger(state, len);
                1
            }
            Ok(_) => general(state, 1),
            Err(panic) => finish(state, RELAY, panic),
        }
    }
}

/// `entity[name]`.
unsafe extern "C-unwind" fn component(state: *mut lua_State) -> c_int {
    let mut buffer = TextBuffer::new();
    // SAFETY: see the module. The entity is at index 1.
    unsafe {
        let Some(name) = string_at(state, 2) else { return general(state, 2) };
        let Some(entity) = receiver(state) else { return general(state, 2) };
        match guard(|| probe_component(entity, name, &mut buffer)) {
            Ok(Some((seen, _))) if seen.push_scalar(state, &buffer) => 1,
            Ok(Some((seen, root))) if seen.is_table() => {
                node::push_root(state, 1, entity.anchor(), root);
                1
            }
            Ok(None) if members::push_of_entity(state) => 1,
            Ok(_) => general(state, 2),
            Err(panic) => finish(state, RELAY, panic),
        }
    }
}

#[inline]
fn probe_component(entity: &Node, name: &[u8], buffer: &mut TextBuffer) -> Option<(Seen, Root)> {
    let origin = entity.anchor().value()?;
    let store = origin.store()?;
    let root = Root { component: store.component(str::from_utf8(name).ok()?)?, ..entity.root() };
    match quick::ask_root(entity.anchor(), root, Question::Whole, buffer) {
        Seen::NoComponent => store.contains(root.entity).ok()?.then_some((Seen::Nil, root)),
        seen => Some((seen, root)),
    }
}
