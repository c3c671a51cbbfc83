//! The arithmetic and the methods of vectors.
//!
//! A copy of a vector is a plain table with one shared metatable, and a view has the same metamethods. They compute as Lua
//! does, in its integers and floats, with operations that IEEE 754 fixes to the last bit. These frames own nothing, so any
//! Lua call in them may raise.

use std::ffi::{CStr, c_int};

use anno_core::read::Token;
use mlua::ffi::{self, lua_State};
use mlua::{Lua, Result, Table};

use super::links::Shared;
use super::node::Node;
use super::stack::token_at;
use super::{node, quick, relay};
use crate::mistakes;
use crate::probe::{Question, Seen, TextBuffer};
use crate::tape::HAS_INTEGERS;

const METATABLE: c_int = ffi::lua_upvalueindex(1);
const RELAY: c_int = ffi::lua_upvalueindex(2);

const AXES: [&CStr; 4] = [c"x", c"y", c"z", c"w"];

#[derive(Clone, Copy)]
enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// Two integers give an integer, as in Lua.
    fn with(self, other: Self, ints: fn(i64, i64) -> i64, floats: fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) if HAS_INTEGERS => Self::Int(ints(a, b)),
            _ => Self::Float(floats(self.float(), other.float())),
        }
    }

    fn plus(self, other: Self) -> Self {
        self.with(other, i64::wrapping_add, |a, b| a + b)
    }

    fn times(self, other: Self) -> Self {
        self.with(other, i64::wrapping_mul, |a, b| a * b)
    }
}

/// A vector of `len` parts. A number stands for itself in every part, and has the length 0.
#[derive(Clone, Copy)]
struct Operand {
    parts: [Number; 4],
    len: usize,
}

impl Operand {
    fn parts(&self) -> impl Iterator<Item = Number> {
        self.parts.into_iter().take(self.len)
    }

    fn length(&self) -> f64 {
        self.parts().fold(0.0, |sum, part| sum + part.float() * part.float()).sqrt()
    }
}

/// Raises an error at the script's line.
#[cold]
unsafe fn fail(state: *mut lua_State, message: &'static str) -> ! {
    let ticket = relay::defer(move |lua| Err(mistakes::at_caller(lua, message)));
    // SAFETY: see the module. The work raises, so the second call is never reached.
    unsafe {
        relay::finish(state, RELAY, ticket);
        ffi::lua_error(state)
    }
}

/// Pops a value, and gives it if it is a number.
unsafe fn pop_number(state: *mut lua_State) -> Option<Number> {
    // SAFETY: there is a value on the stack.
    unsafe {
        let token = token_at(state, -1, false);
        ffi::lua_pop(state, 1);
        match token {
            Token::Int(value) => Some(Number::Int(value)),
            Token::Float(value) => Some(Number::Float(value)),
            _ => None,
        }
    }
}

/// The vector whose parts `part` gives, up to the first that it lacks.
fn gathered(mut part: impl FnMut(usize) -> Option<Number>) -> Option<Operand> {
    let mut vector = Operand { parts: [Number::Int(0); 4], len: 0 };
    while let Some(number) = (vector.len < AXES.len()).then(|| part(vector.len)).flatten() {
        vector.parts[vector.len] = number;
        vector.len += 1;
    }
    (vector.len >= 2).then_some(vector)
}

/// Reads `{x = 1, y = 2}` or `{1, 2}`.
unsafe fn of_table(state: *mut lua_State, table: c_int) -> Option<Operand> {
    // SAFETY: the caller has checked that this is a table.
    unsafe {
        let named = gathered(|axis| {
            ffi::lua_getfield(state, table, AXES[axis].as_ptr());
            pop_number(state)
        });
        named.or_else(|| {
            gathered(|axis| {
                ffi::lua_rawgeti(state, table, axis as ffi::lua_Integer + 1);
                pop_number(state)
            })
        })
    }
}

/// A view that cannot be read gives `false`, so that copying it can say why.
fn is_other_than_vector(view: &Node) -> bool {
    let (mut is_read, mut is_vector) = (false, false);
    view.each_layer(&mut |layer| (is_read, is_vector) = (true, is_vector || layer.shape().is_vector()));
    is_read && !is_vector
}

unsafe fn of_view(state: *mut lua_State, index: c_int) -> Option<Operand> {
    // SAFETY: only nodes have the metatable of views, and an argument stays on the stack.
    unsafe {
        let top = ffi::lua_gettop(state);
        Shared::ViewMetatable.push(state);
        let is_view = ffi::lua_getmetatable(state, index) != 0 && ffi::lua_rawequal(state, -1, -2) != 0;
        ffi::lua_settop(state, top);
        let view = is_view.then(|| node::at(state, index))?;
        let part = |axis: usize| match quick::ask(
            view,
            Question::Named(AXES[axis].to_bytes()),
            &mut TextBuffer::new(),
        ) {
            #[allow(clippy::useless_conversion, reason = "Lua's integers have 32 bits on some targets")]
            Seen::Int(value) => Some(Number::Int(value.into())),
            Seen::Float(value) => Some(Number::Float(value)),
            _ => None,
        };
        // All views share a metatable, and a quaternion has an `x` and a `y` too.
        match relay::guard(|| (!is_other_than_vector(view)).then(|| gathered(part))) {
            Ok(None) => return None,
            Ok(Some(Some(vector))) => return Some(vector),
            Ok(Some(None)) => {}
            Err(panic) => _ = relay::finish(state, RELAY, panic),
        }
        // Calling a view copies it, or says why it cannot be read.
        ffi::lua_pushvalue(state, index);
        ffi::lua_call(state, 0, 1);
        let copy = ffi::lua_gettop(state);
        (ffi::lua_type(state, copy) == ffi::LUA_TTABLE).then(|| of_table(state, copy)).flatten()
    }
}

/// The argument at `index`, if it is a vector or a number.
unsafe fn operand(state: *mut lua_State, index: c_int) -> Option<Operand> {
    // SAFETY: see the module.
    unsafe {
        match ffi::lua_type(state, index) {
            ffi::LUA_TTABLE => of_table(state, index),
            ffi::LUA_TUSERDATA => of_view(state, index),
            ffi::LUA_TNUMBER => {
                ffi::lua_pushvalue(state, index);
                pop_number(state).map(|number| Operand { parts: [number; 4], len: 0 })
            }
            _ => None,
        }
    }
}

/// Combines the two arguments part by part.
unsafe fn combined(state: *mut lua_State, combine: impl Fn(Number, Number) -> Number) -> Operand {
    // SAFETY: see the module. An argument that is left out must not be taken for a value that has been pushed.
    unsafe {
        ffi::lua_settop(state, 2);
        let (Some(a), Some(b)) = (operand(state, 1), operand(state, 2)) else {
            fail(state, "this needs vectors, such as {x = 1, y = 2} or {1, 2}, or a vector and a number")
        };
        if a.len != b.len && a.len.min(b.len) != 0 {
            fail(state, "these two vectors have different numbers of parts")
        }
        Operand {
            parts: std::array::from_fn(|axis| combine(a.parts[axis], b.parts[axis])),
            len: a.len.max(b.len),
        }
    }
}

/// What a method is called on.
unsafe fn receiver(state: *mut lua_State) -> Operand {
    // SAFETY: see the module.
    unsafe {
        let vector = operand(state, 1).filter(|vector| vector.len != 0);
        vector.unwrap_or_else(|| fail(state, "call this on a vector, with a colon and not with a dot"))
    }
}

unsafe fn push_number(state: *mut lua_State, number: Number) -> c_int {
    // SAFETY: a slot is free.
    unsafe {
        match number {
            Number::Int(value) if HAS_INTEGERS => ffi::lua_pushinteger(state, value as ffi::lua_Integer),
            other => ffi::lua_pushnumber(state, other.float()),
        }
    }
    1
}

unsafe fn push_vector(state: *mut lua_State, vector: Operand) -> c_int {
    // SAFETY: see the module. The table is new, and has no metatable while it is filled.
    unsafe {
        ffi::lua_createtable(state, 0, vector.len as c_int);
        for (part, axis) in vector.parts().zip(AXES) {
            push_number(state, part);
            ffi::lua_setfield(state, -2, axis.as_ptr());
        }
        ffi::lua_pushvalue(state, METATABLE);
        ffi::lua_setmetatable(state, -2);
    }
    1
}

fn minus(a: Number, b: Number) -> Number {
    a.with(b, i64::wrapping_sub, |a, b| a - b)
}

/// Where Lua's `//` would raise for an integer 0, this gives what it does for a float.
fn floor_divided(a: Number, b: Number) -> Number {
    let floor = |a: i64, b: i64| a.wrapping_div(b) - i64::from(a.wrapping_rem(b) != 0 && (a < 0) != (b < 0));
    a.with(if let Number::Int(0) = b { Number::Float(0.0) } else { b }, floor, |a, b| (a / b).floor())
}

/// A list of C functions by their names.
macro_rules! functions {
    ($($name:literal: |$state:ident| $body:expr;)*) => {
        [$(($name, {
            unsafe extern "C-unwind" fn function($state: *mut lua_State) -> c_int {
                // SAFETY: see the module. The upvalues are as `metatable` has left them.
                unsafe { $body }
            }
            function as ffi::lua_CFunction
        })),*]
    };
}

const OPERATORS: [(&CStr, ffi::lua_CFunction); 6] = functions! {
    c"__add": |state| push_vector(state, combined(state, Number::plus));
    c"__sub": |state| push_vector(state, combined(state, minus));
    c"__mul": |state| push_vector(state, combined(state, Number::times));
    c"__div": |state| push_vector(state, combined(state, |a, b| Number::Float(a.float() / b.float())));
    c"__idiv": |state| push_vector(state, combined(state, floor_divided));
    c"__unm": |state| {
        let vector = receiver(state);
        push_vector(state, Operand { parts: vector.parts.map(|part| part.times(Number::Int(-1))), ..vector })
    };
};

const METHODS: [(&CStr, ffi::lua_CFunction); 4] = functions! {
    c"length": |state| push_number(state, Number::Float(receiver(state).length()));
    c"distance": |state| push_number(state, Number::Float(combined(state, minus).length()));
    c"dot": |state| push_number(state, combined(state, Number::times).parts().fold(Number::Int(0), Number::plus));
    c"normalized": |state| {
        let vector = receiver(state);
        // The zero vector has no direction, and stays as it is.
        let length = Some(vector.length()).filter(|length| *length != 0.0).unwrap_or(1.0);
        push_vector(state, Operand { parts: vector.parts.map(|part| Number::Float(part.float() / length)), ..vector })
    };
};

/// The metatable of vectors, which is made on first use. Its `__index` has the methods, and the rest are operators.
pub(crate) fn metatable(lua: &Lua) -> Result<Table> {
    // SAFETY: `exec_raw` runs this under `pcall`. The stack is the relay's callback, the metatable, and the methods.
    unsafe {
        lua.exec_raw(relay::callback(lua)?, |state| {
            if Shared::VectorMetatable.push(state) != ffi::LUA_TTABLE {
                ffi::lua_pop(state, 1);
                for (table, functions) in [(2, &OPERATORS[..]), (3, &METHODS[..])] {
                    ffi::lua_createtable(state, 0, 0);
                    for &(name, function) in functions {
                        ffi::lua_pushvalue(state, 2);
                        ffi::lua_pushvalue(state, 1);
                        ffi::lua_pushcclosure(state, function, 2);
                        ffi::lua_setfield(state, table, name.as_ptr());
                    }
                }
                ffi::lua_setfield(state, 2, c"__index".as_ptr());
                ffi::lua_pushvalue(state, 2);
                Shared::VectorMetatable.set(state);
            }
            ffi::lua_remove(state, 1);
        })
    }
}

/// Whether the table on top is the metatable of vectors. It cannot raise.
///
/// # Safety
/// One slot must be free.
#[inline(never)]
pub(super) unsafe fn is_metatable(state: *mut lua_State) -> bool {
    // SAFETY: this pops what it has pushed.
    unsafe {
        Shared::VectorMetatable.push(state);
        let is_it = ffi::lua_rawequal(state, -1, -2) != 0;
        ffi::lua_pop(state, 1);
        is_it
    }
}
