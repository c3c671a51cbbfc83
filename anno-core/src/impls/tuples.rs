//! `Reflect` for tuples of up to 12 items, which backends see as tuple structs.

use super::compound;
use crate::__private::{HasFields, Lenient};
use crate::Reflect;
use crate::shape::{Field, Fields, Shape};

macro_rules! tuple {
    ($($index:tt $slot:ident $ty:ident),*) => {
        impl<$($ty: Reflect),*> Reflect for ($($ty,)*) {
            const SHAPE: &'static Shape = &Shape::structure::<Self>(
                "tuple",
                &Fields::tuple(&[$(Field::new(stringify!($index), $ty::__TYPE)),*]).inherit_lenient(),
            );

            compound!(|$($slot),*| ($($slot,)*), $($index => $index: $ty),*);
        }

        #[diagnostic::do_not_recommend]
        impl<$($ty),*> Lenient for ($($ty,)*) {}

        impl<$($ty: Reflect),*> HasFields for ($($ty,)*) {}
    };
}

/// Implements the tuples of every length up to the one given.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($($done:tt)+)?] $index:tt $slot:ident $ty:ident $($rest:tt)*) => {
        tuple!($($($done)+,)? $index $slot $ty);
        tuples!([$($($done)+,)? $index $slot $ty] $($rest)*);
    };
}

tuple!();
tuples!([] 0 a A 1 b B 2 c C 3 d D 4 e E 5 f F 6 g G 7 h H 8 i I 9 j J 10 k K 11 l L);
