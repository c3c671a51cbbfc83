//! `Range` and `RangeInclusive`, as positional structs: `[1, 5]` and `{"start": 1, "end": 5}` both read.

use alloc::{boxed::Box, string::String};
use core::any::Any;
use core::ops::{Range, RangeInclusive};

use super::compound;
use crate::__private::{Driver, HasFields, Lenient, Part, PartMut};
use crate::Reflect;
use crate::erased::{Dynamic, Proxy};
use crate::shape::{Field, Fields, Shape, ShapeRef, buckets};
use crate::visit::FieldVisitor;

macro_rules! range {
    ($ty:ident [$($bounds:tt)*], $end_docs:literal, { $($methods:tt)* }) => {
        impl<T: $($bounds)*> Reflect for $ty<T> {
            const SHAPE: &'static Shape = &Shape::structure::<Self>(
                stringify!($ty),
                &Fields::named(&[
                    Field::new("start", T::__TYPE).with_docs("The first value in the range."),
                    Field::new("end", T::__TYPE).with_docs($end_docs),
                ], &buckets(&["start", "end"]))
                .positional()
                .inherit_lenient(),
            )
            .with_arguments(&[ShapeRef::of::<T>()]);

            $($methods)*
        }

        impl<T: $($bounds)*> HasFields for $ty<T> {}

        #[diagnostic::do_not_recommend]
        impl<T: Lenient> Lenient for $ty<T> {}
    };
}

range!(Range[Reflect], "The first value past the range.", {
    compound!(|start, end| start..end, 0 => start: T, 1 => end: T);
});

range!(RangeInclusive[Reflect + Clone], "The last value in the range.", {
    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self> {
        Range::__build(variant, driver).map(|ends| ends.start..=ends.end)
    }

    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        let fields = Self::SHAPE.variant_fields(0).declared();
        visitor.field(&fields[0], self.start());
        visitor.field(&fields[1], self.end());
    }

    fn __field(&self, index: usize) -> Option<Part<'_>> {
        [self.start(), self.end()].get(index).map(|&end| Part::Plain(end))
    }

    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>> {
        (index < 2).then(|| PartMut::StandIn(Box::new(OneEnd(self, index))))
    }
});

/// One end of a `RangeInclusive`. Its fields are private, so a change makes a new range.
struct OneEnd<'a, T>(&'a mut RangeInclusive<T>, usize);

impl<T: Reflect + Clone> Proxy for OneEnd<'_, T> {
    fn change(
        &mut self,
        change: &mut dyn FnMut(&mut dyn Dynamic) -> bool,
    ) -> Result<Option<Box<dyn Any>>, String> {
        let (mut start, mut end) = self.0.clone().into_inner();
        let is_changed = change(if self.1 == 0 { &mut start } else { &mut end });
        Ok(is_changed.then(|| Box::new(core::mem::replace(self.0, start..=end)) as _))
    }

    fn real_mut(&mut self) -> &mut dyn Any {
        self.0
    }

    fn restore(&mut self, old: Box<dyn Any>) {
        if let Ok(old) = old.downcast() {
            *self.0 = *old;
        }
    }
}
