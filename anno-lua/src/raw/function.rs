//! A Rust function as a C function, for calls whose arguments are all scalars.
//!
//! Any other call goes to a general function in safe Rust, which also gives every error about
//! arguments. The C function's frame owns nothing, so any Lua call in it may raise.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

use anno_core::__private::edit::Shallow;
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, MaybeSend, MaybeSync, Result, Value};

use super::anchor::{self, Anchor};
use super::relay::{self, Deferred};
use super::stack::token_at;
use crate::probe::{Seen, TextBuffer};
use crate::tape::HAS_INTEGERS;

const ANCHOR: c_int = ffi::lua_upvalueindex(1);
const GENERAL: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);

/// The quick form of a function.
pub(crate) trait QuickFunction: MaybeSend + MaybeSync + 'static {
    /// Gives `false`, before it has changed anything, to leave the call to the general form.
    fn call(&self, arguments: Given<'_>, reply: &mut Reply) -> bool;
}

/// The arguments of the running C function, from index 0. Each is looked at only as its parameter's type
/// needs, and through calls that cannot raise.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    state: *mut lua_State,
    count: usize,
    frame: PhantomData<&'a ()>,
}

impl Given<'_> {
    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.count
    }

    /// The index on Lua's stack, if the argument is there and of this type.
    #[inline(always)]
    fn of_type(self, index: usize, wanted: c_int) -> Option<c_int> {
        let at = (index < self.count).then(|| index as c_int + 1)?;
        // SAFETY: the function is still running, so the index is within its stack.
        (unsafe { ffi::lua_type(self.state, at) } == wanted).then_some(at)
    }

    #[inline(always)]
    pub(crate) fn integer(self, index: usize) -> Option<i64> {
        if !HAS_INTEGERS || index >= self.count {
            return self
                .with_token(index, |token| if let Token::Int(value) = token { Some(value) } else { None });
        }
        let (state, at) = (self.state, index as c_int + 1);
        // SAFETY: as in `of_type`.
        #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
        unsafe {
            (ffi::lua_isinteger(state, at) != 0).then(|| ffi::lua_tointegerx(state, at, null_mut()).into())
        }
    }

    /// A float, or an integer that an `f32` holds exactly.
    #[inline(always)]
    pub(crate) fn float(self, index: usize) -> Option<f64> {
        let (state, at) = (self.state, self.of_type(index, ffi::LUA_TNUMBER)?);
        // SAFETY: a number stands there.
        let value = unsafe { ffi::lua_tonumberx(state, at, null_mut()) };
        // SAFETY: as above.
        let is_float = || !HAS_INTEGERS || unsafe { ffi::lua_isinteger(state, at) } == 0;
        (value.abs() <= f64::from(1 << 24) || is_float()).then_some(value)
    }

    #[inline(always)]
    pub(crate) fn boolean(self, index: usize) -> Option<bool> {
        // SAFETY: a boolean stands there.
        self.of_type(index, ffi::LUA_TBOOLEAN).map(|at| unsafe { ffi::lua_toboolean(self.state, at) } != 0)
    }

    /// Lends an argument to `see`. One that is left out is null.
    #[inline]
    pub(crate) fn with_token<R>(self, index: usize, see: impl FnOnce(Token<'_>) -> R) -> R {
        if index >= self.count {
            return see(Token::Null);
        }
        // SAFETY: as in `of_type`. A string stays on the stack while `see` runs.
        see(unsafe { token_at(self.state, index as c_int + 1, false) })
    }
}

/// Where a quick function puts its result. It has no destructor.
pub(crate) struct Reply {
    outcome: Outcome,
    text: TextBuffer,
}

#[derive(Clone, Copy)]
#[repr(u8)]
enum Outcome {
    Nothing,
    Float(f64),
    Integer(mlua::Integer),
    Scalar(Seen),
    Deferred(Deferred),
}

impl Reply {
    /// Takes a result, unless it is one that needs [`defer`](Self::defer).
    #[inline(always)]
    pub(crate) fn scalar(&mut self, result: Shallow<'_>) -> bool {
        let seen = Seen::of(Some(result), &mut self.text);
        let is_scalar = !seen.is_table() && !matches!(seen, Seen::Declined);
        if is_scalar {
            self.outcome = Outcome::Scalar(seen);
        }
        is_scalar
    }

    #[inline(always)]
    pub(crate) fn integer(&mut self, result: mlua::Integer) {
        self.outcome = Outcome::Integer(result);
    }

    #[inline(always)]
    pub(crate) fn float(&mut self, result: f64) {
        self.outcome = Outcome::Float(result);
    }

    /// Leaves the result or the error to `finish`, which runs as a callback of mlua's.
    pub(crate) fn defer(&mut self, finish: impl FnOnce(&Lua) -> Result<Value> + 'static) {
        self.outcome = Outcome::Deferred(relay::defer(finish));
    }
}

/// Makes a Lua function that tries `quick` first, and then `general`.
pub(crate) fn create<F: QuickFunction>(lua: &Lua, quick: &Arc<F>, general: Function) -> Result<Function> {
    // SAFETY: `exec_raw` runs this under `pcall`, in a new frame with the arguments from index 1, and it
    // holds only references. The three values on top at the end are the upvalues, in order.
    unsafe {
        lua.exec_raw((anchor::keeper(lua, quick)?, general, relay::callback(lua)?), |state| {
            anchor::push_new(state, quick, 1);
            ffi::lua_replace(state, 1);
            ffi::lua_pushcclosure(state, call::<F>, 3);
        })
    }
}

unsafe extern "C-unwind" fn call<F: QuickFunction>(state: *mut lua_State) -> c_int {
    let mut reply = Reply { outcome: Outcome::Nothing, text: TextBuffer::new() };
    // SAFETY: see the module. The upvalues are as `create` left them.
    unsafe {
        let count = ffi::lua_gettop(state);
        let given = Given { state, count: count as usize, frame: PhantomData };
        let anchor = &*ffi::lua_touserdata(state, ANCHOR).cast::<Anchor<F>>();
        let ran = relay::guard(|| anchor.value().is_some_and(|quick| quick.call(given, &mut reply)));
        match (ran, &reply.outcome) {
            (Ok(false), _) => general(state, count),
            (Ok(true), Outcome::Nothing) => 0,
            (Ok(true), &Outcome::Float(value)) => {
                ffi::lua_pushnumber(state, value);
                1
            }
            (Ok(true), &Outcome::Integer(value)) => {
                ffi::lua_pushinteger(state, value);
                1
            }
            (Ok(true), Outcome::Scalar(seen)) => seen.push_scalar(state, &reply.text).into(),
            (Ok(true), &Outcome::Deferred(deferred)) | (Err(deferred), _) => {
                relay::finish(state, RELAY, deferred)
            }
        }
    }
}

#[cold]
unsafe fn general(state: *mut lua_State, count: c_int) -> c_int {
    // SAFETY: the stack holds only the arguments, and a C function has room for one more value.
    unsafe {
        ffi::lua_pushvalue(state, GENERAL);
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, count, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}
