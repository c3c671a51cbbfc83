//! What a game lends to its scripts for one call: its own state, and its world if it has one.

use std::sync::Arc;

use anno_core::Reflect;
use anno_core::shape::Shape;
use anno_ecs::__private::PlayedWorld;
use anno_ecs::{ComponentSet, Engine, Scripts};
use anno_lua::mlua::{self, Lua};

/// How to compare, save and rewind the world, if there is one.
pub(crate) type Played = Option<Arc<dyn PlayedWorld>>;

mod sealed {
    pub trait Sealed {}
}

/// Stands for the world in a game that has no ECS.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoWorld;

/// The world of a [`Runtime`](crate::Runtime): `hecs::World`, Bevy's `World`, or [`NoWorld`].
///
/// It decides what the runtime's methods take: `&mut game` without a world, and `(&mut game, &mut world)` with one.
pub trait WorldOrNone: sealed::Sealed + Sized + 'static {
    /// `&mut T`, or with a world `(&mut T, &mut World)`.
    type Lent<'a, T: 'a>;

    /// `&T`, or with a world `(&T, &World)`.
    type Shown<'a, T: 'a>;

    /// What ties the world to a Lua state.
    #[doc(hidden)]
    type __Scripts: Clone + 'static;

    #[doc(hidden)]
    fn __lent<'a, T>(value: &'a mut T, world: &'a mut Self) -> Self::Lent<'a, T>;

    #[doc(hidden)]
    fn __shown<'a, T>(value: &'a T, world: &'a Self) -> Self::Shown<'a, T>;

    #[doc(hidden)]
    fn __split<'a, T>(lent: Self::Lent<'a, T>) -> (&'a mut T, &'a mut Self);

    #[doc(hidden)]
    fn __split_shown<'a, T>(shown: Self::Shown<'a, T>) -> (&'a T, &'a Self);

    /// Lets scripts use the world while `run` runs.
    #[doc(hidden)]
    fn __lend<R>(&mut self, scripts: &Self::__Scripts, run: impl FnOnce() -> R) -> mlua::Result<R>;

    /// Lets the runtime read the world while `run` runs.
    #[doc(hidden)]
    fn __show<R>(&self, scripts: &Self::__Scripts, run: impl FnOnce() -> R) -> mlua::Result<R>;

    /// Takes the world back from the scripts while `run` runs. It gives `None` unless they have it.
    #[doc(hidden)]
    fn __borrow<R>(scripts: &Self::__Scripts, run: impl FnOnce(&mut Self) -> R) -> Option<R>;

    /// Shows `run` the world that scripts have now, if any.
    #[doc(hidden)]
    fn __look<R>(scripts: &Self::__Scripts, run: impl FnOnce(&Self) -> R) -> Option<R>;
}

impl sealed::Sealed for NoWorld {}

impl WorldOrNone for NoWorld {
    type Lent<'a, T: 'a> = &'a mut T;
    type Shown<'a, T: 'a> = &'a T;
    type __Scripts = ();

    fn __lent<'a, T>(value: &'a mut T, _: &'a mut Self) -> &'a mut T {
        value
    }

    fn __shown<'a, T>(value: &'a T, _: &'a Self) -> &'a T {
        value
    }

    #[inline]
    fn __split<'a, T>(lent: Self::Lent<'a, T>) -> (&'a mut T, &'a mut Self) {
        // A box of no size allocates nothing.
        (lent, Box::leak(Box::new(Self)))
    }

    fn __split_shown<'a, T>(shown: Self::Shown<'a, T>) -> (&'a T, &'a Self) {
        (shown, &Self)
    }

    #[inline]
    fn __lend<R>(&mut self, (): &(), run: impl FnOnce() -> R) -> mlua::Result<R> {
        Ok(run())
    }

    fn __show<R>(&self, (): &(), run: impl FnOnce() -> R) -> mlua::Result<R> {
        Ok(run())
    }

    #[inline]
    fn __borrow<R>((): &(), run: impl FnOnce(&mut Self) -> R) -> Option<R> {
        Some(run(&mut Self))
    }

    fn __look<R>((): &(), run: impl FnOnce(&Self) -> R) -> Option<R> {
        Some(run(&Self))
    }
}

impl<W: Engine> sealed::Sealed for W {}

impl<W: Engine> WorldOrNone for W {
    type Lent<'a, T: 'a> = (&'a mut T, &'a mut W);
    type Shown<'a, T: 'a> = (&'a T, &'a W);
    type __Scripts = Scripts<W>;

    fn __lent<'a, T>(value: &'a mut T, world: &'a mut W) -> (&'a mut T, &'a mut W) {
        (value, world)
    }

    fn __shown<'a, T>(value: &'a T, world: &'a W) -> (&'a T, &'a W) {
        (value, world)
    }

    fn __split<'a, T>(lent: Self::Lent<'a, T>) -> (&'a mut T, &'a mut W) {
        lent
    }

    fn __split_shown<'a, T>(shown: Self::Shown<'a, T>) -> (&'a T, &'a W) {
        shown
    }

    fn __lend<R>(&mut self, scripts: &Scripts<W>, run: impl FnOnce() -> R) -> mlua::Result<R> {
        scripts.with_world(self, || Ok(run()))
    }

    fn __show<R>(&self, scripts: &Scripts<W>, run: impl FnOnce() -> R) -> mlua::Result<R> {
        scripts.__show_world(self, run)
    }

    fn __borrow<R>(scripts: &Scripts<W>, run: impl FnOnce(&mut W) -> R) -> Option<R> {
        scripts.__borrow_world(run)
    }

    fn __look<R>(scripts: &Scripts<W>, run: impl FnOnce(&W) -> R) -> Option<R> {
        scripts.__look_at_world(run)
    }
}

/// A world that can hold the components which `C` names. For [`NoWorld`], `C` is `()`.
#[diagnostic::on_unimplemented(
    message = "`{C}` is no set of components for `{Self}`",
    note = "`components!` makes one"
)]
pub trait Holds<C>: WorldOrNone + Default {
    #[doc(hidden)]
    const __COMPONENTS: &'static Shape;

    #[doc(hidden)]
    fn __open(lua: &Lua) -> mlua::Result<(Self::__Scripts, Played)>;
}

impl Holds<()> for NoWorld {
    const __COMPONENTS: &'static Shape = <()>::SHAPE;

    fn __open(_: &Lua) -> mlua::Result<((), Played)> {
        Ok(((), None))
    }
}

impl<W: Engine + Default, C: ComponentSet<W>> Holds<C> for W {
    const __COMPONENTS: &'static Shape = C::SHAPE;

    fn __open(lua: &Lua) -> mlua::Result<(Scripts<W>, Played)> {
        Scripts::__for_runtime::<C>(lua).map(|(scripts, played)| (scripts, Some(played)))
    }
}
