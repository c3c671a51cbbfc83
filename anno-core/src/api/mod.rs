//! Functions that scripts can call, as tools and backends see them.
//!
//! `#[anno::api]` on an `impl` block implements [`Api`]. A backend such as `anno::lua::api` then makes
//! the functions callable, and a tool can describe them from their shapes and doc comments.
//!
//! ```
//! use anno::api::{Api, ValueType};
//!
//! struct Game {
//!     coins: u32,
//! }
//!
//! #[anno::api]
//! impl Game {
//!     /// Pays the player.
//!     fn pay(&mut self, #[anno(default = 1)] coins: u32) -> u32 {
//!         self.coins += coins;
//!         self.coins
//!     }
//! }
//!
//! let pay = &Game::FUNCTIONS[0];
//! assert_eq!((pay.name(), pay.docs()), ("pay", "Pays the player."));
//! assert_eq!(pay.parameters()[0].default_value(), Some(1.into()));
//! assert!(matches!(pay.result(), Some(ValueType::Reflected(shape)) if shape.name() == "u32"));
//! ```

mod argument;
pub(crate) mod call;
mod event;
mod host;
mod result;
mod state;

use alloc::boxed::Box;
use core::fmt;

use self::call::{HostType, Invoke};
use crate::Value;
use crate::erased::Dynamic;
use crate::shape::{Field, Kind, Shape};
use crate::value::to_value;

/// A type with functions for scripts. `#[anno::api]` on one of its `impl` blocks implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no functions for scripts",
    note = "put `#[anno::api]` on an `impl {Self}` block"
)]
pub trait Api: Sized + 'static {
    /// The doc comment of the `impl` block.
    const DOCS: &'static str;

    /// The functions, in the order of their declaration.
    const FUNCTIONS: &'static [Function];

    /// How each of them is called.
    #[doc(hidden)]
    const __INVOKERS: &'static [Invoke<Self>];

    /// The value with its type erased, if the type is known to implement `Reflect`.
    #[doc(hidden)]
    fn __reflected(&mut self) -> state::Reflected<'_> {
        None
    }
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum ValueType {
    /// Data, which follows the reading and writing rules.
    Reflected(&'static Shape),
    /// An opaque value that a script can keep and pass back, such as an `Entity` or a `View`.
    #[non_exhaustive]
    Handle {
        /// What it is called.
        name: &'static str,
        /// Whether it may be absent.
        is_optional: bool,
    },
}

/// The description of one function.
pub struct Function {
    name: &'static str,
    docs: &'static str,
    parameters: &'static [Parameter],
    result: fn() -> (Option<ValueType>, bool),
    host: Option<fn() -> HostType>,
}

impl Function {
    /// The name that scripts use, after `rename`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The function's doc comment.
    pub const fn docs(&self) -> &'static str {
        self.docs
    }

    /// The parameters after `self`.
    pub const fn parameters(&self) -> &'static [Parameter] {
        self.parameters
    }

    /// What the function gives when it succeeds, if anything.
    pub fn result(&self) -> Option<ValueType> {
        (self.result)().0
    }

    /// Whether the function returns a `Result`, whose `Err` becomes a script's error.
    pub fn can_fail(&self) -> bool {
        (self.result)().1
    }

    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        docs: &'static str,
        parameters: &'static [Parameter],
        result: fn() -> (Option<ValueType>, bool),
    ) -> Self {
        Self { name, docs, parameters, result, host: None }
    }

    #[doc(hidden)]
    pub const fn __with_host(mut self, host: fn() -> HostType) -> Self {
        self.host = Some(host);
        self
    }

    /// The type of the parameter that the host gives, if there is one.
    #[doc(hidden)]
    pub fn __host(&self) -> Option<HostType> {
        self.host.map(|host| host())
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Function").field("name", &self.name).field("parameters", &self.parameters).finish()
    }
}

/// The description of one parameter.
pub struct Parameter {
    name: &'static str,
    docs: &'static str,
    read_type: fn() -> ValueType,
    /// Whether `read_type` is a wrapper, whose one field has the parameter's type and attributes.
    is_wrapped: bool,
    default: Option<fn() -> Box<dyn Dynamic>>,
}

impl Parameter {
    /// The key of the argument in a call with one table, after `rename`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The parameter's doc comment.
    pub const fn docs(&self) -> &'static str {
        self.docs
    }

    /// The parameter's type, or that of its stand-in. For `&str`, `&[T]` and `&T` it is the owned type.
    pub fn value_type(&self) -> ValueType {
        self.field().map_or_else(self.read_type, |field| ValueType::Reflected(field.shape()))
    }

    /// The parameter as a field, if it has a `range`, an annotation or another attribute of fields.
    pub fn field(&self) -> Option<&'static Field> {
        match (self.read_type)() {
            ValueType::Reflected(wrapper) if self.is_wrapped => wrapper.fields()?.declared().first(),
            _ => None,
        }
    }

    /// Whether a call must give this argument.
    pub fn is_required(&self) -> bool {
        self.default.is_none()
            && match self.value_type() {
                ValueType::Reflected(shape) => !matches!(shape.kind(), Kind::Option(_) | Kind::Value),
                ValueType::Handle { is_optional, .. } => !is_optional,
            }
    }

    /// The parameter's `default`, if it has one that can be written.
    pub fn default_value(&self) -> Option<Value> {
        to_value(&*self.default?()).ok()
    }

    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        docs: &'static str,
        read_type: fn() -> ValueType,
        is_wrapped: bool,
        default: Option<fn() -> Box<dyn Dynamic>>,
    ) -> Self {
        Self { name, docs, read_type, is_wrapped, default }
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.name, self.value_type())
    }
}
