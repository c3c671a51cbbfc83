//! The globals that anno gives scripts, described once as definitions for the Lua language server.
//!
//! The editor's files include these texts, and the reference makes an entry of each function and global that has a
//! description. The types that depend on the game, such as `anno.event_name`, come from the module `editor`.

use anno_core::__private::outline::PlayOutline;

/// What every script finds.
pub(super) const LIBRARY: &str = include_str!("library.lua");

/// What a mod's tests find beside its control script's globals.
pub(super) const TESTS: &str = include_str!("tests.lua");

/// The methods of `world`.
pub(super) const WORLD: &str = include_str!("world.lua");

/// The arithmetic of a vector, whose class stands in place of `VECTOR`.
pub(super) const VECTOR: &str = include_str!("vector.lua");

/// What control scripts find. A game that declares its events has timers only if one of those is a tick.
pub(super) fn control(play: &PlayOutline) -> String {
    let has_timers = !play.has_control_scripts() || play.events.iter().any(|(variant, _)| variant.is_tick());
    [include_str!("control.lua"), if has_timers { include_str!("timers.lua") } else { "" }].concat()
}
