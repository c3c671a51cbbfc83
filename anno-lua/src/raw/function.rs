//! A Rust function as a C function, for calls whose arguments are all scalars, objects and entities.
//!
//! Any other call goes to a general function in safe Rust, which also gives every error about
//! arguments. The C function's frame owns nothing, so any Lua call in it may raise.

use std::any::Any;
use std::cell::Ref;
use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::Arc;

use anno_core::__private::AnyEntity;
use anno_core::__private::api::{MOST_RESULTS, RECEIVER};
use anno_core::__private::edit::Shallow;
use anno_core::__private::object::{AnyObject, identity_of};
use anno_core::dynamic::Dynamic;
use anno_core::read::Token;
use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, MaybeSend, MaybeSync, Result, Value};

use super::anchor::{self, Anchor};
use super::links::Shared;
use super::relay::{self, Deferred, Work};
use super::stack::token_at;
use super::{node, object};
use crate::address::Address;
use crate::probe::{Seen, TextBuffer};
use crate::tape::HAS_INTEGERS;

const ANCHOR: c_int = ffi::lua_upvalueindex(1);
const GENERAL: c_int = ffi::lua_upvalueindex(2);
const RELAY: c_int = ffi::lua_upvalueindex(3);

/// The quick form of a function.
pub(crate) trait QuickFunction: MaybeSend + MaybeSync + 'static {
    /// Gives `false`, before it has changed anything, to leave the call to the general form.
    fn call(&self, arguments: Given<'_>, reply: &mut Reply<'_>) -> bool;

    /// The error that a script gets for a panic in [`call`](Self::call).
    fn failure_of(&self, panic: &(dyn Any + Send)) -> Work;
}

/// The arguments of the running C function, from index 0. Each is looked at only as its parameter's type
/// needs, and through calls that cannot raise.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    state: *mut lua_State,
    /// Where the first argument is on the stack.
    first: c_int,
    count: u32,
    frame: PhantomData<&'a ()>,
}

impl<'a> Given<'a> {
    /// The stack from `first` up to `top`.
    ///
    /// # Safety
    /// A C function must be running for as long as this is used, with `top` values on its stack.
    #[inline(always)]
    pub(super) unsafe fn new(state: *mut lua_State, first: c_int, top: c_int) -> Self {
        Self { state, first, count: (top + 1 - first).max(0) as u32, frame: PhantomData }
    }

    /// The arguments after what a method is called on, which is always at the bottom of the stack.
    #[inline(always)]
    pub(crate) fn after_receiver(self) -> Option<Self> {
        if self.first > 1 {
            Some(self)
        } else {
            Some(Self { first: 2, count: self.count.checked_sub(1)?, ..self })
        }
    }

    /// The index on Lua's stack, if the argument is there.
    #[inline(always)]
    fn place(self, index: usize) -> Option<c_int> {
        if index < self.count() {
            Some(index as c_int + self.first)
        } else {
            (index == RECEIVER && self.first > 1).then_some(1)
        }
    }

    #[inline(always)]
    pub(crate) fn object(self, index: usize) -> Option<Ref<'a, AnyObject>> {
        // SAFETY: an argument stays on the stack for the whole call.
        unsafe { object::at(self.state, self.place(index)?) }
    }

    /// The node that the argument is, if it has this metatable.
    fn node(self, index: usize, metatable: Shared) -> Option<&'a node::Node> {
        let (state, at) = (self.state, self.of_type(index, ffi::LUA_TUSERDATA)?);
        // SAFETY: as in `object`, and results leave room above them. Only nodes have these metatables.
        unsafe {
            if ffi::lua_getmetatable(state, at) == 0 {
                return None;
            }
            metatable.push(state);
            let is_node = ffi::lua_rawequal(state, -1, -2) != 0;
            ffi::lua_pop(state, 2);
            is_node.then(|| node::at(state, at))
        }
    }

    /// An entity of the world that handles stand for.
    pub(crate) fn entity(self, index: usize) -> Option<AnyEntity> {
        self.node(index, Shared::CurrentEntities).map(|entity| AnyEntity(entity.root().entity))
    }

    pub(crate) fn view(self, index: usize) -> Option<Address> {
        self.node(index, Shared::ViewMetatable)?.address()
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.count as usize
    }

    /// The index on Lua's stack, if the argument is there and of this type.
    #[inline(always)]
    fn of_type(self, index: usize, wanted: c_int) -> Option<c_int> {
        let at = self.place(index)?;
        // SAFETY: the function is still running, so the index is within its stack.
        (unsafe { ffi::lua_type(self.state, at) } == wanted).then_some(at)
    }

    #[inline(always)]
    pub(crate) fn integer(self, index: usize) -> Option<i64> {
        if !HAS_INTEGERS || index >= self.count() {
            return self
                .with_token(index, |token| if let Token::Int(value) = token { Some(value) } else { None });
        }
        let (state, at) = (self.state, index as c_int + self.first);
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
        let Some(at) = self.place(index) else { return see(Token::Null) };
        // SAFETY: as in `of_type`. A string stays on the stack while `see` runs.
        see(unsafe { token_at(self.state, at, false) })
    }
}

/// Room for all the results, and then an error.
const SLOTS: usize = MOST_RESULTS + 1;

/// Takes the results of a quick function. It has no destructor.
///
/// A number, a boolean or a nil goes straight onto the stack, which has room and so cannot raise. Any other result is a nil
/// there until the function has returned.
pub(crate) struct Reply<'a> {
    state: *mut lua_State,
    count: u8,
    /// A bit for each result that is still to be made.
    pending: u16,
    // The two buffers are borrowed. Inside this struct, the compiler would fill them with zeros along with the counts.
    later: &'a mut [MaybeUninit<Later>; SLOTS],
    /// The first result that is a string.
    text: &'a mut TextBuffer,
    has_text: bool,
}

#[derive(Clone, Copy)]
enum Later {
    Text(Seen),
    Object(object::Placed),
    Work(Deferred),
}

impl Reply<'_> {
    #[inline(always)]
    fn push(&mut self, push: impl FnOnce(*mut lua_State)) {
        assert!(usize::from(self.count) < SLOTS, "a function has given too many results");
        self.count += 1;
        push(self.state);
    }

    fn later(&mut self, later: Later) {
        // SAFETY: `push` has checked that there is room.
        self.push(|state| unsafe { ffi::lua_pushnil(state) });
        self.later[usize::from(self.count - 1)].write(later);
        self.pending |= 1 << (self.count - 1);
    }

    /// Takes a result, unless it is one that needs [`defer`](Self::defer).
    #[inline(always)]
    pub(crate) fn scalar(&mut self, result: Shallow<'_>) -> bool {
        if matches!(result, Shallow::Str(_)) && std::mem::replace(&mut self.has_text, true) {
            return false;
        }
        match Seen::of(Some(result), self.text) {
            text @ Seen::Text(_) => self.later(Later::Text(text)),
            Seen::Int(value) => self.integer(value),
            Seen::Float(value) => self.float(value),
            // SAFETY: as in `later`.
            Seen::Nil => self.push(|state| unsafe { ffi::lua_pushnil(state) }),
            seen @ (Seen::False | Seen::True) => self.boolean(matches!(seen, Seen::True)),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub(crate) fn boolean(&mut self, result: bool) {
        // SAFETY: as in `later`.
        self.push(|state| unsafe { ffi::lua_pushboolean(state, result.into()) });
    }

    #[inline(always)]
    pub(crate) fn integer(&mut self, result: mlua::Integer) {
        // SAFETY: as in `later`.
        self.push(|state| unsafe { ffi::lua_pushinteger(state, result) });
    }

    #[inline(always)]
    pub(crate) fn float(&mut self, result: f64) {
        // SAFETY: as in `later`.
        self.push(|state| unsafe { ffi::lua_pushnumber(state, result) });
    }

    /// As [`scalar`](Self::scalar), for an object.
    pub(crate) fn object(&mut self, result: &dyn Dynamic) -> bool {
        // It must be pushed before any other object is placed, so only the first pending result can be one.
        if self.pending != 0 {
            return false;
        }
        let (identity, id) = (identity_of(result), result.shape().id());
        // SAFETY: results leave room above them.
        let placed =
            unsafe { object::Placed::new(self.state, identity.as_bytes(), id, || AnyObject::of(result)) };
        placed.map(|placed| self.later(Later::Object(placed))).is_some()
    }

    /// Leaves a result or an error to `finish`, which runs as a callback of mlua's.
    pub(crate) fn defer(&mut self, finish: impl FnOnce(&Lua) -> Result<Value> + 'static) {
        self.later(Later::Work(relay::defer(finish)));
    }

    /// Puts each pending result in the place of its nil.
    ///
    /// # Safety
    /// As for [`relay::finish`], with the results on top of the stack.
    #[inline(never)]
    unsafe fn finish(&self, relay: c_int) {
        for slot in (0..self.count).filter(|slot| self.pending & 1 << slot != 0) {
            // SAFETY: `later` has filled each slot that is pending, and a text was made with this buffer.
            unsafe {
                match self.later[usize::from(slot)].assume_init() {
                    Later::Text(text) => _ = text.push_scalar(self.state, self.text),
                    Later::Object(object) => object.push(self.state),
                    Later::Work(ticket) => _ = relay::finish(self.state, relay, ticket),
                }
                ffi::lua_replace(self.state, c_int::from(slot) - c_int::from(self.count) - 1);
            }
        }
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

/// Calls the quick function whose anchor this is. Gives the number of its results, or `None` if it has declined.
///
/// # Safety
/// This must be the end of a C function that has pushed at most three values, one of which keeps `anchor` alive if no
/// upvalue does. `relay` must be the index of the relay's callback.
#[inline(always)]
pub(super) unsafe fn run<F: QuickFunction>(
    anchor: *const Anchor<F>,
    given: Given<'_>,
    relay: c_int,
) -> Option<c_int> {
    let (state, later, text) = (given.state, &mut [MaybeUninit::uninit(); SLOTS], &mut TextBuffer::new());
    let mut reply = Reply { state, count: 0, pending: 0, later, text, has_text: false };
    // SAFETY: see the module. Lua gives a C function twenty slots, which is enough for those values and the results.
    unsafe {
        let call = || (*anchor).value().is_some_and(|quick| quick.call(given, &mut reply));
        match catch_unwind(AssertUnwindSafe(call)).map_err(|panic| defer_failure(&*anchor, panic)) {
            Ok(false) => None,
            Ok(true) => {
                if reply.pending != 0 {
                    reply.finish(relay);
                }
                Some(reply.count.into())
            }
            Err(panic) => Some(relay::finish(state, relay, panic)),
        }
    }
}

/// A panic ends only its call, and the script learns of it as of any other error.
#[cold]
fn defer_failure<F: QuickFunction>(anchor: &Anchor<F>, panic: Box<dyn Any + Send>) -> Deferred {
    let defer =
        move || anchor.value().map(|quick| relay::defer(quick.failure_of(&*panic))).unwrap_or_default();
    relay::guard(defer).unwrap_or_else(|second_panic| second_panic)
}

unsafe extern "C-unwind" fn call<F: QuickFunction>(state: *mut lua_State) -> c_int {
    // SAFETY: see the module. The upvalues are as `create` left them.
    unsafe {
        let top = ffi::lua_gettop(state);
        run::<F>(ffi::lua_touserdata(state, ANCHOR).cast(), Given::new(state, 1, top), RELAY)
            .unwrap_or_else(|| general(state, GENERAL, top))
    }
}

/// Calls the function at the pseudo-index `function` with the first `count` arguments.
///
/// # Safety
/// A C function must be running, and an error must skip no destructor.
#[cold]
pub(super) unsafe fn general(state: *mut lua_State, function: c_int, count: c_int) -> c_int {
    // SAFETY: the stack holds only the arguments, and a C function has room for one more value.
    unsafe {
        ffi::lua_settop(state, count);
        ffi::lua_pushvalue(state, function);
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, count, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }
}
