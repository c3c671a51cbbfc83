//! Makes the objects of an [`Image`] in Lua. First each object is made or found, and then each gets its parts.

use std::ffi::{c_int, c_uint};
use std::ptr;

use anno_lua::mlua::ffi::{self, lua_CFunction, lua_Integer, lua_State};
use anno_lua::mlua::{self, Lua, Table};

use super::capture::Baseline;
use super::closures::{anno_bound_body, push_expired, wrap_handler};
use super::layout::anno_push_object;
use super::library::{anno_keep_text, anno_pay, anno_pop_item};
use crate::heap::{Builtin, Image, Kind, Part, Record};

unsafe extern "C-unwind" {
    static anno_wrap_body: lua_CFunction;
    static anno_gmatch: lua_CFunction;
    fn anno_make_function(state: *mut lua_State) -> c_int;
    fn anno_fill(state: *mut lua_State) -> c_int;
    fn anno_renew_table(state: *mut lua_State, slots: c_uint, nodes: c_uint);
    fn anno_refuse(state: *mut lua_State) -> !;
    fn anno_require_value(state: *mut lua_State);
}

/// What becomes of one object of an image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Nothing. Wherever it stood, there is nil.
    Leave,
    /// The baseline's object of this number takes its place.
    Adopt(u32),
    /// The same, and that object gets its parts.
    Refill(u32),
    /// It is made anew. A foreign object is taken from those that are given.
    Make,
}

/// The memory that [`rebuild`] needs for itself: its lists, and what stands for each variable in them.
pub(crate) fn scaffolding(baseline: &Baseline, image: &Image<'_>) -> usize {
    let variables = image.now.iter().filter(|record| record.kind == Kind::Variable).count();
    16 * (image.now.len() + baseline.len() + image.texts.len()) + 40 * variables
}

/// The sandbox's function of this name explains the arguments.
pub(crate) fn rebuild(
    lua: &Lua,
    baseline: &Baseline,
    (image, steps): (&Image<'_>, &[Step]),
    [given, chunks]: [&Table; 2],
) -> mlua::Result<Table> {
    let is_made_of_others = |(_, (record, step)): &(u32, (&Record<'_>, &Step))| {
        **step == Step::Make && matches!(record.kind, Kind::Function | Kind::Builtin)
    };
    let mut functions: Vec<_> = (0..).zip(image.now.iter().zip(steps)).filter(is_made_of_others).collect();
    functions.sort_by_key(|(_, (record, _))| record.builtin());
    let arguments = (&baseline.objects, &baseline.pinned, given, chunks);
    // SAFETY: the four tables are at the indices that `Builder` names, and the closure owns nothing.
    unsafe {
        lua.exec_raw(arguments, |state| {
            let builder = Builder::begin(state, image, baseline);
            let each = || (0..).zip(image.now.iter().zip(steps));
            each().for_each(|(number, (record, step))| builder.begin_object(number, *record, *step));
            functions.iter().for_each(|(number, (record, _))| builder.make_function(*number, **record));
            // A coroutine's stack has the last word on the variables that live in it.
            for is_coroutine in [false, true] {
                for (number, (record, step)) in each() {
                    if matches!(step, Step::Make | Step::Refill(_))
                        && is_coroutine == (record.kind == Kind::Coroutine)
                    {
                        builder.fill(number, *record);
                    }
                }
            }
            ffi::lua_replace(state, 1);
            ffi::lua_settop(state, 1);
        })
    }
}

/// The stack of a [`Builder`]. All are tables.
const FRESH_OBJECTS: c_int = 1;
const FRESH_TEXTS: c_int = 2;
const GIVEN: c_int = 3;
const CHUNKS: c_int = 4;
/// The image's objects and strings from 1, with `false` for those that have not been made. The fresh objects follow.
const OBJECTS: c_int = 5;
const TEXTS: c_int = 6;
/// The parts of one object, for C.
const PARTS: c_int = 7;
const BOUND: c_int = 8;

/// Its methods may raise a Lua error, and leave the stack as it was unless they say otherwise.
#[derive(Clone, Copy)]
struct Builder<'a> {
    state: *mut lua_State,
    image: &'a Image<'a>,
}

fn key(number: u32) -> lua_Integer {
    lua_Integer::from(number) + 1
}

impl<'a> Builder<'a> {
    /// # Safety
    /// The frame must hold the first four tables. It must own nothing, and stay as it is, while the builder is used.
    unsafe fn begin(state: *mut lua_State, image: &'a Image<'a>, baseline: &Baseline) -> Self {
        // SAFETY: the caller vouches for the frame.
        unsafe {
            ffi::luaL_checkstack(state, 32, ptr::null());
            for (count, more) in [(image.now.len(), baseline.len()), (image.texts.len(), 0)] {
                ffi::lua_createtable(state, (count + more).try_into().unwrap_or(c_int::MAX), 0);
                for index in 1..=(count + more) as lua_Integer {
                    let fresh = index - count as lua_Integer;
                    if fresh > 0 {
                        ffi::lua_rawgeti(state, FRESH_OBJECTS, fresh);
                    } else {
                        ffi::lua_pushboolean(state, 0);
                    }
                    ffi::lua_rawseti(state, -2, index);
                }
            }
            ffi::lua_newtable(state);
            ffi::lua_newtable(state);
        }
        Self { state, image }
    }

    fn require(self, is_sound: bool) {
        if !is_sound {
            // SAFETY: the builder's frame owns nothing.
            unsafe { anno_refuse(self.state) };
        }
    }

    /// Pushes a part, which may be a variable, and gives its type.
    #[inline(always)]
    fn push_part(self, part: Part) -> c_int {
        let (state, texts) = (self.state, &self.image.texts);
        // SAFETY: the frame is as `begin` has left it, with room for a few values.
        unsafe {
            match part {
                Part::Nil => ffi::lua_pushnil(state),
                Part::Bool(flag) => ffi::lua_pushboolean(state, flag.into()),
                Part::Null => ffi::lua_pushlightuserdata(state, ptr::null_mut()),
                Part::Integer(number) => ffi::lua_pushinteger(state, number),
                Part::Float(bits) => ffi::lua_pushnumber(state, f64::from_bits(bits)),
                Part::Text(number) if let Some(text) = texts.get(number as usize) => {
                    if ffi::lua_rawgeti(state, TEXTS, key(number)) != ffi::LUA_TSTRING {
                        ffi::lua_pop(state, 1);
                        ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
                        ffi::lua_pushvalue(state, -1);
                        ffi::lua_rawseti(state, TEXTS, key(number));
                    }
                    return ffi::LUA_TSTRING;
                }
                Part::Text(number) => {
                    let kind = ffi::lua_rawgeti(state, FRESH_TEXTS, key(number - texts.len() as u32));
                    self.require(kind == ffi::LUA_TSTRING);
                }
                Part::Object(number) => match ffi::lua_rawgeti(state, OBJECTS, key(number)) {
                    ffi::LUA_TBOOLEAN => {
                        ffi::lua_pop(state, 1);
                        ffi::lua_pushnil(state);
                    }
                    kind => return kind,
                },
            }
            ffi::lua_type(state, -1)
        }
    }

    /// Pushes a part that scripts may have, and gives its type.
    #[inline(always)]
    fn push_value(self, part: Part) -> c_int {
        let kind = self.push_part(part);
        if kind == ffi::LUA_TFUNCTION {
            // SAFETY: a value is on the stack.
            unsafe { anno_require_value(self.state) };
        }
        kind
    }

    /// Pushes a function of `objects.c` and its first two arguments: a list of a record's parts, and their number.
    fn prepare_call(self, function: lua_CFunction, record: Record<'_>) {
        let state = self.state;
        // SAFETY: as in `push_part`.
        unsafe {
            ffi::lua_pushcfunction(state, function);
            ffi::lua_pushvalue(state, PARTS);
            anno_renew_table(state, record.count, 0);
            for (before, part) in (0..).zip(record.parts()) {
                self.push_part(part);
                anno_pop_item(state, before);
            }
            ffi::lua_pushinteger(state, record.count.into());
        }
    }

    /// Finds an object, or makes it without its parts.
    fn begin_object(self, number: u32, record: Record<'_>, step: Step) {
        let state = self.state;
        // SAFETY: as in `push_part`.
        unsafe {
            match (step, record.kind) {
                (Step::Leave, _) | (Step::Make, Kind::Function | Kind::Builtin) => return,
                (Step::Adopt(fresh) | Step::Refill(fresh), _) => {
                    _ = ffi::lua_rawgeti(state, FRESH_OBJECTS, key(fresh))
                }
                (Step::Make, Kind::Table) => ffi::lua_newtable(state),
                (Step::Make, Kind::Variable) => anno_push_object(state, ptr::null()),
                (Step::Make, Kind::Coroutine) => _ = ffi::lua_newthread(state),
                (Step::Make, Kind::Foreign) => _ = ffi::lua_rawgeti(state, GIVEN, number.into()),
            }
            if ffi::lua_isnil(state, -1) != 0 {
                return ffi::lua_pop(state, 1);
            }
            ffi::lua_rawseti(state, OBJECTS, key(number));
        }
    }

    /// Pushes the compiled form of a source. One from `load` has its text after a zero byte.
    fn push_chunk(self, source: Part) {
        let (state, bytes) = (self.state, self.image.text(source).unwrap_or_default());
        let number = if let Part::Text(number) = source { number.into() } else { -1 };
        // SAFETY: as in `push_part`. The name ends at the zero byte.
        unsafe {
            if ffi::lua_rawgeti(state, CHUNKS, number) == ffi::LUA_TNIL
                && let (Some(b'='), Some(end)) = (bytes.first(), bytes.iter().position(|byte| *byte == 0))
            {
                let (name, text) = (bytes.as_ptr().cast(), &bytes[end + 1..]);
                ffi::lua_pop(state, 1);
                if ffi::luaL_loadbufferx(state, text.as_ptr().cast(), text.len(), name, c"t".as_ptr())
                    != ffi::LUA_OK
                {
                    ffi::lua_error(state);
                }
                ffi::lua_pushcfunction(state, anno_keep_text);
                ffi::lua_pushvalue(state, -2);
                ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
                ffi::lua_call(state, 2, 0);
                ffi::lua_pushvalue(state, -1);
                ffi::lua_rawseti(state, CHUNKS, number);
                anno_pay(state, 8 * text.len());
            }
        }
    }

    fn make_function(self, number: u32, record: Record<'_>) {
        let (state, mut parts) = (self.state, record.parts());
        let first = parts.take_one();
        // SAFETY: as in `push_part`. Each closure gets upvalues of the types that its body relies on.
        unsafe {
            match record.builtin() {
                None => {
                    self.require(record.kind == Kind::Function);
                    self.prepare_call(anno_make_function, record);
                    self.push_chunk(first);
                    ffi::lua_rawseti(state, PARTS, 1);
                    ffi::lua_call(state, 2, 1);
                }
                Some(Builtin::Wrap) => {
                    self.require(self.push_value(parts.take_one()) == ffi::LUA_TTHREAD);
                    ffi::lua_pushcclosure(state, anno_wrap_body, 1);
                }
                Some(Builtin::Gmatch) => {
                    ffi::lua_pushcfunction(state, anno_gmatch);
                    parts.take(2).for_each(|part| _ = self.push_value(part));
                    ffi::lua_call(state, ffi::lua_gettop(state) - BOUND - 1, 1);
                }
                Some(Builtin::Expired) => push_expired(state),
                Some(Builtin::Bound) => {
                    self.require((2..=8).contains(&record.count));
                    parts.for_each(|part| _ = self.push_value(part));
                    ffi::lua_pushcclosure(state, anno_bound_body, record.count as c_int - 1);
                    ffi::lua_pushvalue(state, -1);
                    ffi::lua_rawseti(state, BOUND, ffi::lua_rawlen(state, BOUND) as lua_Integer + 1);
                }
                Some(Builtin::Handler) => {
                    self.push_value(parts.take_one());
                    wrap_handler(state, BOUND + 1);
                }
            }
            ffi::lua_rawseti(state, OBJECTS, key(number));
        }
    }

    fn fill(self, number: u32, record: Record<'_>) {
        // SAFETY: as in `push_part`.
        unsafe {
            if record.kind == Kind::Table {
                self.push_part(Part::Object(number));
                self.fill_table(record);
            } else if matches!(record.kind, Kind::Variable | Kind::Coroutine)
                || record.builtin() == Some(Builtin::Gmatch)
            {
                self.prepare_call(anno_fill, record);
                self.push_part(Part::Object(number));
                ffi::lua_call(self.state, 3, 0);
            }
        }
    }

    /// Pops the table.
    fn fill_table(self, record: Record<'_>) {
        let (state, length, mut parts) = (self.state, record.length(), record.parts());
        let (metatable, _) = (parts.take_one(), parts.next());
        // SAFETY: as in `push_part`. `anno_renew_table` refuses anything but a table.
        unsafe {
            anno_renew_table(state, length, record.count.saturating_sub(2 + length) / 2);
            for (before, item) in (0..length).zip(&mut parts) {
                self.push_value(item);
                anno_pop_item(state, before);
            }
            while let Some(key) = parts.next() {
                if self.push_value(key) == ffi::LUA_TNIL {
                    ffi::lua_pop(state, 1);
                    parts.next();
                    continue;
                }
                self.push_value(parts.take_one());
                ffi::lua_rawset(state, -3);
                // Keys that are chosen to collide could take any time.
                anno_pay(state, 8);
            }
            self.require(matches!(self.push_part(metatable), ffi::LUA_TNIL | ffi::LUA_TTABLE));
            ffi::lua_setmetatable(state, -2);
            ffi::lua_pop(state, 1);
        }
    }
}
