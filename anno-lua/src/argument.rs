//! A value that is recorded once, and then handed to Lua functions as often as needed.

use std::cell::{Cell, OnceCell};
use std::ffi::c_int;

use anno_core::__private::api::write_plain_fields;
use anno_core::__private::object::AnyObject;
use anno_core::write::to_sink;
use anno_core::{Options, Reflect, Report};
use mlua::{Function, IntoLua, Lua, RegistryKey, Result, Table, WeakLua};

use crate::tape::{Op, Tape, malformed};

/// Which part of a recorded enum a function gets.
#[derive(Clone, Copy, Default)]
pub enum Payload {
    /// An empty table.
    #[default]
    Empty,
    /// The whole value.
    Whole,
    /// What stands under the variant's name, or beside the tag.
    Content,
}

/// The argument of calls in one Lua state, which must know the types of any objects in it. It keeps its memory from one value to the next.
#[derive(Default)]
pub struct Argument {
    tape: Tape,
    payload: Payload,
    /// A list of the tape's keys as Lua's strings, and how many it has so far.
    keys: OnceCell<(Table, Registered)>,
    key_count: Cell<usize>,
}

impl Argument {
    /// Records `value` in place of the last one.
    #[inline]
    pub fn set<T: Reflect>(&mut self, value: &T, payload: Payload) -> std::result::Result<(), Report> {
        self.tape.clear();
        self.payload = payload;
        let is_done = match payload {
            Payload::Empty => true,
            Payload::Whole if T::SHAPE.fields().is_none() => false,
            Payload::Whole | Payload::Content => write_plain_fields(value, &mut self.tape).is_some(),
        };
        if is_done { Ok(()) } else { self.record(value) }
    }

    #[inline(never)]
    fn record<T: Reflect>(&mut self, value: &T) -> std::result::Result<(), Report> {
        self.tape.clear();
        to_sink(value, &mut self.tape, const { &Options::new() })?;
        if self.tape.is_whole() { Ok(()) } else { Err(malformed()) }
    }

    /// Makes the Lua strings of any keys that no earlier value had.
    ///
    /// That work depends on earlier calls, so do it where no budget of work is counting.
    #[inline]
    pub fn prepare(&self, lua: &Lua) -> Result<Prepared<'_>> {
        let keys = match self.keys.get() {
            Some((_, keys)) if self.key_count.get() == self.tape.keys.len() => keys.id,
            _ => self.add_keys(lua)?,
        };
        let part = match self.payload {
            Payload::Empty => None,
            Payload::Whole => Some((&self.tape.ops[..], self.tape.text.as_bytes())),
            Payload::Content => self.tape.content(),
        };
        Ok(Prepared {
            part: part.unwrap_or((&[Op::Map(0)], &[])),
            objects: &self.tape.objects,
            deepest: self.tape.deepest,
            keys,
        })
    }

    #[cold]
    fn add_keys(&self, lua: &Lua) -> Result<c_int> {
        let (list, registered) = match self.keys.get() {
            Some(made) => made,
            None => {
                let list = lua.create_table()?;
                let registered = Registered::new(lua, &list)?;
                self.keys.get_or_init(|| (list, registered))
            }
        };
        for (index, key) in self.tape.keys.iter().enumerate().skip(self.key_count.get()) {
            list.raw_set(index + 1, key.name)?;
        }
        self.key_count.set(self.tape.keys.len());
        Ok(registered.id)
    }
}

/// The steps and the text of an [`Argument`]'s payload, and where its keys are in Lua's registry.
#[derive(Clone, Copy)]
pub struct Prepared<'a> {
    pub(crate) part: (&'a [Op], &'a [u8]),
    pub(crate) objects: &'a [AnyObject],
    pub(crate) deepest: usize,
    pub(crate) keys: c_int,
}

/// A function to call with an [`Argument`], and the message handler for its errors.
pub struct Callee {
    pub(crate) function: Registered,
    pub(crate) on_error: Registered,
}

impl Callee {
    /// Both functions must belong to `lua`.
    pub fn new(lua: &Lua, function: &Function, on_error: &Function) -> Result<Self> {
        Ok(Self { function: Registered::new(lua, function)?, on_error: Registered::new(lua, on_error)? })
    }
}

/// A value in Lua's registry, where the C API can get at it. Unlike a bare `RegistryKey`, it lets go of the
/// value as soon as it is dropped.
pub(crate) struct Registered {
    pub(crate) id: c_int,
    key: Option<RegistryKey>,
    lua: WeakLua,
}

impl Registered {
    fn new(lua: &Lua, value: impl IntoLua) -> Result<Self> {
        let key = lua.create_registry_value(value)?;
        Ok(Self { id: key.id(), key: Some(key), lua: lua.weak() })
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        if let (Some(lua), Some(key)) = (self.lua.try_upgrade(), self.key.take()) {
            _ = lua.remove_registry_value(key);
        }
    }
}
