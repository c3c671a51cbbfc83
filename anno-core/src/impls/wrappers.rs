//! Types that hold one value or none, and that backends look through.

use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc};
use core::marker::PhantomData;
use core::num::{Saturating, Wrapping};

use crate::__private::{
    Compound, Driver, Itself, Lenient, Name, Number, Part, PartMut, RangeOf, Record, VariableList,
};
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
        if reader.take_none(mode) { Some(None) } else { T::__read(reader, mode).map(Some) }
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
    #[inline]
    fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
        match unpacker.option(op)? {
            Some(content) => T::__unpack(unpacker, content).map(Some),
            None => Some(None),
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
        self.as_ref().map_or(View::None, |value| View::Some(value))
    }

    fn __view_mut(&mut self) -> ViewMut<'_> {
        self.as_mut().map_or(ViewMut::Leaf, |value| ViewMut::Inner(value))
    }

    #[inline]
    fn __is_none(&self) -> bool {
        self.is_none()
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
    ($pointer:ident, $get_mut:expr) => {
        impl<T: Reflect> Reflect for $pointer<T> {
            const SHAPE: &'static Shape = T::SHAPE;

            fn __read(reader: &mut Reader<'_>, mode: Mode) -> Option<Self> {
                let value = T::__read(reader, mode)?;
                reader.state.spend_memory(size_of::<T>()).then(|| Self::new(value))
            }

            #[cfg(feature = "packed")]
            fn __unpack(unpacker: &mut Unpacker<'_, '_>, op: Op) -> Option<Self> {
                let value = T::__unpack(unpacker, op)?;
                unpacker.state.spend_memory(size_of::<T>()).then(|| Self::new(value))
            }

            #[inline]
            fn __visit<V: Visitor>(&self, visitor: &mut V) {
                T::__visit(self, visitor);
            }

            fn __view(&self) -> View<'_> {
                View::Pointer(&**self)
            }

            fn __view_mut(&mut self) -> ViewMut<'_> {
                let get_mut: fn(&mut Self) -> Option<&mut T> = $get_mut;
                get_mut(self).map_or(ViewMut::Shared, |value| ViewMut::Inner(value))
            }

            #[inline]
            fn __is_none(&self) -> bool {
                T::__is_none(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: VariableList> VariableList for $pointer<T> {}
        #[diagnostic::do_not_recommend]
        impl<T: Lenient> Lenient for $pointer<T> {}
    };
}

pointer!(Box, |boxed| Some(boxed));
pointer!(Rc, Rc::get_mut);
pointer!(Arc, Arc::get_mut);

// A large variant of a tagged enum is usually boxed.
#[diagnostic::do_not_recommend]
impl<T: Record> Record for Box<T> {
    const __BOXED: usize = size_of::<T>() + T::__BOXED;
}

impl<T: Record> Compound for Box<T> {
    fn __build(variant: usize, driver: Driver<'_>) -> Option<Self> {
        T::__build(variant, driver).map(Box::new)
    }

    #[inline]
    fn __visit_fields<V: FieldVisitor>(&self, visitor: &mut V) {
        T::__visit_fields(self, visitor);
    }

    fn __field(&self, index: usize) -> Option<Part<'_>> {
        T::__field(self, index)
    }

    fn __field_mut(&mut self, index: usize) -> Option<PartMut<'_>> {
        T::__field_mut(self, index)
    }
}
