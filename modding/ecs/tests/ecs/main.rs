//! One suite for both engines, and then what is particular to Bevy.

mod clearing;
mod functions;
mod game;
mod handles;
mod hierarchy;
mod mod_components;
mod order;
mod played;
mod plugin;
mod read_only;
mod rewind;
mod rollback;
mod runtime_plugin;
mod sandbox;
mod saves;
mod scripts;
mod sync;
mod systems;
mod undoing;
mod updates;

/// Makes a test on each engine from each function that is generic over the world.
macro_rules! on_both_engines {
    ($($test:ident),* $(,)?) => {
        mod on_hecs {
            $(#[test] fn $test() { super::$test::<hecs::World>() })*
        }
        mod on_bevy {
            $(#[test] fn $test() { super::$test::<bevy_ecs::world::World>() })*
        }
    };
}
use on_both_engines;
