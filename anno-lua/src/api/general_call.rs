//! A call with any arguments, from those to its results. It gives every error about a wrong call.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anno_core::__private::api::{Call, RECEIVER, ReadArgument};
use anno_core::__private::object::{AnyObject, find_layer, type_name};
use anno_core::api::Owner;
use anno_core::dynamic::Dynamic;
use anno_core::shape::Shape;
use anno_core::{Problem, ProblemKind, Report};
use mlua::{Error, Lua, MultiValue, Result, Value};

use super::arguments::{Arguments, by_position, readings};
use super::bound::{Bound, Role, answer, lend_view_mut, not_for_lua, text};
use super::handle::{Finish, Request};
use crate::address::Address;
use crate::input::{self, Purpose};
use crate::mistakes;
use crate::objects::sort_of;
use crate::raw::tree::{self, Sort};
use crate::raw::{lua_failed, object};
use crate::traceback::error_text;
use crate::work::{self, PRICE_OF_GENERAL_PATH};

/// What a method is called on.
#[derive(Default)]
struct Receiver {
    value: Value,
    object: Option<AnyObject>,
    view: Option<Address>,
}

impl Bound {
    pub(super) fn call_with_any(&self, lua: &Lua, mut given: MultiValue) -> Result<MultiValue> {
        work::count(lua, PRICE_OF_GENERAL_PATH * (1 + given.len()));
        let refuse = |mistake: &str| mistakes::error(lua, &self.name, &[mistake.into()]);
        if let Some(refusal) = self.refusal {
            return Err(refuse(refusal));
        }
        let is_home = |first: &Value| first.is_table() && first.to_pointer().addr() == self.home;
        if self.role == Role::Function && !self.has_receiver() && given.front().is_some_and(is_home) {
            return Err(refuse("call this with a dot, and not with a colon"));
        }
        let receiver = match self.has_receiver() {
            true => self
                .receiver(lua, given.pop_front().unwrap_or_default())?
                .map_err(|mistake| refuse(&mistake))?,
            false => Receiver::default(),
        };
        let (parameters, given) = (self.function.parameters(), given.into_vec());
        let (first, second) = match self.role {
            Role::Function => readings(lua, parameters, given)?,
            Role::Getter | Role::Setter => (by_position(parameters, given), None),
        };
        let mut refusal = Vec::new();
        for arguments in [first].into_iter().chain(second) {
            let mut call =
                GeneralCall { lua, bound: self, receiver: &receiver, arguments, results: Vec::new() };
            if call.arguments.mistakes.is_empty() {
                // A panic ends only this call, and the script learns of it as of any other error.
                let outcome = catch_unwind(AssertUnwindSafe(|| self.invoke(None, &mut call)));
                outcome.unwrap_or_else(|panic| call.fail(&mistakes::of_panic(&*panic)));
            }
            if !call.results.is_empty() || call.arguments.mistakes.is_empty() {
                return call.results.into_iter().map(|finish| finish(lua)).collect();
            }
            refusal = call.arguments.mistakes;
        }
        Err(mistakes::error(lua, &self.name, &refusal))
    }

    /// The inner error says that `value` is not what the method is for.
    fn receiver(&self, lua: &Lua, value: Value) -> Result<std::result::Result<Receiver, String>> {
        let (object, view) = (object::of(lua, &value)?, tree::address(lua, &value, Sort::View)?);
        let is_a = |shape: &Shape, value: &dyn Dynamic| {
            find_layer(value, &mut |it| it.shape().id() == shape.id()).is_some()
        };
        let (fits, wanted) = match self.owner {
            Owner::Object(shape) => (
                object.as_ref().is_some_and(|object| is_a(shape, object.value())),
                format!("an object of type {}", type_name(shape)),
            ),
            Owner::View(shape) => {
                let fits =
                    |view: &Address| view.look(|place| place.outermost().is_some_and(|it| is_a(shape, it)));
                (view.as_ref().map_or(Ok(false), fits)?, format!("a view of type {}", type_name(shape)))
            }
            _ => (tree::address(lua, &value, Sort::Entity)?.is_some(), "an entity".into()),
        };
        if fits {
            return Ok(Ok(Receiver { value, object, view }));
        }
        let found = sort_of(lua, &value)?;
        Ok(Err(format!(
            "call this with a colon, and not with a dot; it needs {wanted} first, and got {found}"
        )))
    }
}

struct GeneralCall<'a> {
    lua: &'a Lua,
    bound: &'a Bound,
    receiver: &'a Receiver,
    arguments: Arguments,
    results: Vec<Finish>,
}

impl GeneralCall<'_> {
    fn value(&self, index: usize) -> &Value {
        if index == RECEIVER { &self.receiver.value } else { &self.arguments.values[index] }
    }

    fn refuse(&mut self, index: usize, report: &Report) {
        let which =
            match self.bound.function.parameters().get(index).filter(|_| self.bound.role == Role::Function) {
                Some(parameter) if self.arguments.are_named => format!("argument {}: ", parameter.name()),
                Some(parameter) => format!("argument {} ({}): ", index + 1, parameter.name()),
                None => String::new(),
            };
        let mut lines = mistakes::of_argument(&which, report);
        // The reader's message speaks of a null, but to a script this argument is missing.
        if let ([line], true) = (&mut lines[..], self.value(index).is_nil()) {
            *line = line.replace("found null", "found nil");
        }
        self.arguments.mistakes.extend(lines);
    }
}

impl Call for GeneralCall<'_> {
    fn is_absent(&self, index: usize) -> bool {
        self.value(index).is_nil() || self.value(index).is_null()
    }

    fn lend_receiver(&mut self, run: &mut dyn FnMut(&dyn Dynamic, &mut dyn Call)) {
        match self.receiver {
            Receiver { object: Some(object), .. } => run(object.value(), self),
            Receiver { view: Some(view), .. } => self.bound.lend_view(view, self, run),
            _ => {}
        }
    }

    fn lend_receiver_mut(&mut self, take: &mut dyn FnMut(&mut dyn Dynamic, &mut dyn Call) -> bool) {
        match self.receiver.view.as_ref().map_or(Ok(false), |view| lend_view_mut(view, self, take)) {
            Ok(true) => {}
            Ok(false) => self.fail(&"this value cannot change where it is, but only be replaced whole"),
            Err(error) => self.fail(&error_text(&error)),
        }
    }

    fn read(&mut self, index: usize, read: ReadArgument<'_>) {
        let options = self.bound.options();
        // A prototype that a method is called on is meant whole, and not as its name.
        let purpose = if index == RECEIVER { Purpose::Read } else { Purpose::Assignment };
        let outcome = input::attempt(self.lua, self.value(index), purpose, &mut |input| {
            Ok(input.read(&options, |source| read(source, &options)))
        });
        if let Err(report) = outcome.unwrap_or_else(|error| Err(lua_failed(error))) {
            self.refuse(index, &report);
        }
    }

    fn read_handle(&mut self, index: usize, request: &mut dyn Any) {
        let request = request.downcast_mut().ok_or_else(not_for_lua);
        let message = match request.and_then(|Request(convert)| convert(self.lua, self.value(index))) {
            Ok(()) => return,
            Err(Error::RuntimeError(message)) => message,
            Err(other) => other.to_string(),
        };
        self.refuse(index, &Problem::new(ProblemKind::WrongType, message).into());
    }

    fn with_host(&mut self, run: &mut dyn FnMut(&dyn Any, &mut dyn Call)) {
        self.bound.with_host(self, run);
    }

    fn give(&mut self, result: &dyn Dynamic) {
        self.results.push(self.bound.written(result));
    }

    fn give_text(&mut self, result: &str) {
        self.results.push(text(result));
    }

    fn give_handle(&mut self, result: &mut dyn Any) {
        self.results.push(answer(result));
    }

    fn fail(&mut self, error: &dyn Display) {
        self.results.push(self.bound.failure(error));
    }
}
