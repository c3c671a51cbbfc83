//! glam's vectors, matrices and affine types, as positional structs: `{1, 2}` and `{x = 1, y = 2}` both
//! read. A matrix is its columns.

use glam::{
    Affine2, Affine3, Affine3A, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, Mat2, Mat3, Mat3A, Mat4,
};
use glam::{DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec3A, Vec4};

use super::compound;
use crate::__private::{Lenient, Record};
use crate::Reflect;
use crate::shape::{Field, Fields, Shape, buckets};

macro_rules! positional {
    ($ty:ident, $($index:tt $field:ident: $part:ty),* => $build:expr $(, $mark:ident)?) => {
        impl Reflect for $ty {
            const SHAPE: &'static Shape = &Shape::structure::<Self>(
                stringify!($ty),
                &Fields::named(&[$(Field::new(stringify!($field), <$part as Reflect>::__TYPE)),*], &buckets(&[$(stringify!($field)),*]))
                    .positional()
                    .inherit_lenient(),
            )$(.$mark())?;

            compound!(|$($field),*| $build, $($index => $field: $part),*);
        }

        impl Record for $ty {}
        impl Lenient for $ty {}
    };
}

macro_rules! vector {
    ($ty:ident: $number:ty, $($index:tt $axis:ident),*) => {
        positional!($ty, $($index $axis: $number),* => Self::from_array([$($axis),*]), vector);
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
positional!(Quat, 0 x: f32, 1 y: f32, 2 z: f32, 3 w: f32 => Self::from_xyzw(x, y, z, w));
positional!(DQuat, 0 x: f64, 1 y: f64, 2 z: f64, 3 w: f64 => Self::from_xyzw(x, y, z, w));

macro_rules! matrices {
    ($($ty:ident: $column:ty, $($index:tt $axis:ident),*;)*) => {$(
        positional!($ty, $($index $axis: $column),* => Self::from_cols($($axis),*));
    )*};
}

matrices! {
    Mat2: Vec2, 0 x_axis, 1 y_axis;
    DMat2: DVec2, 0 x_axis, 1 y_axis;
    Mat3: Vec3, 0 x_axis, 1 y_axis, 2 z_axis;
    Mat3A: Vec3A, 0 x_axis, 1 y_axis, 2 z_axis;
    DMat3: DVec3, 0 x_axis, 1 y_axis, 2 z_axis;
    Mat4: Vec4, 0 x_axis, 1 y_axis, 2 z_axis, 3 w_axis;
    DMat4: DVec4, 0 x_axis, 1 y_axis, 2 z_axis, 3 w_axis;
}

positional!(Affine2, 0 matrix2: Mat2, 1 translation: Vec2 => Self { matrix2, translation });
positional!(DAffine2, 0 matrix2: DMat2, 1 translation: DVec2 => Self { matrix2, translation });
positional!(Affine3, 0 matrix3: Mat3, 1 translation: Vec3 => Self { matrix3, translation });
positional!(Affine3A, 0 matrix3: Mat3A, 1 translation: Vec3A => Self { matrix3, translation });
positional!(DAffine3, 0 matrix3: DMat3, 1 translation: DVec3 => Self { matrix3, translation });
