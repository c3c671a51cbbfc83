//! The types that a parameter can have.

use core::any::Any;

use super::ValueType;
use super::call::{Call, Handle, via};
use crate::Reflect;
use crate::read::{Token, from_source, number};

/// A type that a parameter can have.
#[diagnostic::on_unimplemented(
    message = "a script cannot pass a `{Self}`",
    label = "this is neither a reflected type, an entity nor a view",
    note = "add `#[derive(Reflect)]` to it, mark the parameter `#[anno(with = StandIn)]`, or mark the function `#[anno(skip)]`"
)]
pub trait Argument<Via>: Sized {
    /// The type as tools see it.
    const TYPE: ValueType;

    /// Gives `None` once the call knows why not.
    fn read(call: &mut dyn Call, index: usize) -> Option<Self>;
}

/// All that is needed of a parameter's type. Each use goes through [`argument`], so that a wrong type
/// gives the same error each time, which rustc prints once.
#[allow(missing_docs)]
pub struct ArgumentReader<T> {
    pub value_type: ValueType,
    pub read: fn(&mut dyn Call, usize) -> Option<T>,
}

/// The reader of a parameter of type `T`.
#[inline(always)]
pub fn argument<T: Argument<Via>, Via>() -> ArgumentReader<T> {
    ArgumentReader { value_type: T::TYPE, read: T::read }
}

#[diagnostic::do_not_recommend]
impl<T: Reflect> Argument<via::Data> for T {
    const TYPE: ValueType = ValueType::Reflected(T::SHAPE);

    #[inline]
    fn read(call: &mut dyn Call, index: usize) -> Option<Self> {
        if let Some(value) = plain(call, index) { Some(value) } else { by_the_rules(call, index) }
    }
}

/// A shortcut for a parameter of type `T` whose attributes are on the one field of `Wrapper`.
/// Without a stand-in, they can only refuse a plain value, and never change it.
#[inline(always)]
pub fn plain_and_checked<Wrapper: Reflect, T: Any>(call: &dyn Call, index: usize) -> Option<T> {
    let field = Wrapper::SHAPE.fields()?.declared().first()?;
    plain::<T>(call, index).filter(|value| field.check.is_none_or(|check| check(value).is_ok()))
}

#[inline(never)]
fn by_the_rules<T: Reflect>(call: &mut dyn Call, index: usize) -> Option<T> {
    let mut value = None;
    call.read(index, &mut |source, options| {
        from_source(source, options).map(|loaded| value = Some(loaded.value))
    });
    value
}

/// A number, a boolean or a string that the rules accept as it is. Starting a reader costs more than
/// the rest of such a call.
#[inline(always)]
fn plain<T: Any>(call: &dyn Call, index: usize) -> Option<T> {
    let mut value = None::<T>;
    let slot: &mut dyn Any = &mut value;
    macro_rules! integers {
        ($($integer:ty),*) => {$(
            if let Some(slot) = slot.downcast_mut::<Option<$integer>>() {
                let bits = number::plain_integer(&Token::Int(call.integer(index)?), <$integer>::MIN as i128, <$integer>::MAX as u128);
                *slot = bits.map(|bits| bits as $integer);
            }
        )*};
    }
    integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
    if let Some(slot) = slot.downcast_mut::<Option<f32>>() {
        *slot = number::plain_float(&Token::Float(call.float(index)?));
    }
    if let Some(slot) = slot.downcast_mut::<Option<f64>>() {
        *slot = number::plain_float(&Token::Float(call.float(index)?));
    }
    if let Some(slot) = slot.downcast_mut() {
        *slot = call.boolean(index);
    }
    if let Some(slot) = slot.downcast_mut() {
        *slot = call.text(index);
    }
    value
}

#[diagnostic::do_not_recommend]
impl<T: Handle<Marker>, Marker> Argument<via::Handle<Marker>> for T {
    const TYPE: ValueType = ValueType::Handle { name: T::NAME, is_optional: false };

    fn read(call: &mut dyn Call, index: usize) -> Option<Self> {
        <T as Handle<Marker>>::read(call, index)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Handle<Marker>, Marker> Argument<via::Optional<Marker>> for Option<T> {
    const TYPE: ValueType = ValueType::Handle { name: T::NAME, is_optional: true };

    fn read(call: &mut dyn Call, index: usize) -> Option<Self> {
        if call.is_absent(index) { Some(None) } else { T::read(call, index).map(Some) }
    }
}
