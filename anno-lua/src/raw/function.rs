//! A Rust function as a C function, for calls whose arguments are all scalars.
//!
//! Any other call goes to a general function in safe Rust, which also gives every error about
//! arguments. The C function's frame owns nothing, so any Lua call in it may raise.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::Arc;

use anno_core::dynamic::Glance;
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, MaybeSend, MaybeSync, Result, Value};

use super::anchor::{self, Anchor};
use super::glance::{Seen, TextBuffer};
use super::relay::{self, Deferred};
use super::stack::decode;

const ANCHOR: c_int = ffi::lua_upvalueindex(1);
const GENERAL: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);

/// A call with more arguments goes the general way.
const MOST_ARGUMENTS: usize = 8;

/// The quick form of a function.
pub(crate) trait QuickFunction: MaybeSend + MaybeSync + 'static {
    /// Gives `false`, before it has changed anything, to leave the call to the general form.
    fn call(&self, arguments: &[Token<'_>], reply: &mut Reply) -> bool;
}

/// Where a quick function puts its result. It has no destructor.
pub(crate) struct Reply {
    outcome: Outcome,
    text: TextBuffer,
}

#[derive(Clone, Copy)]
enum Outcome {
    Nothing,
    Scalar(Seen),
    Deferred(Deferred),
}

impl Reply {
    /// Takes a result, unless it is one that needs [`defer`](Self::defer).
    #[inline(always)]
    pub(crate) fn scalar(&mut self, result: Glance<'_>) -> bool {
        let seen = Seen::of(result, &mut self.text);
        let is_scalar = !seen.is_table() && !matches!(seen, Seen::Declined);
        if is_scalar {
            self.outcome = Outcome::Scalar(seen);
        }
        is_scalar
    }

    #[inline(always)]
    pub(crate) fn integer(&mut self, result: mlua::Integer) {
        self.outcome = Outcome::Scalar(Seen::Int(result));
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
    let mut tokens = [MaybeUninit::<Token<'_>>::uninit(); MOST_ARGUMENTS];
    let mut reply = Reply { outcome: Outcome::Nothing, text: TextBuffer::new() };
    // SAFETY: see the module. The upvalues are as `create` left them, and a string in a token is an
    // argument, so it stays alive. The first `count` tokens are written before they are read.
    unsafe {
        let count = ffi::lua_gettop(state);
        let Some(tokens) = tokens.get_mut(..count as usize) else { return general(state, count) };
        for (token, index) in tokens.iter_mut().zip(1..) {
            decode(state, index, false, token.as_mut_ptr());
            if matches!(token.assume_init_ref(), Token::Table | Token::Other(_)) {
                return general(state, count);
            }
        }
        let (anchor, tokens) =
            (&*ffi::lua_touserdata(state, ANCHOR).cast::<Anchor<F>>(), tokens.assume_init_ref());
        let ran = relay::guard(|| anchor.value().is_some_and(|quick| quick.call(tokens, &mut reply)));
        match (ran, &reply.outcome) {
            (Ok(false), _) => general(state, count),
            (Ok(true), Outcome::Nothing) => 0,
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
