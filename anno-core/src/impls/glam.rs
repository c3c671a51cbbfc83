//! glam's vectors, as positional structs: `{1, 2}` and `{x = 1, y = 2}` both read.

use glam::{DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

use super::compound;
use crate::__private::{Lenient, Record, compound_methods};
use crate::Reflect;
use crate::shape::{Field, Fields, Indexed, Shape};

macro_rules! vector {
    ($ty:ident: $number:ty, $($index:tt $axis:ident),*) => {
        impl Reflect for $ty {
            const SHAPE: &'static Shape = &Shape::structure::<Self>(
                stringify!($ty),
                &Fields::named(&Indexed::<_, _, 8>::fields([$(Field::new(stringify!($axis), <$number>::__TYPE).required()),*]))
                    .positional()
                    .inherit_lenient(),
            );

            compound_methods!();
        }

        impl Record for $ty {}
        impl Lenient for $ty {}

        compound!([] $ty, |$($axis),*| Self::from_array([$($axis),*]), $($index => $axis: $number),*);
    };
}

macro_rules! vectors {
    ($($number:ty: $two:ident $three:ident $four:ident),*) => {$(
        vector!($two: $number, 0 x, 1 y);
        vector!($three: $number, 0 x, 1 y, 2 z);
        vector!($four: $number, 0 x, 1 y, 2 z, 3 w);
    )*};
}

vectors!(f32: Vec2 Vec3 Vec4, f64: DVec2 DVec3 DVec4, i32: IVec2 IVec3 IVec4, u32: UVec2 UVec3 UVec4);
vector!(Vec3A: f32, 0 x, 1 y, 2 z);
vector!(Quat: f32, 0 x, 1 y, 2 z, 3 w);
