//! Arguments and results that are Lua values of their own, and not data: views and entities.

use anno_core::__private::api::{Call, Handle};
use mlua::{FromLua, IntoLua, Lua, Result, Value};

use crate::view::View;

/// Converts an argument and keeps it, or says why it cannot.
pub(super) struct Request(pub(super) Box<Convert>);

type Convert = dyn FnMut(&Lua, &Value) -> Result<()>;

/// Marks the Lua state of client scripts, which must not change the game through a view.
pub(super) struct ClientState;

/// Makes the result.
pub(super) struct Answer(pub(super) Option<Finish>);

pub(super) type Finish = Box<dyn FnOnce(&Lua) -> Result<Value>>;

/// [`Handle::read`] for a Lua value. An error from `convert` is reported as the argument's.
pub fn read<T: 'static>(
    call: &mut dyn Call,
    index: usize,
    convert: fn(&Lua, &Value) -> Result<T>,
) -> Option<T> {
    let slot = std::rc::Rc::new(std::cell::Cell::new(None));
    let filled = slot.clone();
    let mut request =
        Request(Box::new(move |lua, value| convert(lua, value).map(|handle| filled.set(Some(handle)))));
    call.read_handle(index, &mut request);
    slot.take()
}

/// [`Handle::give`] for a Lua value.
pub fn give(call: &mut dyn Call, convert: impl FnOnce(&Lua) -> Result<Value> + 'static) {
    call.give_handle(&mut Answer(Some(Box::new(convert))));
}

impl Handle<Self> for View {
    const NAME: &'static str = "View";

    fn read(call: &mut dyn Call, index: usize) -> Option<Self> {
        read(call, index, |lua, value| Self::from_lua(value.clone(), lua))
    }

    fn give(self, call: &mut dyn Call) {
        give(call, |lua| match lua.app_data_ref::<ClientState>().map(drop) {
            Some(()) => self.read_only().into_lua(lua),
            None => self.into_lua(lua),
        });
    }
}
