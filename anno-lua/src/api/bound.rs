//! One function, method or accessor as Lua has it, with the game that it is lent.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::__private::api::{Call, Invoke};
use anno_core::__private::edit::{Form, Shallow, inspect, shallow};
use anno_core::__private::object::{AnyObject, as_object, take_layer};
use anno_core::Options;
use anno_core::api::{Function, Owner};
use anno_core::dynamic::Dynamic;
use mlua::{Error, IntoLua, Value};

use super::handle::{Answer, Finish};
use crate::address::Address;
use crate::raw::{Loan, Unavailable};
use crate::tape::Tape;
use crate::view::View;
use crate::{mistakes, objects, output};

/// What all the functions of one [`Functions`](super::Functions) share.
pub(super) struct Shared {
    pub(super) name: Arc<str>,
    pub(super) game: Loan<dyn Any>,
    pub(super) options: Mutex<Options>,
    /// Whether the scripts run on one player's machine only.
    pub(super) is_client: bool,
}

/// In a Lua state's data, what a property that is a reference leads to.
pub(super) struct Prototypes(pub(super) View);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Function,
    Getter,
    Setter,
}

pub(super) struct Bound {
    pub(super) shared: Arc<Shared>,
    pub(super) function: &'static Function,
    pub(super) owner: Owner,
    pub(super) role: Role,
    /// As in `game.insert`, `Tower:upgrade` or `Tower.level`.
    pub(super) name: Arc<str>,
    /// The address of the table that holds it, if one does. A reference would keep the table alive for ever.
    pub(super) home: usize,
    /// Why these scripts cannot call it at all.
    pub(super) refusal: Option<&'static str>,
}

impl Bound {
    /// `owner_name` is what messages call `owner`.
    pub(super) fn new(
        shared: &Arc<Shared>,
        (owner, owner_name, home): (Owner, &str, usize),
        function: &'static Function,
        role: Role,
    ) -> Arc<Self> {
        let mark = if role == Role::Function && !matches!(owner, Owner::Table(_)) { ':' } else { '.' };
        let refusal = match shared.is_client {
            true if function.changes_game() => Some("this changes the game, which client.lua can only read"),
            false if function.is_client() => {
                Some("this is for one player's machine, so only client.lua can use it")
            }
            _ => None,
        };
        let name = format!("{owner_name}{mark}{}", function.name()).into();
        Arc::new(Self { shared: shared.clone(), function, owner, role, name, home, refusal })
    }

    #[inline(always)]
    pub(super) fn has_receiver(&self) -> bool {
        !matches!(self.owner, Owner::Table(_))
    }

    /// `object` is what a method of objects is called on.
    #[inline(always)]
    pub(super) fn invoke(&self, object: Option<&dyn Any>, call: &mut dyn Call) {
        let outcome = match self.function.__invoke() {
            Invoke::Static(invoke) => return invoke(call, object),
            Invoke::Shared(invoke) => self.shared.game.read(|game| invoke(game, call, object)),
            Invoke::Mutable(invoke) => self.shared.game.write(|game| invoke(game, call, object)),
        };
        outcome.unwrap_or_else(|unavailable| refuse(call, unavailable));
    }

    pub(super) fn options(&self) -> Options {
        self.shared.options.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// [`Call::with_host`].
    #[inline]
    pub(super) fn with_host(&self, call: &mut dyn Call, run: &mut dyn FnMut(&dyn Any, &mut dyn Call)) {
        match self.shared.game.host(|host| run(host, call)) {
            Ok(Some(())) => {}
            Ok(None) => call.fail(
                &"this needs the game around it, so it can be called only while a `Runtime` runs a script",
            ),
            Err(unavailable) => refuse(call, unavailable),
        }
    }

    /// [`Call::lend_receiver`] for a view. It lends nothing if the view cannot be read.
    pub(super) fn lend_view(
        &self,
        view: &Address,
        call: &mut dyn Call,
        run: &mut dyn FnMut(&dyn Dynamic, &mut dyn Call),
    ) {
        // The host's parameter borrows the whole world, so the method gets a copy of a component.
        if view.origin.store().is_none() || self.function.__host().is_none() {
            _ = view.look(|place| place.outermost().map(|value| run(value, call)));
        }
    }

    /// Records a result now, while it may borrow from the game, and builds it later.
    pub(super) fn written(&self, result: &dyn Dynamic) -> Finish {
        if let Some(Shallow::None) = shallow(result) {
            return Box::new(|_| Ok(Value::Nil));
        }
        if let Some(object) = as_object(result).and_then(AnyObject::of) {
            return Box::new(move |lua| objects::to_lua(lua, &object));
        }
        let reference = || {
            inspect(result, &[], 1, |it| if let Form::Ref(to) = it.form() { Some(to.clone()) } else { None })
        };
        // A property reads like a view's field, so its reference leads to the prototype.
        if self.role == Role::Getter
            && let Ok(Some(reference)) = reference()
        {
            return Box::new(move |lua| match lua.app_data_ref::<Prototypes>().map(|it| it.0.clone()) {
                Some(prototypes) => prototypes.follow(lua, &reference),
                None => reference.name().into_lua(lua),
            });
        }
        match Tape::of(result, &Options::new()) {
            Ok(tape) => Box::new(move |lua| output::play(lua, &tape).map_err(Error::external)),
            Err(report) => self.failure(&format!("its result cannot be given to Lua: {report}")),
        }
    }

    pub(super) fn failure(&self, error: &dyn std::fmt::Display) -> Finish {
        let (name, lines) = (self.name.clone(), Vec::from_iter(error.to_string().lines().map(String::from)));
        Box::new(move |lua| Err(mistakes::error(lua, &name, &lines)))
    }
}

#[cold]
fn refuse(call: &mut dyn Call, unavailable: Unavailable) {
    call.fail(&match unavailable {
        Unavailable::NotLent => {
            "this cannot be called now, but only in a function that the game calls, such as a handler"
        }
        _ => "this cannot be called while another of the game's functions is running",
    });
}

/// [`Call::lend_receiver_mut`]. Gives whether `take` has taken a layer, or why the view cannot be changed.
pub(super) fn lend_view_mut(
    view: &Address,
    call: &mut dyn Call,
    take: &mut dyn FnMut(&mut dyn Dynamic, &mut dyn Call) -> bool,
) -> mlua::Result<bool> {
    view.check_not_removed()?;
    let (path, mut is_taken) = (view.segments(&[]), false);
    view.origin.write(view.root, &mut |root| {
        is_taken = take_layer(root, &path, &mut |layer| take(layer, call));
        is_taken
    })?;
    Ok(is_taken)
}

/// A string as a result that is built later.
pub(super) fn text(result: &str) -> Finish {
    let result = result.to_owned();
    Box::new(|lua| result.into_lua(lua))
}

/// A view or an entity as a result that is built later.
pub(super) fn answer(handle: &mut dyn Any) -> Finish {
    let answer = handle.downcast_mut().and_then(|Answer(finish)| finish.take());
    answer.unwrap_or_else(|| Box::new(|_| Err(not_for_lua())))
}

#[cold]
pub(super) fn not_for_lua() -> Error {
    Error::runtime("this type belongs to another scripting language")
}
