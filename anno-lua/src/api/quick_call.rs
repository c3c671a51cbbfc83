//! The fast path of a call, for arguments that are scalars, objects and entities.
//!
//! For any other argument, or one that is refused, the [general call](super::general_call) takes over.

use std::any::Any;
use std::fmt::Display;

use anno_core::__private::AnyEntity;
use anno_core::__private::api::{Call, RECEIVER, ReadArgument};
use anno_core::__private::edit::{Shallow, shallow};
use anno_core::__private::object::{AnyObject, as_object};
use anno_core::Problem;
use anno_core::api::Owner;
use anno_core::dynamic::Dynamic;
use anno_core::read::{Cursor, Order, Source, Token};

use super::bound::{Bound, answer, lend_view_mut, text};
use super::handle::Finish;
use crate::mistakes;
use crate::raw::function::{Given, QuickFunction, Reply};
use crate::tape::exact_integer;

impl QuickFunction for Bound {
    #[inline(always)]
    fn call(&self, given: Given<'_>, reply: &mut Reply<'_>) -> bool {
        let Some(arguments) = (if self.has_receiver() { given.after_receiver() } else { Some(given) }) else {
            return false;
        };
        if arguments.count() > self.function.parameters().len() || self.refusal.is_some() {
            return false;
        }
        let mut call = QuickCall { bound: self, arguments, reply, is_declined: false };
        let object = if let Owner::Object(_) = self.owner { arguments.object(RECEIVER) } else { None };
        self.invoke(object.as_ref().map(|object| object.any()), &mut call);
        !call.is_declined
    }

    fn failure_of(&self, panic: &(dyn Any + Send)) -> Finish {
        self.failure(&mistakes::of_panic(panic))
    }
}

struct QuickCall<'a, 'r> {
    bound: &'a Bound,
    arguments: Given<'a>,
    reply: &'a mut Reply<'r>,
    is_declined: bool,
}

impl QuickCall<'_, '_> {
    /// The argument, if it is an entity or an object. Only an entity is copied as what a method is called on.
    fn handle(&self, index: usize) -> Option<Handle> {
        let entity =
            self.arguments.entity(index).filter(|_| index != RECEIVER || self.bound.owner == Owner::Entity);
        let object = || self.arguments.object(index).filter(|_| index != RECEIVER).map(|it| it.clone());
        entity.map(Handle::Entity).or_else(|| object().map(Handle::Object))
    }
}

impl Call for QuickCall<'_, '_> {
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

    fn object(&self, index: usize, see: &mut dyn FnMut(&dyn Dynamic)) {
        if let Some(object) = self.arguments.object(index) {
            see(object.value());
        }
    }

    fn lend_receiver(&mut self, run: &mut dyn FnMut(&dyn Dynamic, &mut dyn Call)) {
        let (bound, arguments) = (self.bound, self.arguments);
        match bound.owner {
            Owner::Object(_) if let Some(object) = arguments.object(RECEIVER) => run(object.value(), self),
            Owner::View(_) if let Some(view) = arguments.view(RECEIVER) => bound.lend_view(&view, self, run),
            _ => {}
        }
    }

    fn lend_receiver_mut(&mut self, take: &mut dyn FnMut(&mut dyn Dynamic, &mut dyn Call) -> bool) {
        let (view, mut has_run) = (self.arguments.view(RECEIVER), false);
        // An owner's error after the method has run must not have the general call run it again.
        let mut take = |layer: &mut dyn Dynamic, call: &mut dyn Call| {
            has_run = take(layer, call);
            has_run
        };
        _ = view.map(|view| lend_view_mut(&view, self, &mut take));
        self.is_declined = !has_run;
    }

    fn read(&mut self, index: usize, read: ReadArgument<'_>) {
        let is_read = |mut token: Token<'_>| match token {
            Token::Other(_) => {
                self.handle(index).is_some_and(|mut it| read(&mut it, &self.bound.options()).is_ok())
            }
            Token::Table => false,
            _ => index != RECEIVER && read(&mut token, &self.bound.options()).is_ok(),
        };
        self.is_declined = self.is_declined || !self.arguments.with_token(index, is_read);
    }

    fn read_handle(&mut self, _: usize, _: &mut dyn Any) {
        self.is_declined = true;
    }

    fn with_host(&mut self, run: &mut dyn FnMut(&dyn Any, &mut dyn Call)) {
        self.bound.with_host(self, run);
    }

    fn give(&mut self, result: &dyn Dynamic) {
        // The writer refuses NaN.
        let scalar =
            shallow(result).filter(|seen| !matches!(seen, Shallow::Float(number) if number.is_nan()));
        let is_taken = match scalar {
            Some(scalar) => self.reply.scalar(scalar),
            None => as_object(result).is_some_and(|object| self.reply.object(object)),
        };
        if !is_taken {
            self.reply.defer(self.bound.written(result));
        }
    }

    fn give_boolean(&mut self, result: bool) {
        self.reply.boolean(result);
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
        self.reply.defer(self.bound.failure(error));
    }
}

/// One entity or object as a whole input.
enum Handle {
    Entity(AnyEntity),
    Object(AnyObject),
}

impl Source for Handle {
    fn value(&mut self) -> Token<'_> {
        Token::Other("a userdata")
    }

    fn open(&mut self, _: &mut Cursor, _: Order) -> Result<(), &Problem> {
        Ok(())
    }

    fn entry(&mut self, _: &mut Cursor) -> Option<Token<'_>> {
        None
    }

    fn key(&mut self, _: &Cursor) -> Token<'_> {
        Token::Null
    }

    fn mark(&self) -> usize {
        0
    }

    fn rewind(&mut self, _: usize) {}

    fn __entity(&self) -> Option<AnyEntity> {
        if let Self::Entity(entity) = self { Some(*entity) } else { None }
    }

    fn __object(&self) -> Option<AnyObject> {
        if let Self::Object(object) = self { Some(object.clone()) } else { None }
    }
}
