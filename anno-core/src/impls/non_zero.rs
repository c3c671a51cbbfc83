//! The `NonZero` integers, which backends see as their integer.

use alloc::string::String;
use core::num::NonZero;

use crate::__private::{Lenient, Number, RangeOf};
use crate::erased::View;
use crate::log::Draft;
use crate::read::Reader;
use crate::shape::{Kind, Mode, Shape};
use crate::visit::Visitor;
use crate::{ProblemKind, Reflect};

macro_rules! non_zero {
    ($($ty:ident $name:literal),*) => {$(
        impl Reflect for NonZero<$ty> {
            const SHAPE: &'static Shape = &Shape::new::<Self>($name, match $ty::SHAPE.kind() {
                Kind::Int(ty) => Kind::Int(ty.without_zero()),
                _ => unreachable!(),
            });

            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                let min = if $ty::MIN == 0 { 1 } else { $ty::MIN as i128 };
                Self::new(reader.integer(min, $ty::MAX as u128, mode)? as $ty).or_else(|| refuse_zero(reader))
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                self.get().__visit(visitor);
            }

            fn __view(&self) -> View<'_> {
                let View::Int(int) = self.get().__view() else { unreachable!() };
                View::Int(int)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Lenient for NonZero<$ty> {}

        /// The ends of a `range` are plain integers. A `NonZero` cannot lend one, so it overrides `__within`.
        #[diagnostic::do_not_recommend]
        impl Number for NonZero<$ty> {
            type Bound = $ty;

            fn __number(&self) -> Option<&$ty> {
                None
            }

            fn __within(&self, range: impl RangeOf<$ty>) -> Result<(), String> {
                self.get().__within(range)
            }
        }
    )*};
}

non_zero!(
    i8 "NonZeroI8", i16 "NonZeroI16", i32 "NonZeroI32", i64 "NonZeroI64", i128 "NonZeroI128", isize "NonZeroIsize",
    u8 "NonZeroU8", u16 "NonZeroU16", u32 "NonZeroU32", u64 "NonZeroU64", u128 "NonZeroU128", usize "NonZeroUsize"
);

#[cold]
fn refuse_zero<T>(reader: &mut Reader<'_>) -> Option<T> {
    reader.refuse(Draft::new(ProblemKind::Invalid, "expected an integer other than 0, found 0"))
}
