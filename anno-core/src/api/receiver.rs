//! What a method is called on, and the game that a function is lent.

use core::any::Any;

use super::argument::Argument;
use super::call::{Call, RECEIVER, via};
use crate::Reflect;
use crate::erased::{Dynamic, find_layer};

const OTHER_GAME: &str = "a function is lent the game that it was declared for";

/// The game, as its own type.
#[inline(always)]
pub fn game<G: Any>(game: &dyn Any) -> &G {
    game.downcast_ref().expect(OTHER_GAME)
}

/// The same, to change it.
#[inline(always)]
pub fn game_mut<G: Any>(game: &mut dyn Any) -> &mut G {
    game.downcast_mut().expect(OTHER_GAME)
}

/// Calls `run` with what a method is called on: where it is if the backend can lend it, and else with a copy.
#[inline(always)]
pub fn receiver<T: Reflect>(
    call: &mut dyn Call,
    object: Option<&dyn Any>,
    run: impl FnOnce(&T, &mut dyn Call),
) {
    match object.filter(|_| const { T::SHAPE.is_object() }).and_then(<dyn Any>::downcast_ref) {
        Some(object) => run(object, call),
        None => lent(call, run),
    }
}

#[inline(never)]
fn lent<T: Reflect>(call: &mut dyn Call, run: impl FnOnce(&T, &mut dyn Call)) {
    let mut run = Some(run);
    call.lend_receiver(&mut |value, call| {
        if let Some(value) = value.downcast_ref().or_else(|| inner_layer(value))
            && let Some(run) = run.take()
        {
            run(value, call);
        }
    });
    if let Some(run) = run {
        with_copy(call, run);
    }
}

fn inner_layer<T: Reflect>(value: &dyn Dynamic) -> Option<&T> {
    find_layer(value, &mut |layer| layer.shape().id() == T::SHAPE.id())?.downcast_ref()
}

fn with_copy<T: Reflect>(call: &mut dyn Call, run: impl FnOnce(&T, &mut dyn Call)) {
    if let Some(copy) = <T as Argument<via::Data>>::read(call, RECEIVER) {
        run(&copy, call);
    }
}

/// Calls `run` with the viewed value that a method changes, or else fails the call.
#[inline]
pub fn receiver_mut<T: Reflect>(call: &mut dyn Call, run: impl FnOnce(&mut T, &mut dyn Call)) {
    let mut run = Some(run);
    call.lend_receiver_mut(&mut |value, call| {
        let Some((value, run)) = value.downcast_mut().and_then(|value| Some((value, run.take()?))) else {
            return false;
        };
        run(value, call);
        true
    });
}

/// Fails to compile if a method takes an object by `&mut`.
#[track_caller]
pub const fn assert_changeable<T: Reflect>() {
    assert!(
        !T::SHAPE.is_object(),
        "an object is a plain value that never changes; take `&self`, and change the game through a `&mut` parameter"
    );
}
