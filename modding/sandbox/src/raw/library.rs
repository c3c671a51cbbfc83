//! The library functions that a sandbox replaces and that must be fast, and what `c/library.h` asks of Rust.
//!
//! A wrapper is a closure whose first upvalue is Lua's own function. That runs in the wrapper's frame, so its messages
//! name the script's line and arguments as they do in stock Lua.

use std::ffi::{c_int, c_uint, c_void};
use std::{ptr, slice};

use anno_lua::mlua::ffi::{self, lua_CFunction, lua_Integer, lua_State};
use anno_lua::mlua::{self, Function, IntoLuaMulti, Lua, Table, Value};

use super::closures::{bind, bound_values};
use super::push_shared;
use super::state::anno_no_address;

unsafe extern "C-unwind" {
    /// Counts work, and raises an error if a limit has been reached.
    pub(super) fn anno_pay(state: *mut lua_State, units: usize);
    pub(super) fn anno_keep_text(state: *mut lua_State) -> c_int;
    fn anno_advance_generator(state: *mut lua_State, step: u64) -> u64;
    pub(super) fn anno_pop_item(state: *mut lua_State, before: c_uint);
    fn anno_make_read_only(state: *mut lua_State) -> c_int;
    fn anno_level(state: *mut lua_State) -> c_int;
    fn anno_definition(state: *mut lua_State) -> c_int;
}

/// Raising and catching an error. One from Rust also carries a traceback.
const PRICE_OF_ERROR: usize = 200;
pub(super) const PRICE_OF_HOST_ERROR: usize = 1000;

/// Adds to `host` what the library's Lua files build their functions from.
pub(crate) fn add_to(host: &Table, lua: &Lua) -> mlua::Result<()> {
    for (name, body) in [("changing", changing as lua_CFunction), ("packing", packing), ("offset", offset)] {
        // `upvalues` begins with Lua's own function.
        host.set(
            name,
            lua.create_function(move |lua, upvalues: mlua::MultiValue| closure(lua, body, upvalues))?,
        )?;
    }
    host.set("random", lua.create_function(|lua, generator: Table| closure(lua, random, generator))?)?;
    host.set("sort", closure(lua, sort, ())?)?;
    host.set("bind", lua.create_function(bind)?)?;
    host.set("bound_values", closure(lua, bound_values, ())?)?;
    host.set("keep_text", closure(lua, anno_keep_text, ())?)?;
    host.set("level", closure(lua, anno_level, ())?)?;
    host.set("definition", closure(lua, anno_definition, ())?)?;
    host.set("text_method", closure(lua, text_method, ())?)?;
    host.set("pay", closure(lua, pay, ())?)?;
    let end_list =
        |lua: &Lua, (table, length, value): (Table, _, _)| end_list_with(lua, &table, length, value);
    host.set("end_list_with", lua.create_function(end_list)?)?;
    host.set("observe", lua.create_function(observe)?)?;
    host.set(
        "make_read_only",
        lua.create_function(|lua, table: Table| call(lua, anno_make_read_only, table))?,
    )
}

pub(super) fn closure(lua: &Lua, body: lua_CFunction, upvalues: impl IntoLuaMulti) -> mlua::Result<Function> {
    // SAFETY: this owns nothing, and each body checks the types of its upvalues.
    unsafe { lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, body, ffi::lua_gettop(state))) }
}

/// Calls one of the functions in `c/tables.c`. The caller's types are those that it takes.
fn call(lua: &Lua, function: lua_CFunction, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
    // SAFETY: this owns nothing, and the frame holds the arguments alone.
    unsafe { lua.exec_raw(arguments, |state| _ = function(state)) }
}

/// Sets `table[length]`, and so makes that the table's `#`, whatever is missing before it.
fn end_list_with(lua: &Lua, table: &Table, length: u32, value: Value) -> mlua::Result<()> {
    let Some(before) = length.min(1 << 31).checked_sub(1) else { return Ok(()) };
    // SAFETY: this owns nothing, and the value is just above the table.
    unsafe { lua.exec_raw((table, value), |state| anno_pop_item(state, before)) }
}

/// Counts the work that its argument gives.
unsafe extern "C-unwind" fn pay(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing.
    unsafe { anno_pay(state, ffi::luaL_checkinteger(state, 1).clamp(0, i32::MAX.into()) as usize) };
    0
}

/// Gives the `__tostring` of its argument, also from a metatable that is hidden.
unsafe extern "C-unwind" fn text_method(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing.
    unsafe {
        ffi::lua_settop(state, 1);
        c_int::from(ffi::luaL_getmetafield(state, 1, c"__tostring".as_ptr()) != ffi::LUA_TNIL)
    }
}

/// Runs the function that the running closure wraps.
///
/// # Safety
/// The frame must hold only that function's arguments, and own nothing.
unsafe fn run_original(state: *mut lua_State) -> c_int {
    // SAFETY: the caller vouches for the frame.
    unsafe { ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).map_or(0, |original| original(state)) }
}

/// Calls the function at `index` with a copy of the frame's arguments, and leaves one result above them.
///
/// # Safety
/// The frame must hold only its arguments, and own nothing.
pub(super) unsafe fn call_with_arguments(state: *mut lua_State, index: c_int) {
    // SAFETY: room is made for the copies.
    unsafe {
        let count = ffi::lua_gettop(state);
        ffi::luaL_checkstack(state, count + 1, ptr::null());
        ffi::lua_pushvalue(state, index);
        (1..=count).for_each(|argument| ffi::lua_pushvalue(state, argument));
        ffi::lua_call(state, count, 1);
    }
}

/// The upvalues of [`changing`] after the first, each `false` if there is none.
const FOR_VIEWS: c_int = 2;
const OBSERVER: c_int = 3;

/// Wraps a function that changes a table.
///
/// If a userdata is among its lists, `FOR_VIEWS` is asked first, and gives the function to call in its place or nil.
/// `OBSERVER` gets the arguments, and may give a function to call once the change is made.
unsafe extern "C-unwind" fn changing(state: *mut lua_State) -> c_int {
    let (for_views, observer) = (ffi::lua_upvalueindex(FOR_VIEWS), ffi::lua_upvalueindex(OBSERVER));
    // SAFETY: this frame owns nothing, and each call leaves the arguments as they were.
    unsafe {
        // `table.move` has a second list.
        let has_userdata = [1, 5].iter().any(|&list| ffi::lua_type(state, list) == ffi::LUA_TUSERDATA);
        if has_userdata && ffi::lua_toboolean(state, for_views) != 0 {
            call_with_arguments(state, for_views);
            if ffi::lua_toboolean(state, -1) != 0 {
                ffi::lua_insert(state, 1);
                ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
                return ffi::lua_gettop(state);
            }
            ffi::lua_pop(state, 1);
        }
        if ffi::lua_toboolean(state, observer) == 0 {
            return run_original(state);
        }
        call_with_arguments(state, observer);
        // The original takes the whole frame. After an error this reference stays, until the replay ends.
        let after = ffi::luaL_ref(state, ffi::LUA_REGISTRYINDEX);
        let results = run_original(state);
        if after != ffi::LUA_REFNIL {
            ffi::luaL_checkstack(state, 2, ptr::null());
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, after.into());
            ffi::luaL_unref(state, ffi::LUA_REGISTRYINDEX, after);
            ffi::lua_call(state, 0, 0);
        }
        results
    }
}

/// Gives a function from [`changing`] its observer.
fn observe(lua: &Lua, (wrapper, observer): (Function, Function)) -> mlua::Result<()> {
    // SAFETY: this owns nothing. Only our own closure is changed, and it takes any value there.
    unsafe {
        lua.exec_raw((wrapper, observer), |state| {
            if ffi::lua_tocfunction(state, 1)
                .is_some_and(|body| ptr::fn_addr_eq(body, changing as lua_CFunction))
            {
                ffi::lua_setupvalue(state, 1, OBSERVER);
            }
        })
    }
}

/// Wraps `string.pack`, `packsize` or `unpack`, whose native sizes and byte order become those of 64-bit Linux.
unsafe extern "C-unwind" fn packing(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing. The format is an argument until the new one, which a buffer holds, replaces it.
    unsafe {
        let mut length = 0;
        let format = ffi::luaL_checklstring(state, 1, &mut length);
        let format = slice::from_raw_parts(format.cast::<u8>(), length);
        anno_pay(state, 16 + 2 * length);
        let mut buffer = std::mem::MaybeUninit::uninit();
        let buffer = buffer.as_mut_ptr();
        ffi::luaL_buffinit(state, buffer);
        ffi::luaL_addlstring(buffer, c"<".as_ptr(), 1);
        for (at, option) in format.iter().enumerate() {
            let has_size = format.get(at + 1).is_some_and(u8::is_ascii_digit);
            let fixed: &[u8] = match option {
                b'l' => b"j",
                b'L' | b'T' => b"J",
                b'=' => b"<",
                b's' if !has_size => b"s8",
                b'!' if !has_size => b"!8",
                other => slice::from_ref(other),
            };
            ffi::luaL_addlstring(buffer, fixed.as_ptr().cast(), fixed.len());
        }
        ffi::luaL_pushresult(buffer);
        ffi::lua_replace(state, 1);
        run_original(state)
    }
}

/// Wraps `utf8.offset`, and pays for the bytes that it has passed.
unsafe extern "C-unwind" fn offset(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing. The original has checked the arguments, and left them below its one result.
    unsafe {
        let start = ffi::lua_tointeger(state, 3);
        let results = run_original(state);
        let length = ffi::lua_rawlen(state, 1) as lua_Integer;
        let is_from_end = start < 0 || (start == 0 && ffi::lua_tointeger(state, 2) < 0);
        let (start, end) = (if is_from_end { length + start } else { start }, ffi::lua_tointeger(state, -1));
        anno_pay(state, if end == 0 { length as usize } else { end.abs_diff(start) as usize } / 4);
        results
    }
}

/// `table.sort`, as a merge sort so that ties keep their order. The list is changed only at the end.
unsafe extern "C-unwind" fn sort(state: *mut lua_State) -> c_int {
    const ITEMS: c_int = 3;
    const LONGEST_SHORT: usize = 16;
    // SAFETY: this frame owns nothing, and has 20 free slots above its arguments. Either `short` or the userdata has room
    // for both orders. That is zeroed, and no script can reach it.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        let has_function = ffi::lua_isnoneornil(state, 2) == 0;
        if has_function {
            ffi::luaL_checktype(state, 2, ffi::LUA_TFUNCTION);
        }
        ffi::lua_settop(state, 2);
        let count = ffi::luaL_len(state, 1).max(0);
        ffi::luaL_argcheck(state, c_int::from(count < 1 << 28), 1, c"array too big".as_ptr());
        let count = count as usize;
        anno_pay(state, 24 + 4 * count);
        // A short list needs no allocation: its items wait on the stack.
        let mut short = [0_u32; 2 * LONGEST_SHORT];
        let (is_short, mut orders) = (count <= LONGEST_SHORT, short.as_mut_ptr());
        if !is_short {
            ffi::lua_createtable(state, count as c_int, 0);
            orders = ffi::lua_newuserdatauv(state, 2 * count * size_of::<u32>(), 0).cast();
            orders.write_bytes(0, 2 * count);
        }
        let (mut from, mut to) = slice::from_raw_parts_mut(orders, 2 * count).split_at_mut(count);
        for (place, index) in from.iter_mut().zip(1..) {
            ffi::lua_geti(state, 1, index.into());
            if !is_short {
                ffi::lua_rawseti(state, ITEMS, index.into());
            }
            *place = index;
        }
        let top = ffi::lua_gettop(state);
        let push_item = |item: u32| match is_short {
            true => ffi::lua_pushvalue(state, ITEMS - 1 + item as c_int),
            false => _ = ffi::lua_rawgeti(state, ITEMS, item.into()),
        };
        let is_before = |first: u32, second: u32| {
            if has_function {
                ffi::lua_pushvalue(state, 2);
            }
            push_item(first);
            push_item(second);
            let answer = if has_function {
                ffi::lua_call(state, 2, 1);
                ffi::lua_toboolean(state, -1)
            } else {
                anno_pay(state, 0);
                ffi::lua_compare(state, -2, -1, ffi::LUA_OPLT)
            };
            ffi::lua_settop(state, top);
            answer != 0
        };
        let mut width = 1;
        while width < count {
            anno_pay(state, 3 * count);
            for (halves, merged) in from.chunks(2 * width).zip(to.chunks_mut(2 * width)) {
                let (mut left, mut right) = (0, width);
                for place in merged {
                    let is_right =
                        right < halves.len() && (left == width || is_before(halves[right], halves[left]));
                    let taken = if is_right { &mut right } else { &mut left };
                    *place = halves[*taken];
                    *taken += 1;
                }
            }
            (from, to, width) = (to, from, 2 * width);
        }
        for (&item, index) in from.iter().zip(1..) {
            push_item(item);
            ffi::lua_seti(state, 1, index);
        }
        0
    }
}

/// `math.random` as SplitMix64, whose whole state is one integer. That is the first item of the upvalue.
unsafe extern "C-unwind" fn random(state: *mut lua_State) -> c_int {
    // SAFETY: this frame owns nothing, and `add_to` has checked that the upvalue is a table.
    unsafe {
        let draw = || {
            let mut bits = anno_advance_generator(state, 0x9E37_79B9_7F4A_7C15);
            bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
            bits ^ bits >> 31
        };
        let count = ffi::lua_gettop(state);
        let (low, high) = match count {
            0 => {
                ffi::lua_pushnumber(state, (draw() >> 11) as f64 / (1_u64 << 53) as f64);
                return 1;
            }
            1 => match ffi::luaL_checkinteger(state, 1) {
                0 => (0, None),
                high => (1, Some(high)),
            },
            2 => (ffi::luaL_checkinteger(state, 1), Some(ffi::luaL_checkinteger(state, 2))),
            _ => return ffi::luaL_error(state, c"wrong number of arguments".as_ptr()),
        };
        let is_empty = high.is_some_and(|high| high < low);
        ffi::luaL_argcheck(state, c_int::from(!is_empty), count, c"interval is empty".as_ptr());
        let span = high.map_or(u64::MAX, |high| high.abs_diff(low));
        let mask = u64::MAX.checked_shr(span.leading_zeros()).unwrap_or(0);
        let mut drawn = draw() & mask;
        while drawn > span {
            drawn = draw() & mask;
        }
        ffi::lua_pushinteger(state, low.wrapping_add_unsigned(drawn));
        1
    }
}

/// What a text shows as the address of the value at `index`: the number that `shared.address` gives it.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn anno_address(state: *mut lua_State, index: c_int) -> *const c_void {
    // SAFETY: a library function is running, which may raise, and the stack is left as it was.
    unsafe {
        if ffi::lua_topointer(state, index).is_null()
            && ffi::lua_type(state, index) != ffi::LUA_TLIGHTUSERDATA
        {
            return ptr::null();
        }
        let index = ffi::lua_absindex(state, index);
        ffi::luaL_checkstack(state, 2, ptr::null());
        if push_shared(state, c"address") {
            ffi::lua_pushvalue(state, index);
            ffi::lua_call(state, 1, 1);
        }
        let number = ffi::lua_tointeger(state, -1) as usize;
        ffi::lua_pop(state, 1);
        if number == 0 { ptr::from_ref(&anno_no_address).cast() } else { ptr::without_provenance(number) }
    }
}

/// A script is about to catch the error on top of `thread`. A limit is raised again here, and an error from Rust
/// becomes what `shared.caught` makes of it.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn anno_caught(state: *mut lua_State, thread: *mut lua_State) {
    // SAFETY: a library function is running, which may raise. If `thread` is another, the function has just given its
    // arguments away or has only one, so it has a free slot. Both stacks end with as many values as they had.
    unsafe {
        // After a limit the coroutine lives on, and must not be left with the error as a value.
        ffi::lua_xmove(thread, state, 1);
        anno_pay(state, PRICE_OF_ERROR);
        if ffi::lua_type(state, -1) == ffi::LUA_TUSERDATA {
            anno_pay(state, PRICE_OF_HOST_ERROR);
            ffi::luaL_checkstack(state, 3, ptr::null());
            push_shared(state, c"caught");
            ffi::lua_insert(state, -2);
            ffi::lua_call(state, 1, 1);
        }
        ffi::lua_xmove(state, thread, 1);
    }
}
