//! `Reflect` for booleans, numbers, characters and strings.

use alloc::{borrow::Cow, boxed::Box, format, rc::Rc, string::String, sync::Arc};

use crate::__private::{Lenient, Name, Number};
use crate::erased::{NumberMut, View, ViewMut};
use crate::log::Draft;
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{FromToken, Reader, Token, number};
use crate::shape::{IntType, Kind, Mode, Shape};
use crate::visit::{Int, Visitor};
use crate::{ProblemKind, Reflect, words};

macro_rules! scalar {
    ($ty:ty, $name:expr, $kind:expr, |$reader:ident, $mode:pat_param| $read:expr, |$this:ident| $method:ident / $view:ident($value:expr) $(, $view_mut:ident)? $(; |$token:ident| $plain:expr, |$unpacker:ident, $op:ident| $unpack:expr)?) => {
        impl Reflect for $ty {
            const SHAPE: &'static Shape = &Shape::new::<Self>($name, $kind);

            #[inline]
            fn __read($reader: &mut Reader<'_>, $mode: Mode) -> Option<Self> {
                $read
            }

            $(const __FROM_TOKEN: FromToken<Self> = Some(|$token| $plain);

            #[cfg(feature = "packed")]
            #[inline(always)]
            fn __unpack($unpacker: &mut Unpacker<'_, '_>, $op: Op) -> Option<Self> {
                $unpack
            })?

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                let $this = self;
                visitor.$method($value);
            }

            #[inline]
            fn __view(&self) -> View<'_> {
                let $this = self;
                View::$view($value)
            }

            $(#[inline]
            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::$view_mut(self)
            })?
        }
    };
}

macro_rules! numbers {
    (|$token:ident| $plain:expr; $($ty:ty),*) => {$(
        impl NumberMut for $ty {
            #[inline]
            fn set(&mut self, $token: &Token<'_>) -> bool {
                $plain.map(|value| *self = value).is_some()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Lenient for $ty {}

        #[diagnostic::do_not_recommend]
        impl Number for $ty {
            type Bound = Self;

            fn __number(&self) -> Option<&Self> {
                Some(self)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ident: $bytes:literal),*) => {$(
        scalar!(
            $ty,
            stringify!($ty),
            Kind::Int(IntType::new($bytes, $ty::MIN != 0)),
            |reader, mode| reader.integer($ty::MIN as i128, $ty::MAX as u128, mode).map(|bits| bits as $ty),
            |this| int / Int(Int::new(*this as u128, IntType::new($bytes, $ty::MIN != 0))),
            Number;
            |token| number::plain_integer(token, $ty::MIN as i128, $ty::MAX as u128).map(|bits| bits as $ty),
            |unpacker, op| unpacker.integer(op)
        );
        numbers!(|token| number::plain_integer(token, $ty::MIN as i128, $ty::MAX as u128).map(|bits| bits as $ty); $ty);
    )*};
}

macro_rules! strings {
    ($($ty:ty),*) => {$(
        scalar!($ty, "String", Kind::String, |reader, _| reader.text(Self::SHAPE, |text| Ok(text.into())), |this| str / Str(this);
            |token| token.as_text().map(Into::into), |unpacker, op| unpacker.text(op).map(Into::into));
        #[diagnostic::do_not_recommend]
        impl Name for $ty {}
    )*};
}

integers!(i8: 1, i16: 2, i32: 4, i64: 8, i128: 16, isize: 8, u8: 1, u16: 2, u32: 4, u64: 8, u128: 16, usize: 8);
numbers!(|token| number::plain_float(token); f32, f64);
strings!(String, Box<str>, Rc<str>, Arc<str>);
scalar!(
    Cow<'static, str>,
    "String",
    Kind::String,
    |reader, mode| String::__read(reader, mode).map(Cow::Owned),
    |this| str / Str(this)
);
scalar!(f32, "f32", Kind::F32, |reader, mode| reader.float(mode), |this| f32 / F32(*this), Number;
    |token| number::ordinary_float(token), |unpacker, op| unpacker.f32(op));
scalar!(f64, "f64", Kind::F64, |reader, mode| reader.float(mode), |this| f64 / F64(*this), Number;
    |token| number::ordinary_float(token), |unpacker, op| unpacker.f64(op));
scalar!(bool, "bool", Kind::Bool, |reader, mode| reader.boolean(mode), |this| bool / Bool(*this);
    |token| if let Token::Bool(value) = token { Some(*value) } else { None },
    |unpacker, op| unpacker.bytes.bool().filter(|_| matches!(op, Op::Bool)));
scalar!(char, "char", Kind::Char, |reader, _| reader.text(Self::SHAPE, one_character), |this| char
    / Char(*this));

#[diagnostic::do_not_recommend]
impl Lenient for bool {}
#[diagnostic::do_not_recommend]
impl Name for Cow<'static, str> {}
#[diagnostic::do_not_recommend]
impl<T> Name for crate::Ref<T> {}

fn one_character(text: &str) -> Result<char, Draft> {
    text.parse().map_err(|_| {
        Draft::new(ProblemKind::Invalid, format!("expected one character, found {}", words::quoted(text)))
    })
}
