//! How a function of `#[anno::api]` hands its result to the script, by its return type.

use alloc::vec::Vec;
use core::fmt::Display;
use core::marker::PhantomData;

use super::call::{Call, Handle, Text, via};
use super::function::ValueType;
use crate::Reflect;
use crate::erased::View;

/// A type that a function can return, alone or as the `Ok` of a `Result`.
#[diagnostic::on_unimplemented(
    message = "a script cannot be given a `{Self}`",
    label = "this is neither a reflected type, an entity nor a view",
    note = "add `#[derive(Reflect)]` to it, or mark the function `#[anno(skip)]`",
    note = "inside a list or a struct, an entity is an `EntityHandle`"
)]
pub trait Output<Via> {
    /// The type as tools see it.
    const TYPE: ValueType;

    /// Hands this over as the result.
    fn give(self, call: &mut dyn Call);
}

macro_rules! outputs {
    ($([$($generics:tt)*] $ty:ty, $via:ty, $described:expr, |$value:pat_param, $call:pat_param| $give:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Output<$via> for $ty {
            const TYPE: ValueType = $described;

            #[inline]
            fn give(self, $call: &mut dyn Call) {
                let $value = self;
                $give;
            }
        }
    )*};
}

const fn data<T: Reflect>() -> ValueType {
    ValueType::Reflected(T::SHAPE)
}

const fn handle(name: &'static str, is_optional: bool) -> ValueType {
    ValueType::Handle { name, is_optional }
}

#[inline(always)]
fn give_data<T: Reflect>(value: &T, call: &mut dyn Call) {
    match value.__view() {
        View::Bool(value) => call.give_boolean(value),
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

/// What a function gives.
#[derive(Clone, Copy)]
pub struct Returned {
    pub(super) types: &'static [ValueType],
    /// Whether one `nil` may stand in place of all the results.
    pub(super) is_optional: bool,
    pub(super) can_fail: bool,
}

impl Returned {
    const NOTHING: Self = Self::of(&[]);

    const fn of(types: &'static [ValueType]) -> Self {
        Self { types, is_optional: false, can_fail: false }
    }

    const fn or_error(self) -> Self {
        Self { can_fail: true, ..self }
    }
}

/// The description of a return type `R`, and the function that hands a result to the script.
#[allow(missing_docs)]
pub struct ResultWriter<R> {
    pub description: Returned,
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
        ResultWriter { description: Returned::NOTHING, give: |(), _| {} }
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
            description: Returned::NOTHING.or_error(),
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
        ResultWriter { description: Returned::of(const { &[T::TYPE] }).or_error(), give }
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
        ResultWriter { description: Returned::of(const { &[R::TYPE] }), give: R::give }
    }
}

impl<R> AnyResult<R> for Returns<R> {}

/// The return type of a function that is marked `several`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is not several results",
    label = "`several` needs a tuple of 2 to 8 values that a script can be given, or an `Option` or a `Result` of one"
)]
pub trait Several<Via> {
    /// The results as tools see them.
    const RETURNED: Returned;

    /// Hands over each result in turn.
    fn give(self, call: &mut dyn Call);
}

macro_rules! tuples {
    ($([$($part:ident $via:ident $index:tt),*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($part: Output<$via>, $via),*> Several<($($via,)*)> for ($($part,)*) {
            const RETURNED: Returned = Returned::of(&[$($part::TYPE),*]);

            #[inline]
            fn give(self, call: &mut dyn Call) {
                $(self.$index.give(call);)*
            }
        }
    )*};
}

tuples! {
    [A ViaA 0, B ViaB 1]
    [A ViaA 0, B ViaB 1, C ViaC 2]
    [A ViaA 0, B ViaB 1, C ViaC 2, D ViaD 3]
    [A ViaA 0, B ViaB 1, C ViaC 2, D ViaD 3, E ViaE 4]
    [A ViaA 0, B ViaB 1, C ViaC 2, D ViaD 3, E ViaE 4, F ViaF 5]
    [A ViaA 0, B ViaB 1, C ViaC 2, D ViaD 3, E ViaE 4, F ViaF 5, G ViaG 6]
    [A ViaA 0, B ViaB 1, C ViaC 2, D ViaD 3, E ViaE 4, F ViaF 5, G ViaG 6, H ViaH 7]
}

#[diagnostic::do_not_recommend]
impl<T: Several<Via>, Via> Several<Via> for Option<T> {
    const RETURNED: Returned = Returned { is_optional: true, ..T::RETURNED };

    fn give(self, call: &mut dyn Call) {
        match self {
            Some(results) => results.give(call),
            None => call.give(NULL),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Several<Via>, Via, E: Display> Several<Via> for Result<T, E> {
    const RETURNED: Returned = T::RETURNED.or_error();

    fn give(self, call: &mut dyn Call) {
        match self {
            Ok(results) => results.give(call),
            Err(error) => call.fail(&error),
        }
    }
}

/// The writer for a function that is marked `several`.
#[inline(always)]
pub fn several<R: Several<Via>, Via>() -> ResultWriter<R> {
    ResultWriter { description: R::RETURNED, give: R::give }
}

/// The return type of a property's setter.
#[diagnostic::on_unimplemented(
    message = "an assignment has no result, so a setter cannot return a `{Self}`",
    label = "return nothing, or a `Result<(), E>` where `E: Display`"
)]
pub trait Nothing: Sized {
    /// How such a return type is handed over.
    fn writer() -> ResultWriter<Self>;
}

#[diagnostic::do_not_recommend]
impl Nothing for () {
    #[inline(always)]
    fn writer() -> ResultWriter<Self> {
        Returns::<Self>::NEW.writer()
    }
}

#[diagnostic::do_not_recommend]
impl<E: Display> Nothing for Result<(), E> {
    #[inline(always)]
    fn writer() -> ResultWriter<Self> {
        Returns::<Self>::NEW.writer()
    }
}

/// The writer for a setter.
#[inline(always)]
pub fn nothing<R: Nothing>() -> ResultWriter<R> {
    R::writer()
}
