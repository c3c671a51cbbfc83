//! How a function of `#[anno::api]` reads each argument, by the type of its parameter.

use core::any::Any;

use super::call::{Call, Handle, via};
use super::function::ValueType;
use crate::Reflect;
use crate::erased::clone_object;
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

    /// Reads the argument `index`. After a failure, `call` holds the report.
    fn read(call: &mut dyn Call, index: usize) -> Option<Self>;
}

/// The description and the reading function of a parameter's type. The macro gets both from [`argument`], so that a
/// wrong type gives the same compile error at each use, which rustc prints once.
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
        if const { T::SHAPE.is_object() } {
            let mut object = None::<T>;
            call.object(index, &mut |given| _ = clone_object(given, T::SHAPE, &mut object));
            if object.is_some() {
                return object;
            }
        }
        if let Some(value) = plain(call, index) { Some(value) } else { by_the_rules(call, index) }
    }
}

/// The fast path for a scalar parameter that has attributes, such as a `range`. They stand on the one field of
/// `Wrapper`. It is not for a parameter with a stand-in, since only the field's check is run.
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

/// The fast path for a number, a boolean or a string that needs no conversion. Setting up a `Reader` would cost more
/// than the rest of the call.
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
