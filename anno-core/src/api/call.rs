//! The interface between a scripting backend and the code that `#[anno::api]` generates.
//!
//! The backend implements [`Call`] for one call of a function, and passes it to that function's [`Invoke`].

use core::any::Any;
use core::fmt::Display;

pub use core::primitive::str;

pub use super::argument::{Argument, ArgumentReader, argument, plain_and_checked};
pub use super::block::{Block, InTable, NameIsGivenOnce, Owner, Part, owner_of};
pub use super::event::write_plain_fields;
pub use super::host::{Around, HostType, enter, host_type};
pub use super::interface::{lineage, outer_table};
pub use super::receiver::{assert_changeable, game, game_mut, receiver, receiver_mut};
pub use super::result::{
    AnyResult, FallibleResult, Output, ResultWriter, Returned, Returns, nothing, several,
};
pub use super::state::{Reflected, StateOf, Unreflected};
pub use super::{Api, Function, Parameter};
use crate::erased::Dynamic;
use crate::read::Source;
use crate::{Options, Report};

/// Reads a function's arguments from a call, runs it if all are good, and hands over its result.
///
/// The variants differ in how they take the game. The last argument is a shortcut for [`Call::lend_receiver`].
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Invoke {
    Static(fn(&mut dyn Call, Option<&dyn Any>)),
    Shared(fn(&dyn Any, &mut dyn Call, Option<&dyn Any>)),
    Mutable(fn(&mut dyn Any, &mut dyn Call, Option<&dyn Any>)),
}

/// The index of what a method is called on, as an argument.
pub const RECEIVER: usize = usize::MAX;

/// The most results that a function gives.
pub const MOST_RESULTS: usize = 8;

/// Reads one argument, with the options that the backend gives.
pub type ReadArgument<'a> = &'a mut dyn FnMut(&mut dyn Source, &Options) -> Result<(), Report>;

/// One call of a function by a script. Arguments go by their parameters' positions.
pub trait Call {
    /// Whether the call leaves an argument out.
    fn is_absent(&self, index: usize) -> bool;

    /// The argument, if it is an integer. This method and the next four are fast paths for [`read`](Self::read), and
    /// may always give nothing.
    fn integer(&self, _index: usize) -> Option<i64> {
        None
    }

    /// The argument, if it is a float, or an integer that an `f32` holds exactly.
    fn float(&self, _index: usize) -> Option<f64> {
        None
    }

    /// The argument, if it is a boolean.
    fn boolean(&self, _index: usize) -> Option<bool> {
        None
    }

    /// The argument, if it is a string.
    fn text(&self, _index: usize) -> Option<Text> {
        None
    }

    /// Shows `see` the argument, if it is an object.
    fn object(&self, _index: usize, _see: &mut dyn FnMut(&dyn Dynamic)) {}

    /// Calls `run` with the object or the viewed value that a method is called on, if that can be lent.
    fn lend_receiver(&mut self, run: &mut dyn FnMut(&dyn Dynamic, &mut dyn Call));

    /// Offers `take` each layer of the viewed value that a method is called on. Fails the call if it takes none.
    fn lend_receiver_mut(&mut self, take: &mut dyn FnMut(&mut dyn Dynamic, &mut dyn Call) -> bool);

    /// Lends an argument to `read`, and keeps the report if that fails.
    fn read(&mut self, index: usize, read: ReadArgument<'_>);

    /// Lets a [`Handle`] take an argument, through a `request` of a type that the backend knows.
    fn read_handle(&mut self, index: usize, request: &mut dyn Any);

    /// Calls `run` with what the host has lent and with this call. If nothing is lent, it fails the call.
    fn with_host(&mut self, run: &mut dyn FnMut(&dyn Any, &mut dyn Call));

    /// Takes a result, after any that it has been given.
    fn give(&mut self, result: &dyn Dynamic);

    /// A shortcut for [`give`](Self::give).
    fn give_float(&mut self, result: f64) {
        self.give(&result);
    }

    /// A shortcut for [`give`](Self::give).
    fn give_integer(&mut self, result: i64) {
        self.give(&result);
    }

    /// A shortcut for [`give`](Self::give).
    fn give_boolean(&mut self, result: bool) {
        self.give(&result);
    }

    /// Takes a result that is borrowed text.
    fn give_text(&mut self, result: &str);

    /// Takes a result that is a [`Handle`], in a type that the backend knows.
    fn give_handle(&mut self, result: &mut dyn Any);

    /// Takes the function's own error.
    fn fail(&mut self, error: &dyn Display);
}

/// A type that passes between scripts and functions as a value of the backend's own, and not as data.
///
/// `Marker` is a type of the crate that implements this, which lets it do so for another crate's type.
pub trait Handle<Marker>: Sized {
    /// The type's name in generated documentation.
    const NAME: &'static str;

    /// Reads the argument `index`. After a failure, `call` holds the report.
    fn read(call: &mut dyn Call, index: usize) -> Option<Self>;

    /// Hands this over as the result.
    fn give(self, call: &mut dyn Call);
}

/// These markers tell apart the impls of [`Argument`] and [`Output`], which would otherwise overlap.
/// The compiler infers the one that fits.
#[allow(missing_docs)]
pub mod via {
    pub struct Data;
    pub struct Borrow;
    pub struct Handle<Marker>(Marker);
    pub struct Optional<Marker>(Marker);
}

/// Whether a call leaves an argument to its default.
#[inline]
pub fn is_absent(call: &dyn Call, index: usize) -> bool {
    call.is_absent(index)
}

/// What is read for a `&str`.
pub type Text = alloc::string::String;

/// What is read for a `&[T]`.
pub type List<T> = alloc::vec::Vec<T>;
