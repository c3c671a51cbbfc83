//! Reflection for game data.
#![no_std]
#![forbid(unsafe_code)]

#[doc(inline)]
pub use anno_core::*;
pub use anno_derive::Reflect;

#[cfg(feature = "checksum")]
#[doc(inline)]
pub use anno_checksum as checksum;
#[cfg(feature = "conformance")]
#[doc(inline)]
pub use anno_conformance as conformance;
#[cfg(any(feature = "bevy", feature = "hecs"))]
#[doc(inline)]
pub use anno_ecs as ecs;
#[cfg(feature = "json")]
#[doc(inline)]
pub use anno_json as json;
#[cfg(any(feature = "lua54", feature = "lua55", feature = "luajit", feature = "luau"))]
#[doc(inline)]
pub use anno_lua as lua;
#[cfg(feature = "mods")]
#[doc(inline)]
pub use anno_mods as mods;

#[cfg(all(feature = "mods", not(any(feature = "lua54", feature = "lua55"))))]
compile_error!("the `mods` feature needs Lua 5.4 or 5.5: turn on `lua54` or `lua55`, or turn off `mods`");
