//! Finds out whether the `self` type of an `#[anno::api]` block is also `Reflect`, without requiring that it is.

use alloc::boxed::Box;
use core::marker::PhantomData;

use crate::Reflect;
use crate::erased::Dynamic;

/// A reflected value, and a `None` of its type into which a copy can be read.
pub type Reflected<'a> = Option<(&'a mut dyn Dynamic, Box<dyn Dynamic>)>;

/// Finds out whether `T` is reflected, by `StateOf::<T>::NEW.reflected(value)`. Rust calls the inherent method where
/// its bound holds, and that of [`Unreflected`] otherwise.
pub struct StateOf<T>(PhantomData<T>);

impl<T> StateOf<T> {
    /// The probe for `T`.
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Reflect> StateOf<T> {
    /// The value with its type erased.
    pub fn reflected(self, value: &mut T) -> Reflected<'_> {
        Some((value, Box::new(None::<T>)))
    }
}

/// The fallback of [`StateOf`].
pub trait Unreflected<T>: Sized {
    /// Nothing, since `T` is not reflected.
    fn reflected(self, _: &mut T) -> Reflected<'_> {
        None
    }
}

impl<T> Unreflected<T> for StateOf<T> {}
