//! A function's `&mut T` parameter, which the host gives and the script does not.

use core::any::{Any, TypeId};

use super::call::Call;

/// A type through which a function reaches what is around the game, such as the runtime's `Play`.
#[diagnostic::on_unimplemented(
    message = "a script cannot pass a `&mut {Self}`",
    label = "an argument is a copy, so a script would not see a change",
    note = "take it by value, or take a `View`; only what the host lends, such as `Play`, is taken by `&mut`"
)]
pub trait Around {
    /// This type with another lifetime.
    type Borrowed<'a>;

    /// Tells this type from others, whatever its lifetime.
    fn id() -> TypeId;

    /// The type's name, for messages.
    fn name() -> &'static str;

    /// Makes a value from what the host has lent, and calls `run` with it. An error is the script's.
    fn enter(host: &dyn Any, run: impl FnOnce(&mut Self::Borrowed<'_>)) -> Result<(), &'static str>;
}

/// The [`Around::id`] and the [`Around::name`] of a parameter's type.
pub type HostType = (TypeId, &'static str);

/// Describes a parameter of type `&mut T`.
pub fn host_type<T: Around>() -> HostType {
    (T::id(), T::name())
}

/// Calls `run` with the host's parameter, or else fails the call.
#[inline]
pub fn enter<T: Around>(call: &mut dyn Call, run: impl FnOnce(&mut T::Borrowed<'_>, &mut dyn Call)) {
    let mut run = Some(run);
    call.with_host(&mut |host, call| {
        let Some(run) = run.take() else { return };
        let entered = T::enter(host, |around| run(around, call));
        entered.unwrap_or_else(|error| call.fail(&error));
    });
}
