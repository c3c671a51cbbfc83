//! Types that hold one value or none, and that backends look through.
//!
//! These are compiled again for each type that they hold, and so is each method of `Option` that they call.
#![allow(clippy::manual_map, clippy::question_mark, clippy::redundant_pattern_matching)]

use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc};
use core::marker::PhantomData;
use core::num::{Saturating, Wrapping};

use crate::__private::{Driver, Itself, Lenient, Name, Number, RangeOf, Record, VariableList};
use crate::Reflect;
use crate::erased::{View, ViewMut};
#[cfg(feature = "packed")]
use crate::read::packed::{Op, Unpacker};
use crate::read::{FromToken, Reader, Token};
use crate::shape::{Kind, Mode, Shape, ShapeRef};
use crate::visit::{FieldVisitor, Visitor};

impl<T: Reflect> Reflect for Option<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("Option", Kind::Option(ShapeRef::of::<T>()));

    #[inline]
    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        if reader.take_none(mode) {
            return Some(None);
        }
        if let Some(value) = T::__read(reader, mode) { Some(Some(value)) } else { None }
    }

    const __FROM_TOKEN: FromToken<Self> = match T::__FROM_TOKEN {
        Some(_) => Some(|token| match token {
            // The field may take this for `None`.
            Token::Str("") | Token::Bytes([]) => None,
            _ => T::__FROM_TOKEN?(token).map(Some),
        }),
        None => None,
    };

    #[cfg(feature = "packed")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        match unpacker.option(op) {
            Some(Some(content)) if let Some(value) = T::__unpack(unpacker, content) => Some(Some(value)),
            Some(None) => Some(None),
            _ => None,
        }
    }

    #[inline]
    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        match self {
            Some(value) => visitor.some(value),
            None => visitor.none(),
        }
    }

    fn __view(&self) -> View<'_> {
        if let Some(value) = self { View::Some(value) } else { View::None }
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        if let Some(value) = self { ViewMut::Inner(value) } else { ViewMut::Leaf }
    }

    #[inline]
    fn __is_none(&self) -> bool {
        matches!(self, None)
    }
}

#[diagnostic::do_not_recommend]
impl<T: VariableList> VariableList for Option<T> {}
#[diagnostic::do_not_recommend]
impl<T: Lenient> Lenient for Option<T> {}
#[diagnostic::do_not_recommend]
impl<T: Name> Name for Option<T> {}

#[diagnostic::do_not_recommend]
impl<T: Number> Number for Option<T> {
    type Bound = T::Bound;

    fn __number(&self) -> Option<&T::Bound> {
        self.as_ref()?.__number()
    }

    fn __within(&self, range: impl RangeOf<T::Bound>) -> Result<(), String> {
        self.as_ref().map_or(Ok(()), |number| number.__within(range))
    }
}

/// Backends see an option that is always `None`, so a field of this type is never written.
impl<T: ?Sized + 'static> Reflect for PhantomData<T> {
    const SHAPE: &'static Shape = &Shape::new::<Self>("PhantomData", Kind::Option(ShapeRef::of::<()>()));

    fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
        Option::<()>::__read(reader, mode).map(|_| Self)
    }

    #[cfg(feature = "packed")]
    #[inline]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        Option::<()>::__unpack(unpacker, op).map(|_| Self)
    }

    fn __visit<V: Visitor>(&self, visitor: &mut V) {
        visitor.none();
    }

    fn __view(&self) -> View<'_> {
        View::None
    }

    fn __is_none(&self) -> bool {
        true
    }
}

/// A tuple struct of one field, which has that field's shape as a `Box` does.
macro_rules! same_shape {
    ($($wrapper:ident),*) => {$(
        impl<T: Reflect> Reflect for $wrapper<T> {
            const SHAPE: &'static Shape = T::SHAPE;

            #[inline]
            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                T::__read(reader, mode).map(Self)
            }

            #[cfg(feature = "packed")]
            #[inline]
            fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
                T::__unpack(unpacker, op).map(Self)
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                self.0.__visit(visitor);
            }

            fn __view(&self) -> View<'_> {
                View::Pointer(&self.0)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                ViewMut::Inner(&mut self.0)
            }

            #[inline]
            fn __is_none(&self) -> bool {
                self.0.__is_none()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Lenient> Lenient for $wrapper<T> {}

        #[diagnostic::do_not_recommend]
        impl<T: Number> Number for $wrapper<T> {
            type Bound = T::Bound;

            fn __number(&self) -> Option<&T::Bound> {
                self.0.__number()
            }

            fn __within(&self, range: impl RangeOf<T::Bound>) -> Result<(), String> {
                self.0.__within(range)
            }
        }
    )*};
}

same_shape!(Wrapping, Saturating, Itself);

macro_rules! pointer {
    ($pointer:ident, |$this:ident| $view_mut:expr, { $($more:tt)* }) => {
        impl<T: Reflect> Reflect for $pointer<T> {
            const SHAPE: &'static Shape = T::SHAPE;

            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                let Some(value) = T::__read(reader, mode) else { return None };
                let value = Self::new(value);
                if reader.state.spend_memory(const { size_of::<T>() }) { Some(value) } else { None }
            }

            #[cfg(feature = "packed")]
            fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
                let Some(value) = T::__unpack(unpacker, op) else { return None };
                let value = Self::new(value);
                if unpacker.state.spend_memory(const { size_of::<T>() }) { Some(value) } else { None }
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                T::__visit(self, visitor);
            }

            fn __view(&self) -> View<'_> {
                View::Pointer(&**self)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                let $this = self;
                $view_mut
            }

            #[inline]
            fn __is_none(&self) -> bool {
                T::__is_none(self)
            }

            $($more)*
        }

        #[diagnostic::do_not_recommend]
        impl<T: VariableList> VariableList for $pointer<T> {}
        #[diagnostic::do_not_recommend]
        impl<T: Lenient> Lenient for $pointer<T> {}
    };
}

pointer!(Box, |boxed| ViewMut::Inner(&mut **boxed), {
    // These two methods let a flattened parent be boxed.

    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self> {
        if let Some(value) = T::__build(variant, driver) { Some(Self::new(value)) } else { None }
    }

    #[inline]
    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        T::__visit_fields(self, visitor);
    }
});
pointer!(
    Rc,
    |shared| if let Some(value) = Rc::get_mut(shared) { ViewMut::Inner(value) } else { ViewMut::Shared },
    {}
);
pointer!(
    Arc,
    |shared| if let Some(value) = Arc::get_mut(shared) { ViewMut::Inner(value) } else { ViewMut::Shared },
    {}
);

// A large variant of a tagged enum is usually boxed.
#[diagnostic::do_not_recommend]
impl<T: Record> Record for Box<T> {
    const __BOXED: usize = size_of::<T>() + T::__BOXED;
}
