//! One call of a function, from its arguments to its result.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use anno_core::__private::api::{Call, Invoke, ReadArgument};
use anno_core::__private::edit::{Shallow, shallow};
use anno_core::api::{Api, Parameter};
use anno_core::dynamic::Dynamic;
use anno_core::read::Token;
use anno_core::{Options, Problem, ProblemKind, Report};
use mlua::{Error, IntoLua, Lua, MultiValue, Result, Value};

use super::arguments::{Arguments, readings};
use super::handle::{Answer, Finish, Request};
use super::{Shared, mistakes};
use crate::input::{self, Purpose};
use crate::raw::function::{Given, QuickFunction, Reply};
use crate::raw::{Loan, Unavailable, build, lua_failed};
use crate::tape::{Tape, exact_integer};
use crate::work::{self, PRICE_OF_GENERAL_PATH};

/// One of the functions of `T`.
pub(super) struct Bound<T: Api> {
    shared: Arc<Shared<T>>,
    index: usize,
    /// As in `game.insert`.
    name: Arc<str>,
}

impl<T: Api> Bound<T> {
    pub(super) fn new(shared: Arc<Shared<T>>, index: usize) -> Self {
        Self { name: format!("{}.{}", shared.name, T::FUNCTIONS[index].name()).into(), shared, index }
    }

    /// A panic ends only this call, and the script learns of it as of any other error.
    #[inline(always)]
    fn invoke(&self, call: &mut dyn Call) {
        let target = &self.shared.target;
        let outcome = catch_unwind(AssertUnwindSafe(|| match T::__INVOKERS[self.index] {
            Invoke::Static(invoke) => {
                invoke(call);
                Ok(())
            }
            Invoke::Shared(invoke) => target.read(|target| invoke(target, call)),
            Invoke::Mutable(invoke) => target.write(|target| invoke(target, call)),
        }));
        match outcome {
            Ok(Ok(())) => {}
            Ok(Err(Unavailable::NotLent)) => {
                call.fail(&"this cannot be called now, but only while the game runs a script")
            }
            Ok(Err(_)) => {
                call.fail(&"this cannot be called while another of the game's functions is running")
            }
            Err(panic) => call.fail(&mistakes::of_panic(&*panic)),
        }
    }

    /// `table` is the address of the table that holds the function.
    pub(super) fn call_with_any(&self, lua: &Lua, given: MultiValue, table: usize) -> Result<MultiValue> {
        let parameters = T::FUNCTIONS[self.index].parameters();
        work::count(lua, PRICE_OF_GENERAL_PATH * (1 + given.len()));
        let has_colon =
            given.front().is_some_and(|first| first.is_table() && first.to_pointer().addr() == table);
        if has_colon {
            return Err(mistakes::error(
                lua,
                &self.name,
                &["call this with a dot, and not with a colon".into()],
            ));
        }
        let (first, second) = readings(parameters, given.into_vec())?;
        let mut refusal = Vec::new();
        for arguments in [first].into_iter().chain(second) {
            let options = &self.shared.options;
            let mut call = GeneralCall {
                lua,
                target: &self.shared.target,
                name: &self.name,
                options,
                parameters,
                arguments,
                result: None,
            };
            if call.arguments.mistakes.is_empty() {
                self.invoke(&mut call);
            }
            match call.result {
                Some(finish) => return finish(lua).map(|result| MultiValue::from_iter([result])),
                None if call.arguments.mistakes.is_empty() => return Ok(MultiValue::new()),
                None => refusal = call.arguments.mistakes,
            }
        }
        Err(mistakes::error(lua, &self.name, &refusal))
    }
}

impl<T: Api> QuickFunction for Bound<T> {
    #[inline(always)]
    fn call(&self, arguments: Given<'_>, reply: &mut Reply) -> bool {
        if arguments.count() > T::FUNCTIONS[self.index].parameters().len() {
            return false;
        }
        let mut call = QuickCall {
            target: &self.shared.target,
            name: &self.name,
            options: &self.shared.options,
            arguments,
            reply,
            is_declined: false,
        };
        self.invoke(&mut call);
        !call.is_declined
    }
}

const NO_HOST: &str =
    "this needs the game around it, so it can be called only while a `Runtime` runs a script";

fn current(options: &Mutex<Options>) -> Options {
    options.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Records a result now, while it may borrow from the game, and builds it later.
fn written(name: &Arc<str>, result: &dyn Dynamic) -> Finish {
    if let Some(Shallow::None) = shallow(result) {
        return Box::new(|_| Ok(Value::Nil));
    }
    match Tape::of(result, &Options::new()) {
        Ok(tape) => Box::new(move |lua| build(lua, &tape).map_err(Error::external)),
        Err(report) => failure(name, &format!("its result cannot be given to Lua: {report}")),
    }
}

fn text(result: &str) -> Finish {
    let result = result.to_owned();
    Box::new(|lua| result.into_lua(lua))
}

fn failure(name: &Arc<str>, error: &dyn Display) -> Finish {
    let (name, lines) = (name.clone(), Vec::from_iter(error.to_string().lines().map(String::from)));
    Box::new(move |lua| Err(mistakes::error(lua, &name, &lines)))
}

fn answer(handle: &mut dyn Any) -> Finish {
    let answer = handle.downcast_mut().and_then(|Answer(finish)| finish.take());
    answer.unwrap_or_else(|| Box::new(|_| Err(not_for_lua())))
}

#[cold]
fn not_for_lua() -> Error {
    Error::runtime("this type belongs to another scripting language")
}

/// A call that takes only scalars. For any other argument, or one that is refused, the general call takes over.
struct QuickCall<'a, T: 'static> {
    target: &'a Loan<T>,
    name: &'a Arc<str>,
    options: &'a Mutex<Options>,
    arguments: Given<'a>,
    reply: &'a mut Reply,
    is_declined: bool,
}

impl<T> Call for QuickCall<'_, T> {
    fn is_absent(&self, index: usize) -> bool {
        self.arguments.with_token(index, |token| matches!(token, Token::Null))
    }

    fn integer(&self, index: usize) -> Option<i64> {
        self.arguments.integer(index)
    }

    fn float(&self, index: usize) -> Option<f64> {
        self.arguments.float(index)
    }

    fn boolean(&self, index: usize) -> Option<bool> {
        self.arguments.boolean(index)
    }

    fn text(&self, index: usize) -> Option<String> {
        self.arguments.with_token(index, |token| match token {
            Token::Bytes(bytes) => str::from_utf8(bytes).ok().map(String::from),
            _ => None,
        })
    }

    fn read(&mut self, index: usize, read: ReadArgument<'_>) {
        let is_read = |mut token: Token<'_>| {
            !matches!(token, Token::Table | Token::Other(_))
                && read(&mut token, &current(self.options)).is_ok()
        };
        self.is_declined = self.is_declined || !self.arguments.with_token(index, is_read);
    }

    fn read_handle(&mut self, _: usize, _: &mut dyn Any) {
        self.is_declined = true;
    }

    fn with_host(&mut self, run: &mut dyn FnMut(&dyn Any, &mut dyn Call)) {
        let target = self.target;
        if target.host(|host| run(host, self)).is_none() {
            self.fail(&NO_HOST);
        }
    }

    fn give(&mut self, result: &dyn Dynamic) {
        // The writer refuses NaN.
        let scalar =
            shallow(result).filter(|seen| !matches!(seen, Shallow::Float(number) if number.is_nan()));
        if !scalar.is_some_and(|scalar| self.reply.scalar(scalar)) {
            self.reply.defer(written(self.name, result));
        }
    }

    fn give_float(&mut self, result: f64) {
        if result.is_nan() { self.give(&{ result }) } else { self.reply.float(result) }
    }

    fn give_integer(&mut self, result: i64) {
        match exact_integer(result) {
            Some(exact) => self.reply.integer(exact),
            None => self.give(&result),
        }
    }

    fn give_text(&mut self, result: &str) {
        if !self.reply.scalar(Shallow::Str(result)) {
            self.reply.defer(text(result));
        }
    }

    fn give_handle(&mut self, result: &mut dyn Any) {
        self.reply.defer(answer(result));
    }

    fn fail(&mut self, error: &dyn Display) {
        self.reply.defer(failure(self.name, error));
    }
}

struct GeneralCall<'a, T: 'static> {
    target: &'a Loan<T>,
    lua: &'a Lua,
    name: &'a Arc<str>,
    options: &'a Mutex<Options>,
    parameters: &'static [Parameter],
    arguments: Arguments,
    result: Option<Finish>,
}

impl<T> GeneralCall<'_, T> {
    fn refuse(&mut self, index: usize, report: &Report) {
        let name = self.parameters[index].name();
        let which = if self.arguments.are_named { name.into() } else { format!("{} ({name})", index + 1) };
        let mut lines = mistakes::of_argument(&which, report);
        // The reader's message speaks of a null, but to a script this argument is missing.
        if let ([line], true) = (&mut lines[..], self.arguments.values[index].is_nil()) {
            *line = line.replace("found null", "found nil");
        }
        self.arguments.mistakes.extend(lines);
    }
}

impl<T> Call for GeneralCall<'_, T> {
    fn is_absent(&self, index: usize) -> bool {
        let value = &self.arguments.values[index];
        value.is_nil() || value.is_null()
    }

    fn read(&mut self, index: usize, read: ReadArgument<'_>) {
        let (value, options) = (&self.arguments.values[index], current(self.options));
        let outcome = input::attempt(self.lua, value, Purpose::Assignment, &mut |input| {
            Ok(input.read(&options, |source| read(source, &options)))
        });
        if let Err(report) = outcome.unwrap_or_else(|error| Err(lua_failed(error))) {
            self.refuse(index, &report);
        }
    }

    fn read_handle(&mut self, index: usize, request: &mut dyn Any) {
        let request = request.downcast_mut().ok_or_else(not_for_lua);
        let message =
            match request.and_then(|Request(convert)| convert(self.lua, &self.arguments.values[index])) {
                Ok(()) => return,
                Err(Error::RuntimeError(message)) => message,
                Err(other) => other.to_string(),
            };
        self.refuse(index, &Problem::new(ProblemKind::WrongType, message).into());
    }

    fn with_host(&mut self, run: &mut dyn FnMut(&dyn Any, &mut dyn Call)) {
        let target = self.target;
        if target.host(|host| run(host, self)).is_none() {
            self.fail(&NO_HOST);
        }
    }

    fn give(&mut self, result: &dyn Dynamic) {
        self.result = Some(written(self.name, result));
    }

    fn give_text(&mut self, result: &str) {
        self.result = Some(text(result));
    }

    fn give_handle(&mut self, result: &mut dyn Any) {
        self.result = Some(answer(result));
    }

    fn fail(&mut self, error: &dyn Display) {
        self.result = Some(failure(self.name, error));
    }
}
