//! The description of one function, method or accessor of a property.

use alloc::{boxed::Box, vec::Vec};
use core::fmt;

use super::call::{HostType, Invoke, Returned};
use crate::Value;
use crate::erased::Dynamic;
use crate::shape::{Field, Kind, Shape};
use crate::value::to_value;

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

/// The description of one function or method, or of how a property is read or assigned.
pub struct Function {
    name: &'static str,
    docs: &'static str,
    parameters: &'static [Parameter],
    returned: fn() -> Returned,
    invoke: Invoke,
    host: Option<fn() -> HostType>,
    is_client: bool,
    is_changing: bool,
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

    /// The parameters that a script gives. What a method is called on is not among them.
    pub const fn parameters(&self) -> &'static [Parameter] {
        self.parameters
    }

    /// What the function gives when it succeeds, if anything. Of several results, this is the first.
    pub fn result(&self) -> Option<ValueType> {
        (self.returned)().types.first().copied()
    }

    /// All that the function gives when it succeeds. Only a function marked `several` has more than one result.
    pub fn results(&self) -> Vec<ValueType> {
        (self.returned)().types.into()
    }

    /// Whether a function marked `several` returns an `Option`, and so may give one `nil` in place of its results.
    pub fn may_lack_results(&self) -> bool {
        (self.returned)().is_optional
    }

    /// Whether the function returns a `Result`, whose `Err` becomes a script's error.
    pub fn can_fail(&self) -> bool {
        (self.returned)().can_fail
    }

    /// Whether it is marked `client`, so that only client scripts can call it.
    pub const fn is_client(&self) -> bool {
        self.is_client
    }

    /// Whether it can change what peers share, so that client scripts cannot call it.
    pub const fn changes_game(&self) -> bool {
        !self.is_client && (self.is_changing || matches!(self.invoke, Invoke::Mutable(_)))
    }
}

#[doc(hidden)]
impl Function {
    pub const fn __new(
        name: &'static str,
        docs: &'static str,
        parameters: &'static [Parameter],
        returned: fn() -> Returned,
        invoke: Invoke,
    ) -> Self {
        Self { name, docs, parameters, returned, invoke, host: None, is_client: false, is_changing: false }
    }

    pub const fn __with_host(mut self, host: fn() -> HostType) -> Self {
        self.host = Some(host);
        self
    }

    pub const fn __client(mut self) -> Self {
        self.is_client = true;
        self
    }

    /// For a setter, or a method that changes what it is called on.
    pub const fn __changing(mut self) -> Self {
        self.is_changing = true;
        self
    }

    /// The type of the parameter that the host gives, if there is one.
    pub fn __host(&self) -> Option<HostType> {
        self.host.map(|host| host())
    }

    pub const fn __invoke(&self) -> Invoke {
        self.invoke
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
