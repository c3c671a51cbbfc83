//! How a function of `#[anno::api]` hands its result to the script, by its return type.

use alloc::vec::Vec;
use core::fmt::Display;
use core::marker::PhantomData;

use super::ValueType;
use super::call::{Call, Handle, Text, via};
use crate::Reflect;
use crate::erased::View;

/// A type that a function can return, alone or as the `Ok` of a `Result`.
#[diagnostic::on_unimplemented(
    message = "a script cannot be given a `{Self}`",
    label = "this is neither a reflected type, an entity nor a view",
    note = "add `#[derive(Reflect)]` to it, or mark the function `#[anno(skip)]`"
)]
pub trait Output<Via> {
    /// The type as tools see it.
    const TYPE: Option<ValueType>;

    /// Hands this over as the result.
    fn give(self, call: &mut dyn Call);
}

macro_rules! outputs {
    ($([$($generics:tt)*] $ty:ty, $via:ty, $described:expr, |$value:pat_param, $call:pat_param| $give:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Output<$via> for $ty {
            const TYPE: Option<ValueType> = $described;

            #[inline]
            fn give(self, $call: &mut dyn Call) {
                let $value = self;
                $give;
            }
        }
    )*};
}

const fn data<T: Reflect>() -> Option<ValueType> {
    Some(ValueType::Reflected(T::SHAPE))
}

const fn handle(name: &'static str, is_optional: bool) -> Option<ValueType> {
    Some(ValueType::Handle { name, is_optional })
}

#[inline(always)]
fn give_data<T: Reflect>(value: &T, call: &mut dyn Call) {
    match value.__view() {
        View::F32(number) => call.give_float(number.into()),
        View::F64(number) => call.give_float(number),
        View::Int(number) if let Some(number) = number.to_i64() => call.give_integer(number),
        _ => call.give(value),
    }
}

const NULL: &Option<bool> = &None;

outputs! {
    [T: Reflect] T, via::Data, data::<T>(), |value, call| give_data(&value, call);
    [T: Reflect] &T, via::Borrow, data::<T>(), |value, call| call.give(value);
    [T: Reflect] Option<&T>, via::Borrow, data::<Option<T>>(), |value, call| call.give(value.map_or(NULL, |value| value as &dyn crate::erased::Dynamic));
    [T: Reflect + Clone] &[T], via::Borrow, data::<Vec<T>>(), |items, call| call.give(&items.to_vec());
    [] &str, via::Borrow, data::<Text>(), |text, call| call.give_text(text);
    [] Option<&str>, via::Borrow, data::<Option<Text>>(), |text, call| match text {
        Some(text) => call.give_text(text),
        None => call.give(NULL),
    };
    [T: Handle<Marker>, Marker] T, via::Handle<Marker>, handle(T::NAME, false), |value, call| Handle::give(value, call);
    [T: Handle<Marker>, Marker] Option<T>, via::Optional<Marker>, handle(T::NAME, true), |value, call| match value {
        Some(value) => value.give(call),
        None => call.give(NULL),
    };
}

/// The description of a return type `R`, and the function that hands a result to the script.
#[allow(missing_docs)]
pub struct ResultWriter<R> {
    /// What the function gives, and whether it can fail.
    pub description: (Option<ValueType>, bool),
    pub give: fn(R, &mut dyn Call),
}

/// Chooses how a return type is handed over, by `Returns::<R>::NEW.writer()`.
///
/// Rust prefers an inherent method to those of [`FallibleResult`] and [`AnyResult`]. So `()` gives nothing and an
/// `Err` is a script's error, even behind a type alias, though both types implement `Reflect`.
pub struct Returns<R>(PhantomData<R>);

#[allow(missing_docs)]
impl<R> Returns<R> {
    pub const NEW: Self = Self(PhantomData);
}

#[allow(missing_docs)]
impl Returns<()> {
    #[inline(always)]
    pub fn writer(self) -> ResultWriter<()> {
        ResultWriter { description: (None, false), give: |(), _| {} }
    }
}

#[allow(missing_docs)]
impl<E> Returns<Result<(), E>> {
    #[inline(always)]
    pub fn writer(self) -> ResultWriter<Result<(), E>>
    where
        E: Display,
    {
        ResultWriter {
            description: (None, true),
            give: |result, call| result.unwrap_or_else(|error| call.fail(&error)),
        }
    }
}

/// The `writer` for a `Result` with a value. It takes `self` by value, so Rust prefers it to that of [`AnyResult`].
#[allow(missing_docs)]
pub trait FallibleResult<T, E>: Sized {
    #[inline(always)]
    fn writer<Via>(self) -> ResultWriter<Result<T, E>>
    where
        T: Output<Via>,
        E: Display,
    {
        let give = |result: Result<T, E>, call: &mut dyn Call| match result {
            Ok(value) => value.give(call),
            Err(error) => call.fail(&error),
        };
        ResultWriter { description: (T::TYPE, true), give }
    }
}

impl<T, E> FallibleResult<T, E> for Returns<Result<T, E>> {}

/// The `writer` for every other return type.
#[allow(missing_docs)]
pub trait AnyResult<R> {
    #[inline(always)]
    fn writer<Via>(&self) -> ResultWriter<R>
    where
        R: Output<Via>,
    {
        ResultWriter { description: (R::TYPE, false), give: R::give }
    }
}

impl<R> AnyResult<R> for Returns<R> {}
